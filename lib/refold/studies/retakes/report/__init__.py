"""The evidence of the chapter on shapes, speech and skin, and the scale that it speaks for."""

import pandas as pd

from refold.reporting.frames import setting
from refold.reporting.text import listed
from refold.reporting.verdicts import Measurement
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.report.leads import measurements
from refold.studies.shared.recoursenet.report.selection import (
    by_part,
    dataset_of,
    is_validated,
    task_of,
)

_PAPERS_MAIN_CLAIMS = (
    "retaking_helps",
    "greedy_beats_full",
    "greedy_beats_one_shot",
    "trigger_beats_score",
    "recommender_with_papers_delta_beats_constant",
)
_ON_SHAPES = (
    "trigger_beats_confidence",
    "validated_recommender_beats_constant",
    "recommender_beats_only_phi",
)
_FIGURES_6_AND_7 = (
    "recommender_lifts_worst_class",
    "rounds_raise_objective",
    "recommender_raises_objective",
)
_NETWORKS = {"small": "a five-layer network", "resnet18": "ResNet-18", "linear": "a linear layer"}


def of_the_method(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows without the sweeps of the skin settings' severity and the learning rate."""
    return frame[~frame["part"].isin(["severity", "rates"])]


def main_parts(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of the parts that test the paper's claims."""
    return of_the_method(frame).query("validated")


def control_parts(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of our controls, which have a short schedule and do not tune δ."""
    return of_the_method(frame).query("not validated")


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    """Return a measurement for each claim that gets a verdict on each part."""
    found = []
    for part, rows in by_part(of_the_method(frame)).items():
        found += measurements(rows, _judged_on(part, rows), is_control=not is_validated(rows))
    return found


def _judged_on(part: str, rows: pd.DataFrame) -> list[str]:
    """Return the claims that get a verdict on one part: the nearer it is to the paper's set-up,
    the more. The chapter's tables give the other comparisons as plain intervals."""
    if not is_validated(rows):
        return ["greedy_beats_full"] if setting(rows, "class_cues") else []
    claims = list(_PAPERS_MAIN_CLAIMS)
    if rows["backbone"].isna().all():  # the classifier is trained from scratch
        claims.append("greedy_beats_full_at_equal_epochs")
        if part == "small_resnet_sgd":  # only under SGD does the baseline's learning rate fade
            claims.append("longer_training_helps")
        if task_of(part) in ("large", "small"):
            claims += _ON_SHAPES
        if task_of(part) == "large":
            claims += _FIGURES_6_AND_7
    return claims


def scale(frame: pd.DataFrame) -> str:
    """Return sentences that say which classifier and which data the results speak for."""
    main, keys = main_parts(frame), ("network", "width", "image_size", "epochs", "rounds")
    ours = {key: setting(main, key) for key in keys}
    is_full = all(value == getattr(RecourseConfig(), key) for key, value in ours.items())
    data = listed(list(dict.fromkeys(dataset_of(rows).origin for rows in by_part(main).values())))
    from_scratch = main.loc[main["backbone"].isna(), "network"].unique()
    networks = " or ".join(_NETWORKS[network] for network in from_scratch)
    return (
        f"{'Full' if is_full else 'Reduced'} scale: our classifier is {networks}, on images of "
        f"{ours['image_size']} px, and the paper's is ResNet-18 at 224 px. The data comes from "
        f"{data}, and its settings are rendered or simulated."
    )
