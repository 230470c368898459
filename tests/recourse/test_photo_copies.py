"""Training photos are known again, and new ones are not, where objects differ in little."""

from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image, ImageDraw
from torch import nn

from refold import recourse
from refold.recourse import model_file

pytestmark = pytest.mark.filterwarnings("ignore:Retakes did not help", "error:.*trained on")
COLOURS = {"red": (200, 40, 40), "green": (40, 160, 40)}


def drawn(shape, colour, setting):
    corners = np.random.default_rng([shape, setting]).uniform(2, 62, 14)
    image = Image.new("RGB", (64, 64), "white")
    ImageDraw.Draw(image).polygon(corners.tolist(), tuple(colour))
    return image


def table_of(photo, objects):
    rows = [
        (photo(k, np.array(COLOURS[label]), setting), f"{label} {k}", label, setting)
        for k in objects
        for label in COLOURS
        for setting in range(3)
    ]
    return pd.DataFrame(rows, columns=["file", "object", "label", "setting"])


def one_shape(k, colour, setting):
    """All objects have one shape, and each has a shade of its own, next to the last one's."""
    return drawn(0, colour + k, setting)


def one_shape_with_grain(k, colour, setting):
    grain = np.random.default_rng([k, *colour, setting]).normal(0, 3, (64, 64, 3))
    return (np.asarray(drawn(0, colour, setting)) + grain).clip(0, 255).astype(np.uint8)


def each_shape_in_each_colour(k, colour, setting):
    return drawn(k, colour, setting)


def only_the_way_up(k, colour, setting):
    image = drawn(k, (0, 0, 0), setting)
    return image if colour[0] > 100 else image.transpose(Image.Transpose.FLIP_TOP_BOTTOM)


def fitted(table, folder):
    """The model goes through its file, which knows no object's name."""
    network = nn.Sequential(nn.AdaptiveAvgPool2d(2), nn.Flatten())
    recourse.fit_photos(table, network=network, size=16).save(folder / "model")
    return recourse.load(folder / "model", network=network)


@pytest.mark.parametrize(
    "photo", [one_shape, one_shape_with_grain, each_shape_in_each_colour, only_the_way_up]
)
def test_training_photos_are_refused_and_new_ones_are_not(photo, tmp_path):
    train, new = table_of(photo, range(0, 20, 2)), table_of(photo, range(1, 20, 2))
    model = fitted(train, tmp_path)
    assert model.validation.n_objects == model.evaluate(new).n_objects == 20
    with pytest.raises(ValueError, match="20 of these 20 objects have a photo that the model was"):
        model.evaluate(train)
    new.loc[0, ["file"]] = train.loc[0, ["file"]]
    with pytest.warns(UserWarning, match="1 of these 20 objects .* are left out"):
        model.evaluate(new)

    twice = pd.concat([train, train.assign(object="copy of " + train["object"])])
    assert fitted(twice, tmp_path).validation.n_objects == 20


def as_jpeg(image):
    file = BytesIO()
    image.transpose(Image.Transpose.FLIP_LEFT_RIGHT).resize((96, 96)).save(file, "JPEG", quality=90)
    return file.getvalue()


def test_a_shape_that_comes_in_each_colour_is_known_when_saved_again(tmp_path):
    train = table_of(each_shape_in_each_colour, range(10))
    model = fitted(train, tmp_path)
    with pytest.raises(ValueError, match="20 of these 20 objects"):
        model.evaluate(train.assign(file=list(map(as_jpeg, train["file"]))))
    darker = table_of(lambda k, colour, setting: drawn(k, colour // 3, setting), range(10))
    assert model.evaluate(darker).n_objects == 20


def test_a_common_photo_makes_an_object_a_copy_only_if_it_has_no_other(tmp_path):
    def with_an_empty_tray(k, colour, setting):
        return drawn(k, colour, 0) if setting == 0 else drawn(0, (0, 0, 0), setting)

    model = fitted(table_of(with_an_empty_tray, range(10)), tmp_path)
    assert model.evaluate(table_of(with_an_empty_tray, range(10, 20))).n_objects == 20

    all_alike = table_of(lambda k, colour, setting: drawn(0, colour, setting), range(10))
    with pytest.raises(ValueError, match="20 of these 20 objects"):
        fitted(all_alike, tmp_path).evaluate(all_alike)


def test_an_older_file_that_kept_no_fingerprint_says_so(tmp_path):
    """Release 0.2.0 kept none where all labels had the same outlines."""
    train = table_of(one_shape, range(4))
    network = fitted(train, tmp_path)._method.backbone.network
    header, groups = model_file.read(path := tmp_path / "model")
    model_file.write(path, header | {"trained_on": ""}, groups, model_file.PHOTOS_FORMAT)
    with pytest.warns(UserWarning, match="does not know its training photos"):
        recourse.load(path, network=network).evaluate(train)
