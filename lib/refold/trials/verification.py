"""Check the recorded results: every file for damage, and a sample by running it again."""

import math
from collections import defaultdict
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from refold.experiments import catalog
from refold.experiments.trial import Context, Trial
from refold.trials import store
from refold.trials.execution import run_locally
from refold.trials.runner import require_data
from refold.trials.settings import Settings
from refold.trials.store import Identity, Result

TOLERANCE = 1e-4  # relative, for whatever is not a training run
TRAINING_TOLERANCE = 0.05  # relative, for the first epochs: processors round differently
_NEGLIGIBLE = 1e-9
_LONGEST_SAMPLED = 90.0  # recorded seconds


@dataclass(frozen=True)
class Finding:
    path: Path
    status: str  # "ok", "failed", or "skipped"
    detail: str


def verify(
    settings: Settings, per_group: int = 2, seed: int = 0, full: bool = False
) -> list[Finding]:
    """Rerun `per_group` trials of each experiment on each data set.

    Training runs stop after their first epochs unless `full`, which only the hardware and
    versions behind a result can be expected to pass.
    """
    findings, groups = [], defaultdict(list)
    experiments = catalog.experiments()
    for path in sorted(settings.recorded_dir.glob("*/*.json")):
        try:
            result = store.read(path, "recorded")
        except store.DamagedResult as error:
            findings.append(Finding(path, "failed", str(error)))
            continue
        experiment = experiments.get(result.identity.experiment)
        if experiment is None or experiment.version != result.identity.experiment_version:
            findings.append(Finding(path, "failed", "this version of its experiment is gone"))
        elif not result.provenance["clean"]:
            findings.append(Finding(path, "failed", "it was not made from a clean commit"))
        elif not experiment.timed:
            trial = Trial(experiment, experiment.config(**result.config), result.identity.seed)
            groups[experiment.name, trial.config.sources()].append((trial, result))

    rng = np.random.default_rng(seed)
    drawn = [_drawn(group, per_group, full, rng) for group in groups.values()]
    # Groups take turns, so a group's first trial has cached its features or views for the second.
    sample = dict(pair for turn in zip_longest(*drawn) for pair in turn if pair)
    if settings.data_dir is not None:
        require_data(list(sample), settings)
    runnable = []
    for trial, result in sample.items():
        path = result.identity.path(settings.recorded_dir)
        if trial.config.sources() and settings.data_dir is None:
            findings.append(Finding(path, "skipped", "it needs --data"))
        elif Identity.of(trial, settings.data_dir) != result.identity:
            findings.append(
                Finding(path, "skipped", "your data is another copy than it was run on")
            )
        else:
            runnable.append(trial)
    context = Context(settings.data_dir, "cpu", not full, settings.cache_dir)
    outcomes = run_locally(dict.fromkeys(runnable, context))
    for trial, outcome in tqdm(outcomes, "trials", len(runnable), unit="trial", mininterval=2):
        recorded = sample[trial]
        drift = [outcome] if isinstance(outcome, str) else differences(recorded.metrics, outcome[0])
        status, detail = ("failed", "; ".join(drift[:3])) if drift else ("ok", "reproduced")
        findings.append(Finding(recorded.identity.path(settings.recorded_dir), status, detail))
    return findings


def _drawn(
    group: list[tuple[Trial, Result]], count: int, full: bool, rng: np.random.Generator
) -> list[tuple[Trial, Result]]:
    """A random few, from those that are quick to run as far as there are enough."""
    shuffled = [group[k] for k in rng.permutation(len(group))]
    shuffled.sort(key=lambda pair: pair[1].provenance["seconds"] > _LONGEST_SAMPLED)
    first, *others = shuffled[:count]
    return [first, *(pair for pair in others if full or not _slow_to_verify(pair[1]))]


def _slow_to_verify(result: Result) -> bool:
    return result.provenance["seconds"] > _LONGEST_SAMPLED and "prefix" not in result.metrics


def differences(
    recorded: Any, rerun: Any, where: str = "", tolerance: float = TOLERANCE
) -> list[str]:
    """Each value of `rerun` that the recorded one does not match."""
    if isinstance(rerun, dict) and isinstance(recorded, dict):
        return [
            difference
            for name, value in rerun.items()
            if name != "timings"
            for difference in differences(
                recorded.get(name, "nothing"),
                value,
                f"{where}.{name}".lstrip("."),
                TRAINING_TOLERANCE if name == "prefix" else tolerance,
            )
        ]
    if isinstance(rerun, list) and isinstance(recorded, list) and len(rerun) == len(recorded):
        return [
            difference
            for k, (old, new) in enumerate(zip(recorded, rerun, strict=True))
            for difference in differences(old, new, f"{where}[{k}]", tolerance)
        ]
    if isinstance(rerun, float) and isinstance(recorded, float):
        same = math.isclose(recorded, rerun, rel_tol=tolerance, abs_tol=_NEGLIGIBLE)
    else:
        same = recorded == rerun
    return [] if same else [f"{where} was recorded as {recorded!r:.40} and is now {rerun!r:.40}"]
