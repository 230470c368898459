"""What a `validated` trial adds: δ chosen on validation objects, and controls that separate a
classifier from its recommender."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn

from refold.recourse import RecourseNet, trigger
from refold.recourse.recoursenet import targets
from refold.recourse.recoursenet.classifier import score
from refold.recourse.views import Views
from refold.studies.shared.recoursenet import baselines, curves
from refold.studies.shared.recoursenet.scored import Scored, advice_on, delta_candidates
from refold.trials.trial import Metrics, rounded

Fit = Callable[..., RecourseNet]  # `recourse.fit` on a model and views, with a trial's options
_FOLDS = 3


def with_validated_delta(scored: Scored, fit: Fit) -> Scored:
    """Refit the recommender with the δ whose retakes are most accurate on validation objects."""
    task, classifier = scored.task, scored.model.classifier
    *others, _ = delta_candidates(scored.supervision)  # the last is the model's own
    models = [fit(classifier, task.train, method="full", epochs=0, delta=delta) for delta in others]
    best = max([*models, scored.model], key=lambda m: _on_validation(m, scored).after.mean())
    return Scored.of(best, task)


def _on_validation(model: RecourseNet, scored: Scored) -> curves.Retakes:
    views = scored.task.validation
    log_probabilities = score(model.classifier, views.inputs).log_probabilities
    return curves.retakes(views, log_probabilities, advice_on(model, views)[0])


def validation_accuracies(scored: Scored) -> Metrics:
    """Return the validation accuracies, which show whether retakes can help on this task."""
    views, retakes = scored.task.validation, _on_validation(scored.model, scored)
    best = baselines.best_constant(
        views, score(scored.model.classifier, views.inputs).log_probabilities
    )
    right = {
        "no_retake": retakes.before,
        "validated_delta": retakes.after,
        "validated_constant": retakes.before[views.settings == best],
    }
    return {name: rounded(values.mean(), 4) for name, values in right.items()}


def with_one_recommender(scored: dict[str, Scored], whose: str) -> Metrics:
    """Return each classifier's accuracy on the retakes that the model `whose` asks for."""
    recommended = scored[whose].recommended
    return {name: rounded(one.retakes(recommended).after.mean(), 4) for name, one in scored.items()}


def out_of_fold_losses(untrained: nn.Module, train: Views, fit: Fit, epochs: int) -> Tensor:
    """Return each training view's loss under a full-data classifier that never saw its object."""
    losses = torch.empty(len(train))
    for fold in range(_FOLDS):
        is_held_out = train.objects % _FOLDS == fold
        fields = ("inputs", "objects", "labels", "settings")
        others = replace(train, **{name: getattr(train, name)[~is_held_out] for name in fields})
        model = fit(untrained, others, method="full", epochs=epochs, recommender_epochs=1)
        scores = score(model.classifier, train.inputs[is_held_out])
        losses[is_held_out] = scores.losses(train.labels[is_held_out])
    return losses


def out_of_fold_curve(scored: Scored, losses: Tensor) -> list[float]:
    """Return the accuracy curve with a recommender and table learnt from out-of-fold losses."""
    task = scored.task
    supervision = targets.supervision(task.train, losses)
    rivals = [
        scored.rival(targets.supervision(task.train, losses, delta).targets())
        for delta in delta_candidates(supervision)
    ]
    recommended = scored.recommended_by(scored.best_on_validation(rivals))
    table = supervision.counterfactuals.table
    gains = trigger.gains(table, scored.test.log_probabilities, recommended)
    return scored.retakes(recommended).curve(gains, task.seed)
