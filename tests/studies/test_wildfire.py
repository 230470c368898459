from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import timm
import torch
from scipy import stats
from sklearn.linear_model import LinearRegression

import geodata
from refold.datasets.wildfire import builder
from refold.files import UserError
from refold.studies.shared.resnet import resnet18
from refold.studies.wildfire import STUDY, controls, experiment, known_sets, training
from refold.studies.wildfire.config import KnownSetsConfig, PolicyConfig, TaskConfig
from refold.studies.wildfire.loss import decision_loss, factors, weights
from refold.studies.wildfire.partitions import PARTITIONS, partition
from refold.studies.wildfire.rewritten_losses import REWRITES, SHIFTS
from refold.studies.wildfire.task import build_task
from refold.studies.wildfire.unet import UNet
from refold.trials import verification
from refold.trials.settings import settings
from refold.trials.trial import Context

TINY = PolicyConfig("simulated", train_weeks=17, n_sets=5, width=2, epochs=3)
EVERY_CELL = np.ones(1600, dtype=bool)


@pytest.fixture(scope="module")
def task():
    return build_task(TaskConfig("simulated"), Context())


def test_the_loss_uses_training_weeks_alone(task):
    record = task.record

    def loss_with_stronger_fires(weeks):
        magnitude = record.fires.magnitude.copy()
        magnitude[weeks, :20] *= 100
        return decision_loss(replace(record, fires=replace(record.fires, magnitude=magnitude)))

    assert np.array_equal(loss_with_stronger_fires(~record.in_split("train")), task.loss)
    assert not np.array_equal(loss_with_stronger_fires(record.in_split("train")), task.loss)


@pytest.mark.parametrize(
    ("layer", "action"), [("slope", 0), ("exposure", 1), ("vegetation_density", 2)]
)
def test_each_factor_hinders_the_action_that_the_paper_says(task, layer, action):
    layers = task.record.layers | {layer: task.record.layers[layer].copy()}
    cell = layers[layer].argmin()
    layers[layer].flat[cell] = 1e6
    rise = (decision_loss(replace(task.record, layers=layers)) - task.loss)[:, cell]
    assert rise[action] > 0.25 and not np.delete(rise, action).any()


@pytest.mark.parametrize("name", ["modis", "modis_daily", "ignitions"])
def test_each_action_is_best_for_some_real_fires(name):
    record = builder.load(name, None)
    best = decision_loss(record).argmin(axis=0)
    assert set(best[record.fires.largest[record.target_weeks("train")]]) == {0, 1, 2}


@pytest.mark.parametrize("name", [*SHIFTS, "less_cell_minimum", "less_cell_mean"])
def test_a_shift_changes_no_decision_under_any_forecast(task, name):
    forecasts = np.random.default_rng(0).dirichlet(np.full(1600, 0.01), 200)
    before, after = (forecasts @ loss.T for loss in (task.loss, REWRITES[name](task.loss)))
    assert np.array_equal(before.argmin(axis=1), after.argmin(axis=1))


def test_known_sets_are_scored_on_the_original_loss_and_the_whole_shift_loses_nothing(task):
    found = known_sets.run(KnownSetsConfig("simulated"), 0, Context())
    oracle = task.loss.min(axis=0)[task.targets("test")]
    for rule in experiment.RULES:
        assert found["shift_100"][rule] == pytest.approx(oracle, abs=1e-4)
        assert np.mean(found["shift_0"][rule]) > oracle.mean() + 0.01


def test_the_explained_variance_is_that_of_a_regression_on_the_sets():
    labels = np.random.default_rng(0).choice([0, 2, 7], 50)
    feature = labels + np.random.default_rng(1).normal(0, 3, 50)
    indicators = np.eye(8)[labels]
    expected = LinearRegression().fit(indicators, feature).score(indicators, feature)
    assert known_sets.explained(feature, labels) == pytest.approx(expected)


