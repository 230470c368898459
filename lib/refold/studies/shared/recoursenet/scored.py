"""A fitted model on a task: its advice on the test views, and the scores that baselines need."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor

from refold.recourse import RecourseNet, trigger
from refold.recourse.recoursenet import targets
from refold.recourse.recoursenet.classifier import Scores, score
from refold.recourse.recoursenet.recommender import Recommender, train_recommender
from refold.recourse.views import Views
from refold.studies.shared.recoursenet import curves
from refold.studies.shared.recoursenet.task import Task


def advice_on(model: RecourseNet, views: Views) -> tuple[Tensor, Tensor]:
    """Return each view's recommended setting, as a row of `levels`, and its expected gain."""
    advice = model.advise_all(views.inputs, views.levels[views.settings])
    row_of: dict[object, int] = {tuple(levels): k for k, levels in enumerate(views.levels.tolist())}
    recommended = torch.tensor([row_of[one.setting] for one in advice])
    return recommended, torch.tensor([one.gain for one in advice])


def _recommendations(recommender: Recommender, views: Views, scores: Scores) -> Tensor:
    return recommender.recommend(scores.features, views.levels[views.settings])


def delta_candidates(supervision: targets.Supervision) -> list[float]:
    """Return five values of δ to try, of which the last is the supervision's own.

    The others put none, a quarter, a half and three quarters of the objects in D_delta.
    """
    doubts = 1 - supervision.siblings.amax(dim=1).double().exp()
    return [0.0, *doubts.quantile(doubts.new_tensor([0.25, 0.5, 0.75])).tolist(), supervision.delta]


@dataclass(frozen=True)
class Scored:
    model: RecourseNet
    task: Task
    recommended: Tensor  # the model's setting for each test view
    gains: Tensor  # the gain that it expects from each retake
    train: Scores
    test: Scores
    losses: Tensor  # the loss of each training view
    supervision: targets.Supervision

    @classmethod
    def of(cls, model: RecourseNet, task: Task) -> "Scored":
        train, test = (score(model.classifier, views.inputs) for views in (task.train, task.test))
        losses = train.losses(task.train.labels)
        supervision = targets.supervision(task.train, losses, model.delta)
        return cls(model, task, *advice_on(model, task.test), train, test, losses, supervision)

    def rival(
        self,
        targets: Tensor,
        rows: Tensor | slice = slice(None),
        after_epoch: Callable[[Recommender], object] = lambda _: None,
    ) -> Recommender:
        """Train a recommender like the model's, on other targets and on those training rows."""
        views, task = self.task.train, self.task
        inputs = self.train.features[rows], views.settings[rows], views.levels
        return train_recommender(
            *inputs, targets[rows], task.seed, task.config.head_epochs, after_epoch
        )

    def recommended_by(self, rival: Recommender) -> Tensor:
        return _recommendations(rival, self.task.test, self.test)

    def best_on_validation(self, rivals: list[Recommender]) -> Recommender:
        """Return the recommender whose retakes are most accurate on the validation views."""
        views = self.task.validation
        scores = score(self.model.classifier, views.inputs)

        def accuracy(rival: Recommender) -> float:
            recommended = _recommendations(rival, views, scores)
            return float(curves.retakes(views, scores.log_probabilities, recommended).after.mean())

        return max(rivals, key=accuracy)

    def gains_of(self, recommended: Tensor) -> Tensor:
        table = self.supervision.counterfactuals.table
        return trigger.gains(table, self.test.log_probabilities, recommended)

    def retakes(self, recommended: Tensor, combine: bool = False) -> curves.Retakes:
        return curves.retakes(self.task.test, self.test.log_probabilities, recommended, combine)
