"""Find the loss's columns for outcomes that a caller observed, by name or by position."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from refold import messages
from refold.folding import inputs
from refold.folding.inputs import Ints, Names
from refold.tables.names import match_names


def columns_of(
    observed: ArrayLike, outcomes: Names | None, n_outcomes: int, by: str | None
) -> Ints:
    """Return the loss's column for each observed outcome, as `FoldTree.map_labels` describes."""
    if by is not None:
        inputs.as_choice(by, "by", ("name", "position"))
    if outcomes is None or by == "position":
        return _as_positions(observed, n_outcomes)
    values = np.asarray(inputs.without_tensor(observed), dtype=object)
    try:
        by_name = match_names(values.flat, outcomes).reshape(values.shape)
    except TypeError:
        raise ValueError("outcomes must be a rectangular array of names or numbers") from None
    by_position = None
    if by is None and not any(isinstance(value, str) for value in values.flat):
        with suppress(ValueError):
            by_position = _as_positions(observed, n_outcomes)
    if by_position is None:
        if (by_name < 0).any():
            raise ValueError(
                f"outcomes must all be names that the loss has once, such as {outcomes[0]!r:.60}, "
                f"or all column numbers from 0 to {n_outcomes - 1}, "
                f"not {values[by_name < 0][0]!r:.60}"
            )
        return by_name
    all_named = (by_name >= 0).all()
    if (by_name >= 0).any() and (by_name != by_position).any():
        messages.warn(
            f"the loss names its outcomes by numbers, so these could be names or column numbers. "
            f"They were read as {'names' if all_named else 'column numbers'}; pass by='name' or "
            f"by='position' to say which"
        )
    return by_name if all_named else by_position


def _as_positions(observed: ArrayLike, n_outcomes: int) -> Ints:
    numbers = inputs.as_floats(observed, "outcomes")
    wrong = numbers[(numbers % 1 != 0) | (numbers < 0) | (numbers >= n_outcomes)]
    if wrong.size:
        raise ValueError(
            f"outcomes must be column numbers from 0 to {n_outcomes - 1}, not {wrong[0]:g}"
        )
    return numbers.astype(np.int64)
