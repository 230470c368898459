"""HAM10000's skin lesions, and digits, under nine settings of zoom, illumination and contrast."""

from collections.abc import Callable, Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from refold.datasets import archives
from refold.datasets.content import row_digest
from refold.datasets.recourse.collection import Objects, listed, numbered, require_listed
from refold.files import UserError
from refold.tables.columns import read_table

ZOOMS = (1.0, 1.5, 3.0)
ILLUMINATIONS = (1.0, 0.4, 1.6)
CONTRASTS = (1.0, 0.4, 2.0)
# A Latin square: each level of one component meets each level of another once.
LEVELS = np.array([(zoom, light, (zoom + light) % 3) for zoom in range(3) for light in range(3)])
DIAGNOSES = ("akiec", "bcc", "bkl", "df", "mel", "nv", "vasc")


def factors(setting: int, severity: float) -> tuple[float, float, float]:
    """The zoom, illumination and contrast of a setting."""
    zoom, light, contrast = LEVELS[setting]
    return (
        ZOOMS[zoom] ** severity,
        ILLUMINATIONS[light] ** severity,
        CONTRASTS[contrast] ** severity,
    )


def photographed(image: Image.Image, setting: int, size: int, severity: float = 1.0) -> np.ndarray:
    """(3, size, size) of uint8, from a square in the middle of the image."""
    zoom, light, contrast = factors(setting, severity)
    half, x, y = min(image.size) / zoom / 2, image.width / 2, image.height / 2
    box = (x - half, y - half, x + half, y + half)
    lit = np.asarray(image.resize((size, size), Image.Resampling.BILINEAR, box), dtype=np.float32)
    lit = (lit * light).clip(0, 255)
    view = lit.mean() + (lit - lit.mean()) * contrast
    return np.round(view.clip(0, 255)).astype(np.uint8).transpose(2, 0, 1)


def skin(
    files: list[Path], metadata: Path, wanted: frozenset[str], size: int, severity: float = 1.0
) -> Objects:
    """Each image is an object, and the images of one lesion are a group."""
    found, described = archives.named(files, wanted, ".jpg"), read_metadata(metadata)
    require_listed(found, wanted, files[0].parent)
    if lacking := [name for name in found if name not in described]:
        raise UserError(f"{metadata} has no row for the image {lacking[0]}")
    names = list(found)

    def image(k: int) -> Image.Image:
        return decoded(found[names[k]], names[k])

    lesions, diagnoses = zip(*(described[name] for name in names), strict=True)
    return _objects(image, diagnoses, lesions, size, severity)


def decoded(content: bytes, name: str) -> Image.Image:
    try:
        return Image.open(BytesIO(content)).convert("RGB")
    except OSError as error:
        raise UserError(f"the image {name} cannot be read: {error}") from None


def image_digests(images: Iterable[tuple[str, bytes]]) -> list[bytes]:
    """Return the digest of each image's name and pixels, given its name and its file's bytes."""
    return [row_digest(name, np.asarray(decoded(content, name))) for name, content in images]


def skin_content(files: list[Path]) -> list[bytes]:
    return image_digests(archives.named(files, listed("ham10000"), ".jpg").items())


def metadata_content(files: list[Path]) -> list[bytes]:
    """Return the digest of each listed image's lesion and diagnosis."""
    described = read_metadata(files[0])
    return [row_digest(name, *described[name]) for name in listed("ham10000") & described.keys()]


def read_metadata(path: Path) -> dict[str, tuple[str, str]]:
    """Each image's lesion and diagnosis."""
    table = read_table(path, ("image_id", "lesion_id", "dx"))
    images, lesions = (table.names(column).str.upper() for column in ("image_id", "lesion_id"))
    diagnoses = table.cells["dx"].str.lower()
    table.require(diagnoses.isin(DIAGNOSES), "dx", f"one of {', '.join(DIAGNOSES)}")
    table.require(~images.duplicated(), "image_id", "new: an earlier row has it too")
    agreed = diagnoses == diagnoses.groupby(lesions).transform("first")
    table.require(agreed, "dx", "the diagnosis that an earlier row gives this lesion")
    return dict(zip(images, zip(lesions, diagnoses, strict=True), strict=True))


def digits(size: int, severity: float = 1.0) -> Objects:
    """The 8 by 8 digits that come with scikit-learn."""
    from sklearn.datasets import load_digits

    source = load_digits()
    pixels = (source.images * 255 / 16).astype(np.uint8)
    return _objects(
        lambda k: Image.fromarray(pixels[k]).convert("RGB"),
        list(map(str, source.target)),
        list(map(str, range(len(pixels)))),
        size,
        severity,
    )


def drawn_lesion(size: int, severity: float = 1.0) -> Objects:
    """One made-up mottled patch on skin: a picture of the settings."""
    y, x = np.mgrid[-1:1:256j, -1:1:256j]
    angle = np.arctan2(y, x)
    edge = 0.5 + 0.06 * np.sin(3 * angle) + 0.04 * np.cos(5 * angle)
    mottling = gaussian_filter(np.random.default_rng(0).normal(size=x.shape), 3)
    pigment = expit(25 * (edge - np.hypot(x, y))) * (0.8 + 1.5 * mottling)
    pixels = np.array([225, 175, 155]) - pigment[..., None] * np.array([125, 120, 115])
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    return _objects(lambda _: image, ["drawing"], ["drawing"], size, severity)


def _objects(
    image: Callable[[int], Image.Image],
    class_of_each: Sequence[str],
    groups: Sequence[str],
    size: int,
    severity: float,
) -> Objects:
    def capture(k: int, settings: Sequence[int]) -> np.ndarray:
        original = image(k)
        return np.array([photographed(original, setting, size, severity) for setting in settings])

    labels, classes = numbered(class_of_each)
    names = tuple(", ".join(f"{x:.3g}" for x in factors(k, severity)) for k in range(len(LEVELS)))
    return Objects(labels, groups, classes, LEVELS, names, capture)
