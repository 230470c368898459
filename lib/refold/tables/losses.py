"""`read_loss`: read a loss table from a file or a frame, and check it for likely mistakes."""

from collections.abc import Collection
from dataclasses import replace
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from refold import messages
from refold.files import UserError
from refold.tables import frames
from refold.tables.frames import LossTable
from refold.tables.headings import OTHER_AXIS
from refold.tables.loss_file import open_loss_file, read_frame, too_many_outcomes
from refold.tables.names import match_names, tidy_name
from refold.tables.numerals import MARKS
from refold.tables.sheets import option
from refold.tables.summaries import warn_of_sums


def read_loss(
    path: str | PathLike[str] | pd.DataFrame,
    *,
    rows: str | None = None,
    priors: str | None = None,
    payoffs: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
    ignore: str | Collection[str] = (),
    keep: str | Collection[str] = (),
    max_outcomes: int = 10_000_000,
) -> LossTable:
    """Read a loss table from CSV, .xlsx or a DataFrame, as the command `refold fold` does.

    Pass the result wherever a loss is wanted. It holds `loss` (actions, outcomes), `actions`,
    `outcomes`, `priors` and `reading`, which says which way the table was read.

    Args:
        path: A file with a header and a name on each row, or a pandas or Polars frame.
        rows: Whether the rows are "outcomes" or "actions". Pass this if the heading above the rows'
            names does not say. A frame whose axes have no names has a row for each action.
        priors: The name of the column that holds the outcomes' priors, or of the row if rows are
            actions. By default it is found by its name, such as "prior" or "Probability (%)".
        payoffs: If true, higher numbers are better, and the loss is their negative. Left out, they
            are losses. But if the outcomes and actions share names, and each outcome's highest
            number is under its own name, the table looks like payoffs and is refused.
        decimal: "point" or "comma", where the file leaves a number such as 1,200 in doubt. The
            other mark then groups thousands.
        sheet: The name of the sheet, where a workbook has several tables.
        ignore: Names of rows and columns to leave out, such as totals and notes.
        keep: Names of outcomes and actions to keep, although they look like summaries, priors or
            row numbers.
        max_outcomes: A table with more outcomes is refused, and the rest of its file is not read.

    Raises:
        ValueError: For a table that is faulty or ambiguous. The message names the place.
    """
    for name, value, choices in (("rows", rows, OTHER_AXIS), ("decimal", decimal, MARKS)):
        if value not in (None, *choices):
            raise UserError(f"--{name} must be {' or '.join(choices)}, not {value!r}")
    to_ignore, to_keep = ({x} if isinstance(x, str) else set(x) for x in (ignore, keep))
    declared, source = to_ignore | to_keep | ({priors} if priors else set()), ""
    if isinstance(path, str | PathLike):
        file = open_loss_file(Path(path), sheet, rows, declared)
        frame, layout = read_frame(file, decimal, priors, to_ignore, max_outcomes), file.rows
        frame = _without(frame, to_ignore)
        source = f" The sheet is {file.sheet.name!r}." if file.sheet.name else ""
    elif isinstance(frame := frames.to_pandas(path), pd.DataFrame):
        frame, layout = frames.oriented(frame, rows, declared)
        frame = _without(frame, to_ignore)
        _check_as_a_file(frame, layout, max_outcomes)
    else:
        raise UserError(f"read_loss takes a path or a DataFrame, not a {type(path).__name__}")
    table = frames.loss_table(frame, layout, priors, to_keep, payoffs)
    warn_of_sums(table.loss.T, table.outcomes or (), to_keep)
    warn_of_sums(table.loss, table.actions or (), to_keep)
    with np.errstate(all="ignore"):  # Losses too large to add up are refused when they are used.
        _warn_of_odd_actions(table, to_keep)
    return replace(table, reading=table.reading + source)


def _without(frame: pd.DataFrame, names: set[str]) -> pd.DataFrame:
    """Return the frame without the rows and columns of these names."""
    for name in sorted(names):
        row, column = (match_names([name], axis.tolist())[0] for axis in frame.axes)
        if row < 0 and column < 0:
            raise UserError(f"the table has no row or column {name!r:.60} to ignore")
        frame = frame.loc[np.arange(len(frame)) != row, np.arange(frame.shape[1]) != column]
    return frame


def _check_as_a_file(frame: pd.DataFrame, rows: str, max_outcomes: int) -> None:
    """Refuse in a frame what `read_frame` refuses in a file."""
    if frame.empty:
        raise UserError("a loss table needs at least one outcome and one action")
    if frame.shape[rows == "actions"] > max_outcomes:
        raise too_many_outcomes("the frame", max_outcomes)
    for axis, kind in zip(frame.axes, ("row", "column"), strict=True):
        names = pd.Index([tidy_name(x) if isinstance(x, str) else x for x in axis], dtype=object)
        if (unnamed := names.to_series().isna().to_numpy() | (names == "")).any():
            raise UserError(f"the frame's {kind} at position {unnamed.argmax()} has no name")
        if names.has_duplicates:
            raise UserError(
                f"the frame's {kind} {names[names.duplicated()][0]!r:.60} is a duplicate"
            )
    if len(bad := np.argwhere((frame.isna() | frame.isin([np.inf, -np.inf])).to_numpy())):
        row, column = bad[0]
        raise UserError(
            f"the frame's row {frame.index.tolist()[row]!r:.60}, column "
            f"{frame.columns.tolist()[column]!r:.60}: {frame.iat[row, column]} is not a finite "
            f"number"
        )


def _warn_of_odd_actions(table: LossTable, keep: set[str]) -> None:
    loss, names = table.loss, table.actions or range(len(table.loss))
    like_priors = np.isclose(loss.sum(axis=1)[:, None], (1, 100), 0.005).any(axis=1)
    like_priors &= (loss.min(axis=1) > 0) & (table.priors is None) & (len(loss) > 2)
    if len(doubtful := np.setdiff1d(np.flatnonzero(like_priors), match_names(keep, names))):
        k = doubtful[0]
        messages.warn(
            f"{names[k]!r:.60} sums to {loss[k].sum():.3g}, and was read as an action. If it "
            f"weighs the outcomes, pass {option('priors', names[k])}."
        )
    if len(always_best := np.flatnonzero((loss == loss.min(axis=0)).all(axis=1))):
        k = always_best[0]
        messages.warn(
            f"{names[k]!r:.60} is best for every outcome, so no set changes the decision. If it "
            f"is not an action, pass --priors or --ignore with its name."
        )
