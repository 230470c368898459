"""CIFAR-100 from Parquet files in the layout of Hugging Face's uoft-cs/cifar100."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from refold.datasets.content import recorded_order, row_digest
from refold.datasets.images import ImageSet, LabelledImages
from refold.files import UserError

SIZE = 32
_NAMES = """
    apple aquarium_fish baby bear beaver bed bee beetle bicycle bottle bowl boy bridge bus
    butterfly camel can castle caterpillar cattle chair chimpanzee clock cloud cockroach couch
    crab crocodile cup dinosaur dolphin elephant flatfish forest fox girl hamster house kangaroo
    keyboard lamp lawn_mower leopard lion lizard lobster man maple_tree motorcycle mountain
    mouse mushroom oak_tree orange orchid otter palm_tree pear pickup_truck pine_tree plain
    plate poppy porcupine possum rabbit raccoon ray road rocket rose sea seal shark shrew skunk
    skyscraper snail snake spider squirrel streetcar sunflower sweet_pepper table tank telephone
    television tiger tractor train trout tulip turtle wardrobe whale willow_tree wolf woman worm
"""
CLASS_NAMES = tuple(name.replace("_", " ") for name in _NAMES.split())


def read(train_files: list[Path], test_files: list[Path], in_file_order: bool = False) -> ImageSet:
    """Return both splits, less the few training images that the test split holds too.

    The images come in the order of the recorded trials, unless `in_file_order`.
    """
    train, test = _split(train_files), _split(test_files)
    if not in_file_order:
        train, test = _ordered("cifar100_train", train), _ordered("cifar100_test", test)
    in_test = {image.tobytes() for image in test.pixels}
    kept = np.array([image.tobytes() not in in_test for image in train.pixels])
    train = LabelledImages(train.pixels[kept], train.labels[kept])
    for files, split in ((train_files, train), (test_files, test)):
        if absent := sorted(set(range(len(CLASS_NAMES))) - set(split.labels.tolist())):
            raise UserError(
                f"{files[0].name} and the rest of its split have no image of their own of class "
                f"{absent[0]} ({CLASS_NAMES[absent[0]]}); check that the download is whole"
            )
    return ImageSet(train, test, len(CLASS_NAMES))


def content(files: list[Path]) -> list[bytes]:
    """Return the digest of each image of a split, with its label."""
    return _digests(_split(files))


def _digests(split: LabelledImages) -> list[bytes]:
    return list(map(row_digest, split.pixels, split.labels))


def _ordered(source: str, split: LabelledImages) -> LabelledImages:
    order = recorded_order(source, _digests(split))
    return LabelledImages(split.pixels[order], split.labels[order])


def _split(files: list[Path]) -> LabelledImages:
    pixels, labels = zip(*map(read_file, files), strict=True)
    return LabelledImages(np.concatenate(pixels), np.concatenate(labels))


def read_file(path: Path) -> tuple[np.ndarray, np.ndarray]:
    from pyarrow import ArrowException, parquet  # here, since the class names need no reader

    try:
        table = parquet.read_table(path).flatten()
    except (ArrowException, OSError) as error:
        raise UserError(f"{path} is not a whole Parquet file: {error}") from None
    for column in ("img.bytes", "fine_label"):
        if column not in table.column_names:
            raise UserError(f"{path} has no column {column}; it has {table.column_names}")
    labels = table["fine_label"].to_pylist()
    pixels = np.empty((len(labels), SIZE, SIZE, 3), dtype=np.uint8)
    for row, encoded in enumerate(table["img.bytes"].to_pylist()):
        where = f"{path}, row {row + 1}"
        if labels[row] not in range(len(CLASS_NAMES)):
            raise UserError(f"{where}: fine_label must be from 0 to 99, not {labels[row]!r}")
        try:
            Image.open(BytesIO(encoded)).verify()  # its checksums, which decoding skips
            image = Image.open(BytesIO(encoded))
            if image.size != (SIZE, SIZE):
                raise UserError(f"{where}: the image must be 32 by 32 pixels, not {image.size}")
            pixels[row] = np.asarray(image.convert("RGB"))
        except (OSError, SyntaxError, TypeError) as error:
            raise UserError(f"{where}: the image cannot be read: {error}") from None
    return pixels, np.array(labels, dtype=np.int64)
