"""How a trial's seed divides the training split."""

from dataclasses import dataclass

import numpy as np

from refold.files import UserError
from refold.folding.inputs import Ints
from refold.studies.active_learning.config import ProtocolConfig

_RARE_SHARE = 0.1


@dataclass(frozen=True)
class Pool:
    """All that a strategy may know. It holds nothing of the test split."""

    labels: Ints  # of the whole training split
    rows: Ints  # that may be acquired
    held_out: Ints
    rare: Ints  # classes
    n_classes: int
    acquisition_size: int  # the images acquired before each epoch but the first


def make_pool(config: ProtocolConfig, labels: Ints, n_classes: int, seed: int) -> Pool:
    """The same for every strategy with this seed. `rows` is in random order."""
    rng = np.random.default_rng(seed)
    rare = np.sort(rng.permutation(n_classes)[: config.rare_classes])
    held_out, rows = [], []
    for label in range(n_classes):
        of_class = rng.permutation(np.flatnonzero(labels == label))
        held_out.append(of_class[: config.held_out])
        rest = of_class[config.held_out :]
        rows.append(rest[: round(len(rest) * _RARE_SHARE)] if label in rare else rest)
    shuffled = rng.permutation(np.concatenate(rows))
    left = len(shuffled) - config.batch_size
    largest = max(left // max(config.epochs - 1, 1), config.batch_size)
    twice = min(2 * config.batch_size, largest)
    size = {"paper": config.batch_size, "twice": twice, "whole_pool": largest}[config.budget]
    if config.epochs > (most := left // size + 1):
        raise UserError(
            f"the pool's {len(shuffled):,} images last {most} epochs, not {config.epochs}"
        )
    return Pool(labels, shuffled, np.concatenate(held_out), rare, n_classes, size)
