"""Runs that are killed, that share a folder, or that fail in part."""

import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import torch
from typer.testing import CliRunner

import toy
from refold import cli
from refold.files import UserError, replacing
from refold.project import ROOT
from refold.recourse import devices
from refold.studies import catalog
from refold.trials import estimate, execution, provenance, settings, store
from refold.trials.identity import Identity
from refold.trials.runner import checkpoint_path, run_trials
from refold.trials.trial import Trial, over_seeds

# A real sweep that keeps checkpoints. Each fork of this process is killed just before its next
# change to the output folder, one change later than the last, until one gets through.
KILLED_EVERYWHERE = """
import os, signal, sys
import sklearn.datasets, torch._dynamo, refold.studies.active_learning.experiment
from refold.studies import catalog
from refold.trials import execution
from refold.trials.runner import run_trials
from refold.trials.settings import settings

execution.cpu_count = lambda: 1
trials = catalog.study("active_learning").plan("quick", {"epochs": 2})["heads"][:2]

def sweep(out, fatal=None):
    if child := os.fork():
        return os.waitpid(child, 0)[1]
    changes = []
    def count(event, arguments):
        if event in ("os.rename", "os.remove") and str(arguments[0]).startswith(out):
            changes.append(event)
            if len(changes) == fatal:
                os.kill(os.getpid(), signal.SIGKILL)
    sys.addaudithook(count)
    run_trials(trials, settings("quick", out_dir=out, device="cpu"))
    os._exit(0)

for fatal in range(1, 99):
    if not sweep(out := f"{sys.argv[1]}/{fatal}", fatal):
        break
    assert sweep(out) == 0
"""
SHARING = """
import sys, toy
from refold.studies import catalog
from refold.trials.runner import run_trials
from refold.trials.settings import settings

heads = catalog.study("active_learning").plan("quick", {"epochs": 4})["heads"]
trials = toy.gated_trials(1, sys.argv[1]) + heads[:4]
run_trials(trials, settings("quick", out_dir=sys.argv[1], device="cpu", fresh=True))
"""
TIME_BOXED = """
import sys, time, toy
from dataclasses import replace
from refold.trials.runner import run_trials
from refold.trials.settings import settings

run = settings("quick", out_dir=sys.argv[1], device="cpu")
run_trials(toy.gated_trials(1, sys.argv[1]), replace(run, deadline=time.time() + 600))
"""


def started(script, folder):
    paths = os.pathsep.join([str(ROOT / "tests"), str(ROOT / "lib")])
    alone = {"PYTHONPATH": paths, "LOKY_MAX_CPU_COUNT": "1", "CUDA_VISIBLE_DEVICES": ""}
    alone["REFOLD_CHECKPOINT_SECONDS"] = "0"  # before every step
    command = [sys.executable, "-c", script, str(folder)]
    return subprocess.Popen(command, env=os.environ | alone, stderr=subprocess.PIPE, text=True)


def outcomes(out):
    paths = (out / "trials").glob("active_heads/*.json")
    return {path.name: store.read(path, "resumed").metrics | {"timings": 0} for path in paths}


@pytest.mark.slow
def test_a_run_killed_at_any_write_resumes_to_the_same_results(tmp_path):
    process = started(KILLED_EVERYWHERE, tmp_path)
    _, errors = process.communicate()
    assert process.returncode == 0, errors
    *resumed, whole = sorted(tmp_path.iterdir(), key=lambda path: int(path.name))
    assert len(resumed) >= 8 and len(outcomes(whole)) == 2
    assert all(outcomes(out) == outcomes(whole) for out in resumed)
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.slow
def test_two_runs_share_an_output_folder(tmp_path, run, monkeypatch):
    both = [started(SHARING, tmp_path) for _ in range(2)]
    toy.wait_until(lambda: len(list(tmp_path.glob("*.started"))) == 2)
    (tmp_path / "open").touch()
    errors = "".join(process.communicate()[1] for process in both)
    assert [process.returncode for process in both] == [0, 0], errors
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    run_trials(
        catalog.study("active_learning").plan("quick", {"epochs": 4})["heads"][:4],
        replace(run, device="cpu"),
    )
    assert outcomes(tmp_path) == outcomes(run.results_dir.parent) != {}
    assert not list(tmp_path.rglob("*.partial"))


@pytest.mark.slow
def test_a_killed_trial_process_gives_a_message(run, monkeypatch):
    monkeypatch.setattr(execution, "cpu_count", lambda: 2)
    fatal = replace(toy.EXPERIMENT, run=lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(UserError, match="process was killed"):
        run_trials(
            [replace(t, experiment=fatal) for t in toy.trials(2)], replace(run, device="cpu")
        )


def test_a_failing_trial_keeps_the_others_and_fails_the_command(tmp_path, monkeypatch):
    failing = {"all": toy.trials(3, failing_seed=1)}
    toy.install(monkeypatch, replace(toy.STUDY, parts=lambda *_: failing, checks=[]))
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "abc", "clean": True})
    monkeypatch.setattr(settings, "RECORDED", tmp_path / "recorded")
    monkeypatch.setattr(settings, "ROOT", tmp_path)
    result = CliRunner().invoke(cli.app, ["record", "toy"])
    assert result.exit_code == 1 and "1 of 3 trials failed" in result.stderr
    assert len(list(tmp_path.glob("recorded/toy/*.json"))) == 2


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_where_there_is_none(tmp_path):
    result = CliRunner().invoke(cli.app, ["book", "--device", "cuda", "--out", str(tmp_path)])
    assert result.exit_code == 1 and "'cuda' is not available; use auto, cpu" in result.stderr


