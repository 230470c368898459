"""The max-increase objective (equation 4), solved exactly.

`-min_b (L p)_b` is a maximum over b, so the largest rise in H-entropy is the best of A linear
programs, `max_p min_a ((L~ - L_b) p)_a`, where L~ is L with both folded columns replaced by the
merged one. Each is the value of an (actions, K) matrix game.

A game's value is only as exact as a small share of its largest payoff. So where a loss holds vast
entries for forbidden actions, a small rise is solved again with the vast payoffs capped.
"""

from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.games import game_value
from refold.folding.greedy import Fold, Pricing, dense_bounds, search
from refold.folding.inputs import Floats, Ints
from refold.folding.sets import Sets

_RESOLUTION = 2.0**-36  # of the loss's range; costs are rounded to it so that equal ones tie
_VAST = 2.0**20  # a loss this many times the next size down stands for "forbidden"
_CAPPED_RESOLUTION = 2.0**-18  # of the losses below a cap


class _Scale(NamedTuple):
    cap: float  # the largest size that a payoff may have
    step: float  # costs are rounded to it: a power of two, so that round costs stay exact


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    return _prices(_scales(sets.columns), sets, i, others, ceiling)


def cheapest(sets: Sets) -> Fold:
    # The rise at the two folded vertices bounds the largest rise from below.
    merged_best = np.full((len(sets), len(sets)), np.inf)
    for row in sets.columns:
        if sets.problem.extension == "max":
            merged = np.maximum.outer(row, row)
        elif sets.problem.extension == "sum":
            merged = np.add.outer(row, row)
        else:
            merged = np.add.outer(row * sets.mass, row * sets.mass)
            merged /= np.add.outer(sets.mass, sets.mass)
        np.minimum(merged_best, merged, out=merged_best)
    best, scales = sets.columns.min(axis=0), _scales(sets.columns)
    at_vertices = merged_best - np.minimum.outer(best, best)
    bounds = np.floor(at_vertices / scales[-1].step) * scales[-1].step
    return search(sets, dense_bounds(sets, bounds), partial(_prices, scales))


PRICING = Pricing(prices, cheapest)


def _scales(columns: Floats) -> list[_Scale]:
    """Return the scale of the whole loss, then of the losses below each vast jump in size."""
    sizes = np.unique(columns - columns.min())[1:]
    below_jumps = sizes[:-1][sizes[1:] > _VAST * sizes[:-1]]
    whole = _Scale(np.inf, np.ldexp(_RESOLUTION, np.frexp(np.ptp(columns) or 1.0)[1]))
    powers = np.ldexp(1.0, np.frexp(below_jumps[::-1])[1])
    return [whole, *(_Scale(_VAST * power, _CAPPED_RESOLUTION * power) for power in powers)]


def _prices(scales: list[_Scale], sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    def solved(others: Ints, scale: _Scale) -> Floats:
        merged = sets.merged_columns(i, others)
        rises = _largest_rises(sets.columns, merged, i, others, ceiling + scale.step, scale.cap)
        return np.round(rises / scale.step) * scale.step

    rises = solved(others, scales[0])
    for coarse, fine in pairwise(scales):
        small = np.flatnonzero(np.abs(rises) < fine.cap / np.sqrt(_VAST))
        finer = solved(others[small], fine)
        rises[small] = np.where(np.abs(finer - rises[small]) <= coarse.step, finer, rises[small])
    return rises


@compiled
def _largest_rises(
    columns: Floats, merged: Floats, i: int, others: Ints, ceiling: float, cap: float
) -> Floats:
    n_actions, n_sets = columns.shape
    rises, payoff = np.empty(len(others)), np.empty((n_actions, n_sets))
    for k, j in enumerate(others):
        # Action b's own rise bounds its game from above.
        reach = merged[:, k] - np.minimum(columns[:, i], columns[:, j])
        largest = -np.inf
        for b in np.argsort(-reach):
            if largest > ceiling or (max(reach[b], 0.0) <= largest):
                break
            for a in range(n_actions):
                for z in range(n_sets):
                    payoff[a, z] = columns[a, z] - columns[b, z]
                payoff[a, i] = merged[a, k] - columns[b, i]
                payoff[a, j] = merged[a, k] - columns[b, j]
            if cap < np.inf:
                for a in range(n_actions):
                    for z in range(n_sets):
                        payoff[a, z] = min(max(payoff[a, z], -cap), cap)
            largest = max(largest, game_value(payoff, ceiling))
        rises[k] = largest
    return rises
