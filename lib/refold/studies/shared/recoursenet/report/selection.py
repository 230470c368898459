"""The rows of one part of a chapter, as names and as arrays with a row for each seed."""

import numpy as np
import pandas as pd

from refold.reporting.frames import setting, values, where
from refold.studies.shared.recoursenet.datasets import DATASETS, Dataset

_NAMES = {
    "large": "Shapes-Large",
    "small": "Shapes-Small",
    "small_resnet": "Shapes-Small, ResNet-18",
    "large_frozen": "Shapes-Large, frozen features",
    "large_uncued": "Shapes-Large, no class cues",
    "small_uncued": "Shapes-Small, no class cues",
    "skin_frozen": "Skin, frozen features",
    "digits_validated": "Digits, tuned δ",
    "planted": "Constructed task",
    "commands": "Spoken commands",
    "speech": "Recorded speech",
}
_UNDER_BOTH_OPTIMISERS = ("large", "small", "small_resnet", "commands")


def by_part(frame: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {str(part): rows for part, rows in frame.groupby("part", sort=False)}


def task_of(part: str) -> str:
    """Return the part's name without its optimiser, so that SGD and Adam share one task."""
    return part.removesuffix("_sgd")


def by_task(frame: pd.DataFrame) -> dict[str, dict[str, pd.DataFrame]]:
    """Return the rows of each part, by its task and then by its name."""
    tasks: dict[str, dict[str, pd.DataFrame]] = {}
    for part, rows in by_part(frame).items():
        tasks.setdefault(task_of(part), {})[part] = rows
    return tasks


def is_validated(rows: pd.DataFrame) -> bool:
    """Return whether the part chose δ on the validation set."""
    return bool(setting(rows, "validated"))


def first_seed(rows: pd.DataFrame) -> pd.DataFrame:
    return where(rows, seed=setting(rows, "seed"))


def dataset_of(rows: pd.DataFrame) -> Dataset:
    return DATASETS[setting(rows, "dataset")]


def task_name(task: str) -> str:
    return _NAMES.get(task, task.replace("_", " ").capitalize())


def name(part: str) -> str:
    if part != task_of(part):
        return f"{task_name(task_of(part))}, SGD"
    return task_name(part) + ", Adam" * (part in _UNDER_BOTH_OPTIMISERS)


def described(rows: pd.DataFrame) -> str:
    return f"{name(setting(rows, 'part'))} ({dataset_of(rows).origin})"


def names(rows: pd.DataFrame, metric: str) -> list[str]:
    """Return the stored names of the "classes" or of the "settings"."""
    return first_seed(where(rows, metric=metric))["text"].tolist()


def settings_in_words(rows: pd.DataFrame) -> list[str]:
    """Return a label of a few lines for each setting of the part's data set."""
    return list(map(dataset_of(rows).setting_in_words, names(rows, "settings")))


def before(rows: pd.DataFrame, classifier: str = "greedy") -> np.ndarray:
    """Return the classifier's accuracy with no retake, for each seed."""
    return values(rows, "accuracy_no_retake", method=classifier)


def after(rows: pd.DataFrame, classifier: str = "greedy") -> np.ndarray:
    """Return the accuracy by seed when the classifier's own recommender retakes every view."""
    return values(rows, "accuracy_all_retaken", method=classifier)


def trigger_curve(rows: pd.DataFrame, classifier: str, trigger: str) -> np.ndarray:
    return values(rows, "accuracy_curve", method=trigger, module="trigger", classifier=classifier)


def recommender_curve(rows: pd.DataFrame, recommender: str) -> np.ndarray:
    return values(rows, "accuracy_curve", method=recommender, module="recommender")
