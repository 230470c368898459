"""The value of a matrix game, by a dense simplex method.

For the small games of folding it is about a thousand times cheaper than a general solver.
"""

import numpy as np

from refold.folding.compiling import compiled
from refold.folding.inputs import Floats, Ints

_PIVOT_TOLERANCE = 1e-12


@compiled(fastmath={"nnan", "nsz"})
def game_value(payoff: Floats, ceiling: float) -> float:
    """Return `max_p min_a (payoff @ p)[a]` over the simplex.

    If that is above `ceiling`, it may stop early and return any value between the two.

    With the payoffs mapped, in reverse, to H in [1, 2], the value follows from the linear program
    `max sum(y)` subject to `H y <= 1` and `y >= 0`, for which y = 0 is a feasible start.
    """
    n_rows, n_columns = payoff.shape
    top = bottom = payoff[0, 0]
    for entry in payoff.ravel():
        top, bottom = max(top, entry), min(bottom, entry)
    if top == bottom:
        return top
    width = n_columns + n_rows
    tableau = np.zeros((n_rows + 1, width + 1))  # last row: reduced costs; last column: values
    scale = 1.0 / (top - bottom)
    for a in range(n_rows):
        for z in range(n_columns):
            tableau[a, z] = 1.0 + (top - payoff[a, z]) * scale
        tableau[a, n_columns + a] = tableau[a, width] = 1.0
    tableau[n_rows, :n_columns] = -1.0
    basis = np.arange(n_columns, width)
    value = bottom
    for pivots in range(100 * width):
        reduced = tableau[n_rows, :width]
        # Dantzig's rule is quick; Bland's, which cannot cycle, takes over if it stalls.
        stalled = pivots > 10 * n_rows
        entering = int((reduced < -_PIVOT_TOLERANCE).argmax() if stalled else reduced.argmin())
        if reduced[entering] >= -_PIVOT_TOLERANCE or (pivots and value > ceiling):
            return value
        basis[_pivot(tableau, basis, entering)] = entering
        value = top - (1.0 / tableau[n_rows, width] - 1.0) * (top - bottom)
    raise RuntimeError("the simplex method did not converge")


@compiled
def _pivot(tableau: Floats, basis: Ints, entering: int) -> int:
    """Bring a column into the basis, and return the row that it takes."""
    leaving, least = -1, np.inf
    for a in range(len(basis)):
        if tableau[a, entering] > _PIVOT_TOLERANCE:
            ratio = max(tableau[a, -1], 0.0) / tableau[a, entering]
            if ratio < least or (ratio == least and basis[a] < basis[leaving]):
                leaving, least = a, ratio
    if leaving < 0:
        raise RuntimeError("the simplex method lost precision")
    pivot_row = tableau[leaving]
    pivot_row *= 1.0 / pivot_row[entering]
    for a in range(len(tableau)):
        if a != leaving:
            row, factor = tableau[a], tableau[a, entering]
            for z in range(len(row)):
                row[z] -= factor * pivot_row[z]
    return leaving
