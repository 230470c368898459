import numpy as np
import pytest

import refold
from refold.folding import simplex


def test_permuting_outcomes_and_actions_permutes_the_costs():
    rng = np.random.default_rng(0)
    loss, outcomes = rng.random((5, 9)), rng.permutation(9)
    shuffled = refold.fold_costs(rng.permutation(loss)[:, outcomes], "amortized")
    expected = refold.fold_costs(loss, "amortized")[np.ix_(outcomes, outcomes)]
    np.testing.assert_allclose(shuffled, expected)


@pytest.mark.parametrize("shape", [(1, 5), (2, 4), (2, 30), (5, 12)])
def test_costs_are_close_to_monte_carlo(shape):
    loss, upper = np.random.default_rng(0).random(shape), np.triu_indices(shape[1], 1)
    truth = refold.fold_costs(loss, "integral", samples=100_000)[upper]
    assert np.median(np.abs(refold.fold_costs(loss, "amortized")[upper] / truth - 1)) < 0.05


def test_the_shortlist_holds_the_networks_cheapest_pair():
    for loss in np.random.default_rng(0).random((10, 3, 40)):
        cheapest = divmod(refold.fold_costs(loss, "amortized").argmin(), 40)
        assert tuple(refold.fold(loss, "amortized", n_sets=39).folds[0]) == cheapest


def test_a_whole_run_predicts_its_own_gap():
    rng = np.random.default_rng(0)
    loss, p = rng.random((3, 50)), rng.dirichlet([1] * 50, 20_000)
    tree = refold.fold(loss, "amortized", n_sets=5)
    assert tree.costs.sum() == pytest.approx(simplex.gap(loss, tree.labels(), p).mean(), rel=0.03)
