"""`refold run`."""

import time
from dataclasses import replace

import pytest

import toy
from refold.commands.run import in_order_of_worth, selected
from refold.trials import execution
from refold.trials.runner import run_trials
from refold.trials.trial import OutOfTime


@pytest.fixture
def study(monkeypatch):
    toy.install(monkeypatch)
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)


def test_headline_trials_go_first_and_seed_by_seed():
    order = in_order_of_worth([toy.STUDY], {"toy": toy.STUDY.plan("quick")})
    assert [(t.config.scale, t.seed) for t in order] == [(1, 0), (1, 1), (2, 0), (2, 1)]


def test_the_papers_pair_of_active_learning_comes_before_all_else():
    from refold.studies.active_learning import STUDY

    plans = selected({STUDY.name: STUDY.plan("paper")}, [], [])
    first = [
        (t.config.strategy, t.config.width, t.seed) for t in in_order_of_worth([STUDY], plans)[:2]
    ]
    assert first == [("random", 768, 0), ("origami", 768, 0)]


def test_parts_and_seeds_are_picked_and_the_rest_is_run_later(command, study):
    assert (
        "1 of 1 trials are done; 1 are new"
        in command("run", "--out", "o", "--part", "side", "--seed", 1).stderr
    )
    told = command("run", "toy", "--out", "o").stderr
    assert "4 of 4 trials are done; 3 are new" in told and "toy: its trials are done" in told


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--part table", "no part 'table'; choose from side, main"),
        ("--seed 7", "add it with -p seeds 8"),
        ("--minutes 0", "--minutes must be above 0"),
        ("--minutes nan", "--minutes must be above 0"),
        ("-p scal 2", "no parameter 'scal'"),
    ],
)
def test_a_bad_request_is_refused(command, study, words, message):
    result = command("run", "--out", "o", *words.split())
    assert result.exit_code == 1 and message in result.stderr


def test_a_run_with_no_time_says_what_is_left_and_the_next_does_it(command, study):
    result = command("run", "--out", "o", "--minutes", 0.001)
    assert result.exit_code == 0 and "The time is up. Left: 4 trials" in result.stderr
    assert "toy, part main: 2 of 2" in result.stderr
    assert "4 are new" in command("run", "--out", "o").stderr


def test_an_interrupted_fresh_run_is_resumed_as_advised(command, study):
    command("run", "--out", "o")
    told = command("run", "--out", "o", "--fresh", "--minutes", 0.001).stderr
    assert "Run it again without --fresh to resume" in told
    assert "2 are new" in command("run", "--out", "o", "--part", "side").stderr
    assert "4 of 4 trials are done; 2 are new" in command("run", "--out", "o").stderr
    assert "0 are new" in command("run", "--out", "o").stderr


@pytest.mark.slow
def test_the_deadline_stops_a_trial_that_would_never_end(run, tmp_path, study):
    trials = toy.gated_trials(1, tmp_path)
    assert run_trials(trials, replace(run, device="cpu", deadline=time.time() + 1)) == {}
    (tmp_path / "open").touch()
    assert list(run_trials(trials, run)) == trials


@pytest.mark.slow
def test_a_trial_pauses_at_its_checkpoint_and_no_other_starts(run, study):
    def pausing(config, seed, context):
        if seed == 1 and not context.checkpoint.exists():
            context.checkpoint.parent.mkdir(exist_ok=True)
            context.checkpoint.write_text("saved")
            raise OutOfTime
        return {"resumed": context.checkpoint.exists(), "timings": {"earlier_seconds": 500}}

    trials = [replace(t, experiment=replace(toy.EXPERIMENT, run=pausing)) for t in toy.trials(3)]
    boxed = replace(run, device="cpu", deadline=time.time() + 3600)
    assert list(run_trials(trials, boxed)) == trials[:1]
    results = run_trials(trials, run).values()
    assert [result.metrics["resumed"] for result in results] == [False, True, False]
    assert all(result.provenance["seconds"] >= 500 for result in results)
    assert not list(run.checkpoint_dir.rglob("*.safetensors"))
