"""Photos as people have them, read as upright 8-bit RGB images or refused with the reason."""

import hashlib
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from io import BytesIO
from os import PathLike
from pathlib import Path

import numpy as np
import torch
from PIL import ExifTags, Image, JpegImagePlugin, UnidentifiedImageError
from torch import Tensor
from tqdm import tqdm

from refold.recourse.photos.copies import FINGERPRINT_LENGTH, fingerprint, is_blank

Photo = str | PathLike[str] | bytes | Image.Image | np.ndarray | Tensor

MOST_JPEG_PIXELS = 300_000_000  # Pillow's own limit, of 179 million, holds for the other formats
_LEAST_DECODED_SIDE = 512
_NEARLY_WHITE = 224
_PIXELS_IN_A_BATCH, _LARGEST_BATCH = 16 * 224**2, 64
_DECODING_ERRORS = (OSError, SyntaxError, ValueError, EOFError, IndexError, struct.error)
# By EXIF orientation. `ImageOps.exif_transpose` also rewrites every other tag, and fails on some.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class PhotoStream:
    """Many photos, read a batch at a time, so that memory does not grow with their number."""

    photos: Sequence[Photo]
    place: Callable[[int], str]  # from a photo's number to the start of a message about it
    progress: bool | None = False  # None shows a bar only in a terminal

    def __len__(self) -> int:
        return len(self.photos)

    def only(self, numbers: list[int]) -> "PhotoStream":
        photos = [self.photos[k] for k in numbers]
        return PhotoStream(photos, lambda k: self.place(numbers[k]), self.progress)

    def mapped(
        self,
        size: int,
        prepare: Callable[[Image.Image], Tensor],
        compute: Callable[[Tensor], Tensor],
    ) -> tuple[Tensor, Tensor]:
        """Run `prepare` on each image and `compute` on each batch, and return the results.

        The photos' fingerprints come second, with zeros for a blank photo. Both are on the CPU.
        """
        results, prints = (
            torch.empty(0),
            torch.empty(len(self), FINGERPRINT_LENGTH, dtype=torch.int8),
        )
        for rows in self._batches(size):
            prepared = []
            for k in rows:
                prepared.append(prepare(image := self._image(k, size)))
                prints[k] = fingerprint(image) * ~is_blank(prepared[-1][None])
            computed = compute(torch.stack(prepared)).cpu()
            if not len(results):
                results = computed.new_empty(len(self), *computed.shape[1:])
            results[rows] = computed
        return results, prints

    def checksum(self, k: int, size: int) -> str:
        """Return a hash that identifies photo `k`. A file is hashed without being decoded."""
        photo = self.photos[k]
        if isinstance(photo, str | PathLike):
            photo = Path(photo).read_bytes()
        elif not isinstance(photo, bytes):
            image = self._image(k, size)
            photo = str(image.size).encode() + image.tobytes()
        return hashlib.sha256(photo).hexdigest()

    def _batches(self, size: int) -> Iterator[list[int]]:
        """Yield the batches, which shrink as `size` grows so as to take about the same memory."""
        batch_size = min(max(_PIXELS_IN_A_BATCH // size**2, 1), _LARGEST_BATCH)
        hidden = None if self.progress is None else not self.progress
        with tqdm(None, "Reading photos", len(self), unit="photo", disable=hidden) as bar:
            for rows in torch.arange(len(self)).split(batch_size):
                yield rows.tolist()
                bar.update(len(rows))

    def _image(self, k: int, size: int) -> Image.Image:
        try:
            return read_photo(self.photos[k], size)
        except ValueError as error:
            raise ValueError(f"{self.place(k)}{error}") from None


def read_photo(photo: Photo, size: int) -> Image.Image:
    """Return a photo as an upright RGB image. A large JPEG is decoded only as `size` needs."""
    if isinstance(photo, np.ndarray | Tensor):
        return _as_rgb(_from_array(photo))
    if not isinstance(photo, str | PathLike | bytes | Image.Image):
        raise ValueError(
            f"a photo must be a path, a file's bytes, a PIL image or an array, not {photo!r:.60}"
        )
    try:
        if isinstance(photo, Image.Image):
            return _as_rgb(photo)
        data = photo if isinstance(photo, bytes) else Path(photo).read_bytes()
        return _as_rgb(_opened(data, size))
    except UnidentifiedImageError:
        fault = "it is not an image of a known format"
        if not find_spec("pillow_heif"):
            fault += "; for HEIC, run `pip install pillow-heif`"
    except Image.DecompressionBombError:
        fault = "it has too many pixels to decode; reduce it, or save it as a JPEG"
    except _DECODING_ERRORS as error:
        fault = getattr(error, "strerror", None) or str(error)
    name = photo if isinstance(photo, str | PathLike) else getattr(photo, "filename", "")
    raise ValueError(f"{name or 'the photo'} cannot be read: {fault}")


def _opened(data: bytes, size: int) -> Image.Image:
    try:  # `Image.open` would refuse a large JPEG for its full size, which is never decoded
        image = JpegImagePlugin.JpegImageFile(BytesIO(data))
    except SyntaxError:
        if find_spec("pillow_heif"):
            from pillow_heif import register_heif_opener

            register_heif_opener()
        Image.open(BytesIO(data)).verify()  # decoding alone does not compare a PNG's checksums
        return Image.open(BytesIO(data))
    if image.width * image.height > MOST_JPEG_PIXELS:
        raise ValueError(f"it has more than {MOST_JPEG_PIXELS // 10**6} megapixels; reduce it")
    side = max(2 * size, _LEAST_DECODED_SIDE)
    image.draft(None, (side, side))
    return image


def _from_array(photo: np.ndarray | Tensor) -> Image.Image:
    pixels = np.asarray(photo.detach().cpu() if isinstance(photo, Tensor) else photo)
    shape, channels = pixels.shape, (1, 3, 4)
    if pixels.ndim == 3 and shape[2] not in channels and shape[0] in channels:
        pixels = pixels.transpose(1, 2, 0)
    if not pixels.size or not (
        pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in channels)
    ):
        raise ValueError(
            f"a photo's array must be (height, width), or have 1, 3 or 4 channels first or last, "
            f"not the shape {shape}"
        )
    if pixels.dtype == np.uint16:
        pixels = _require_full_range((pixels >> 8).astype(np.uint8))
    white = {"f": 1, "b": 1, "i": 255, "u": 255}.get(pixels.dtype.kind)
    if white is None or not 0 <= pixels.min() <= pixels.max() <= white:
        raise ValueError(
            f"a photo's array must hold integers from 0 to 255, or floats from 0 to 1; this one, "
            f"of {pixels.dtype}, does not. Pass the pixels before any normalisation"
        )
    pixels = (pixels * 255.0).round() if white == 1 else pixels
    grey = pixels.ndim == 3 and pixels.shape[2] == 1
    return Image.fromarray((pixels[..., 0] if grey else pixels).astype(np.uint8))


def _as_rgb(image: Image.Image) -> Image.Image:
    # Pillow keeps the high byte of 16-bit colour, and only the decoder's arguments tell of it.
    deep_colour = any(re.search(";16[BLN]", str(tile[3])) for tile in getattr(image, "tile", ()))
    image.load()
    if (turn := _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))) is not None:
        image = image.transpose(turn)
    if not image.width or not image.height:
        raise ValueError("it has no pixels")
    if image.mode.startswith(("I", "F")):  # converting these would clip them to white
        pixels = np.asarray(image)
        if image.mode == "F" or not 0 <= pixels.min() <= pixels.max() < 2**16:
            raise ValueError("it has more than 16 bits a channel; save it with 8")
        image = Image.fromarray(_require_full_range((pixels >> 8).astype(np.uint8)))
    elif deep_colour:
        _require_full_range(np.asarray(image.convert("RGB")))
    return _flattened(image) if image.has_transparency_data else image.convert("RGB")


def _require_full_range(high_bytes: np.ndarray) -> np.ndarray:
    """Refuse dark 16-bit pixels: cameras store 10 to 14 bits in 16 without saying so."""
    if high_bytes.max() < 64:
        raise ValueError(
            "it has more than 8 bits a channel but uses only the darkest quarter of 16, so its "
            "white is unknown; save it with 8"
        )
    return high_bytes


def _flattened(image: Image.Image) -> Image.Image:
    """Return a transparent image on white, or on black if it would vanish on white."""
    image = image.convert("RGBA")
    if image.getchannel("A").getbbox() is None:
        raise ValueError("it is wholly transparent")

    def on(colour: str) -> Image.Image:
        return Image.alpha_composite(Image.new("RGBA", image.size, colour), image).convert("RGB")

    on_white = on("white")
    return on_white if np.asarray(on_white).min() < _NEARLY_WHITE else on("black")
