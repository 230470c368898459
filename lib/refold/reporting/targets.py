"""Targets of speed and memory, and whether a run met them."""

from dataclasses import dataclass

import pandas as pd

from refold.reporting.frames import peak_bytes, trial_keys
from refold.reporting.tables import markdown_table
from refold.reporting.text import Text


@dataclass(frozen=True)
class Judged:
    run: str
    measured: str
    target: str
    is_met: bool | None  # None if it cannot be judged, as at a reduced size

    @property
    def verdict(self) -> str:
        return "not judged" if self.is_met is None else "met" if self.is_met else "missed"


def judged_memory(frame: pd.DataFrame, limit: float) -> list[Judged]:
    """Return a row that judges peak memory against `limit` bytes, or none if it is unknown."""
    peak, goal = peak_bytes(frame), f"under {limit / 1e9:g} GB"
    row = Judged("peak memory of a trial", f"{peak / 1e9:.1f} GB", goal, peak < limit)
    return [row] if peak else []


def judged_table(rows: list[Judged], source: pd.DataFrame, judged: bool = True) -> Text:
    """Return the targets as a table, whose download holds the timings in `source`.

    Pass `judged=False` under a profile that the targets are not meant for.
    """
    cells = [
        [row.run, row.measured, row.target, f"**{row.verdict if judged else 'not judged'}**"]
        for row in rows
    ]
    timings = source[source["metric"].str.startswith("timings.")].dropna(axis=1, how="all")
    header = ["Run", "Measured", "Target", "Result"]
    return Text(markdown_table(header, cells), trial_keys(source), [timings])
