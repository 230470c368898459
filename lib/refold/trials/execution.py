"""Run one trial, and many on the local cores."""

import math
import os
import threading
import time
import traceback
import warnings
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, wait
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import islice
from typing import Any

from joblib import Parallel, cpu_count, delayed
from joblib.externals.loky import ProcessPoolExecutor
from threadpoolctl import threadpool_limits

from refold.files import UserError
from refold.messages import can_show_bars
from refold.project import install_command
from refold.trials import provenance
from refold.trials.trial import Context, Deferred, Metrics, OutOfTime, Trial, as_stored

# A trial ends with its metrics and provenance, an error message, or None if its time ran out.
Outcome = tuple[Metrics, dict[str, Any]] | str | None
Job = tuple[Trial, Context]


def attempt(trial: Trial, context: Context) -> Outcome:
    """Run a trial and return its outcome.

    It runs on one thread, so that the result does not depend on the number of cores.

    A trial that resumed from a checkpoint reports its earlier time as `timings.earlier_seconds`.
    """
    import torch  # here, since reading results needs no torch

    threads, run = torch.get_num_threads(), trial.experiment.run
    torch.set_num_threads(1)
    try:
        if isinstance(run, Deferred):  # first, since only loaded libraries get the limit on threads
            run = run.load()
        start = time.perf_counter()
        with threadpool_limits(1):
            metrics = run(trial.config, trial.seed, context)
        earlier = metrics.get("timings", {}).get("earlier_seconds", 0)
        seconds = round(time.perf_counter() - start + earlier, 2)
        when = {"seconds": seconds, "date": datetime.now(UTC).date().isoformat()}
        return as_stored(metrics), provenance.environment(context.device) | when
    except OutOfTime:
        return None
    except UserError as error:
        return str(error)
    except ModuleNotFoundError as error:
        return f"it needs {error.name}; run: {install_command('trials')}"
    except Exception:
        return traceback.format_exc()
    finally:
        torch.set_num_threads(threads)


def with_provenance(outcome: Outcome, more: dict[str, Any]) -> Outcome:
    return (outcome[0], more | outcome[1]) if isinstance(outcome, tuple) else outcome


def local_workers(device: str) -> int:
    """Return how many trials run at once: one per core on the CPU, and one on a GPU."""
    return cpu_count() if device == "cpu" else 1


def run_locally(contexts: dict[Trial, Context]) -> Iterator[tuple[Trial, Outcome]]:
    """Yield each trial as it ends, until their time runs out. Timed trials go last and alone."""
    for timed in (False, True):
        batch = [trial for trial in contexts if trial.experiment.timed == timed]
        if not batch or (shared := contexts[batch[0]]).seconds_left() <= 0:
            continue
        workers = 1 if timed else min(local_workers(shared.device), len(batch))
        has_bar = workers == 1 and can_show_bars()
        jobs = [(trial, replace(contexts[trial], show_progress=has_bar)) for trial in batch]
        run = _to_the_end if math.isinf(shared.deadline) else _until_the_deadline
        try:
            for k, outcome in run(jobs, workers):
                yield batch[k], outcome
        except BrokenExecutor:
            raise UserError(
                "a trial's process was killed, perhaps for lack of memory. Finished trials are "
                "stored; to resume with fewer at once, set LOKY_MAX_CPU_COUNT"
            ) from None


def _to_the_end(jobs: list[Job], workers: int) -> Iterator[tuple[int, Outcome]]:
    # joblib replaces a worker whose memory has grown, between trials, and nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
    return pool(delayed(_numbered)(os.getpid(), k, *job) for k, job in enumerate(jobs))


def _until_the_deadline(jobs: list[Job], workers: int) -> Iterator[tuple[int, Outcome]]:
    """Yield each job's index and outcome, until the deadline.

    Even one worker is a separate process, so that any trial can be stopped on time.

    Once a trial has paused at its checkpoint, no other starts.
    """
    pool = ProcessPoolExecutor(workers, initializer=_exit_with, initargs=(os.getpid(),))
    submitted = (pool.submit(_numbered, os.getpid(), k, *job) for k, job in enumerate(jobs))
    try:
        running = set(islice(submitted, workers))
        while running:
            seconds = max(jobs[0][1].seconds_left(), 0)
            ended, running = wait(running, seconds, FIRST_COMPLETED)
            if not ended:
                return
            for future in ended:
                k, outcome = future.result()
                yield k, outcome
                if outcome is None:
                    submitted.close()
                running.update(islice(submitted, 1))
    finally:
        pool.shutdown(kill_workers=True)


def _numbered(parent: int, k: int, trial: Trial, context: Context) -> tuple[int, Outcome]:
    _exit_with(parent)
    return k, attempt(trial, context)


@cache
def _exit_with(parent: int) -> None:
    """Make this worker exit when its parent dies, since a killed parent cannot stop it."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.getpid() != parent:
        threading.Thread(target=watch, daemon=True).start()
