"""An objective that is the caller's own function."""

from functools import partial

import numpy as np
import pytest
from scipy.cluster import hierarchy

import oracles
import refold

LOSS = np.random.default_rng(0).random((3, 12))


def ward(loss, weights):
    distances = ((loss[:, :, None] - loss[:, None, :]) ** 2).sum(axis=0)
    return distances * np.outer(weights, weights) / np.add.outer(weights, weights)


def vertex(loss, weights):
    return np.abs(np.subtract.outer(loss.min(axis=0), loss.min(axis=0)))


def test_wards_criterion_gives_scipys_tree():
    tree, linkage = refold.fold(LOSS, ward), hierarchy.ward(LOSS.T)
    np.testing.assert_allclose(tree.costs, linkage[:, 2] ** 2 / 2 / 12)
    for n_sets in range(1, 12):
        assert tree.labels(n_sets).tolist() == hierarchy.cut_tree(linkage, n_sets).ravel().tolist()


@pytest.mark.parametrize(
    "options",
    [
        {"extension": "max", "n_sets": 3},
        {"extension": "sum", "tolerance": 0.2},
        {"extension": "mean", "weights": np.arange(12), "adjacency": oracles.grid_adjacency(3, 4)},
    ],
)
def test_a_function_takes_the_options_of_the_objective_that_it_copies(options):
    mine, ours = (refold.fold(LOSS, objective, **options) for objective in (vertex, "vertex"))
    assert mine.folds.tolist() == ours.folds.tolist() and mine.n_sets == ours.n_sets
    np.testing.assert_allclose(mine.costs, ours.costs)


def test_it_gets_copies_of_the_mean_losses_and_the_priors():
    calls = []

    def overwriting(loss, weights):
        calls.append((loss.tolist(), weights.tolist()))
        costs = vertex(loss, weights)
        loss[:], weights[:] = 0, 0
        return costs

    tree = refold.fold([[0, 4, 20]], overwriting, weights=[1, 3, 4])
    assert calls == [([[0, 4, 20]], [1 / 8, 3 / 8, 1 / 2]), ([[3, 20]], [1 / 2, 1 / 2])]
    assert tree.loss.tolist() == [[0, 4, 20]] and tree.costs.tolist() == [4, 17]


def test_the_other_calls_take_a_function():
    assert (refold.fold_costs(LOSS, vertex) == refold.fold_costs(LOSS, "vertex")).all()
    mine, ours = (refold.fold(LOSS, x, n_sets=3, extension="max") for x in (vertex, "vertex"))
    inner = (refold.fold_within(ours, x, n_sets=2, extension="max") for x in (vertex, "vertex"))
    assert all(a.sets() == b.sets() for a, b in zip(*inner, strict=True))
    changed = LOSS + 0.4 * (np.arange(12) % 5 == 0)
    followed = refold.follow(mine, changed, objective=vertex)
    assert followed.sets() == refold.follow(ours, changed).sets() != ours.sets()


@pytest.mark.parametrize(
    ("function", "name"),
    [(vertex, "vertex"), (lambda *x: ward(*x), "<lambda>"), (partial(ward), "partial")],
)
def test_a_tree_stores_only_the_functions_name(tmp_path, function, name):
    tree = refold.fold(LOSS, function, n_sets=3)
    tree.save(tmp_path / "tree.npz")
    loaded = refold.FoldTree.load(tmp_path / "tree.npz")
    assert loaded.objective == f"function:{name}" and loaded.sets() == tree.sets()
    assert refold.follow(loaded, LOSS, objective=function).folds.tolist() == tree.folds.tolist()
    with pytest.raises(ValueError, match=f"pass it again, as objective={name}"):
        refold.follow(loaded, LOSS)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        (None, r"must return a \(2, 2\) array of numbers.*not None"),
        (1.0, r"not one of shape \(\)"),
        (np.ones((3, 3)), r"not one of shape \(3, 3\)"),
        ([[0, 1], [1]], "rows differ in length"),
        ([[0, 1j], [1j, 0]], "array of numbers"),
        ([[0, np.nan], [np.nan, 0]], r"returned nan at \[0, 1\]"),
        ([[0, 1], [np.inf, 0]], r"returned inf at \[1, 0\]"),
        ([[0, 1], [0, 0]], r"symmetric matrix, but has 1 at \[0, 1\] and 0 at \[1, 0\]"),
    ],
)
def test_a_bad_result_is_refused(returned, message):
    with pytest.raises(ValueError, match=f"the objective <lambda> .*{message}"):
        refold.fold([[0, 1]], lambda loss, weights: returned)


def test_the_diagonal_and_rounding_do_not_count():
    costs = np.array([[np.nan, 2], [2 + 1e-9, -np.inf]])
    assert refold.fold([[0, 1]], lambda loss, weights: costs).costs.tolist() == [2]
    assert np.isnan(costs[0, 0])


def test_every_call_has_one_default_objective():
    assert (
        refold.fold_costs([[0, 3], [2, 2]])[0, 1] == refold.fold([[0, 3], [2, 2]]).costs[0] == 0.5
    )
    top = refold.fold(LOSS)
    assert top.objective == refold.fold_within(top)[0].objective == "regret"
