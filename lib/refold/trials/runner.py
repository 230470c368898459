"""Load the trials that are stored, and run the rest."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from refold.datasets import sources
from refold.experiments.trial import Context, Plan, Trial, trials_of
from refold.project import UserError
from refold.trials import estimate, provenance, store
from refold.trials.cluster import run_on_cluster
from refold.trials.execution import Outcome, run_locally
from refold.trials.settings import Settings, available_device
from refold.trials.store import Identity, Result, Study


def stored(trial: Trial, settings: Settings) -> Result | None:
    """The user's own result if there is one, else the recorded one."""
    identity = Identity.of(trial, settings.data_dir)
    own = "computed" if identity.key in settings.just_computed else "resumed"
    for folder in (settings.results_dir, settings.recorded_dir):
        if (path := identity.path(folder)).exists():
            try:
                return store.read(path, "recorded" if folder == settings.recorded_dir else own)
            except store.DamagedResult as error:
                print(f"Ignoring a result: {error}", file=sys.stderr)
    return None


def run_trials(trials: list[Trial], settings: Settings) -> list[Result]:
    """A result for each distinct trial, in order. Each is stored as soon as it ends."""
    results = {trial: None if settings.fresh else stored(trial, settings) for trial in trials}
    if missing := [trial for trial, result in results.items() if result is None]:
        require_data(missing, settings)
        print(estimate.announcement(missing, settings), file=sys.stderr)
        results |= _computed(missing, settings)
    return [result for result in results.values() if result is not None]


def _computed(trials: list[Trial], settings: Settings) -> dict[Trial, Result]:
    identities = {trial: Identity.of(trial, settings.data_dir) for trial in trials}
    results, failures = {}, []
    with _checkpoints(identities, settings) as checkpoints:
        outcomes = _outcomes(trials, checkpoints, settings)
        for trial, outcome in tqdm(outcomes, "trials", len(trials), unit="trial", mininterval=2):
            if isinstance(outcome, str):
                failures.append(f"{trial.config} with seed {trial.seed}: {outcome}")
                continue
            results[trial] = Result(identities[trial], *outcome)
            store.write(results[trial], settings.results_dir)
            if trial in checkpoints:
                _discard(checkpoints[trial])
    if failures:
        raise UserError(
            f"{len(failures)} of {len(trials)} trials failed; the others are stored. "
            f"The first was {failures[0]}"
        )
    return results


def _outcomes(
    trials: list[Trial], checkpoints: dict[Trial, Path], settings: Settings
) -> Iterator[tuple[Trial, Outcome]]:
    """Timed trials stay here even with a scheduler, since they need a machine to themselves."""
    if remote := [trial for trial in trials if settings.scheduler and not trial.experiment.timed]:
        yield from run_on_cluster(remote, settings)
    if local := [trial for trial in trials if not settings.scheduler or trial.experiment.timed]:
        device = available_device(settings.device)
        origin = provenance.origin(device)
        contexts = {
            trial: Context(
                settings.data_dir, device, False, settings.cache_dir, checkpoints.get(trial)
            )
            for trial in local
        }
        for trial, outcome in run_locally(contexts):
            yield trial, outcome if isinstance(outcome, str) else (outcome[0], origin | outcome[1])


@contextmanager
def _checkpoints(
    identities: dict[Trial, Identity], settings: Settings
) -> Iterator[dict[Trial, Path]]:
    """Where each trial keeps its state. Of runs into one folder, only the first does."""
    settings.checkpoint_dir.mkdir(parents=True, exist_ok=True)
    lock, paths = FileLock(settings.checkpoint_dir / ".lock", timeout=0), {}
    try:
        lock.acquire()
        for trial, identity in identities.items():
            paths[trial] = identity.path(settings.checkpoint_dir).with_suffix(".safetensors")
            if settings.fresh:
                _discard(paths[trial])
    except Timeout:
        print(
            "Another run is using this output folder, so this one keeps no checkpoints.",
            file=sys.stderr,
        )
    try:
        yield paths
    finally:
        lock.release()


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
