"""Actions that are never best, and losses so large that they stand for "forbidden".

Neither should change a result, but both spoil the arithmetic of whatever scales by a loss's range.
"""

import numpy as np

from refold.folding.games import game_value
from refold.folding.inputs import Floats

_WIDEST_JUMP = 1e4  # between one size of loss and the next


def undominated(loss: Floats) -> Floats:
    """Return the rows of `loss` that no other row matches or beats under every outcome.

    Of equal rows the first stays. A dominated action stays dominated under every extension,
    whatever is folded.
    """
    is_best = loss == loss.min(axis=0)
    kept = (is_best & (is_best.sum(axis=0) == 1)).any(axis=1)  # alone the best for an outcome
    doubtful = np.flatnonzero(~kept)
    kept[doubtful] = True
    for action in doubtful[::-1]:  # so that the first of equal rows stays
        kept[action] = False
        kept[action] = not ((loss <= loss[action]).all(axis=1) & kept).any()
    return loss[kept]


def ever_best(loss: Floats) -> Floats:
    """Return the rows of `loss` that are best, alone or in a tie, under some distribution.

    Mean losses never choose another action, though worst-case losses can.
    """
    loss = undominated(loss)
    kept = (loss == loss.min(axis=0)).any(axis=1)
    for action in np.flatnonzero(~kept):
        lead = np.delete(loss, action, axis=0) - loss[action]  # (rivals, outcomes)
        # Only the sign of the game's value matters, and scaling a row or a column keeps it.
        lead /= -lead.min(axis=0)
        lead /= np.abs(lead).max(axis=1, keepdims=True)
        kept[action] = game_value(lead, 0.0) > -1e-9
    return loss[kept]


def with_capped_jumps(values: Floats) -> Floats:
    """Shrink non-negative values until none is over 10,000 times the next smaller one.

    Their order and ordinary values are unchanged. A forbidden loss stays prohibitive, and ends
    up the same however large it was.
    """
    sizes = np.unique(values[values > 0])
    shrink = np.ones(len(sizes) + 1)
    with np.errstate(over="ignore"):
        jumps = np.minimum(sizes[1:] / sizes[:-1], 1e100)
    shrink[2:] = np.cumprod(np.minimum(_WIDEST_JUMP / jumps, 1))
    return values * shrink[np.searchsorted(sizes, values, side="right")]
