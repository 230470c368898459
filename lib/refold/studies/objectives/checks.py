"""Numerical checks of the paper's proposition 2, and of its concave-convex procedure."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from refold.folding.api import fold_costs
from refold.trials.config import Config
from refold.trials.trial import Context, Experiment, Labelled, Metrics


@dataclass(frozen=True)
class VarianceConfig(Config):
    n_outcomes: PositiveInt
    n_actions: PositiveInt = 3
    sample_counts: tuple[PositiveInt, ...] = (16, 64, 256, 1024, 4096)
    repeats: PositiveInt = 100

    def objectives(self) -> tuple[str, ...]:
        return ("integral",)


def run_variance(config: VarianceConfig, seed: int, context: Context) -> Metrics:
    """Return the variance of a fold's sampled integral cost, for each number of samples."""
    rng = np.random.default_rng([seed, config.n_outcomes])
    loss = rng.random((config.n_actions, config.n_outcomes))
    upper = np.triu_indices(config.n_outcomes, 1)
    variances = []
    for count in config.sample_counts:
        seeds = rng.integers(2**32, size=config.repeats)
        estimates = [fold_costs(loss, "integral", samples=count, seed=s)[upper] for s in seeds]
        variances.append(float(np.var(estimates, axis=0, ddof=1).mean()))
    return {"variance": variances}


@dataclass(frozen=True)
class MissesConfig(Config):
    n_actions: PositiveInt
    n_outcomes: PositiveInt
    matrices: PositiveInt = 10
    margin: PositiveFloat = 1e-4  # a smaller shortfall is put down to the solver's precision

    def objectives(self) -> tuple[str, ...]:
        return ("max_increase",)


def run_misses(config: MissesConfig, seed: int, context: Context) -> Metrics:
    """Return how often the paper's local search underestimates a cost, and picks a worse fold."""
    rng = np.random.default_rng([seed, config.n_actions, config.n_outcomes])
    upper = np.triu_indices(config.n_outcomes, 1)
    short, worse = [], []
    for start in range(config.matrices):
        loss = rng.random((config.n_actions, config.n_outcomes))
        exact = fold_costs(loss, "max_increase")[upper]
        local = fold_costs(loss, "max_increase", solver="ccp", seed=start)[upper]
        short.append(local < exact - config.margin)
        # Where the procedure finds a tie, we credit it with the best of the tied folds.
        picked = exact[local <= local.min() + config.margin].min()
        worse.append(picked > exact.min() + config.margin)
    return {"pairs_short": float(np.mean(short)), "folds_worse": float(np.mean(worse))}


def _by_sample_count(config: VarianceConfig, metrics: Metrics) -> Labelled:
    for count, variance in zip(config.sample_counts, metrics["variance"], strict=True):
        yield {"method": "integral", "samples": count}, {"variance": variance}


VARIANCE = Experiment("integral_variance", 1, VarianceConfig, run_variance, _by_sample_count)
MISSES = Experiment("concave_convex_misses", 1, MissesConfig, run_misses)
