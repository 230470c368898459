"""Ward's clustering of weighted points, at a cost that grows almost linearly with their number.

It is exact for up to one block of points, and under any adjacency. More points are cut into blocks
of near neighbours, the cheaper half of all the blocks' merges is made, and this repeats.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse import coo_array

from refold.folding import simplex
from refold.folding.compiling import compiled
from refold.folding.greedy import Folds
from refold.folding.inputs import Bools, Floats, Ints

_BLOCK = 512  # points
_ALL_ALLOWED = np.empty((0, 0), dtype=bool)


def merges(points: Floats, mass: Floats, adjacency: Bools | None = None) -> Folds:
    """Merge the columns of `points`, cheapest first, until one set is left or none touch."""
    if adjacency is not None or len(mass) <= _BLOCK:
        allowed = _ALL_ALLOWED if adjacency is None else adjacency.copy()
        return Folds(*_exact_merges(points.copy(), mass.copy(), allowed))
    local = _merges_inside(list(_blocks(points, np.arange(len(mass)))), points, mass, None)
    half = len(mass) // 2
    return _completed(Folds(local.pairs[:half], local.costs[:half]), [], points, mass, None)


def merges_within(
    levels: Sequence[Ints], points: Floats, mass: Floats, adjacency: Bools | None
) -> Folds:
    """Return merges as `merges` does, but passing through nested partitions, finest first."""
    if not levels:
        return merges(points, mass, adjacency)
    members = np.split(np.argsort(levels[0], kind="stable"), np.bincount(levels[0]).cumsum()[:-1])
    inside = _merges_inside(members, points, mass, adjacency)
    return _completed(inside, levels[1:], points, mass, adjacency)


def _blocks(points: Floats, members: Ints) -> Iterator[Ints]:
    """Halve the points along their widest axis until each part fits a block."""
    if len(members) <= _BLOCK:
        yield np.sort(members)
        return
    widest = points[points[:, members].var(axis=1).argmax(), members]
    for half in np.array_split(members[np.argsort(widest, kind="stable")], 2):
        yield from _blocks(points, half)


def _merges_inside(
    groups: list[Ints], points: Floats, mass: Floats, adjacency: Bools | None
) -> Folds:
    """Return the merges within each group, interleaved in order of cost."""
    pairs, costs = [np.empty((0, 2), dtype=np.int64)], [np.empty(0)]
    for members in groups:
        if len(members) > 1:
            touching = None if adjacency is None else adjacency[np.ix_(members, members)]
            inside = merges(points[:, members], mass[members], touching)
            pairs.append(members[inside.pairs])
            costs.append(np.maximum.accumulate(inside.costs))  # sorting must keep their order
    order = np.argsort(np.concatenate(costs), kind="stable")
    return Folds(np.concatenate(pairs)[order], np.concatenate(costs)[order])


def _completed(
    made: Folds, levels: Sequence[Ints], points: Floats, mass: Floats, adjacency: Bools | None
) -> Folds:
    """Return the merges already made, followed by those among the sets that they leave."""
    labels = simplex.labels_after(made.pairs, len(mass))
    first = np.unique(labels, return_index=True)[1]
    if adjacency is not None:
        edges = labels[np.array(adjacency.nonzero())]
        joined = (np.ones(edges.shape[1], dtype=bool), tuple(edges))
        adjacency = coo_array(joined, shape=(len(first), len(first))).toarray()
    # Averaging the offsets from each set's first point keeps equal points exactly equal.
    offsets = simplex.set_loss(points - points[:, first[labels]], labels, "mean", mass)
    means, masses = points[:, first] + offsets, simplex.sum_by_set(mass, labels)
    rest = merges_within([level[first] for level in levels], means, masses, adjacency)
    return made.then(Folds(first[rest.pairs], rest.costs))


@compiled
def _exact_merges(points: Floats, mass: Floats, allowed: Bools) -> tuple[Ints, Floats]:
    """Return the pairs and costs of Ward's exact merges. All three arguments are overwritten.

    Each set remembers its nearest later set, and searches again only when that may matter. A set
    that was merged away has no mass.
    """
    n = len(mass)
    pairs, costs, row = np.empty((n - 1, 2), dtype=np.int64), np.empty(n - 1), np.empty(n)
    nearest, least = np.full(n, -1), np.zeros(n)  # with no nearest, `least` is a lower bound
    made = 0
    while made < n - 1:
        i = _first_least(least, 0)
        j = nearest[i]
        if least[i] == np.inf:
            break
        if j < 0:
            _costs_from(i, points, mass, allowed, row)
            nearest[i] = _first_least(row, i)
            least[i] = row[nearest[i]]
            continue
        pairs[made, 0], pairs[made, 1], costs[made] = i, j, least[i]
        made += 1
        for a in range(len(points)):
            points[a, i] += (points[a, j] - points[a, i]) * (mass[j] / (mass[i] + mass[j]))
        mass[i], mass[j], least[j] = mass[i] + mass[j], 0.0, np.inf
        for k in range(len(allowed)):
            allowed[i, k] = allowed[k, i] = allowed[i, k] or allowed[j, k]
        _costs_from(i, points, mass, allowed, row)
        for k in range(j):
            if nearest[k] == i or nearest[k] == j:
                nearest[k] = -1
            if k < i and row[k] <= least[k]:
                nearest[k], least[k] = -1, row[k]
        nearest[i] = _first_least(row, i)
        least[i] = row[nearest[i]]
    return pairs[:made], costs[:made]


@compiled(error_model="numpy")
def _costs_from(i: int, points: Floats, mass: Floats, allowed: Bools, row: Floats) -> None:
    """Fill `row` with the rise in weighted squared spread from merging set i with each set."""
    for k in range(len(row)):
        row[k] = 0.0
    for a in range(len(points)):
        point = points[a, i]
        for k in range(len(row)):
            row[k] += (point - points[a, k]) ** 2
    mass_i = mass[i]
    for k in range(len(row)):
        row[k] = row[k] * (mass_i * mass[k] / (mass_i + mass[k])) if mass[k] > 0 else np.inf
    for k in range(len(allowed)):
        row[k] = row[k] if allowed[i, k] else np.inf
    row[i] = np.inf


@compiled
def _first_least(values: Floats, start: int) -> int:
    at, least = start, values[start]
    for k in range(start, len(values)):
        if values[k] < least:
            at, least = k, values[k]
    return at
