"""The vertex objective (equation 6): `|min_a L[a, i] - min_a L[a, j]|`.

Call a set's smallest loss its level. The cheapest pair is always adjacent once sets are sorted by
(level, first outcome), so a run needs only a sorted list and a heap of its gaps. A fold can raise
the merged set's level, which then moves in the list.

A large run is bound by memory, so it goes in rounds. A round packs the live sets in order and folds
away the narrowest fifth of their gaps. Those wait in bins by width and enter the heap a bin at a
time, which keeps the heap small.
"""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.greedy import Fold, Folds, Pricing, fold_greedily, lowest_bound
from refold.folding.inputs import EXTENSIONS, Floats, Ints
from refold.folding.objectives import distances, gap_heap, level_list
from refold.folding.objectives.gap_heap import Heap
from refold.folding.objectives.level_list import (
    Nodes,
    gap_after,
    page_of,
    precedes,
    predecessor,
    slot,
)
from refold.folding.sets import Problem, Sets, mean_of_two, positive_mass

_MAX, _SUM = EXTENSIONS.index("max"), EXTENSIONS.index("sum")
_FEW_SETS = 256  # fewer than this are folded in one round
_WIDEST = np.finfo(np.float64).max  # admits every gap but a sentinel's
_SETS_A_BIN, _BIN_ROOM = 64, 64
_SAMPLE_STRIDE = 16


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    return np.abs(sets.columns[:, others].min(axis=0) - sets.columns[:, i].min())


def cheapest(sets: Sets) -> Fold:
    """Return the cheapest fold by scanning all pairs, for runs with an adjacency."""
    levels = sets.columns.min(axis=0, keepdims=True)
    return lowest_bound(distances.weighted_l1(sets, levels, np.ones_like(levels)))


PRICING = Pricing(prices, cheapest)


def fold(problem: Problem, n_sets: int, budget: float) -> tuple[Folds, int]:
    """Return the folds, and the number of sets that they leave."""
    if problem.adjacency is None:
        folds = _fold_sorted(problem, n_sets, budget)
    else:
        folds = fold_greedily(Sets.singletons(problem), PRICING, n_sets, budget)
    return folds, problem.loss.shape[1] - len(folds.costs)


def _fold_sorted(problem: Problem, n_sets: int, budget: float) -> Folds:
    """Return the folds that `fold_greedily` would make, in O(C log C + A C)."""
    n_folds = problem.loss.shape[1] - n_sets
    pairs, costs = np.empty((n_folds, 2), dtype=np.int64), np.empty(n_folds)
    levels = problem.loss.min(axis=0)
    first = np.argsort(levels)
    levels = levels[first]
    if (levels[1:] == levels[:-1]).any():  # a stable sort is slower, and only ties need it
        first = first[np.lexsort((first, levels))]
    # Row `first` holds a set's loss and then its mass.
    rows = np.column_stack((*problem.loss, positive_mass(problem.weights)))
    extension = EXTENSIONS.index(problem.extension)
    nodes = level_list.with_room(len(levels))
    heap = gap_heap.with_room(4 * len(levels))  # the first gaps, and three more for each fold
    all_bins = np.empty((len(levels) // _SETS_A_BIN + 1, _BIN_ROOM), dtype=np.int32)
    done, spent = 0, 0.0
    while done < n_folds and spent <= budget:
        limit = _round_limit(levels)
        level_list.link(nodes, levels, first)
        state = nodes, levels, rows, heap, all_bins[: len(levels) // _SETS_A_BIN + 1]
        made, spent = _fold_round(
            *state, limit, extension, spent, budget, pairs[done:], costs[done:]
        )
        done += made
        levels, first = level_list.pack(nodes, len(levels) - made)
    return Folds(pairs[:done], costs[:done])


def _round_limit(levels: Floats) -> float:
    """Return the widest gap that a round folds, estimated from an even sample of the gaps."""
    if len(levels) < _FEW_SETS:
        return _WIDEST
    gaps = np.sort(levels[1::_SAMPLE_STRIDE] - levels[:-1:_SAMPLE_STRIDE])
    return gaps[len(gaps) // 5]


@compiled(inline="always")
def _merged_loss(rows: Floats, into: int, away: int, action: int, extension: int) -> float:
    """Return one action's loss on two merged sets, as `Sets.merged_columns` computes it."""
    loss_i, loss_j = rows[into, action], rows[away, action]
    if extension == _MAX:
        return max(loss_i, loss_j)
    if extension == _SUM:
        return loss_i + loss_j
    return mean_of_two(loss_i, loss_j, rows[into, -1], rows[away, -1])


@compiled
def _fold_round(
    nodes: Nodes,
    levels: Floats,
    rows: Floats,
    heap: Heap,
    bins: np.ndarray,
    limit: float,
    extension: int,
    spent: float,
    budget: float,
    pairs: Ints,
    costs: Floats,
) -> tuple[int, float]:
    """Fold while a gap of at most `limit` is left. Returns the folds made and the total spent.

    A bin lists the nodes that its gaps follow. A full one spills into the heap.
    """
    starts, counts = level_list.page_starts(levels), np.zeros(len(bins), dtype=np.uint8)
    gap_heap.clear(heap)
    gap_heap.push(heap, gap_after(nodes, 0))  # infinite, so the heap is never empty
    opened = 0  # the bins before this one are in the heap

    def enqueue(at: int) -> None:
        gap = gap_after(nodes, at)
        if gap[0] <= limit:
            b = slot(gap[0], limit, len(bins))
            if b < opened or counts[b] == _BIN_ROOM:
                gap_heap.push(heap, gap)
            else:
                bins[b, counts[b]] = at
                counts[b] += 1

    for at in range(1, len(levels)):
        enqueue(at)
    made, walked = 0, 0
    # Long walks mean that the packed order has gone stale, so they end the round too.
    while made < len(costs) and walked <= 16 * len(levels):
        if slot(heap[1]["cost"], limit, len(bins)) >= opened:
            for k in range(counts[opened]):
                gap = gap_after(nodes, bins[opened, k])
                if nodes[gap[2]]["live"] and slot(gap[0], limit, len(bins)) == opened:
                    gap_heap.push(heap, gap)
            opened += 1
            continue
        cost, both, left = gap = gap_heap.pop(heap)
        if cost > limit:
            break
        if not nodes[left]["live"] or gap_after(nodes, left) != gap:
            continue
        spent += cost
        if spent > budget:
            break
        into, away, level = both >> 32, both & 0xFFFFFFFF, np.inf
        pairs[made, 0], pairs[made, 1], costs[made] = into, away, cost
        for action in range(rows.shape[1] - 1):
            rows[into, action] = _merged_loss(rows, into, away, action, extension)
            level = min(level, rows[into, action])
        rows[into, -1] += rows[away, -1]

        right = nodes[left]["next"]
        before, after = nodes[left]["prev"], nodes[right]["next"]
        nodes[left]["live"] = nodes[right]["live"] = 0
        nodes[before]["next"], nodes[after]["prev"] = after, before

        at = before
        if not precedes(nodes, before, level, into) or precedes(nodes, after, level, into):
            page = page_of(level, levels, starts)
            at, steps = predecessor(nodes, starts[page], starts[page + 1], level, into)
            walked += steps
        new = len(levels) + 2 + made
        node = nodes[new]
        node["level"], node["first"], node["live"] = level, into, 1
        node["prev"], node["next"] = at, nodes[at]["next"]
        nodes[node["next"]]["prev"] = nodes[at]["next"] = new
        made += 1

        enqueue(at)
        enqueue(new)
        if at != before:
            enqueue(before)
    return made, spent
