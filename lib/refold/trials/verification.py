"""Check the recorded results: every file for damage, every method by a tiny trial from end to
end, and a sample of the real trials by running them again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np

from refold.datasets import sources
from refold.messages import with_progress
from refold.trials import comparison, store
from refold.trials.execution import run_locally
from refold.trials.identity import Identity
from refold.trials.runner import Results, recorded
from refold.trials.settings import Settings
from refold.trials.store import Result
from refold.trials.study import Study
from refold.trials.trial import Context, Profile, Trial, trials_of

_LONGEST_SAMPLED = 90.0  # seconds; the sample prefers trials that were recorded as faster
_OTHER_DATA = (
    "your data differs from the copy that it was run on, so it can only repeat within its "
    "intervals; `refold compare --fresh --check` judges that"
)


@dataclass(frozen=True)
class Finding:
    path: Path
    status: str  # "ok", "failed", or "skipped"
    detail: str


def verify(
    studies: Sequence[Study],
    settings: Settings,
    per_group: int = 2,
    seed: int = 0,
    full: bool = False,
    others: Sequence[Study] = (),
) -> list[Finding]:
    """Check the studies' recorded files, tiny trials and a sample of trials; return the findings.

    The sample holds `per_group` trials of each experiment on each data set. Its training runs stop
    after their first epochs unless `full`, which only the hardware and versions behind a result can
    be expected to pass. `others` are the studies that are left out.
    """
    findings = _file_faults(studies, others, settings.recorded_dir)
    findings += rerun_checks([trial for study in studies for trial in study.checks], settings)
    return findings + rerun_sample(_planned(studies, "standard"), settings, per_group, seed, full)


def _planned(studies: Sequence[Study], *profiles: Profile) -> list[Trial]:
    return [t for study in studies for profile in profiles for t in trials_of(study.plan(profile))]


def _file_faults(studies: Sequence[Study], others: Sequence[Study], folder: Path) -> list[Finding]:
    chosen, left_out = (_planned(group, "standard", "paper") for group in (studies, others))
    experiments = {trial.experiment.name for trial in chosen}
    planned = [trial for trial in chosen + left_out if trial.experiment.name in experiments]
    faults, keys = [], {result.identity.key for result in recorded(planned, folder).values()}
    for path in store.result_files(folder):
        if others and path.parent.name not in experiments:
            continue
        try:
            result = store.read(path, "recorded")
        except store.DamagedResult as error:
            faults.append(Finding(path, "failed", str(error)))
            continue
        if result.identity.key not in keys:
            faults.append(Finding(path, "failed", "it is stale: no study has this trial now"))
        elif not result.provenance["clean"]:
            faults.append(Finding(path, "failed", "it was not made from a clean commit"))
    return faults


def rerun_checks(checks: list[Trial], settings: Settings) -> list[Finding]:
    """Run tiny trials to their end, and compare all their metrics with the recorded ones."""
    results = recorded(checks, settings.checks_dir)
    unrecorded = [
        Finding(Identity.of(trial, None).path(settings.checks_dir), "failed", "it is not recorded")
        for trial in checks
        if trial not in results
    ]
    # With no cache folder, since a cached view could hide a change in the code that made it.
    return unrecorded + _rerun(results, settings.checks_dir, Context(), are_checks=True)


def _sample(results: Results, count: int, full: bool, rng: np.random.Generator) -> Results:
    groups = defaultdict(list)
    for trial, result in sorted(results.items(), key=lambda pair: pair[1].identity.key):
        groups[trial.experiment.name, trial.config.sources()].append((trial, result))
    drawn = [_drawn(groups[name], count, full, rng) for name in sorted(groups)]
    # Groups take turns, so a group's first trial has cached its features or views for the second.
    return dict(pair for turn in zip_longest(*drawn) for pair in turn if pair)


def _drawn(
    group: list[tuple[Trial, Result]], count: int, full: bool, rng: np.random.Generator
) -> list[tuple[Trial, Result]]:
    """Return up to `count` random trials of a group, preferring those that are quick to run."""
    shuffled = [group[k] for k in rng.permutation(len(group))]
    shuffled.sort(key=lambda pair: pair[1].provenance["seconds"] > _LONGEST_SAMPLED)
    first, *others = shuffled[:count]
    return [first, *(pair for pair in others if full or not _slow_to_verify(pair[1]))]


def _slow_to_verify(result: Result) -> bool:
    return result.provenance["seconds"] > _LONGEST_SAMPLED and "prefix" not in result.metrics


def rerun_sample(
    trials: list[Trial], settings: Settings, per_group: int, seed: int = 0, full: bool = False
) -> list[Finding]:
    """Run a sample of those recorded trials again, as `verify` describes, and compare them.

    A trial that cannot be verified here is listed as skipped, with the reason.
    """
    untimed = recorded([t for t in trials if not t.experiment.timed], settings.recorded_dir)
    sample = _sample(untimed, per_group, full, np.random.default_rng(seed))
    skipped, runnable = [], {}
    for trial, result in sample.items():
        path = result.identity.path(settings.recorded_dir)
        if lacking := sources.missing(trial.config.sources(), settings.data_dir):
            detail = f"it needs {' and '.join(lacking)}; see `refold data`"
            skipped.append(Finding(path, "skipped", detail))
        elif Identity.of(trial, settings.data_dir).data != result.identity.data:
            skipped.append(Finding(path, "skipped", _OTHER_DATA))
        elif trial.experiment.trains and not (full or trial.experiment.stops_early):
            skipped.append(Finding(path, "skipped", "it cannot stop early, so it needs --full"))
        else:
            runnable[trial] = result
    context = Context(settings.data_dir, prefix_only=not full, cache_dir=settings.cache_dir)
    return skipped + _rerun(runnable, settings.recorded_dir, context, are_checks=False)


def _rerun(results: Results, folder: Path, context: Context, are_checks: bool) -> list[Finding]:
    findings, title = [], "tiny trials" if are_checks else "recorded trials"
    outcomes = run_locally(dict.fromkeys(results, context))
    for trial, outcome in with_progress(outcomes, len(results), title):
        result = results[trial]
        if not isinstance(outcome, tuple):
            drift = [str(outcome)]
        elif are_checks:
            drift = comparison.whole_trial_differences(trial.experiment, result.metrics, outcome[0])
        else:
            drift = comparison.differences(result.metrics, outcome[0])
            if not (context.prefix_only and trial.experiment.trains):
                drift += comparison.lost_metrics(result.metrics, outcome[0])
        status, detail = ("failed", "; ".join(drift[:3])) if drift else ("ok", "reproduced")
        findings.append(Finding(result.identity.path(folder), status, detail))
    return findings
