"""A user's loss table and forecasts, from CSV files."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np

from refold.datasets.delimited import (
    SAMPLE,
    Numbers,
    Row,
    is_number,
    read_from_header,
    read_rows,
    usual_width,
)
from refold.folding.problem import MAX_SAMPLE_ENTRIES
from refold.project import UserError

_ROUNDING = 0.02  # how far a forecast's total may be from 1
_LAYOUT = "it needs a header, then a row for each outcome: its name, and its loss under each action"


@dataclass(frozen=True)
class LossTable:
    outcomes: tuple[str, ...]
    actions: tuple[str, ...]
    loss: np.ndarray  # (actions, outcomes)


def read_losses(path: Path, most: int, decimal: str | None = None) -> LossTable:
    """One row an outcome, its name first, and one column an action. Stops past `most` rows."""
    separator, rows = read_rows(path)
    actions, rows = _header(path, rows)
    numbers, values, row_of = Numbers(path, separator, decimal), array("d"), dict[str, int]()
    for row, (name, *cells) in rows:
        if not name:
            raise UserError(f"{path}, row {row}, column 1: the outcome has no name")
        if row_of.setdefault(name, row) != row:
            raise UserError(
                f"{path}, row {row}, column 1: {name!r:.60} is a duplicate of row {row_of[name]}"
            )
        if len(row_of) > most:
            raise UserError(f"{path} has over {most:,} outcomes, the limit of this objective")
        if len(cells) > len(actions):
            raise UserError(
                f"{path}, row {row}, column {len(actions) + 2}: {cells[len(actions)]!r:.40} has no "
                f"action above it; put a cell that holds {separator!r} in quotes"
            )
        cells += [""] * (len(actions) - len(cells))
        values.extend(numbers.read(cell, row, k + 2, actions[k]) for k, cell in enumerate(cells))
    if not row_of:
        raise UserError(f"{path} has no outcomes; {_LAYOUT}")
    numbers.finish()
    loss = np.frombuffer(values).reshape(len(row_of), -1).T
    if "total" in name.lower() and np.allclose(loss[:, -1], loss[:, :-1].sum(axis=1), rtol=0.01):
        raise UserError(
            f"{path}, row {row}, column 1: {name!r:.60} adds up the rows above; remove it"
        )
    return LossTable(tuple(row_of), actions, loss)


def _header(path: Path, rows: Iterator[Row]) -> tuple[tuple[str, ...], Iterator[Row]]:
    """The header is the first row that is as wide as most. Narrower ones above it are titles."""
    sample = list(islice(rows, SAMPLE))
    width = usual_width([cells for _, cells in sample if len(cells) > 1])
    if not width:
        raise UserError(f"{path} has no table of two or more columns; {_LAYOUT}")
    start = next(k for k, (_, cells) in enumerate(sample) if len(cells) >= width)
    row, (corner, *actions) = sample[start]
    if any(map(is_number, actions)) and corner.lower() not in ("", "outcome"):
        if start and len(above := sample[start - 1][1]) > 1:
            raise UserError(
                f"{path}, row {row}, column {len(above) + 1}: this has no action above it, in a "
                f"header of {len(above)} cells; {_LAYOUT}"
            )
        raise UserError(
            f"{path}, row {row}: the header is missing, or names an action by a number; {_LAYOUT}. "
            f"If this row is the header, write 'outcome' in its first cell"
        )
    for k, action in enumerate(actions):
        if not action or action in actions[:k]:
            fault = f"{action!r:.60} is a duplicate action" if action else "the action has no name"
            raise UserError(f"{path}, row {row}, column {k + 2}: {fault}")
    return tuple(actions), chain(sample[start + 1 :], rows)


def read_forecasts(path: Path, outcomes: tuple[str, ...], decimal: str | None = None) -> np.ndarray:
    """(forecasts, outcomes), from one row a forecast. Columns match by name; others are ignored."""
    wanted = set(outcomes)
    separator, (header_row, header), rows = read_from_header(
        path, lambda cells: len(wanted.intersection(cells))
    )
    if missing := wanted.difference(header):
        raise UserError(
            f"{path} has no column {min(missing)!r:.60}; it needs a header that names every "
            f"outcome, then a row for each forecast"
        )
    column_of = {name: k for k, name in enumerate(header) if name in wanted}
    if twice := [(k, x) for k, x in enumerate(header) if column_of.get(x, k) != k]:
        raise UserError(
            f"{path}, row {header_row}, column {twice[0][0] + 1}: {twice[0][1]!r} is a duplicate"
        )
    numbers, values = Numbers(path, separator, decimal), array("d")
    for row, cells in rows:
        if len(cells) > len(header):
            raise UserError(
                f"{path}, row {row}: {len(cells)} cells under a header of {len(header)}"
            )
        cells += [""] * (len(header) - len(cells))
        forecast = [numbers.read(cells[column_of[x]], row, column_of[x] + 1, x) for x in outcomes]
        if min(forecast) < 0 or abs(sum(forecast) - 1) > _ROUNDING:
            raise UserError(
                f"{path}, row {row}: probabilities must be at least 0 and sum to 1; the least is "
                f"{min(forecast):g} and the sum is {sum(forecast):g}"
            )
        values.extend(forecast)
        if len(values) > MAX_SAMPLE_ENTRIES:
            raise UserError(f"{path} has over {MAX_SAMPLE_ENTRIES:,} probabilities, the limit")
    if not values:
        raise UserError(f"{path} has a header but no forecasts")
    forecasts = np.frombuffer(values).reshape(-1, len(outcomes))
    return forecasts / forecasts.sum(axis=1, keepdims=True)
