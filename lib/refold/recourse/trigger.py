"""When to ask for a retake: by the paper's rule, by rank, or under a running budget."""

import math
from collections import deque

import torch
from torch import Tensor

from refold.recourse.views import as_number

_REMEMBERED = 1_000  # how many recent gains a budget keeps
_ROUNDING = 1e-9  # so that 0.29 of 100 views is 29
_NO_GAIN = "A retake is not expected to gain anything."


def gains(table: Tensor, log_probabilities: Tensor, recommended: Tensor) -> Tensor:
    """Return f_CF(predicted class, recommended setting) minus each view's top probability.

    The paper's rule retakes a view whose gain is above 0.
    """
    top, predicted = log_probabilities.max(dim=1)
    return table[predicted, recommended] - top.exp()


def count_of(share: float, total: int) -> int:
    """Return the most retakes that `share` allows among `total` views."""
    return math.floor(share * total + _ROUNDING)


def highest(gain: Tensor, share: float) -> Tensor:
    """Return which views to retake: those of highest positive gain, up to `share` of all."""
    count = count_of(as_number(share, "share", 1), len(gain))
    retake = torch.zeros(len(gain), dtype=torch.bool)
    retake[gain.argsort(descending=True, stable=True)[:count]] = True
    return retake & (gain > 0)


def refusals(gain: Tensor, share: float) -> list[str]:
    """Return for each view why `highest` does not retake it, or "" if it does."""
    retaken, over_share = highest(gain, share), _over_share(share, len(gain))
    return [
        "" if retake else over_share if positive else _NO_GAIN
        for retake, positive in zip(retaken.tolist(), (gain > 0).tolist(), strict=True)
    ]


def _over_share(share: float, total: int) -> str:
    if allowed := count_of(share, total):
        return f"A share of {share:g} allows {allowed:,} of {total:,} views, and others took them."
    if share < _ROUNDING:
        return f"A share of {share:g} allows no retake."
    least = math.ceil((1 - _ROUNDING) / share)
    return f"A share of {share:g} allows no retake until there are {least:,} views, not {total:,}."


class RetakeBudget:
    """A budget that allows retakes for at most `share` of the views, as they arrive.

    A view is retaken when its gain is positive, is among the top `share` of the last 1,000 gains,
    and leaves `retaken` at or below `share * seen`. That bound holds after every view, so a share
    of 0.2 allows no retake among the first four. `reason` says why the last view was refused.

    >>> from refold.recourse import RetakeBudget
    >>> budget = RetakeBudget(0.5)
    >>> [budget.allows(gain) for gain in (0.1, 0.4, 0.5, -0.2, 0.6)]
    [False, True, False, False, True]
    >>> budget = RetakeBudget(0.2)
    >>> budget.allows(0.9), budget.reason
    (False, 'A share of 0.2 allows no retake until there are 5 views, not 1.')
    """

    share: float
    """The largest share of the views that may be retaken."""
    seen: int
    """The number of views so far."""
    retaken: int
    """The number of those for which it allowed a retake."""
    reason: str
    """A sentence that says why the last view was refused. It is empty if that one was allowed."""

    def __init__(self, share: float) -> None:
        self.share = as_number(share, "share", 1)
        self.seen = 0
        self.retaken = 0
        self.reason = ""
        self._recent: deque[float] = deque(maxlen=_REMEMBERED)

    def allows(self, gain: float) -> bool:
        """Count one more view, and say whether to retake it."""
        if not math.isfinite(gain):
            raise ValueError(f"gain must be a finite number, not {gain!r}")
        self.seen += 1
        self._recent.append(gain)
        rank = sum(other > gain for other in self._recent)
        if gain <= 0:
            self.reason = _NO_GAIN
        elif self.retaken >= count_of(self.share, self.seen):
            self.reason = _over_share(self.share, self.seen)
        elif rank >= self.share * len(self._recent):
            self.reason = f"The gain is not among the top {self.share:g} of the recent gains."
        else:
            self.reason = ""
            self.retaken += 1
        return not self.reason


def require_budget(budget: object) -> None:
    if budget is not None and not isinstance(budget, RetakeBudget):
        raise ValueError(f"budget must be a RetakeBudget, not {budget!r}")
