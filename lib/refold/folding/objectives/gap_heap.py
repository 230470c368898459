"""A binary heap of (cost, tie-break, node). Entry 0 holds its size, and entry 1 its minimum."""

import numpy as np

from refold.folding.compiling import compiled

_ENTRY = np.dtype([("cost", "f8"), ("tie", "i8"), ("node", "i8")])

Heap = np.ndarray  # of _ENTRY
Gap = tuple[float, int, int]


def with_room(n_entries: int) -> Heap:
    return np.empty(1 + n_entries, dtype=_ENTRY)


@compiled
def clear(heap: Heap) -> None:
    heap[0]["node"] = 0


@compiled
def push(heap: Heap, gap: Gap) -> None:
    heap[0]["node"] += 1
    k = heap[0]["node"]
    while k > 1 and not _is_less(heap, k // 2, gap[0], gap[1]):
        heap[k] = heap[k // 2]
        k //= 2
    heap[k]["cost"], heap[k]["tie"], heap[k]["node"] = gap


@compiled
def pop(heap: Heap) -> Gap:
    least = heap[1]["cost"], heap[1]["tie"], heap[1]["node"]
    last, k = heap[0]["node"], 1
    heap[0]["node"] -= 1
    while 2 * k < last:
        child = 2 * k + _is_less(heap, 2 * k + 1, heap[2 * k]["cost"], heap[2 * k]["tie"])
        if not _is_less(heap, child, heap[last]["cost"], heap[last]["tie"]):
            break
        heap[k] = heap[child]
        k = child
    heap[k] = heap[last]
    return least


@compiled
def _is_less(heap: Heap, k: int, cost: float, tie: int) -> bool:
    """Return whether entry k is below (cost, tie). It avoids a branch, which would be slow."""
    return (heap[k]["cost"] < cost) | ((heap[k]["cost"] == cost) & (heap[k]["tie"] < tie))
