"""Views as the features of a frozen pretrained network."""

import hashlib
from dataclasses import replace
from functools import cache

import torch
from torch import Tensor, nn

from refold.recourse.recoursenet.classifier import as_batch
from refold.recourse.views import Views
from refold.studies.shared.resnet import pretrained

_BATCH = 128


class ImageNetFeatures(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.body = pretrained(name)

    def forward(self, images: Tensor) -> Tensor:
        mean, spread = (
            images.new_tensor(self.body.pretrained_cfg[moment])[:, None, None]
            for moment in ("mean", "std")
        )
        return self.body((images - mean) / spread)  # a grey image spreads over the three colours


@cache
def _known_features(backbone: str, device: str) -> dict[bytes, Tensor]:
    """Return the features that this process has computed on that device, by the hash of each
    view's pixels. Seeds share most of their views."""
    return {}


@torch.no_grad()
def as_features(views: Views, backbone: str | None, device: str) -> Views:
    """Return the views with a frozen backbone's features as inputs, or unchanged without one."""
    if backbone is None:
        return views
    known = _known_features(backbone, device)
    keys = [hashlib.sha256(view.tobytes()).digest() for view in views.inputs.numpy()]
    if new := [row for row, key in enumerate(keys) if key not in known]:
        model = ImageNetFeatures(backbone).eval().to(device)
        for rows in torch.tensor(new).split(_BATCH):
            images = as_batch(views.inputs[rows], torch.device(device))
            features = model(images.contiguous(memory_format=torch.channels_last)).cpu()
            known.update(zip((keys[row] for row in rows), features, strict=True))
    return replace(views, inputs=torch.stack([known[key] for key in keys]))
