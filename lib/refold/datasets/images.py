"""Labelled images as arrays, and the built-in digits."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class LabelledImages:
    pixels: np.ndarray  # (images, height, width, 3), uint8
    labels: np.ndarray  # (images,), int64


@dataclass(frozen=True)
class ImageSet:
    train: LabelledImages
    test: LabelledImages
    n_classes: int


def digits() -> ImageSet:
    """Return scikit-learn's 8 by 8 handwritten digits. Every fourth is a test image."""
    from sklearn.datasets import load_digits

    source = load_digits()
    pixels = np.repeat((source.images * 255 / 16).astype(np.uint8)[..., None], 3, axis=3)
    labels, test = source.target.astype(np.int64), np.arange(len(pixels)) % 4 == 3
    return ImageSet(
        LabelledImages(pixels[~test], labels[~test]), LabelledImages(pixels[test], labels[test]), 10
    )
