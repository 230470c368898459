"""From stored examples to training batches, on the device that holds them."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from refold.folding.inputs import Ints


def plain_batches(examples: Tensor, order: Ints) -> Iterator[Tensor]:
    """`order` holds the rows of each step, (steps, batch size), and is copied to a GPU once."""
    for rows in torch.from_numpy(order).to(examples.device):
        yield examples.index_select(0, rows)


def augmented_batches(pixels: Tensor, order: Ints, rng: np.random.Generator) -> Iterator[Tensor]:
    """Shift each square image by up to an eighth, repeating its edge, and mirror half of them.

    The host draws the whole epoch's crops first, so every device gets the same ones, and no step
    waits for a copy.
    """
    size, flat = pixels.shape[1], pixels.flatten(0, 2)
    crops = np.array([_random_crops(rows, size, rng) for rows in order])
    for line_starts, columns in torch.from_numpy(crops).to(pixels.device):
        chosen = (line_starts[:, :, None] + columns[:, None, :]).ravel()
        yield flat.index_select(0, chosen).view(-1, *pixels.shape[1:])


def _random_crops(rows: Ints, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """Where each line of each crop starts among all the stored pixels, and its columns."""
    shifts = rng.integers(-(size // 8), size // 8 + 1, (2, len(rows), 1))
    lines, columns = np.clip(np.arange(size) + shifts, 0, size - 1)
    columns = np.where(rng.random((len(rows), 1)) < 0.5, columns[:, ::-1], columns)
    return (rows[:, None] * size + lines) * size, columns
