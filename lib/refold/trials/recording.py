"""Add results to the repository's recorded ones."""

from dataclasses import replace

from refold.experiments.trial import Trial
from refold.project import UserError
from refold.trials import provenance
from refold.trials.runner import run_trials
from refold.trials.settings import Settings
from refold.trials.store import Result


def record(trials: list[Trial], settings: Settings) -> list[Result]:
    """Run those of `trials` that are not recorded yet. Never reuses a user's own results."""
    if not provenance.code_state()["clean"]:
        raise UserError("results are recorded only from a clean commit; commit your changes first")
    return run_trials(trials, replace(settings, results_dir=settings.recorded_dir))
