"""Accuracy as more and more test views are retaken."""

from dataclasses import dataclass

import torch
from torch import Tensor

from refold.recourse.trigger import RetakeBudget
from refold.recourse.views import Views
from refold.studies.shared.recoursenet.config import STEPS
from refold.trials.trial import rounded


@dataclass(frozen=True)
class Retakes:
    """Whether each test view is classified correctly (0 or 1), before and after its retake."""

    before: Tensor
    after: Tensor

    def curve(self, priority: Tensor, seed: int) -> list[float]:
        """Return the accuracy with 0, 0.02, ..., 1 of the views retaken.

        Views of higher `priority` are retaken first, and ties are broken at random.
        """
        shuffled = self._shuffled(seed)
        order = shuffled[priority[shuffled].argsort(descending=True, stable=True)]
        gained = torch.cat((torch.zeros(1), (self.after - self.before)[order].cumsum(dim=0)))
        counts = torch.linspace(0, len(order), STEPS + 1).round().long()
        return rounded((self.before.sum() + gained[counts]) / len(order), 4)

    def at_random(self) -> list[float]:
        """Return the accuracy curve's exact mean over random orders of retaking."""
        return rounded(torch.linspace(self.before.mean(), self.after.mean(), STEPS + 1), 4)

    def outcome(self, retaken: Tensor) -> dict[str, float]:
        accuracy = self.after.where(retaken, self.before).mean()
        return {"share": rounded(retaken.float().mean(), 4), "accuracy": rounded(accuracy, 4)}

    def streamed(self, gains: Tensor, share: float, seed: int) -> dict[str, float]:
        """Return the share retaken and the accuracy when views arrive singly, in random order."""
        order, budget = self._shuffled(seed), RetakeBudget(share)
        retaken = torch.tensor([budget.allows(gain) for gain in gains[order].tolist()])
        return self.outcome(retaken[order.argsort()])

    def _shuffled(self, seed: int) -> Tensor:
        return torch.randperm(len(self.before), generator=torch.Generator().manual_seed(seed))


def retaken_rows(test: Views, recommended: Tensor) -> Tensor:
    """Return the row of each view's retake. `test` lists each object under all settings."""
    return test.objects * len(test.levels) + recommended


def retakes(
    test: Views, log_probabilities: Tensor, recommended: Tensor, combine: bool = False
) -> Retakes:
    """Score the recommended retakes. Each replaces the first view, or with `combine` joins it.

    Combining averages the probabilities of the two views.
    """
    first = log_probabilities.exp()
    second = first[retaken_rows(test, recommended)]
    final = first + second if combine else second
    return Retakes(*((p.argmax(dim=1) == test.labels).float() for p in (first, final)))
