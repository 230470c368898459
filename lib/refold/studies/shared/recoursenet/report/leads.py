"""The paired differences in accuracy that decide the recourse claims."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.verdicts import Measurement
from refold.studies.shared.recoursenet.report.selection import (
    after,
    before,
    described,
    is_validated,
    recommender_curve,
    trigger_curve,
)

_MIDDLE = slice(10, 41, 10)  # 20, 40, 60 and 80% retaken
_VALIDATED = ("validated_constant", "validated_delta")  # the recommenders chosen on validation data

# For each claim on the constructed task, the comparison that it makes there.
CONTROLS = {
    "classifier_wins_its_control": "greedy_beats_full_at_equal_epochs",
    "recommender_wins_its_control": "recommender_beats_constant",
    "trigger_wins_its_control": "trigger_beats_confidence",
}


def recommended(rows: pd.DataFrame, recommender: str) -> np.ndarray:
    """Return the greedy classifier's accuracy by seed when that recommender retakes every view."""
    return recommender_curve(rows, recommender)[:, -1]


def _along_curve(rows: pd.DataFrame, classifier: str, trigger: str) -> np.ndarray:
    return trigger_curve(rows, classifier, trigger)[:, _MIDDLE].mean(axis=1)


def _on_worst_class(rows: pd.DataFrame, recommender: str) -> np.ndarray:
    return values(rows, "accuracy_by_class", method=recommender).min(axis=1)


def _rise(rows: pd.DataFrame, metric: str) -> np.ndarray:
    objective = values(rows, f"joint_objective.{metric}")
    return objective[:, -1] - objective[:, 0]


Leads = dict[str, Callable[[pd.DataFrame], np.ndarray]]  # by claim, from rows to a lead by seed

_ON_EVERY_SEED: Leads = {
    "retaking_helps": lambda r: after(r) - before(r),
    "greedy_beats_full": lambda r: after(r) - after(r, "full"),
    "greedy_gains_without_retakes": lambda r: before(r) - before(r, "full"),
    "recommender_beats_constant": lambda r: after(r) - recommended(r, "constant"),
    "recommender_beats_only_phi": lambda r: after(r) - recommended(r, "only_phi"),
    "validated_recommender_beats_constant": lambda r: (
        recommended(r, "validated_delta") - recommended(r, "validated_constant")
    ),
    "trigger_beats_score": lambda r: (
        _along_curve(r, "greedy", "gain") - _along_curve(r, "full", "confidence")
    ),
    "trigger_beats_confidence": lambda r: (
        _along_curve(r, "greedy", "gain") - _along_curve(r, "greedy", "confidence")
    ),
}
# By the config's field that a seed must have set, since the others do not measure the lead.
_ON_SOME_SEEDS: dict[str, Leads] = {
    "all_classifiers": {
        "greedy_beats_one_shot": lambda r: after(r) - after(r, "one_shot"),
        "greedy_beats_full_at_equal_epochs": lambda r: after(r) - after(r, "full_longer"),
        "one_shot_beats_full": lambda r: after(r, "one_shot") - after(r, "full"),
        "longer_training_helps": lambda r: after(r, "full_longer") - after(r, "full"),
    },
    "validated": {
        "recommender_with_papers_delta_beats_constant": lambda r: (
            recommended(r, "papers_cut") - recommended(r, "constant")
        ),
        "recommender_with_papers_delta_beats_only_phi": lambda r: (
            recommended(r, "papers_cut") - recommended(r, "only_phi")
        ),
    },
    "out_of_fold": {"out_of_fold_targets_help": lambda r: recommended(r, "out_of_fold") - after(r)},
    "by_class_and_epoch": {
        "recommender_lifts_worst_class": lambda r: (
            _on_worst_class(r, "recoursenet") - _on_worst_class(r, "constant")
        ),
        "rounds_raise_objective": lambda r: _rise(r, "by_round"),
        "recommender_raises_objective": lambda r: _rise(r, "by_recommender_epoch"),
    },
}


def lead(rows: pd.DataFrame, claim: str) -> Interval | None:
    """Return the claim's paired difference on one part's rows, or None if no seed measures it."""
    claim = CONTROLS.get(claim, claim)
    for field, leads in _ON_SOME_SEEDS.items():
        if claim in leads:
            able = where(rows, **{field: True})
            return None if able.empty else interval(leads[claim](able))
    return interval(_ON_EVERY_SEED[claim](rows))


def gain_from_retaking(rows: pd.DataFrame, recommender: str) -> Interval:
    seeds = where(rows, method=recommender)["seed"].unique()
    rows = rows[rows["seed"].isin(seeds)]
    return interval(recommended(rows, recommender) - before(rows))


def has_signal(rows: pd.DataFrame) -> bool:
    """Return whether a recommender that was tuned on the validation set beats taking no retake."""
    return any(_signal_gain(rows, recommender).low > 0 for recommender in _VALIDATED)


def _signal_gain(rows: pd.DataFrame, recommender: str) -> Interval:
    """Return what retaking gains on the validation set, or on the test set if only that is kept."""
    if not is_validated(rows):
        return gain_from_retaking(rows, recommender)
    return interval(
        values(rows, f"validation.{recommender}") - values(rows, "validation.no_retake")
    )


def measurements(
    rows: pd.DataFrame, claims: Iterable[str], is_control: bool = False, prefix: str = "recourse"
) -> list[Measurement]:
    """Measure each claim, whose id is PREFIX.CLAIM, on one part's rows. The data's id is that of
    the part, which tells apart the parts that share their meshes."""
    part, data, signal = setting(rows, "part"), described(rows), has_signal(rows)
    return [
        Measurement(f"{prefix}.{claim}", part, data, found, signal, is_control)
        for claim in claims
        if (found := lead(rows, claim))
    ]
