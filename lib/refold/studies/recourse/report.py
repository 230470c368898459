"""The evidence and tables of the chapter that explains RecourseNet."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from refold.datasets.recourse.collection import Objects
from refold.reporting.frames import setting, values
from refold.reporting.statistics import Interval, count_interval, interval
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text
from refold.reporting.verdicts import Measurement
from refold.studies.shared.recoursenet.report import reported, tables
from refold.studies.shared.recoursenet.report.leads import CONTROLS, measurements
from refold.studies.shared.recoursenet.report.selection import after, by_part

if TYPE_CHECKING:
    from refold.recourse import RecourseNet

benchmarks = tables.benchmarks

_PAPERS_COMPARISONS = {
    "retaking_helps": "Every view retaken minus none",
    "trigger_beats_score": "RecourseNet minus Score",
    "recommender_beats_constant": "RecourseNet minus Constant",
}
_MODULES = {
    "greedy_beats_full_at_equal_epochs": "Greedy minus longer training",
    "recommender_beats_constant": "RecourseNet minus Constant",
    "trigger_beats_confidence": "Trigger minus least confident first",
}
_PROPOSITIONS = {
    "proposition_1": "recourse.near_recommendation_gains",
    "proposition_2": "recourse.near_classifier_gains",
}


def of_the_method(frame: pd.DataFrame) -> pd.DataFrame:
    return frame[frame["part"] != "propositions"]


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    """Return the measurements of the propositions, the constructed task and the synthetic task."""
    found = []
    for part, rows in by_part(frame).items():
        if part == "propositions":
            found += [_share_broken(rows, proposition) for proposition in _PROPOSITIONS]
        elif part == "planted":
            found += measurements(rows, CONTROLS)
        elif part == "synthetic":
            found += measurements(rows, _PAPERS_COMPARISONS, prefix="toy_tasks")
    return found


def _share_broken(rows: pd.DataFrame, proposition: str) -> Measurement:
    cases = setting(rows, "cases") * (seeds := rows["seed"].nunique())
    broken = round(cases * values(rows, "broken", method=proposition).mean())
    share = count_interval(broken, cases, seeds)
    return Measurement(_PROPOSITIONS[proposition], "generated", "random logistic problems", share)


def scale(frame: pd.DataFrame) -> str:
    return "The data is two generated tasks, and scikit-learn's digits under simulated settings."


papers_comparisons_table = partial(tables.leads_table, titles=_PAPERS_COMPARISONS)
modules_table = partial(tables.leads_table, titles=_MODULES)


def classifiers_table(frame: pd.DataFrame) -> Text:
    def accuracy(classifier: str, rows: pd.DataFrame) -> Interval:
        return interval(after(rows, classifier)).as_percent()

    titles = {"full": "Full data", "full_longer": "Longer training", "greedy": "Greedy"}
    lines = {title: partial(accuracy, classifier) for classifier, title in titles.items()}
    return tables.part_table(frame, "Accuracy with every view retaken (%)", lines)


def propositions_table(rows: pd.DataFrame) -> Text:
    lines = [
        {
            "Proposition": proposition[-1],
            "Cases": setting(rows, "cases") * rows["seed"].nunique(),
            "Bound violated (%)": 100 * values(rows, "broken", method=proposition).mean(),
            "Violated with constants a quarter as large (%)": 100
            * values(rows, "broken_if_understated", method=proposition).mean(),
        }
        for proposition in _PROPOSITIONS
    ]
    return table(pd.DataFrame(lines), rows, {"Cases": decimals(0)}, decimals(1))


def synthetic_table(model: "RecourseNet", objects: Objects, tested: np.ndarray) -> Text:
    """Return a table of a fitted model's accuracy on the `tested` objects, above the paper's."""
    from refold.recourse.recoursenet.classifier import score  # here, since verdicts need no torch
    from refold.studies.shared.recoursenet import curves, scored, task

    test = task.views_of(objects, tested)
    recommended, gains = scored.advice_on(model, test)
    retakes = curves.retakes(
        test, score(model.classifier, test.inputs).log_probabilities, recommended
    )
    ours = retakes.curve(gains, 0)[:: curves.STEPS // 5]
    numbers = {
        "Accuracy (%) by share of views retaken": [f"{share:.0%}" for share in reported.FRACTIONS],
        "Just computed, one seed": 100 * np.array(ours),
        "The paper": reported.TRIGGERS["synthetic"]["recoursenet"],
    }
    return table(pd.DataFrame(numbers), default=decimals(1), transposed=True)
