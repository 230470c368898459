"""The decision loss of land, aircraft and indirect action in each cell, after appendix B.1.

The paper names the factors and which action each one hinders, but gives no formula. Here each
factor becomes a percentile among the cells that had a fire in the training weeks, and an action's
loss is a weighted mean of percentiles. So losses lie in [0, 1], and no action is dearer throughout.
"""

from collections.abc import Collection
from typing import Literal

import numpy as np
from scipy import ndimage

from refold.datasets.wildfire.record import FireRecord

ACTIONS = ("land", "aircraft", "indirect")
WEIGHTS = {
    "land": {"slope": 0.3, "elevation": 0.3, "road_distance": 0.25, "fire_power": 0.15},
    "aircraft": {"wind": 0.7, "vegetation_height": 0.3},
    "indirect": {"vegetation_density": 0.6, "fire_power": 0.2, "heat": 0.2},
}

Variant = Literal["main", "aligned"]


def weights(action: str, available: Collection[str]) -> dict[str, float]:
    """Return the weights of an action's available factors, scaled to sum to 1."""
    chosen = {name: weight for name, weight in WEIGHTS[action].items() if name in available}
    scale = 1.0 / sum(chosen.values())
    return {name: weight * scale for name, weight in chosen.items()}


def factors(record: FireRecord) -> dict[str, np.ndarray]:
    """Return each factor's map. One that varies in time is averaged over the training weeks."""
    train, layers = record.in_split("train"), record.layers
    found = {name: layer for name, layer in layers.items() if name != "exposure"}
    if "wind" in record.weather:
        found["wind"] = record.weather["wind"][train].mean(axis=0)
        found["heat"] = record.weather["t2m"][train].mean(axis=0)
    else:  # proxies: exposed ground is windy, and low ground is hot
        found["wind"], found["heat"] = layers["exposure"], -layers["elevation"]
    # The mean log magnitude of nearby fires, shrunk toward the overall mean where there are few.
    burning = (record.fires.count[train] > 0).sum(axis=0).astype(np.float64)
    strength = np.log1p(record.fires.magnitude[train]).sum(axis=0)
    near_burning, near_strength = (ndimage.gaussian_filter(x, 1.5) for x in (burning, strength))
    found["fire_power"] = (near_strength + 0.5 * strength.sum() / burning.sum()) / (
        near_burning + 0.5
    )
    return found


def decision_loss(
    record: FireRecord, variant: Variant = "main", misalignment: float = 0.0
) -> np.ndarray:
    """Return the loss of each action in each cell, with the shape (actions, cells)."""
    if variant == "aligned":
        return _aligned_loss(record.fires.count.shape[-1], misalignment)
    burned = record.burned_in_training()
    percentile = {name: _percentile(layer, burned) for name, layer in factors(record).items()}
    by_action = [weights(action, percentile) for action in ACTIONS]
    return np.array([sum(w * percentile[name] for name, w in row.items()) for row in by_action])


def _percentile(layer: np.ndarray, among: np.ndarray) -> np.ndarray:
    values = np.round(layer.ravel(), 6)  # so that equal cells tie whatever the rounding
    known = np.sort(values[among.ravel()])
    below, up_to = np.searchsorted(known, values), np.searchsorted(known, values, side="right")
    return (below + up_to) / (2 * len(known))


def _aligned_loss(size: int, misalignment: float) -> np.ndarray:
    """Return a loss on which the vertex objective must succeed: five bands across the map,
    each with one best action and a lowest loss of its own.

    In the western share `misalignment` of the map, the lowest loss follows five stripes that cross
    the bands, and so says nothing of the best action.
    """
    band, column = np.arange(size**2) * 5 // size**2, np.arange(size**2) % size
    striped = round(misalignment * size)  # columns
    level = np.where(column < striped, column * 5 // max(striped, 1), band)
    is_best = np.arange(len(ACTIONS))[:, None] == band * len(ACTIONS) // 5
    return np.where(is_best, 0.05 * level, 1.0)
