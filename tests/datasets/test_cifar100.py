import numpy as np
import pytest

from cifar_files import PIXELS, png, write
from refold.datasets import cifar100, sources
from refold.files import UserError


def test_shards_are_read_losslessly_less_the_images_in_both_splits(tmp_path):
    train, test = PIXELS
    shards = [write(tmp_path / "a", train), write(tmp_path / "b", test[[7]], [3])]
    images = cifar100.read(shards, [write(tmp_path / "test", test)], in_file_order=True)
    assert np.array_equal(images.train.pixels, train) and np.array_equal(images.test.pixels, test)
    assert images.train.labels.tolist() == list(range(100))


def test_rows_and_shards_do_not_matter_but_one_pixel_or_label_does(tmp_path):
    def identity_and_images(name, *shards):
        (folder := tmp_path / name / "cifar100").mkdir(parents=True)
        paths = [write(folder / f"train-{k}.parquet", *shard) for k, shard in enumerate(shards)]
        train = cifar100.read(paths, [write(tmp_path / "test", PIXELS[1])]).train
        identity = sources.identity(["cifar100_train"], folder.parent)
        return identity, train.pixels.tobytes(), train.labels.tolist()

    pixels, labels, order = PIXELS[0], np.arange(100), np.random.default_rng(0).permutation(100)
    plain = identity_and_images("plain", (pixels, labels))
    halves = [(pixels[rows], labels[rows]) for rows in np.split(order, 2)]
    assert identity_and_images("shuffled", *halves) == plain
    changed = pixels.copy()
    changed[5, 6, 7, 1] ^= 1
    assert identity_and_images("pixel", (changed, labels))[0] != plain[0]
    assert identity_and_images("labels", (pixels, [1, 0, *labels[2:]]))[0] != plain[0]


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"label_column": "label"}, "no column fine_label"),
        ({"labels": range(1, 101)}, "row 100: fine_label must be from 0 to 99, not 100"),
        ({"labels": [None, *range(1, 100)]}, "row 1: fine_label must be"),
        ({"labels": [1, *range(1, 100)]}, r"class 0 \(apple\)"),
        ({"first": b"not an image"}, "row 1: the image cannot be read"),
        ({"first": png(PIXELS[0, 0])[:200]}, "row 1: the image cannot be read"),
        ({"first": png(PIXELS[0, 0, :8])}, "32 by 32"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(tmp_path, fault, message):
    train, test = write(tmp_path / "train", PIXELS[0], **fault), write(tmp_path / "t", PIXELS[1])
    with pytest.raises(UserError, match=message):
        cifar100.read([train], [test])


def test_a_cut_download_is_refused(tmp_path):
    path = write(tmp_path / "train", PIXELS[0])
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(UserError, match="not a whole Parquet file"):
        cifar100.read([path], [path])


@pytest.mark.slow
def test_the_real_files_have_the_published_counts_and_mean(real_data):
    images = cifar100.read(*sources.locate(("cifar100_train", "cifar100_test"), real_data).values())
    assert set(np.bincount(images.test.labels)) == {100} and len(images.train.labels) == 49_990
    mean = images.train.pixels.mean(axis=(0, 1, 2)) / 255
    assert mean == pytest.approx([0.5071, 0.4865, 0.4409], abs=2e-4)
