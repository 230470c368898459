"""The objectives, amortization and speed experiments."""

import numpy as np
import pytest
import torch

import oracles
import refold
from refold.folding import simplex
from refold.folding.objectives import amortized
from refold.studies.amortization import equivariant, training
from refold.studies.amortization import experiment as dense
from refold.studies.folding import experiment as propositions
from refold.studies.folding import report as figures
from refold.studies.objectives import experiment as quality
from refold.studies.shared.timing import experiment as timing
from refold.studies.shared.timing import reference
from refold.trials.trial import Context


@pytest.mark.parametrize(("n", "k", "stirling"), [(4, 2, 7), (6, 3, 90), (10, 3, 9330)])
def test_every_partition_is_listed_once(n, k, stirling):
    assert len(np.unique(rows := quality.all_partitions(n, k), axis=0)) == len(rows) == stirling


def test_the_optimum_is_the_least_of_the_definitions():
    rng = np.random.default_rng(0)
    loss, p, every = rng.random((3, 5)), rng.dirichlet([0.3] * 5, 40), quality.all_partitions(5, 2)
    regret = min(oracles.regret(loss, labels, p) for labels in every)
    gap = min(simplex.gap(loss, labels, p).mean() for labels in every)
    np.testing.assert_allclose(quality.optimum(loss, 2, p), [regret, gap])


@pytest.mark.slow
def test_no_method_beats_the_optimum():
    config = quality.QualityConfig(3, 0.3, "uniform", 6, (3,), 100, 500, exhaustive=True)
    metrics = quality.run(config, 0, Context())
    for scores in (metrics["regret"]["3"], metrics["gap"]["3"]):
        assert scores["optimum"] <= min(scores.values()) + 1e-12 < scores["random"]


def test_a_fold_that_makes_two_actions_equal_keeps_its_boundary():
    loss, labels = np.array([[0, 1, 0.4], [1, 0, 0.4], [0.3, 0.3, 1]]), np.array([0, 0, 1])
    (ends,) = figures.decision_boundaries(simplex.set_loss(loss, labels, "max")[:, labels])
    np.testing.assert_allclose(ends, np.array([[6, 0, 7], [0, 6, 7]]) / 13)


@pytest.mark.parametrize("seed", range(20))
def test_the_boundaries_lie_just_where_the_best_action_changes(seed):
    """A path crosses a drawn line if, and only if, it ends under another action."""
    rng = np.random.default_rng(seed)
    loss = rng.integers(5, size=(rng.integers(1, 8), 3)).astype(float)  # with many ties
    lines = list(figures.decision_boundaries(loss))

    def apart(line, points):
        return np.prod([np.linalg.det([*line, point]) for point in points]) < 0

    for path in rng.dirichlet([1, 1, 1], (30, 2)):
        crosses = any(apart(line, path) and apart(path, line) for line in lines)
        assert crosses == (len(set((path @ loss.T).argmin(axis=1))) == 2)


def test_the_proposition_check_can_fail(monkeypatch):
    config = propositions.PropositionsConfig(20)
    assert propositions.run(config, 0, Context())["gap"]["smallest"] > -1e-12
    true_set_loss = simplex.set_loss
    monkeypatch.setattr(simplex, "set_loss", lambda x, labels, _: true_set_loss(x, labels, "mean"))
    assert propositions.run(config, 0, Context())["gap"]["smallest"] < -0.1


@pytest.mark.parametrize("name", ["vertex_loop", "vertex_numpy", "integral_loop", "integral_numpy"])
@pytest.mark.slow
def test_each_timed_baseline_finds_the_same_partition(name):
    rng = np.random.default_rng(0)
    loss, p = rng.random((3, 25)), rng.dirichlet([1] * 25, 200)
    objective = name.split("_")[0]
    samples = {"samples": p} if objective == "integral" else {}
    ours = refold.fold(loss, objective, n_sets=4, **samples).labels()
    assert reference.run(getattr(reference, name), loss, p, 4).tolist() == ours.tolist()


@pytest.mark.slow
def test_a_timing_trial_compares_partitions():
    config = timing.TimingConfig(("integral", "integral_numpy", "ward"), 12, n_sets=3, repeats=1)
    metrics = timing.run(config, 0, Context())
    assert metrics["same_partition"] == {"integral_numpy": True}
    assert set(metrics["timings"]) == set(config.methods)


def test_the_loops_in_torch_price_a_batch_as_those_in_numpy_do():
    rng, upper = np.random.default_rng(0), np.triu_indices(5, 1)
    losses, p = rng.random((3, 2, 5)), rng.dirichlet([1] * 5, 50)
    integral = reference.integral_torch_loop(torch.tensor(losses), torch.tensor(p.T))
    vertex = reference.vertex_torch_loop(torch.tensor(losses).float())
    np.testing.assert_allclose(integral, [reference.integral_loop(x, p)[upper] for x in losses])
    expected = [reference.vertex_loop(x, p)[upper] for x in losses]
    np.testing.assert_allclose(vertex, expected, atol=1e-6)


@pytest.mark.slow
def test_the_dense_network_learns_three_outcomes():
    config = dense.DenseConfig(3, n_train=2000, n_test=200, samples=300, epochs=60)
    metrics = dense.run(config, 0, Context())
    assert min(metrics[reading]["accuracy"] for reading in ("matrix", "entry")) > 0.8


def test_the_first_order_rule_ignores_an_action_that_is_never_best():
    loss = np.array([[0.0, 0.1, 0.5], [5.0, 9.0, 9.0]])
    assert equivariant.first_order_ranking(loss, np.eye(3))[0].tolist() == [0, 1]


@pytest.mark.slow
def test_the_shipped_network_beats_the_first_order_rule():
    shares = equivariant.run(equivariant.EquivariantConfig(2, 12, 150, 10_000), 50, Context())
    assert shares["network"] > max(0.9, shares["first_order"])


def error_after_training(steps):
    losses, i = np.random.default_rng(0).random((20, 6, 5)), np.triu_indices(5, 1)
    truth = [refold.fold_costs(loss, "integral", samples=20_000)[i] for loss in losses]
    config = training.TrainingConfig((6,), 6, states=200, samples=2000, width=8, steps=steps)
    weights = {name: np.array(w) for name, w in training.train(config, "cpu").items()}
    predicted = [amortized.predict(weights, amortized.encode(x, np.ones(5), *i)) for x in losses]
    return np.abs(np.subtract(predicted, truth)).mean()


@pytest.mark.slow
def test_training_improves_on_the_gaussian_approximation():
    assert error_after_training(400) < 0.7 * error_after_training(1)


def test_a_partitions_regret_is_scored_on_forecasts_that_it_has_not_seen(monkeypatch):
    labels, given, scored_on = np.array([0, 0, 1, 1, 1]), {}, []

    def partitions(loss, seen, *_):
        given.update(loss=loss, seen=seen)
        return [("mine", 2, labels)]

    gap = simplex.gap
    monkeypatch.setattr(quality, "_partitions", partitions)
    monkeypatch.setattr(simplex, "gap", lambda *args: scored_on.append(args[2]) or gap(*args))
    config = quality.QualityConfig(3, 0.3, "uniform", 5, (2,), samples=10, test_samples=50)
    regret = quality.run(config, 0, Context())["regret"]["2"]["mine"]
    fresh = scored_on[-1]
    assert len(fresh) == 50 and not np.isin(given["seen"], fresh).any()
    assert regret == pytest.approx(oracles.regret(given["loss"], labels, fresh)) and regret > 0
