"""The vertex objective (equation 6): `|min_a L[a, i] - min_a L[a, j]|`.

Call a set's smallest loss its level. The cheapest pair is always adjacent once sets are sorted by
(level, first outcome), so a run needs only a sorted list and a heap of its gaps. A fold can raise
the merged set's level, which then moves in the list.

To stay in cache the run goes in rounds. A round packs the live sets in order, sorts the smaller
half of their gaps, and folds until those are used up; only gaps that open meanwhile need the heap.
"""

from heapq import heappop, heappush

import numpy as np
from numba import njit

from refold.folding import distances
from refold.folding.greedy import Fold, Folds, Objective, lowest_bound
from refold.folding.inputs import EXTENSIONS, Floats, Ints
from refold.folding.problem import Problem
from refold.folding.sets import Sets

_NODE = np.dtype([("level", "f8"), ("first", "i4"), ("live", "i4"), ("prev", "i4"), ("next", "i4")])
_MAX, _SUM = EXTENSIONS.index("max"), EXTENSIONS.index("sum")
_FEW_SETS = 256  # fewer than this are folded in one round
_WIDEST = np.finfo(np.float64).max  # admits every gap but a sentinel's

Nodes = np.ndarray  # of _NODE


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    return np.abs(sets.columns[:, others].min(axis=0) - sets.columns[:, i].min())


def cheapest(sets: Sets) -> Fold:
    """By a scan of all pairs, for runs whose pairs are restricted."""
    levels = sets.columns.min(axis=0, keepdims=True)
    return lowest_bound(distances.weighted_l1(sets, levels, np.ones_like(levels)))


OBJECTIVE = Objective(prices, cheapest)


def fold_sorted(problem: Problem, n_sets: int, budget: float) -> Folds:
    """The folds that `fold_greedily` would make, in O(C log C + A C)."""
    n_folds = problem.loss.shape[1] - n_sets
    pairs, costs = np.empty((n_folds, 2), dtype=np.int64), np.empty(n_folds)
    levels = problem.loss.min(axis=0)
    first = np.argsort(levels)
    levels = levels[first]
    if (levels[1:] == levels[:-1]).any():  # a stable sort is slower, and only ties need it
        first = first[np.lexsort((first, levels))]
    rows = np.column_stack((*problem.loss, problem.weights))  # row `first`: a set's loss and mass
    extension = EXTENSIONS.index(problem.extension)
    done, spent = 0, 0.0
    while done < n_folds and spent <= budget:
        gaps = np.diff(levels)
        middle = len(gaps) // 2
        limit = np.partition(gaps, middle)[middle] if len(gaps) > _FEW_SETS else _WIDEST
        queue = np.flatnonzero(gaps <= limit)
        queue = queue[np.argsort(gaps[queue])]
        nodes = np.empty(2 * len(levels) + 1, dtype=_NODE)
        _link(nodes, levels, first)
        state, small_gaps = (nodes, levels, first, rows), (queue + 1, gaps[queue], limit)
        made, spent = _fold_round(
            *state, *small_gaps, extension, spent, budget, pairs[done:], costs[done:]
        )
        done += made
        levels, first = _pack(nodes, len(levels) - made)
    return Folds(pairs[:done], costs[:done])


@njit(cache=True)
def _link(nodes: Nodes, levels: Floats, first: Ints) -> None:
    """Make nodes 1 to K a doubly linked list of the sets, between two infinite sentinels."""
    for k in range(len(levels) + 2):
        node = nodes[k]
        node["live"], node["prev"], node["next"] = 1, k - 1, k + 1
        if 1 <= k <= len(levels):
            node["level"], node["first"] = levels[k - 1], first[k - 1]
        else:
            node["level"], node["first"] = (np.inf if k else -np.inf), 0


@njit(cache=True)
def _pack(nodes: Nodes, n_live: int) -> tuple[Floats, Ints]:
    levels, first = np.empty(n_live), np.empty(n_live, dtype=np.int64)
    at = 0
    for k in range(n_live):
        at = nodes[at]["next"]
        levels[k], first[k] = nodes[at]["level"], nodes[at]["first"]
    return levels, first


