"""A reader's own acquisition rule: what it is given, and the checks on what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from refold.files import UserError
from refold.folding.inputs import Floats, Ints
from refold.studies.active_learning.learner import Diverged
from refold.studies.shared.own_call import call_own
from refold.trials.own_code import OwnCode


@dataclass(frozen=True)
class AcquisitionState:
    """All that a rule may know. The guide promises these fields, so only ever add to them.

    The candidates are the pool's images that are not yet acquired, in random order. A rule returns
    the positions of `batch_size` different ones.
    """

    batch_size: int
    labels: Ints  # (candidates,)
    logits: Callable[[ArrayLike], Floats]  # from n positions to (members, n, classes)
    class_losses: Floats  # (members, classes), as ORIGAMI folds them
    class_accuracy: Floats  # (classes,), as worst-1 ranks them
    class_counts: Ints  # (classes,): the images acquired so far
    rng: np.random.Generator  # seeded by the trial's seed and the epoch
    embeddings: Callable[[ArrayLike], Floats]  # from n positions to (members, n, features)
    acquired_embeddings: Callable[[], Floats]  # (members, acquired images, features)


def chosen_positions(rule: OwnCode, state: AcquisitionState) -> Ints:
    """Call the rule on the state, and return the positions that it chose, once they are checked."""
    returned = call_own(rule, "rule", state, let_through=(Diverged,))
    n_candidates = len(state.labels)
    if fault := _fault(returned, state.batch_size, n_candidates):
        raise UserError(
            f"your rule {rule.name} must return the positions of {state.batch_size} different "
            f"candidates, as whole numbers from 0 to {n_candidates - 1}, but {fault}"
        )
    return np.asarray(returned, dtype=np.int64)


def _fault(returned: object, batch_size: int, n_candidates: int) -> str | None:
    """Return what is wrong with the value that a rule returned, or None if nothing is."""
    try:
        positions = np.asarray(returned)
    except (ValueError, TypeError, RuntimeError):  # ragged, or a tensor that NumPy cannot read
        return f"it returned a {type(returned).__name__} that is not an array of numbers"
    if positions.ndim == 0:
        return f"it returned {returned!r:.60}"
    if positions.shape != (batch_size,):
        return f"it returned an array of shape {positions.shape}"
    if positions.dtype.kind not in "iu":
        return f"it returned values of type {positions.dtype}"
    if len(outside := positions[(positions < 0) | (positions >= n_candidates)]):
        return f"it returned {outside[0]}"
    values, counts = np.unique(positions, return_counts=True)
    return f"it returned {values[counts.argmax()]} more than once" if counts.max() > 1 else None
