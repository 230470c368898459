"""The integral objective (equation 3): the mean rise in H-entropy over sample distributions.

Folding sets i and j into a column m adds `(m - L_i) p_i + (m - L_j) p_j` to a sample's expected
losses, so a pair costs O(N A) and no folded matrix is built.

Under the max extension nothing falls, so a sample's H-entropy rises by at least the smaller of the
rise of its best action a and its margin over the runner-up. With R the range of row a, that is at
least `|L_ai - L_aj| * min(p_k, margin / R)`, where k is the set whose loss was raised. Averaged
over samples this is a weighted L1 distance, which rules out nearly every pair unpriced.
"""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.greedy import Fold, Pricing, no_bounds, search
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives import distances
from refold.folding.sets import Sets

_CHUNK = 256  # samples priced between checks against the ceiling
_ROUNDING = 1 - 1e-9  # keeps a bound below the cost that it equals in exact arithmetic


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    if sets.problem.extension != "max":
        ceiling = np.inf  # samples can lower the mean, so a partial sum proves nothing
    merged = sets.merged_columns(i, others)
    return _mean_rises(
        sets.columns, merged, sets.probabilities, sets.first, sets.excess, i, others, ceiling
    )


def cheapest(sets: Sets) -> Fold:
    if sets.problem.extension != "max":
        return search(sets, no_bounds(sets), prices)
    rates = _lower_bound_rates(sets.columns, sets.probabilities, sets.first, sets.excess)
    return search(sets, distances.weighted_l1(sets, sets.columns, rates), prices)


PRICING = Pricing(prices, cheapest)


@compiled(fastmath={"reassoc", "nsz"})
def _mean_rises(
    columns: Floats,
    merged: Floats,
    probabilities: Floats,
    first: Ints,
    excess: Floats,
    i: int,
    others: Ints,
    ceiling: float,
) -> Floats:
    n_actions, n_samples = excess.shape
    costs, lowest = np.empty(len(others)), np.empty(_CHUNK)
    for k, j in enumerate(others):
        total = 0.0
        for start in range(0, n_samples, _CHUNK):
            stop = min(start + _CHUNK, n_samples)
            p_i, p_j = probabilities[first[i], start:stop], probabilities[first[j], start:stop]
            lowest[:] = np.inf
            for a in range(n_actions):
                rise_i, rise_j = merged[a, k] - columns[a, i], merged[a, k] - columns[a, j]
                before = excess[a, start:stop]
                for n in range(stop - start):
                    lowest[n] = min(lowest[n], before[n] + (rise_i * p_i[n] + rise_j * p_j[n]))
            for n in range(stop - start):
                total += lowest[n]
            if total / n_samples > ceiling:
                break
        costs[k] = total / n_samples
    return costs


@compiled(fastmath={"reassoc", "nsz"})
def _lower_bound_rates(
    columns: Floats, probabilities: Floats, first: Ints, excess: Floats
) -> Floats:
    """Return a lower bound on the cost per unit rise in action a's loss on set k, (actions, K)."""
    n_actions, n_samples = excess.shape
    ranges = np.array([row.max() - row.min() for row in columns])
    twin = np.zeros((n_actions, n_actions), dtype=np.bool_)  # equal rows rise together
    for a in range(n_actions):
        for b in range(a + 1):
            twin[a, b] = twin[b, a] = np.array_equal(columns[a], columns[b])
    caps = np.zeros((n_actions, n_samples))
    for n in range(n_samples):
        best, margin = 0, np.inf
        for a in range(n_actions):
            if excess[a, n] < excess[best, n]:
                best = a
        for a in range(n_actions):
            if not twin[best, a]:
                margin = min(margin, excess[a, n])
        if ranges[best] > 0:
            caps[best, n] = margin / ranges[best]
    rates = np.empty(columns.shape)
    for k in range(len(first)):
        p = probabilities[first[k]]
        for a in range(n_actions):
            cap, total = caps[a], 0.0
            for n in range(n_samples):
                total += min(p[n], cap[n])
            rates[a, k] = total / n_samples * _ROUNDING
    return rates
