"""H-entropy, and what a partition does to distributions, losses and decisions.

`labels` gives each outcome's set, numbered from 0 without gaps.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from refold.folding.inputs import Floats, Ints, as_distributions, as_loss_table, plain_names


def h_entropy(loss: ArrayLike, p: ArrayLike) -> float | Floats:
    """Return the expected loss of the best action, `min_a (loss @ p)[a]`.

    This is equation 1 of Poli et al. 2023. `loss` has shape (actions, outcomes). One distribution
    `p` gives a float, and N distributions, one a row, give an array of N.

    >>> import refold
    >>> refold.h_entropy([[1, 0, 0], [0, 0, 1]], [0.5, 0.25, 0.25])
    0.25
    """
    table = as_loss_table(loss)
    p = as_distributions(p, "p", table.loss.shape[1], plain_names(table.outcomes))
    entropy = (p @ table.loss.T).min(axis=-1)
    return float(entropy) if p.ndim == 1 else entropy


def membership(labels: Ints) -> csr_array:
    """Return the (outcomes, sets) matrix with a 1 where an outcome lies in a set."""
    return csr_array((np.ones(len(labels)), labels, np.arange(len(labels) + 1)))


def sum_by_set(values: Floats, labels: Ints) -> Floats:
    """Add up the last axis within each set. For distributions this is the fold (definition 3.1)."""
    return np.ascontiguousarray(values @ membership(labels))


def centred(loss: Floats) -> Floats:
    """Subtract from each column its mean over actions, which never changes a decision."""
    return loss - loss.mean(axis=0)


def set_loss(loss: Floats, labels: Ints, extension: str, weights: Floats | None = None) -> Floats:
    """Return each action's loss on each set, (actions, sets), by an extension of section 3.2."""
    if extension == "sum":
        return sum_by_set(loss, labels)
    if extension == "mean":
        weights = np.ones(len(labels)) if weights is None else weights
        # A set whose outcomes all weigh nothing averages them evenly.
        weights = np.where(np.bincount(labels, weights)[labels] > 0, weights, 1.0)
        return sum_by_set(loss * weights, labels) / sum_by_set(weights, labels)
    worst = np.full((len(loss), labels.max() + 1), -np.inf)
    for row, losses in zip(worst, loss, strict=True):
        np.maximum.at(row, labels, losses)
    return worst


def most_often_optimal(loss: Floats, labels: Ints) -> Ints:
    """Return each set's action by section 5.1: the one that is best for most of its outcomes."""
    optimal = loss == loss.min(axis=0)  # a tie is a vote for each action in it
    return sum_by_set(optimal.astype(np.float64), labels).argmax(axis=0)


def gap(loss: Floats, labels: Ints, p: Floats) -> Floats:
    """Return the rise in H-entropy at each `p` when every set takes its worst-case loss."""
    folded = sum_by_set(p, labels) @ set_loss(loss, labels, "max").T
    return folded.min(axis=-1) - (p @ loss.T).min(axis=-1)


def regret(loss: Floats, labels: Ints, p: Floats, weights: Floats | None = None) -> Floats:
    """Return the extra loss at each `p` (N, C) of acting on set probabilities and mean losses."""
    expected = p @ loss.T
    chosen = (sum_by_set(p, labels) @ set_loss(loss, labels, "mean", weights).T).argmin(axis=1)
    return expected[np.arange(len(p)), chosen] - expected.min(axis=1)


def in_order_of_appearance(labels: Ints) -> Ints:
    """Return the same partition, with its sets numbered in the order of their first outcomes."""
    _, first, inverse = np.unique(labels, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[inverse]


def labels_after(folds: Ints, n_outcomes: int) -> Ints:
    """Return each outcome's set once `folds` are made."""
    parent = np.arange(n_outcomes)
    parent[folds[:, 1]] = folds[:, 0]
    number = np.cumsum(parent == np.arange(n_outcomes)) - 1
    while not np.array_equal(grandparent := parent[parent], parent):
        parent = grandparent
    return number[parent]
