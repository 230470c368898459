"""Retakes, replayed: another photo of the same object stands for the one that is asked for.

The photos of one object are too alike to count separately, so intervals are over objects.
"""

from dataclasses import dataclass
from functools import cached_property

import torch
from scipy import stats
from torch import Tensor

from refold.recourse.photos.policy import UNKNOWN, combined
from refold.recourse.trigger import count_of

MISSING = -1  # in place of a photo's number


@dataclass(frozen=True)
class Estimate:
    """A `mean` over photos, and the `low` and `high` ends of its 95% confidence interval.

    The interval treats objects as independent, but not the photos of one object.
    """

    mean: float
    low: float
    high: float

    def as_share(self) -> "Estimate":
        """Return the estimate with its interval clipped to the range from 0 to 1."""
        return Estimate(self.mean, max(self.low, 0.0), min(self.high, 1.0))

    def __format__(self, spec: str) -> str:
        """Format the estimate in percent or in points, as in `f"{estimate:+.1f}"`."""
        if not spec:
            return repr(self)
        mean, low, high = (format(100 * x, spec) for x in (self.mean, self.low, self.high))
        return f"{mean} [{low}, {high}]"


def over_objects(values: Tensor, objects: Tensor) -> Estimate:
    """Return the mean of `values` and its 95% t interval, with errors clustered by object.

    `values` are accuracies or changes in them, so one object gives the widest interval there is.
    """
    values, numbers = values.double(), objects.unique(return_inverse=True)[1]
    mean = float(values.mean())
    deviations = torch.bincount(numbers, values - mean)
    if (count := len(deviations)) < 2:
        return Estimate(mean, -1.0, 1.0)
    error = float(deviations.norm()) * (count / (count - 1)) ** 0.5 / len(values)
    half = float(stats.t.ppf(0.975, count - 1)) * error
    return Estimate(mean, mean - half, mean + half)


@dataclass(frozen=True)
class Replay:
    """Labelled photos, as a classifier that was not trained on their objects sees them."""

    logits: Tensor  # (photos, classes)
    labels: Tensor  # (photos,)
    objects: Tensor  # (photos,)
    settings: Tensor  # (photos,)
    n_settings: int

    def retakes_of(self, photos: Tensor) -> Tensor:
        """Return (photos, settings): the object's first photo under each setting, or MISSING."""
        cells, order = self._sorted_cells
        wanted = self.objects[photos, None] * self.n_settings + torch.arange(self.n_settings)
        places = torch.searchsorted(cells, wanted).clamp(max=len(cells) - 1)
        return order[places].where(cells[places] == wanted, MISSING)

    def lacks(self, asked: Tensor) -> Tensor:
        """Return whether each photo's object has no photo under the `asked` setting."""
        return ~torch.isin(self.objects * self.n_settings + asked, self._sorted_cells[0])

    def belief(self, views: Tensor, combine: str = "last") -> Tensor:
        """Return class probabilities for each row of `views`, which lists one object's photos."""
        return combined(self.logits[views], combine)

    def is_right(self, views: Tensor, combine: str = "last") -> Tensor:
        return (self.belief(views, combine).argmax(dim=1) == self.labels[views[:, 0]]).float()

    def changes(self, views: Tensor, retakes: Tensor, combine: str) -> Tensor:
        """Return 1, 0 or -1 for the effect on correctness of each of `retakes`, (rows, any)."""
        after = [self.is_right(torch.column_stack((views, one)), combine) for one in retakes.T]
        change = torch.stack(after, dim=1) - self.is_right(views, combine)[:, None]
        return change.where(retakes != MISSING, 0)

    @cached_property
    def _sorted_cells(self) -> tuple[Tensor, Tensor]:
        cells, order = (self.objects * self.n_settings + self.settings).sort(stable=True)
        return cells, order


def under(table: Tensor, setting: Tensor, otherwise: float) -> Tensor:
    """Return each row's entry under its own setting, or `otherwise` where it has none."""
    return table.gather(1, setting.clamp(min=0)[:, None])[:, 0].where(setting != UNKNOWN, otherwise)


def most_urgent(urgency: Tensor, share: float) -> Tensor:
    """Return whether each photo is in the most urgent `share`. The earlier wins a tie."""
    ranks = urgency.argsort(descending=True, stable=True).argsort()
    return ranks < count_of(share, len(urgency))


def retakable(objects: Tensor, settings: Tensor) -> Tensor:
    """Return the indices of the photos whose object has more than one setting."""
    stride = int(settings.max()) + 1
    n_settings = ((objects * stride + settings).unique() // stride).bincount()
    return (n_settings[objects] > 1).nonzero()[:, 0]


def require_retakes(objects: Tensor, settings: Tensor) -> None:
    if len(objects[retakable(objects, settings)].unique()) < 2:
        raise ValueError(
            "to measure what a retake is worth, at least two objects need photos under more than "
            "one setting; give all photos of one object the same name in the column object"
        )
