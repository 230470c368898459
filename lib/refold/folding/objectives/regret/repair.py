"""The last resort of the regret objective, for when grouping by best action would beat it.

Splitting a set can add regret. So with more sets than groups, and few samples, it can happen that
every partition found so far is worse than the groups themselves.
"""

import numpy as np

from refold.folding import simplex
from refold.folding.inputs import Ints
from refold.folding.objectives.regret.problem import SortedProblem

_RESTARTS, _STEPS, _MOVES_A_STEP = 20, 12, 24
_MOST_WORK = 10_000_000_000  # probabilities read


def repaired(problem: SortedProblem, labels: Ints, limit: float) -> Ints:
    """Lower the exact regret by random moves until it keeps the limit, and return the best found.

    The moves start from `labels`, and restart repeatedly from the best-action groups, split at
    random.
    """
    rng, n_sets = np.random.default_rng(problem.seed), int(labels.max()) + 1
    fitting = [groups for groups in problem.groupings if groups.max() < n_sets]
    best, least = labels, np.inf
    affordable = _MOST_WORK // (problem.n_outcomes * problem.n_samples * _MOVES_A_STEP)
    for step in range(min(affordable, _RESTARTS * _STEPS)):
        if step % _STEPS == 1 and fitting:
            tried = [_split(groups, n_sets, rng) for groups in fitting * (_MOVES_A_STEP // 2)]
        else:
            tried = [*(_moved(labels, rng) for _ in range(_MOVES_A_STEP)), labels]
        regrets = problem.regrets(tried).mean(axis=1)
        labels = tried[regrets.argmin()]
        if regrets.min() < least:
            best, least = labels, regrets.min()
        if least <= limit:
            break
    return simplex.in_order_of_appearance(best)


def _split(groups: Ints, n_sets: int, rng: np.random.Generator) -> Ints:
    """Return the groups, with random outcomes split off until there are `n_sets` sets."""
    labels, order = groups.copy(), rng.permutation(len(groups))
    spare = np.delete(order, np.unique(groups[order], return_index=True)[1])  # one of each stays
    new_sets = np.arange(groups.max() + 1, n_sets)
    labels[spare[: len(new_sets)]] = new_sets
    return labels


def _moved(labels: Ints, rng: np.random.Generator) -> Ints:
    """Return `labels` with one or two outcomes moved at random, unless that empties a set."""
    moved, count = labels.copy(), rng.integers(1, 3)
    moved[rng.integers(len(labels), size=count)] = rng.integers(labels.max() + 1, size=count)
    return moved if np.bincount(moved, minlength=labels.max() + 1).all() else labels
