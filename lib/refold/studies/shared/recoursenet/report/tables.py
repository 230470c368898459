"""The tables that both chapters show."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting.frames import trial_keys, values
from refold.reporting.statistics import Interval
from refold.reporting.tables import decimals, markdown_table, table
from refold.reporting.targets import Judged, judged_memory
from refold.reporting.text import Text, paragraphs, span
from refold.reporting.verdict_tables import (
    holm_note,
    our_figure,
    papers_figure,
    verdict_with_reason,
)
from refold.reporting.verdicts import Verdict
from refold.studies.shared.recoursenet.report.leads import CONTROLS, gain_from_retaking, lead
from refold.studies.shared.recoursenet.report.selection import by_part, name

Cell = Callable[[pd.DataFrame], Any]  # from the rows of one part

_CHOOSING_TARGET = 0.1  # of a round's training and scoring passes
_MEMORY_LIMIT = 4e9  # bytes
_RECOMMENDERS = {
    "recoursenet": "RecourseNet",
    "constant": "The setting that is best on the training set",
    "siblings_only": "Without the counterfactual table",
    "only_phi": "Only φ",
    "validated_constant": "The setting that is best on the validation set",
    "predicted_class": "The best setting for the predicted class",
    "counterfactuals_only": "RecourseNet with δ = 0",
    "validated_delta": "RecourseNet, δ tuned on the validation set",
    "papers_cut": "RecourseNet, δ by the paper's rule",
    "out_of_fold": "RecourseNet, targets from cross-validation",
    "any_sibling": "RecourseNet, free to choose any view as its target",
    "combined": "RecourseNet, averaging its predictions before and after the retake",
}


def part_table(
    frame: pd.DataFrame, corner: str, cells: Mapping[str, Cell], digits: int = 1
) -> Text:
    """Return a table with a row for each part, and a column for each function in `cells`."""
    return table(_by_part(frame, corner, cells), frame, default=decimals(digits))


def _by_part(frame: pd.DataFrame, corner: str, cells: Mapping[str, Cell]) -> pd.DataFrame:
    parts = by_part(frame)
    numbers = {title: list(map(cell, parts.values())) for title, cell in cells.items()}
    return pd.DataFrame({corner: list(map(name, parts))} | numbers)


def leads_table(
    frame: pd.DataFrame, verdicts: list[Verdict], titles: Mapping[str, str], in_nats: bool = False
) -> Text:
    """Return a table with a row for each part, and a column for each comparison in `titles`.

    A cell gives the paired difference, in points of accuracy unless `in_nats`. Where the ledger has
    that comparison, the cell adds the paper's figure and the verdict.
    """
    judged = {}
    for row in verdicts:
        claim = row.claim.id.partition(".")[2]
        judged[row.data_id, CONTROLS.get(claim, claim)] = row
    corner = f"Difference ({'nats' if in_nats else 'points'})"
    lines, numbers, shown = [], [], []
    for part, rows in by_part(frame).items():
        cells, leads = [name(part)], {}
        for claim, title in titles.items():
            found = lead(rows, claim)
            leads[title] = found if in_nats or found is None else found.as_points()
            if verdict := judged.get((part, claim)):
                shown.append(verdict)
                cells.append(_judged_cell(verdict))
            else:
                cells.append(span(leads[title], 3 if in_nats else 1))
        lines.append(cells)
        numbers.append({corner: name(part)} | leads)
    text = paragraphs(markdown_table([corner, *titles.values()], lines), holm_note(shown))
    return Text(text, trial_keys(frame), [pd.DataFrame(numbers)])


def _judged_cell(row: Verdict) -> str:
    papers = "" if row.reported is None else f" (paper:\u00a0{papers_figure(row)})"
    return f"{our_figure(row)}{papers}<br>{verdict_with_reason(row)}"


def recommenders_table(frame: pd.DataFrame) -> Text:
    """Return a table of what retaking every view gains with each recommender."""

    def gain(method: str, rows: pd.DataFrame) -> Interval | None:
        was_run = rows["method"].eq(method).any()
        return gain_from_retaking(rows, method).as_points() if was_run else None

    labels = dict(_RECOMMENDERS)
    if frame["validated"].all():
        del labels["validated_delta"]  # it is then the row of RecourseNet itself
    cells = {label: partial(gain, m) for m, label in labels.items() if frame["method"].eq(m).any()}
    numbers = _by_part(frame, "Gain from retaking every view (points)", cells)
    return table(numbers, frame, default=decimals(1), transposed=True)


def benchmarks(frame: pd.DataFrame) -> list[Judged]:
    """Return the time that choosing views takes and the peak memory, each against its target."""
    shares = [
        values(rows, "timings.choosing") / values(rows, "timings.training_and_scoring")
        for rows in by_part(frame).values()
        if rows["metric"].eq("timings.choosing").any() and rows["backbone"].isna().all()
    ]  # a linear layer on frozen features takes no time to train
    worst = float(np.concatenate(shares).max())
    choosing = Judged(
        "time to choose a round's views, as a share of its training and scoring",
        f"{worst:.2%} at most",
        f"under {_CHOOSING_TARGET:.0%}",
        worst < _CHOOSING_TARGET,
    )
    return [choosing, *judged_memory(frame, _MEMORY_LIMIT)]
