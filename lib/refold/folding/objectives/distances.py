"""Compiled scans over all pairs of sets, which never hold the (K, K) matrix."""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.greedy import Bounds
from refold.folding.inputs import Bools, Floats
from refold.folding.sets import Sets

_ALL_ALLOWED = np.empty((0, 0), dtype=bool)


def weighted_l1(sets: Sets, columns: Floats, rates: Floats) -> Bounds:
    """Return a weighted L1 distance between each pair of sets, as `Bounds`.

    It is `sum_a |columns[a, i] - columns[a, j]| * rates[a, k]`, where k is whichever of the two
    sets is lower at a.
    """
    allowed = _ALL_ALLOWED if sets.allowed is None else sets.allowed
    arguments = (np.ascontiguousarray(columns), np.ascontiguousarray(rates), allowed)
    return Bounds(_floors(*arguments), lambda i: _row(*arguments, i, np.empty(len(sets) - i - 1)))


@compiled
def _row(columns: Floats, rates: Floats, allowed: Bools, i: int, out: Floats) -> Floats:
    out[:] = 0.0
    for a in range(len(columns)):
        loss_i, later = columns[a, i], columns[a, i + 1 :]
        rate_i, later_rates = rates[a, i], rates[a, i + 1 :]
        for k in range(len(out)):
            step = loss_i - later[k]
            out[k] += max(step * later_rates[k], -step * rate_i)
    if len(allowed):
        usable = allowed[i, i + 1 :]
        for k in range(len(out)):
            out[k] = out[k] if usable[k] else np.inf
    return out


@compiled
def _floors(columns: Floats, rates: Floats, allowed: Bools) -> Floats:
    n_sets = columns.shape[1]
    floors, buffer = np.full(n_sets, np.inf), np.empty(n_sets)
    for i in range(n_sets - 1):
        # Non-negative floats order as their bit patterns do, and an integer minimum vectorises.
        bits = _row(columns, rates, allowed, i, buffer[: n_sets - i - 1]).view(np.int64)
        lowest = bits[0]
        for k in range(len(bits)):
            lowest = min(lowest, bits[k])
        floors.view(np.int64)[i] = lowest
    return floors
