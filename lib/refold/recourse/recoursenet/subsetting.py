"""Train the classifier for the views that remain after recourse (Algorithm 1).

With l the loss of a view, and a set R of at most `budget` views, the objective is

    sum of l over the views outside R + sum over R of the least l among the same object's views,

where a sibling counts only if its loss is lower by more than `margin` (the paper's Delta).
"""

from collections.abc import Callable

import torch
from torch import Tensor

SHORTLIST = 10  # candidates for each view that a round adds, as in the authors' code


def stand_ins(losses: Tensor, objects: Tensor, margin: float) -> Tensor:
    """Return each view's best sibling if that is better by more than `margin`, or else itself."""
    itself = torch.arange(len(losses))
    least = torch.full_like(losses, torch.inf).scatter_reduce(0, objects, losses, "amin")[objects]
    best = itself.where(losses == least, len(losses))
    first_best = torch.full_like(itself, len(losses)).scatter_reduce(0, objects, best, "amin")
    return first_best[objects].where(losses - least > margin, itself)


def weights_after(replaced: Tensor, stand_in: Tensor) -> Tensor:
    """Return each view's training weight, once each view in R gives its own to its stand-in."""
    used = torch.arange(len(stand_in))
    used[replaced] = stand_in[replaced]
    return used.bincount(minlength=len(used)).float()


def extended(
    replaced: Tensor, losses: Tensor, stand_in: Tensor, count: int, shortlist: int
) -> Tensor:
    """Return R with up to `count` more views, whose replacement lowers the objective most.

    They are chosen among the `shortlist` views of highest loss that have a stand-in.
    """
    replaceable = stand_in != torch.arange(len(losses))
    replaceable[replaced] = False
    candidates = replaceable.nonzero()[:, 0]
    worst = candidates[losses[candidates].topk(min(shortlist, len(candidates))).indices]
    savings = losses[worst] - losses[stand_in[worst]]
    return torch.cat((replaced, worst[savings.topk(min(count, len(worst))).indices]))


def greedy(
    current_losses: Callable[[], Tensor],
    train: Callable[[Tensor], object],
    objects: Tensor,
    budget: int,
    rounds: int,
    margin: float = 0.0,
) -> Tensor:
    """Each round scores every view, grows R by its part of the budget, and trains once.

    Algorithm 1 retrains for every candidate. Like the authors' code, we price candidates under
    the current weights instead. Returns R, as view numbers in the order of their choice.
    """
    replaced = torch.empty(0, dtype=torch.long)
    for finished in range(rounds):
        losses = current_losses()
        stand_in = stand_ins(losses, objects, margin)
        count = -(-budget * (finished + 1) // rounds) - len(replaced)
        replaced = extended(replaced, losses, stand_in, count, SHORTLIST * count)
        train(weights_after(replaced, stand_in))
    return replaced


def one_shot(
    current_losses: Callable[[], Tensor],
    train: Callable[[Tensor], object],
    objects: Tensor,
    budget: int,
    rounds: int,
    margin: float = 0.0,
) -> Tensor:
    """Score once, fix the whole of R and its stand-ins, and train as long as `greedy` does."""
    losses = current_losses()
    stand_in = stand_ins(losses, objects, margin)
    replaced = extended(torch.empty(0, dtype=torch.long), losses, stand_in, budget, len(losses))
    weights = weights_after(replaced, stand_in)
    for _ in range(rounds):
        train(weights)
    return replaced


METHODS = {"greedy": greedy, "one_shot": one_shot}
