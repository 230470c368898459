"""The regret of each method's partition on fresh distributions, and against the best there is."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from refold.files import UserError
from refold.folding import simplex
from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints
from refold.studies.shared.own_call import call_own
from refold.studies.shared.partitions import baseline_partition
from refold.trials.config import Config
from refold.trials.own_code import OwnCode
from refold.trials.trial import Context, Experiment, Labelled, Metrics

OBJECTIVES = ("vertex", "integral", "max_increase", "amortized", "regret")
BASELINES = ("best_action", "centred_ward", "k_means", "ward", "random")
_MOST_FOR_EXHAUSTIVE = 10


@dataclass(frozen=True)
class QualityConfig(Config):
    n_actions: PositiveInt
    concentration: PositiveFloat  # of the Dirichlet forecasts: small is peaked, and 1 is uniform
    losses: Literal["uniform", "heavy_tailed"]  # on [0, 1], or log-normal
    n_outcomes: PositiveInt = 200
    set_counts: tuple[PositiveInt, ...] = (5, 10)
    samples: PositiveInt = 1_000  # forecasts that a method may see
    test_samples: PositiveInt = 20_000
    matrices: PositiveInt = 1
    exhaustive: bool = False  # also try every partition, on the test samples themselves
    objective: OwnCode | None = None  # a reader's function, which then runs in place of all ours

    def __post_init__(self) -> None:
        super().__post_init__()
        if max(self.set_counts) >= self.n_outcomes:
            raise UserError(f"each count of sets must be below the {self.n_outcomes} outcomes")
        if self.exhaustive and self.n_outcomes > _MOST_FOR_EXHAUSTIVE:
            raise UserError(f"exhaustive search takes at most {_MOST_FOR_EXHAUSTIVE} outcomes")

    def objectives(self) -> tuple[str, ...]:
        return () if self.objective else OBJECTIVES


def run(config: QualityConfig, seed: int, context: Context) -> Metrics:
    """Return each method's mean regret and mean gap at each size, and a single set's regret.

    The losses and forecasts depend only on the seed and the case, so a trial of a reader's
    objective is paired with the trial of ours.
    """
    case = [config.n_actions, config.n_outcomes, round(1e6 * config.concentration)]
    rng = np.random.default_rng([seed, *case, config.losses == "uniform"])
    draw = rng.uniform if config.losses == "uniform" else rng.lognormal
    alpha = np.full(config.n_outcomes, config.concentration)
    scores: dict[tuple[str, int], list[Floats]] = {}
    single = []
    for _ in range(config.matrices):
        loss = draw(size=(config.n_actions, config.n_outcomes))
        seen = rng.dirichlet(alpha, config.samples)
        fresh = rng.dirichlet(alpha, config.test_samples)
        single.append(_scores(loss, np.zeros(config.n_outcomes, dtype=np.int64), fresh)[0])
        if config.objective:
            partitions = _own_partitions(config.objective, loss, config.set_counts)
        else:
            partitions = _partitions(loss, seen, config.set_counts, seed)
        for method, n_sets, labels in partitions:
            scores.setdefault((method, n_sets), []).append(_scores(loss, labels, fresh))
        for n_sets in config.set_counts if config.exhaustive else ():
            scores.setdefault(("optimum", n_sets), []).append(optimum(loss, n_sets, fresh))
    metrics: Metrics = {"single_set_regret": float(np.mean(single)), "regret": {}, "gap": {}}
    for (method, n_sets), values in scores.items():
        for name, mean in zip(("regret", "gap"), np.mean(values, axis=0), strict=True):
            metrics[name].setdefault(str(n_sets), {})[method] = float(mean)
    return metrics


def _scores(loss: Floats, labels: Ints, p: Floats) -> Floats:
    """Return the partition's mean regret and mean gap on the forecasts `p`."""
    return np.array([simplex.regret(loss, labels, p).mean(), simplex.gap(loss, labels, p).mean()])


def _partitions(
    loss: Floats, seen: Floats, set_counts: tuple[int, ...], seed: int
) -> Iterator[tuple[str, int, Ints]]:
    """Yield the name, the number of sets and each outcome's set, for each of our methods."""
    fewest, equal = min(set_counts), np.ones(loss.shape[1])
    trees = {  # a regret tree is refined at one size, so it is folded anew for each
        objective: fold(loss, objective, n_sets=fewest, seed=seed)
        for objective in OBJECTIVES
        if objective != "regret"
    }
    trees["integral_own"] = fold(loss, "integral", n_sets=fewest, samples=seen)
    trees["integral_fresh"] = fold(loss, "integral", n_sets=fewest, resample=True, seed=seed)
    for n_sets in set_counts:
        for method, tree in trees.items():
            yield method, n_sets, tree.labels(n_sets)
        yield (
            "regret",
            n_sets,
            fold(loss, "regret", n_sets=n_sets, weights=equal, samples=seen, seed=seed).labels(),
        )
        for method in BASELINES:
            yield method, n_sets, baseline_partition(method, loss, n_sets, seed)


def _own_partitions(
    objective: OwnCode, loss: Floats, set_counts: tuple[int, ...]
) -> Iterator[tuple[str, int, Ints]]:
    """Yield the same for a reader's objective."""

    def costs(set_loss: Floats, weights: Floats) -> Floats:
        return call_own(objective, "objective", set_loss, weights)

    costs.__name__ = objective.name  # `fold` names the function when it refuses its costs
    try:
        tree = fold(loss, costs, n_sets=min(set_counts))
    except ValueError as error:
        raise UserError(str(error)) from None
    for n_sets in set_counts:
        yield objective.method, n_sets, tree.labels(n_sets)


def all_partitions(n_outcomes: int, n_sets: int) -> Ints:
    """Return every partition into exactly `n_sets` sets, each as a row of labels."""
    rows = [[0]]
    for _ in range(n_outcomes - 1):
        rows = [[*row, label] for row in rows for label in range(min(max(row) + 2, n_sets))]
    return np.array([row for row in rows if max(row) == n_sets - 1])


def optimum(loss: Floats, n_sets: int, p: Floats) -> Floats:
    """Return the lowest mean regret and the lowest mean gap that any partition has on `p`."""
    expected = loss @ p.T  # (actions, samples)
    best, lowest = expected.min(axis=0), np.full(2, np.inf)
    for labels in all_partitions(loss.shape[1], n_sets):
        together = labels[:, None] == labels
        chosen = (loss @ (together / together.sum(axis=0)) @ p.T).argmin(axis=0)
        worst = np.where(together, loss[..., None], -np.inf).max(axis=1) @ p.T
        scores = (expected[chosen, np.arange(len(p))] - best, worst.min(axis=0) - best)
        lowest = np.minimum(lowest, np.mean(scores, axis=1))
    return lowest


def _by_method(config: QualityConfig, metrics: Metrics) -> Labelled:
    if not config.objective:  # our trial of the same case has this number already
        yield {"method": "single_set", "n_sets": 1}, {"regret": metrics["single_set_regret"]}
    for n_sets, regrets in metrics["regret"].items():
        for method, regret in regrets.items():
            scores = {"regret": regret, "gap": metrics["gap"][n_sets][method]}
            yield {"method": method, "n_sets": int(n_sets)}, scores


EXPERIMENT = Experiment("objective_quality", 1, QualityConfig, run, _by_method)
