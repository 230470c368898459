"""Numerical checks of the paper's propositions, and of its concave-convex procedure."""

from dataclasses import dataclass

import numpy as np

from refold.experiments.trial import Config, Context, Experiment, Metrics, rounded
from refold.folding import simplex
from refold.folding.api import fold_costs


@dataclass(frozen=True)
class PropositionsConfig(Config):
    matrices: int = 200  # each of a random shape, with normal entries
    most_actions: int = 6
    most_outcomes: int = 12
    samples: int = 200  # distributions for each matrix, from flat to sharply peaked


def run_propositions(config: PropositionsConfig, seed: int, context: Context) -> Metrics:
    """Proposition 1 along a random sequence of folds, and proposition 3."""
    rng = np.random.default_rng(seed)
    gaps, excesses = [], []
    for _ in range(config.matrices):
        n_outcomes = int(rng.integers(2, config.most_outcomes + 1))
        loss = rng.normal(size=(rng.integers(1, config.most_actions + 1), n_outcomes))
        p = rng.dirichlet(np.full(n_outcomes, 10 ** rng.uniform(-1.5, 0.5)), config.samples)
        lowest_vertex = simplex.h_entropy(loss, np.eye(n_outcomes)).min()
        excesses.append(simplex.h_entropy(loss, p) - lowest_vertex)
        labels = np.arange(n_outcomes)
        while labels.any():
            into, away = rng.choice(labels.max() + 1, 2, replace=False)
            labels = simplex.in_order_of_appearance(np.where(labels == away, into, labels))
            gaps.append(simplex.gap(loss, labels, p))
    return {"gap": _spread(np.concatenate(gaps)), "excess": _spread(np.concatenate(excesses))}


def _spread(values: np.ndarray) -> Metrics:
    quantiles = rounded(np.quantile(values, np.linspace(0, 1, 51)))
    return {"count": len(values), "smallest": float(values.min()), "quantiles": quantiles}


@dataclass(frozen=True)
class VarianceConfig(Config):
    n_outcomes: int
    n_actions: int = 3
    sample_counts: tuple[int, ...] = (16, 64, 256, 1024, 4096)
    repeats: int = 100


def run_variance(config: VarianceConfig, seed: int, context: Context) -> Metrics:
    """The variance of the integral estimate between runs, averaged over pairs, for each N."""
    rng = np.random.default_rng([seed, config.n_outcomes])
    loss, upper = (
        rng.random((config.n_actions, config.n_outcomes)),
        np.triu_indices(config.n_outcomes, 1),
    )
    variances = []
    for count in config.sample_counts:
        seeds = rng.integers(2**32, size=config.repeats)
        estimates = [fold_costs(loss, "integral", samples=count, seed=s)[upper] for s in seeds]
        variances.append(float(np.var(estimates, axis=0, ddof=1).mean()))
    return {"variance": variances}


@dataclass(frozen=True)
class MissesConfig(Config):
    n_actions: int
    n_outcomes: int
    matrices: int = 10
    margin: float = 1e-4  # a smaller shortfall is put down to the solver's precision


def run_misses(config: MissesConfig, seed: int, context: Context) -> Metrics:
    """How often the concave-convex procedure ends below the exact value, and picks a worse fold."""
    rng = np.random.default_rng([seed, config.n_actions, config.n_outcomes])
    upper = np.triu_indices(config.n_outcomes, 1)
    short, worse = [], []
    for start in range(config.matrices):
        loss = rng.random((config.n_actions, config.n_outcomes))
        exact = fold_costs(loss, "max_increase")[upper]
        local = fold_costs(loss, "max_increase", solver="ccp", seed=start)[upper]
        short.append(local < exact - config.margin)
        # Of folds that it prices alike, the procedure is credited with the best.
        picked = exact[local <= local.min() + config.margin].min()
        worse.append(picked > exact.min() + config.margin)
    return {"pairs_short": float(np.mean(short)), "folds_worse": float(np.mean(worse))}


PROPOSITIONS = Experiment("folding_propositions", 1, PropositionsConfig, run_propositions)
VARIANCE = Experiment("integral_variance", 1, VarianceConfig, run_variance)
MISSES = Experiment("concave_convex_misses", 1, MissesConfig, run_misses)
