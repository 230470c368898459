"""The classifiers of the recourse trials."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from refold.recourse.recoursenet.classifier import seeded
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.small_maps import speed_up_small_maps
from refold.studies.shared.resnet import convolution, resnet18


class _Centre(nn.Module):
    def forward(self, images: Tensor) -> Tensor:
        return (2 * images - 1).contiguous(memory_format=torch.channels_last)


def small(n_channels: int, n_classes: int, width: int) -> nn.Module:
    """Return a network of five convolutions, three of which halve the image."""
    plan = [(n_channels, width, 2), (width, 2 * width, 2), (2 * width, 2 * width, 1)]
    plan += [(2 * width, 4 * width, 2), (4 * width, 4 * width, 1)]
    return nn.Sequential(
        *(nn.Sequential(convolution(a, b, 3, step), nn.ReLU(inplace=True)) for a, b, step in plan),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(4 * width, n_classes),
    )


def classifier(
    config: RecourseConfig, shape: Sequence[int], n_classes: int, seed: int
) -> nn.Module:
    """Return an untrained classifier for views of `shape`: a vector's, or (channels, h, w)."""
    n_inputs = shape[0]
    with seeded(seed):
        if config.backbone:  # its features are standardised
            standardise = nn.BatchNorm1d(n_inputs, affine=False)
            return nn.Sequential(standardise, nn.Linear(n_inputs, n_classes))
        if config.network == "linear":
            return nn.Sequential(nn.Flatten(), nn.Linear(math.prod(shape), n_classes))
        body = {"small": small, "resnet18": resnet18}[config.network]
        model: Any = nn.Sequential(_Centre(), body(n_inputs, n_classes, config.width))
    if config.network == "resnet18":
        speed_up_small_maps(model, shape)
    return model.to(memory_format=torch.channels_last)
