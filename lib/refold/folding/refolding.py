"""Folding within sets (section 4.3), and following a loss that changes (section 7)."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from refold.folding import inputs
from refold.folding.api import as_tree, fold, reachable_count
from refold.folding.greedy import fold_greedily, replay
from refold.folding.inputs import Adjacency, Bools, Floats, Ints
from refold.folding.objectives import PAIRWISE_LIMIT, function, objective_named, pricing_of
from refold.folding.problem import check_outcome_limit, checked_problem
from refold.folding.sets import CostFunction, Sets
from refold.folding.tree import FoldTree


def fold_within(
    tree: FoldTree,
    objective: str | CostFunction = "regret",
    *,
    n_sets: int = 1,
    samples: int | ArrayLike | None = None,
    adjacency: Adjacency | None = None,
    tolerance: float | None = None,
    extension: str | None = None,
    weights: ArrayLike | None = None,
    seed: int = 0,
    resample: bool = False,
    solver: str = "exact",
) -> list[FoldTree]:
    """Run `fold` on the outcomes inside each of `tree`'s sets, and return one tree per set.

    Each tree names its outcomes as `tree` does, so it can be folded within again. A set of fewer
    than `n_sets` outcomes is left unfolded. The other arguments are those of `fold`. `samples`,
    `adjacency` and `weights` cover all of `tree`'s outcomes. For each set, the samples are
    restricted to its outcomes and rescaled to sum to 1. The weights default to the tree's own.

    >>> import refold
    >>> top = refold.fold([[0, 1, 3, 20, 21]], n_sets=2)
    >>> [inner.sets() for inner in refold.fold_within(top, n_sets=2)]
    [[[0, 1], [2]], [[3], [4]]]
    """
    labels, n_outcomes = tree.labels(), tree.loss.shape[1]
    n_sets = inputs.as_count(n_sets, "n_sets", 1)
    prior = inputs.as_weights(
        tree.weights if weights is None else weights, n_outcomes, tree.outcomes
    )
    given, touching = None, None
    if samples is not None and not np.isscalar(samples):
        given = np.atleast_2d(
            inputs.as_distributions(samples, "samples", n_outcomes, tree.outcomes)
        )
    if adjacency is not None:
        check_outcome_limit(n_outcomes, PAIRWISE_LIMIT, "folding with adjacency")
        touching = inputs.as_adjacency(adjacency, n_outcomes, tree.outcomes)
    trees = []
    for label, names in enumerate(tree.sets()):
        inside = np.flatnonzero(labels == label)
        inner = fold(
            tree.loss[:, inside],
            objective,
            n_sets=min(n_sets, len(inside)),
            tolerance=tolerance,
            extension=extension,
            weights=prior[inside] if prior[inside].any() else None,
            samples=samples if given is None else _conditioned(given[:, inside]),
            adjacency=None if touching is None else touching[np.ix_(inside, inside)],
            seed=seed,
            resample=resample,
            solver=solver,
        )
        trees.append(replace(inner, actions=tree.actions, outcomes=tuple(names)))
    return trees


def _conditioned(p: Floats) -> Floats:
    """Renormalise the samples that give the set any probability, or return one uniform sample."""
    p = p[p.any(axis=1)] if p.any() else np.ones((1, p.shape[1]))
    return p / p.sum(axis=1, keepdims=True)


def follow(
    tree: FoldTree,
    loss: ArrayLike,
    *,
    threshold: float = 0.0,
    samples: int | ArrayLike | None = None,
    adjacency: Adjacency | None = None,
    seed: int = 0,
    objective: CostFunction | None = None,
) -> FoldTree:
    """Adapt `tree` to a changed `loss` by unfolding and refolding, in place of starting anew.

    An outcome leaves its set if its loss under some action changed by more than `threshold`. The
    other outcomes stay merged, and the costs of their folds are computed again. Folding then goes
    on with the tree's objective until `tree.n_sets` sets remain. Under "regret" the search starts
    from the tree's sets, and only the changed outcomes may move to another set.

    A tree does not store `samples`, `adjacency`, `seed` or an `objective` that is your own
    function: pass them again. Its priors stay, unless `loss` has priors too. This function always
    works as `fold` does with `resample=False` and `solver="exact"`.

    >>> import refold
    >>> tree = refold.fold([[0, 1, 10, 11], [5, 5, 5, 5]], n_sets=2)
    >>> refold.follow(tree, [[0, 9, 10, 11], [5, 5, 5, 5]]).sets()
    [[0], [1, 2, 3]]
    """
    check_outcome_limit(tree.loss.shape[1], PAIRWISE_LIMIT, "follow")
    if objective is None and tree.objective.startswith(function.PREFIX):
        raise ValueError(
            f"a tree does not store the function that folded it; pass it again, as "
            f"objective={tree.objective.removeprefix(function.PREFIX)}"
        )
    table = inputs.as_loss_table(loss)
    problem = checked_problem(
        table,
        tree.objective if objective is None else objective,
        extension=tree.extension,
        samples=samples,
        adjacency=adjacency,
        seed=seed,
    )
    if problem.loss.shape != tree.loss.shape:
        raise ValueError(f"loss has shape {problem.loss.shape}, but the tree's {tree.loss.shape}")
    if problem.actions not in (None, tree.actions) or problem.outcomes not in (None, tree.outcomes):
        raise ValueError("loss must name the tree's actions and outcomes, in the same order")
    weights = tree.weights if table.priors is None else problem.weights
    problem = replace(problem, weights=weights, actions=tree.actions, outcomes=tree.outcomes)
    n_sets = reachable_count(problem, tree.n_sets)
    changed = np.abs(problem.loss - tree.loss).max(axis=0) > inputs.as_threshold(
        threshold, "threshold"
    )
    if search := objective_named(problem.objective).follow:
        return as_tree(problem, *search(problem, tree.labels(), changed))
    sets, pricing = Sets.singletons(problem), pricing_of(problem)
    old_folds = tree.folds[: len(changed) - n_sets]
    kept = replay(sets, _without_outcomes(old_folds, changed, problem.adjacency), pricing.prices)
    return as_tree(problem, kept.then(fold_greedily(sets, pricing, n_sets)))


def _without_outcomes(folds: Ints, removed: Bools, adjacency: Bools | None) -> Ints:
    """Return the folds among the outcomes that remain, if their two sides still touch."""
    # What remains of each old set, as contiguous pieces that each start with their first outcome.
    pieces = [[] if gone else [[z]] for z, gone in enumerate(removed)]
    kept = []
    for into, away in folds:
        for piece in pieces[away]:
            apart = []
            for other in pieces[into]:
                if adjacency is None or adjacency[np.ix_(piece, other)].any():
                    earlier, later = sorted((piece, other))
                    kept.append((earlier[0], later[0]))
                    piece = earlier + later
                else:
                    apart.append(other)
            pieces[into] = [*apart, piece]
        pieces[away] = []
    return np.array(kept, dtype=np.int64).reshape(-1, 2)
