"""Integral costs for a batch of loss matrices at once, in torch, on any device."""

import torch
from torch import Tensor

_CPU_BLOCK, _GPU_BLOCK = 2**17, 2**27  # entries worked on at once: to fit the cache, or fill a card


def integral_costs(loss: Tensor, p: Tensor, pairs: Tensor | None = None) -> Tensor:
    """Return each fold's mean rise in H-entropy under the max extension, (batch, pairs).

    `loss` is (batch, actions, outcomes) and `p` (batch, outcomes, samples). `pairs` is (2, pairs);
    left out, it is the upper triangle row by row.
    """
    n_batch, n_actions, n_outcomes = loss.shape
    if pairs is None:
        pairs = torch.triu_indices(n_outcomes, n_outcomes, 1, device=loss.device)
    n_pairs = pairs.shape[1]
    rows = max(1, (_CPU_BLOCK if loss.is_cpu else _GPU_BLOCK) // p.shape[2])
    pair_step, batch_step = min(rows, n_pairs), max(1, rows // n_pairs)
    costs = loss.new_empty(n_batch, n_pairs)
    for start in range(0, n_batch, batch_step):
        batch = slice(start, start + batch_step)
        expected = loss[batch] @ p[batch]
        excess = expected - expected.amin(dim=1, keepdim=True)  # (batch, actions, samples)
        steps = (loss[batch][:, :, pairs[0]] - loss[batch][:, :, pairs[1]])[..., None]
        rises_i, rises_j = (-steps).relu(), steps.relu()  # (batch, actions, pairs, 1)
        for first in range(0, n_pairs, pair_step):
            some = slice(first, first + pair_step)
            p_i, p_j = (p[batch].index_select(1, side[some]) for side in pairs)
            lowest = torch.full_like(p_i, torch.inf)
            for a in range(n_actions):
                after = torch.addcmul(excess[:, a, None], rises_i[:, a, some], p_i)
                torch.minimum(lowest, after.addcmul_(rises_j[:, a, some], p_j), out=lowest)
            costs[batch, some] = lowest.mean(dim=2)
    return costs


def dirichlet(sizes: Tensor, n_samples: int, generator: torch.Generator) -> Tensor:
    """Return uniform draws on the simplex, summed into sets, (batch, sets, samples).

    `sizes` is (batch, sets), and holds the sets' numbers of outcomes. Its rows have equal totals.
    """
    n_batch, total = len(sizes), int(sizes[0].sum())
    uniform = torch.rand(n_batch, total, n_samples, generator=generator, device=generator.device)
    draws = uniform.neg_().log1p_().neg_()  # exponential, and never infinite
    if total > sizes.shape[1]:
        sets = torch.repeat_interleave(sizes.flatten())
        folded = draws.new_zeros(sizes.numel(), n_samples).index_add_(0, sets, draws.flatten(0, 1))
        draws = folded.view(*sizes.shape, n_samples)
    return draws.div_(draws.sum(dim=1, keepdim=True))
