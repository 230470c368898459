"""The amortized objective: a small network's estimate of the integral objective, for any A and C.

A fold raises action a's loss on one of its two sets, k, by `|L_ai - L_aj|`. Integrating along that
change gives the exact cost

    sum_a |L_ai - L_aj| * E[p_k] * (mean along the change of Pr[a is best]),

with p drawn from the Dirichlet distribution tilted toward set k. Only the probability is unknown.
The network corrects its Gaussian approximation, from closed-form moments of each action's lead
over each rival. It sees outcomes only through sums and adds up over rivals, so it is equivariant
to permutations of both. `refold train-amortized` makes its weights; using them needs NumPy alone.
"""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, softmax

from refold.folding.greedy import NO_FOLD, Fold, Pricing
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives import distances
from refold.folding.sets import Sets

WEIGHTS_FILE = Path(__file__).with_name("amortized_weights.json")
WEIGHTS_VERSION = 1
N_FEATURES = 8
SHORTLIST = 32  # `fold` prices this many pairs: the cheapest by the first-order rule
_ALONG = 0.5 + np.array([-0.5, 0.5]) / np.sqrt(3)  # Gauss-Legendre points on the change
_Z_LIMIT = 6.0


class Encoded(NamedTuple):
    """The network's inputs for some pairs of sets, as arrays or as tensors."""

    features: Any  # (pairs, along, actions, rivals, N_FEATURES)
    logit: Any  # (pairs, along, actions): the Gaussian approximation's logit
    reach: Any  # (pairs, actions): the cost if the action were always best


class _Leads(NamedTuple):
    """Sums over sets of the lead `L_b - L_a` of each action a over each rival b."""

    columns: Floats  # scaled to a unit range
    scale: float
    powers: Floats  # (3, actions, rivals): size-weighted sums of the lead's first three powers
    chance: Floats  # (actions,): the probability of being best, by the Gaussian approximation
    overlap: Floats  # (actions, rivals): its correlation with other rivals, weighted by threat


def _leads(columns: Floats, sizes: Floats) -> _Leads:
    columns = columns - columns.mean(axis=0)
    scale = float(np.ptp(columns)) or 1.0
    columns = columns / scale
    n_actions, total = len(columns), sizes.sum()
    lead = columns[_rivals(n_actions)] - columns[:, None]  # (actions, rivals, sets)
    powers = np.stack([lead @ sizes, lead**2 @ sizes, (lead**2 * lead) @ sizes])
    log_wins = log_ndtr(_shape(powers, total)[0])
    spread = (lead - powers[0][..., None] / total) * np.sqrt(sizes)
    spread /= np.sqrt((spread**2).sum(axis=-1, keepdims=True)) + 1e-12
    correlation = (spread @ spread.transpose(0, 2, 1)) * (1 - np.eye(n_actions - 1))
    overlap = (correlation * -np.expm1(log_wins)[:, None]).sum(axis=-1)
    return _Leads(columns, scale, powers, softmax(log_wins.sum(axis=-1)), overlap)


def _rivals(n_actions: int) -> Ints:
    return (np.arange(n_actions)[:, None] + np.arange(1, n_actions)) % n_actions


def _shape(powers: Floats, total: float) -> tuple[Floats, Floats]:
    """Return the z-score and skewness of a Dirichlet-weighted mean with these power sums."""
    mean, square, cube = powers / total
    variance = np.maximum(square - mean**2, 1e-12) / (total + 1)
    third = 2 * (cube - 3 * mean * square + 2 * mean**3) / ((total + 1) * (total + 2))
    z = np.clip(mean / np.sqrt(variance), -_Z_LIMIT, _Z_LIMIT)
    return z, np.clip(third / variance**1.5, -3, 3)


def first_order_rates(columns: Floats, sizes: Floats) -> Floats:
    """Return the first-order cost of raising action a's loss on set k by one unit."""
    return np.outer(_leads(columns, sizes).chance, sizes / sizes.sum())


