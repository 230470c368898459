"""95% intervals over seeds, and over the test weeks or objects that they share."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

BLOCK_WEEKS = 8  # the bootstrap's block length, since one fire can be the largest for weeks

HalfWidth = Callable[[np.ndarray], tuple[float, float]]  # half-width, degrees of freedom


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float
    seeds: int
    freedom: float = np.inf  # the degrees of freedom behind its width
    # `difference` needs these to pair two intervals: each seed's row of values, and the function
    # that measures the spread over the weeks or objects that the seeds share.
    values: np.ndarray | None = field(default=None, compare=False, repr=False)
    shared: HalfWidth | None = field(default=None, compare=False, repr=False)
    varies_by_seed: bool = field(default=True, compare=False, repr=False)

    def exp(self) -> "Interval":
        return self._mapped(np.exp)

    def as_share(self) -> "Interval":
        """Return the interval clipped to the range from 0 to 1."""
        return self._mapped(lambda x: np.clip(x, 0, 1))

    def as_percent(self) -> "Interval":
        return self.as_share().as_points()

    def as_points(self) -> "Interval":
        """Return the interval times 100, which turns a difference of shares into points."""
        return self._mapped(lambda x: 100 * x)

    def p_value(self, value: float) -> float:
        """Return the two-sided p-value of `value`, from the interval's width on that side."""
        half = self.high - self.mean if value > self.mean else self.mean - self.low
        if half == 0:
            return float(value == self.mean)
        t = abs(value - self.mean) / half * stats.t.ppf(0.975, self.freedom)
        return float(2 * stats.t.sf(t, self.freedom))

    def as_record(self) -> dict[str, float | None]:
        """Return the interval as a dict for JSON, with None for an unknown or infinite number."""
        numbers = {"measured": self.mean, "low": self.low, "high": self.high, "seeds": self.seeds}
        return {name: x if math.isfinite(x) else None for name, x in numbers.items()}

    def _mapped(self, function: Callable[[np.ndarray], np.ndarray]) -> "Interval":
        low, mean, high = function(np.array([self.low, self.mean, self.high])).tolist()
        values = None if self.values is None else function(self.values)
        return replace(self, mean=mean, low=low, high=high, values=values)


def interval(values: ArrayLike) -> Interval:
    """Return the mean and 95% interval of values of shape (seeds,) or (seeds, weeks).

    The t interval over seeds and the one over weeks add in quadrature. Pass paired differences to
    compare two methods. One seed says nothing of the spread, and gives an unbounded interval.
    """
    return _widened(np.asarray(values, dtype=np.float64), _half_width_over_weeks)


def interval_over_weeks(values: ArrayLike) -> Interval:
    """Return the mean and 95% interval of one value per week, where no seed is involved."""
    row = np.asarray(values, dtype=np.float64).reshape(1, -1)
    return _widened(row, _half_width_over_weeks, varies_by_seed=False)


def interval_over_objects(values: ArrayLike) -> Interval:
    """Return the mean and 95% interval of (seeds, objects) values on independent test objects."""
    return _widened(np.asarray(values, dtype=np.float64), _half_width)


def geometric_interval(values: ArrayLike) -> Interval:
    return interval(np.log(values)).exp()


def count_interval(count: int, total: int, seeds: int) -> Interval:
    """Return the exact (Clopper and Pearson) interval of the share `count / total`."""
    low, high = stats.binomtest(count, total).proportion_ci()
    return Interval(count / total, float(low), float(high), seeds)


def difference(after: Interval, before: Interval) -> Interval:
    """Return the interval of `after` minus `before`, paired over the seeds that both have.

    Counts, and values on different weeks or objects, cannot be paired. Their half-widths add in
    quadrature.
    """
    new, old, seeds = after.values, before.values, min(after.seeds, before.seeds)
    if new is not None and old is not None and after.shared and new.shape[1:] == old.shape[1:]:
        varies_by_seed = after.varies_by_seed or before.varies_by_seed
        return _widened(new[:seeds] - old[:seeds], after.shared, varies_by_seed)
    mean = after.mean - before.mean
    below = math.hypot(after.mean - after.low, before.high - before.mean)
    above = math.hypot(after.high - after.mean, before.mean - before.low)
    return Interval(mean, mean - below, mean + above, seeds, min(after.freedom, before.freedom))


def _widened(table: np.ndarray, shared: HalfWidth, varies_by_seed: bool = True) -> Interval:
    if not np.isfinite(table).all():  # a run that diverged leaves the mean unknown
        return Interval(np.nan, -np.inf, np.inf, len(table))
    by_seed = table.reshape(len(table), -1).mean(axis=1)
    widths = [_half_width(by_seed)] if varies_by_seed else []
    if table.ndim == 2:
        widths.append(shared(table.mean(axis=0)))
    half, mean = math.hypot(*(width for width, _ in widths)), float(by_seed.mean())
    _, freedom = max(widths)  # the degrees of freedom of the wider part
    return Interval(
        mean, mean - half, mean + half, len(table), freedom, table, shared, varies_by_seed
    )


def _half_width(values: np.ndarray) -> tuple[float, float]:
    """Return half the width of the 95% t interval, and its degrees of freedom."""
    if len(values) < 2:
        return np.inf, 1
    freedom = len(values) - 1
    return float(stats.t.ppf(0.975, freedom) * values.std(ddof=1) / np.sqrt(len(values))), freedom


def block_bootstrap_variance(series: np.ndarray, block: int) -> float:
    """Return the variance of the mean under the circular block bootstrap, in closed form."""
    starts = np.arange(len(series))[:, None]
    means = series[(starts + np.arange(block)) % len(series)].mean(axis=1)
    return float(means.var() * block / len(series))


def _half_width_over_weeks(series: np.ndarray) -> tuple[float, float]:
    block = max(1, min(BLOCK_WEEKS, len(series) // 4))
    freedom = len(series) / block - 1
    if freedom < 1:
        return np.inf, 1
    variance = block_bootstrap_variance(series, block) * (freedom + 1) / freedom
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(variance)), freedom


def log_slopes(x: ArrayLike, y: ArrayLike) -> np.ndarray:
    """Return the slope of log y against log x for each seed; `y` is (points, seeds)."""
    return np.polyfit(np.log(x), np.log(y), 1)[0]


def survive_holm(p_values: Sequence[float], level: float = 0.05) -> list[bool]:
    """Return whether each test of one family stays significant under Holm's correction."""
    order = np.argsort(p_values)
    passes = np.take(p_values, order) <= level / np.arange(len(order), 0, -1)
    return np.logical_and.accumulate(passes)[order.argsort()].tolist()
