from itertools import combinations, product

import numpy as np
import pytest

import oracles
import refold
from refold.folding import simplex
from refold.folding.objectives.regret.problem import SortedProblem
from refold.folding.objectives.regret.repair import repaired
from refold.folding.problem import checked_problem
from refold.folding.simplex import in_order_of_appearance
from refold.studies.shared.partitions import baseline_partition

RNG = np.random.default_rng(0)
LOSS, P = RNG.random((4, 40)), RNG.dirichlet([0.1] * 40, 500)


def test_costs_add_up_to_the_regret_at_every_cut():
    tree = refold.fold(LOSS, "regret", n_sets=5, samples=P)
    assert (tree.n_sets, len(tree.costs), tree.extension) == (5, 39, "mean")
    for n_sets in (1, 5, 17):
        expected = oracles.regret(LOSS, tree.labels(n_sets), P, P.mean(axis=0))
        assert tree.costs[: 40 - n_sets].sum() == pytest.approx(expected)


def test_it_beats_clustering_on_fresh_samples():
    fresh = np.random.default_rng(1).dirichlet([0.1] * 40, 4000)
    ours = oracles.regret(LOSS, refold.fold(LOSS, "regret", n_sets=5, samples=P).labels(), fresh)
    for name in ("centred_ward", "k_means", "best_action"):
        assert ours < oracles.regret(LOSS, baseline_partition(name, LOSS, 5, 0), fresh)


def test_certain_forecasts_lose_nothing():
    assert refold.fold(LOSS, "regret", n_sets=4, samples=np.eye(40)).regret(np.eye(40)) == 0


def test_tolerance_bounds_the_regret():
    loose, tight = (refold.fold(LOSS, "regret", tolerance=t, samples=P) for t in (0.02, 0.002))
    assert 1 < loose.n_sets < tight.n_sets < 40
    assert loose.regret(P) <= 0.02 and tight.regret(P) <= 0.002


def test_a_seed_gives_one_result():
    first, second = (refold.fold(LOSS, "regret", n_sets=6, samples=200, seed=3) for _ in range(2))
    assert first.folds.tolist() == second.folds.tolist()


