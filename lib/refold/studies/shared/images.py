"""The labelled image sets that several chapters read."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from refold.datasets import images, sources
from refold.datasets.images import ImageSet

Dataset = Literal["cifar100", "digits"]
SOURCES: dict[Dataset, tuple[str, ...]] = {
    "cifar100": ("cifar100_train", "cifar100_test"),
    "digits": (),
}


def load_images(dataset: Dataset, data_dir: Path | None) -> ImageSet:
    """Return the data set's training and test images."""
    if dataset == "digits":
        return images.digits()
    checksums = sources.identity(SOURCES[dataset], data_dir)
    return _cifar100(data_dir, tuple(checksums.items()))


@lru_cache(maxsize=1)
def _cifar100(data_dir: Path | None, checksums: tuple[tuple[str, str], ...]) -> ImageSet:
    """Decode the images once in each process, and again if the files change."""
    from refold.datasets import cifar100

    return cifar100.read(*sources.locate(tuple(dict(checksums)), data_dir).values())
