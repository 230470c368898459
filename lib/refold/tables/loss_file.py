"""Read a loss table's file into a frame of numbers, finding its header below any titles."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import pandas as pd

from refold.files import UserError
from refold.tables import headings, summaries
from refold.tables.headings import NAMES_HEADING, OTHER_AXIS
from refold.tables.names import match_names, tidy_name
from refold.tables.numerals import is_amount, read_numbers, split_currency, without_percent
from refold.tables.sheets import Row, SeveralSheets, Sheet, option, read_sheet

_LAYOUT = "a loss table needs a header, then each outcome's name and its loss under each action"


@dataclass(frozen=True)
class LossFile:
    path: Path
    sheet: Sheet
    header_row: int
    header: list[str]
    names_column: int
    skipped_columns: list[int]  # empty columns on the left, and row numbers
    rows: str  # "outcomes" or "actions"


def open_loss_file(
    path: Path, sheet_name: str | None, rows: str | None, declared: Collection[str]
) -> LossFile:
    """Find the table and its header. `declared` names the rows and columns that options use."""
    try:
        sheet = read_sheet(path, _fitness, enough=2, name=sheet_name)
    except SeveralSheets as error:
        raise UserError(f"{error}, or pass {option('sheet', 'NAME')}") from None
    if not any(len(cells) > 1 for _, cells in sheet.top):
        raise UserError(f"{path} has no table of two or more columns; {_LAYOUT}")
    header_row, header = _find_header(sheet.top)
    top = [cells + [""] * len(header) for number, cells in sheet.top if number >= header_row]
    margin = min(next(k for k, cell in enumerate(cells) if cell) for cells in top)
    holds_text = [not all(is_amount(x[k]) for x in top[1:]) for k in range(margin, len(header))]
    names_column = margin + _names_column(header[margin:], holds_text)
    corner = header[names_column]
    stated = rows or headings.axis_meaning(corner)
    if corner and not NAMES_HEADING.fullmatch(corner) and _has_numbers(header[names_column:]):
        raise UserError(
            f"{path}, row {header_row}: the header is missing or too short, or names an action by "
            f"a number; {_LAYOUT}. Start the header with the cell 'outcome'"
        )
    if stated is None:
        raise headings.ask_for_rows(
            f"{path}, row {header_row}: the heading above the names, {corner!r:.60}, does not say "
            f"what the rows are"
        )
    skipped = headings.row_number_columns(header, names_column, declared)
    return LossFile(path, sheet, header_row, header, names_column, skipped, stated)


def _names_column(header: list[str], holds_text: list[bool]) -> int:
    """Find the column headed "outcome" or "action", or else the first after any row numbers."""
    if (column := headings.names_column(header, holds_text)) is not None:
        return column
    return int(len(header) > 1 and headings.names_row_numbers(header[0]) and holds_text[1])


def _fitness(cells: list[str]) -> int:
    return (len(cells) > 1) + sum(len(cell) for cell in cells[1:50] if is_amount(cell))


def _has_numbers(cells: list[str]) -> bool:
    return any(map(is_amount, cells[1:]))


def _find_header(top: list[Row]) -> Row:
    """Return the row that starts with "outcome" or "action", or else the one above the numbers."""

    def starts_with_heading(cells: list[str]) -> bool:
        first, *rest = cells[next((k for k, cell in enumerate(cells) if cell), 0) :]
        return bool(NAMES_HEADING.fullmatch(first) and rest and all(rest))

    widths = Counter(len(cells) for _, cells in top if _has_numbers(cells)) or {2: 1}
    width = max(widths, key=lambda width: (widths[width], width))
    wide, neighbours = [row for row in top if len(row[1]) >= width], []
    for upper, (_, lower) in pairwise([*wide, (0, [""])]):
        neighbours.append((upper, lower))
        if all(map(is_amount, upper[1][1:] + lower[1:])):  # The table has begun.
            break
    for fits in (starts_with_heading, lambda cells: not _has_numbers(cells)):
        for upper, lower in neighbours:
            if fits(upper[1]) and not fits(lower):
                return upper
    return wide[0]


def read_frame(
    file: LossFile, decimal: str | None, priors: str | None, ignore: set[str], max_outcomes: int
) -> pd.DataFrame:
    """Return the table in the file's own layout. Names that it skips are removed from `ignore`."""
    path, header, width = file.path, file.header, len(file.header)
    columns, row_names = _number_columns(file, ignore), list[str]()

    def may_hold_priors(name: str) -> bool:
        is_given = priors is not None and match_names([name], [priors])[0] == 0
        return is_given or headings.names_priors(name) or headings.may_name_priors(name)

    priors_columns = [k for k in columns if file.rows == "outcomes" and may_hold_priors(header[k])]
    loss_columns = [k for k in columns if k not in priors_columns]
    currency = _currency(file, loss_columns, ignore)

    def checked_rows() -> Iterator[Row]:
        numbers: dict[str, int] = {}
        for number, cells in file.sheet.rows_below(file.header_row):
            cells += [""] * (width - len(cells))
            if (name := str(cells[file.names_column])) in to_ignore:
                ignore.discard(name)
                continue
            if not name or numbers.setdefault(tidy_name(name), number) != number:
                fault = f"{name!r:.60} is a duplicate of row {numbers.get(tidy_name(name))}"
                raise UserError(f"{path}, row {number}: {fault if name else 'it has no name'}")
            if len(cells) > width:
                raise UserError(
                    f"{path}, row {number}, column {len(cells)}: {cells[-1]!r:.40} has no heading "
                    f"above it. A cell that holds the separator must be in quotes"
                )
            if cells.count("") == width - 1:
                raise UserError(
                    f"{path}, row {number}: {name!r:.60} has no losses. If it is a note, delete it "
                    f"or pass {option('ignore', name)}"
                )
            if (
                "" in cells
                and summaries.names_a_summary(name)
                and not all(cells[k] for k in columns)
            ):
                raise summaries.summary_error(name)
            row_names.append(name)
            if len(row_names if file.rows == "outcomes" else columns) > max_outcomes:
                raise too_many_outcomes(str(path), max_outcomes)
            is_priors_row = file.rows == "actions" and may_hold_priors(name)
            for k in columns if is_priors_row else priors_columns:
                cells[k] = split_currency(without_percent(cells[k]))[1]
            if currency and not is_priors_row:
                for k in loss_columns:
                    cells[k] = _without_currency(cells[k], currency, f"{path}, row {number}", k)
            yield number, cells

    to_ignore = frozenset(ignore)
    values = read_numbers(path, checked_rows(), columns, decimal, file.sheet.separator)
    if not row_names:
        raise UserError(f"{path} has no {file.rows}; {_LAYOUT}")
    return pd.DataFrame(values, pd.Index(row_names, dtype=object), list(columns.values()))


