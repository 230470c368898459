"""The counterfactual table f_CF, and the recommender's target settings."""

from dataclasses import dataclass

import torch
from torch import Tensor

from refold.recourse.views import Views


@dataclass(frozen=True)
class Counterfactuals:
    """The mean true-class probability of the training views, by class and setting."""

    table: Tensor  # (classes, settings); a pair never seen has its setting's mean over all classes
    seen: Tensor  # (classes, settings), boolean

    def best_settings(self) -> Tensor:
        """Return each class's best setting, among those that it was seen under if it has any."""
        allowed = self.seen | ~self.seen.any(dim=1, keepdim=True)
        return self.table.where(allowed, -1).argmax(dim=1)


def counterfactuals(views: Views, losses: Tensor) -> Counterfactuals:
    shape = (views.n_classes, len(views.levels))
    pairs, size = views.labels * shape[1] + views.settings, shape[0] * shape[1]
    counts = pairs.bincount(minlength=size).view(shape)
    sums = pairs.bincount((-losses.double()).exp(), size).view(shape)
    by_setting = sums.sum(dim=0) / counts.sum(dim=0).clamp(min=1)
    return Counterfactuals((sums / counts).where(counts > 0, by_setting).float(), counts > 0)


def sibling_scores(views: Views, losses: Tensor) -> Tensor:
    """Return log f(y | x) of each object's view under each setting, or -inf if it has none."""
    shape = (int(views.objects.max()) + 1, len(views.levels))
    scores = torch.full((shape[0] * shape[1],), -torch.inf)
    cells = views.objects * shape[1] + views.settings
    return scores.scatter_reduce(0, cells, -losses, "amax").view(shape)


def automatic_delta(confidence: Tensor) -> float:
    """Return the δ that splits the objects into the two groups of most distant mean confidence."""
    ranked = confidence.sort(descending=True).values
    cuttable = ranked[:-1] > ranked[1:]
    if not cuttable.any():
        return 1.0
    above, sums = torch.arange(1, len(ranked)), ranked.cumsum(dim=0)[:-1]
    differences = sums / above - (ranked.sum() - sums) / (len(ranked) - above)
    cut = int(differences.where(cuttable, -1).argmax())
    return float(1 - ranked[cut : cut + 2].mean())


def one_target_each(settings: Tensor, n_settings: int) -> Tensor:
    """Return targets that allow each view just one setting."""
    return torch.nn.functional.one_hot(settings, n_settings).float().log()


@dataclass(frozen=True)
class Supervision:
    """All that the recommender and the trigger take from a classifier's training losses."""

    counterfactuals: Counterfactuals
    siblings: Tensor  # (views, settings): the `sibling_scores` of each view's object
    delta: float
    has_good_view: Tensor  # (views,): whether its object is in D_delta, with a view above 1 - delta
    class_best: Tensor  # (views,): its class's best setting under f_CF

    def targets(self, otherwise: Tensor | None = None) -> Tensor:
        """Return (views, settings) targets: the best sibling's in D_delta, else the class's best.

        The paper's objective lets g choose among the siblings. But a classifier fits nearly all
        its training views, so g then learns to recommend the setting that it was given.
        """
        otherwise = self.class_best if otherwise is None else otherwise
        best = self.siblings.argmax(dim=1).where(self.has_good_view, otherwise)
        return one_target_each(best, self.siblings.shape[1])


def supervision(views: Views, losses: Tensor, delta: float | None = None) -> Supervision:
    table, siblings = counterfactuals(views, losses), sibling_scores(views, losses)
    confidence = siblings.amax(dim=1).double().exp()
    delta = automatic_delta(confidence) if delta is None else delta
    has_good_view, class_best = confidence > 1 - delta, table.best_settings()[views.labels]
    return Supervision(
        table, siblings[views.objects], delta, has_good_view[views.objects], class_best
    )
