"""The wildfire report, on the recorded trials."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from refold.reporting.claims import ledgers
from refold.reporting.ledger import Chapter
from refold.reporting.statistics import difference, interval_over_weeks
from refold.reporting.verdicts import judge
from refold.studies.wildfire import STUDY
from refold.studies.wildfire.report import evidence, figures, tables
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    ORACLE,
    ORIGAMI_5,
    on_records,
    papers_comparisons,
)
from refold.studies.wildfire.report.evidence import share_of_weeks
from refold.trials.settings import settings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    return Chapter.stored(STUDY, settings(out_dir=tmp_path_factory.mktemp("out")))


def verdict(chapter, claim, data_id):
    rows = {(v.claim.id, v.measurement.data_id): v for v in chapter.verdicts}
    return rows[f"wildfire.{claim}", data_id]


def test_every_trial_is_recorded_and_the_findings_stand(chapter):
    assert chapter.is_whole
    assert len(chapter.findings) == len(ledgers()["wildfire"].findings)
    assert len(chapter.verdicts) <= 30


def test_a_random_action_is_not_a_random_partition(chapter):
    parts = chapter.frame.groupby("method")["part"].agg(set)
    assert parts["random_action"] == {"controls"} and "controls" not in parts["random"]


def mean_losses(chapter, part, method, n_sets=None, rule="top"):
    """One for each of the part's trials of that policy, straight from the stored trials."""
    trials = [
        t for t in chapter.plan[part] if (t.config.method, t.config.n_sets) == (method, n_sets)
    ]
    return np.array([np.mean(chapter.results[t].metrics["final"][rule]["loss"]) for t in trials])


@pytest.mark.parametrize(("rival", "rule"), [("location", "expected"), ("likeliest_cell", "top")])
def test_a_gain_in_turkey_has_the_paired_t_interval_over_boxes(chapter, rival, rule):
    by_seed = [mean_losses(chapter, "boxes", *p) for p in (("location", None, rule), ("vertex", 5))]
    cells, sets = np.reshape(by_seed, (2, 3, 12)).mean(axis=1)
    expected = stats.ttest_rel(cells, sets)
    found = verdict(chapter, f"beats_{rival}_5", "turkey").measured
    assert (found.low, found.high) == pytest.approx(tuple(expected.confidence_interval()))


def test_a_step_of_the_order_is_counted_over_the_studies(chapter):
    cells, five, ten = (
        mean_losses(chapter, "two_years", *policy)
        for policy in (("location",), ("vertex", 5), ("vertex", 10))
    )
    first_step = tables.orders_table(chapter.frame).numbers[0].iloc[0, 1]
    assert first_step.mean == pytest.approx(np.mean((five < cells - 1e-9) & (ten < cells - 1e-9)))


@pytest.mark.parametrize("counts", [{5: 3, 10: 20}, {5: 3, 10: 4}, {5: 8, 10: 20}])
def test_any_numbers_of_sets_are_judged_as_controls_of_ours(chapter, counts):
    frame = chapter.frame.query("part not in ('boxes', 'two_years', 'sweep', 'known_sets')")
    changed = frame.assign(n_sets=frame["n_sets"].replace(counts))
    rows = judge(evidence(changed), "standard", "wildfire")
    rows = [
        row for row in rows if "beats_location_" in row.claim.id and row.data_id == "modis_daily"
    ]
    assert [(row.whose, row.reported) for row in rows] == [("refold", None)] * 2
    for row, (stated, count) in zip(rows, counts.items(), strict=True):
        assert f"with {count} sets" in row.data
        assert row.measured == verdict(chapter, f"beats_location_{stated}", "modis_daily").measured


def test_each_stored_loss_tells_exactly_one_action(chapter):
    for task in on_records(chapter.frame):
        for policy in (*task.policies(), ORACLE):
            assert (task.took_action(policy).sum(axis=1) == 1).all()
        (action,) = task.stored("constant_action")["value"]
        assert task.took_action(CONSTANT)[:, int(action)].all()


