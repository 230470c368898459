"""The state of a run: its problem, and the current sets with their losses and probabilities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from refold.folding.compiling import compiled
from refold.folding.inputs import Bools, Floats, Ints, Names

# A caller's objective maps the sets' losses (actions, sets) and priors (sets,) to the cost of each
# pair (sets, sets).
CostFunction = Callable[[Floats, Floats], ArrayLike]


@dataclass(frozen=True)
class Problem:
    """A request to fold, as `checked_problem` returns it."""

    loss: Floats  # (actions, outcomes)
    contenders: Floats  # the rows of `loss` that the objective works on
    objective: str
    cost_function: CostFunction | None  # if the objective is the caller's own
    extension: str
    weights: Floats  # (outcomes,)
    samples: int | Floats  # (samples, outcomes), or a count of uniform draws, which may be 0
    resample: bool
    adjacency: Bools | None
    solver: str
    seed: int
    progress: bool | None
    actions: Names | None
    outcomes: Names | None

    def distributions(self, rng: np.random.Generator) -> Floats:
        if isinstance(self.samples, int):
            return rng.dirichlet(np.ones(self.loss.shape[1]), self.samples)
        return self.samples / self.samples.sum(axis=1, keepdims=True)


@dataclass
class Sets:
    """The current K sets, in the order of their first outcomes. Earlier pairs win ties."""

    problem: Problem
    rng: np.random.Generator
    columns: Floats  # (actions, K): the set loss
    mass: Floats  # (K,): prior weight
    sizes: Floats  # (K,): number of outcomes
    first: Ints  # (K,): first outcome
    allowed: Bools | None  # (K, K): pairs that may fold; None allows all
    probabilities: Floats  # (outcomes, samples): row first[k] holds set k's probabilities
    excess: Floats  # (actions, samples): expected set loss above the best action's
    true_excess: Floats  # `excess` before any fold

    @classmethod
    def singletons(cls, problem: Problem) -> "Sets":
        rng = np.random.default_rng(problem.seed)
        n_outcomes = problem.loss.shape[1]
        probabilities = problem.distributions(rng).T.copy()
        excess = _above_best(problem.contenders @ probabilities)
        return cls(
            problem=problem,
            rng=rng,
            columns=problem.contenders,
            mass=positive_mass(problem.weights),
            sizes=np.ones(n_outcomes),
            first=np.arange(n_outcomes),
            allowed=None if problem.adjacency is None else problem.adjacency.copy(),
            probabilities=probabilities,
            excess=excess,
            true_excess=excess,
        )

    def __len__(self) -> int:
        return len(self.first)

    def merged_columns(self, i: int, others: Ints) -> Floats:
        """Return the loss of set `i` merged with each of `others`, (actions, others)."""
        loss_i, loss_j = self.columns[:, i, None], self.columns[:, others]
        if self.problem.extension == "max":
            return np.maximum(loss_i, loss_j)
        if self.problem.extension == "sum":
            return loss_i + loss_j
        return _means_of_two(loss_i[:, 0].copy(), loss_j.copy(), self.mass[i], self.mass[others])

    def fold(self, i: int, j: int) -> None:
        """Fold set `j` into the earlier set `i`."""
        merged = self.merged_columns(i, np.array([j]))
        into, away = self.probabilities[self.first[i]], self.probabilities[self.first[j]]
        self.excess = _above_best(
            self.excess
            + (merged - self.columns[:, i, None]) * into
            + (merged - self.columns[:, j, None]) * away
        )
        into += away
        self.mass[i] += self.mass[j]
        self.sizes[i] += self.sizes[j]
        self.columns, self.mass = _without(self.columns, j), _without(self.mass, j)
        self.sizes, self.first = _without(self.sizes, j), _without(self.first, j)
        self.columns[:, i] = merged[:, 0]
        if self.allowed is not None:
            self.allowed[i] = self.allowed[:, i] = self.allowed[i] | self.allowed[j]
            self.allowed = _without(np.delete(self.allowed, j, axis=0), j)
        if self.problem.resample:
            fresh = self.rng.dirichlet(np.ones(len(self)), self.probabilities.shape[1]).T
            self.probabilities[self.first] = fresh
            self.excess = _above_best(self.columns @ fresh)


def positive_mass(weights: Floats) -> Floats:
    """Return the weights with zeros made tiny, so that a set of zero weights averages evenly."""
    return np.maximum(weights, 1e-200)


@compiled
def mean_of_two(loss_i: float, loss_j: float, mass_i: float, mass_j: float) -> float:
    """Return the weighted mean of two losses. Equal losses give exactly that loss."""
    total = mass_i + mass_j
    if mass_i < 1e-9 * total:  # a vast loss of no weight must not round the other one away
        return loss_j + (loss_i - loss_j) * (mass_i / total)
    return loss_i + (loss_j - loss_i) * (mass_j / total)


@compiled
def _means_of_two(loss_i: Floats, loss_j: Floats, mass_i: float, mass_j: Floats) -> Floats:
    for a in range(len(loss_i)):
        for k in range(len(mass_j)):
            loss_j[a, k] = mean_of_two(loss_i[a], loss_j[a, k], mass_i, mass_j[k])
    return loss_j


def _above_best(expected: Floats) -> Floats:
    return expected - expected.min(axis=0)


def _without(array: np.ndarray, k: int) -> np.ndarray:
    return np.concatenate((array[..., :k], array[..., k + 1 :]), axis=-1)
