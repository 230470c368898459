"""Numerical checks of the paper's propositions 1 and 3."""

from dataclasses import dataclass

import numpy as np
from pydantic import PositiveInt

from refold.folding import simplex
from refold.trials.config import Config
from refold.trials.trial import Context, Experiment, Metrics, rounded


@dataclass(frozen=True)
class PropositionsConfig(Config):
    matrices: PositiveInt = 200  # each of a random shape, with normal entries
    most_actions: PositiveInt = 6
    most_outcomes: PositiveInt = 12
    samples: PositiveInt = 200  # distributions for each matrix, from flat to sharply peaked


def run(config: PropositionsConfig, seed: int, context: Context) -> Metrics:
    """Return the spread of the two quantities that propositions 1 and 3 say are never negative."""
    rng = np.random.default_rng(seed)
    gaps, excesses = [], []
    for _ in range(config.matrices):
        n_outcomes = int(rng.integers(2, config.most_outcomes + 1))
        loss = rng.normal(size=(rng.integers(1, config.most_actions + 1), n_outcomes))
        p = rng.dirichlet(np.full(n_outcomes, 10 ** rng.uniform(-1.5, 0.5)), config.samples)
        lowest_vertex = np.min(simplex.h_entropy(loss, np.eye(n_outcomes)))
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


EXPERIMENT = Experiment("folding_propositions", 1, PropositionsConfig, run)