def awkward_problem(seed):
    """Smooth, heavy-tailed, tied or partly forbidden losses, with few or many samples."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(2, 6), rng.integers(3, 25)
    loss = [
        rng.random(shape),
        rng.lognormal(sigma=2, size=shape),
        rng.integers(0, 5, shape).astype(float),
        np.where(rng.random(shape) < 0.2, 1e13, rng.random(shape)),
    ][seed % 4]
    p = rng.dirichlet(np.full(shape[1], rng.choice([0.02, 0.3, 3])), rng.choice([2, 20, 60]))
    return rng, loss, p, rng.random(shape[1])


@pytest.mark.parametrize("seed", range(40))
def test_it_is_never_worse_than_grouping_by_best_action(seed):
    rng, loss, p, weights = awkward_problem(seed)
    groups = loss.argmin(axis=0)
    n_sets = min(len(set(groups)) + rng.integers(3), len(groups))
    labels = refold.fold(loss, "regret", n_sets=n_sets, samples=p, weights=weights).labels()
    assert len(set(labels)) == n_sets
    assert oracles.regret(loss, labels, p, weights) <= oracles.regret(loss, groups, p, weights)


def test_large_losses_do_not_hide_the_best_action():
    loss = np.array([[100, 0, 9], [0, 100, 9], [0, 9, 9], [9, 0, 9], [9, 9, 0]]).T
    assert refold.fold(loss, "regret", n_sets=3, samples=np.eye(5)).sets() == [[0, 3], [1, 2], [4]]
    assert refold.fold(loss, "regret", tolerance=0, samples=np.eye(5)).n_sets == 3


def test_the_last_resort_reaches_the_regret_of_the_groups():
    problem = SortedProblem.of(checked_problem(LOSS, "regret", weights=np.ones(40), samples=P[:50]))
    groups, poor = LOSS.argmin(axis=0)[problem.order], np.arange(40) % 6
    p, loss = P[:50, problem.order], LOSS[:, problem.order]
    limit = oracles.regret(loss, groups, p)
    labels = repaired(problem, poor, limit)
    assert len(set(labels)) == 6
    assert oracles.regret(loss, labels, p) <= limit < oracles.regret(loss, poor, p)


@pytest.mark.parametrize("seed", range(16))
def test_the_order_of_the_outcomes_changes_no_cut(seed):
    rng, loss, p, weights = awkward_problem(seed)
    order, drawn = rng.permutation(len(weights)), seed >= 12
    plain, shuffled = (
        refold.fold(
            loss[:, z], "regret", n_sets=3, samples=30 if drawn else p[:, z], weights=weights[z]
        )
        for z in (np.arange(len(order)), order)
    )
    for n_sets in range(1, len(order)):
        expected = in_order_of_appearance(plain.labels(n_sets)[order])
        assert shuffled.labels(n_sets).tolist() == expected.tolist()


def test_an_action_that_only_a_mixture_beats_changes_nothing():
    timid = LOSS[:2].mean(axis=0) + 0.01
    timid[0] = 1e13
    plain, wider = (
        refold.fold(loss, "regret", n_sets=5, samples=P) for loss in (LOSS, [timid, *LOSS])
    )
    assert wider.folds.tolist() == plain.folds.tolist()


def test_a_hedge_that_is_best_for_no_single_outcome_still_counts():
    loss, p = [[0, 0, 9], [9, 9, 0], [3, 3, 3]], [[0.25, 0.25, 0.5]]
    assert refold.fold(loss, weights=[1, 1, 1], samples=p).costs.sum() == pytest.approx(1.5)


def test_forbidden_losses_do_not_blind_the_search():
    forbidden = np.zeros(LOSS.shape, dtype=bool)
    forbidden[0, :10] = True
    p = np.where(P > 0.02, P, 0)
    p /= p.sum(axis=1, keepdims=True)
    regrets = [
        refold.fold(np.where(forbidden, size, LOSS), "regret", n_sets=8, samples=p).regret(p)
        for size in (100, 1e13, 1e90)
    ]
    assert regrets[1] == pytest.approx(regrets[2]) and regrets[1] < 1.5 * regrets[0]


def test_scarce_samples_do_not_make_it_worse_than_clustering():
    rng = np.random.default_rng(0)
    loss, fresh = rng.random((3, 1500)), rng.dirichlet(np.ones(1500), 1500)
    ours = refold.fold(loss, "regret", n_sets=6, samples=200).labels()
    k_means = baseline_partition("k_means", loss, 6, 0)
    assert (
        simplex.regret(loss, ours, fresh).mean() < 1.2 * simplex.regret(loss, k_means, fresh).mean()
    )


@pytest.mark.parametrize("samples", [None, [[0.8, 0.2, 0, 0], [0.1, 0.2, 0.6, 0.1]]])
def test_a_cost_that_every_action_shares_changes_nothing(samples):
    tree = refold.fold([[0, 1e20, 4, 5], [1, 1e20, 0, 0]], n_sets=2, samples=samples)
    assert tree.set_actions()[tree.labels()][[0, 2, 3]].tolist() == [0, 1, 1]
    assert tree.regret(samples) == 0
    assert refold.fold([[9, 1e20], [1, 1e20]]).set_actions().tolist() == [1]


def test_a_pair_costs_the_regret_that_folding_it_adds():
    loss, weights = LOSS[:, :6], np.arange(1, 7)
    p = np.random.default_rng(0).dirichlet([0.5] * 6, 100)
    costs = refold.fold_costs(loss, samples=p, weights=weights)
    for i, j in combinations(range(6), 2):
        labels = np.where(np.arange(6) == j, i, np.arange(6))
        assert costs[i, j] == pytest.approx(oracles.regret(loss, labels, p, weights))


@pytest.mark.parametrize("seed", [2, 3])  # where the best start loses 35% and 2% more
def test_the_search_reaches_the_best_of_all_partitions_where_no_start_does(seed):
    rng = np.random.default_rng(seed)
    loss, p = rng.random((4, 9)), rng.dirichlet([0.5] * 9, 2000)
    partitions = (np.array((0, *rest)) for rest in product((0, 1), repeat=8) if any(rest))
    least = min(simplex.regret(loss, labels, p).mean() for labels in partitions)
    tree = refold.fold(loss, n_sets=2, samples=p, weights=np.ones(9))
    assert tree.regret(p) == pytest.approx(least)
