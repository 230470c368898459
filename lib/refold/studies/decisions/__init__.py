"""The trials that compare `FoldedClassifier` with its baselines on three real tasks."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any, get_args

from pydantic import PositiveInt

from refold.studies.decisions.config import DecisionConfig, Learner, Method
from refold.studies.decisions.experiment import EXPERIMENT
from refold.studies.decisions.tasks import TaskName
from refold.trials.config import Config
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

_MORE_TREES = 4  # times as many, for the control
_FOLDS: tuple[Method, ...] = ("folded", "vertex")
_RIVALS: tuple[Method, ...] = (
    "unfolded",
    "uncalibrated",
    "best_action",
    "centred_ward",
    "regression",
    "constant",
)
_AVERAGES: tuple[Method, ...] = ("regret_sets", "random_sets")
_QUANTILES: dict[Learner, tuple[Method, ...]] = {
    "linear": ("residual_quantiles", "quantile_regression"),
    "trees": ("residual_quantiles",),
    "boosting": ("residual_quantiles",),
}


@dataclass(frozen=True)
class Parameters(Config):
    seeds: PositiveInt | None = None  # None leaves a value to the profile
    task_names: tuple[TaskName, ...] | None = None
    train_sizes: tuple[PositiveInt, ...] | None = None
    learners: tuple[Learner, ...] | None = None


def _rivals(learner: Learner) -> tuple[Method, ...]:
    return (*_RIVALS, "spo_plus") if learner == "linear" else _RIVALS


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the trials by part. The paper has no such experiment, so "paper" is "standard"."""
    quick = profile == "quick"
    names = chosen.task_names or (("cards",) if quick else ("bikes", "requests", "pictures"))
    sizes = sorted(set(chosen.train_sizes or ((60, 180) if quick else (200, 450, 1_000))))
    seeds = chosen.seeds or (2 if quick else 8)
    learners = chosen.learners or get_args(Learner)
    cells = [
        DecisionConfig(task, learner, size, _FOLDS)
        for task, learner, size in product(names, learners, sizes)
    ]
    if not chosen.learners:  # boosting is slow on the other tasks' many features
        cells = [cell for cell in cells if cell.learner != "boosting" or cell.task == "bikes"]
    if quick:
        small: dict[str, Any] = {"n_trees": 4, "n_rounds": 4, "cv_folds": 2, "n_pilot": 60}
        cells = [replace(cell, **small, is_tuned=False) for cell in cells]
    middle = [cell for cell in cells if cell.n_train == sizes[len(sizes) // 2]]
    # An average of forests has more trees than one forest, which could be all of its advantage.
    larger = [
        replace(cell, methods=("unfolded", "best_action"), n_trees=_MORE_TREES * cell.n_trees)
        for cell in middle
        if cell.learner == "trees"
    ]
    averaged = [cell for cell in middle if cell.learner != "boosting"]
    ordered = [cell for cell in cells if cell.task in ("bikes", "cards")]
    configs = {
        "folds": cells,
        "rivals": [replace(cell, methods=_rivals(cell.learner)) for cell in cells],
        "more_trees": larger,
        "averages": [replace(cell, methods=_AVERAGES) for cell in averaged],
        "quantiles": [replace(cell, methods=_QUANTILES[cell.learner]) for cell in ordered],
    }
    return {part: over_seeds(EXPERIMENT, group, seeds) for part, group in configs.items()}


_TINY = DecisionConfig(
    "cards", "linear", 150, _FOLDS + _rivals("linear"), n_pilot=60, is_tuned=False
)
_CHECKS = [
    _TINY,
    replace(_TINY, learner="trees", methods=_FOLDS + _RIVALS, n_trees=5),
    replace(_TINY, learner="boosting", methods=("best_action", "regression"), n_rounds=3),
    replace(_TINY, methods=("centred_ward", "regression"), is_tuned=True),
    replace(_TINY, methods=_AVERAGES + _QUANTILES["linear"]),
]

STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[Trial(EXPERIMENT, config, 0) for config in _CHECKS],
    is_headline=lambda part, config: part in ("folds", "rivals"),
    compared=("task", "learner", "n_train", "methods", "n_trees"),
)
