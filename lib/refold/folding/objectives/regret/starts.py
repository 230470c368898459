"""The partitions that the regret objective's search starts from."""

import warnings

import numpy as np

from refold.folding import simplex
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives.regret import ward
from refold.folding.objectives.regret.problem import SortedProblem

_MOST_K_MEANS_WORK = 5_000_000  # outcomes times sets


def cut(pairs: Ints, n_outcomes: int, n_sets: int) -> Ints:
    return simplex.labels_after(pairs[: n_outcomes - n_sets], n_outcomes)


def by_ward(problem: SortedProblem, n_sets: int) -> Ints:
    if n_sets == 1:
        return np.zeros(problem.n_outcomes, dtype=np.int64)
    merges = ward.merges(problem.points, problem.mass, problem.adjacency)
    return cut(merges.pairs, problem.n_outcomes, n_sets)


def by_best_action(problem: SortedProblem, n_sets: int) -> Ints:
    """Group the outcomes by their best of at most `n_sets` actions, then split them by Ward."""
    groups = problem.groupings[0]
    if groups.max() >= n_sets:
        groups = simplex.in_order_of_appearance(_best_of_few_actions(problem, n_sets))
    return split(problem, groups, n_sets)


def split(problem: SortedProblem, groups: Ints, n_sets: int) -> Ints:
    """Return the groups, split by Ward's criterion until there are `n_sets`."""
    if groups.max() + 1 == n_sets and problem.adjacency is None:
        return groups
    merges = ward.merges_within([groups], problem.points, problem.mass, problem.adjacency)
    return cut(merges.pairs, problem.n_outcomes, n_sets)


def _best_of_few_actions(problem: SortedProblem, n_actions: int) -> Ints:
    """Return each outcome's best of `n_actions` actions, dropping the least useful in turn."""
    excess = problem.excess
    while len(excess) > n_actions:
        best, second = np.partition(excess, 1, axis=0)[:2]
        missed = np.bincount(excess.argmin(axis=0), (second - best) * problem.mass, len(excess))
        excess = np.delete(excess, missed.argmin(), axis=0)
    return excess.argmin(axis=0)


def by_k_means(problem: SortedProblem, n_sets: int, true_excess: Floats) -> list[Ints]:
    """Return up to two k-means partitions. The second stresses actions that samples favour."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    if problem.adjacency is not None or problem.n_outcomes * n_sets > _MOST_K_MEANS_WORK:
        return []
    contenders = np.argsort(true_excess, axis=0, kind="stable")[:2]
    share = np.bincount(contenders.ravel(), minlength=len(true_excess)) / contenders.size
    stressed = (problem.excess - share @ problem.excess) * np.sqrt(share)[:, None]
    seeds, found = np.random.SeedSequence(problem.seed).generate_state(2), []
    for points, seed in zip((problem.points.T, stressed.T), seeds, strict=True):
        # It warns when there are too few distinct points, and such a result is dropped below.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            k_means = KMeans(n_sets, n_init=3, random_state=seed)
            found.append(k_means.fit_predict(points, sample_weight=problem.mass))
    return [simplex.in_order_of_appearance(k) for k in found if len(np.unique(k)) == n_sets]
