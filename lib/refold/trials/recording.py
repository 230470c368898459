"""Run trials here, and add their results to the repository's recorded ones."""

from dataclasses import replace

from refold.files import UserError
from refold.trials import provenance
from refold.trials.runner import Results, run_trials
from refold.trials.settings import Settings
from refold.trials.trial import Trial


def record(trials: list[Trial], settings: Settings) -> Results:
    """Run those of `trials` that are not recorded yet. Never reuses a user's own results."""
    provenance.require_a_clone()
    code = provenance.code_state()
    if not code["clean"]:
        raise UserError("results are recorded only from a clean commit; commit your changes first")
    checkpoints = settings.checkpoint_dir / code["commit"]  # never resume other code's work
    return run_trials(
        trials, replace(settings, results_dir=settings.recorded_dir, checkpoint_dir=checkpoints)
    )


def record_checks(checks: list[Trial], settings: Settings) -> Results:
    """Record the tiny trials on this machine's CPU, where `refold verify` will run them too."""
    return record(
        checks, replace(settings, recorded_dir=settings.checks_dir, device="cpu", scheduler=None)
    )
