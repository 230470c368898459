"""The results that a rerun is compared with: the recorded ones, or else the user's first run.

A rerun replaces the user's stored results, so their first run is kept in a folder of its own.
"""

from dataclasses import replace
from pathlib import Path

from refold.trials import store
from refold.trials.estimate import Progress
from refold.trials.runner import Results, recorded, run_trials, stored
from refold.trials.settings import Settings
from refold.trials.store import Result
from refold.trials.trial import Trial


def folder(settings: Settings) -> Path:
    """Return the folder that keeps the user's first runs."""
    return settings.results_dir.with_name("baselines")


def find(trials: list[Trial], settings: Settings) -> Results:
    """Return the baselines of these trials. A recorded result counts on any copy of the data."""
    found = recorded(trials, settings.recorded_dir)
    return found | stored([t for t in trials if t not in found], _for_baselines(settings))


def keep(earlier: Results, settings: Settings) -> Results:
    """Make the user's earlier results the baselines of their trials, and return them."""
    for result in earlier.values():
        store.write(result, folder(settings))
    return earlier


def compute(trials: list[Trial], settings: Settings, progress: Progress | None) -> Results:
    """Run trials that have no result at all yet, and keep and return the results as baselines."""
    return run_trials(trials, _for_baselines(settings), progress=progress)


def is_rerun(result: Result, baseline: Result) -> bool:
    """Return whether the user computed `result` again, so that it is not just the record."""
    is_the_record = baseline.origin == "recorded" and result == baseline
    return result.origin == "computed" or (result.origin == "resumed" and not is_the_record)


def _for_baselines(settings: Settings) -> Settings:
    return replace(settings, results_dir=folder(settings), fresh=False)