def encode(columns: Floats, sizes: Floats, i: Ints, j: Ints) -> Encoded:
    """Encode the pairs (i, j) of sets that have these columns and numbers of outcomes."""
    leads, total, rivals = _leads(columns, sizes), sizes.sum(), _rivals(len(columns))
    step = (columns[:, i] - columns[:, j]).T / leads.scale  # (pairs, actions)
    raises_j = step > 0
    powers = np.zeros((3, len(i), len(_ALONG), *rivals.shape)) + leads.powers[:, None, None]
    for k, rise, tilted in ((i, -step, ~raises_j), (j, step, raises_j)):
        before = leads.columns[:, k].T[:, None]  # (pairs, 1, actions)
        during = before + _ALONG[:, None] * np.maximum(rise, 0)[:, None]
        old, new = (column[..., rivals] - column[..., None] for column in (before, during))
        size = sizes[k][:, None, None, None]
        powers += (size + tilted[:, None, :, None]) * np.stack([new, new**2, new**2 * new])
        powers -= size * np.stack([old, old**2, old**2 * old])
    z, skew = _shape(powers, total + 1)
    log_wins = log_ndtr(z)
    features = np.broadcast_arrays(
        z / 3,
        np.exp(log_wins),
        log_wins / 10,
        skew,
        2 / np.sqrt(total),
        leads.chance[rivals],
        leads.chance[:, None],
        np.arcsinh(leads.overlap),
    )
    log_best = np.clip(log_wins.sum(axis=-1), -30, -1e-9)
    share = np.where(raises_j, sizes[j][:, None], sizes[i][:, None]) / total
    logit = log_best - np.log(-np.expm1(log_best))
    return Encoded(np.stack(features, axis=-1), logit, np.abs(step) * share * leads.scale)


def predict(weights: dict[str, Any], encoded: Encoded, sigmoid: Any = expit) -> Any:
    """Return the estimated cost of folding each pair. It runs on arrays and on tensors."""

    def layer(name: str, x: Any) -> Any:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def silu(x: Any) -> Any:
        return x * sigmoid(x)

    pooled = layer("rival2", silu(layer("rival1", encoded.features))).sum(-2)
    correction = layer("action2", silu(layer("action1", pooled)))[..., 0]
    return (sigmoid(encoded.logit + correction).mean(1) * encoded.reach).sum(-1)


@cache
def shipped_weights() -> dict[str, Floats]:
    stored = json.loads(WEIGHTS_FILE.read_text())
    if stored["version"] != WEIGHTS_VERSION:
        raise RuntimeError(f"{WEIGHTS_FILE} has version {stored['version']}")
    return {name: np.array(values) for name, values in stored["weights"].items()}


def _costs(sets: Sets, i: Ints, j: Ints) -> Floats:
    encoded = encode(sets.columns, sets.sizes, i, j)
    if len(sets.columns) == 1:
        return encoded.reach[:, 0]
    return predict(shipped_weights(), encoded)


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    batch = max(1, 100_000 // len(sets.columns) ** 2)  # bounds the memory
    parts = np.split(others, range(batch, len(others), batch))
    return np.concatenate([_costs(sets, np.full(len(part), i), part) for part in parts])


def cheapest(sets: Sets) -> Fold:
    rough = distances.weighted_l1(sets, sets.columns, first_order_rates(sets.columns, sets.sizes))
    rows = np.sort(np.argsort(rough.floors[:-1], kind="stable")[:SHORTLIST])
    table = np.full((len(rows), len(sets)), np.inf)
    for place, row in enumerate(rows):
        table[place, row + 1 :] = rough.row(row)
    flat, count = table.ravel(), min(SHORTLIST, table.size)
    chosen = np.flatnonzero((flat <= np.partition(flat, count - 1)[count - 1]) & (flat < np.inf))
    chosen = np.sort(chosen[np.argsort(flat[chosen], kind="stable")[:count]])
    if not len(chosen):
        return NO_FOLD
    i, j = rows[chosen // len(sets)], chosen % len(sets)
    costs = _costs(sets, i, j)
    k = costs.argmin()
    return Fold(float(costs[k]), int(i[k]), int(j[k]))


PRICING = Pricing(prices, cheapest)
