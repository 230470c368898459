"""Read named columns from a table, as providers write it and as spreadsheets resave it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from refold.files import UserError
from refold.tables.names import match_names, name_key
from refold.tables.numerals import to_numbers
from refold.tables.sheets import Row, read_sheet

_DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")
_UNAMBIGUOUS = ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y")


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # text, indexed by row number

    def numbers(
        self, name: str, decimal_comma: bool, low: float = -np.inf, high: float = np.inf
    ) -> np.ndarray:
        mark = "comma" if decimal_comma else "point"
        values = to_numbers(self.cells[name], mark)
        self.require(np.isfinite(values), name, f"a plain number with a decimal {mark}")
        self.require((values >= low) & (values <= high), name, f"from {low:g} to {high:g}")
        return values

    def dates(self, name: str) -> np.ndarray:
        """Return a column as dates, read in the one format that fits all its cells."""
        codes, distinct = pd.factorize(self.cells[name])
        days = distinct.str.replace(r"[T ]\s*\d+:\d\d.*$", "", regex=True)
        days = days.str.replace(r"[\s/.,-]+", "-", regex=True)
        readings = {
            spelling: pd.to_datetime(days, format=spelling, errors="coerce")
            for spelling in _UNAMBIGUOUS + _DAY_FIRST + _MONTH_FIRST
        }
        best = max(readings.values(), key=lambda reading: reading.notna().sum())
        self.require(best.notna()[codes], name, "a date spelt like the others, such as 2020-08-31")
        for other in readings.values():
            if other.notna().all():
                hint = "clear about day and month; write dates like 2020-08-31"
                self.require((other == best)[codes], name, hint)
        return best.to_numpy().astype("datetime64[D]")[codes]

    def names(self, name: str) -> pd.Series:
        """Return a column of names, each in its first spelling. An empty cell is an error."""
        column = self.cells[name]
        self.require(column != "", name, "a name")
        return column.groupby(column.map(name_key)).transform("first")

    def require(self, valid: np.ndarray | pd.Series, name: str, expected: str) -> None:
        if not valid.all():
            row = self.cells.index[np.argmin(valid)]
            value = self.cells.at[row, name]
            raise UserError(f"{self.path}, row {row}, column {name}: {value!r} is not {expected}")


def read_table(
    path: Path, required: tuple[str, ...], optional: tuple[str, ...] = (), errors: str = "replace"
) -> Table:
    """Read the named columns of a file, and skip empty rows and any titles above the header.

    `errors` says what becomes of bytes that are not UTF-8, which matters only for names.
    """
    columns, rows = find_columns(path, required, optional, errors)
    kept = {number: [cells[k] for k in columns] for number, cells in rows}
    if not kept:
        raise UserError(f"{path} has a header but no rows")
    cells = pd.DataFrame(list(kept.values()), list(kept), list(columns.values()), dtype=str)
    return Table(path, cells)


def column_key(heading: object) -> str:
    """Return the column name that a heading stands for, such as acq_date for "Acq date"."""
    return name_key(str(heading)).replace(" ", "_")


def find_columns(
    path: Path, required: Sequence[str], optional: Sequence[str] = (), errors: str = "strict"
) -> tuple[dict[int, str], Iterator[Row]]:
    """Return the named columns by position, in the order given, and the rows below the header."""
    names, keys = [*required, *optional], set(map(column_key, required))

    def fitness(cells: list[str]) -> int:
        return len(keys.intersection(map(column_key, cells)))

    sheet = read_sheet(path, fitness, enough=len(keys), errors=errors)
    header_row, header = max(sheet.top, key=lambda row: fitness(row[1]), default=(1, []))
    as_written, as_keys = match_names(header, names), match_names(map(column_key, header), names)
    positions: dict[str, int] = {}
    for k, found in enumerate(np.where(as_written >= 0, as_written, as_keys)):
        if found >= 0 and positions.setdefault(names[found], k) != k:
            raise UserError(f"{path}, row {header_row}: column {names[found]} occurs twice")
    if missing := [name for name in required if name not in positions]:
        raise UserError(
            f"{path} has no column {', '.join(missing):.200}; it must be UTF-8 CSV or .xlsx, with "
            f"a header that names {', '.join(required):.200}"
        )

    def padded() -> Iterator[Row]:
        for number, cells in sheet.rows_below(header_row):
            if len(cells) > len(header):
                raise UserError(
                    f"{path}, row {number}: {len(cells)} cells under a header of {len(header)}"
                )
            yield number, cells + [""] * (len(header) - len(cells))

    return {positions[name]: name for name in names if name in positions}, padded()
