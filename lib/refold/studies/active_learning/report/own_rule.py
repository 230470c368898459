"""A reader's own acquisition rule minus each of ours."""

import pandas as pd

from refold.reporting import style
from refold.reporting.frames import setting
from refold.reporting.own_method import Difference
from refold.studies.active_learning.report.measures import (
    DATASETS,
    MODELS,
    accuracy,
    by_method,
    lead,
    rare_accuracy,
)
from refold.trials.own_code import own_name

# Each part that runs a reader's rule, with its models, what is measured, and how.
_SET_UPS = [
    ("vits", MODELS["vits"], "accuracy (points)", accuracy),
    ("heads", MODELS["heads"], "accuracy (points)", accuracy),
    ("rare", MODELS["heads"], "accuracy on rare classes (points)", rare_accuracy),
]


def own_method(frame: pd.DataFrame) -> list[Difference]:
    """Return the final test accuracy of the reader's rule minus that of each other rule."""
    found = []
    for part, models, measure, score in _SET_UPS:
        runs = by_method(frame, part)
        data = f"{DATASETS[setting(frame, 'data')]}, {models}"
        for own in filter(own_name, runs):
            for baseline in (method for method in runs if method != own):
                points = lead(runs[own], runs[baseline], score).as_points()
                names = style.name(own), style.name(baseline)
                found.append(Difference(*names, data, measure, "higher", points, digits=1))
    return found
