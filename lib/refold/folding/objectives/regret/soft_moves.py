"""The compiled inner loop of `refinement.py`: offer each outcome a move to another set.

Samples lie in single precision, in chunks that fit the processor's nearest cache. Their sums keep
a fixed order, so that processors agree on each move. The functions are plain loops, because numba
compiles array expressions many times more slowly.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refold.folding.compiling import compiled
from refold.folding.inputs import Bools, Floats, Ints

Singles = NDArray[np.float32]
_LEAST_GAIN = 1e-6  # as a share of the soft regret


class State(NamedTuple):
    """A partition under search. A move updates the first six fields in place."""

    labels: Ints
    sizes: Ints  # (sets,)
    set_mass: Floats  # (sets,)
    means: Floats  # (sets, actions)
    q: Singles  # (sets, chunks, chunk size): the sets' probabilities
    scores: Singles  # (chunks, actions, chunk size): expected losses as the sets show them
    true_excess: Singles  # as `scores`: the true expected loss above the best action's
    p: Singles  # (outcomes, chunks, chunk size)
    columns: Floats  # (outcomes, actions), in units of the soft decision's width
    mass: Floats  # (outcomes,)
    adjacency: Bools  # empty when all outcomes touch


@compiled
def sweep(
    state: State, outcomes: Ints, n_targets: int, pull: float, runner_up: Ints, margins: Floats
) -> int:
    """Move each of `outcomes` to its best set, and return the number of moves.

    An outcome tries the `n_targets` nearest sets, or with 0 only its `runner_up`. That is then
    updated to the best set that it is not in, and `margins` to how much worse that set is.
    """
    labels, means = state.labels, state.means
    change, distances = np.zeros((3, means.shape[1]), dtype=np.float32), np.empty(len(means))
    work = np.empty((means.shape[1] + 4, state.p.shape[2]), dtype=np.float32)
    current, moves = _soft_regret(state, 0, 0, change, work), 0
    pull *= current
    for z in outcomes:
        source, best, best_soft, best_rise = labels[z], -1, 0.0, np.inf
        if state.sizes[source] == 1:
            continue
        stay = _measure_distances(state, z, -1 if n_targets else runner_up[z], distances)
        for _ in range(max(n_targets, 1)):
            k = 0
            for other in range(len(distances)):
                k = other if distances[other] < distances[k] else k
            if distances[k] == np.inf:
                break
            _describe_move(state, z, k, change)
            soft = _soft_regret(state, z, k, change, work)
            rise = soft - current + pull * (distances[k] - stay)
            if rise < best_rise:
                best, best_soft, best_rise = k, soft, rise
            distances[k] = np.inf
        runner_up[z], margins[z] = best, abs(best_rise)
        if best_rise < -_LEAST_GAIN * current and can_leave(labels, z, state.adjacency):
            _describe_move(state, z, best, change)
            _move(state, z, best, change)
            current, runner_up[z], moves = best_soft, source, moves + 1
    return moves


@compiled
def _measure_distances(state: State, z: int, only: int, distances: Floats) -> float:
    """Write the squared distance to each set that z may try, and return that to its own set."""
    labels, adjacency, means, columns = state.labels, state.adjacency, state.means, state.columns
    for k in range(len(distances)):
        distances[k] = np.inf if len(adjacency) else 0.0
    for y in range(len(adjacency)):
        if adjacency[z, y]:
            distances[labels[y]] = 0.0
    distances[labels[z]] = 0.0
    for k in range(len(distances)):
        if only < 0 or k == only or k == labels[z]:
            for a in range(columns.shape[1]):
                distances[k] += (means[k, a] - columns[z, a]) ** 2
        else:
            distances[k] = np.inf
    stay, distances[labels[z]] = distances[labels[z]], np.inf
    return stay


@compiled(error_model="numpy")
def _describe_move(state: State, z: int, k: int, change: Singles) -> None:
    """Fill `change` with the effect on each action's score of moving outcome z to set k.

    Its rows are the change per unit of probability on z's set, on set k, and on z itself.
    """
    source, weight, means = state.labels[z], state.mass[z], state.means
    for a in range(means.shape[1]):
        left = (means[source, a] - state.columns[z, a]) * weight / (state.set_mass[source] - weight)
        joined = (state.columns[z, a] - means[k, a]) * weight / (state.set_mass[k] + weight)
        change[0, a], change[1, a] = left, joined
        change[2, a] = means[k, a] + joined - means[source, a] - left


@compiled(error_model="numpy")
def _soft_regret(state: State, z: int, k: int, change: Singles, work: Singles) -> float:
    """Return the soft regret after moving outcome z to set k.

    An action whose score is x above the best has the weight (1 - x/4)^4, which is near exp(-x).
    """
    scores, true_excess, p, q = state.scores, state.true_excess, state.p, state.q
    source, (n_chunks, n_actions, size) = state.labels[z], scores.shape
    lowest, weights, regrets, totals = work[0], work[1], work[2], work[3]
    tried = work[4:]
    zero, quarter, one = np.float32(0), np.float32(0.25), np.float32(1)
    for n in range(size):
        totals[n] = zero
    for c in range(n_chunks):
        for n in range(size):
            lowest[n], weights[n], regrets[n] = np.float32(3e38), zero, zero
        for a in range(n_actions):
            left, joined, moved = change[0, a], change[1, a], change[2, a]
            for n in range(size):
                gain = left * q[source, c, n] + joined * q[k, c, n] + moved * p[z, c, n]
                tried[a, n] = score = scores[c, a, n] + gain
                # Adding zero avoids a masked store, which is very slow on some processors.
                lowest[n] = min(lowest[n], score) + zero
        for a in range(n_actions):
            for n in range(size):
                weight = max(zero, one - quarter * (tried[a, n] - lowest[n]))
                weight *= weight
                weight *= weight
                weights[n] += weight
                regrets[n] += weight * true_excess[c, a, n]
        for n in range(size):
            totals[n] += regrets[n] / weights[n]
    first = second = third = fourth = 0.0  # four sums at once are four times as quick
    for n in range(0, size, 4):
        first, second = first + totals[n], second + totals[n + 1]
        third, fourth = third + totals[n + 2], fourth + totals[n + 3]
    return first + second + third + fourth


@compiled(error_model="numpy")
def _move(state: State, z: int, k: int, change: Singles) -> None:
    source, weight, means = state.labels[z], state.mass[z], state.means
    scores, p, q = state.scores, state.p, state.q
    for c in range(len(scores)):
        for a in range(scores.shape[1]):
            left, joined, moved = change[0, a], change[1, a], change[2, a]
            for n in range(scores.shape[2]):
                scores[c, a, n] += left * q[source, c, n] + joined * q[k, c, n] + moved * p[z, c, n]
        for n in range(scores.shape[2]):
            q[source, c, n] -= p[z, c, n]
            q[k, c, n] += p[z, c, n]
    for affected, sign in ((source, -1), (k, 1)):
        state.sizes[affected] += sign
        state.set_mass[affected] += sign * weight
        share = sign * weight / state.set_mass[affected]
        for a in range(means.shape[1]):
            means[affected, a] += (state.columns[z, a] - means[affected, a]) * share
    state.labels[z] = k


@compiled
def can_leave(labels: Ints, z: int, adjacency: Bools) -> bool:
    """Return whether z's set stays contiguous without it, by a breadth-first search."""
    members, count, reached = np.empty(len(adjacency), dtype=np.int64), 0, 1
    for y in range(len(adjacency)):
        if labels[y] == labels[z] and y != z:
            members[count], count = y, count + 1
    for searched in range(count):
        if searched == reached:
            return False
        for k in range(reached, count):
            if adjacency[members[searched], members[k]]:
                members[reached], members[k] = members[k], members[reached]
                reached += 1
    return True
