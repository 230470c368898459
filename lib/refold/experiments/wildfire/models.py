"""The two models that the paper names: ResNet-18 (appendix B.1) and a UNet (section 5.1)."""

from itertools import pairwise

import torch
from torch import Tensor, nn


def _convolution(n_in: int, n_out: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(n_in, n_out, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(n_out)
    )


def _halving_projection(n_in: int, n_out: int) -> nn.Sequential:
    """A 1 x 1 convolution of stride 2, as two steps. On few channels, oneDNN's own strided one
    gives wrong gradients or crashes: https://github.com/uxlfoundation/oneDNN/issues/6035"""
    return nn.Sequential(nn.AvgPool2d(1, stride=2), _convolution(n_in, n_out, 1))


class _Residual(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        stride = 1 if n_in == n_out else 2
        self.body = nn.Sequential(
            _convolution(n_in, n_out, 3, stride), nn.ReLU(inplace=True), _convolution(n_out, n_out)
        )
        self.shortcut = nn.Identity() if n_in == n_out else _halving_projection(n_in, n_out)

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.shortcut(x)).relu()


def resnet18(n_channels: int, n_outputs: int, width: int) -> nn.Module:
    """The standard network at width 64. timm's cannot narrow its stem, which dominates on a CPU."""
    widths = [width] + [width * 2**stage for stage in range(4) for _ in range(2)]
    return nn.Sequential(
        _convolution(n_channels, width, 7, 2),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, 2, 1),
        *(_Residual(n_in, n_out) for n_in, n_out in pairwise(widths)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(widths[-1], n_outputs),
    )


def _stage(n_in: int, n_out: int) -> nn.Sequential:
    return nn.Sequential(
        _convolution(n_in, n_out),
        nn.ReLU(inplace=True),
        _convolution(n_out, n_out),
        nn.ReLU(inplace=True),
    )


class UNet(nn.Module):
    """Scores every cell. A set's probability is the sum of its cells'.

    Without `labels` it is a policy, and averages one score for each action over the map.
    """

    def __init__(self, n_channels: int, n_outputs: int, width: int, labels: Tensor | None) -> None:
        super().__init__()
        widths = [width * 2**level for level in range(4)]
        self.down = nn.ModuleList(_stage(*pair) for pair in pairwise([n_channels, *widths]))
        self.up = nn.ModuleList(_stage(3 * narrow, narrow) for narrow in widths[-2::-1])
        self.head = nn.Conv2d(width, n_outputs if labels is None else 1, 1)
        self.n_outputs = n_outputs
        self.labels: Tensor | None
        self.register_buffer("labels", labels)

    def forward(self, x: Tensor) -> Tensor:
        skips: list[Tensor] = []
        for stage in self.down:
            x = stage(nn.functional.max_pool2d(x, 2) if skips else x)
            skips.append(x)
        for stage, skip in zip(self.up, skips[-2::-1], strict=True):
            x = stage(torch.cat((nn.functional.interpolate(x, scale_factor=2), skip), dim=1))
        scores = self.head(x).flatten(2)  # (batch, outputs or 1, cells)
        if self.labels is None:
            return scores.mean(dim=2)
        cells, sets = scores[:, 0], self.labels.expand(len(x), -1)
        empty = cells.new_zeros(len(x), self.n_outputs)
        peak = empty.scatter_reduce(1, sets, cells.detach(), "amax", include_self=False)
        return empty.scatter_add(1, sets, (cells - peak.gather(1, sets)).exp()).log() + peak
