"""Weighted training of any torch classifier, and its scores and features."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.optim.lr_scheduler import CosineAnnealingLR, LambdaLR

from refold.recourse.views import Views


@dataclass(frozen=True)
class Optimiser:
    batch_size: int = 64
    learning_rate: float = 1e-3
    schedule: Literal["cosine", "flat", "inverse"] = "cosine"  # to zero, or divided by the epoch
    momentum: float | None = None  # a number means SGD, and None means Adam


@dataclass(frozen=True)
class Scores:
    log_probabilities: Tensor  # (views, classes)
    features: Tensor  # (views, features): what the last linear layer read, or else the logits

    def losses(self, labels: Tensor) -> Tensor:
        return -self.log_probabilities.gather(1, labels[:, None])[:, 0]


@contextmanager
def seeded(seed: int, device: torch.device | str = "cpu") -> Iterator[None]:
    """Seed the global generators behind initial weights and dropout, and then restore them."""
    cards = [device] if torch.device(device).type == "cuda" else []
    with torch.random.fork_rng(cards):
        torch.default_generator.manual_seed(seed)
        for card in cards:
            with torch.cuda.device(card):
                torch.cuda.manual_seed(seed)
        yield


def device_of(model: nn.Module) -> torch.device:
    return next(model.parameters(), torch.empty(0)).device


def as_batch(inputs: Tensor, device: torch.device) -> Tensor:
    batch = inputs.to(device).contiguous()
    return batch / 255 if batch.dtype == torch.uint8 else batch


def descent(
    model: nn.Module, count: int, epochs: int, optimiser: Optimiser, seed: int
) -> Callable[[Callable[[Tensor], Tensor]], float]:
    """Return a function that trains one of `epochs` epochs over `count` rows on each call.

    It takes a function from a batch of rows to their loss, and returns the epoch's mean loss.
    """
    # Batches are of even size, since batch normalisation fails on a last one of a single row.
    n_batches = max(1, min(math.ceil(count / optimiser.batch_size), count // 2))
    weights, rate = model.parameters(), optimiser.learning_rate
    stepper = (
        torch.optim.Adam(weights, rate, fused=True)
        if optimiser.momentum is None
        else torch.optim.SGD(weights, rate, optimiser.momentum, fused=True)
    )
    schedule = (
        LambdaLR(stepper, lambda step: 1 / max(1, step // n_batches))
        if optimiser.schedule == "inverse"
        else CosineAnnealingLR(stepper, max(1, epochs * n_batches))
    )
    generator = torch.Generator().manual_seed(seed)

    def epoch(loss_of: Callable[[Tensor], Tensor]) -> float:
        model.train()
        losses = []
        for rows in torch.randperm(count, generator=generator).tensor_split(n_batches):
            loss = loss_of(rows)
            stepper.zero_grad()
            loss.backward()
            stepper.step()
            if optimiser.schedule != "flat":
                schedule.step()
            losses.append(loss.detach())
        model.eval()
        if not math.isfinite(mean := float(torch.stack(losses).mean())):
            raise ValueError("training diverged; lower learning_rate, or scale the views down")
        return mean

    return epoch


def trainer(
    model: nn.Module,
    views: Views,
    epochs: int,
    optimiser: Optimiser,
    seed: int,
    after_epoch: Callable[[float], object] | None = None,
) -> Callable[[Tensor], None]:
    """Return a function that trains the next epoch, given each view's weight in the loss."""
    epoch, device = descent(model, len(views), epochs, optimiser, seed), device_of(model)

    def weighted_loss(rows: Tensor, weights: Tensor) -> Tensor:
        logits = model(as_batch(views.inputs[rows], device))
        losses = nn.functional.cross_entropy(
            logits, views.labels[rows].to(device), reduction="none"
        )
        return (losses * weights[rows].to(device)).mean()

    def train(weights: Tensor) -> None:
        loss = epoch(lambda rows: weighted_loss(rows, weights))
        if after_epoch is not None:
            after_epoch(loss)

    return train


@torch.no_grad()
def score(model: nn.Module, inputs: Tensor, batch_size: int = 256) -> Scores:
    """Return the model's log-probabilities and features for the inputs, on the CPU."""
    last: dict[str, Tensor] = {}
    hooks = [
        layer.register_forward_pre_hook(lambda _, read: last.update(read=read[0]))
        for layer in model.modules()
        if isinstance(layer, nn.Linear) and not isinstance(model, torch.jit.ScriptModule)
    ]
    model.eval()
    outputs, features = [], []
    try:
        for batch in inputs.split(batch_size):
            logits = _checked(model(as_batch(batch, device_of(model))), len(batch))
            read = last.get("read", logits)
            outputs.append(logits.float().log_softmax(dim=1).cpu())
            read = read if read.shape[:-1] == (len(batch),) else logits
            # A copy, since a transformer's head reads a slice that would keep every token alive.
            features.append(read.to("cpu", torch.float32, copy=True))
    finally:
        for hook in hooks:
            hook.remove()
    return Scores(torch.cat(outputs), torch.cat(features))


def _checked(logits: object, count: int) -> Tensor:
    if not isinstance(logits, Tensor) or logits.shape[:-1] != (count,) or logits.shape[1] < 2:
        found = tuple(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
        raise ValueError(
            f"the classifier must return logits of shape (views, classes), with at least two "
            f"classes; for {count} views it returned {found}"
        )
    if not logits.isfinite().all():
        raise ValueError("the classifier returned a logit that is not finite")
    return logits
