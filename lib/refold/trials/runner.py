"""Load the trials that are stored, and run the rest."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout

from refold.datasets import sources
from refold.files import UserError, check_folders, remove_partial_files, remove_partial_files_of
from refold.messages import say, with_progress
from refold.trials import migration, provenance, store
from refold.trials.estimate import Progress
from refold.trials.execution import Outcome, run_locally, with_provenance
from refold.trials.identity import Identity
from refold.trials.settings import Settings
from refold.trials.store import Result
from refold.trials.trial import Context, Trial

Results = dict[Trial, Result]


def recorded(trials: list[Trial], folder: Path) -> Results:
    """Return the results that a folder of the repository holds for those trials.

    They were computed on the book's copy of the data, whichever copy the user has.
    """
    return store.find({trial: Identity.of(trial, None) for trial in trials}, folder, "recorded")


def stored(trials: list[Trial], settings: Settings) -> Results:
    """Return the stored results of those trials on the user's data, without running any.

    A result in the output folder is preferred to a recorded one.
    """
    wanted = {trial: Identity.of(trial, settings.data_dir) for trial in trials}
    found = store.find(wanted, settings.recorded_dir, "recorded")
    if settings.results_dir != settings.recorded_dir:
        own = migration.find(trials, settings.results_dir, settings.data_dir)
        own |= store.find(wanted, settings.results_dir, "resumed")
        for trial, result in own.items():
            is_new = result.identity.key in settings.just_computed
            found[trial] = replace(result, origin="computed") if is_new else result
    return found


def reusable(trials: list[Trial], settings: Settings) -> Results:
    """Return the stored results that a run with these settings need not compute again."""
    if settings.fresh:
        return {}
    left = set(pending(trials, settings) if settings.resume_fresh else ())
    return stored([trial for trial in trials if trial not in left], settings)


def mark_pending(trials: list[Trial], settings: Settings) -> None:
    """Note in the output folder that these trials must be computed again.

    Each gets an empty file, which is removed once its new result is stored.
    """
    for trial in trials:
        path = _pending_path(Identity.of(trial, settings.data_dir), settings)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def pending(trials: list[Trial], settings: Settings) -> list[Trial]:
    """Return those of the trials that a fresh run set out to compute, and did not finish."""
    if not any(settings.results_dir.glob("*/*.pending")):
        return []
    identities = {trial: Identity.of(trial, settings.data_dir) for trial in trials}
    return [trial for trial in trials if _pending_path(identities[trial], settings).exists()]


def _pending_path(identity: Identity, settings: Settings) -> Path:
    return identity.path(settings.results_dir).with_suffix(".pending")


def announce(trials: list[Trial], settings: Settings) -> Progress:
    """Check that these trials have their data and a place for their results, and say how long
    they should take. Return the object that counts them as they finish."""
    require_data(trials, settings)
    check_folders(settings.results_dir, settings.checkpoint_dir, settings.cache_dir)
    progress = Progress(trials, settings)
    say(f"To run: {progress.described()}.")
    return progress


def run_trials(
    trials: list[Trial],
    settings: Settings,
    chapters: Mapping[str, list[Trial]] | None = None,
    progress: Progress | None = None,
) -> Results:
    """Return the trials' results in order, and compute those that are not stored.

    Each new result is stored as soon as its trial ends. A trial that the deadline cut off has no
    entry. If `chapters` gives each chapter's trials, a line says when a chapter is complete. A
    command that calls this more than once can `announce` all its trials first, and pass `progress`.
    """
    for folder in (settings.results_dir, settings.checkpoint_dir, settings.cache_dir):
        remove_partial_files(folder)
    results = reusable(trials, settings)
    if missing := [trial for trial in dict.fromkeys(trials) if trial not in results]:
        progress = progress or announce(missing, settings)
        if settings.fresh:
            mark_pending(missing, settings)
        results |= _computed(missing, settings, chapters or {}, progress)
    return {trial: results[trial] for trial in trials if trial in results}


def _computed(
    trials: list[Trial], settings: Settings, chapters: Mapping[str, list[Trial]], progress: Progress
) -> Results:
    """Run the trials, and store and return their results.

    If a trial fails, the others still run, and a UserError is raised at the end.
    """
    identities = {trial: identity_to_run(trial, settings) for trial in trials}
    results: Results = {}
    failures = []
    with _checkpoints(identities, settings) as checkpoints:
        outcomes = _outcomes(identities, checkpoints, settings)
        counted = with_progress(
            outcomes, progress.total, "trials", progress.done, progress.time_left
        )
        for trial, outcome in counted:
            progress.finish(trial, outcome[1]["seconds"] if isinstance(outcome, tuple) else None)
            if outcome is None:
                continue
            if isinstance(outcome, str):
                failures.append(f"{trial.config} with seed {trial.seed}: {outcome}")
                continue
            results[trial] = Result(identities[trial], *outcome)
            store.write(results[trial], settings.results_dir)
            _pending_path(identities[trial], settings).unlink(missing_ok=True)
            if trial in checkpoints:
                _discard(checkpoints[trial])
            for name, planned in chapters.items():
                if trial in planned and all(t in results or t not in identities for t in planned):
                    say(f"{name}: its trials are done")
    if failures:
        raise UserError(
            f"{len(failures)} of {len(trials)} trials failed; those that finished are stored. "
            f"The first was {failures[0]}"
        )
    return results


def _outcomes(
    identities: dict[Trial, Identity], checkpoints: dict[Trial, Path], settings: Settings
) -> Iterator[tuple[Trial, Outcome]]:
    """Run the trials on the cluster or on this machine, and yield each outcome as it arrives."""
    if settings.scheduler:
        from refold.trials.cluster import run_on_cluster  # here, since it needs torch

        yield from run_on_cluster(list(identities), settings)
        return
    code, device = provenance.of_the_code(), settings.chosen_device
    shared = Context(
        settings.data_dir, device, cache_dir=settings.cache_dir, deadline=settings.deadline
    )
    contexts = {
        trial: replace(
            shared,
            checkpoint=checkpoints.get(trial),
            data_in_file_order=identity != Identity.of(trial, settings.data_dir),
        )
        for trial, identity in identities.items()
    }
    for trial, outcome in run_locally(contexts):
        yield trial, with_provenance(outcome, code)


@contextmanager
def _checkpoints(
    identities: dict[Trial, Identity], settings: Settings
) -> Iterator[dict[Trial, Path]]:
    """Yield the path of each trial's checkpoint, and hold a lock on their folder meanwhile.

    If another run holds the lock, no trial gets a path. A fresh run discards old checkpoints.
    """
    settings.checkpoint_dir.mkdir(parents=True, exist_ok=True)
    lock, paths = FileLock(settings.checkpoint_dir / ".refold.lock", timeout=0), {}
    try:
        lock.acquire()
        for trial, identity in identities.items():
            paths[trial] = checkpoint_path(identity, settings)
            if settings.fresh:
                _discard(paths[trial])
    except Timeout:
        say("Another run is using this output folder, so this one keeps no checkpoints.")
    try:
        yield paths
    finally:
        lock.release()


def identity_to_run(trial: Trial, settings: Settings) -> Identity:
    """Return the identity under which a trial runs now.

    A checkpoint that is keyed by its data files' bytes numbers the rows in the order of those
    files. Its trial therefore finishes in that order, and under that key.
    """
    identity = Identity.of(trial, settings.data_dir)
    has_begun = checkpoint_path(identity, settings).exists()
    if has_begun or settings.scheduler or _pending_path(identity, settings).exists():
        return identity
    by_bytes = migration.identity_by_bytes(trial, settings.data_dir)
    return by_bytes if checkpoint_path(by_bytes, settings).exists() else identity


def checkpoint_path(identity: Identity, settings: Settings) -> Path:
    """Return the file in which an unfinished trial keeps its state."""
    return identity.path(settings.checkpoint_dir).with_suffix(".safetensors")


def _discard(checkpoint: Path) -> None:
    """Remove a checkpoint, and any half-written copy of it that a killed run left."""
    checkpoint.unlink(missing_ok=True)
    remove_partial_files_of(checkpoint)


def require_data(trials: list[Trial], settings: Settings) -> None:
    """Raise an error that says how to get the data, if any of these trials lacks its files."""
    names = dict.fromkeys(name for trial in trials for name in trial.config.sources())
    sources.locate(tuple(names), settings.data_dir)
