"""Sets in order of (level, first outcome), as a doubly linked list in an array.

Nodes 1 to K start in order between two infinite sentinels, and new ones are added after those. A
dead node keeps its level and its links, so the first K can always be searched by bisection.
"""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives.gap_heap import Gap

_NODE = np.dtype([("level", "f8"), ("first", "i4"), ("live", "i4"), ("prev", "i4"), ("next", "i4")])
_SETS_A_PAGE = 4

Nodes = np.ndarray  # of _NODE


def with_room(n_sets: int) -> Nodes:
    """Return an empty list with room for `n_sets` sets and all the sets that folds make."""
    return np.empty(2 * n_sets + 1, dtype=_NODE)


@compiled
def link(nodes: Nodes, levels: Floats, first: Ints) -> None:
    for k in range(len(levels) + 2):
        node = nodes[k]
        node["live"], node["prev"], node["next"] = 1, k - 1, k + 1
        if 1 <= k <= len(levels):
            node["level"], node["first"] = levels[k - 1], first[k - 1]
        else:
            node["level"], node["first"] = (np.inf if k else -np.inf), 0


@compiled
def pack(nodes: Nodes, n_live: int) -> tuple[Floats, Ints]:
    """Return the live sets' levels and first outcomes, in order."""
    levels, first = np.empty(n_live), np.empty(n_live, dtype=np.int64)
    at = 0
    for k in range(n_live):
        at = nodes[at]["next"]
        levels[k], first[k] = nodes[at]["level"], nodes[at]["first"]
    return levels, first


@compiled(inline="always")
def gap_after(nodes: Nodes, at: int) -> Gap:
    """Return the gap after a node as (cost, tie-break, node).

    The tie-break packs the first outcomes of the two sets into one integer.
    """
    left = nodes[at]
    right = nodes[left["next"]]
    low, high = min(left["first"], right["first"]), max(left["first"], right["first"])
    return right["level"] - left["level"], (low << 32) | high, at + 0


@compiled(inline="always")
def precedes(nodes: Nodes, at: int, level: float, first: int) -> bool:
    node = nodes[at]
    return node["level"] < level or (node["level"] == level and node["first"] < first)


@compiled(inline="always")
def slot(value: float, span: float, n_slots: int) -> int:
    """Return which of `n_slots` equal parts of [0, span] holds `value`, or is nearest to it."""
    if value >= span:
        return n_slots - 1
    return min(int(value / span * n_slots), n_slots - 1) if value > 0 else 0


@compiled
def page_starts(levels: Floats) -> np.ndarray:
    """Cut the levels' range into equal pages, and return how many levels precede each page."""
    starts = np.zeros(len(levels) // _SETS_A_PAGE + 2, dtype=np.int32)
    for level in levels:
        starts[1 + page_of(level, levels, starts)] += 1
    for page in range(1, len(starts)):
        starts[page] += starts[page - 1]
    return starts


@compiled(inline="always")
def page_of(level: float, levels: Floats, starts: np.ndarray) -> int:
    return slot(level - levels[0], levels[-1] - levels[0], len(starts) - 1)


@compiled(inline="always")
def predecessor(nodes: Nodes, low: int, high: int, level: float, first: int) -> tuple[int, int]:
    """Return the live node that (level, first) belongs after, and the steps taken to find it.

    When the list was linked, that was one of the nodes `low` to `high`.
    """
    while low < high:
        middle = (low + high + 1) // 2
        if precedes(nodes, middle, level, first):
            low = middle
        else:
            high = middle - 1
    at, steps = low, 0
    while not nodes[at]["live"]:
        at, steps = nodes[at]["prev"], steps + 1
    while precedes(nodes, nodes[at]["next"], level, first):
        at, steps = nodes[at]["next"], steps + 1
    return at, steps
