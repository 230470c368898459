"""Generated tasks whose views are vectors: the paper's, and one built for the method to win."""

from itertools import product

import numpy as np

from refold.datasets.recourse.collection import Objects

_MEANS = np.array(
    [
        (0.5, -1, 0.5, -0.5, 0, -0.5),
        (0.5, 1, 0.5, -0.5, 0, -0.5),
        (-0.5, 0, -0.5, 0.5, 1, 0.5),
        (-0.5, 0, -0.5, 0.5, -1, 0.5),
    ]
)
_DEVIATIONS = (0.25, 0.1, 0.25, 0.25, 0.1, 0.25)
MASKS = np.array([m for m in product((0, 1), repeat=6) if sum(m) == 3 and m[1] + m[4] == 1])


def synthetic(count: int, seed: int) -> Objects:
    """Generate the paper's task, in which a view shows three of an object's six features.

    Only feature 1 separates the first two classes, and only feature 4 the other two. Every mask
    shows just one of these two features.
    """
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % len(_MEANS)
    whole = rng.normal(_MEANS[labels], _DEVIATIONS)
    names = tuple("".join(map(str, mask)) for mask in MASKS)
    return _objects(whole[:, None] * MASKS, labels, MASKS, names)


def planted(count: int, seed: int) -> Objects:
    """Generate a task with two pairs of classes, and three classes that nothing tells apart.

    Every view shows which of these three families its object is in. Each pair also has a sharp cue
    and a noisy one.

    - Each of the first two settings shows one pair's cues, so no constant setting serves both.
    - Glare reverses the sharp cue, so a classifier that is trained on it leans on the noisy one.
    - The three like classes are the least confident, and yet gain nothing from a retake.
    """
    rng = np.random.default_rng(seed)
    labels = np.arange(count) % 7
    family = np.eye(3)[np.minimum(labels // 2, 2)]
    signs = family[:, :2] * (1 - 2 * (labels % 2))[:, None]  # (objects, pairs)
    sharp, rough = (signs * rng.normal(1, spread, signs.shape) for spread in (0.3, 1.5))
    shown = {
        "first pair": ((1, 0), (1, 0)),
        "second pair": ((0, 1), (0, 1)),
        "glare": ((-0.7, -0.7), (1, 1)),
    }
    views = np.stack([np.hstack((family, sharp * a, rough * b)) for a, b in shown.values()], axis=1)
    return _objects(views, labels, np.arange(len(shown))[:, None], tuple(shown))


def _objects(
    views: np.ndarray, labels: np.ndarray, levels: np.ndarray, names: tuple[str, ...]
) -> Objects:
    return Objects(
        labels,
        list(map(str, range(len(labels)))),
        tuple(map(str, range(labels.max() + 1))),
        levels,
        names,
        lambda k, settings: views[k, list(settings)].astype(np.float32),
    )
