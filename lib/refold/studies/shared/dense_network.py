"""The paper's dense network and its training targets. One study trains it, and others time it."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from refold.folding.objectives.integral_torch import dirichlet, integral_costs

LAYERS, WIDTH = 4, 64  # the paper's
_MATRICES_AT_ONCE = 50


def network(n_actions: int, n_outcomes: int, layers: int = LAYERS, width: int = WIDTH) -> nn.Module:
    """Return an untrained network that maps a loss to the cost of each pair of its outcomes."""
    sizes = [n_actions * n_outcomes] + [width] * layers
    hidden = [part for shape in pairwise(sizes) for part in (nn.Linear(*shape), nn.ReLU())]
    n_pairs = n_outcomes * (n_outcomes - 1) // 2
    return nn.Sequential(nn.Flatten(), *hidden, nn.Linear(width, n_pairs))


def monte_carlo_costs(losses: Tensor, samples: int, generator: torch.Generator) -> Tensor:
    """Return each pair's integral cost, (matrices, pairs), with fresh draws for each matrix.

    The draws are made on the generator's device, and the arithmetic on that of the losses.
    """
    costs = []
    for some in losses.split(_MATRICES_AT_ONCE):
        sizes = torch.ones_like(some[:, 0], dtype=torch.long, device=generator.device)
        costs.append(integral_costs(some, dirichlet(sizes, samples, generator).to(some.device)))
    return torch.cat(costs)
