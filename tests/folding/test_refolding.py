import numpy as np
import pandas as pd
import pytest
from scipy.sparse.csgraph import connected_components

import oracles
import refold
from refold.folding.objectives import OBJECTIVES

LOSS = np.random.default_rng(0).random((3, 30))


def test_folding_within_is_a_new_run_on_each_set_and_can_recurse():
    table = pd.DataFrame(LOSS).add_prefix("z")
    top = refold.fold(table, "integral", n_sets=3)
    inner = refold.fold_within(top, "max_increase", n_sets=2)
    for names, tree in zip(top.sets(), inner, strict=True):
        assert tree.sets() == refold.fold(table[names], "max_increase", n_sets=2).sets()
    leaves = [s for tree in inner for low in refold.fold_within(tree, n_sets=2) for s in low.sets()]
    assert sorted(name for names in leaves for name in names) == sorted(table.columns)


def test_folding_within_conditions_the_samples_on_each_set():
    top = refold.fold([[0, 1, 10, 12]], n_sets=2)
    inner = refold.fold_within(top, "integral", samples=[[0.1, 0.3, 0.6, 0], [0, 0, 0.5, 0.5]])
    assert [tree.costs[0] for tree in inner] == pytest.approx([0.25, 1.5])


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_following_an_unchanged_loss_keeps_the_tree(objective):
    tree = refold.fold(LOSS, objective, n_sets=4)
    same = refold.follow(tree, LOSS)
    assert same.folds.tolist() == tree.folds.tolist()
    np.testing.assert_allclose(same.costs, tree.costs, atol=1e-12)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_changed_outcome_moves_to_the_set_that_it_now_matches(objective):
    kinds = np.array([[0.0, 5, 9], [4, 1, 6], [8, 7, 2]])
    tree = refold.fold(np.tile(kinds, 4), objective, n_sets=3)
    changed = kinds[:, [2, 1, 2] + [0, 1, 2] * 3]
    assert refold.follow(tree, changed).sets() == [[0, 2, 5, 8, 11], [1, 4, 7, 10], [3, 6, 9]]
    assert refold.follow(tree, changed, threshold=10).sets() == tree.sets()


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_following_keeps_sets_contiguous(objective):
    grid, changed = oracles.grid_adjacency(5, 6), LOSS.copy()
    changed[:, 2::6] = changed[::-1, 2::6]  # a whole column of the grid, which cuts sets in two
    tree = refold.fold(LOSS, objective, n_sets=3, adjacency=grid)
    followed = refold.follow(tree, changed, adjacency=grid)
    for n_sets in (3, 10):
        labels = followed.labels(n_sets)
        assert connected_components(grid & (labels[:, None] == labels))[0] == n_sets


def test_folding_within_a_set_that_never_happens():
    top = refold.fold([[0, 1, 7, 9], [5, 5, 5, 5]], n_sets=2, weights=[1, 1, 0, 0])
    assert [tree.sets() for tree in refold.fold_within(top, n_sets=2)] == [[[0], [1]], [[2], [3]]]


def test_following_refuses_another_shape():
    with pytest.raises(ValueError, match=r"but the tree's \(3, 30\)"):
        refold.follow(refold.fold(LOSS), LOSS[:2])


def test_folding_within_keeps_the_priors_and_the_adjacency():
    top = refold.fold([[0, 10, 1]], weights=[1, 3, 4])
    assert refold.fold_within(top)[0].set_loss().item() == pytest.approx(34 / 8)
    assert refold.fold_within(top, n_sets=2)[0].sets() == [[0, 2], [1]]
    (inner,) = refold.fold_within(top, "vertex", n_sets=2, adjacency=oracles.grid_adjacency(1, 3))
    assert inner.sets() == [[0], [1, 2]]


@pytest.mark.parametrize("samples", [None, np.eye(6)])
def test_only_outcomes_that_changed_by_more_than_the_threshold_move(samples):
    tree = refold.fold([[0, 0, 1.9, 5, 5, 5], [2] * 6], n_sets=2, samples=samples)
    changed = [[0, 5, 2.8, 5, 5, 5], [2] * 6]  # outcomes 1 and 2 now call for the other action
    for threshold, first_set in ((0, [0]), (1, [0, 2]), (6, [0, 1, 2])):
        followed = refold.follow(tree, changed, threshold=threshold, samples=samples)
        assert followed.sets()[0] == first_set


def test_following_keeps_the_priors_unless_the_new_loss_has_its_own():
    loss = pd.DataFrame([[0, 8]], index=["wait"], columns=["dry", "wet"])
    tree = refold.fold(loss, weights=[3, 1])
    assert refold.follow(tree, loss).set_loss().item() == pytest.approx(2)
    loss.loc["probability"] = [1, 3]
    assert refold.follow(tree, loss).set_loss().item() == pytest.approx(6)
