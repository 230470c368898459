"""`fold` and `fold_costs`: check the request, then hand it to its objective."""

from typing import Any

import numpy as np
from scipy.sparse.csgraph import connected_components

from refold.folding import amortized, concave_convex, inputs, integral, max_increase, regret, vertex
from refold.folding.greedy import Folds, Objective, fold_greedily
from refold.folding.inputs import Floats
from refold.folding.problem import PAIRWISE_LIMIT, Problem, checked_problem, refuse_past
from refold.folding.sets import Sets
from refold.folding.tree import FoldTree


def fold(
    loss: Any,
    objective: str = "vertex",
    *,
    n_sets: int = 1,
    tolerance: float | None = None,
    extension: str = "max",
    weights: Any = None,
    samples: Any = 1000,
    adjacency: Any = None,
    seed: int = 0,
    resample: bool = False,
    solver: str = "exact",
) -> FoldTree:
    """Merge outcomes two sets at a time, always the cheapest pair (Poli et al. 2023, equation 2).

    Args:
        loss: (actions, outcomes), as an array, a tensor or a DataFrame.
        objective: What a fold costs. The paper's are "vertex" (equation 6), "integral"
            (equation 3) and "max_increase" (equation 4). "amortized" is a network's estimate of
            "integral". "regret" is Refold's own: it searches for the `n_sets` sets that lose the
            least when acting on set probabilities and mean losses, and its tree folds within
            those sets, then across them, down to one.
        n_sets: Stop when this many sets remain.
        tolerance: Stop earlier, before the fold that would take the total cost past this.
        extension: A set's loss: the "max", "sum" or "mean" of its outcomes'. "regret" always
            uses the mean.
        weights: (outcomes,) prior for mean losses; uniform when left out.
        samples: For "integral" and "regret": a count of uniform draws from the simplex, or your
            own (N, outcomes) predicted distributions. They are folded along with it.
        adjacency: (outcomes, outcomes), dense or sparse. Only sets joined by a non-zero entry may
            fold, so every set is contiguous.
        seed: Seeds every random draw.
        resample: For "integral": draw fresh uniform samples after each fold, as the paper's
            pseudocode does, so that a large set weighs no more than a small one.
        solver: For "max_increase": "exact" linear programs, or the paper's local "ccp".

    Of equally cheap pairs, the one whose sets have the earliest first outcomes is folded.

    Raises:
        ValueError: For bad input, or a problem past the objective's size limit.

    >>> fold([[0, 0.1, 5, 6], [4, 4, 1, 1.2]], n_sets=2).labels()
    array([0, 0, 1, 1])
    """
    problem = checked_problem(
        loss,
        objective,
        extension=extension,
        weights=weights,
        samples=samples,
        resample=resample,
        adjacency=adjacency,
        solver=solver,
        seed=seed,
    )
    n_sets = reachable_count(problem, n_sets, stop_short=tolerance is not None)
    budget = np.inf if tolerance is None else inputs.as_threshold(tolerance, "tolerance")
    if objective == "regret":
        return as_tree(problem, *regret.fold_refined(problem, n_sets, budget))
    if objective == "vertex" and adjacency is None:
        return as_tree(problem, vertex.fold_sorted(problem, n_sets, budget))
    cheapest = objective_of(problem).cheapest
    return as_tree(problem, fold_greedily(Sets.singletons(problem), cheapest, n_sets, budget))


def fold_costs(
    loss: Any,
    objective: str = "vertex",
    *,
    samples: Any = 1000,
    seed: int = 0,
    extension: str = "max",
    weights: Any = None,
    solver: str = "exact",
) -> Floats:
    """The cost of folding each pair of outcomes: (C, C), symmetric, with `inf` on the diagonal.

    The arguments are those of `fold`.

    >>> fold_costs([[0, 3], [2, 1]]).tolist()
    [[inf, 1.0], [1.0, inf]]
    """
    problem = checked_problem(
        loss,
        objective,
        extension=extension,
        weights=weights,
        samples=samples,
        solver=solver,
        seed=seed,
    )
    n_outcomes = problem.loss.shape[1]
    refuse_past(n_outcomes, PAIRWISE_LIMIT, "fold_costs")
    sets, prices = Sets.singletons(problem), objective_of(problem).prices
    costs = np.full((n_outcomes, n_outcomes), np.inf)
    for i in range(n_outcomes - 1):
        others = np.arange(i + 1, n_outcomes)
        costs[i, others] = costs[others, i] = prices(sets, i, others, np.inf)
    return costs


def objective_of(problem: Problem) -> Objective:
    if problem.solver == "ccp":
        return concave_convex.OBJECTIVE
    return {
        "vertex": vertex.OBJECTIVE,
        "integral": integral.OBJECTIVE,
        "max_increase": max_increase.OBJECTIVE,
        "amortized": amortized.OBJECTIVE,
        "regret": regret.OBJECTIVE,
    }[problem.objective]


def reachable_count(problem: Problem, n_sets: int, stop_short: bool = False) -> int:
    n_sets = inputs.as_count(n_sets, "n_sets", 1, problem.loss.shape[1])
    if problem.adjacency is None:
        return n_sets
    pieces = int(connected_components(problem.adjacency, directed=False)[0])
    if n_sets < pieces and not stop_short:
        raise ValueError(
            f"adjacency falls into {pieces} unconnected pieces, so n_sets must be at least "
            f"{pieces}, not {n_sets}"
        )
    return max(n_sets, pieces)


def as_tree(problem: Problem, folds: Folds, n_sets: int | None = None) -> FoldTree:
    return FoldTree(
        loss=problem.loss.copy(),
        folds=folds.pairs,
        costs=folds.costs,
        objective=problem.objective,
        extension=problem.extension,
        n_sets=n_sets or problem.loss.shape[1] - len(folds.costs),
        weights=problem.weights,
        actions=problem.actions,
        outcomes=problem.outcomes,
    )
