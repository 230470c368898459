"""How often the shipped network finds the best fold, beside the first-order rule."""

import hashlib
import json
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from pydantic import PositiveInt
from scipy.special import expit

from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives import amortized
from refold.trials.config import Config
from refold.trials.trial import Context, Experiment, Labelled, Metrics


def _network_checksum() -> str:
    weights = json.loads(amortized.WEIGHTS_FILE.read_text())["weights"]
    return hashlib.sha256(json.dumps(weights).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class EquivariantConfig(Config):
    n_actions: PositiveInt
    n_outcomes: PositiveInt
    matrices: PositiveInt = 400  # uniform on [0, 1]
    samples: PositiveInt = 20_000  # behind each label
    network: str = field(default_factory=_network_checksum)

    def objectives(self) -> tuple[str, ...]:
        return ("integral", "amortized")


def first_order_ranking(loss: Floats, p: Floats) -> Ints:
    """Return the pairs in order of `sum_a Pr[a is best] |L_ai - L_aj|`, estimated on `p`."""
    chance = np.bincount((p @ loss.T).argmin(axis=1), minlength=len(loss)) / len(p)
    i, j = np.triu_indices(loss.shape[1], 1)
    return np.column_stack((i, j))[(chance @ np.abs(loss[:, i] - loss[:, j])).argsort()]


def _untrained_fold(loss: Floats, pairs: Ints) -> list[int]:
    """Return the cheapest of `pairs` by the Gaussian approximation that the network corrects."""
    encoded = amortized.encode(loss, np.ones(loss.shape[1]), *pairs.T)
    return pairs[(expit(encoded.logit).mean(axis=1) * encoded.reach).sum(axis=1).argmin()].tolist()


def _first_fold(loss: Floats, objective: str, samples: Floats | int = 1) -> list[int]:
    return fold(loss, objective, n_sets=loss.shape[1] - 1, samples=samples).folds[0].tolist()


def run(config: EquivariantConfig, seed: int, context: Context) -> Metrics:
    """Return how often each method names the fold that a large sample finds cheapest."""
    rng = np.random.default_rng([seed, config.n_actions, config.n_outcomes])
    hits = Counter[str]()
    for _ in range(config.matrices):
        loss = rng.random((config.n_actions, config.n_outcomes))
        p, other_p = rng.dirichlet(np.ones(config.n_outcomes), (2, config.samples))
        label = _first_fold(loss, "integral", p)
        hits["network"] += _first_fold(loss, "amortized") == label
        ranking = first_order_ranking(loss, other_p)
        hits["untrained"] += _untrained_fold(loss, ranking[: amortized.SHORTLIST]) == label
        hits["first_order"] += ranking[0].tolist() == label
        hits["monte_carlo_1000"] += _first_fold(loss, "integral", other_p[:1000]) == label
        hits["second_label"] += _first_fold(loss, "integral", other_p) == label
    return {name: count / config.matrices for name, count in hits.items()}


def _by_method(config: EquivariantConfig, metrics: Metrics) -> Labelled:
    return [({"method": method}, {"accuracy": share}) for method, share in metrics.items()]


EXPERIMENT = Experiment("amortized_equivariant", 1, EquivariantConfig, run, _by_method)
