"""Turn callers' arrays, tensors and DataFrames into checked NumPy arrays."""

from collections.abc import Collection, Hashable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse, sparray, spmatrix

from refold import messages
from refold.tables import frames
from refold.tables.frames import LossTable
from refold.tables.names import match_names

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Names = tuple[str | int, ...]
Adjacency: TypeAlias = ArrayLike | sparray | spmatrix

EXTENSIONS = ("max", "sum", "mean")
LARGEST_LOSS = 1e100  # squares and sums of losses must stay finite
SUM_TOLERANCE = 0.02 + 1e-9  # admits half-precision softmax outputs and rounded tables


def without_tensor(values: Any) -> Any:
    """Make a tensor readable by NumPy, even on a GPU, in bfloat16 or with gradients."""
    if not hasattr(values, "detach"):
        return values
    values = values.detach().cpu()
    return values.double() if values.is_floating_point() else values


def as_floats(values: Any, name: str) -> Floats:
    """Return a finite float64 array, or raise a ValueError that names the first bad entry."""
    values = without_tensor(values)
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its values have type {array.dtype}")
        array = np.asarray(array, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    if not np.isfinite(array).all():
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{name}{where} is {array[tuple(where)]}; every entry must be finite")
    return array


def as_loss_table(loss: Any) -> LossTable:
    """Return any kind of loss as a checked `LossTable`, with its names and priors."""
    loss = frames.to_pandas(loss)
    if hasattr(loss, "set_index"):
        loss = frames.loss_table(*frames.oriented(loss, rows=None))
    table = loss if isinstance(loss, LossTable) else LossTable(loss)
    array = as_floats(table.loss, "loss")
    if array.ndim != 2 or array.size == 0:
        raise ValueError(
            f"loss must have shape (actions, outcomes), with at least one of each, "
            f"not {array.shape}"
        )
    if max(array.max(), -array.min()) > LARGEST_LOSS:
        raise ValueError(f"loss has entries beyond {LARGEST_LOSS:g} in size; rescale it")
    return replace(table, loss=array)


def as_loss(loss: Any) -> Floats:
    return as_loss_table(loss).loss


def plain_names(names: Sequence[Hashable] | None) -> Names | None:
    """Return names that a tree can store. A date or a fraction becomes text."""
    return (
        None if names is None else tuple(x if isinstance(x, str | int) else str(x) for x in names)
    )


def _labels(values: Any, axis: str) -> Names | None:
    """Return the labels of a pandas object's "index" or "columns", or None."""
    labels: Any = getattr(values, axis, None)
    return plain_names(labels.tolist()) if hasattr(labels, "tolist") else None


def _in_outcome_order(
    array: Floats, given: Names | None, outcomes: Names | None, name: str
) -> Floats:
    """Reorder a labelled last axis, such as that of `value_counts()`, to match the loss's."""
    if given is None or given == outcomes:
        return array
    numbers = tuple(range(len(given)))
    positions = match_names(outcomes or numbers, given)
    if np.array_equal(np.sort(positions), numbers):
        return np.ascontiguousarray(array[..., positions])
    if outcomes is None or given == numbers:  # only one side has names, so order must decide
        return array
    raise ValueError(f"{name} must be labelled with the loss's outcomes, each exactly once")


def _per_outcome(values: Any, name: str, n_outcomes: int, outcomes: Names | None) -> Floats:
    array = as_floats(values, name)
    if array.ndim not in (1, 2) or array.shape[-1] != n_outcomes:
        raise ValueError(
            f"{name} has shape {array.shape}, but needs one entry for each of the loss's "
            f"{n_outcomes} outcomes along its last axis"
        )
    if (array < 0).any():
        raise ValueError(f"{name} must not be negative, but holds {array.min():g}")
    given = _labels(values, "columns" if array.ndim == 2 else "index")
    return _in_outcome_order(array, given, outcomes, name)


def as_distributions(p: Any, name: str, n_outcomes: int, outcomes: Names | None = None) -> Floats:
    """Return `p` as one checked distribution (C,) or several (N, C), in the loss's order."""
    p = frames.to_pandas(p)
    array = _per_outcome(p, name, n_outcomes, outcomes)
    totals = np.atleast_1d(array.sum(axis=-1))
    wrong = np.flatnonzero(np.abs(totals - 1) > SUM_TOLERANCE)
    if len(wrong):
        raise ValueError(
            f"{name} must hold probabilities, but row {wrong[0]} sums to {totals[wrong[0]]:g}; "
            f"divide each row by its sum"
        )
    if array.ndim == 2 and _may_be_in_another_order(p, outcomes):
        messages.warn(
            f"{name} has no column names, so its columns were read in the loss's order. That order "
            f"is not sorted, but the columns of scikit-learn's predict_proba are. Name them, as in "
            f"pandas.DataFrame({name}, columns=model.classes_), or sort the loss's columns"
        )
    return array


def _may_be_in_another_order(p: Any, outcomes: Names | None) -> bool:
    """Return whether `p` has unnamed columns that a classifier would order differently."""
    if outcomes is None or len({isinstance(name, str) for name in outcomes}) > 1:
        return False
    given = _labels(p, "columns")
    named = given is not None and (given == outcomes or match_names(outcomes, given).min() >= 0)
    return not named and list(outcomes) != sorted(outcomes)


def as_weights(weights: Any, n_outcomes: int, outcomes: Names | None = None) -> Floats:
    """Return a prior over outcomes, scaled so that its largest entry is 1."""
    if weights is None:
        return np.ones(n_outcomes)
    array = _per_outcome(weights, "weights", n_outcomes, outcomes)
    if array.ndim != 1 or not array.any():
        raise ValueError(f"weights must have shape ({n_outcomes},) and a positive entry")
    return array / array.max()


def as_adjacency(adjacency: Any, n_outcomes: int, outcomes: Names | None = None) -> Bools:
    """Return a dense or sparse matrix as symmetric booleans. An edge counts both ways."""
    adjacency = frames.to_pandas(adjacency)
    matrix = adjacency if issparse(adjacency) else as_floats(adjacency, "adjacency")
    if matrix.shape != (n_outcomes,) * 2:
        raise ValueError(f"adjacency must have shape {(n_outcomes,) * 2}, not {matrix.shape}")
    array = as_floats(adjacency.toarray(), "adjacency") if issparse(adjacency) else matrix
    columns, rows = _labels(adjacency, "columns"), _labels(adjacency, "index")
    if rows == tuple(range(n_outcomes)):  # Unnamed rows, as Polars has, follow the columns.
        rows = columns
    array = _in_outcome_order(array, columns, outcomes, "adjacency")
    array = _in_outcome_order(array.T, rows, outcomes, "adjacency")
    return np.ascontiguousarray((array != 0) | (array.T != 0))


def as_count(value: Any, name: str, low: int, high: float = np.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        span = f"of at least {low}" if high == np.inf else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def as_threshold(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"{name} must be a finite number of at least 0, not {value!r}")
    return float(value)


def as_choice(value: Any, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")
    return value
