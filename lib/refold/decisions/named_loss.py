"""Keep a loss with the names of its actions and outcomes, and match labels to those names."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from refold.folding import inputs
from refold.folding.inputs import Floats, Ints
from refold.tables.names import match_names

Priors: TypeAlias = Mapping[Any, float] | ArrayLike
_VAST = 1e3  # times a small difference between actions


@dataclass(frozen=True, eq=False)
class NamedLoss:
    """This loss has its rows and columns sorted by name, so their given order affects nothing.

    Indexing by `given_rows` or `given_columns` puts a result back in the user's order.
    """

    matrix: Floats  # (actions, outcomes), or (N, actions, outcomes) with a loss for each row
    actions: np.ndarray  # names, or row numbers if the loss has none
    outcomes: np.ndarray  # names, or column numbers if the loss has none
    priors: Floats | None  # the mix of outcomes to expect, if one is stated
    given_rows: Ints
    given_columns: Ints

    @classmethod
    def of(cls, loss: ArrayLike) -> "NamedLoss":
        table = inputs.as_loss_table(loss)
        actions = _names(table.actions, table.loss.shape[0], "action")
        outcomes = _names(table.outcomes, table.loss.shape[1], "outcome")
        rows, columns = _sorting_order(actions), _sorting_order(outcomes)
        return cls(
            matrix=table.loss[np.ix_(rows, columns)],
            actions=actions[rows],
            outcomes=outcomes[columns],
            priors=None if table.priors is None else np.asarray(table.priors)[columns],
            given_rows=rows.argsort(),
            given_columns=columns.argsort(),
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a pickle. Up to version 0.2.0 a loss was unsorted, and decisions ignored priors."""
        if "given_rows" not in state:
            rows, columns = map(np.arange, state["matrix"].shape)
            state = state | {"priors": None, "given_rows": rows, "given_columns": columns}
        vars(self).update(state)

    def with_costs(self, loss: ArrayLike) -> "NamedLoss":
        """Return another loss over these outcomes. It keeps these priors unless it has its own.

        A bare array is read in the given order of this loss, and takes its names.
        """
        if hasattr(loss, "columns") or hasattr(loss, "outcomes"):
            other = NamedLoss.of(loss)
            columns = self._each_column_once(other.outcomes, "loss")
            return replace(
                other,
                matrix=other.matrix.take(columns.argsort(), axis=1),
                outcomes=self.outcomes,
                priors=self.priors if other.priors is None else other.priors[columns.argsort()],
                given_columns=columns[other.given_columns],
            )
        matrix = inputs.as_floats(loss, "loss")
        if matrix.ndim not in (2, 3) or matrix.shape[-2:] != self.matrix.shape:
            raise ValueError(
                f"loss must have the shape {self.matrix.shape}, or one such matrix for each row of "
                f"X, not {matrix.shape}. For other actions, pass a DataFrame that names them"
            )
        rows, columns = np.ix_(self.given_rows.argsort(), self.given_columns.argsort())
        return replace(self, matrix=matrix[..., rows, columns])

    def with_priors(self, priors: Priors) -> "NamedLoss":
        """Return this loss with other priors, which are named or else in its given order."""
        columns = self.given_columns
        if isinstance(priors, Mapping | pd.Series):
            by_name = pd.Series(priors)
            priors, columns = by_name.to_numpy(), self._each_column_once(by_name.index, "priors")
        shares = inputs.as_floats(priors, "priors")
        if shares.shape != columns.shape:
            raise ValueError(
                f"priors has the shape {shares.shape}, but needs one number for each of the "
                f"loss's {len(columns):,} outcomes"
            )
        if shares.min() < 0 or not shares.any():
            raise ValueError("priors must be at least 0, and not all 0")
        shares = shares[columns.argsort()]
        return replace(self, priors=shares / shares.sum())

    def _each_column_once(self, names: ArrayLike, argument: str) -> Ints:
        """Return the column of each name, if the names are exactly this loss's outcomes."""
        columns = self.columns_of(names, argument)
        counts = np.bincount(columns, minlength=len(self.outcomes))
        if (counts != 1).any():
            raise ValueError(
                f"{argument} must name each outcome exactly once, but lacks or repeats "
                f"{listed(self.outcomes[counts != 1])}"
            )
        return columns

    def split(self) -> tuple[Floats, Floats]:
        """Return the matrix without any huge cost that all actions share, and that cost by outcome.

        Left in an expected loss, such a cost would round the differences between actions away.
        """
        least = self.matrix.min(axis=-2, keepdims=True)
        regrets = (self.matrix - least)[self.matrix > least]
        small = np.quantile(regrets, 0.1, method="lower") if regrets.size else 0.0
        shared = np.where(np.abs(least) > _VAST * small, least, 0.0)
        return self.matrix - shared, shared.squeeze(-2)

    def columns_of(self, labels: ArrayLike, argument: str = "y") -> Ints:
        """Return the column of each label, or raise an error that names the first unknown label."""
        columns = positions(labels, self.outcomes)
        if (columns >= 0).all():
            return columns
        unknown = np.asarray(labels, dtype=object)[columns.argmin()]
        message = f"{argument} holds {unknown!r:.60}, but "
        if np.array_equal(self.outcomes, np.arange(len(self.outcomes))):
            message += (
                f"the loss's outcomes are its column numbers, 0 to {len(self.outcomes) - 1}. To "
                f"match by name, pass the loss as a DataFrame with a named column for each outcome"
            )
        else:
            message += f"the loss has no such column. Its outcomes are {listed(self.outcomes)}"
        are_named = not np.array_equal(self.actions, np.arange(len(self.actions)))
        has_more_rows = len(self.actions) > len(self.outcomes)
        if (are_named or has_more_rows) and (positions(labels, self.actions) >= 0).all():
            message += ". The labels do match its rows, which are actions, so try its transpose"
        if isinstance(unknown, float) and unknown % 1 > 0:
            message += ". If the outcome is continuous, put it in bins first"
        raise ValueError(message)

    def rows_of(self, actions: ArrayLike) -> Ints:
        """Return the row of each action that a model has predicted."""
        rows = positions(actions, self.actions)
        if (rows < 0).any():
            unknown = np.asarray(actions, dtype=object)[rows.argmin()]
            raise ValueError(
                f"the model predicted {unknown!r:.60}, but the loss's actions are "
                f"{listed(self.actions)}"
            )
        return rows


def positions(labels: ArrayLike, names: np.ndarray) -> Ints:
    """Return each label's place among the names, or -1. True and False also match "1" and "0"."""
    given = np.asarray(labels, dtype=object).tolist()
    places = match_names(given, names.tolist())
    if (places < 0).all() and all(isinstance(label, bool) for label in given):
        return match_names(map(int, given), names.tolist())
    return places


def listed(names: ArrayLike, most: int = 8) -> str:
    """Return the first few names as text, with a count of the rest."""
    texts = [str(name) for name in np.asarray(names, dtype=object)]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" * (len(texts) > most))


def _names(names: tuple | None, count: int, kind: str) -> np.ndarray:
    index = pd.Index(range(count) if names is None else names)
    if index.has_duplicates:
        raise ValueError(f"loss names the {kind} {index[index.duplicated()][0]!r:.60} twice")
    return np.asarray(index)


def _sorting_order(names: np.ndarray) -> Ints:
    """Return the positions that sort the names: numbers by value, and then the rest as text."""

    def key(name: Hashable) -> tuple:
        return (0, name) if isinstance(name, Real) else (1, str(name))

    keys = [key(name) for name in names.tolist()]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__))
