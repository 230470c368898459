"""A frozen network, from timm or a user's own, and the features that it gives photos.

timm takes seconds to import, so it is loaded only where a network is made.
"""

import copy
import hashlib
import json
from collections.abc import Callable, MutableMapping
from contextlib import nullcontext
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError
from torch import Tensor, nn

from refold.files import UserError
from refold.recourse.devices import device_model
from refold.recourse.hub import downloading
from refold.recourse.photos.copies import FINGERPRINT_LENGTH
from refold.recourse.photos.images import PhotoStream
from refold.recourse.recoursenet.classifier import device_of, seeded

Cache = MutableMapping[str, np.ndarray]
Network = str | PathLike[str] | nn.Module  # a name of timm's, a timm folder, or a module

_LONGEST_ASPECT = 8


def fixed_size(name: str) -> int | None:
    """Return the one image size that a network takes, as a ViT does, or None if it takes any."""
    import timm

    # timm would fetch whatever a name with a prefix such as hf-hub: points to.
    if not isinstance(name, str) or ":" in name or not timm.is_model(name):
        raise ValueError(f"{name!r:.80} is not a network of timm's, such as resnet18.a1_in1k")
    try:
        config = timm.get_pretrained_cfg(name)
    except RuntimeError as error:
        raise ValueError(f"{name!r:.80} is not a network of timm's: {error}") from None
    return config.input_size[-1] if config and config.fixed_input_size else None


def create_network(name: str, pretrained: bool, n_classes: int, size: int | None) -> nn.Module:
    """Build one of timm's networks. With no classes, it returns its pooled features."""
    import timm

    is_resized = fixed_size(name) not in (None, size) and size is not None
    resized: dict[str, Any] = {"img_size": size} if is_resized else {}
    with downloading(f"the weights of {name}", "timm") if pretrained else nullcontext():
        try:
            return timm.create_model(name, pretrained=pretrained, num_classes=n_classes, **resized)
        except (AssertionError, TypeError) as error:
            raise UserError(f"{name} cannot be built for {size} px images: {error}") from None


def feature_network(network: Network, pretrained: bool, size: int | None) -> nn.Module:
    """Return a new module for `network`, without its classifier if it is one of timm's."""
    import timm

    if isinstance(network, nn.Module):
        module: Any = copy.deepcopy(network).float()
    elif isinstance(network, str) and (timm.is_model(network) or not Path(network).is_dir()):
        return create_network(network, pretrained, 0, size)
    elif isinstance(network, str | PathLike) and Path(network, "model.safetensors").is_file():
        try:  # timm prefers that file, so nothing is unpickled
            module = timm.create_model(f"local-dir:{Path(network)}", pretrained=True)
        except (OSError, LookupError, RuntimeError, SafetensorError, ValueError) as error:
            raise ValueError(f"timm cannot load the folder {network}: {error}") from None
    else:
        raise ValueError(
            f"network must be a name of timm's, a torch module, or a folder with timm's "
            f"config.json and model.safetensors, not {network!r:.200}"
        )
    if hasattr(module, "reset_classifier"):
        _remove_classifier(module)
    return module


def _remove_classifier(module: Any) -> None:
    """Make a timm network return its features, even if its `head` is no longer timm's.

    Such a head also does the pooling, so a sequential one is cut before its last linear layer. Any
    other stays whole, and its logits serve as the features.
    """
    try:
        module.reset_classifier(0)
    except AttributeError:
        if isinstance(module.head, nn.Sequential):
            linear = [k for k, layer in enumerate(module.head) if isinstance(layer, nn.Linear)]
            module.head = module.head[: max(linear, default=None)]


