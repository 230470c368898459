"""ResNet-18: from scratch at any width, or pretrained."""

import hashlib
from itertools import pairwise
from typing import Any

from torch import Tensor, nn

from refold.files import UserError
from refold.recourse.hub import downloading

# A trial's key holds only the network's name, so the name must always mean these weights.
_CHECKSUMS = {
    "resnet18.a1_in1k": "6f4d5c791e4e1c027a43727a60f21c3f",
    "resnet50.a1_in1k": "46522d215e55e7c08d6fdf02677069c1",
}


def convolution(n_in: int, n_out: int, kernel: int = 3, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(n_in, n_out, kernel, stride, kernel // 2, bias=False), nn.BatchNorm2d(n_out)
    )


def _halving_projection(n_in: int, n_out: int) -> nn.Sequential:
    """Return a 1 x 1 convolution of stride 2, built as two steps.

    On few channels, oneDNN's own strided one gives wrong gradients or crashes:
    https://github.com/uxlfoundation/oneDNN/issues/6035
    """
    return nn.Sequential(nn.AvgPool2d(1, stride=2), convolution(n_in, n_out, 1))


class _Residual(nn.Module):
    def __init__(self, n_in: int, n_out: int) -> None:
        super().__init__()
        stride = 1 if n_in == n_out else 2
        self.body = nn.Sequential(
            convolution(n_in, n_out, 3, stride), nn.ReLU(inplace=True), convolution(n_out, n_out)
        )
        self.shortcut = nn.Identity() if n_in == n_out else _halving_projection(n_in, n_out)

    def forward(self, x: Tensor) -> Tensor:
        return (self.body(x) + self.shortcut(x)).relu()


def resnet18(n_channels: int, n_outputs: int, width: int) -> nn.Module:
    """Return a ResNet-18 of any width, where 64 is the standard one.

    timm's version cannot narrow its stem, which dominates the time on a CPU.
    """
    widths = [width] + [width * 2**stage for stage in range(4) for _ in range(2)]
    return nn.Sequential(
        convolution(n_channels, width, 7, 2),
        nn.ReLU(inplace=True),
        nn.MaxPool2d(3, 2, 1),
        *(_Residual(n_in, n_out) for n_in, n_out in pairwise(widths)),
        nn.AdaptiveAvgPool2d(1),
        nn.Flatten(),
        nn.Linear(widths[-1], n_outputs),
    )


def pretrained(pinned_name: str) -> Any:
    """Return timm's network without its classifier. Name an unlisted one as NAME@CHECKSUM."""
    import timm

    name, _, expected = pinned_name.partition("@")
    with downloading(f"the weights of {name}", f"timm/{name}"):
        network = timm.create_model(name, pretrained=True, num_classes=0)
    digest = hashlib.sha256()
    for _, weights in sorted(network.state_dict().items()):
        digest.update(weights.numpy().tobytes())
    if (found := digest.hexdigest()[:32]) != (expected or _CHECKSUMS.get(name)):
        raise UserError(
            f"the downloaded weights of timm/{name} are not those that {pinned_name!r} is pinned "
            f"to; to run with them, under other keys, name the network {name}@{found}"
        )
    return network
