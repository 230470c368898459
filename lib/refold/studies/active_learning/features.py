"""Frozen features of a pretrained timm model, computed once and kept in the cache folder."""

import hashlib

import numpy as np
import torch
from filelock import FileLock

from refold.datasets import sources
from refold.datasets.cache import cached_array
from refold.datasets.images import ImageSet
from refold.studies.active_learning.config import HeadsConfig
from refold.studies.active_learning.inputs import resized
from refold.studies.shared.resnet import pretrained
from refold.trials.trial import Context

_VERSION = 1  # raise it when a change alters the features


def standardised(
    config: HeadsConfig, images: ImageSet, context: Context
) -> tuple[torch.Tensor, torch.Tensor]:
    """The training and test splits' features, scaled by the training split's moments."""
    features = torch.from_numpy(_stored(config, images, context))
    train, test = features.split([len(images.train.labels), len(images.test.labels)])
    spread, mean = torch.std_mean(train, dim=0)
    features.sub_(mean).div_(spread + spread.mean() / 100)
    return train.to(context.device), test.to(context.device)


def _stored(config: HeadsConfig, images: ImageSet, context: Context) -> np.ndarray:
    if context.cache_dir is None or config.backbone == "pixels":
        return _computed(config, images, context.device)
    data = sources.identity(config.sources(), context.data_dir)
    key = repr((_VERSION, config.dataset, data, config.backbone, config.image_size))
    path = context.cache_dir / f"features-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npy"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # other trials wait for the first
        return cached_array(path, lambda: _computed(config, images, context.device))


@torch.no_grad()
def _computed(config: HeadsConfig, images: ImageSet, device: str) -> np.ndarray:
    splits = [torch.from_numpy(split.pixels) for split in (images.train, images.test)]
    if config.backbone == "pixels":
        return torch.cat(splits).flatten(1).float().numpy()
    model = pretrained(config.backbone).eval().to(device, memory_format=torch.channels_last)
    mean, spread = (
        255 * torch.tensor(model.pretrained_cfg[name], device=device)[:, None, None]
        for name in ("mean", "std")
    )
    features = np.empty((sum(map(len, splits)), model.num_features), dtype=np.float32)
    done = 0
    for batch in (batch for split in splits for batch in split.split(128)):
        inputs = (resized(batch.to(device), config.image_size) - mean) / spread
        features[done : done + len(batch)] = model(inputs).cpu().numpy()
        done += len(batch)
    return features
