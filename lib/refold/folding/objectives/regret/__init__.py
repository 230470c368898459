"""The regret objective. It is Refold's own, not the paper's.

The regret of a partition at a distribution p is the extra true loss of acting on p's set
probabilities with each set's mean loss. Without samples, each outcome is certain and is weighed
exactly (`certain.py`). With samples, several partitions (`starts.py`) are refined to lower their
mean regret (`refinement.py`), and the best that does as well as grouping by best action is kept.
The tree then folds within the sets and across them by Ward's criterion, and each fold's cost is the
regret that it adds.
"""

import numpy as np

from refold.folding import simplex
from refold.folding.compiling import compiled
from refold.folding.greedy import Folds, Pricing
from refold.folding.inputs import Bools, Ints
from refold.folding.objectives.regret import certain, ward
from refold.folding.objectives.regret import costs as regret_costs
from refold.folding.objectives.regret import starts as regret_starts
from refold.folding.objectives.regret.problem import SortedProblem
from refold.folding.objectives.regret.refinement import Advance, Search
from refold.folding.objectives.regret.repair import repaired
from refold.folding.progress import progress_bar
from refold.folding.sets import Problem

PRICING = Pricing(regret_costs.prices)

# Refining one start takes work in proportion to outcomes times samples times actions. Only the
# best starts are refined, as many as this allows, and at least one.
_MOST_WORK = 40_000_000
_MOST_SETS_REFINED = 5_000
_ROUNDING = 1 + 1e-12


def fold(given: Problem, n_sets: int, budget: float) -> tuple[Folds, int]:
    """Return the folds down to one set, and the number of sets that they were optimised for."""
    with progress_bar(given.progress, total=1) as bar:
        problem = SortedProblem.of(given)
        if not problem.n_samples:
            labels = certain.partition(problem, n_sets, budget)
            bar.update(0.5)
            return _tree_through(problem, labels), int(labels.max()) + 1
        if budget < np.inf:
            n_sets = max(n_sets, _fewest_sets_within(problem, budget))
        if 1 < n_sets < problem.n_outcomes and len(problem.loss) > 1:
            labels = _searched(problem, n_sets, budget, bar.update)
        else:
            labels = regret_starts.by_ward(problem, n_sets)
        return _tree_through(problem, labels), n_sets


def follow(given: Problem, labels: Ints, movable: Bools) -> tuple[Folds, int]:
    """Return what `fold` does, starting from `labels` and moving only the `movable` outcomes."""
    problem = SortedProblem.of(given)
    labels = simplex.in_order_of_appearance(labels[problem.order])
    if not problem.n_samples:
        labels = certain.improved(problem, labels, movable[problem.order])
    elif labels.any() and movable.any() and len(problem.loss) > 1:
        with progress_bar(given.progress, total=1) as bar:
            search, movable = Search.of(problem), movable[problem.order]
            labels, _ = _best_of(search, [labels], movable, np.inf, bar.update)
    return _tree_through(problem, labels), int(labels.max()) + 1


def _searched(problem: SortedProblem, n_sets: int, budget: float, advance: Advance) -> Ints:
    """Return the labels of the best partition into `n_sets` sets that the search finds."""
    search, grouped = Search.of(problem), regret_starts.by_best_action(problem, n_sets)
    advance(0.1)
    if not search.regrets([grouped]).any():
        return grouped
    starts = [grouped, regret_starts.by_ward(problem, n_sets)]
    advance(0.1)
    starts += regret_starts.by_k_means(problem, n_sets, search.true_excess)
    limit = min(budget, _regret_to_match(problem, n_sets)) * _ROUNDING
    advance(0.1)
    movable = np.ones(problem.n_outcomes, dtype=bool)
    labels, regret = _best_of(search, starts, movable, limit, lambda share: advance(0.6 * share))
    if regret > limit and problem.adjacency is None:
        return repaired(problem, labels, limit)
    return labels


def _fewest_sets_within(problem: SortedProblem, budget: float) -> int:
    """Return the fewest sets that keep the budget, by Ward's folds or by best-action groups."""
    by_ward = ward.merges(problem.points, problem.mass, problem.adjacency).pairs
    spent = np.maximum.accumulate(regret_costs.costs_along(problem, by_ward).cumsum())
    n_sets = problem.n_outcomes - int(np.searchsorted(spent, budget, side="right"))
    n_groups = int(problem.groupings[0].max()) + 1
    return min(n_sets, n_groups) if _regret_to_match(problem, n_groups) <= budget else n_sets


def _regret_to_match(problem: SortedProblem, n_sets: int) -> float:
    """Return the regret of grouping by best action, or inf if those groups are not allowed."""
    fitting = [groups for groups in problem.groupings if groups.max() < n_sets]
    if not fitting or problem.adjacency is not None:
        return np.inf
    return float(problem.regrets(fitting).mean(axis=1).min())


def _best_of(
    search: Search, starts: list[Ints], movable: Bools, limit: float, advance: Advance
) -> tuple[Ints, float]:
    """Refine the best starts, and return the best partition found, with its regret.

    A partition whose regret is within `limit` is preferred to any other.
    """
    found, regrets = starts, search.regrets(starts)
    merit = regrets.mean(axis=1)  # an estimate of the regret on fresh samples
    if merit.min() > 0 and starts[0].max() < _MOST_SETS_REFINED:
        affordable = max(1, _MOST_WORK // (search.p.size * len(search.true_excess)))
        chosen = np.argsort(merit, kind="stable")[:affordable]
        refined = [
            search.refine(starts[k], movable, lambda share: advance(share / len(chosen)))
            for k in chosen
        ]
        found, regrets = starts + refined, np.vstack((regrets, search.regrets(refined)))
        judges = search.held_out if len(search.held_out) else slice(None)
        change = (regrets[len(starts) :] - regrets[chosen[0]])[:, judges].mean(axis=1)
        merit = np.hstack((merit, merit.min() + change))
    on_given = regrets[:, : search.problem.n_samples].mean(axis=1)
    best = np.lexsort((merit, np.maximum(on_given, limit)))[0]
    return found[best], on_given[best]


def _tree_through(problem: SortedProblem, labels: Ints) -> Folds:
    """Return the folds that make these sets and then join them, in the caller's numbering."""
    levels = [labels] if problem.n_samples else certain.levels(problem, labels)
    pairs = ward.merges_within(levels, problem.points, problem.mass, problem.adjacency).pairs
    if (regret_starts.cut(pairs, len(labels), labels.max() + 1) != labels).any():
        raise ValueError("the tree's sets are not contiguous under this adjacency")
    costs_along = regret_costs.costs_along if problem.n_samples else certain.costs_along
    return Folds(_by_first_outcomes(pairs, problem.order.copy()), costs_along(problem, pairs))


@compiled
def _by_first_outcomes(pairs: Ints, first: Ints) -> Ints:
    """Rename each fold's sets, given each outcome's position in `first`, which is overwritten."""
    named = np.empty_like(pairs)
    for step in range(len(pairs)):
        i, j = pairs[step, 0], pairs[step, 1]
        named[step, 0], named[step, 1] = min(first[i], first[j]), max(first[i], first[j])
        first[i] = named[step, 0]
    return named
