"""The regret that a fold adds, for one pair of sets or along a whole tree."""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives.regret.problem import SortedProblem
from refold.folding.sets import Sets, mean_of_two, positive_mass


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    if not sets.probabilities.size:  # Each outcome is certain, as in `certain.py`.
        leads = (sets.columns - sets.columns.min(axis=0)) * (sets.mass / sets.mass.sum())
        return (leads[:, i, None] + leads[:, others]).min(axis=0)
    merged, columns = sets.merged_columns(i, others), sets.columns
    p_i, costs = sets.probabilities[sets.first[i]], np.empty(len(others))
    before = _total_regret(sets.excess, sets.true_excess)
    for k, j in enumerate(others):
        rise_i, rise_j = merged[:, k] - columns[:, i], merged[:, k] - columns[:, j]
        scores = sets.excess.copy()
        _add_fold(scores, rise_i, rise_j, p_i, sets.probabilities[sets.first[j]])
        costs[k] = (_total_regret(scores, sets.true_excess) - before) / len(p_i)
    return costs


def costs_along(problem: SortedProblem, pairs: Ints) -> Floats:
    """Return the mean regret that each of these folds adds to those before it."""
    excess = problem.loss - problem.loss.min(axis=0)
    rises = _rises(excess.T.copy(), positive_mass(problem.weights), pairs)
    costs = np.zeros(len(pairs))
    for block in problem.sample_blocks():
        expected = excess @ block
        _add_costs(costs, pairs, rises, block, expected - expected.min(axis=0))
    return costs / problem.n_samples


@compiled
def _rises(columns: Floats, mass: Floats, pairs: Ints) -> Floats:
    """Return how each fold changes the mean loss of its two sets, (folds, 2, actions)."""
    rises = np.empty((len(pairs), 2, columns.shape[1]))
    for step in range(len(pairs)):
        i, j = pairs[step, 0], pairs[step, 1]
        for a in range(columns.shape[1]):
            merged = mean_of_two(columns[i, a], columns[j, a], mass[i], mass[j])
            rises[step, 0, a], rises[step, 1, a] = merged - columns[i, a], merged - columns[j, a]
            columns[i, a] = merged
        mass[i] += mass[j]
    return rises


@compiled
def _add_costs(costs: Floats, pairs: Ints, rises: Floats, p: Floats, true_excess: Floats) -> None:
    scores, before = true_excess.copy(), 0.0
    for step in range(len(pairs)):
        p_i, p_j = p[pairs[step, 0]], p[pairs[step, 1]]
        _add_fold(scores, rises[step, 0], rises[step, 1], p_i, p_j)
        for n in range(len(p_i)):
            p_i[n] += p_j[n]
        after = _total_regret(scores, true_excess)
        costs[step] += after - before
        before = after


@compiled
def _add_fold(scores: Floats, rise_i: Floats, rise_j: Floats, p_i: Floats, p_j: Floats) -> None:
    for a in range(len(scores)):
        on_i, on_j = rise_i[a], rise_j[a]
        for n in range(len(p_i)):
            scores[a, n] += on_i * p_i[n] + on_j * p_j[n]


@compiled
def _total_regret(scores: Floats, true_excess: Floats) -> float:
    """Return the true regret of taking the action with the least score, summed over samples."""
    total = 0.0
    for n in range(scores.shape[1]):
        chosen, least = 0, scores[0, n]
        for a in range(1, len(scores)):
            chosen = a if scores[a, n] < least else chosen
            least = min(least, scores[a, n])
        total += true_excess[chosen, n]
    return total
