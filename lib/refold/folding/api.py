"""`fold` and `fold_costs`: check the request, then hand it to its objective."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components

from refold.folding import inputs
from refold.folding.greedy import Folds, fold_greedily
from refold.folding.inputs import Adjacency, Floats
from refold.folding.objectives import PAIRWISE_LIMIT, function, objective_named, pricing_of
from refold.folding.problem import check_outcome_limit, checked_problem
from refold.folding.sets import CostFunction, Problem, Sets
from refold.folding.tree import FoldTree


def fold(
    loss: ArrayLike,
    objective: str | CostFunction = "regret",
    *,
    n_sets: int = 1,
    tolerance: float | None = None,
    extension: str | None = None,
    weights: ArrayLike | None = None,
    samples: int | ArrayLike | None = None,
    adjacency: Adjacency | None = None,
    seed: int = 0,
    resample: bool = False,
    solver: str = "exact",
    progress: bool | None = None,
) -> FoldTree:
    """Merge the outcomes that a decision need not tell apart, as the command `refold fold` does.

    Args:
        loss: The loss of each action (a row) under each outcome (a column): an array, a tensor, a
            pandas or Polars frame, or the result of `read_loss`. A frame's rows may instead be the
            outcomes, if its index or a column is named "outcome".
        objective: The formula for a fold's cost, which is how much it would harm the decision.
            "regret" is Refold's own. It looks for the `n_sets` sets that add the least loss when
            actions are chosen from the sets' probabilities and mean losses. The other objectives
            are those of Poli et al. 2023, and always fold the cheapest pair (equation 2). "vertex"
            is the difference between the two sets' smallest losses (equation 6). "integral" is how
            much the fold raises the least expected loss, on average over distributions of the
            outcomes (equation 3). "max_increase" is the largest such rise (equation 4).
            "amortized" estimates "integral" with a trained network that comes with Refold. You may
            also pass your own function `f(loss, weights)`. Before each fold it gets the sets'
            losses, with shape (actions, sets), and their priors, which sum to 1. It returns the
            cost of folding each pair, as a symmetric matrix with shape (sets, sets).
        n_sets: The run stops when this many sets remain. Under "regret", the `FoldTree` that is
            returned gives these sets by default, but also holds further folds, down to one set.
        tolerance: The run stops earlier if the next fold would take the total cost past this.
        extension: An action's loss on a set is the "max", the "sum" or the "mean" of its losses on
            the set's outcomes. "regret" always uses the mean. The default is the mean for your own
            function, and the max for the paper's objectives.
        weights: The prior weight of each outcome; one of weight zero does not count at all. The
            default is the table's priors, or else the mean of the forecasts that you pass as
            `samples`, or else equal weights.
        samples: The distributions of the outcomes that "regret" and "integral" average over. Pass
            your own forecasts, with shape (N, outcomes), or a number of distributions to draw
            uniformly at random. If this is left out, "integral" draws 1,000, and "regret" assumes
            that each forecast is certain of the right outcome and weighs the outcomes by their
            priors.
        adjacency: A dense or sparse matrix with shape (outcomes, outcomes), whose non-zero entries
            mark neighbours. Only neighbouring sets may fold, so every set is contiguous.
        seed: The seed of every random draw.
        resample: If true, "integral" draws fresh uniform distributions over the sets after each
            fold, as the paper's pseudocode does, so a large set gets no more probability than a
            small one.
        solver: "max_increase" is solved by "exact" linear programs, or by "ccp", the paper's local
            concave-convex procedure.
        progress: Whether a run of more than a few seconds shows a progress bar on standard error.
            When this is left out, it does so only in a terminal.

    A set's first outcome is its earliest column in the loss. Of equally cheap pairs of sets, the
    pair with the earliest first outcomes is folded. "regret" does not use that rule. It begins by
    clustering the outcomes by their losses, so their order matters to it only in exact ties.

    Raises:
        ValueError: The input is bad, or has more outcomes than the objective can fold in a
            reasonable time. The message gives that limit.

    >>> import refold
    >>> refold.fold([[0, 0.1, 5, 6], [4, 4, 1, 1.2]], n_sets=2).labels()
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
        progress=progress,
    )
    n_sets = reachable_count(problem, n_sets, stop_short=tolerance is not None)
    budget = np.inf if tolerance is None else inputs.as_threshold(tolerance, "tolerance")
    if search := objective_named(problem.objective).fold:
        return as_tree(problem, *search(problem, n_sets, budget))
    sets = Sets.singletons(problem)
    return as_tree(problem, fold_greedily(sets, pricing_of(problem), n_sets, budget))


def fold_costs(
    loss: ArrayLike,
    objective: str | CostFunction = "regret",
    *,
    samples: int | ArrayLike | None = None,
    seed: int = 0,
    extension: str | None = None,
    weights: ArrayLike | None = None,
    solver: str = "exact",
) -> Floats:
    """Return the cost of folding each pair of outcomes.

    The result is a symmetric matrix with shape (outcomes, outcomes) and `inf` on its diagonal. The
    arguments are those of `fold`.

    >>> import refold
    >>> refold.fold_costs([[0, 3], [2, 2]]).tolist()
    [[inf, 0.5], [0.5, inf]]
    >>> refold.fold_costs([[0, 3], [2, 2]], "vertex").tolist()
    [[inf, 2.0], [2.0, inf]]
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
    check_outcome_limit(n_outcomes, PAIRWISE_LIMIT, "fold_costs")
    sets, prices = Sets.singletons(problem), pricing_of(problem).prices
    if problem.cost_function is not None:  # one call prices every pair
        return function.pair_costs(sets)
    costs = np.full((n_outcomes, n_outcomes), np.inf)
    for i in range(n_outcomes - 1):
        others = np.arange(i + 1, n_outcomes)
        costs[i, others] = costs[others, i] = prices(sets, i, others, np.inf)
    return costs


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
