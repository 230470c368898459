"""The tables that both chapters show."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import trial_keys, values
from refold.reporting.statistics import Interval
from refold.reporting.tables import decimals, markdown_table, table
from refold.reporting.targets import Judged, judged_memory
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdict_tables import holm_note, our_figure, verdict_with_reason
from refold.reporting.verdicts import Verdict
from refold.studies.shared.recoursenet.report.leads import CONTROLS, gain_from_retaking
from refold.studies.shared.recoursenet.report.selection import by_part, name

Cell = Callable[[pd.DataFrame], Any]  # from the rows of one part

_CHOOSING_TARGET = 0.1  # of a round's training and scoring passes
_MEMORY_LIMIT = 4e9  # bytes
_OUR_RECOMMENDERS = {
    "validated_constant": "constant, chosen on validation objects",
    "predicted_class": "best setting for the predicted class",
    "counterfactuals_only": "RecourseNet with δ = 0",
    "validated_delta": "RecourseNet, δ chosen on validation objects",
    "papers_cut": "RecourseNet, δ by our reading of the paper's rule",
    "out_of_fold": "RecourseNet, targets from held-out objects",
    "any_sibling": "RecourseNet, free to choose a sibling",
    "combined": "RecourseNet, both views combined",
}


def part_table(
    frame: pd.DataFrame, corner: str, cells: Mapping[str, Cell], digits: int = 1
) -> Text:
    """A row for each part, and a column for each cell."""
    return table(_by_part(frame, corner, cells), frame, default=decimals(digits))


def _by_part(frame: pd.DataFrame, corner: str, cells: Mapping[str, Cell]) -> pd.DataFrame:
    parts = by_part(frame)
    numbers = {title: list(map(cell, parts.values())) for title, cell in cells.items()}
    return pd.DataFrame({corner: list(map(name, parts))} | numbers)


def leads_table(frame: pd.DataFrame, verdicts: list[Verdict], titles: Mapping[str, str]) -> Text:
    """A column for each claim in `titles`, with its verdict and its lead in points on each part."""
    parts, found = list(frame["part"].unique()), {}
    for row in verdicts:
        claim = row.claim.id.partition(".")[2]
        if (claim := CONTROLS.get(claim, claim)) in titles and row.data_id in parts:
            found[row.data_id, claim] = row
    lines, numbers = [], []
    for part in parts:
        rows = {title: found.get((part, claim)) for claim, title in titles.items()}
        cells = [
            f"{our_figure(r)}<br>{verdict_with_reason(r)}" if r else "–" for r in rows.values()
        ]
        lines.append([name(part), *cells])
        leads = {title: r.measured.as_points() for title, r in rows.items() if r and r.measured}
        numbers.append({"Lead (points)": name(part)} | leads)
    shown = markdown_table(["Lead (points)", *titles.values()], lines)
    return Text(
        paragraphs(shown, holm_note(found.values())), trial_keys(frame), [pd.DataFrame(numbers)]
    )


def recommenders_table(frame: pd.DataFrame) -> Text:
    """What retaking every view gains with each recommender, on the greedy classifier."""

    def gain(method: str, rows: pd.DataFrame) -> Interval | None:
        was_run = rows["method"].eq(method).any()
        return gain_from_retaking(rows, method).as_points() if was_run else None

    labels = {m: style.name(m) for m in ("recoursenet", "constant", "siblings_only", "only_phi")}
    labels |= {method: f"Ours: {label}" for method, label in _OUR_RECOMMENDERS.items()}
    if frame["validated"].all():
        del labels["validated_delta"]  # it is then the row of RecourseNet itself
    cells = {label: partial(gain, m) for m, label in labels.items() if frame["method"].eq(m).any()}
    numbers = _by_part(frame, "Gain from retaking all (points)", cells)
    return table(numbers, frame, default=decimals(1), transposed=True)


def benchmarks(frame: pd.DataFrame) -> list[Judged]:
    shares = [
        values(rows, "timings.choosing") / values(rows, "timings.training_and_scoring")
        for rows in by_part(frame).values()
        if rows["metric"].eq("timings.choosing").any() and rows["backbone"].isna().all()
    ]  # a linear layer on frozen features takes no time to train
    worst = float(np.concatenate(shares).max())
    choosing = Judged(
        "choosing a round's views, against its training and scoring",
        f"{worst:.2%} at most",
        f"under {_CHOOSING_TARGET:.0%}",
        worst < _CHOOSING_TARGET,
    )
    return [choosing, *judged_memory(frame, _MEMORY_LIMIT)]