class Backbone(nn.Module):
    """A frozen network behind the resizing, cropping and scaling that it was published with."""

    mean: Tensor
    spread: Tensor

    def __init__(self, name: str, network: nn.Module, preprocessing: dict[str, Any]) -> None:
        from timm.data import create_transform

        super().__init__()
        self.name, self.preprocessing = name, preprocessing
        self.size: int = preprocessing["input_size"][-1]
        self.network = network.requires_grad_(False)
        for buffer, key in (("mean", "mean"), ("spread", "std")):
            values = 255 * torch.tensor(preprocessing[key])[:, None, None]
            self.register_buffer(buffer, values, persistent=False)
        self._resize_and_crop: Callable[[Image.Image], Tensor] = create_transform(
            **preprocessing, normalize=False
        )
        self.eval()

    @classmethod
    def create(
        cls,
        network: Network,
        pretrained: bool,
        size: int | None,
        preprocessing: dict[str, Any] | None = None,
    ) -> "Backbone":
        from timm.data import resolve_data_config

        module = feature_network(network, pretrained, size)
        published = getattr(module, "pretrained_cfg", {})
        name = published.get("architecture", type(module).__name__)
        name = network if isinstance(network, str) and network.startswith(f"{name}.") else name
        steps = resolve_data_config(model=module)
        if unknown := set(preprocessing or {}) - set(steps):
            raise ValueError(f"preprocessing has no {min(unknown)!r}; it has {', '.join(steps)}")
        steps |= preprocessing or {}
        if size is not None:
            steps["input_size"] = (3, size, size)
        return cls(name, module, steps)

    def is_standard(self) -> bool:
        """Return whether timm builds this network from its name, so a file needs only weights."""
        try:
            with seeded(0), torch.no_grad():
                rebuilt = create_network(self.name, False, 0, self.size).eval()
                rebuilt.load_state_dict(self.network.state_dict())
                probe = torch.randn(1, *self.preprocessing["input_size"])
                return torch.allclose(rebuilt(probe), copy.deepcopy(self.network).cpu()(probe))
        except (RuntimeError, ValueError):
            return False

    def forward(self, pixels: Tensor) -> Tensor:
        """Map (photos, 3, height, width) of uint8 to (photos, features)."""
        return self.network((pixels.float() - self.mean) / self.spread)

    def pixels(self, image: Image.Image) -> Tensor:
        """Return the network's input for one image, before scaling: (3, height, width) of uint8."""
        longest = _LONGEST_ASPECT * min(image.size)
        if max(image.size) > longest:  # a thin strip would be enlarged to gigabytes, then cropped
            left, top = (max(side - longest, 0) // 2 for side in image.size)
            image = image.crop((left, top, image.width - left, image.height - top))
        return self._resize_and_crop(image)

    def features(self, photos: PhotoStream, cache: Cache | None = None) -> tuple[Tensor, Tensor]:
        """Return each photo's features and each photo's fingerprint, on the CPU."""
        if cache is None:
            return photos.mapped(self.size, self.pixels, self._batch_features)
        maker = f"{self._identity}-{device_model(str(device_of(self)))}"
        keys = [f"{maker}-{photos.checksum(k, self.size)}" for k in range(len(photos))]
        if new := [k for k, key in enumerate(keys) if key not in cache]:
            rows = torch.hstack(self.features(photos.only(new))).numpy()
            cache.update(zip([keys[k] for k in new], rows, strict=True))
        rows = np.stack([cache[key] for key in keys])
        features, prints = torch.from_numpy(rows).tensor_split([-FINGERPRINT_LENGTH], dim=1)
        return features.contiguous(), prints.to(torch.int8)

    @torch.no_grad()
    def _batch_features(self, pixels: Tensor) -> Tensor:
        try:
            features = self(pixels.to(device_of(self)))
        except (AssertionError, RuntimeError) as error:  # timm asserts on an image's size
            raise ValueError(
                f"{self.name} fails on {self.size} px images; try another size or network: {error}"
            ) from None
        if not isinstance(features, Tensor) or features.ndim != 2 or not features.isfinite().all():
            raise ValueError(f"{self.name} does not give each photo one row of finite features")
        return features

    @cached_property
    def _identity(self) -> str:
        """Return a hash of the network, its weights and its preprocessing, for cache keys."""
        described = [repr(self.network), self.preprocessing, FINGERPRINT_LENGTH]
        digest = hashlib.sha256(json.dumps(described).encode())
        for weights in self.state_dict().values():
            digest.update(weights.cpu().contiguous().numpy())
        return digest.hexdigest()[:16]
