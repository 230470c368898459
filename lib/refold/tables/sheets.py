"""The rows of a user's table as text, from a delimited file or from a sheet of a workbook."""

import csv
import gzip
import shlex
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from itertools import islice, tee
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from refold.files import UserError

Row = tuple[int, list[str]]  # its number in the file, and its cells up to the last that is filled
Fitness = Callable[[list[str]], int]  # how much a row's cells look like the table that is wanted

_SEPARATORS = "\t;|,"  # a comma loses ties, since it can also be a decimal mark
_TOP_ROWS = 50
_MOST_BYTES = 1_000_000_000  # of a workbook once unpacked


class StoredNumber(str):
    """A cell that a workbook stores as a number, so that any point in it is a decimal point."""


@dataclass(frozen=True)
class Sheet:
    """A table's rows as text. Empty rows are left out, and cells are stripped of spaces."""

    top: list[Row]  # the first rows, among which is the header
    rows_below: Callable[[int], Iterator[Row]]  # given the header's number; call it only once
    separator: str = ""  # empty for a workbook
    name: str = ""  # the sheet's name; empty for delimited text


def option(name: str, value: object) -> str:
    """Spell an option of `read_loss` for a message, both as a flag and as a Python argument."""
    text = str(value)[:60]
    return f"--{name} {shlex.quote(text)} (in Python, read_loss(..., {name}={text!r}))"


def read_sheet(
    path: Path, fitness: Fitness, enough: int, name: str | None = None, errors: str = "strict"
) -> Sheet:
    """Read a sheet of a workbook, or delimited text with the separator that `fitness` prefers.

    Without a `name`, only one visible sheet may have a row of `enough` fitness. `errors` says what
    becomes of bytes that are not UTF-8.
    """
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        try:
            return _read_workbook(path, fitness, enough, name)
        except UserError:
            raise
        except Exception as error:  # openpyxl raises a dozen types for damaged bytes
            raise UserError(
                f"{path} cannot be read as an Excel workbook: {error}. It must be whole, and have "
                f"no password"
            ) from None
    if name is not None:
        raise UserError(f"{path} is not an .xlsx workbook, so it has no sheet {name!r:.60}")
    lines, tops = _lines(path, errors), {}
    for separator in _SEPARATORS:
        lines, copy = tee(lines)
        tops[separator] = list[Row]()
        with suppress(csv.Error):  # a long line under the wrong separator
            reader = csv.reader(copy, delimiter=separator, skipinitialspace=True)
            tops[separator].extend(islice(_filled(reader), _TOP_ROWS))
    separator = max(tops, key=lambda tried: sum(fitness(cells) for _, cells in tops[tried]))
    return Sheet(tops[separator], partial(_delimited_rows, path, lines, separator), separator)


def _filled(rows: Iterator[list[str]], start: int = 1) -> Iterator[Row]:
    for number, row in enumerate(rows, start):
        cells = [cell if isinstance(cell, StoredNumber) else cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            yield number, cells


def _lines(path: Path, errors: str) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors=errors, newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text; save it as "CSV UTF-8" or .xlsx') from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {error}") from None


def _delimited_rows(path: Path, lines: Iterator[str], separator: str, header: int) -> Iterator[Row]:
    """Yield the rows below the header, checking their quotes: a stray one would swallow rows."""
    reader, number = partial(csv.reader, lines, delimiter=separator, skipinitialspace=True), header
    list(islice(reader(), header))
    try:
        for number, cells in _filled(reader(strict=True), header + 1):
            yield number, cells
    except csv.Error as error:
        raise UserError(
            f"{path} cannot be read below row {number}: {error}; check its quotes"
        ) from None


def _read_workbook(path: Path, fitness: Fitness, enough: int, name: str | None) -> Sheet:
    with ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
            raise UserError(f"{path} unpacks to over {_MOST_BYTES / 1e9:g} GB; save it as CSV")
        # A program that writes formulas without working them out leaves this request.
        awaits_calculation = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    sheets = _open_sheets(path, data_only=True)
    if name is None:
        best = {
            title: max((fitness(cells) for _, cells in islice(_rows(sheet), _TOP_ROWS)), default=-1)
            for title, sheet in sheets.items()
            if sheet.sheet_state == "visible"
        }
        name = max(best, key=best.__getitem__)
        if len(fitting := [title for title in best if best[title] >= enough]) > 1:
            raise SeveralSheets(
                f"{path} has several sheets that could hold the table, {fitting!r:.300}. Save the "
                f"one that you want as a file of its own"
            )
    if name not in sheets:
        raise UserError(f"{path} has no sheet {name!r:.60}, only {list(sheets)!r:.300}")
    if awaits_calculation:
        pairs = zip(sheets[name], _open_sheets(path, data_only=False)[name], strict=True)
        cells = (both for pair in pairs for both in zip(*pair, strict=True))
        results = [saved.value for saved, written in cells if written.data_type == "f"]
        if results and not any(results):
            raise UserError(
                f"{path} has formulas that were never calculated; open it in a spreadsheet "
                f"program, and save it again"
            )
    rows = list(_rows(sheets[name]))
    return Sheet(rows[:_TOP_ROWS], lambda header: (x for x in rows if x[0] > header), name=name)


class SeveralSheets(UserError):
    """Several sheets could hold the table. A caller may add its `sheet` option to the message."""


def _open_sheets(path: Path, data_only: bool) -> dict[str, Any]:
    """Return a workbook's sheets by title. It is read from memory, so that no file stays open."""
    from openpyxl import load_workbook

    with warnings.catch_warnings(action="ignore"):  # about styles and other parts that we skip
        book = load_workbook(BytesIO(path.read_bytes()), read_only=True, data_only=data_only)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # Some programs state too small a size, which would cut the table.
    return {sheet.title: sheet for sheet in book.worksheets}


def _rows(sheet: Any) -> Iterator[Row]:
    return _filled([_text(cell) for cell in row] for row in sheet)


def _text(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(value):
            return str(value).upper()
        case int(value) if set(cell.number_format) == {"0"}:  # a code, such as 007
            return StoredNumber(f"{value:0{len(cell.number_format)}}")
        case int(value) | float(value):
            return StoredNumber(str(value).removesuffix(".0"))
    return str(cell.value).removesuffix(" 00:00:00")  # a date is stored with its midnight
