"""The labelled image sets that several chapters read."""

from functools import lru_cache
from pathlib import Path
from typing import Literal

from refold.datasets import images, sources
from refold.datasets.images import ImageSet
from refold.trials.trial import Context

Dataset = Literal["cifar100", "digits"]
SOURCES: dict[Dataset, tuple[str, ...]] = {
    "cifar100": ("cifar100_train", "cifar100_test"),
    "digits": (),
}


def load_images(dataset: Dataset, context: Context) -> ImageSet:
    """Return the data set's training and test images."""
    if dataset == "digits":
        return images.digits()
    checksums = sources.file_checksums(SOURCES[dataset], context.data_dir)
    return _cifar100(context.data_dir, context.data_in_file_order, tuple(checksums.values()))


@lru_cache(maxsize=1)
def _cifar100(data_dir: Path | None, in_file_order: bool, checksums: tuple) -> ImageSet:
    """Decode the images once in each process, and again if the files change."""
    from refold.datasets import cifar100

    train, test = sources.locate(SOURCES["cifar100"], data_dir).values()
    return cifar100.read(train, test, in_file_order)
