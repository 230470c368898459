"""The straightforward implementations that the compiled ones are timed against."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
import torch
from torch import Tensor

from refold.folding.inputs import Floats, Ints
from refold.folding.simplex import in_order_of_appearance

# A function from a loss (A, K) and samples (N, K) to the (K, K) costs. The first minimum is folded.
CostMatrix = Callable[[Floats, Floats], Floats]


def folded(loss: Floats, p: Floats, i: int, j: int) -> tuple[Floats, Floats]:
    new_loss, q = np.delete(loss, j, axis=1), np.delete(p, j, axis=1)
    new_loss[:, i] = np.maximum(loss[:, i], loss[:, j])
    q[:, i] += p[:, j]
    return new_loss, q


def run(cost_matrix: CostMatrix, loss: Floats, p: Floats, n_sets: int) -> Ints:
    labels = np.arange(loss.shape[1])
    while loss.shape[1] > n_sets:
        i, j = divmod(int(cost_matrix(loss, p).argmin()), loss.shape[1])
        loss, p = folded(loss, p, i, j)
        labels = np.where(labels == j, i, labels - (labels > j))
    return in_order_of_appearance(labels)


def vertex_loop(loss: Floats, p: Floats) -> Floats:
    """Price each pair by the paper's pseudocode (section 4.3) and its equation 6, as a distance."""
    vertices = np.eye(loss.shape[1])
    costs = np.full_like(vertices, np.inf)
    for i, j in combinations(range(len(costs)), 2):
        costs[i, j] = abs((loss @ vertices[i]).min() - (loss @ vertices[j]).min())
    return costs


def vertex_numpy(loss: Floats, p: Floats) -> Floats:
    levels = loss.min(axis=0)
    costs = np.subtract.outer(levels, levels)
    np.abs(costs, out=costs)
    np.fill_diagonal(costs, np.inf)
    return costs


def integral_loop(loss: Floats, p: Floats) -> Floats:
    """Price each pair by the paper's pseudocode (section 4.1), with a folded matrix for each."""
    costs = np.full((loss.shape[1],) * 2, np.inf)
    for i, j in combinations(range(len(costs)), 2):
        new_loss, q = folded(loss, p, i, j)
        costs[i, j] = ((new_loss @ q.T).min(axis=0) - (loss @ p.T).min(axis=0)).mean()
    return costs


def integral_numpy(loss: Floats, p: Floats) -> Floats:
    """Price each pair in O(N A), vectorised one row of pairs at a time to stay in the cache."""
    cloud = np.ascontiguousarray(p.T)
    expected = loss @ cloud
    excess = expected - expected.min(axis=0)  # (actions, samples)
    costs = np.full((len(cloud),) * 2, np.inf)
    for i in range(len(cloud) - 1):
        step = (loss[:, i, None] - loss[:, i + 1 :])[..., None]  # (actions, others, 1)
        after = np.maximum(step, 0) * cloud[i + 1 :]
        after += np.maximum(-step, 0) * cloud[i]
        after += excess[:, None]
        costs[i, i + 1 :] = after.min(axis=0).mean(axis=1)
    return costs


def integral_torch_loop(losses: Tensor, p: Tensor) -> Tensor:
    """Run the paper's loop on a batch of losses in torch, where its network also runs.

    `losses` is (batch, actions, outcomes), `p` is (outcomes, samples), and the result is (batch,
    pairs).
    """
    costs = []
    for i, j in combinations(range(len(p)), 2):
        kept = [z for z in range(len(p)) if z != j]
        folded, q = losses[:, :, kept], p[kept]
        folded[:, :, i] = torch.maximum(losses[:, :, i], losses[:, :, j])
        q[i] += p[j]
        costs.append(((folded @ q).amin(dim=1) - (losses @ p).amin(dim=1)).mean(dim=1))
    return torch.stack(costs, dim=1)


def vertex_torch_loop(losses: Tensor) -> Tensor:
    """Return the vertex costs of a batch of losses, (batch, pairs), by the same kind of loop."""
    costs = [
        ((losses @ first).amin(dim=1) - (losses @ second).amin(dim=1)).abs()
        for first, second in combinations(torch.eye(losses.shape[2]), 2)
    ]
    return torch.stack(costs, dim=1)
