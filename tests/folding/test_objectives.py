"""Each objective against the paper's literal loop."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linprog

import oracles
import refold
from refold.folding.games import game_value
from refold.folding.objectives import concave_convex
from refold.folding.objectives.concave_convex import _local_maximum

EXTENSIONS = ["max", "sum", "mean"]
shapes = st.tuples(st.integers(1, 4), st.integers(1, 9))
tied_losses = arrays(float, shapes, elements=st.integers(-3, 3))


def assert_same_run(tree, folds, costs, atol=1e-12):
    assert tree.folds.tolist() == folds
    np.testing.assert_allclose(tree.costs, costs, atol=atol)


@given(tied_losses, st.sampled_from(["max", "sum"]))
def test_vertex_breaks_ties_as_the_literal_loop(loss, extension):
    expected = oracles.literal_loop(loss, oracles.vertex_cost, extension=extension)
    assert_same_run(refold.fold(loss, "vertex", extension=extension), *expected)


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_vertex_equals_the_literal_loop(extension):
    rng = np.random.default_rng(0)
    loss, options = rng.normal(size=(3, 30)), {"extension": extension, "weights": rng.random(30)}
    expected = oracles.literal_loop(loss, oracles.vertex_cost, **options)
    assert_same_run(refold.fold(loss, "vertex", **options), *expected)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("levels", [3, 40, 700, 2**40])
@pytest.mark.slow
def test_vertex_in_rounds_equals_a_scan_of_all_pairs(extension, levels):
    loss = np.random.default_rng(levels).integers(-1, levels, (3, 1200)).astype(float)
    scanned = refold.fold(loss, "vertex", extension=extension, adjacency=np.ones((1200, 1200)))
    assert_same_run(
        refold.fold(loss, "vertex", extension=extension), scanned.folds.tolist(), scanned.costs
    )


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_vertex_in_rounds_copes_with_levels_of_every_magnitude(extension):
    loss = np.random.default_rng(0).standard_cauchy((2, 1200)) ** 3
    scanned = refold.fold(loss, "vertex", extension=extension, adjacency=np.ones((1200, 1200)))
    assert_same_run(
        refold.fold(loss, "vertex", extension=extension), scanned.folds.tolist(), scanned.costs
    )


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize(("n_actions", "concentration"), [(2, 1), (3, 0.1), (6, 1)])
def test_integral_equals_the_literal_loop(extension, n_actions, concentration):
    rng = np.random.default_rng(n_actions)
    loss, p = rng.normal(size=(n_actions, 16)), rng.dirichlet([concentration] * 16, 600)
    options = {"extension": extension, "weights": rng.random(16)}
    expected = oracles.literal_loop(loss, oracles.integral_cost, digits=13, p=p, **options)
    assert_same_run(refold.fold(loss, "integral", samples=p, **options), *expected)


@given(tied_losses)
def test_integral_breaks_ties_as_the_literal_loop(loss):
    n_outcomes = loss.shape[1]  # sixty-fourths keep the arithmetic exact
    p = np.random.default_rng(0).multinomial(64, [1 / n_outcomes] * n_outcomes, 32) / 64
    expected = oracles.literal_loop(loss, oracles.integral_cost, p=p)
    assert_same_run(refold.fold(loss, "integral", samples=p), *expected)


def test_integral_of_one_action_is_known():
    costs = refold.fold_costs([[0, 3, 9]], "integral", samples=200_000)
    np.testing.assert_allclose(costs[np.triu_indices(3, 1)], [1, 3, 2], rtol=0.01)


@pytest.mark.parametrize(("objective", "cost"), [("integral", 3 / 4), ("regret", 1 / 4)])
def test_draws_are_uniform_on_the_simplex(objective, cost):
    """The best action loses E min(p, 1 - p) = 1/4. The set's worst case is 1, and its mean 1/2."""
    tree = refold.fold([[0, 1], [1, 0]], objective, samples=50_000)
    assert tree.costs[0] == pytest.approx(cost, abs=0.005)


def test_fresh_draws_forget_set_sizes_and_folded_ones_do_not():
    loss = [[0] * 9 + [1]]  # the last fold raises a set of nine by 1
    last = [
        refold.fold(loss, "integral", samples=20_000, resample=fresh).costs[-1]
        for fresh in (False, True)
    ]
    assert last == pytest.approx([0.9, 0.5], abs=0.01)


@pytest.mark.parametrize("extension", EXTENSIONS)
@pytest.mark.parametrize("tied", [False, True])
def test_max_increase_equals_the_literal_loop(extension, tied):
    rng = np.random.default_rng(3)
    loss = rng.integers(-2, 3, (3, 8)).astype(float) if tied else rng.normal(size=(4, 7))
    expected = oracles.literal_loop(loss, oracles.max_increase_cost, digits=8, extension=extension)
    assert_same_run(refold.fold(loss, "max_increase", extension=extension), *expected, atol=1e-8)


