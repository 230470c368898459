"""The acquisition strategies. Each gives every pool image a rank, and the lowest are acquired.

Ties break at random. So a strategy that ranks whole sets of classes samples uniformly from the
first set's images, and goes on to the next set when they run out.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import entr, log_softmax, softmax

from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints
from refold.studies.active_learning.config import ProtocolConfig
from refold.studies.active_learning.own_rule import AcquisitionState, chosen_positions
from refold.studies.active_learning.task import Pool
from refold.trials.own_code import OwnCode

Outputs = Callable[[Ints], Floats]  # from rows of the training split to (members, images, values)


def next_batch(
    config: ProtocolConfig,
    pool: Pool,
    acquired: Ints,
    logits: Outputs,
    embeddings: Outputs,
    rng: np.random.Generator,
) -> Ints:
    """Return the rows of the training split that the config's strategy acquires next."""
    free = rng.permutation(pool.rows[~np.isin(pool.rows, acquired)])

    def measure_classes() -> tuple[Floats, Floats]:
        measured = pool.held_out if config.losses_on == "held_out" else acquired
        return class_scores(logits(measured), pool.labels[measured])

    counts = np.bincount(pool.labels[acquired], minlength=pool.n_classes)
    if isinstance(config.strategy, OwnCode):
        loss, accuracy = measure_classes()
        state = AcquisitionState(
            batch_size=pool.acquisition_size,
            labels=pool.labels[free],
            logits=lambda positions: logits(free[np.asarray(positions)]),
            class_losses=loss,
            class_accuracy=accuracy,
            class_counts=counts,
            rng=rng,
            embeddings=lambda positions: embeddings(free[np.asarray(positions)]),
            acquired_embeddings=lambda: embeddings(acquired),
        )
        return free[chosen_positions(config.strategy, state)]
    if config.strategy == "random":
        ranks: np.ndarray = np.zeros(len(free))
    elif config.strategy == "balanced":
        ranks = balancing_ranks(pool.labels[free], counts)
    elif config.strategy in ("entropy", "margin", "bald"):
        free = free[: max(config.candidates, pool.acquisition_size)]
        ranks = -uncertainty(config.strategy, logits(free))
    else:
        ranks = class_ranks(config, *measure_classes(), pool.labels[free], rng)[pool.labels[free]]
    return free[np.argsort(ranks, kind="stable")[: pool.acquisition_size]]


def class_scores(logits: Floats, labels: Ints) -> tuple[Floats, Floats]:
    """Return each member's mean cross-entropy and the ensemble's accuracy, for each class.

    A class with no image counts as the worst: no accuracy, and the highest loss measured or that
    of a uniform guess, whichever is more.
    """
    n_classes = logits.shape[2]
    counts = np.bincount(labels, minlength=n_classes)

    def by_class(values: Floats) -> Floats:
        return np.bincount(labels, values, n_classes) / np.maximum(counts, 1)

    losses = -log_softmax(logits, axis=2)[:, np.arange(len(labels)), labels]
    loss = np.array([by_class(member) for member in losses])  # (members, classes)
    loss[:, counts == 0] = max(loss.max(), np.log(n_classes))
    return loss, by_class(logits.sum(axis=0).argmax(axis=1) == labels)


def class_ranks(
    config: ProtocolConfig,
    loss: Floats,
    accuracy: Floats,
    free_labels: Ints,
    rng: np.random.Generator,
) -> Ints:
    """Return each class's rank under ORIGAMI or worst-n, where the chosen classes come first.

    `free_labels` holds the labels of the images that are not yet acquired.
    """
    if config.strategy == "origami":
        return origami_ranks(loss, config.n_sets, config.objective, rng)
    has_images = np.bincount(free_labels, minlength=len(accuracy)) > 0
    n = int(str(config.strategy).removeprefix("worst_"))
    return worst_ranks(np.where(has_images, accuracy, np.inf), n, rng)


def origami_ranks(loss: Floats, n_sets: int, objective: str, rng: np.random.Generator) -> Ints:
    """Fold the classes, and return the rank of each one's set: 0 for the highest mean H-entropy.

    A class's H-entropy is the loss of the member that does best on it.
    """
    seed = int(rng.integers(2**31))
    sets = fold(loss, objective, n_sets=n_sets, samples=1000, seed=seed).labels()
    entropy = np.bincount(sets, loss.min(axis=0)) / np.bincount(sets)
    return _ranks(-entropy, rng)[sets]


def worst_ranks(accuracy: Floats, n: int, rng: np.random.Generator) -> Ints:
    """Return each class's rank: 0 for the n least accurate, 1 for the next n, and so on."""
    return _ranks(accuracy, rng) // n


def balancing_ranks(labels: Ints, counts: Ints) -> Ints:
    """Return, for each candidate, how many images of its class would be acquired before it."""
    order, ranks = np.argsort(labels, kind="stable"), counts[labels]
    ranks[order] += np.arange(len(labels)) - np.searchsorted(labels[order], labels[order])
    return ranks


def uncertainty(strategy: str, logits: Floats) -> Floats:
    """Return each image's score under that strategy. A higher score means less certainty."""
    if strategy == "bald":
        # A member carries only its share of the summed logits, so it is scaled up to stand alone.
        p = softmax(logits * len(logits), axis=2)
        return entr(p.mean(axis=0)).sum(axis=1) - entr(p).sum(axis=2).mean(axis=0)
    p = softmax(logits.sum(axis=0), axis=1)
    if strategy == "entropy":
        return entr(p).sum(axis=1)
    second, first = np.partition(p, -2, axis=1)[:, -2:].T
    return second - first


def _ranks(values: Floats, rng: np.random.Generator) -> Ints:
    """Return each value's rank, which is 0 for the lowest. Ties break at random."""
    return np.lexsort((rng.random(len(values)), values)).argsort()