@njit(cache=True, inline="always")
def _gap_after(nodes: Nodes, at: int) -> tuple[float, int, int]:
    """A heap entry: the cost, both first outcomes in one number for ties, and the node."""
    left = nodes[at]
    right = nodes[left["next"]]
    low, high = min(left["first"], right["first"]), max(left["first"], right["first"])
    return right["level"] - left["level"], (low << 32) | high, at + 0


@njit(cache=True, inline="always")
def _precedes(nodes: Nodes, at: int, level: float, first: int) -> bool:
    node = nodes[at]
    return node["level"] < level or (node["level"] == level and node["first"] < first)


@njit(cache=True, inline="always")
def _merge_rows(rows: Floats, into: int, away: int, extension: int) -> float:
    """Merge two sets' losses as `Sets.merged_columns` does, and return the new level."""
    level, mass = np.inf, rows[into, -1] + rows[away, -1]
    for a in range(rows.shape[1] - 1):
        own, theirs = rows[into, a], rows[away, a]
        if extension == _MAX:
            rows[into, a] = max(own, theirs)
        elif extension == _SUM:
            rows[into, a] = own + theirs
        else:
            rows[into, a] = own + (theirs - own) * (rows[away, -1] / mass)
        level = min(level, rows[into, a])
    rows[into, -1] = mass
    return level


@njit(cache=True, inline="always")
def _predecessor(
    nodes: Nodes, levels: Floats, firsts: Ints, level: float, first: int
) -> tuple[int, int]:
    """The live node that (level, first) belongs after, and the steps walked to find it."""
    low, high = 0, len(levels)
    while low < high:  # its place when the round began
        middle = (low + high) // 2
        if levels[middle] < level or (levels[middle] == level and firsts[middle] < first):
            low = middle + 1
        else:
            high = middle
    at, steps = low, 0
    while not nodes[at]["live"]:
        at, steps = nodes[at]["prev"], steps + 1
    while _precedes(nodes, nodes[at]["next"], level, first):
        at, steps = nodes[at]["next"], steps + 1
    return at, steps


@njit(cache=True)
def _fold_round(
    nodes: Nodes,
    levels: Floats,
    firsts: Ints,
    rows: Floats,
    queue: Ints,
    queue_gaps: Floats,
    limit: float,
    extension: int,
    spent: float,
    budget: float,
    pairs: Ints,
    costs: Floats,
) -> tuple[int, float]:
    """Fold while a gap of at most `limit` is left. Returns the folds made and the total spent."""
    heap = [_gap_after(nodes, queue[0])]
    taken, made, walked = 1, 0, 0
    # Long walks mean that the packed order has gone stale, so they end the round too.
    while made < len(costs) and walked <= 16 * len(levels):
        while taken < len(queue) and (not heap or queue_gaps[taken] <= heap[0][0]):
            if nodes[queue[taken]]["live"]:
                entry = _gap_after(nodes, queue[taken])
                if entry[0] == queue_gaps[taken]:
                    heappush(heap, entry)
            taken += 1
        if not heap:
            break
        entry = heappop(heap)
        cost, both, left = entry
        if not nodes[left]["live"] or _gap_after(nodes, left) != entry:
            continue
        spent += cost
        if spent > budget:
            break
        into, away = both >> 32, both & 0xFFFFFFFF
        pairs[made, 0], pairs[made, 1], costs[made] = into, away, cost
        level = _merge_rows(rows, into, away, extension)

        right = nodes[left]["next"]
        before, after = nodes[left]["prev"], nodes[right]["next"]
        nodes[left]["live"] = nodes[right]["live"] = 0
        nodes[before]["next"], nodes[after]["prev"] = after, before

        at = before
        if not _precedes(nodes, before, level, into) or _precedes(nodes, after, level, into):
            at, steps = _predecessor(nodes, levels, firsts, level, into)
            walked += steps
        new = len(levels) + 2 + made
        node = nodes[new]
        node["level"], node["first"], node["live"] = level, into, 1
        node["prev"], node["next"] = at, nodes[at]["next"]
        nodes[node["next"]]["prev"] = nodes[at]["next"] = new
        made += 1

        for opened in (at + 0, new, before + 0):
            entry = _gap_after(nodes, opened)
            if entry[0] <= limit:
                heappush(heap, entry)
            if opened == new and at == before:
                break
    return made, spent
