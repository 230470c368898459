"""Run one trial, and many on the local cores."""

import time
import traceback
import warnings
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from datetime import UTC, datetime
from typing import Any

import torch
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from refold.experiments.trial import Context, Metrics, Trial
from refold.project import UserError

Outcome = tuple[Metrics, dict[str, Any]] | str  # metrics and provenance, or why the trial failed


def attempt(trial: Trial, context: Context) -> Outcome:
    """On one thread, so that the result does not depend on the number of cores."""
    threads, start = torch.get_num_threads(), time.perf_counter()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            metrics = trial.experiment.run(trial.config, trial.seed, context)
        seconds = round(time.perf_counter() - start, 2)
        return metrics, {"seconds": seconds, "date": datetime.now(UTC).date().isoformat()}
    except UserError as error:
        return str(error)
    except Exception:
        return traceback.format_exc()
    finally:
        torch.set_num_threads(threads)


def local_workers(device: str) -> int:
    """A GPU takes one trial at a time."""
    return cpu_count() if device == "cpu" else 1


def run_locally(contexts: dict[Trial, Context]) -> Iterator[tuple[Trial, Outcome]]:
    """Yield each trial as it ends. Timed trials go last and alone."""
    # joblib replaces a worker whose memory has grown, between trials, and nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")
    for timed in (False, True):
        if batch := [trial for trial in contexts if trial.experiment.timed == timed]:
            workers = 1 if timed else min(local_workers(contexts[batch[0]].device), len(batch))
            pool = Parallel(workers, return_as="generator_unordered", batch_size=1)
            jobs = (delayed(_numbered)(k, trial, contexts[trial]) for k, trial in enumerate(batch))
            try:
                yield from ((batch[k], outcome) for k, outcome in pool(jobs))
            except BrokenExecutor:
                raise UserError(
                    "a trial's process was killed, perhaps for lack of memory. Finished trials are "
                    "stored; to resume with fewer at once, set LOKY_MAX_CPU_COUNT"
                ) from None


def _numbered(k: int, trial: Trial, context: Context) -> tuple[int, Outcome]:
    return k, attempt(trial, context)
