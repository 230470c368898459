"""The paper's seven severe corruptions. The strengths are ours, and scale with the image."""

from dataclasses import replace
from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image
from scipy import ndimage

from refold.datasets.recourse.collection import Objects

PROBABILITY = 0.8  # the chance that a view under a corrupted setting is corrupted


def _smooth(rng: np.random.Generator, size: int, share: float) -> np.ndarray:
    """Return a random field of unit variance, whose features span that share of the image."""
    field = ndimage.gaussian_filter(rng.normal(size=(size, size)), share * size, mode="wrap")
    return (field - field.mean()) / field.std()


def _noise(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return image + rng.normal(0, 0.38, image.shape)


def _fog(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    cloud = sum(share * _smooth(rng, len(image), share) for share in (0.16, 0.08, 0.04, 0.02))
    return 0.25 * image + 0.75 * ((cloud - np.min(cloud)) / np.ptp(cloud))[..., None]


def _frost(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    veins = np.exp(-3 * np.abs(_smooth(rng, len(image), 0.03)))
    return 0.6 * image + 0.75 * (0.3 + 0.7 * veins[..., None]) * np.array([0.85, 0.95, 1.0])


def _brightness(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return image + 0.7


def _elastic(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    size = len(image)
    places = np.indices((size, size)) + [0.06 * size * _smooth(rng, size, 0.04) for _ in range(2)]
    return np.dstack([ndimage.map_coordinates(image[..., c], places, order=1) for c in range(3)])


def _pixelation(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    coarse = _picture(image).resize((8, 8), Image.Resampling.BOX)
    return np.asarray(coarse.resize(image.shape[:2], Image.Resampling.NEAREST)) / 255


def _jpeg(image: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    _picture(image).save(file := BytesIO(), "JPEG", quality=3)
    return np.asarray(Image.open(file)) / 255


def _picture(image: np.ndarray) -> Image.Image:
    return Image.fromarray(np.round(255 * image.clip(0, 1)).astype(np.uint8))


KINDS = {
    "noise": _noise,
    "fog": _fog,
    "frost": _frost,
    "brightness": _brightness,
    "elastic": _elastic,
    "pixelation": _pixelation,
    "JPEG": _jpeg,
}


def corrupted(view: np.ndarray, kind: int, rng: np.random.Generator) -> np.ndarray:
    """Return a (3, size, size) uint8 view with the corruption of that index in `KINDS`."""
    image = list(KINDS.values())[kind](view.transpose(1, 2, 0) / 255, rng)
    return np.asarray(_picture(image)).transpose(2, 0, 1)


def with_corruptions(objects: Objects, is_corrupted: np.ndarray, seed: int) -> Objects:
    """Return the objects with views that are corrupted at random under some settings.

    `is_corrupted`, (classes, settings), marks the settings where that is likely for each class.
    """

    def capture(k: int, settings: Any) -> np.ndarray:
        views = objects.capture(k, settings).copy()
        for row, setting in enumerate(settings):
            rng = np.random.default_rng([seed, k, setting])
            if is_corrupted[objects.labels[k], setting] and rng.random() < PROBABILITY:
                views[row] = corrupted(views[row], int(rng.integers(len(KINDS))), rng)
        return views

    return replace(objects, capture=capture)
