"""Frozen features of a pretrained timm model, computed once and kept in the cache folder."""

import hashlib

import numpy as np
import torch
from filelock import FileLock
from torch import Tensor, nn

from refold.datasets import sources
from refold.datasets.cache import cached_array
from refold.datasets.images import ImageSet
from refold.recourse.devices import device_model
from refold.studies.shared.images import SOURCES, Dataset, load_images
from refold.studies.shared.resnet import pretrained
from refold.trials.trial import Context

_VERSION = 1  # raise it when a change alters the features


def standardised(
    dataset: Dataset, backbone: str, image_size: int, context: Context
) -> tuple[Tensor, Tensor]:
    """Return the training and test splits' features, scaled by the training split's moments.

    `backbone` is a timm model's name, or "pixels" for the images themselves.
    """
    images = load_images(dataset, context)
    if context.cache_dir is None or backbone == "pixels":
        array = _computed(images, backbone, image_size, context.device)
    else:
        checksums = sources.file_checksums if context.data_in_file_order else sources.identity
        data = checksums(SOURCES[dataset], context.data_dir)
        key = repr((_VERSION, dataset, data, backbone, image_size, device_model(context.device)))
        path = context.cache_dir / f"features-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):  # other trials wait for the first
            array = cached_array(
                path, lambda: _computed(images, backbone, image_size, context.device)
            )
    features = torch.from_numpy(array)
    train, test = features.split([len(images.train.labels), len(images.test.labels)])
    spread, mean = torch.std_mean(train, dim=0)
    features.sub_(mean).div_(spread + spread.mean() / 100)
    return train.to(context.device), test.to(context.device)


def resized(pixels: Tensor, size: int) -> Tensor:
    """Convert (images, height, width, 3) bytes to (images, 3, size, size) channels-last floats."""
    images = pixels.permute(0, 3, 1, 2).float()
    if images.shape[-1] == size:
        return images
    return nn.functional.interpolate(images, size, mode="bilinear")


@torch.no_grad()
def _computed(images: ImageSet, backbone: str, image_size: int, device: str) -> np.ndarray:
    splits = [torch.from_numpy(split.pixels) for split in (images.train, images.test)]
    if backbone == "pixels":
        return torch.cat(splits).flatten(1).float().numpy()
    model = pretrained(backbone).eval().to(device, memory_format=torch.channels_last)
    mean, spread = (
        255 * torch.tensor(model.pretrained_cfg[name], device=device)[:, None, None]
        for name in ("mean", "std")
    )
    features = np.empty((sum(map(len, splits)), model.num_features), dtype=np.float32)
    done = 0
    for batch in (batch for split in splits for batch in split.split(128)):
        inputs = (resized(batch.to(device), image_size) - mean) / spread
        features[done : done + len(batch)] = model(inputs).cpu().numpy()
        done += len(batch)
    return features
