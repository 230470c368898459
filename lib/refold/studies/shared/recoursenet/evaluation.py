"""Measure a fitted model, and each baseline trigger and recommender on its classifier."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import one_hot

from refold.recourse import trigger
from refold.recourse.recoursenet import targets
from refold.recourse.recoursenet.classifier import Scores, score
from refold.recourse.recoursenet.recommender import Recommender
from refold.recourse.views import Views
from refold.studies.shared.recoursenet import baselines, curves
from refold.studies.shared.recoursenet.config import STREAM_SHARE
from refold.studies.shared.recoursenet.scored import Scored, delta_candidates
from refold.trials.trial import Metrics, rounded


def accuracies(scored: Scored) -> Metrics:
    retakes, labels = scored.retakes(scored.recommended), scored.task.train.labels
    fitted = (scored.train.log_probabilities.argmax(dim=1) == labels).float()
    found = {"train": fitted, "before": retakes.before, "after": retakes.after}
    return {name: rounded(right.mean(), 4) for name, right in found.items()}


def trigger_curves(scored: Scored) -> Metrics:
    """Return each trigger's accuracy curve, with the model's classifier and recommender."""
    task, retakes = scored.task, scored.retakes(scored.recommended)
    predicted = baselines.predicted_losses(
        scored.train.features,
        scored.losses,
        scored.test.features,
        task.config.head_epochs,
        task.seed,
    )
    priorities = {
        "gain": scored.gains,
        **baselines.uncertainties(scored.test.log_probabilities),
        "predicted_loss": predicted,
        "oracle": retakes.after - retakes.before,
    }
    found = {name: retakes.curve(priority, task.seed) for name, priority in priorities.items()}
    return found | {"random": retakes.at_random()}


def recommendations(scored: Scored) -> dict[str, Tensor]:
    """Return the setting that each recommender asks for after each test view."""
    task, supervision, losses = scored.task, scored.supervision, scored.losses
    train, siblings = task.train, supervision.siblings
    validation = score(scored.model.classifier, task.validation.inputs)
    predicted = scored.test.log_probabilities.argmax(dim=1)

    def constant(views: Views, scores: Scores) -> Tensor:
        return torch.full_like(predicted, baselines.best_constant(views, scores.log_probabilities))

    best_sibling = targets.one_target_each(siblings.argmax(dim=1), len(train.levels))
    class_best = targets.one_target_each(supervision.class_best, len(train.levels))
    deltas = delta_candidates(supervision)
    by_delta = [scored.rival(targets.supervision(train, losses, d).targets()) for d in deltas]
    rivals = {
        "siblings_only": scored.rival(best_sibling),
        "only_phi": scored.rival(best_sibling, losses.topk(len(train) // 2).indices),
        "counterfactuals_only": by_delta[0],
        "validated_delta": scored.best_on_validation(by_delta),
        "any_sibling": scored.rival(siblings.where(supervision.has_good_view[:, None], class_best)),
    }
    return {
        "recoursenet": scored.recommended,
        "constant": constant(train, scored.train),
        "validated_constant": constant(task.validation, validation),
        "predicted_class": supervision.counterfactuals.best_settings()[predicted],
    } | {name: scored.recommended_by(rival) for name, rival in rivals.items()}


def recommender_curves(scored: Scored, recommended: dict[str, Tensor]) -> Metrics:
    """Return each recommender's accuracy curve, with retakes ordered by its own expected gain."""
    seed, combined = scored.task.seed, scored.retakes(scored.recommended, combine=True)
    return {
        name: scored.retakes(settings).curve(scored.gains_of(settings), seed)
        for name, settings in recommended.items()
    } | {"combined": combined.curve(scored.gains, seed)}


def by_class(scored: Scored, recommended: dict[str, Tensor]) -> Metrics:
    """Return by class the accuracy with all views retaken, and the share asking for each setting.

    These are the paper's Figures 6 and 8.
    """
    test = scored.task.test
    members = one_hot(test.labels, test.n_classes).T.float()  # (classes, views)
    means = members / members.sum(dim=1, keepdim=True).clamp(min=1)
    requested = one_hot(scored.recommended, len(test.levels)).float()
    return {
        "accuracy_by_class": {
            name: rounded(means @ scored.retakes(recommended[name]).after, 3)
            for name in ("recoursenet", "constant", "siblings_only", "only_phi")
        },
        "recommended_share": rounded(means @ requested, 3),
    }


def objective_by_recommender_epoch(scored: Scored) -> list[float]:
    """Return Figure 7b: by epoch, the true class's mean log-probability on test retakes."""
    test, objective = scored.task.test, []
    losses = scored.test.losses(test.labels)

    def measure(recommender: Recommender) -> None:
        retaken = curves.retaken_rows(test, scored.recommended_by(recommender))
        objective.append(-float(losses[retaken].mean()))

    scored.rival(scored.supervision.targets(), after_epoch=measure)
    return rounded(objective, 4)


def irm_curve(scored: Scored) -> list[float]:
    """Return the accuracy curve with IRM in place of f_CF, in the targets and in the gain."""
    task, supervision, config = scored.task, scored.supervision, scored.task.config
    backbone = None if config.irm_backbone == "classifier" else config.irm_backbone
    features = scored.train.features, scored.test.features
    inputs = (task.train.inputs, task.test.inputs) if backbone else features
    train, test = baselines.irm_confidences(
        task.train,
        supervision.siblings,
        inputs,
        backbone,
        config.head_epochs,
        task.seed,
        task.device,
    )
    rival = scored.rival(supervision.targets(otherwise=train.argmax(dim=1)))
    recommended = scored.recommended_by(rival)
    confidence = scored.test.log_probabilities.amax(dim=1).exp()
    gains = test.gather(1, recommended[:, None])[:, 0] - confidence
    return scored.retakes(recommended).curve(gains, task.seed)


def behaviour(scored: Scored, test_objects: np.ndarray) -> Metrics:
    """Return the whole method's table, the results of its trigger, and a few example retakes."""
    task, supervision, test = scored.task, scored.supervision, scored.task.test
    recommended, gains = scored.recommended, scored.gains
    retakes = scored.retakes(recommended)
    top, predicted = scored.test.log_probabilities.max(dim=1)
    moved = np.flatnonzero(trigger.highest(gains, STREAM_SHARE) & (recommended != test.settings))
    first = np.random.default_rng(task.seed).permutation(moved)[: task.config.example_retakes]
    pairs = np.column_stack((first, curves.retaken_rows(test, recommended)[first]))
    return {
        "table": rounded(scored.model.counterfactuals, 3),
        "seen": supervision.counterfactuals.seen.int().tolist(),
        "delta": rounded(supervision.delta, 4),
        "outside_delta": len(task.train.objects[~supervision.has_good_view].unique()),
        "same_setting": rounded((recommended == test.settings).float().mean(), 4),
        "rule": retakes.outcome(gains > 0),
        "ranked": retakes.outcome(trigger.highest(gains, STREAM_SHARE)),
        "streamed": retakes.streamed(gains, STREAM_SHARE, task.seed),
        "examples": [
            {
                "object": int(test_objects[test.objects[rows[0]]]),
                "label": int(test.labels[rows[0]]),
                "settings": test.settings[rows].tolist(),
                "predictions": predicted[rows].tolist(),
                "confidences": rounded(top[rows].exp(), 2),
            }
            for rows in pairs
        ],
    }