def test_game_values_that_are_known():
    rock_paper_scissors = np.array([[0.0, -1, 1], [1, 0, -1], [-1, 1, 0]])
    assert game_value(rock_paper_scissors, np.inf) == pytest.approx(0, abs=1e-14)
    diagonal = np.arange(1.0, 30)
    assert game_value(np.diag(diagonal), np.inf) == pytest.approx(1 / (1 / diagonal).sum())


@given(arrays(float, st.tuples(st.integers(1, 12), st.integers(1, 25)), elements=st.integers(0, 2)))
def test_degenerate_games_obey_the_minimax_theorem(payoff):
    other_player = game_value(np.ascontiguousarray(-payoff.T), np.inf)
    assert game_value(payoff, np.inf) == pytest.approx(-other_player, abs=1e-10)


def test_concave_convex_never_passes_the_exact_value_and_often_meets_it():
    loss, upper = np.random.default_rng(0).random((3, 6)), np.triu_indices(6, 1)
    exact = refold.fold_costs(loss, "max_increase")[upper]
    local = refold.fold_costs(loss, "max_increase", solver="ccp")[upper]
    assert (local <= exact + 1e-6).all()
    assert np.isclose(local, exact, atol=1e-6).mean() > 0.3


def test_concave_convex_climbs_as_the_literal_procedure_does():
    rng, most_steps = np.random.default_rng(0), 0
    for loss in rng.random((25, 5, 4)):
        folded, start = loss.copy(), rng.dirichlet([1] * 4)
        folded[:, :2] = loss[:, :2].max(axis=1, keepdims=True)
        p, actions = start, []
        while (action := (loss @ p).argmin()) not in actions:
            actions.append(action)
            # Maximise t over (p, t), with t at most each entry of (folded - loss[action]) @ p.
            rows = np.column_stack((loss[action] - folded, np.ones(5)))
            bounds = [(0, 1)] * 4 + [(None, None)]
            p = linprog([0, 0, 0, 0, -1], rows, np.zeros(5), [[1, 1, 1, 1, 0]], [1], bounds).x[:4]
        rise, most_steps = (folded @ p).min() - (loss @ p).min(), max(most_steps, len(actions))
        if rise > 1e-6:  # With no rise, many points are equally good, and solvers differ.
            assert _local_maximum(loss, folded, start) == pytest.approx(rise, abs=1e-6)
    assert most_steps > 1


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_concave_convex_is_exact_with_one_action(scale):
    tree = refold.fold(np.array([[0, 1, 5]]) * scale, "max_increase", solver="ccp")
    np.testing.assert_allclose(tree.costs / scale, [1, 4], atol=1e-5)


def test_a_failed_solver_raises(monkeypatch):
    program = concave_convex._linear_program(1, 2)[0]
    monkeypatch.setattr(type(program), "status", "infeasible")
    with pytest.raises(RuntimeError, match="CLARABEL ended with status 'infeasible'"):
        refold.fold([[0, 1]], "max_increase", solver="ccp")


@pytest.mark.parametrize("objective", ["vertex", "integral", "max_increase"])
def test_adjacency_equals_the_restricted_literal_loop(objective):
    rng = np.random.default_rng(1)
    loss, p, grid = rng.random((3, 12)), rng.dirichlet([1] * 12, 200), oracles.grid_adjacency(3, 4)
    options = {"p": p} if objective == "integral" else {}
    cost = getattr(oracles, f"{objective}_cost")
    expected = oracles.literal_loop(loss, cost, adjacency=grid, digits=9, **options)
    tree = refold.fold(loss, objective, samples=options.get("p", 1), adjacency=grid)
    assert_same_run(tree, *expected, atol=1e-8)


@pytest.mark.parametrize("objective", ["vertex", "integral", "max_increase"])
def test_fold_costs_price_every_pair(objective):
    rng = np.random.default_rng(2)
    loss, p, singles = rng.random((3, 6)), rng.dirichlet([1] * 6, 300), [[z] for z in range(6)]
    options = {"p": p} if objective == "integral" else {}
    cost = getattr(oracles, f"{objective}_cost")
    expected = np.full((6, 6), np.inf)
    for i, j in zip(*np.triu_indices(6, 1), strict=True):
        expected[i, j] = expected[j, i] = cost(loss, singles, i, j, **options)
    costs = refold.fold_costs(loss, objective, samples=options.get("p", 1))
    np.testing.assert_allclose(costs, expected, atol=1e-9)