def test_only_trials_of_the_same_size_and_device_give_an_estimate(run, monkeypatch):
    @dataclass(frozen=True)
    class Sized(toy.ToyConfig):
        epochs: int = 10
        width: int = 64

    def described(**config):
        trials = over_seeds(replace(toy.EXPERIMENT, config=Sized), [Sized(**config)], 4)
        return estimate.Progress(trials, replace(run, device="cpu")).described()

    def stored(folder, seconds, hardware):
        identity = Identity.of(Trial(toy.EXPERIMENT, Sized(), 0), None)
        store.write(store.Result(identity, {}, {"seconds": seconds, "hardware": hardware}), folder)

    monkeypatch.setattr(execution, "cpu_count", lambda: 2)
    stored(run.recorded_dir, 20, {})
    assert "4 trials; by recorded durations, about 40 s with 2 at a time" in described(scale=7)
    assert "about 6.7 min" in described(epochs=100) and "no estimate" in described(width=2)
    stored(run.results_dir, 1, {"gpu": "a card"})
    assert "about 40 s" in described()
    stored(run.results_dir, 5, {})
    assert "about 10 s" in described()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_worker_ends_with_its_killed_parent(tmp_path):
    def has_ended():
        with suppress(FileNotFoundError, ProcessLookupError):
            return "zombie" in Path(f"/proc/{marker.stem}/status").read_text()
        return True

    with started(TIME_BOXED, tmp_path) as parent:
        try:
            toy.wait_until(lambda: list(tmp_path.glob("*.started")))
            (marker,) = tmp_path.glob("*.started")
            assert int(marker.stem) != parent.pid and not has_ended()
            parent.kill()
            toy.wait_until(has_ended, 30)
        finally:
            (tmp_path / "open").touch()


def test_the_parent_of_a_time_boxed_run_never_touches_the_card(run, monkeypatch):
    class Child(ThreadPoolExecutor):
        def __init__(self, workers, **options):
            super().__init__(workers)

        def shutdown(self, wait=True, kill_workers=False):
            super().shutdown()

    def answering(answer):
        return lambda *_: threads.append(threading.current_thread()) or answer

    threads = []
    monkeypatch.setattr(devices, "_listed_cards", lambda: ["cuda:0"])
    monkeypatch.setattr(devices, "_works", answering(True))
    monkeypatch.setattr(torch.cuda, "current_device", answering(0))
    monkeypatch.setattr(torch.cuda, "get_device_name", answering("a card"))
    monkeypatch.setattr(provenance, "environment", provenance.environment.__wrapped__)
    for module in (devices, execution):
        monkeypatch.setattr(module, "ProcessPoolExecutor", Child)
    asked = settings.settings("quick", out_dir=run.results_dir.parent, device="cuda")
    (result,) = run_trials(toy.trials(), replace(asked, deadline=time.time() + 600)).values()
    assert result.provenance["hardware"]["gpu"] == "a card"
    assert threads and threading.current_thread() not in threads


def killed_write(path):
    """The file that a write to `path` leaves when its process is killed."""
    with replacing(path) as partial:
        partial.touch()
    path.unlink()
    partial.touch()
    return partial


def test_abandoned_partial_files_are_removed_but_not_one_that_is_being_written(run):
    old, new = (killed_write(run.cache_dir / "views" / name) for name in ("old", "new"))
    os.utime(old, (0, 0))
    run_trials([], run)
    assert list(old.parent.iterdir()) == [new]


@pytest.mark.parametrize("fresh", [False, True])
def test_a_run_removes_only_files_that_refold_wrote(run, fresh):
    (trial,) = toy.trials()
    identity = Identity.of(trial, None)
    checkpoint, result = checkpoint_path(identity, run), identity.path(run.results_dir)
    ours = [killed_write(checkpoint), killed_write(result), checkpoint]
    folders = (run.checkpoint_dir, run.results_dir, run.cache_dir)
    theirs = [folder / name for folder in folders for name in ("epoch9.pt.partial", ".lock")]
    theirs += [checkpoint.with_suffix(".safetensors.bak"), ours[1].with_suffix(".mine.partial")]
    for path in [checkpoint, *theirs]:
        path.parent.mkdir(exist_ok=True)
        path.write_text("kept")
        os.utime(path, (0, 0))
    run_trials([trial], replace(run, fresh=fresh))
    assert {path.read_text() for path in theirs} == {"kept"}
    assert not any(path.exists() for path in ours)


def test_a_run_with_no_stored_timing_estimates_from_the_trials_that_finish(
    run, monkeypatch, capsys
):
    slow = replace(toy.EXPERIMENT, run=lambda *_: {"timings": {"earlier_seconds": 600}})
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    run_trials([replace(trial, experiment=slow) for trial in toy.trials(4)], run)
    first, second = capsys.readouterr().err.splitlines()[:2]
    assert first.startswith("To run: 4 trials;") and "no estimate" in first
    assert second == "1 of 4 trials are done; about 30 min left."
