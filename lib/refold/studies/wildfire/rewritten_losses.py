"""Other ways to write the same loss. They are used only to make sets, never to act or to score."""

from collections.abc import Callable
from functools import partial

from refold.folding.inputs import Floats

Rewrite = Callable[[Floats], Floats]  # from one loss of shape (actions, cells) to another

_LEVEL_GAP = 0.1  # between the lowest losses of two cells whose best actions differ


def shifted(loss: Floats, share: float = 1.0) -> Floats:
    """Add a constant to each cell's losses, which changes no decision.

    At `share` 1 a cell's lowest loss tells which action is best there. At 0 nothing is added.
    """
    return loss - share * loss.min(axis=0) + share * _LEVEL_GAP * loss.argmin(axis=0)


def _standardised(loss: Floats, axis: int) -> Floats:
    return (loss - loss.mean(axis, keepdims=True)) / loss.std(axis, keepdims=True)


def _from_0_to_1(loss: Floats, axis: int) -> Floats:
    above_least = loss - loss.min(axis, keepdims=True)
    return above_least / above_least.max(axis, keepdims=True)


SHIFTS = {f"shift_{percent}": percent / 100 for percent in (0, 20, 40, 60, 80, 90, 100)}
# The first two also change no decision. The other three can.
NORMALISATIONS: dict[str, Rewrite] = {
    "less_cell_minimum": lambda loss: loss - loss.min(axis=0),
    "less_cell_mean": lambda loss: loss - loss.mean(axis=0),
    "cells_standardised": partial(_standardised, axis=0),
    "actions_standardised": partial(_standardised, axis=1),
    "actions_from_0_to_1": partial(_from_0_to_1, axis=1),
}
REWRITES: dict[str, Rewrite] = {
    name: partial(shifted, share=share) for name, share in SHIFTS.items()
} | NORMALISATIONS
