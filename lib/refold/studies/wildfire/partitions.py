"""The ways to partition the grid's cells into sets: ours, and a reader's own."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.spatial.distance import cdist

from refold.files import UserError
from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints
from refold.folding.simplex import in_order_of_appearance
from refold.studies.shared.partitions import baseline_partition
from refold.studies.wildfire.rewritten_losses import Rewrite
from refold.trials.own_code import OwnCode

# From the loss (actions, cells), the training prior (cells,), the number of sets and the seed, to
# each cell's set. A reader's function takes the same four arguments, so never change them.
Partitioner = Callable[[Floats, Floats, int, int], Ints]

_FORECAST_CONCENTRATION = 4.0  # the regret objective's samples each favour a handful of cells


def _folded(objective: str, loss: Floats, prior: Floats, n_sets: int, seed: int) -> Ints:
    return fold(loss, objective, n_sets=n_sets, seed=seed).labels()


def _folded_for_regret(loss: Floats, prior: Floats, n_sets: int, seed: int) -> Ints:
    """Return sets from the regret objective, which also sees how often each cell burned."""
    forecasts = np.random.default_rng(seed).dirichlet(_FORECAST_CONCENTRATION * prior, 1000)
    return fold(loss, "regret", n_sets=n_sets, weights=prior, samples=forecasts, seed=seed).labels()


def _baseline(name: str, loss: Floats, prior: Floats, n_sets: int, seed: int) -> Ints:
    return baseline_partition(name, loss, n_sets, seed)


def _spatial_blocks(loss: Floats, prior: Floats, n_sets: int, seed: int) -> Ints:
    """Return near-square blocks of equal area, made by cutting across bands of rows."""
    size = round(len(prior) ** 0.5)
    in_band = [len(part) for part in np.array_split(range(n_sets), round(n_sets**0.5))]
    edges = np.cumsum([0, *in_band]) * size**2 // n_sets
    labels = np.empty(size**2, dtype=np.int64)
    for band, count in enumerate(in_band):
        cells = np.arange(edges[band], edges[band + 1])
        west_to_east = cells[np.argsort(cells % size, kind="stable")]
        labels[west_to_east] = band * n_sets + np.arange(len(cells)) * count // len(cells)
    return in_order_of_appearance(labels)


PARTITIONS: dict[str, Partitioner] = {
    "vertex": partial(_folded, "vertex"),
    "integral": partial(_folded, "integral"),
    "regret": _folded_for_regret,
    "k_means": partial(_baseline, "k_means"),
    "best_action": partial(_baseline, "best_action"),
    "blocks": _spatial_blocks,
    "random": partial(_baseline, "random"),
}
IGNORES_SET_COUNT = ("best_action",)  # it makes one set for each action


def partition(
    method: str,
    loss: Floats,
    prior: Floats,
    n_sets: int,
    seed: int,
    observed: np.ndarray,
    rewrite: Rewrite = np.asarray,
) -> Ints:
    """Return each cell's set. The method is given the loss as `rewrite` returns it.

    Only the observed cells are partitioned. Any other joins the set of the observed cell whose
    original losses are nearest to its own.
    """
    if observed.all() or method == "blocks":  # blocks need the whole map
        return PARTITIONS[method](rewrite(loss), prior, n_sets, seed)
    observed_loss, observed_prior = loss[:, observed], prior[observed] / prior[observed].sum()
    observed_sets = PARTITIONS[method](
        rewrite(observed_loss), observed_prior, min(n_sets, int(observed.sum())), seed
    )
    labels = observed_sets[cdist(loss.T, observed_loss.T).argmin(axis=1)]
    labels[observed] = observed_sets
    return labels


def own_partition(code: OwnCode, loss: Floats, prior: Floats, n_sets: int, seed: int) -> Ints:
    """Call a reader's function on copies, so that it cannot change the loss that scores it."""
    try:
        returned = code.function()(loss.copy(), prior.copy(), n_sets, seed)
        labels = np.asarray(returned)
    except Exception as error:  # it is the reader's code, and may raise anything
        raise UserError(
            f"{code.name}(loss, prior, n_sets, seed) failed: {type(error).__name__}: {error}"
        ) from None
    side = round(len(prior) ** 0.5)
    if labels.shape not in (prior.shape, (side, side)):
        found = f"the shape {labels.shape}" if labels.ndim else f"{returned!r:.60}"
        raise UserError(
            f"{code.name} must return a set number for each of the {len(prior):,} cells, "
            f"not {found}"
        )
    if labels.dtype.kind not in "biuf" or not np.isfinite(labels).all() or (labels % 1).any():
        raise UserError(f"{code.name} must return whole numbers, not {labels.ravel()!r:.60}")
    if (count := len(np.unique(labels))) > n_sets:
        raise UserError(f"{code.name} was asked for at most {n_sets} sets, and made {count:,}")
    return in_order_of_appearance(labels.ravel())
