"""Read a user's forecasts, with one predicted distribution per row and a column per outcome."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from refold.files import UserError
from refold.tables.columns import find_columns
from refold.tables.numerals import read_numbers, without_percent
from refold.tables.sheets import Row

_LEAST_SLACK, _MOST_SLACK = 0.02, 0.2  # how far from 1 rounding may take a distribution's sum


def read_forecasts(path: Path, outcomes: Sequence[str], most_entries: int) -> pd.DataFrame:
    """Return the forecasts in a file. Columns are matched to `outcomes` by name, or ignored."""
    columns, rows = find_columns(path, outcomes)
    row_numbers: list[int] = []

    def with_points() -> Iterator[Row]:  # No probability has thousands, so any mark is decimal.
        for number, cells in rows:
            row_numbers.append(number)
            if len(row_numbers) * len(outcomes) > most_entries:
                raise UserError(f"{path} has over {most_entries:,} probabilities, the limit")
            yield number, [without_percent(cell).replace(",", ".") for cell in cells]

    forecasts = read_numbers(path, with_points(), columns, "point", separator="")
    if not row_numbers:
        raise UserError(f"{path} has a header but no forecasts")
    first, sums = forecasts.ravel()[:10_000], forecasts.sum(axis=1)
    decimals = next((n for n in range(2, 9) if np.allclose(first, first.round(n), 1e-12, 0)), 9)
    slack = np.clip(len(outcomes) * 10.0**-decimals / 2, _LEAST_SLACK, _MOST_SLACK) + 1e-9
    if len(bad := np.flatnonzero((forecasts.min(axis=1) < 0) | (abs(sums - 1) > slack))):
        k = bad[0]
        raise UserError(
            f"{path}, row {row_numbers[k]}: probabilities must be at least 0 and sum to 1; the "
            f"least is {forecasts[k].min():g} and the sum is {sums[k]:g}"
        )
    return pd.DataFrame(forecasts / sums[:, None], columns=outcomes, copy=False)
