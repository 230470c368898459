"""Local search for a partition of low regret: move one outcome at a time to its best set.

Regret is a step function of the partition, and with few samples its steps are mostly noise. So the
search lowers the regret of a soft decision, which weighs each action by how near it comes to the
best, and sharpens that decision in stages.
"""

import numpy as np
from numba import njit

from refold.folding import simplex
from refold.folding.inputs import Bools, Floats, Ints
from refold.folding.problem import Problem

# The soft decision's width at each stage, in units of the start's typical error in expected loss.
_WIDTHS = (1.5, 0.75)
_SWEEPS = 12  # at most, in each stage
_TARGETS = 8  # an outcome tries this many sets, those whose mean loss is nearest its own
_LEAST_GAIN = 1e-7  # relative; far above rounding, so that machines agree on each move


def refine(problem: Problem, p: Floats, labels: Ints, movable: Bools) -> Ints:
    """A partition of the same size, contiguous if `labels` is, reached by improving moves."""
    loss = problem.loss - problem.loss.mean(axis=0)
    expected, weights = loss @ p.T, problem.weights
    seen = simplex.set_loss(loss, labels, "mean", weights)[:, labels] @ p.T
    error = float(np.sqrt(np.mean((seen - expected) ** 2)))
    if error <= 1e-12 * np.abs(loss).max() or not labels.any():
        return labels
    true_excess, cloud = (expected - expected.min(axis=0)) / error, p.T.copy()
    adjacency = np.empty((0, 0), dtype=bool) if problem.adjacency is None else problem.adjacency
    labels = labels.copy()
    for width in _WIDTHS:
        scaled = loss / (width * error)
        for _ in range(_SWEEPS):
            if not _sweep(scaled, weights, cloud, true_excess, labels, movable, adjacency):
                break
    return simplex.in_order_of_appearance(labels)


@njit(cache=True)
def _sweep(
    loss: Floats,
    weights: Floats,
    cloud: Floats,
    true_excess: Floats,
    labels: Ints,
    movable: Bools,
    adjacency: Bools,
) -> int:
    """Offer each outcome a move, in place in `labels`; returns how many moved."""
    n_actions, n_samples = true_excess.shape
    n_sets = labels.max() + 1
    q, scores = np.zeros((n_sets, n_samples)), np.zeros((n_actions, n_samples))
    means, mass = np.empty((n_sets, n_actions)), np.empty(n_sets)
    for z in range(len(labels)):
        q[labels[z]] += cloud[z]
    for k in range(n_sets):
        mass[k] = _mean_without(loss, weights, labels, k, -1, means[k])
        for a in range(n_actions):
            scores[a] += means[k, a] * q[k]
    work, left, tried = np.empty((3, n_samples)), np.empty_like(scores), np.empty_like(scores)
    rest, joined = np.empty(n_actions), np.empty(n_actions)
    current, moves = _soft_regret(scores, true_excess, work), 0
    for z in range(len(labels)):
        if not movable[z]:
            continue
        source, p = labels[z], cloud[z]
        rest_mass = _mean_without(loss, weights, labels, source, z, rest)
        if rest_mass == 0:
            continue
        _rescore(scores, means[source], rest, q[source], p, -1.0, left)
        best = -1
        for k in _targets(loss[:, z], means, labels, z, adjacency):
            joined[:] = means[k] + (loss[:, z] - means[k]) * (weights[z] / (mass[k] + weights[z]))
            _rescore(left, means[k], joined, q[k], p, 1.0, tried)
            soft = _soft_regret(tried, true_excess, work)
            if soft < current * (1 - _LEAST_GAIN):
                best, current = k, soft
                scores[:] = tried
        if best >= 0:
            labels[z], moves = best, moves + 1
            q[source] -= p
            q[best] += p
            means[source], mass[source] = rest, rest_mass
            mass[best] = _mean_without(loss, weights, labels, best, -1, means[best])
    return moves


@njit(cache=True)
def _mean_without(
    loss: Floats, weights: Floats, labels: Ints, k: int, skipped: int, out: Floats
) -> float:
    """Write set k's mean loss, leaving one outcome out, and return its mass."""
    out[:], mass = 0.0, 0.0
    for z in range(len(labels)):
        if labels[z] == k and z != skipped:
            mass += weights[z]
            for a in range(len(out)):
                out[a] += weights[z] * loss[a, z]
    if mass > 0:
        out /= mass
    return mass


@njit(cache=True, fastmath={"contract"})
def _rescore(
    scores: Floats, old: Floats, new: Floats, q: Floats, p: Floats, sign: float, out: Floats
) -> None:
    """Expected losses once a set of probability q gains or loses p and its mean becomes `new`."""
    for a in range(len(scores)):
        row, result, shift, entering = scores[a], out[a], new[a] - old[a], sign * new[a]
        for n in range(len(p)):
            result[n] = row[n] + shift * q[n] + entering * p[n]


@njit(cache=True, fastmath=True, error_model="numpy")
def _soft_regret(scores: Floats, true_excess: Floats, work: Floats) -> float:
    """Weighs an action x above the best by (1 - x/4)^4: like exp(-x), but it vectorises."""
    lowest, total_weight, total_excess = work[0], work[1], work[2]
    lowest[:], total_weight[:], total_excess[:] = scores[0], 0.0, 0.0
    for a in range(1, len(scores)):
        row = scores[a]
        for n in range(len(row)):
            lowest[n] = min(lowest[n], row[n])
    for a in range(len(scores)):
        row, excess = scores[a], true_excess[a]
        for n in range(len(row)):
            weight = max(0.0, 1.0 - 0.25 * (row[n] - lowest[n])) ** 4
            total_weight[n] += weight
            total_excess[n] += weight * excess[n]
    total = 0.0
    for n in range(len(lowest)):
        total += total_excess[n] / total_weight[n]
    return total


@njit(cache=True)
def _targets(column: Floats, means: Floats, labels: Ints, z: int, adjacency: Bools) -> Ints:
    """The sets that outcome z may try, nearest first."""
    usable = np.ones(len(means), dtype=np.bool_)
    if len(adjacency):
        usable[:] = False
        usable[labels[adjacency[z]]] = True
    usable[labels[z]] = False
    if len(adjacency) and usable.any() and not _stays_connected(labels, z, adjacency):
        usable[:] = False
    nearest = np.argsort(((means - column) ** 2).sum(axis=1), kind="mergesort")
    return nearest[usable[nearest]][:_TARGETS]


@njit(cache=True)
def _stays_connected(labels: Ints, z: int, adjacency: Bools) -> bool:
    unreached = [y for y in range(len(labels)) if labels[y] == labels[z] and y != z]
    frontier = [unreached.pop()]
    while len(frontier) and len(unreached):
        touching = adjacency[frontier.pop()]
        frontier.extend([y for y in unreached if touching[y]])
        unreached = [y for y in unreached if not touching[y]]
    return len(unreached) == 0
