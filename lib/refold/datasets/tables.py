"""Read named columns from a delimited file, as providers write it and as spreadsheets resave it."""

import csv
import gzip
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from refold.project import UserError

_SEPARATORS = ",;\t|"
_HEADER_SEARCH = 50  # lines
_DAY_FIRST = ("%d-%m-%Y", "%d-%m-%y")
_MONTH_FIRST = ("%m-%d-%Y", "%m-%d-%y")
_UNAMBIGUOUS = ("%Y-%m-%d", "%Y%m%d", "%d-%b-%Y", "%d-%B-%Y", "%b-%d-%Y", "%B-%d-%Y", "%d-%b-%y")


@dataclass(frozen=True)
class Table:
    path: Path
    cells: pd.DataFrame  # text, indexed by line number

    def numbers(
        self, name: str, decimal_comma: bool, low: float = -np.inf, high: float = np.inf
    ) -> np.ndarray:
        text = self.cells[name].str.replace("−", "-")
        if decimal_comma:  # swapped, so that a stray point is refused and not misread
            text = text.str.translate(str.maketrans(",.", ".,"))
        values = pd.to_numeric(text, errors="coerce").to_numpy(dtype=np.float64)
        mark = "comma" if decimal_comma else "point"
        self.require(np.isfinite(values), name, f"a plain number with a decimal {mark}")
        self.require((values >= low) & (values <= high), name, f"from {low:g} to {high:g}")
        return values

    def dates(self, name: str) -> np.ndarray:
        """The column as days, in whichever one spelling fits all of it."""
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
        """The column as text, with no cell empty."""
        self.require(self.cells[name] != "", name, "a name")
        return self.cells[name]

    def require(self, valid: np.ndarray | pd.Series, name: str, expected: str) -> None:
        if not valid.all():
            line = self.cells.index[np.argmin(valid)]
            value = self.cells.at[line, name]
            raise UserError(f"{self.path}, line {line}, column {name}: {value!r} is not {expected}")


def read_table(path: Path, required: tuple[str, ...], optional: tuple[str, ...] = ()) -> Table:
    """Columns match in any letter case. Titles above the header and empty rows are skipped."""
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace", newline="") as file:
            header_line, separator, header = _find_header(file, path, required)
            wanted = {name: header.index(name) for name in required + optional if name in header}
            if twice := [name for name in wanted if header.count(name) > 1]:
                raise UserError(f"{path}, line {header_line}: column {twice[0]} occurs twice")
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            rows = {}
            for row in reader:
                line = header_line + reader.line_num
                if not "".join(row).strip():
                    continue
                if len(row) <= max(wanted.values()) or "".join(row[len(header) :]).strip():
                    raise UserError(
                        f"{path}, line {line}: {len(row)} cells under a header of {len(header)}"
                    )
                rows[line] = [row[k].strip() for k in wanted.values()]
    except (OSError, EOFError, csv.Error, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {error}") from None
    if not rows:
        raise UserError(f"{path} has a header but no rows")
    return Table(path, pd.DataFrame(list(rows.values()), list(rows), list(wanted), dtype=str))


def _find_header(
    lines: Iterator[str], path: Path, required: tuple[str, ...]
) -> tuple[int, str, list[str]]:
    fewest_missing = list(required)
    for number, line in enumerate(islice(lines, _HEADER_SEARCH), start=1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = ["_".join(cell.lower().split()) for cell in cells]
            missing = [name for name in required if name not in names]
            if not missing:
                return number, separator, names
            fewest_missing = min(fewest_missing, missing, key=len)
    raise UserError(
        f"{path} has no column {', '.join(fewest_missing)}; it must be UTF-8 CSV with a header "
        f"that names {', '.join(required)}"
    )
