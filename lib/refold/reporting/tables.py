"""Show a frame of numbers as a Markdown table, and keep the unrounded numbers for download."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import pandas as pd

from refold.reporting.frames import trial_keys
from refold.reporting.statistics import Interval
from refold.reporting.text import Text, number, span

Format = Callable[[Any], str]


def decimals(digits: int) -> Format:
    """Return a function that formats a number or an interval, and leaves text as it is."""

    def formatted(value: Any) -> str:
        if isinstance(value, str):
            return value
        return span(value, digits) if isinstance(value, Interval) else number(value, digits)

    return formatted


def table(
    numbers: pd.DataFrame,
    source: pd.DataFrame | None = None,
    formats: Mapping[str, Format] | None = None,
    default: Format = decimals(3),  # noqa: B008
    transposed: bool = False,
) -> Text:
    """Return `numbers` as a Markdown table, without its index.

    `source` holds the rows of the results behind the numbers.

    A column takes its entry in `formats`, or else `default`. A missing value shows as a dash.
    `transposed` shows each column as a row.
    """
    columns = []
    for name, column in numbers.items():
        formatted = (formats or {}).get(str(name), default)
        columns.append([str(name), *("–" if _is_missing(x) else formatted(x) for x in column)])
    header, *rows = columns if transposed else zip(*columns, strict=True)
    return Text(markdown_table(header, rows), trial_keys(source), [numbers])


def markdown_table(header: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """Return a Markdown table of cells that are already text."""
    names = list(header)
    lines = [names, ["---"] * len(names), *rows]
    escaped = [[cell.replace("|", r"\|") for cell in line] for line in lines]
    if len(names) > 5:  # so that a wide table fits the page, an interval may wrap under its mean
        escaped = [[cell.replace("\u00a0[", " [") for cell in line] for line in escaped]
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def _is_missing(value: Any) -> bool:
    return pd.api.types.is_scalar(value) and pd.isna(value)
