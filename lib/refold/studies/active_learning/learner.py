"""An ensemble whose logits are summed before the cross-entropy, and its optimiser."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, SupportsFloat

import numpy as np
import torch
from torch import Tensor, nn

from refold.folding.inputs import Floats, Ints
from refold.studies.active_learning.config import HeadsConfig, ProtocolConfig, ViTConfig
from refold.studies.active_learning.inputs import augmented_batches, plain_batches
from refold.studies.active_learning.workload import passes_needed
from refold.studies.shared.features import resized

# Torch's 2**16 is meant to overflow and skip the first steps, and our first epochs have only a few.
_INITIAL_LOSS_SCALE = 2.0**12
_LARGEST_LOGIT = 1e30  # sums of larger ones may overflow float32
_Output = Callable[[nn.Module, Tensor], Tensor]  # what to compute from a member and its inputs


class Diverged(Exception):
    """A loss, a weight or a logit is no longer finite."""


@dataclass(frozen=True)
class Learner:
    members: nn.ModuleList
    optimiser: torch.optim.Optimizer
    precision: torch.dtype  # of the layers; the weights, the optimiser and the loss stay in float32
    scaler: torch.amp.GradScaler  # scales the loss under float16, and otherwise does nothing
    prepare: Callable[[Tensor], Tensor] = lambda examples: examples  # into a member's inputs
    augments: bool = False
    passes: int = 1  # a step adds up the gradients of so many parts of its batch
    scoring_batch: int = 1024

    def forward(self, inputs: Tensor, output: _Output = nn.Module.__call__) -> Tensor:
        """Return each member's logits, or its other `output`, as (members, images, values)."""
        is_half = self.precision != torch.float32
        with torch.autocast(inputs.device.type, self.precision if is_half else None, is_half):
            return torch.stack([output(member, inputs) for member in self.members]).float()

    def step(self, inputs: Tensor, labels: Tensor) -> Tensor:
        """Take one optimiser step on the batch, and return its mean loss.

        No layer mixes images or drops out, so `passes` changes only the rounding.
        """
        self.optimiser.zero_grad()
        losses = []
        for part, targets in zip(inputs.chunk(self.passes), labels.chunk(self.passes), strict=True):
            mean = nn.functional.cross_entropy(self.forward(part).sum(dim=0), targets)
            loss = mean * (len(targets) / len(labels))
            self.scaler.scale(loss).backward()
            losses.append(loss.detach())
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return torch.stack(losses).sum()

    def batches(
        self, examples: Tensor, labels: Ints, order: Ints, rng: np.random.Generator
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Yield the examples and labels of each row of `order`.

        No batch is copied from the host, so a GPU never waits for Python.
        """
        if self.augments:
            batches = augmented_batches(examples, order, rng)
        else:
            batches = plain_batches(examples, order)
        return zip(batches, torch.from_numpy(labels[order]).to(examples.device), strict=True)

    def logits(self, examples: Tensor) -> Floats:
        """Return each member's logits for the examples, as (members, images, classes)."""
        return self._evaluate(examples, nn.Module.__call__)

    def embeddings(self, examples: Tensor) -> Floats:
        """Return the input of each member's last linear layer, as (members, images, features)."""
        return self._evaluate(examples, _embedding)

    @torch.no_grad()
    def _evaluate(self, examples: Tensor, output: _Output) -> Floats:
        self.members.eval()
        batches = [
            self.forward(self.prepare(x), output) for x in examples.split(self.scoring_batch)
        ]
        self.members.train()
        outputs = torch.cat(batches, dim=1).cpu().numpy()
        if not (np.abs(outputs) < _LARGEST_LOGIT).all():
            raise Diverged
        return outputs

    def require_finite(self, losses: Iterable[SupportsFloat]) -> None:
        weights = torch.stack([tensor.isfinite().all() for tensor in self.members.parameters()])
        if not (weights.all() and all(map(math.isfinite, losses))):
            raise Diverged


def _embedding(member: Any, inputs: Tensor) -> Tensor:
    """Run a head or one of timm's ViTs on the inputs, and stop before its last linear layer."""
    if isinstance(member, nn.Sequential):
        return member[:-1](inputs)
    return member.forward_head(member.forward_features(inputs), pre_logits=True)


def learning_rate(config: ProtocolConfig, epoch: int) -> float:
    """Return the epoch's learning rate: a linear warm-up, then a cosine down to the least rate."""
    peak = round(config.warm_up * config.epochs)
    if epoch < peak:
        height = epoch / peak
    else:
        height = (1 + math.cos(math.pi * (epoch - peak) / max(config.epochs - 1 - peak, 1))) / 2
    return config.least_learning_rate + height * (config.learning_rate - config.least_learning_rate)


def precision_on(device: str) -> torch.dtype:
    """Return the type to compute in. Cards have bfloat16 from compute capability 8 (Ampere).

    `torch.cuda.is_bf16_supported()` will not do: it says yes to a card that only emulates it.
    """
    if not device.startswith("cuda"):
        return torch.float32
    return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16


def vit_member(config: ViTConfig, n_classes: int) -> nn.Module:
    """Return an untrained ViT, whose attention is torch's fused `scaled_dot_product_attention`."""
    import timm

    return timm.create_model(
        "vit_base_patch16_224",
        num_classes=n_classes,
        img_size=config.image_size,
        patch_size=config.patch,
        embed_dim=config.width,
        depth=config.depth,
        num_heads=config.heads,
        mlp_ratio=config.mlp_ratio,
        global_pool=config.pooling,
        class_token=config.pooling == "token",
    )


def vit_learner(config: ViTConfig, n_classes: int, seed: int, device: str) -> Learner:
    passes = 1
    if device.startswith("cuda"):
        card_bytes = torch.cuda.get_device_properties(device).total_memory
        passes = passes_needed(config, card_bytes)
    return replace(
        _learner(config, lambda: vit_member(config, n_classes), seed, device),
        prepare=lambda pixels: resized(pixels, config.image_size).sub_(127.5).div_(63.75),
        augments=config.augmentation == "crop_and_flip",
        passes=passes,
        scoring_batch=128,
    )


def heads_learner(
    config: HeadsConfig, n_features: int, n_classes: int, seed: int, device: str
) -> Learner:
    def member() -> nn.Module:
        return nn.Sequential(
            nn.Linear(n_features, config.hidden), nn.ReLU(), nn.Linear(config.hidden, n_classes)
        )

    return _learner(config, member, seed, device)


def _learner(
    config: ProtocolConfig, member: Callable[[], nn.Module], seed: int, device: str
) -> Learner:
    """Return a new ensemble. Its weights are drawn on the CPU, so every device starts alike."""
    torch.manual_seed(seed)
    members = nn.ModuleList(member() for _ in range(config.members)).to(device)
    optimiser = torch.optim.AdamW(members.parameters(), learning_rate(config, 0), fused=True)
    precision = precision_on(device)
    scaler = torch.amp.GradScaler(
        torch.device(device).type, _INITIAL_LOSS_SCALE, enabled=precision == torch.float16
    )
    return Learner(members, optimiser, precision, scaler)
