"""Accuracies, paired differences, and the measurements that decide the active-learning claims."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import parts, setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.verdicts import Measurement

DATASETS = {"cifar100": "CIFAR-100", "digits": "digits"}
MODELS = {  # by part
    "vits": "small ViTs",
    "unaugmented": "small ViTs, no augmentation",
    "heads": "heads on frozen features",
}
SHARES = {"All classes": 1.0, "Worst 50%": 0.5, "Worst 20%": 0.2}  # of the classes, worst first
PAPER_ACCURACIES = {  # the paper's Table 5.2, in per cent, in the order of SHARES
    "random": (17.6, 6.5, 2.8),
    "worst_1": (30.3, 12.4, 6.1),
    "worst_3": (30.4, 14.3, 7.0),
    "origami": (35.7, 19.4, 10.6),
}
PAPER_GAINS = {  # over random, in points
    method: PAPER_ACCURACIES[method][0] - PAPER_ACCURACIES["random"][0]
    for method in ("worst_1", "origami")
}

# Each claim's baseline, and the share of the classes on which ORIGAMI should beat it.
_COMPARISONS = {
    "beats_random": ("random", 1.0),
    "beats_worst_1": ("worst_1", 1.0),
    "beats_worst_3": ("worst_3", 1.0),
    "lifts_worst_50": ("random", 0.5),
    "lifts_worst_20": ("random", 0.2),
}

_WHOLE_CLASSES = "one small ViT, a quarter of the images (added post hoc)"

Score = Callable[[pd.DataFrame], np.ndarray]  # from one trial a seed to one number a seed


def by_method(frame: pd.DataFrame, part: str) -> dict[str, pd.DataFrame]:
    """Return the rows of one part of the plan, by acquisition strategy."""
    return {str(name): runs for name, runs in where(frame, part=part).groupby("method", sort=False)}


def with_twice_the_labels(frame: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return one ViT's random runs with twice the paper's labels, and those with the paper's."""
    runs = where(frame, part="budgets")
    return where(runs, budget="twice"), where(runs, budget="paper")


def labels_used(runs: pd.DataFrame) -> int:
    return int(values(runs, "labels")[0, -1])


def accuracy(runs: pd.DataFrame, share: float = 1.0) -> np.ndarray:
    """Return each run's mean accuracy on that share of the classes on which it does worst."""
    ranked = np.sort(values(runs, "class_accuracy"), axis=1)
    return ranked[:, : round(share * ranked.shape[1])].mean(axis=1)


def control_accuracy(runs: pd.DataFrame) -> np.ndarray:
    """Return, for each run on whole classes, the accuracy with as many random images instead."""
    return values(runs, "control.class_accuracy").mean(axis=1)


def lead_over_control(runs: pd.DataFrame) -> Interval:
    return interval(accuracy(runs) - control_accuracy(runs))


def rare_accuracy(runs: pd.DataFrame) -> np.ndarray:
    """Return each run's mean accuracy on the classes that were made rare."""
    rare = values(runs, "rare").astype(int)  # each seed has its own
    return np.take_along_axis(values(runs, "class_accuracy"), rare, axis=1).mean(axis=1)


def lead(runs: pd.DataFrame, baseline: pd.DataFrame, score: Score = accuracy) -> Interval:
    """Return the runs' score minus the baseline's, paired over the seeds that the runs have."""
    return interval(score(runs) - score(baseline[baseline["seed"].isin(runs["seed"])]))


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    """Return each claim's measurements. A run that diverged or collapsed decides no claim."""
    data = DATASETS[setting(frame, "data")]
    compared = [
        Measurement(
            f"active_learning.{claim}",
            data_id,
            f"{data}, {set_up}",
            lead(runs, baseline, score),
            has_signal=not any((rows["metric"] == "failure").any() for rows in (runs, baseline)),
            is_ours=data_id == "heads",
        )
        for claim, data_id, set_up, runs, baseline, score in _comparisons(frame)
    ]
    if runs := by_method(frame, "whole_classes"):
        claim, name = "active_learning.whole_sets_beat_as_many_labels", f"{data}, {_WHOLE_CLASSES}"
        compared.append(Measurement(claim, "origami", name, lead_over_control(runs["origami"])))
    return compared


def _comparisons(
    frame: pd.DataFrame,
) -> Iterator[tuple[str, str, str, pd.DataFrame, pd.DataFrame, Score]]:
    """Yield each test's claim, set-up id and name, runs, baseline runs and score."""
    for part, model in MODELS.items():
        runs = by_method(frame, part)
        name = f"{model} (added post hoc)" if part == "unaugmented" else model
        for claim, (baseline, share) in _COMPARISONS.items():
            if baseline in runs:
                score = partial(accuracy, share=share)
                yield claim, part, name, runs["origami"], runs[baseline], score
    if runs := by_method(frame, "rare"):
        name = f"rare classes, {MODELS['heads']}"
        for claim, rival in (("finds_rare_classes", "random"), ("best_on_rare_classes", "worst_1")):
            yield claim, "rare", name, runs["origami"], runs[rival], rare_accuracy
    if {"best_mix", "heads"} <= parts(frame):
        mix, random = where(frame, part="best_mix"), by_method(frame, "heads")["random"]
        yield "a_mix_gives_the_gain", "best_mix", MODELS["heads"], mix, random, accuracy
    if "budgets" in parts(frame):
        name = "one small ViT, twice the labels"
        yield "more_labels_give_the_gain", "twice", name, *with_twice_the_labels(frame), accuracy
    if runs := by_method(frame, "whole_classes"):
        origami, random = runs["origami"], runs["random"]
        yield "whole_sets_give_the_gain", "origami", _WHOLE_CLASSES, origami, random, accuracy
        for rival in ("worst_1", "worst_3"):
            name = f"against {style.name(rival)}, {_WHOLE_CLASSES}"
            yield "whole_sets_give_the_order", rival, name, origami, runs[rival], accuracy
