"""The max-increase objective by the paper's concave-convex procedure (section 4.2), in cvxpy.

From one random start it linearises the subtracted H-entropy, solves the linear program that is
left, and repeats. This is a local search, so it can end below the true largest rise.
"""

from functools import lru_cache
from typing import Any

import numpy as np

from refold.folding.greedy import Pricing, no_bounds, search
from refold.folding.inputs import Floats, Ints
from refold.folding.sets import Sets

SOLVER = "CLARABEL"
_LEAST_IMPROVEMENT = 1e-7  # of the loss's range


def prices(sets: Sets, i: int, others: Ints, ceiling: float) -> Floats:
    rises = np.empty(len(others))
    for k, (j, merged) in enumerate(zip(others, sets.merged_columns(i, others).T, strict=True)):
        folded = sets.columns.copy()
        folded[:, i] = folded[:, j] = merged
        # The start depends only on the pair, so that a pair's price is the same on every call.
        rng = np.random.default_rng([sets.problem.seed, len(sets), i, j])
        rises[k] = _local_maximum(sets.columns, folded, rng.dirichlet(np.ones(len(sets))))
    return rises


PRICING = Pricing(prices, lambda sets: search(sets, no_bounds(sets), prices))


def _local_maximum(loss: Floats, folded: Floats, p: Floats) -> float:
    scale = max(np.ptp(loss), np.abs(folded - loss).max()) or 1.0
    program, payoff, variable = _linear_program(*loss.shape)
    rise = (folded @ p).min() - (loss @ p).min()
    while True:
        subgradient = loss[(loss @ p).argmin()]
        payoff.value = (folded - subgradient) / scale
        program.solve(solver=SOLVER)
        if program.status != "optimal":
            raise RuntimeError(f"{SOLVER} ended with status {program.status!r}")
        p = variable.value
        previous, rise = rise, (folded @ p).min() - (loss @ p).min()
        if rise - previous <= _LEAST_IMPROVEMENT * scale:
            return float(max(rise, previous))


@lru_cache(maxsize=1)
def _linear_program(n_actions: int, n_sets: int) -> tuple[Any, Any, Any]:
    """Build the program `max_p min(payoff @ p)`, which all the pairs of one fold reuse."""
    try:
        import cvxpy as cp
    except ImportError:
        raise ImportError("solver='ccp' needs cvxpy: pip install cvxpy") from None
    payoff, p = cp.Parameter((n_actions, n_sets)), cp.Variable(n_sets, nonneg=True)
    return cp.Problem(cp.Maximize(cp.min(payoff @ p)), [cp.sum(p) == 1]), payoff, p
