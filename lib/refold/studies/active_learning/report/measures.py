"""Accuracies, paired differences, and the measurements that decide the active-learning claims."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import get_args

import numpy as np
import pandas as pd

from refold.reporting.frames import parts, setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.verdicts import Measurement
from refold.studies.active_learning.config import Budget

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

Score = Callable[[pd.DataFrame], np.ndarray]  # from one trial a seed to one number a seed


def by_method(frame: pd.DataFrame, part: str) -> dict[str, pd.DataFrame]:
    """Return the rows of one part of the plan, by acquisition strategy."""
    return {str(name): runs for name, runs in where(frame, part=part).groupby("method", sort=False)}


def by_budget(frame: pd.DataFrame) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Return one ViT's random runs by label budget, and its worst-1 runs on whole classes."""
    runs = by_method(frame, "budgets")
    random = runs["random"]
    return {name: where(random, budget=name) for name in get_args(Budget)}, runs["worst_1"]


def labels_used(runs: pd.DataFrame) -> int:
    return int(values(runs, "labels")[0, -1])


def accuracy(runs: pd.DataFrame, share: float = 1.0) -> np.ndarray:
    """Return each run's mean accuracy on that share of the classes on which it does worst."""
    ranked = np.sort(values(runs, "class_accuracy"), axis=1)
    return ranked[:, : round(share * ranked.shape[1])].mean(axis=1)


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
    return [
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
    for claim, part, name in (
        ("a_mix_gives_the_gain", "best_mix", MODELS["heads"]),
        ("more_labels_give_the_gain", "every_label", f"{MODELS['heads']}, every label"),
    ):
        if {part, "heads"} <= parts(frame):
            random = by_method(frame, "heads")["random"]
            yield claim, part, name, where(frame, part=part), random, accuracy
    if "budgets" in parts(frame):
        budgets, whole_classes = by_budget(frame)
        for budget, amount in (("twice", "twice the labels"), ("whole_pool", "every label")):
            name, more = f"one small ViT, {amount}", budgets[budget]
            yield "more_labels_give_the_gain", budget, name, more, budgets["paper"], accuracy
        for claim, budget in (
            ("whole_classes_beat_random", "paper"),
            ("whole_classes_give_the_gain", "paper"),
            ("whole_classes_beat_as_many_labels", "whole_pool"),
        ):
            yield claim, "budgets", "one small ViT", whole_classes, budgets[budget], accuracy