@pytest.mark.parametrize("n_sets", [2, 5, 10])
def test_spatial_blocks_have_equal_areas(task, n_sets):
    labels = PARTITIONS["blocks"](task.loss, task.prior(), n_sets, 0)
    assert np.bincount(labels).tolist() == [1600 // n_sets] * n_sets


def test_the_two_rules_differ_where_they_should(task):
    loss = np.tile([[0.0], [1.0], [9.0]], 1600)
    loss[:, 800:] = [[9.0], [1.0], [0.0]]
    labels, unsure = np.arange(1600) // 800, np.array([[0.6, 0.4], [0.01, 0.99]])
    actions = experiment.decisions(replace(task, loss=loss), labels, EVERY_CELL, unsure)
    assert (actions["top"].tolist(), actions["expected"].tolist()) == ([0, 2], [1, 2])


def test_unobserved_cells_do_not_vote_unless_their_set_has_no_other():
    best, labels = np.array([0, 1, 1, 2, 2]), np.array([0, 0, 0, 1, 1])
    loss = 1.0 - np.eye(3)[:, best]
    assert experiment.set_actions(loss, labels, np.ones(5, dtype=bool)).tolist() == [1, 2]
    assert experiment.set_actions(loss, labels, np.arange(5) == 0).tolist() == [0, 2]


def test_unobserved_cells_do_not_shape_the_sets():
    lowest = np.array([0.10, 0.11, 0.30, 0.31, 0.9, 0.12])
    loss, prior = np.array([lowest, lowest + 1, lowest + 2]), np.full(6, 1 / 6)
    assert partition("vertex", loss, prior, 2, 0, lowest > 0).tolist() == [0, 0, 0, 0, 1, 0]
    assert partition("vertex", loss, prior, 2, 0, np.arange(6) < 4).tolist() == [0, 0, 1, 1, 1, 0]


def test_without_roads_the_other_weights_keep_their_ratios():
    found = weights("land", ("slope", "elevation", "fire_power"))
    assert found == pytest.approx({"slope": 0.4, "elevation": 0.4, "fire_power": 0.2})


def test_controls_match_their_definitions(task):
    metrics = controls.run_controls(TaskConfig("simulated"), 0, Context())
    largest, best = task.record.fires.largest, task.loss.argmin(axis=0)
    constant = np.argmin([task.loss[a, task.targets("train")].sum() for a in range(3)])
    for k, week in enumerate(task.weeks["test"]):
        column = task.loss[:, largest[week]]
        stays = best[largest[week - 1]] if largest[week - 1] >= 0 else constant
        found = [metrics[name]["loss"][k] for name in ("oracle", "random", "constant", "last_week")]
        assert found == pytest.approx(
            [column.min(), column.mean(), column[constant], column[stays]], abs=1e-4
        )


def test_the_simple_forecast_matches_its_definition(task):
    found = controls.run_validation(TaskConfig("simulated"), 0, Context())["simple_forecast"]
    record, training = task.record, task.weeks["train"]
    columns = [task.loss[:, record.fires.largest[week]] for week in training]
    overall = np.mean(columns, axis=0)
    for week, loss in zip(task.weeks["validation"], found["loss"], strict=True):
        years_apart = (record.weeks[week] - record.weeks[training]).astype(int) / 365.25
        in_season = np.abs(years_apart - years_apart.round()) * 365.25 < 31 - 1e-6
        seasonal = [overall, *np.array(columns)[in_season]]
        recent = [overall, *task.loss.T[np.flatnonzero(record.fires.count[week - 1])]]
        action = (np.mean(seasonal, axis=0) + np.mean(recent, axis=0)).argmin()
        assert loss == pytest.approx(task.loss[action, record.fires.largest[week]], abs=1e-4)


@pytest.mark.slow
def test_the_resnet_is_timms_at_full_width():
    ours, theirs = resnet18(3, 10, 64).eval(), timm.create_model("resnet18", num_classes=10)
    for values in theirs.parameters():
        torch.nn.init.normal_(values, std=0.2)
    ours.load_state_dict(dict(zip(ours.state_dict(), theirs.state_dict().values(), strict=True)))
    x = torch.randn(2, 3, 40, 40).double()
    torch.testing.assert_close(ours.double()(x), theirs.eval().double()(x))


@pytest.mark.parametrize("width", [2, 4, 8])
@pytest.mark.parametrize("name", ["resnet18", "unet"])
def test_narrow_models_get_the_gradients_of_double_precision(name, width):
    """Only single precision goes through oneDNN."""
    model = resnet18(3, 5, width) if name == "resnet18" else UNet(3, 5, width, None)
    x, gradients = torch.randn(8, 3, 40, 40).to(memory_format=torch.channels_last), []
    for precision in (torch.float32, torch.float64):
        error = model.eval().to(precision)(x.to(precision)).square().sum()
        gradients.append([g.double() for g in torch.autograd.grad(error, model.parameters())])
    for single, double in zip(*gradients, strict=True):
        assert (single - double).norm() <= 0.02 * double.norm() + 1e-9


def test_the_unet_gives_a_set_the_sum_of_its_cells():
    labels, x = torch.arange(1600) % 7, torch.randn(2, 3, 40, 40)
    by_cell, by_set = UNet(3, 1600, 2, torch.arange(1600)), UNet(3, 7, 2, labels)
    by_set.load_state_dict(by_cell.state_dict() | {"labels": labels})
    summed = torch.zeros(2, 7).index_add(1, labels, by_cell(x).softmax(dim=1))
    torch.testing.assert_close(by_set(x).softmax(dim=1), summed)


@pytest.mark.slow
@pytest.mark.parametrize(
    "changes", [{"method": "direct"}, {"model": "unet"}, {"criterion": "binary"}]
)
def test_a_prefix_run_repeats_the_first_epochs(changes):
    config = replace(TINY, **changes)
    whole, prefix = (
        experiment.run(config, 0, Context()),
        experiment.run(config, 0, Context(prefix_only=True)),
    )
    assert prefix.items() <= whole.items()
    assert experiment.run(config, 1, Context(prefix_only=True))["prefix"] != whole["prefix"]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["vertex", "direct"])
