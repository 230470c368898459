"""Run trials on the workers of a dask.distributed scheduler.

Results travel back to the caller, who stores them, so workers need no shared output folder.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import gettempdir
from typing import TYPE_CHECKING

import torch
from filelock import FileLock, Timeout

from refold.datasets import sources
from refold.files import UserError
from refold.messages import say
from refold.project import install_command
from refold.recourse.devices import usable_cards
from refold.trials import provenance
from refold.trials.execution import Outcome, attempt, with_provenance
from refold.trials.settings import Settings, available_device
from refold.trials.trial import Context, Trial

if TYPE_CHECKING:
    from distributed import Client, Future

_ONE_AT_A_TIME = threading.Lock()  # trials use torch's process-wide generator and thread count
_SECONDS_BETWEEN_COUNTS = 1.0  # how often the number of workers is checked


def run_on_cluster(trials: list[Trial], settings: Settings) -> Iterator[tuple[Trial, Outcome]]:
    """Yield each trial as it ends, until the deadline. Timed trials go last and alone.

    The scheduler gives a lost worker's trial to another.
    """
    try:
        import distributed
    except ModuleNotFoundError:
        raise UserError(f"--scheduler needs Dask; run: {install_command('cluster')}") from None
    try:
        client = distributed.Client(settings.scheduler, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"the scheduler at {settings.scheduler} did not answer: {error}") from None
    with client:  # closing it cancels the trials that are left
        try:
            yield from _outcomes(client, trials, settings)
        except (OSError, CancelledError):
            raise UserError(
                f"the connection to {settings.scheduler} was lost; finished trials are stored"
            ) from None


def _outcomes(
    client: "Client", trials: list[Trial], settings: Settings
) -> Iterator[tuple[Trial, Outcome]]:
    """Yield each trial's outcome as it ends, or stop at the deadline.

    A trial is sent only when a worker is free, since Dask's own queues keep no strict order.
    """
    waiting = deque(sorted(trials, key=lambda trial: trial.experiment.timed))
    running: dict[Future, Trial] = {}
    ended: SimpleQueue[Future] = SimpleQueue()
    code, workers = provenance.code_digest(), None
    while (waiting or running) and (seconds := settings.deadline - time.time()) > 0:
        before, workers = workers, len(client.nthreads())
        _tell_of_workers(before, workers, settings)
        while waiting and len(running) < (1 if waiting[0].experiment.timed else max(workers, 1)):
            trial = waiting.popleft()
            checksums = sources.identity(trial.config.sources(), settings.data_dir)
            context = Context(settings.data_dir, settings.device, deadline=settings.deadline)
            job = (trial, context, checksums, code, settings.requires_card)
            future = client.submit(_on_worker, *job, pure=False)
            future.add_done_callback(ended.put)
            running[future] = trial
        try:
            future = ended.get(timeout=min(seconds, _SECONDS_BETWEEN_COUNTS))
        except Empty:
            continue
        trial, outcome = running.pop(future), _outcome(future)
        if outcome is None:  # the trial paused because the time is nearly up
            waiting.clear()
        else:
            yield trial, outcome


def _tell_of_workers(before: int | None, now: int, settings: Settings) -> None:
    if now == 0 and before != 0:
        cause = "The last worker has left" if before else "There is no worker yet"
        words = f"{cause}. Waiting for a worker to join {settings.scheduler}"
        say(f"{words}; if you stop this run, its finished trials are kept.")
    elif now and before == 0:
        say("A worker has joined.")


def _outcome(future: "Future") -> Outcome:
    try:
        return future.result()
    except CancelledError:
        raise
    except Exception as error:  # such as a trial that killed every worker that it was given
        return f"{type(error).__name__}: {error}"
    finally:
        future.release()


def _on_worker(
    trial: Trial, context: Context, checksums: dict[str, str | None], code: str, require_card: bool
) -> Outcome:
    """Run a trial on a worker, and return its outcome.

    The worker reads its own REFOLD_DATA, if it has one. Its code and data must be the caller's.
    """
    from distributed import get_worker

    worker = get_worker()
    data_dir = Path(folder) if (folder := os.environ.get("REFOLD_DATA")) else context.data_dir
    cache_dir = Path(worker.local_directory) / "refold-cache"
    try:
        if provenance.code_digest() != code:
            raise UserError("it has another version of Refold; install this one and restart it")
        sources.locate(trial.config.sources(), data_dir)
        if sources.identity(trial.config.sources(), data_dir) != checksums:
            raise UserError(f"its data in {data_dir} differs from yours")
        with _ONE_AT_A_TIME, claimed(context.device, require_card) as device:
            context = replace(context, data_dir=data_dir, device=device, cache_dir=cache_dir)
            outcome = attempt(trial, context) if context.seconds_left() > 0 else None
    except UserError as error:
        return f"worker {worker.address}: {error}"
    return with_provenance(outcome, provenance.of_the_code())


@contextmanager
def claimed(device: str, require_card: bool = False) -> Iterator[str]:
    """Yield "cpu", or lock and yield the first working GPU that no other local worker is using."""
    if available_device(device, require_card=require_card) == "cpu":
        yield "cpu"
        return
    while True:
        for card in usable_cards() if device in ("auto", "cuda") else [device]:
            name = f"refold-gpu-{torch.cuda.get_device_properties(card).uuid}.lock"
            lock = FileLock(Path(gettempdir()) / name, timeout=0, mode=0o666)
            try:
                lock.acquire()
            except Timeout:
                continue
            try:
                yield card
            finally:
                torch.cuda.empty_cache()
                lock.release()
            return
        time.sleep(0.2)