def too_many_outcomes(table: str, limit: int) -> UserError:
    return UserError(
        f"{table} has over {limit:,} outcomes. Each objective has a limit, and that of vertex is "
        f"the highest"
    )


def _currency(file: LossFile, columns: list[int], ignore: set[str]) -> str:
    """Return the first currency sign among the first losses, or "" if they have none."""
    for number, cells in file.sheet.top:
        row = dict(enumerate(cells))
        if number > file.header_row and row.get(file.names_column) not in ignore:
            for k in columns:
                if sign := split_currency(row.get(k, ""))[0]:
                    return sign
    return ""


def _without_currency(cell: str, currency: str, row: str, column: int) -> str:
    """Return the cell's number. Only a zero may lack the sign that the other losses carry."""
    sign, number = split_currency(cell)
    if sign != currency and is_amount(cell) and number.strip("0.,"):
        raise UserError(
            f"{row}, column {column + 1}: {cell!r:.60} is not in {currency}, as other losses are; "
            f"give all of them the same sign, or none"
        )
    return number


def _number_columns(file: LossFile, ignore: set[str]) -> dict[int, str]:
    """Return the heading of each column of numbers, by its position."""
    ignored = dict(zip(ignore, match_names(ignore, file.header).tolist(), strict=True))
    ignore -= {name for name, k in ignored.items() if k >= 0}
    columns, positions = dict[int, str](), dict[str, int]()
    top = [cells for number, cells in file.sheet.top if number > file.header_row]
    for k, name in enumerate(file.header):
        if k in (file.names_column, *file.skipped_columns, *ignored.values()):
            continue
        place = f"{file.path}, row {file.header_row}, column {k + 1}"
        if not name or (earlier := positions.setdefault(tidy_name(name), k)) != k:
            fault = f"{name!r:.60} is a duplicate of column {earlier + 1}" if name else "no heading"
            raise UserError(f"{place}: {fault}")
        column = ["".join(cells[k : k + 1]) for cells in top]
        if top and not any(is_amount(cell) or any(map(str.isdigit, cell)) for cell in column):
            raise UserError(
                f"{place}: {name!r:.60} holds no numbers. To leave it out, pass "
                f"{option('ignore', name)}"
            )
        columns[k] = str(name)
    if not columns:
        raise UserError(f"{file.path} has no {OTHER_AXIS[file.rows]}; {_LAYOUT}")
    return columns
