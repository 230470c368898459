"""Read a frame of losses: whether its rows are outcomes or actions, and where its priors are.

A file is read into a frame too, so both follow these rules. Nothing here imports pandas unless it
is given a frame, since folding an array should not wait for that.
"""

import math
from collections.abc import Callable, Collection, Hashable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import DTypeLike

from refold import messages
from refold.files import UserError
from refold.tables import headings
from refold.tables.headings import OTHER_AXIS, axis_meaning
from refold.tables.names import match_names
from refold.tables.sheets import option
from refold.tables.summaries import refuse_summaries

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class LossTable:
    """What `read_loss` returns. Pass it wherever a loss is wanted: its names and priors go too."""

    loss: np.ndarray
    """The losses, always with a row for each action and a column for each outcome."""
    actions: tuple[Hashable, ...] | None = None
    """The names of the actions, if they have any."""
    outcomes: tuple[Hashable, ...] | None = None
    """The names of the outcomes, if they have any."""
    priors: np.ndarray | None = None
    """The probability of each outcome, if the table gives them."""
    reading: str = ""
    """A sentence that says what the rows and the columns were taken to be."""

    def __repr__(self) -> str:
        return f"<LossTable: {self.reading}>"

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> np.ndarray:
        return np.array(self.loss, dtype=dtype, copy=copy)

    @property
    def index(self) -> np.ndarray:
        return np.array(self.actions, dtype=object)

    @property
    def columns(self) -> np.ndarray:
        return np.array(self.outcomes, dtype=object)


def to_pandas(table: Any) -> Any:
    """Return a Polars, Arrow or xarray table as a DataFrame, and anything else as it is."""
    if hasattr(table, "get_columns"):  # Polars, whose own conversion needs pyarrow
        import pandas as pd

        frame = pd.DataFrame({column.name: column.to_numpy() for column in table.get_columns()})
        unnamed = table.columns == [f"column_{k}" for k in range(table.width)]
        return frame.set_axis(range(table.width), axis=1) if unnamed else frame
    return table.to_pandas() if hasattr(table, "to_pandas") and len(table.shape) == 2 else table


def oriented(
    frame: "pd.DataFrame", rows: str | None, declared: Collection[str] = ()
) -> tuple["pd.DataFrame", str]:
    """Return the frame with its rows' names as its index, and what those rows are.

    `declared` holds the names of the rows and columns that the caller's options refer to.
    """
    if not axis_meaning(frame.index.name):
        columns = frame.columns.tolist()
        column = headings.names_column(columns, [dtype.kind == "O" for dtype in frame.dtypes])
        if column is not None:
            numbering = headings.row_number_columns(columns, column, declared)
            frame = frame.set_index(columns[column]).drop(columns=[columns[k] for k in numbering])
    return frame, rows or _stated_rows(frame)


def _stated_rows(frame: "pd.DataFrame") -> str:
    """Return what the axes' names say that the rows are. Without names, they are actions."""
    index, columns = frame.index.name, frame.columns.name
    down, across = axis_meaning(index), axis_meaning(columns)
    if down is not None and down == across:
        raise UserError(f"the loss's index and columns are both named as {down}; rename one")
    if stated := down or OTHER_AXIS.get(across or ""):
        return stated
    if index is not None or headings.names_predictions(columns):
        raise headings.ask_for_rows(
            f"the loss's index is named {index!r:.60} and its columns {columns!r:.60}, which does "
            f"not say what the rows are"
        )
    for name in frame.columns:
        if isinstance(name, str) and headings.names_priors(name) and name not in frame.index:
            raise headings.ask_for_rows(
                f"the loss's rows would be read as actions, but its column {name!r:.60} suggests "
                f"that they are outcomes"
            )
    return "actions"


def _priors_position(
    actions: list[Hashable], name: str | None, is_kept: Callable[[Hashable], bool]
) -> int | None:
    """Return the index of the priors among `actions`: by `name`, or else by a name like "prior"."""
    named = [k for k, x in enumerate(actions) if headings.names_priors(x) and not is_kept(x)]
    position = named[0] if len(named) == 1 else None
    if name is not None and (position := int(match_names([name], actions)[0])) < 0:
        raise UserError(f"the table has no priors named {name!r:.60}, only {actions!r:.300}")
    for k, action in enumerate(actions):
        is_suspect = headings.may_name_priors(action) or (k in named and name is None)
        if is_suspect and k != position and not is_kept(action):
            raise UserError(_priors_question(action))
    return position


