"""95% intervals over seeds, and over test weeks."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

BLOCK_WEEKS = 8  # a large fire can be the largest for weeks on end


@dataclass(frozen=True)
class Interval:
    mean: float
    low: float
    high: float
    seeds: int

    def exp(self) -> "Interval":
        low, mean, high = np.exp([self.low, self.mean, self.high]).tolist()
        return Interval(mean, low, high, self.seeds)


def interval(values: Any) -> Interval:
    """The mean of one value a seed, (seeds,), or of one a seed and week, (seeds, weeks).

    The t interval over seeds and the one over weeks add in quadrature. Pass paired differences to
    compare two methods. One seed says nothing of the spread, and gives an unbounded interval.
    """
    table = np.asarray(values, dtype=np.float64)
    by_seed = table.reshape(len(table), -1).mean(axis=1)
    half = np.inf
    if len(table) > 1:
        half = stats.t.ppf(0.975, len(table) - 1) * by_seed.std(ddof=1) / np.sqrt(len(table))
    if table.ndim == 2:
        half = np.hypot(half, _half_width_over_weeks(table.mean(axis=0)))
    mean = float(by_seed.mean())
    return Interval(mean, mean - float(half), mean + float(half), len(table))


def block_bootstrap_variance(series: np.ndarray, block: int) -> float:
    """The variance of the mean under the circular block bootstrap, in closed form."""
    starts = np.arange(len(series))[:, None]
    means = series[(starts + np.arange(block)) % len(series)].mean(axis=1)
    return float(means.var() * block / len(series))


def _half_width_over_weeks(series: np.ndarray) -> float:
    block = max(1, min(BLOCK_WEEKS, len(series) // 4))
    freedom = len(series) / block - 1
    if freedom < 1:
        return np.inf
    variance = block_bootstrap_variance(series, block) * (freedom + 1) / freedom
    return float(stats.t.ppf(0.975, freedom) * np.sqrt(variance))


def log_slopes(x: Any, y: Any) -> np.ndarray:
    """The slope of log y against log x for each seed; `y` is (points, seeds)."""
    return np.polyfit(np.log(x), np.log(y), 1)[0]
