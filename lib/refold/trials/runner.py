"""Load the trials that are stored, and run the rest in parallel on the local cores."""

import sys
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import torch
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from refold.datasets import sources
from refold.experiments.trial import Context, Metrics, Plan, Trial, trials_of
from refold.project import UserError
from refold.trials import provenance, store
from refold.trials.settings import Settings
from refold.trials.store import Identity, Result, Study

Outcome = tuple[Metrics, float] | str  # metrics and seconds, or why the trial failed


def stored(trial: Trial, settings: Settings) -> Result | None:
    """The user's own result if there is one, else the recorded one."""
    identity = Identity.of(trial, settings.data_dir)
    for folder in (settings.results_dir, settings.recorded_dir):
        if (path := identity.path(folder)).exists():
            try:
                return store.read(
                    path, "recorded" if folder == settings.recorded_dir else "resumed"
                )
            except store.DamagedResult as error:
                print(f"Ignoring a result: {error}", file=sys.stderr)
    return None


def run_trials(trials: list[Trial], settings: Settings) -> list[Result]:
    """A result for each distinct trial, in order. Each is stored as soon as it ends."""
    results = {trial: None if settings.fresh else stored(trial, settings) for trial in trials}
    missing = [trial for trial, result in results.items() if result is None]
    if missing:
        require_data(missing, settings)
        origin = provenance.code_state() | provenance.environment(settings.device)
        identities = {trial: Identity.of(trial, settings.data_dir) for trial in missing}
        shared = Context(settings.data_dir, settings.device, cache_dir=settings.cache_dir)
        checkpoints = {
            trial: identity.path(settings.checkpoint_dir).with_suffix(".safetensors")
            for trial, identity in identities.items()
        }
        if settings.fresh:
            for path in checkpoints.values():
                _discard(path)
        failures = []
        for trial, outcome in compute(missing, shared, checkpoints):
            if isinstance(outcome, str):
                failures.append(f"{trial.config} with seed {trial.seed}: {outcome}")
                continue
            metrics, seconds = outcome
            ended = {"seconds": round(seconds, 2), "date": datetime.now(UTC).date().isoformat()}
            results[trial] = result = Result(identities[trial], metrics, origin | ended)
            store.write(result, settings.results_dir)
            _discard(checkpoints[trial])
        if failures:
            raise UserError(
                f"{len(failures)} of {len(missing)} trials failed; the others are stored. "
                f"The first was {failures[0]}"
            )
    return [result for result in results.values() if result is not None]


def _discard(checkpoint: Path) -> None:
    """Remove it, and what a killed run left half written."""
    for path in checkpoint.parent.glob(f"{checkpoint.stem}.*"):
        path.unlink(missing_ok=True)


def run_plan(plan: Plan, settings: Settings) -> Study:
    trials = trials_of(plan)
    results = dict(zip(trials, run_trials(trials, settings), strict=True))
    return {part: [results[trial] for trial in wanted] for part, wanted in plan.items()}


def stored_plan(plan: Plan, settings: Settings) -> Study:
    """Run nothing. A part of the plan is empty unless all its trials are stored."""
    found = {part: [stored(trial, settings) for trial in wanted] for part, wanted in plan.items()}
    return {
        part: [r for r in results if r] if all(results) else [] for part, results in found.items()
    }


def require_data(trials: list[Trial], settings: Settings) -> None:
    names = dict.fromkeys(name for trial in trials for name in trial.config.sources())
    sources.locate(tuple(names), settings.data_dir)


def compute(
    trials: list[Trial], context: Context, checkpoints: dict[Trial, Path]
) -> Iterator[tuple[Trial, Outcome]]:
    """Yield each trial as it ends. Timed trials go last and alone, and a GPU takes one at once."""
    cores = cpu_count() if context.device == "cpu" else 1
    with tqdm(total=len(trials), desc="trials", unit="trial", mininterval=2) as progress:
        for timed, workers in ((False, cores), (True, 1)):
            batch = [trial for trial in trials if trial.experiment.timed == timed]
            pool = Parallel(
                max(1, min(workers, len(batch))), return_as="generator_unordered", batch_size=1
            )
            jobs = (
                delayed(_attempt)(k, trial, replace(context, checkpoint=checkpoints.get(trial)))
                for k, trial in enumerate(batch)
            )
            for k, outcome in pool(jobs):
                progress.update()
                yield batch[k], outcome


def _attempt(k: int, trial: Trial, context: Context) -> tuple[int, Outcome]:
    """Run on one thread, so that the result does not depend on the number of cores."""
    threads, start = torch.get_num_threads(), time.perf_counter()
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1):
            metrics = trial.experiment.run(trial.config, trial.seed, context)
        return k, (metrics, time.perf_counter() - start)
    except UserError as error:
        return k, str(error)
    except Exception:
        return k, traceback.format_exc()
    finally:
        torch.set_num_threads(threads)
