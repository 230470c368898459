"""The rows and numbers of a delimited file, as spreadsheets save it. Needs no pandas."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from math import isfinite
from pathlib import Path

from refold.project import UserError

Row = tuple[int, list[str]]  # its number in the file, and its cells

_SEPARATORS = "\t;|,"  # a comma comes last, since it can also be a decimal mark
SAMPLE = 50  # rows in which to find the separator and the header
_NUMBER = re.compile(r"[-+−]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_MAYBE_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}", re.ASCII)
_MARKS = {".": "point", ",": "comma"}


def read_rows(path: Path) -> tuple[str, Iterator[Row]]:
    """The separator under which the first rows hold the most numbers, and every row that is not
    empty. Cells are stripped of spaces, and a row of its last empty cells."""
    sample, rest = _sampled(path, "strict")

    def fitness(separator: str) -> tuple[int, int]:
        rows = [cells for _, cells in _rows(path, iter(sample), separator, strict=False)]
        numbers = sum(is_number(cell) for cells in rows for cell in cells[1:])
        return numbers + sum(len(cells) > 1 for cells in rows), sum(map(len, rows))

    separator = max(_SEPARATORS, key=fitness)
    return separator, _rows(path, chain(sample, rest), separator)


def read_from_header(
    path: Path, matches: Callable[[list[str]], int], errors: str = "strict"
) -> tuple[str, Row, Iterator[Row]]:
    """The separator, the early line whose cells have the most `matches`, and the rows below it."""
    sample, rest = _sampled(path, errors)
    readings = [
        (separator, row)
        for k, line in enumerate(sample)
        for separator in _SEPARATORS
        for row in _rows(path, iter([line]), separator, strict=False, above=k)
    ]
    separator, header = max(readings, key=lambda own: matches(own[1][1]), default=(",", (1, [])))
    return (
        separator,
        header,
        _rows(path, chain(sample[header[0] :], rest), separator, above=header[0]),
    )


def _sampled(path: Path, errors: str) -> tuple[list[str], Iterator[str]]:
    """The lines up to the last of the sample that is not empty, and the rest."""
    lines, sample, filled = _lines(path, errors), [], 0
    while filled < SAMPLE and (line := next(lines, "")):
        sample.append(line)
        filled += bool(line.strip(f"{_SEPARATORS} \r\n"))
    return sample, lines


def _lines(path: Path, errors: str) -> Iterator[str]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors=errors, newline="") as file:
            yield from file
    except UnicodeDecodeError:
        raise UserError(f'{path} is not UTF-8 text; save it as "CSV UTF-8"') from None
    except (OSError, EOFError, zlib.error) as error:
        raise UserError(f"{path} cannot be read: {error}") from None


def _rows(
    path: Path, lines: Iterator[str], separator: str, strict: bool = True, above: int = 0
) -> Iterator[Row]:
    """`strict` is off only to try a separator, and a row that cannot be read then ends the try."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    number = above
    try:
        for number, row in enumerate(reader, start=above + 1):
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield number, cells
    except csv.Error as error:
        if strict:
            raise UserError(
                f"{path}, row {number + 1} cannot be read: {error}; check its quotes"
            ) from None


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def usual_width(rows: list[list[str]]) -> int:
    """The commonest count of cells; of equally common ones, the largest."""
    counts = Counter(map(len, rows))
    return max(counts, key=lambda width: (counts[width], width), default=0)


@dataclass
class Numbers:
    """Reads one file's numbers, which must all have the same decimal mark."""

    path: Path
    separator: str
    decimal: str | None = None  # "point" or "comma", if the user has said
    _first: dict[str, str] = field(default_factory=dict)  # where each mark first occurs
    _certain: bool = False  # that the mark does not group thousands

    def read(self, cell: str, row: int, column: int, heading: str) -> float:
        if not _NUMBER.fullmatch(cell):
            raise UserError(f"{self._where(row, column, heading)}: {_fault(cell)}")
        if mark := "." if "." in cell else "," if "," in cell else "":
            if mark not in self._first:
                self._note(mark, f"{self._where(row, column, heading)}: {cell!r}")
            self._certain = self._certain or not _MAYBE_THOUSANDS.fullmatch(cell)
        if not isfinite(value := float(cell.replace(",", ".").replace("−", "-"))):
            raise UserError(f"{self._where(row, column, heading)}: {cell!r} is too large")
        return value

    def finish(self) -> None:
        """Refuse a file in which every mark could as well group thousands."""
        for mark, first in self._first.items() if not (self._certain or self.decimal) else ():
            if mark == "," or self.separator == ";":
                raise UserError(
                    f"{first} could have a decimal {_MARKS[mark]} or a thousands separator; pass "
                    f"--decimal {_MARKS[mark]}, or save the numbers without separators"
                )

    def _note(self, mark: str, place: str) -> None:
        if self._first or self.decimal not in (None, _MARKS[mark]):
            raise UserError(
                f"{place} has a {_MARKS[mark]}, but this file's decimal mark is a "
                f"{_MARKS['.,'.replace(mark, '')]}; use one mark, and no thousands separator"
            )
        self._first[mark] = place

    def _where(self, row: int, column: int, heading: str) -> str:
        return f"{self.path}, row {row}, column {column} ({heading!r:.40})"


def _fault(cell: str) -> str:
    if not cell:
        return "the cell is empty"
    if cell.lower().lstrip("+-−") in ("inf", "infinity", "∞"):
        return f"{cell!r} is infinite; use a large finite number"
    hint = " without units or thousands separators" if re.match(r"\W?\d", cell) else ""
    return f"{cell!r:.60} is not a number{hint}"
