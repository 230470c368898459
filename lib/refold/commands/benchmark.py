"""`refold benchmark`: check each target of speed and memory. Times are ratios within one run."""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import timeit

import numpy as np
import typer
from distributed import LocalCluster
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from threadpoolctl import threadpool_limits

from refold.commands.options import Out
from refold.commands.output import print_text
from refold.decisions.classifier import FoldedClassifier
from refold.files import UserError
from refold.reporting.frames import tidy
from refold.reporting.targets import Judged
from refold.studies import catalog
from refold.studies.speed import MEMORY_LIMIT
from refold.trials.cluster import run_on_cluster
from refold.trials.memory import peaks_after
from refold.trials.runner import run_trials
from refold.trials.settings import Settings, settings
from refold.trials.trial import Trial, trials_of

_TWO_WORKERS_TARGET = 1.7  # times as fast as one
_MOST_PLAIN_FITS = {HistGradientBoostingClassifier: 2.5, RandomForestClassifier: 12}
_NO_DASHBOARD = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}


def command(out: Out = None) -> None:
    """Measure every target of speed and memory. Exits with 1 when one is missed."""
    verdicts = []
    for row in _measured(settings(out_dir=out, fresh=True)):
        print_text(f"{row.verdict:8}{row.run}: {row.measured} (target: {row.target})")
        verdicts.append(row.verdict)
    if "missed" in verdicts:
        raise typer.Exit(1)


def _measured(run: Settings) -> Iterator[Judged]:
    for study in catalog.chosen():
        if plan := study.benchmark():
            yield from study.report().benchmarks(tidy(plan, run_trials(trials_of(plan), run)))
    yield from _folded_fits()
    yield _million_rows()
    yield _two_workers(run)


def _folded_fits() -> Iterator[Judged]:
    """Yield how many plain fits a folded fit costs, on 80 demand levels and eight stock levels."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2_000, 20))
    demand = X[:, 0] + X[:, 1] * X[:, 2] + rng.normal(0, 0.5, len(X))
    y = demand.argsort().argsort() * 80 // len(X)
    surplus = np.subtract.outer(np.arange(5, 80, 10), np.arange(80))
    loss = np.maximum(surplus, -3 * surplus)
    FoldedClassifier(RandomForestClassifier(2), loss, n_sets=16).fit(X, y)  # compiles the kernels
    for learner, limit in _MOST_PLAIN_FITS.items():
        plain = learner(random_state=0)
        folded = FoldedClassifier(plain, loss, random_state=0, progress=False)
        with threadpool_limits(1):
            theirs, ours = (timeit(partial(model.fit, X, y), number=1) for model in (plain, folded))
        yield Judged(
            f"FoldedClassifier with a default {learner.__name__}",
            f"{ours / theirs:.1f} plain fits",
            f"at most {limit}",
            ours / theirs <= limit,
        )


def _million_rows() -> Judged:
    with TemporaryDirectory() as folder:
        path, loss = Path(folder) / "loss.csv", np.random.default_rng(0).random((10**6, 3))
        rows = np.column_stack((np.arange(len(loss)), loss))
        np.savetxt(path, rows, "cell %d,%.6f,%.6f,%.6f", header="outcome,a,b,c", comments="")
        words = ["fold", str(path), "--sets", "5"]
        (peak,) = peaks_after(f"from refold.cli import app; app({words}, standalone_mode=False)")
    goal, is_met = f"under {MEMORY_LIMIT / 1e9:g} GB", peak < MEMORY_LIMIT if peak else None
    return Judged("refold fold, a million rows", f"{peak / 1e6:.0f} MB", goal, is_met)


def _two_workers(run: Settings) -> Judged:
    sweep = catalog.study("recourse").plan("quick", {"seeds": 16})["digits"]
    one, two = _seconds_by_workers(sweep, run)
    return Judged(
        f"{len(sweep)} trials on two Dask workers, against one",
        f"{two:.1f} s against {one:.1f} s: {one / two:.2f} times faster",
        f"at least {_TWO_WORKERS_TARGET} times faster",
        one / two >= _TWO_WORKERS_TARGET,
    )


def _seconds_by_workers(trials: list[Trial], run: Settings) -> np.ndarray:
    """Return the median seconds on one worker and on two, over three runs after a warm-up."""

    def timed(cluster: LocalCluster, sweep: list[Trial]) -> float:
        start = time.perf_counter()
        remote = replace(run, scheduler=cluster.scheduler_address, device="cpu")
        for _, outcome in run_on_cluster(sweep, remote):
            if isinstance(outcome, str):
                raise UserError(f"a trial of the benchmark failed: {outcome}")
        return time.perf_counter() - start

    options = {"threads_per_worker": 1, "host": "127.0.0.1", "scheduler_kwargs": _NO_DASHBOARD}
    with LocalCluster(n_workers=1, **options) as one, LocalCluster(n_workers=2, **options) as two:
        timed(one, trials[:1])
        timed(two, trials[:4])
        return np.median([(timed(one, trials), timed(two, trials)) for _ in range(3)], axis=0)
