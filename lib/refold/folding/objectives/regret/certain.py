"""The regret objective without forecasts: each outcome is known, and counts as its prior says.

A set then loses the least, over actions, of its outcomes' weighted excess losses. No sample is
drawn, so an outcome that is rare and costly counts in full. The best K sets follow from the best K
actions, which makes this the k-median problem.
"""

from bisect import bisect_left
from itertools import combinations
from math import comb

import numpy as np
from scipy.sparse.csgraph import connected_components

from refold.folding import simplex
from refold.folding.compiling import compiled
from refold.folding.inputs import Bools, Floats, Ints
from refold.folding.objectives.regret import starts
from refold.folding.objectives.regret.problem import SortedProblem
from refold.folding.objectives.regret.soft_moves import can_leave
from refold.folding.sets import positive_mass

# Every choice of actions is tried if both the number of choices and the losses read are below
# these.
_MOST_CHOICES, _MOST_WORK = 20_000, 200_000_000
_MOST_SWEEPS = 10


def partition(problem: SortedProblem, n_sets: int, budget: float) -> Ints:
    """Return the labels of `n_sets` sets of least regret, or of more if the budget needs more."""
    groups = problem.groupings[0]  # by best action, so that they have no regret
    if problem.adjacency is not None:
        groups = connected_components(problem.adjacency & (groups[:, None] == groups))[1]
    weighted, n_groups = _weighted_excess(problem), int(groups.max()) + 1

    def of_size(size: int) -> Ints:
        if size >= n_groups:
            return groups
        if problem.adjacency is None:
            chosen = _best_actions(weighted, size)
            return simplex.in_order_of_appearance(weighted[chosen].argmin(axis=0))
        labels = _merged_neighbours(weighted, groups, problem.adjacency, size)
        return improved(problem, labels, movable=np.ones(len(labels), dtype=bool))

    def keeps_budget(size: int) -> bool:
        totals = simplex.sum_by_set(weighted * (problem.weights > 0), of_size(size))
        return bool(totals.min(axis=0).sum() <= budget)

    if budget < np.inf:
        n_sets += bisect_left(range(n_sets, n_groups), True, key=keeps_budget)
    return starts.split(problem, of_size(n_sets), n_sets)  # which never adds regret


def _weighted_excess(problem: SortedProblem) -> Floats:
    """Return each action's regret on each outcome, weighted by the outcome's prior."""
    prior = positive_mass(problem.weights) / problem.weights.sum()
    return (problem.loss - problem.loss.min(axis=0)) * prior


def _best_actions(weighted: Floats, count: int) -> list[int]:
    """Return the `count` actions that lose least when each outcome takes its best of them."""
    n_choices = comb(len(weighted), count)
    if n_choices <= _MOST_CHOICES and n_choices * count * weighted.shape[1] <= _MOST_WORK:
        choices = map(list, combinations(range(len(weighted)), count))
        return min(choices, key=lambda choice: weighted[choice].min(axis=0).sum())
    # Add the most useful action until there are enough, then swap one at a time until none gains.
    chosen, kept_in_a_row = list[int](), 0
    while kept_in_a_row < count:
        oldest = chosen.pop(0) if len(chosen) == count else None
        regrets = np.minimum(weighted, weighted[chosen].min(axis=0, initial=np.inf)).sum(axis=1)
        best = oldest if oldest is not None and regrets[oldest] == regrets.min() else None
        chosen.append(int(regrets.argmin()) if best is None else best)
        kept_in_a_row = 0 if best is None else kept_in_a_row + 1
    return chosen


def _merged_neighbours(weighted: Floats, labels: Ints, adjacency: Bools, n_sets: int) -> Ints:
    """Join the two touching sets that add the least regret, until `n_sets` are left."""
    totals, labels = simplex.sum_by_set(weighted, labels), labels.copy()
    ends = labels[np.array(np.triu(adjacency).nonzero())]  # (2, pairs of touching outcomes)
    ends = np.unique(ends, axis=1)
    for _ in range(totals.shape[1] - n_sets):
        totals -= totals.min(axis=0)
        ends = ends[:, ends[0] != ends[1]]
        into, away = ends[:, (totals[:, ends[0]] + totals[:, ends[1]]).min(axis=0).argmin()]
        totals[:, into] += totals[:, away]
        labels[labels == away] = ends[ends == away] = into
    return simplex.in_order_of_appearance(labels)


def improved(problem: SortedProblem, labels: Ints, movable: Bools) -> Ints:
    """Move each movable outcome to the set where it adds the least regret, the nearest in a tie."""
    weighted, labels, touching = _weighted_excess(problem), labels.copy(), problem.adjacency
    totals, points = simplex.sum_by_set(weighted, labels), problem.points
    means, targets = simplex.set_loss(points, labels, "mean", problem.mass), np.unique(labels)
    for _ in range(_MOST_SWEEPS):
        before = labels.copy()
        for z in np.flatnonzero(movable):
            rest = np.flatnonzero((labels == labels[z]) & (np.arange(len(labels)) != z))
            if touching is not None:
                targets = np.union1d(labels[touching[z]], labels[z])
            if len(targets) == 1 or not len(rest):
                continue
            totals[:, labels[z]] = weighted[:, rest].sum(axis=1)
            leads = totals[:, targets] - totals[:, targets].min(axis=0)
            added = (leads + weighted[:, z, None]).min(axis=0)
            distances = ((means[:, targets] - points[:, z, None]) ** 2).sum(axis=0)
            best = targets[np.lexsort((distances, added))[0]]
            if best != labels[z] and (touching is None or can_leave(labels, z, touching)):
                labels[z] = best
            totals[:, labels[z]] += weighted[:, z]
        if (labels == before).all():
            break
    return simplex.in_order_of_appearance(labels)


def levels(problem: SortedProblem, labels: Ints) -> list[Ints]:
    """Return three nested partitions around `labels`, so that folds of no regret come first."""
    groups = problem.groupings[0]
    by_action = simplex.sum_by_set(_weighted_excess(problem), labels).argmin(axis=0)[labels]
    return [simplex.in_order_of_appearance(labels * (groups.max() + 1) + groups), labels, by_action]


def costs_along(problem: SortedProblem, pairs: Ints) -> Floats:
    """Return the regret that each of these folds adds to those before it."""
    return _added_regrets((_weighted_excess(problem) * (problem.weights > 0)).T.copy(), pairs)


@compiled
def _added_regrets(leads: Floats, pairs: Ints) -> Floats:
    """Return the regret that each fold adds.

    `leads` holds what each action loses on each set beyond the set's best. It is overwritten.
    """
    costs = np.full(len(pairs), np.inf)
    for step in range(len(pairs)):
        i, j = pairs[step, 0], pairs[step, 1]
        for a in range(leads.shape[1]):
            leads[i, a] += leads[j, a]
            costs[step] = min(costs[step], leads[i, a])
        for a in range(leads.shape[1]):
            leads[i, a] -= costs[step]
    return costs
