"""A real scheduler and two worker processes, on loopback. The later tests kill them."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from types import SimpleNamespace

import dask
import pytest
import torch
from distributed import Client

import toy
from refold.files import UserError
from refold.project import ROOT
from refold.publishing.build import build_book
from refold.recourse import devices
from refold.studies import catalog
from refold.trials import cluster, provenance
from refold.trials.runner import run_trials
from refold.trials.settings import settings
from refold.trials.trial import Experiment, over_seeds

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    home, processes = tmp_path_factory.mktemp("workers"), []
    (nodes := home / "data" / "wildfire" / "cal.cnode").parent.mkdir(parents=True)
    nodes.write_text("the workers' copy")
    paths = os.pathsep.join([str(ROOT / "tests"), str(ROOT / "lib")])
    environment = os.environ | {"PYTHONPATH": paths, "REFOLD_DATA": str(home / "data")}

    def start(*words):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *words, *local, "--scheduler-file", "address.json"]
        processes.append(
            subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
        )

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        with Client(scheduler_file=str(home / "address.json"), set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        address = json.loads((home / "address.json").read_text())["address"]
        yield SimpleNamespace(address=address, scheduler=processes[0], workers=processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()


def spans(seeds, timed=False):
    """Trials that tell where and when they ran."""

    def run(config, seed, context):
        start = time.time()
        time.sleep(0.15)
        return {"start": start, "end": time.time(), "process": os.getpid()}

    experiment = Experiment(f"span_{timed}", 1, toy.ToyConfig, run, timed=timed)
    return over_seeds(experiment, [toy.ToyConfig()], seeds)


@pytest.fixture
def remote(run, running):
    return replace(run, scheduler=running.address, device="cpu")


def test_results_equal_the_local_ones_and_workers_never_see_the_output(remote, running, tmp_path):
    trials = [catalog.study(name).checks[0] for name in ("folding", "amortization")]
    *there, marked = run_trials(trials + toy.trials(), remote).values()
    assert [path.name for path in remote.checkpoint_dir.rglob("*")] in ([], [".refold.lock"])
    assert marked.metrics["timings"]["process"] in [worker.pid for worker in running.workers]
    for trial, theirs in zip(trials, there, strict=True):
        local = settings("quick", out_dir=tmp_path / "local", device="cpu")
        ours = run_trials([trial], local)[trial]
        assert ours.metrics | {"timings": 0} == theirs.metrics | {"timings": 0}
        assert set(ours.provenance) == set(theirs.provenance)


def test_the_book_sends_its_trials(remote, monkeypatch):
    monkeypatch.setattr(
        "refold.publishing.build._run_jupyter_book",
        lambda s, **_: (s / "_build/html").mkdir(parents=True),
    )
    monkeypatch.setattr("refold.publishing.pages.fill_in", lambda *_, **__: None)
    with Client(remote.scheduler, set_as_default=False) as client:
        before = len(client.get_task_stream())
        build_book(["folding"], {"seeds": "3", "matrices": "2"}, remote, only=True)
        toy.wait_until(lambda: len(client.get_task_stream()) == before + 3)
    assert len(list(remote.results_dir.glob("*/*.json"))) == 3
    page = (remote.results_dir.parent / "notebooks" / "folding.ipynb").read_text()
    assert "3 just computed" in page and "earlier run" not in page


def test_a_failure_other_data_and_other_code_are_reported(remote, tmp_path, monkeypatch):
    with pytest.raises(UserError, match=r"(?s)1 of 3 trials failed.*this seed fails"):
        run_trials(toy.trials(3, failing_seed=1), remote)
    assert len(list(remote.results_dir.glob("toy/*.json"))) == 2

    (nodes := tmp_path / "wildfire" / "cal.cnode").parent.mkdir()
    reading, remote = toy.trials(source="road_nodes"), replace(remote, data_dir=tmp_path)
    nodes.write_text("my copy")
    with pytest.raises(UserError, match="differs from yours"):
        run_trials(reading, remote)
    nodes.write_text("the workers' copy")
    assert run_trials(reading, remote)[reading[0]].origin == "computed"

    with pytest.raises(UserError, match="'cuda:99' is not available"):
        run_trials(toy.trials(), replace(remote, device="cuda:99"))
    monkeypatch.setattr(provenance, "code_digest", lambda: "other")
    with pytest.raises(UserError, match="another version of Refold"):
        run_trials(toy.trials(), remote)


def test_timed_trials_go_to_the_workers_last_and_alone(remote, running):
    trials = spans(2, timed=True) + spans(6)
    results = [result.metrics for result in run_trials(trials, remote).values()]
    assert {own["process"] for own in results} == {worker.pid for worker in running.workers}
    first, second, *untimed = results
    assert max(own["end"] for own in untimed) <= first["start"] < first["end"] <= second["start"]
    for k, own in enumerate(untimed[2:]):  # each waits until all but one before it have ended
        assert sum(earlier["end"] <= own["start"] for earlier in untimed[: k + 2]) >= k + 1


def test_the_deadline_cancels_what_is_left(remote, tmp_path):
    run_trials(toy.trials(2, scale=2), remote)  # so that both workers have loaded the library
    quick, slow = toy.trials(2), toy.gated_trials(4, tmp_path)
    try:
        outcomes = cluster.run_on_cluster(quick + slow, replace(remote, deadline=time.time() + 4))
        assert {trial for trial, _ in outcomes} == set(quick)
        assert len(list(tmp_path.glob("*.started"))) == 2
        for path in tmp_path.glob("*.started"):
            path.unlink()
    finally:
        (tmp_path / "open").touch()
    run_trials(spans(4), remote)
    assert not list(tmp_path.glob("*.started"))


def test_killing_a_worker_midway_loses_nothing(remote, running, tmp_path):
    doomed, survivor = running.workers
    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(run_trials, toy.gated_trials(6, tmp_path), remote)
        try:
            toy.wait_until((tmp_path / f"{doomed.pid}.started").exists)
            doomed.kill()
            doomed.wait()
        finally:
            (tmp_path / "open").touch()
        results = sweep.result(timeout=120).values()
    assert [result.metrics["value"] for result in results] == [1, 2, 3, 4, 5, 6]
    assert {result.metrics["timings"]["process"] for result in results} == {survivor.pid}


def test_the_run_says_when_its_last_worker_leaves(remote, running, tmp_path, capsys):
    said = []

    def has_said(words):
        said.append(capsys.readouterr().err)
        return words in "".join(said)

    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(run_trials, toy.gated_trials(1, tmp_path), remote)
        try:
            toy.wait_until(lambda: list(tmp_path.glob("*.started")))
            for worker in running.workers:
                worker.kill()
            toy.wait_until(lambda: has_said("The last worker has left. Waiting for a worker"))
        finally:
            running.scheduler.kill()
        with pytest.raises(UserError, match=r"the connection to .* was lost"):
            sweep.result(timeout=120)


def test_a_scheduler_that_does_not_answer_is_named(run):
    with socket.socket() as ours, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        ours.bind(("127.0.0.1", 0))  # bound, and not listening
        with pytest.raises(UserError, match="did not answer"):
            run_trials(
                toy.trials(), replace(run, scheduler=f"tcp://127.0.0.1:{ours.getsockname()[1]}")
            )


def test_a_working_gpu_takes_one_trial_at_a_time(monkeypatch, tmp_path):
    monkeypatch.setattr(cluster, "gettempdir", lambda: tmp_path)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 3)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
    monkeypatch.setattr(devices, "_works", lambda card: card != "cuda:0")
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda c: SimpleNamespace(uuid=c[-1]))

    def third():
        with cluster.claimed("cuda") as card:
            return card

    with ThreadPoolExecutor(1) as pool, cluster.claimed("cuda") as first:
        with cluster.claimed("auto") as second:
            waiting = pool.submit(third)
            with pytest.raises(TimeoutError):
                waiting.result(timeout=0.5)
        assert (first, second, waiting.result(timeout=60)) == ("cuda:1", "cuda:2", "cuda:2")
