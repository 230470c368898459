"""The faster convolutions, against torch's own."""

import copy

import pytest
import torch

from refold.studies.shared.recoursenet.small_maps import speed_up_small_maps
from refold.studies.shared.resnet import resnet18


def n_weights(model):
    return sum(weights.numel() for weights in model.parameters())


@pytest.mark.parametrize("shape", [(3, 32, 32), (1, 16, 40), (3, 48, 48)])
@pytest.mark.parametrize("optimiser", [torch.optim.SGD, torch.optim.Adam])
def test_the_network_trains_as_the_plain_one_does(shape, optimiser):
    torch.manual_seed(0)
    plain = resnet18(shape[0], 4, width=4)
    fast = copy.deepcopy(plain)
    speed_up_small_maps(fast, shape)
    assert "_MatrixConvolution" in repr(fast)
    images, labels = torch.randn(8, *shape, dtype=torch.double), torch.arange(8) % 4
    for model in (plain.double(), fast.double()):
        stepper = optimiser(model.parameters(), 0.01)
        for _ in range(3):
            stepper.zero_grad()
            torch.nn.functional.cross_entropy(model(images), labels).backward()
            stepper.step()
    assert torch.allclose(plain.eval()(images), fast.eval()(images), atol=1e-6)


def test_only_the_weights_that_meet_no_pixel_are_left_out():
    model = resnet18(3, 10, width=64)
    before = n_weights(model)
    speed_up_small_maps(model, (3, 32, 32))
    # The last stage has one 3 x 3 kernel on four pixels, and three on a single pixel.
    assert before - n_weights(model) == 5 * 256 * 512 + 3 * 8 * 512 * 512
