"""The greedy loop of equation 2, and the branch-and-bound search for its cheapest pair."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refold.folding.inputs import Floats, Ints
from refold.folding.progress import progress_bar
from refold.folding.sets import Sets


class Fold(NamedTuple):
    """A fold of the sets at positions `i < j`. Folds sort by cost, then by position."""

    cost: float
    i: int
    j: int


NO_FOLD = Fold(np.inf, -1, -1)

# prices(sets, i, others, ceiling): the cost of folding set `i` with each of `others`.
# For a cost above `ceiling` it may stop early and return any value above `ceiling`.
Prices = Callable[[Sets, int, Ints, float], Floats]


class Bounds(NamedTuple):
    """Lower bounds on the cost of each pair `i < j`; infinite for a pair that may not fold."""

    floors: Floats  # (K,): the smallest bound in each row
    row: Callable[[int], Floats]  # row(i): the bounds for j = i + 1, ..., K - 1


@dataclass(frozen=True)
class Pricing:
    """What the greedy loop needs of an objective."""

    prices: Prices
    cheapest: Callable[[Sets], Fold] | None = None  # None if the objective has a search of its own


def dense_bounds(sets: Sets, matrix: Floats) -> Bounds:
    """Return the bounds that the upper triangle of a (K, K) matrix holds."""
    usable = ~np.tri(len(sets), dtype=bool)
    if sets.allowed is not None:
        usable &= sets.allowed
    matrix = np.where(usable, matrix, np.inf)
    return Bounds(matrix.min(axis=1), lambda i: matrix[i, i + 1 :])


def no_bounds(sets: Sets) -> Bounds:
    return dense_bounds(sets, np.full((len(sets), len(sets)), -np.inf))


def lowest_bound(bounds: Bounds) -> Fold:
    """Return the pair with the lowest bound, which is the cheapest if the bounds are exact."""
    i = int(bounds.floors.argmin())
    if bounds.floors[i] == np.inf:
        return NO_FOLD
    return Fold(float(bounds.floors[i]), i, i + 1 + int(bounds.row(i).argmin()))


def search(sets: Sets, bounds: Bounds, prices: Prices) -> Fold:
    """Return the cheapest pair, pricing only the pairs that their bounds do not rule out."""
    guess = lowest_bound(bounds)
    if guess is NO_FOLD:
        return NO_FOLD
    best = guess._replace(cost=float(prices(sets, guess.i, np.array([guess.j]), np.inf)[0]))
    rows = np.flatnonzero(bounds.floors <= best.cost)
    for i in rows[np.argsort(bounds.floors[rows], kind="stable")].tolist():
        if (bounds.floors[i], i) > (best.cost, best.i):
            break
        others = i + 1 + np.flatnonzero(bounds.row(i) <= best.cost)
        if len(others):
            costs = prices(sets, i, others, best.cost)
            k = costs.argmin()
            best = min(best, Fold(float(costs[k]), i, int(others[k])))
    return best


@dataclass(frozen=True)
class Folds:
    """A sequence of folds. Each names its two sets by their first outcomes, the lower first."""

    pairs: Ints  # (folds, 2)
    costs: Floats  # (folds,)

    @classmethod
    def of(cls, pairs: list, costs: list[float]) -> "Folds":
        return cls(np.array(pairs, dtype=np.int64).reshape(-1, 2), np.array(costs, dtype=float))

    def then(self, later: "Folds") -> "Folds":
        return Folds(np.vstack((self.pairs, later.pairs)), np.hstack((self.costs, later.costs)))


def fold_greedily(sets: Sets, pricing: Pricing, n_sets: int, budget: float = np.inf) -> Folds:
    """Fold until `n_sets` remain, no pair may fold, or the costs would add up past `budget`."""
    assert pricing.cheapest is not None
    pairs, costs, spent = [], [], 0.0
    with progress_bar(sets.problem.progress, len(sets) - n_sets) as bar:
        while len(sets) > n_sets:
            fold = pricing.cheapest(sets)
            spent += fold.cost
            if fold is NO_FOLD or spent > budget:
                break
            pairs.append(sets.first[[fold.i, fold.j]])
            costs.append(fold.cost)
            sets.fold(fold.i, fold.j)
            bar.update()
    return Folds.of(pairs, costs)


def replay(sets: Sets, pairs: Ints, prices: Prices) -> Folds:
    """Make the given folds, and price each as it is made."""
    costs = np.empty(len(pairs))
    for step, pair in enumerate(pairs):
        i, j = np.searchsorted(sets.first, pair).tolist()
        costs[step] = prices(sets, i, np.array([j]), np.inf)[0]
        sets.fold(i, j)
    return Folds(pairs, costs)
