"""Frozen features, and the caches that keep them."""

import numpy as np
import pytest
import timm
import torch
from torch import nn

from emulated_card import emulated_card
from refold.datasets import images
from refold.recourse.views import Views
from refold.studies.shared import features
from refold.studies.shared.recoursenet import frozen
from refold.trials.trial import Context


def tiny_backbone():
    model = nn.Sequential(nn.Conv2d(3, 4, 8), nn.Flatten())
    model.num_features, model.pretrained_cfg = 4, {"mean": [0.5] * 3, "std": [0.25] * 3}
    return model


@pytest.mark.slow
def test_frozen_features_are_timms(tmp_path, monkeypatch):
    model = timm.create_model("resnet18.a1_in1k", num_classes=0).eval()  # untrained: no download
    monkeypatch.setattr(features, "pretrained", lambda name: model)
    features.standardised("digits", "resnet18.a1_in1k", 8, Context(cache_dir=tmp_path))
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])
    scaled = (torch.from_numpy(images.digits().train.pixels[:4]) / 255 - mean) / spread
    expected = model(scaled.permute(0, 3, 1, 2)).detach().numpy()
    assert np.load(*tmp_path.glob("*.npy"))[:4] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("module", [features, frozen])
def test_features_are_computed_once_on_each_device(module, tmp_path, monkeypatch):
    """Each load gives other weights, as each device gives other rounding."""
    monkeypatch.setattr(module, "pretrained", lambda name: tiny_backbone())
    zero = torch.zeros(1, dtype=torch.long)
    views = Views(torch.ones(1, 3, 8, 8, dtype=torch.uint8), zero, zero, zero, zero[None], 1)

    def computed_on(device):
        if module is frozen:
            return frozen.as_features(views, "tiny", device).inputs
        context = Context(device=device, cache_dir=tmp_path)
        return features.standardised("digits", "tiny", 8, context)[1].cpu()

    on_cpu = computed_on("cpu")
    with emulated_card() as card:
        on_card = computed_on(card)
        assert torch.equal(computed_on(card), on_card)
    assert torch.equal(computed_on("cpu"), on_cpu) and not torch.equal(on_card, on_cpu)
