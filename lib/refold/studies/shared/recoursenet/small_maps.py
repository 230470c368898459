"""A faster form of the convolutions whose output is only a pixel or two wide.

ResNet-18's last stages are that small on images of 32 pixels. Most of their weights then only ever
meet the padding, and the CPU's convolution routine is slow on them. As matrix products without
those weights, they compute the same function and gradients in less than half the training time.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

_MOST_OUTPUT_PIXELS = 4


class _MatrixConvolution(nn.Module):
    """Stands for one convolution without a bias, on inputs of one height and width."""

    pixels: Tensor

    def __init__(self, layer: nn.Conv2d, input_size: torch.Size, output_size: torch.Size) -> None:
        super().__init__()
        # Number the pixels from 1, so that 0 is the padding, and see which each weight meets.
        numbered = torch.arange(1.0, input_size.numel() + 1).view(1, *input_size)
        padding = [int(side) for side in layer.padding]
        met = nn.functional.unfold(numbered, layer.kernel_size, 1, tuple(padding), layer.stride)
        is_used = met.any(dim=1)  # for each position in the kernel
        self.register_buffer("pixels", met[is_used].T.flatten().long())
        used = layer.weight.detach().flatten(2)[:, :, is_used]  # (outputs, inputs, positions)
        self.weight = nn.Parameter(used.permute(2, 1, 0).flatten(0, 1).contiguous())
        self.output_size = output_size

    def forward(self, maps: Tensor) -> Tensor:
        by_pixel = maps.permute(0, 2, 3, 1).flatten(1, 2)  # (images, pixels, channels)
        patches = nn.functional.pad(by_pixel, (0, 0, 1, 0)).index_select(1, self.pixels)
        outputs = patches.view(-1, len(self.weight)) @ self.weight
        return outputs.view(len(maps), *self.output_size, -1).permute(0, 3, 1, 2)


def speed_up_small_maps(model: nn.Module, shape: Sequence[int]) -> None:
    """Replace the model's convolutions that have tiny outputs on inputs of that shape.

    The model then takes inputs of that shape alone.
    """
    sizes: dict[nn.Module, tuple[torch.Size, torch.Size]] = {}

    def note_sizes(layer: nn.Module, inputs: tuple[Tensor], output: Tensor) -> None:
        sizes[layer] = inputs[0].shape[2:], output.shape[2:]

    layers = {name: one for name, one in model.named_modules() if isinstance(one, nn.Conv2d)}
    hooks = [layer.register_forward_hook(note_sizes) for layer in layers.values()]
    with torch.no_grad():
        model.eval()(torch.zeros(1, *shape))
    model.train()
    for hook in hooks:
        hook.remove()
    for name, layer in layers.items():
        input_size, output_size = sizes[layer]
        if output_size.numel() <= _MOST_OUTPUT_PIXELS:
            model.set_submodule(name, _MatrixConvolution(layer, input_size, output_size))
