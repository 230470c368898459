"""The study of decisions: its costs, its rivals and its statistics."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from refold.files import UserError
from refold.reporting.statistics import Interval
from refold.reporting.verdicts import Measurement, judge
from refold.studies.decisions import costs, experiment, methods, report, spo_plus, tasks
from refold.studies.decisions.config import DecisionConfig
from refold.trials.trial import Context


def test_an_unknown_task_is_refused():
    with pytest.raises(UserError, match=r"task must be one of bikes, .* not 'trains'"):
        tasks.load("trains", Context())


def test_the_costs_are_those_that_the_chapter_states():
    assert costs.bike_stocking().loc["stock 100", [60, 100, 130]].tolist() == [40, 0, 90]
    routing = costs.routing({"balance": "banking", "report_fraud": "banking", "timer": "utility"})
    assert routing.index.tolist() == ["banking", "utility", "a person"]
    assert routing.to_numpy().T.tolist() == [[0, 8, 1], [6, 14, 1], [4, 0, 1]]
    filing = costs.filing()
    assert filing.loc[["fish", "reptiles", "trees"], "shark"].tolist() == [0, 1, 3]
    assert filing.loc[["people", "fish"], "girl"].tolist() == [0, 5]
    assert set((filing == 0).sum(axis=1)) == {5} and set((filing == 0).sum()) == {1}


@pytest.mark.slow
def test_spo_plus_has_the_loss_and_gradient_of_pyepo():
    from pyepo.func import SPOPlus
    from pyepo.model.opt import optModel

    class PickOne(optModel):
        def _getModel(self):
            return None, range(4)

        def setObj(self, c):
            self.costs = np.asarray(c)

        def solve(self):
            return np.eye(4)[self.costs.argmin()], self.costs.min()

    guess, true = np.random.default_rng(0).normal(size=(2, 50, 4)).astype(np.float32)
    predicted, actual = torch.tensor(guess, requires_grad=True), torch.tensor(true)
    least, best = actual.min(dim=1)
    theirs = SPOPlus(PickOne(), reduction="none")(
        predicted, actual, torch.eye(4)[best], least[:, None]
    )
    theirs.sum().backward()
    loss, gradient = spo_plus.loss_and_gradient(guess, true)
    assert loss == pytest.approx(theirs.detach().numpy(), abs=1e-5)
    assert gradient == pytest.approx(predicted.grad.numpy())


@pytest.mark.slow
def test_spo_plus_comes_near_the_optimum_of_a_convex_solver():
    import cvxpy as cp

    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 5)) / 5**0.5
    true = X @ rng.normal(size=(5, 3)) + rng.normal(0, 0.5, (80, 3))
    model = spo_plus.LinearSPOPlus(penalty=1).fit(X, true)
    true /= model.unit_
    weights, intercept = cp.Variable((5, 3)), cp.Variable((1, 3))
    shifted = 2 * (X @ weights + np.ones((80, 1)) @ intercept) - true
    of_best = cp.sum(cp.multiply(shifted, np.eye(3)[true.argmin(axis=1)]))
    objective = of_best - cp.sum(cp.min(shifted, axis=1)) + cp.sum_squares(weights) / 2
    least = cp.Problem(cp.Minimize(objective)).solve(canon_backend="SCIPY")
    weights.value, intercept.value = model.coef_, model.intercept_[None]
    assert objective.value == pytest.approx(least, rel=0.01)


@pytest.mark.parametrize("learner", ["linear", "trees", "boosting"])
@pytest.mark.parametrize(
    "method", ["unfolded", "uncalibrated", "best_action", "centred_ward", "vertex", "regression"]
)
def test_each_rival_is_perfect_when_the_input_gives_the_outcome_away(method, learner):
    y, loss = np.arange(90) % 3, np.array([[0.0, 1, 9], [5, 5, 4]])
    config = DecisionConfig("cards", learner, 90, (method,), n_trees=3)
    rule = methods.train(method, methods.Setting(), np.eye(3)[y], y, loss, config, 0)
    assert rule.act(np.eye(3)).tolist() == [0, 0, 1]


@pytest.mark.parametrize("method", ["quantile_regression", "residual_quantiles"])
def test_a_quantile_rival_stocks_the_third_quartile_of_the_demand(method):
    x = np.repeat([0, 1], 200)
    y = np.random.default_rng(0).permutation(400) % 5 + 5 * x  # uniform on 0 to 4, or 5 to 9
    surplus = np.subtract.outer(np.arange(10), np.arange(10))
    config = DecisionConfig("bikes", "linear", 400, (method,))
    setting, loss = methods.Setting(-1, 0), np.maximum(surplus, -3 * surplus)
    rule = methods.train(method, setting, x[:, None], y, loss, config, 0)
    assert rule.act(np.array([[0], [1]])).tolist() == [3, 8]


def test_the_test_rows_have_no_say_in_tuning_or_training(monkeypatch):
    config = DecisionConfig("cards", "linear", 60, ("regression",), n_pilot=60)
    task = tasks.load("cards", Context())
    first = experiment.run(config, 0, Context())["regression"]
    wrong = np.where(task.split == "test", 9 - task.outcomes, task.outcomes)
    monkeypatch.setattr(tasks, "load", lambda *_: replace(task, outcomes=wrong))
    second = experiment.run(config, 0, Context())["regression"]
    assert np.mean(second.pop("regret")) > 2 * np.mean(first.pop("regret"))
    assert first == second


def test_tuning_walks_past_the_middle_of_its_grid_to_the_best_strength(monkeypatch):
    monkeypatch.setattr(experiment, "_trained", lambda method, setting, *_: setting.strength)
    monkeypatch.setattr(experiment, "_regret", lambda strength, *_: np.array([abs(strength + 2)]))
    found = {
        learner: experiment._tuned.__wrapped__(
            "unfolded", None, DecisionConfig("cards", learner, 60, ("unfolded",))
        )[0].strength
        for learner in ("linear", "trees")
    }
    assert found == {"linear": -2, "trees": -1}  # a leaf holds at least one row


def test_a_ratio_is_a_geometric_mean_whose_interval_allows_for_the_test_rows():
    flat = np.ones((5, 4))
    regrets = {
        report.Cell("cards", "linear", 1): {"a": flat, "b": 2 * flat},
        report.Cell("cards", "linear", 2): {"a": flat, "b": 8 * flat},
    }
    exact = report.ratio(regrets, "a", "b")
    assert (exact.low, exact.mean, exact.high) == pytest.approx((0.25, 0.25, 0.25))
    regrets[report.Cell("cards", "linear", 1)]["a"] = flat * [0.5, 1.5, 0.5, 1.5]
    uneven = report.ratio(regrets, "a", "b")
    assert uneven.mean == pytest.approx(0.25) and uneven.low < 0.2 and uneven.high > 0.3


def test_regret_is_the_mean_loss_above_each_test_outcomes_best_action(monkeypatch):
    loss = pd.DataFrame([[1.0, 7], [4, 2]])
    split = np.repeat(["pool", "validation", "test"], 100)
    outcomes = (split == "test") * (np.arange(300) % 5 == 0)
    task = tasks.Task(loss, np.zeros((300, 1)), outcomes.astype(int), split, is_in_time_order=True)
    monkeypatch.setattr(tasks, "load", lambda *_: task)
    config = DecisionConfig("cards", "linear", 20, ("constant",), n_pilot=20)
    metrics = experiment.run(config, 0, Context())["constant"]
    assert metrics["regret"] == [(7 - 2) / 5] * 10 and metrics["pilot_regret"] == [0] * 10


@pytest.mark.parametrize(("best", "has_signal"), [([1, 1.1, 0.9], True), ([0, 4, 0], False)])
def test_a_task_has_signal_if_a_pilot_clearly_beats_the_constant_action(best, has_signal):
    pilots = {"constant": np.full((1, 3), 2.0), "folded": np.array([best])}
    assert report._has_signal({report.Cell("cards", "linear", 1): pilots}) == has_signal


def test_needing_less_data_compares_folded_with_unfolded_at_the_next_size():
    flat = np.ones((5, 4))
    regrets = {
        report.Cell("cards", "linear", 1): {"folded": 6 * flat, "unfolded": 12 * flat},
        report.Cell("cards", "linear", 2): {"folded": 2 * flat, "unfolded": 2 * flat},
    }
    found = report._tests_of_task(regrets)
    assert found["needs_less_data"].mean == pytest.approx(3)
    assert found["gain_is_largest_with_little_data"].mean == pytest.approx(0.5)


def test_a_claims_table_shows_its_own_ratios_by_task():
    measured = [
        Measurement(f"decisions.{claim}", task, task, Interval(mean, 0.5, 2, 3))
        for claim, task, mean in [
            ("needs_less_data", "bikes", 1.25),
            ("needs_less_data", "requests", 0.75),
            ("beats_spo_plus", "bikes", 1.5),
        ]
    ]
    verdicts = judge(measured, "standard", "decisions")
    (numbers,) = report.ratios_table(verdicts, None, "needs_less_data").numbers
    assert list(numbers) == ["Ratio", "bike stocking", "CLINC150 routing"]
    assert [[x.mean for x in row[1:]] for row in numbers.to_numpy()] == [[1.25, 0.75]]
    assert "not run" in report.ratios_table(verdicts, None, "beats_larger_forest")