def _priors_question(name: Hashable) -> str:
    return (
        f"{name!r:.60} may be an action, or may weigh the outcomes. If it weighs them, pass "
        f"{option('priors', name)}. {headings.ignore_or_keep(name)}"
    )


def _check_not_an_action(name: Hashable, weights: np.ndarray, rows: str) -> None:
    """Raise if a line named just "prior" holds no probabilities, since it may be an action.

    A column of counts is the usual way to give priors, so it gets only a warning.
    """
    are_probabilities = abs(weights.sum() - 1) < 0.021 and 0 <= weights.min() <= weights.max() < 1
    if are_probabilities or headings.words_of(name) not in ("prior", "priors") or "%" in str(name):
        return
    if rows == "actions":
        raise UserError(_priors_question(name))
    messages.warn(f"{_priors_question(name)} It was read as the priors.")


def loss_table(
    frame: "pd.DataFrame",
    rows: str,
    priors: str | None = None,
    keep: Collection[str] = (),
    payoffs: bool | None = None,
) -> LossTable:
    """Return the table of an `oriented` frame. The other arguments are those of `read_loss`."""
    try:
        loss = frame.to_numpy(dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise UserError(
            f"a loss must hold real numbers, with any names in its index or in a column headed "
            f"'outcome' or 'action': {error}"
        ) from None
    axes = {rows: frame.index.tolist(), OTHER_AXIS[rows]: frame.columns.tolist()}
    actions, outcomes, weights = axes["actions"], axes["outcomes"], None
    loss = loss if rows == "actions" else loss.T

    def is_kept(name: Hashable) -> bool:
        """Return whether the user kept this name, or it is a class, which is on both axes."""
        is_class = all(match_names([name], names)[0] >= 0 for names in (actions, outcomes))
        return is_class or match_names([name], list(keep))[0] >= 0

    for heading in frame.columns:
        if (
            isinstance(heading, str)
            and headings.names_row_numbers(heading)
            and not is_kept(heading)
        ):
            raise UserError(
                f"{heading!r:.60} may only number the rows. {headings.ignore_or_keep(heading)}"
            )
    if (position := _priors_position(actions, priors, is_kept)) is not None:
        name, weights, loss = actions.pop(position), loss[position], np.delete(loss, position, 0)
        if priors is None:
            _check_not_an_action(name, weights, rows)
        if not (actions and weights.min() >= 0 and 0 < weights.sum() < np.inf):
            raise UserError(
                f"the priors, {name!r:.60}, must be at least 0, not all 0, and beside some actions"
            )
        weights = weights / math.fsum(weights)
    refuse_summaries(loss.T, outcomes, "outcome", is_kept)
    refuse_summaries(loss, actions, "action", is_kept)
    in_rows, in_columns = (_listed(names, axis) for axis, names in axes.items())
    named = [None if x == list(range(len(x))) else tuple(x) for x in (actions, outcomes)]
    table = LossTable(
        0.0 - loss if payoffs else loss,
        actions=named[0],
        outcomes=named[1],
        priors=weights,
        reading=f"Read {in_rows} from the rows, and {in_columns} from the columns."
        + ("" if weights is None else f" The priors are {name!r:.30}."),
    )
    if payoffs is None and _looks_like_payoffs(table):
        raise UserError(
            "each outcome's highest number is under the action of its own name, so these look like "
            "payoffs, not losses. If higher is better, pass --payoffs (in Python, "
            "refold.read_loss(table, payoffs=True)); if not, pass --losses (payoffs=False)"
        )
    return table


def _looks_like_payoffs(table: LossTable) -> bool:
    if not table.actions or not table.outcomes:
        return False
    namesakes = match_names(table.outcomes, table.actions)
    shared = np.flatnonzero(namesakes >= 0)
    columns, diagonal = table.loss[:, shared], table.loss[namesakes[shared], shared]
    is_highest = (diagonal == columns.max(axis=0)) & (diagonal > columns.min(axis=0))
    return len(shared) > 1 and bool(is_highest.all())


def _listed(names: list[Hashable], plural: str) -> str:
    shown = ", ".join(f"{name!r:.30}" for name in names[:4]) + ", ..." * (len(names) > 4)
    return f"{len(names):,} {plural[:-1] if len(names) == 1 else plural} ({shown})"
