"""`refold verify` on copies of real recorded trials, honest and tampered with."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

import toy
from refold import cli
from refold.project import RECORDED
from refold.studies import catalog
from refold.trials import provenance, settings, store
from refold.trials.comparison import differences, whole_trial_differences
from refold.trials.identity import Identity
from refold.trials.runner import run_trials
from refold.trials.trial import trials_of
from refold.trials.verification import rerun_checks, rerun_sample, verify

pytestmark = pytest.mark.slow

WILDFIRE = replace(catalog.study("wildfire"), checks=[])


def copied(trial, run):
    identity = store.find({trial: Identity.of(trial, None)}, RECORDED, "recorded")[trial].identity
    (path := identity.path(run.recorded_dir)).parent.mkdir(parents=True)
    return Path(shutil.copy(identity.path(RECORDED), path))


@pytest.fixture
def path(run):
    return copied(WILDFIRE.plan("standard")["sweep"][0], run)


def statuses(run):
    return [(finding.status, finding.detail) for finding in verify([WILDFIRE], run)]


def test_an_honest_result_passes(run, path):
    assert statuses(run) == [("ok", "reproduced")]


def test_an_edited_number_is_caught_by_the_checksum(run, path, monkeypatch):
    content = json.loads(path.read_text())
    content["metrics"]["final"]["top"]["loss"][0] -= 0.01
    path.write_text(json.dumps(content))
    monkeypatch.setattr(catalog, "chosen", lambda *_: [WILDFIRE])
    monkeypatch.setattr(settings, "RECORDED", run.recorded_dir)
    result = CliRunner().invoke(cli.app, ["verify"])
    assert result.exit_code == 1 and "does not match its checksum" in result.output


def test_a_forged_result_with_a_valid_checksum_is_caught_by_the_rerun(run, path):
    result = store.read(path, "recorded")
    result.metrics["prefix"][0] *= 0.9
    store.write(result, run.recorded_dir)
    ((status, detail),) = statuses(run)
    assert status == "failed" and "prefix[0] was recorded as" in detail


def test_a_forged_result_on_real_fires_is_caught_with_no_data_folder(run):
    result = store.read(copied(WILDFIRE.plan("standard")["controls"][0], run), "recorded")
    assert statuses(run) == [("ok", "reproduced")]
    result.metrics["constant"]["loss"][3] += 0.001
    store.write(result, run.recorded_dir)
    ((status, detail),) = statuses(run)
    assert status == "failed" and "constant.loss[3]" in detail


def test_a_trial_whose_data_is_missing_is_listed_and_the_others_run(run, path, tmp_path):
    decisions = replace(catalog.study("decisions"), checks=[])
    copied(decisions.plan("standard")["folds"][0], run)
    findings = verify([WILDFIRE, decisions], replace(run, data_dir=tmp_path))
    assert [(finding.status, finding.detail) for finding in findings] == [
        ("skipped", "it needs bike_sharing; see `refold data`"),
        ("ok", "reproduced"),
    ]


def test_a_result_that_no_study_has_is_stale(run, path):
    result = store.read(path, "recorded")
    path.unlink()
    store.write(
        replace(result, identity=replace(result.identity, experiment_version=0)), run.recorded_dir
    )
    assert statuses(run) == [("failed", "it is stale: no study has this trial now")]


def test_a_training_run_with_no_first_epochs_is_rerun_only_in_full(run, monkeypatch):
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "abc", "clean": True})
    experiment = replace(toy.EXPERIMENT, trains=True, stops_early=False)
    trials = [replace(toy.trials()[0], experiment=experiment)]
    study = replace(toy.STUDY, parts=lambda *_: {"all": trials}, checks=[])
    run_trials(trials, replace(run, results_dir=run.recorded_dir))
    assert [verify([study], run, full=f)[0].status for f in (False, True)] == ["skipped", "ok"]


def test_a_sampled_trial_that_has_lost_a_metric_fails(run):
    run_trials(toy.trials(), replace(run, results_dir=run.recorded_dir))
    silent = replace(toy.trials()[0], experiment=replace(toy.EXPERIMENT, run=lambda *_: {}))
    (finding,) = rerun_sample([silent], run, per_group=1)
    assert (finding.status, finding.detail) == ("failed", "value is gone")


def test_a_tiny_trial_must_be_recorded_and_must_reproduce(run):
    def outcome(experiment):
        (finding,) = rerun_checks([replace(toy.trials()[0], experiment=experiment)], run)
        return finding.status, finding.detail

    assert outcome(toy.EXPERIMENT) == ("failed", "it is not recorded")
    run_trials(toy.trials(), replace(run, results_dir=run.checks_dir))
    assert outcome(toy.EXPERIMENT) == ("ok", "reproduced")
    changed = replace(toy.EXPERIMENT, run=lambda *_: {"value": 2.0})
    assert outcome(changed) == ("failed", "value was recorded as 1 and is now 2")
    assert outcome(replace(toy.EXPERIMENT, run=lambda *_: {})) == ("failed", "value is gone")


def test_tolerances():
    recorded = {"prefix": [1.0], "loss": 1.0, "hit": [1, 0], "count": 100_000, "names": ["a"]}
    assert not differences(recorded, {"prefix": [1.04], "loss": 1.00005})
    for drifted in (
        *({"prefix": [1.06]}, {"loss": 1.001}, {"hit": [1, 1]}, {"hit": [1]}),
        *({"count": 100_001}, {"names": ["b"]}, {"new": 0}),
    ):
        assert len(differences(recorded, drifted)) == 1


def test_training_may_flip_a_few_predictions_but_not_many():
    def flipped(count, experiment):
        rerun = {"hit": [0] * count + [1] * (200 - count)}
        return bool(whole_trial_differences(experiment, {"hit": [1] * 200}, rerun))

    trained = replace(toy.EXPERIMENT, trains=True)
    assert (flipped(1, trained), flipped(5, trained), flipped(1, toy.EXPERIMENT)) == (0, 1, 1)


def test_all_that_the_book_needs_is_recorded_and_nothing_is_left_over():
    def found(trials, folder):
        results = store.find({t: Identity.of(t, None) for t in trials}, folder, "recorded")
        return results.keys(), {result.identity.path(folder) for result in results.values()}

    studies, checks_dir = catalog.chosen(), settings.settings().checks_dir
    standard, paper = (
        {trial for study in studies for trial in trials_of(study.plan(profile))}
        for profile in ("standard", "paper")
    )
    trials, paths = found(standard | paper, RECORDED)
    assert standard <= trials and paths == set(RECORDED.glob("*/*"))
    checks = {trial for study in studies for trial in study.checks}
    assert found(checks, checks_dir) == (checks, set(checks_dir.glob("*/*")))


def test_verifying_one_chapter_leaves_the_files_of_others_alone(run, monkeypatch):
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "abc", "clean": True})
    foreign = [replace(toy.trials()[0], experiment=replace(toy.EXPERIMENT, name="other"))]
    plans = toy.trials(), toy.trials(scale=2) + foreign
    one, other = (replace(toy.STUDY, parts=lambda *_, t=t: {"all": t}, checks=[]) for t in plans)
    run_trials([*plans[0], *plans[1]], replace(run, results_dir=run.recorded_dir))
    assert [finding.status for finding in verify([one], run, others=[other])] == ["ok"]
    assert [finding.status for finding in verify([one], run)] == ["failed", "failed", "ok"]
