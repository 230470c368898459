"""Add results to the repository's recorded ones."""

from dataclasses import replace

from refold.experiments.catalog import PLANS
from refold.experiments.trial import Trial, trials_of
from refold.project import INSTALLED, UserError
from refold.trials import provenance
from refold.trials.runner import run_trials
from refold.trials.settings import Settings
from refold.trials.store import Result


def record(trials: list[Trial], settings: Settings) -> list[Result]:
    """Run those of `trials` that are not recorded yet. Never reuses a user's own results."""
    if INSTALLED:
        raise UserError(
            "results are recorded in a clone of the repository, not in an installed copy"
        )
    code = provenance.code_state()
    if not code["clean"]:
        raise UserError("results are recorded only from a clean commit; commit your changes first")
    own_checkpoints = settings.checkpoint_dir / code["commit"]  # never resume other code's work
    return run_trials(
        trials, replace(settings, results_dir=settings.recorded_dir, checkpoint_dir=own_checkpoints)
    )


def record_chapters(chapters: list[str], settings: Settings) -> list[Result]:
    if unknown := [name for name in chapters if name not in PLANS]:
        raise UserError(f"no chapter {unknown[0]!r} has trials; choose from {', '.join(PLANS)}")
    plans = [PLANS[name](settings.profile) for name in chapters or PLANS]
    return record([trial for plan in plans for trial in trials_of(plan)], settings)
