"""A file's numbers, with either decimal mark and perhaps with grouped thousands."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from refold.files import UserError
from refold.tables.sheets import Row, StoredNumber, option

MARKS = {"point": ".", "comma": ","}
_SPACES_AND_APOSTROPHES = " \u00a0\u2009\u202f'\u2019\u02bc_"
_GROUP_MARKS = {"point": f",{_SPACES_AND_APOSTROPHES}", "comma": f".{_SPACES_AND_APOSTROPHES}"}
# pandas' `thousands` would read 1,5 as 15. Groups come in threes, or in twos as in India.
_GROUPED = {
    decimal: re.compile(
        rf"[-+−]?[1-9]\d{{0,2}}([{_GROUP_MARKS[decimal]}])(\d{{2,3}}\1)*\d{{3}}([{mark}]\d*)?"
    )
    for decimal, mark in MARKS.items()
}
_PLAIN = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_CURRENCY = re.compile(
    r"[A-Z]{0,2}\$|[¢-¥฿\u20a0-\u20c0￠￡￥￦]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN"
    r"|kr\.?|zł|Kč|Ft|Rs\.?"
)
_BLOCK_CELLS = 100_000  # the most that are held as text at once


def is_number(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in (_PLAIN, *_GROUPED.values()))


def without_percent(cell: str) -> str:
    """Rewrite a percentage such as "70%" as "70e-2", and return any other cell as it is."""
    number = cell.removesuffix("%").rstrip()
    return f"{number}e-2" if cell.endswith("%") and is_number(number) else cell


def split_currency(cell: str) -> tuple[str, str]:
    """Return a cell's currency sign and its number, or else no sign and the cell as it is.

    Accountants write "($5)" for -5, and "$ -" for 0.
    """
    if not (sign := _CURRENCY.search(cell)):
        return "", cell
    sides = cell[: sign.start()].strip(), cell[sign.end() :].strip()
    number = "0" if "".join(sides) == "-" else "".join(sides)
    if number.startswith("(") and number.endswith(")"):
        number = f"-{number[1:-1].strip()}"
    is_at_one_end = not all(any(map(str.isdigit, side)) for side in sides)
    return (sign[0], number) if is_at_one_end and is_number(number) else ("", cell)


def is_amount(cell: str) -> bool:
    """Tell whether a cell is a number, with or without a currency sign."""
    return is_number(split_currency(cell)[1])


def to_numbers(cells: pd.Series, decimal: str) -> np.ndarray:
    """Return the cells as floats, with NaN for any that is no plain number with this mark."""
    # The marks are swapped, so that a stray point is refused and not misread.
    marks = str.maketrans("−,.", "-.," if decimal == "comma" else "-,.")
    text = cells.map(lambda cell: cell if isinstance(cell, StoredNumber) else cell.translate(marks))
    # `to_numeric` only finds the numbers, since it may miss a long one's last digit.
    return text.where(pd.to_numeric(text, errors="coerce").notna()).to_numpy(dtype=np.float64)


def read_numbers(
    path: Path, rows: Iterator[Row], columns: dict[int, str], decimal: str | None, separator: str
) -> np.ndarray:
    """Return the cells as a (rows, columns) array, using the decimal mark that fits them all.

    `columns` gives the position and heading of each. Where both marks fit and disagree, as they do
    on 1,200, the user must say which is meant. In a comma-separated file, 1.200 has a decimal
    point.
    """
    readings = {mark: [np.empty(0)] for mark in ([decimal] if decimal else MARKS)}
    doubt = ""
    while block := list(islice(rows, 1 + _BLOCK_CELLS // len(columns))):
        cells = [row[column] for _, row in block for column in columns]
        values = {mark: to_numbers(_ungrouped(cells, mark), mark) for mark in readings}
        fitting = [mark for mark in readings if np.isfinite(values[mark]).all()]
        if not fitting:
            k, mark = max((int(np.isfinite(values[mark]).argmin()), mark) for mark in readings)
            raise UserError(f"{_place(path, block, columns, k)}: {_fault(cells[k], mark)}")
        readings = {mark: [*readings[mark], values[mark]] for mark in fitting}
        if len(fitting) == 2 and not doubt:
            differing = np.flatnonzero(values["point"] != values["comma"]).tolist()
            if ambiguous := [k for k in differing if separator != "," or "," in cells[k]]:
                k = ambiguous[0]
                doubt = (
                    f"{_place(path, block, columns, k)}: {cells[k]!r} could have a decimal mark or "
                    f"a thousands separator. To read {values['point'][k]:g}, pass "
                    f"{option('decimal', 'point')}; to read {values['comma'][k]:g}, pass "
                    f"--decimal comma"
                )
    if doubt and len(readings) == 2:
        raise UserError(doubt)
    return np.concatenate(next(iter(readings.values()))).reshape(-1, len(columns))


def _ungrouped(cells: list[str], decimal: str) -> pd.Series:
    is_grouped, marks = _GROUPED[decimal].fullmatch, str.maketrans("", "", _GROUP_MARKS[decimal])
    plain = (
        x.translate(marks) if is_grouped(x) and not isinstance(x, StoredNumber) else x
        for x in cells
    )
    return pd.Series(plain, dtype=object)


def _place(path: Path, block: list[Row], columns: dict[int, str], cell: int) -> str:
    column, heading = list(columns.items())[cell % len(columns)]
    return f"{path}, row {block[cell // len(columns)][0]}, column {column + 1} ({heading!r:.40})"


def _fault(cell: str, decimal: str) -> str:
    if not cell:
        return "the cell is empty"
    if without_percent(cell) != cell:
        return f"{cell!r:.60} is a percentage. Write losses without units, or pass --priors"
    if is_number(cell) and cell.isascii() and "e" not in cell.lower():
        return f"{cell!r:.60} does not fit the file's decimal {decimal}; use one mark throughout"
    return f"{cell!r:.60} is not a finite number in plain digits, without units"
