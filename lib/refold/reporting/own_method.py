"""A reader's own method minus each of a chapter's baselines.

A study that runs a reader's function gives its report a function `own_method`, which takes the
results frame and lists `Difference`s. `refold compare` and the chapter's page then show them first.
"""

from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from refold.reporting.ledger import Chapter
from refold.reporting.statistics import Interval
from refold.reporting.tables import markdown_table
from refold.reporting.text import Text, span
from refold.trials.own_code import runs_own_code
from refold.trials.trial import Trial

_CHANGE = "Yours minus baseline"


@dataclass(frozen=True)
class Difference:
    """The reader's method minus one baseline. The texts are shown as they are."""

    method: str  # such as "by_error (yours)"
    baseline: str
    data: str  # the data set and set-up on which both ran
    measure: str  # with its unit, such as "accuracy (points)"
    better: Literal["higher", "lower"]  # which values of the measure are the better ones
    interval: Interval  # of the paired difference, in that unit
    digits: int = 3  # the decimal places to show

    @property
    def outcome(self) -> str:
        """Return how the reader's method does: "better", "worse" or "no clear difference"."""
        if self.interval.low > 0 or self.interval.high < 0:
            return "better" if (self.interval.low > 0) == (self.better == "higher") else "worse"
        return "no clear difference"

    def as_record(self) -> dict[str, Any]:
        names = ("method", "baseline", "data", "measure", "better", "outcome")
        record = {name: getattr(self, name) for name in names}
        return record | {"difference": self.interval.as_record()}


def differences(chapter: Chapter) -> list[Difference]:
    """Return the study's differences, or [] if no complete part runs a reader's method."""
    return chapter.study.report().own_method(chapter.frame) if _parts_with_own_code(chapter) else []


def _parts_with_own_code(chapter: Chapter) -> list[list[Trial]]:
    whole_parts = (part for part in chapter.plan.values() if chapter.results.keys() >= {*part})
    return [part for part in whole_parts if any(map(runs_own_code, part))]


def cells(rows: list[Difference]) -> list[list[str]]:
    """Return the differences as a table of text, with its header first."""
    header = ["Your method", "Baseline", "Data", "Measure", _CHANGE, "Yours is"]
    return [header] + [
        [
            row.method,
            row.baseline,
            row.data,
            row.measure,
            span(row.interval, row.digits),
            row.outcome,
        ]
        for row in rows
    ]


def table(rows: list[Difference], chapter: Chapter) -> Text:
    """Return the same table for a page, with its unrounded numbers and the trials behind it."""
    header, *lines = cells(rows)
    numbers = pd.DataFrame(lines, columns=header).assign(**{_CHANGE: [r.interval for r in rows]})
    trials = [trial for part in _parts_with_own_code(chapter) for trial in part]
    keys = [chapter.results[trial].identity.key for trial in trials]
    return Text(markdown_table(header, lines), keys, [numbers])


def summary(rows: list[Difference]) -> str:
    """Return two sentences that count the outcomes and say what the intervals are."""
    outcomes = [row.outcome for row in rows]
    return (
        f"Your method is better in {outcomes.count('better')} of {len(rows)} comparisons, and "
        f"worse in {outcomes.count('worse')}. Each difference is paired by seed, and its 95% "
        f"interval is not corrected for the number of comparisons."
    )