def test_tied_actions_count_for_neither(chapter):
    task = on_records(chapter.frame)[0]
    rows = task.rows.copy()
    first_week = (rows["metric"] == "action_losses") & rows["subposition"].isin([0])
    rows.loc[first_week, "value"] = task.measured(ORIGAMI_5)[0, 0]
    took = replace(task, rows=rows).took_action(ORIGAMI_5)
    assert not took[:, :, 0].any() and took[:, :, 1].any()


@pytest.mark.parametrize("method", ["last_week", "simple_forecast", "location", "vertex"])
def test_any_policy_can_show_signal_but_only_on_the_validation_weeks(chapter, method):
    task = on_records(chapter.frame)[1]
    for split in ("test", "validation"):
        rows = task.rows.copy()
        rows.loc[rows["method"].isin([method]) & rows["split"].isin([split]), "value"] -= 0.3
        assert replace(task, rows=rows).has_signal == (split == "validation")


def test_a_share_is_exact_for_a_count_and_stays_in_range(chapter):
    task = on_records(chapter.frame)[0]
    none = share_of_weeks(task, np.zeros((5, 49)))
    assert (none.low, none.high) == pytest.approx((0, 1 - 0.025 ** (1 / 49)))
    rare = share_of_weeks(task, np.eye(5, 49) * [[1], [1], [0], [0], [0]])
    assert rare.low == 0 < rare.mean < rare.high


def test_the_counts_that_the_simulators_finding_states(chapter):
    gains = figures.simulator_figure(chapter.frame).numbers
    direct = gains.query("panel == 'direct policy'")["gain"]
    assert len(direct) == 6 and all(x.mean < 0 for x in direct)
    assert sum(x.high > 0 for x in direct) == 3
    assert len(gains) == 18 and sum(x.low > 0 for x in gains["gain"]) == 1


def test_what_the_chapter_says_in_words_of_table_5_1(chapter):
    daily, *_ = tasks = papers_comparisons(chapter.frame)
    assert not any(task.has_signal for task in tasks)
    losses = tables.table_5_1(chapter.frame).numbers[0].iloc[:, 2:].to_numpy()
    assert (losses[4:6].min(axis=0) > losses[1:4].min(axis=0)).all()  # ORIGAMI is never the best
    assert set(losses[:, 0].argsort()[-2:]) == {4, 5}
    for policy in daily.policies():
        assert daily.gain(policy, CONSTANT).low < 0 and daily.gain(policy, LAST_WEEK).mean < 0
    in_blocks_of_8 = replace(daily, id="weekly")
    assert in_blocks_of_8.has_signal and in_blocks_of_8.gain(ORIGAMI_5, DIRECT).high < 0


def test_an_interval_over_days_keeps_the_mean_and_allows_for_long_fires(chapter):
    daily, rng = papers_comparisons(chapter.frame)[0], np.random.default_rng(0)
    samples = rng.normal(size=(300, 1, 33)).repeat(16, axis=2)[..., :527]  # fires of 16 days
    found = [daily.interval(days, is_trained=False) for days in samples]
    assert [x.mean for x in found] == pytest.approx(samples.mean(axis=(1, 2)))
    assert np.mean([x.low < 0 < x.high for x in found]) > 0.9
    assert np.mean([interval_over_weeks(x).p_value(0) > 0.05 for x in samples]) < 0.9


def test_the_shifts_gain_in_turkey_has_the_paired_t_interval_over_boxes(chapter):
    trials = [t for t in chapter.plan["known_sets"] if t.config.record == "turkey"]
    runs = [chapter.results[t].metrics for t in trials if t.config.method == "vertex"]
    before, after = ([run[name]["top"] for run in runs] for name in ("shift_0", "shift_100"))
    found = verdict(chapter, "shift_helps_known_sets", "turkey").measured
    expected = stats.ttest_rel(before, after).confidence_interval()
    assert (found.low, found.high) == pytest.approx(tuple(expected))


def test_a_control_counts_as_one_seed_and_still_pairs_with_its_rerun():
    saved = np.random.default_rng(0).normal(size=(1, 80))
    before, after = interval_over_weeks(saved), interval_over_weeks(saved + 0.5)
    assert before.seeds == 1 and -1 < before.low < saved.mean() < before.high < 1
    change = difference(after, before)
    assert (change.low, change.high, change.seeds) == pytest.approx((0.5, 0.5, 1))
