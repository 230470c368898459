"""A caller's own objective: a function that gives the cost of folding each pair of sets."""

import numpy as np

from refold.folding import inputs
from refold.folding.greedy import Fold, Pricing, dense_bounds, lowest_bound
from refold.folding.inputs import Floats, Ints
from refold.folding.sets import CostFunction, Sets

PREFIX = "function:"  # keeps a function called `regret` apart from the objective of that name
_ROUNDING = 1e-6  # admits single precision


def name_of(function: CostFunction) -> str:
    """Return the name that a tree stores. It is never a `repr`, which may hold a path."""
    name = getattr(function, "__name__", None)
    return PREFIX + (name if isinstance(name, str) else type(function).__name__)


def pair_costs(sets: Sets) -> Floats:
    """Call the function on the current sets, and return its costs with `inf` on the diagonal."""
    assert sets.problem.cost_function is not None
    returned = sets.problem.cost_function(sets.columns.copy(), sets.mass / sets.mass.sum())
    name = f"the objective {sets.problem.objective.removeprefix(PREFIX)}"
    costs = _square_matrix(returned, len(sets), name)
    np.fill_diagonal(costs, 0)
    if not np.isfinite(costs).all():
        i, j = np.argwhere(~np.isfinite(costs))[0]
        raise ValueError(
            f"{name} returned {costs[i, j]} at [{i}, {j}], with {len(sets)} sets left. Every cost "
            f"off the diagonal must be finite; to keep a pair apart, give it a large cost"
        )
    asymmetry = np.abs(costs - costs.T)
    if asymmetry.max() > _ROUNDING * max(np.abs(costs).max(), np.abs(sets.columns).max()):
        i, j = divmod(int(asymmetry.argmax()), len(sets))
        raise ValueError(
            f"{name} must return a symmetric matrix, but has {costs[i, j]:g} at [{i}, {j}] and "
            f"{costs[j, i]:g} at [{j}, {i}]"
        )
    costs = np.minimum(costs, costs.T)
    np.fill_diagonal(costs, np.inf)
    return costs


def _square_matrix(returned: object, n_sets: int, name: str) -> Floats:
    wanted = (
        f"{name} must return a ({n_sets}, {n_sets}) array of numbers, one for each pair of sets"
    )
    try:
        array = np.asarray(inputs.without_tensor(returned))
    except ValueError:
        raise ValueError(f"{wanted}, but its rows differ in length") from None
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{wanted}, not {returned!r:.60}")
    if array.shape != (n_sets, n_sets):
        raise ValueError(f"{wanted}, not one of shape {array.shape}")
    return array.astype(np.float64)


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    return pair_costs(sets)[i, others]


def cheapest(sets: Sets) -> Fold:
    return lowest_bound(dense_bounds(sets, pair_costs(sets)))


PRICING = Pricing(prices, cheapest)