def test_the_pipeline_wins_where_it_must(method):
    config = PolicyConfig(
        "simulated", "aligned", 0, 400, method=method, n_sets=5, width=4, epochs=5
    )
    constant = controls.run_controls(config, 0, Context())["constant"]["regret"]
    assert experiment.run(config, 0, Context())["final"]["top"]["regret"] < 0.7 * constant


@pytest.mark.slow
def test_the_paper_profile_trains_on_provider_files(tmp_path):
    geodata.write_paper_sources(tmp_path)
    config = next(t.config for t in STUDY.plan("paper")["table"] if t.config.method == "vertex")
    assert (config.record, config.width, config.epochs, config.batch_size) == ("viirs", 64, 100, 8)
    record = builder.load("viirs", tmp_path)
    assert record.fires.count.sum() == 7 * len(record.weeks)
    assert set(record.weather) == {"wind", "u10", "v10", "t2m"}
    assert record.layers["road_distance"][:, 20].argmin() == 26  # the road along latitude 37
    first, second = experiment.run(config, 0, Context(tmp_path, prefix_only=True))["prefix"]
    assert second < first


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"epochs": "3"}, "epochs must be a valid integer"),
        ({"epochs": 0}, "epochs must be greater than 0"),
        ({"seeds": 0}, "seeds must be greater than 0"),
        ({"model": "vgg"}, "'resnet18' or 'unet'"),
        ({"set_counts": [1]}, "greater than or equal to 2"),
        ({"set_counts": [1601]}, "less than or equal to 1600"),
        ({"set_counts": []}, "empty"),
        ({"set_counts": 5}, "must be a valid list"),
        ({"method": "own"}, "-p partition FILE.py:FUNCTION"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(UserError, match=message):
        STUDY.plan("quick", parameters)


def test_a_coarse_cell_is_a_block_of_fine_ones(task):
    coarse = build_task(TaskConfig("simulated", grid_size=8), Context())
    block = np.kron(np.arange(64).reshape(8, 8), np.ones((5, 5), int)).ravel()
    assert np.array_equal(coarse.targets("test"), block[task.targets("test")])
    assert coarse.record.truth[9] == pytest.approx(np.bincount(block, task.record.truth[9]))


def test_a_coarse_grid_refuses_a_batch_of_one_week():
    with pytest.raises(UserError, match="another batch_size"):
        experiment.run(replace(TINY, grid_size=8), 0, Context())


def test_validation_scores_the_validation_weeks(task):
    metrics = controls.run_validation(TaskConfig("simulated"), 0, Context())
    constant = task.loss[:, task.targets("train")].sum(axis=1).argmin()
    fires = task.record.fires.largest[task.record.in_split("validation")]
    expected = task.loss[constant, fires[fires >= 0]]
    assert metrics["constant"]["loss"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.slow
def test_a_policy_scored_on_the_validation_weeks_is_the_same_network_at_their_fires(task):
    validated, both = (
        experiment.run(replace(TINY, scored_on=split), 0, Context())
        for split in ("validation", "both")
    )
    assert both["validation"] == validated["final"] != both["final"]
    at_the_fires = build_task(TINY, Context()).loss[:, task.targets("validation")]
    assert np.abs(at_the_fires - validated["final"]["top"]["loss"]).min(axis=0).max() < 1e-4


def test_the_checks_cover_every_method_model_and_criterion():
    configs = [t.config for t in STUDY.checks if t.experiment is experiment.EXPERIMENT]
    assert {c.method for c in configs} == {"direct", "location", "shifted_vertex", *PARTITIONS}
    assert {c.model for c in configs} == {"resnet18", "unet"}
    assert {c.criterion for c in configs} == {"softmax", "binary"}


@pytest.mark.slow
@pytest.mark.parametrize("forced", [(), ("top",), ("top", "expected")])
def test_the_checks_catch_origamis_action_forced_to_0(forced, monkeypatch, tmp_path):
    honest = experiment.decisions

    def sabotaged(*arguments):
        return {rule: a * (rule not in forced) for rule, a in honest(*arguments).items()}

    monkeypatch.setattr(experiment, "decisions", sabotaged)
    # One trial alone runs in this process, where the patch holds.
    check = next(t for t in STUDY.checks if getattr(t.config, "method", "") == "vertex")
    (finding,) = verification.rerun_checks([check], settings(out_dir=tmp_path))
    assert finding.status == ("failed" if forced else "ok")
    assert ("was recorded as" in finding.detail) == bool(forced)


def test_a_set_takes_the_action_of_most_of_its_cells_whatever_it_costs_the_others():
    loss = np.array([[0.0, 0, 9], [1, 1, 0]])
    assert experiment.set_actions(loss, np.zeros(3, int), np.ones(3, dtype=bool)).tolist() == [0]


def test_a_sets_expected_loss_weighs_its_observed_cells_by_the_prior():
    task = SimpleNamespace(loss=1 - np.eye(3), prior=lambda: np.array([0.1, 0.3, 0.6]))
    one_set, observed = np.zeros(3, int), np.array([True, True, False])
    actions = experiment.decisions(task, one_set, observed, np.ones((1, 1)))
    assert actions["expected"].tolist() == [1]


@pytest.mark.parametrize("method", ["direct", "best_action"])
def test_a_perfect_forecast_loses_what_the_oracle_does(method, task, monkeypatch):
    def train(config, task, labels, seed, context):
        classes = task.loss.argmin(axis=0) if method == "direct" else labels
        perfect = np.eye(3)[classes[task.targets("test")]]
        return [0.0], {"final": perfect, "early": perfect}

    monkeypatch.setattr(training, "train", train)
    metrics = experiment.run(PolicyConfig("simulated", method=method), 0, Context())
    least = task.loss.min(axis=0)[task.targets("test")]
    assert metrics["final"]["top"]["loss"] == pytest.approx(least, abs=1e-4)
    if method == "best_action":
        best = task.loss.argmin(axis=0)
        frequent = stats.mode(best[task.targets("train")]).mode
        assert metrics["frequent_hit"] == (best[task.targets("test")] == frequent).tolist()
        assert all(metrics["final"]["hit"])


def test_regret_is_the_expected_loss_above_the_bayes_actions(task):
    actions = np.arange(len(task.weeks["test"])) % 3
    regrets = [
        task.loss[action] @ truth - min(row @ truth for row in task.loss)
        for action, truth in zip(actions, task.record.truth[task.weeks["test"]], strict=True)
    ]
    assert task.regret(actions, "test") == pytest.approx(np.mean(regrets))


def test_an_actions_loss_is_a_weighted_mean_of_percentiles_among_the_burned_cells(task):
    record, burned = task.record, task.record.burned_in_training().ravel()
    maps = {name: layer.ravel().round(6) for name, layer in factors(record).items()}
    wind, height = (
        stats.percentileofscore(maps[name][burned], maps[name], kind="mean") / 100
        for name in ("wind", "vegetation_height")
    )
    assert task.loss[1] == pytest.approx(0.7 * wind + 0.3 * height)


@pytest.mark.parametrize(("misalignment", "best_actions"), [(0, 1), (1, 3)])
def test_the_lowest_loss_names_the_best_action_only_if_aligned(task, misalignment, best_actions):
    loss = decision_loss(task.record, "aligned", misalignment)
    lowest, best = loss.min(axis=0), loss.argmin(axis=0)
    assert [len(set(best[lowest == level])) for level in np.unique(lowest)] == [best_actions] * 5
