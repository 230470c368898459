"""Recognise a photo by its content, so that a renamed copy is never tested as a new one.

A fingerprint has three parts, and two photos are compared in three ways:

1. By outline: the signs of the 16 x 16 lowest frequencies of the photo in grey. Saving it again,
   resizing, mirroring or a quarter turn changes few of them. A crop changes many. No one distance
   suits both textures and apples on a plain ground, so each photo has a radius: a copy is much
   nearer to it than is any photo of another label.
2. By outline and mean colour together, for one shape that comes in a different colour under each
   label. A copy is then much nearer than is any other object of the same label or colour.
3. By a hash of the pixels, which still knows an exact copy where all objects look alike.

Two plain cups may look alike from one side, so an object is a copy only if half of its photos lie
within a radius, or if one of them is identical to a distinctive photo.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from PIL import Image
from scipy import fft, sparse
from torch import Tensor
from torch.nn.functional import pad

from refold.tables.photos import PhotoTable

_SIDE, _FREQUENCIES = 32, 16
_SIGNS, _COLOURS, _HASH_BYTES = _FREQUENCIES**2, 3, 8
FINGERPRINT_LENGTH = _SIGNS + _COLOURS + _HASH_BYTES
_OUTLINE, _COLOURED_OUTLINE, _PIXELS = _WAYS = range(3)
_UNRELATED = _SIGNS // 2  # the number of signs in which two random outlines differ
_RADIUS = 0.25  # times the distance to the nearest photo that must not count as a copy
_WIDE_RADIUS = 8  # signs
_NO_RADIUS = -1
_SAME_COLOUR = 3  # levels of 255, in each channel
_ENOUGH = 0.499  # the share of an object's photos, less rounding
_BLANK_RANGE = 16  # grey levels
_COMPARED_AT_ONCE = 64  # photos, each with all the others
_WITH_COLOUR = "colour:"  # starts the stored text, except in older files


def is_blank(pixels: Tensor) -> Tensor:
    """Return whether each of (photos, 3, height, width) is all black, white or one grey."""
    values = pixels.flatten(1).float()
    return values.amax(dim=1) - values.amin(dim=1) < _BLANK_RANGE


def fingerprint(image: Image.Image) -> Tensor:
    """Describe an RGB image in int8: its outline as 1 and -1, its mean colour, and its hash."""
    small = image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    waves = fft.dctn(np.asarray(small))[:_FREQUENCIES, :_FREQUENCIES]
    # Turn and mirror it, so that it brightens most to the left, and next most upward.
    waves = waves.T if abs(waves[1, 0]) > abs(waves[0, 1]) else waves
    signs, odd = np.where(waves < 0, -1, 1), np.arange(_FREQUENCIES) % 2
    signs = signs * signs[0, 1] ** odd * signs[1, 0] ** odd[:, None]
    colour = np.asarray(image.reduce(image.size), int).ravel() - 128
    hashed = np.frombuffer(hashlib.sha256(image.tobytes()).digest(), np.int8, _HASH_BYTES)
    return torch.from_numpy(np.concatenate((signs.ravel(), colour, hashed)).astype(np.int8))


@dataclass(frozen=True)
class KnownPhotos:
    """What a model keeps of its training photos."""

    prints: Tensor  # (photos, FINGERPRINT_LENGTH)
    radii: Tensor  # (ways, photos): the greatest distance of a copy, in each way of comparing

    def copied_objects(self, prints: Tensor, objects: Tensor) -> Tensor:
        """Return the numbers of those `objects` that are copies of known ones.

        An object with no photo but exact copies is one too, however common those photos are.
        """
        evidence, is_exact = torch.empty(len(prints)), torch.empty(len(prints), dtype=torch.bool)
        for rows, distances in _distances(prints, self.prints):
            weights = _weights(distances, self.radii[:, None], objects, rows).amax(dim=0)
            evidence[rows] = pad(weights, (0, 1)).amax(dim=1)
            is_exact[rows] = (distances[_PIXELS] == 0).any(dim=1)
        shown = prints.any(dim=1)  # those that are not blank
        n_exact, n_new = (objects.bincount(shown & which) for which in (is_exact, ~is_exact))
        is_copy = (objects.bincount(evidence) >= _ENOUGH) | ((n_exact > 0) & (n_new == 0))
        return is_copy.nonzero()[:, 0]

    def as_text(self) -> str:
        """Return the text for a model's file, sorted so as to keep nothing of the rows' order."""
        signs = np.packbits(self.prints[:, :_SIGNS].numpy() > 0, axis=1).view(np.int8)
        rows = np.column_stack((signs, self.radii.T, self.prints[:, _SIGNS:]))
        return _WITH_COLOUR + np.unique(rows, axis=0).tobytes().hex()

    @classmethod
    def from_text(cls, text: str | None) -> "KnownPhotos | None":
        """Read what `as_text` wrote, or return None if the file knows no photo."""
        if not text:
            return None
        stored = np.frombuffer(bytes.fromhex(text.removeprefix(_WITH_COLOUR)), np.int8)
        packed, added = _SIGNS // 8, len(_WAYS) - 1 + _COLOURS + _HASH_BYTES
        if text.startswith(_WITH_COLOUR):
            rows = stored.reshape(-1, packed + 1 + added)
        else:  # an older file has only each outline and its radius
            rows = stored.reshape(-1, packed + 1)
            rows = np.pad(rows, ((0, 0), (0, added)), constant_values=_NO_RADIUS)
        bits, radii, rest = np.split(rows, [packed, packed + len(_WAYS)], axis=1)
        signs = 2 * np.unpackbits(bits.view(np.uint8), axis=1).astype(np.int8) - 1
        return cls(torch.tensor(np.hstack((signs, rest))), torch.tensor(radii.T))


def distinct_objects(table: PhotoTable, prints: Tensor) -> tuple[Tensor, KnownPhotos]:
    """Number each photo's object, where those that share a photo are one, and find the radii.

    A photo is not distinctive, has no radius and joins nothing, if it is blank (its fingerprint is
    then zeros), or if another label or most objects of its own have it too, as with an empty tray.
    """
    cells = table.text.cells
    objects, labels = (torch.tensor(cells[c].factorize(sort=True)[0]) for c in ("object", "label"))
    n_objects, shown = int(objects.max()) + 1, prints.any(dim=1)
    label_of = torch.zeros(n_objects, dtype=torch.long).scatter(0, objects, labels)
    most_objects = (label_of.bincount() // 2).clamp(min=3)[labels]
    radii, links = torch.empty(len(_WAYS), len(prints), dtype=torch.int8), []
    for rows, distances in _distances(prints, prints):
        radius = _radii(distances, labels[rows, None] != labels, objects[rows, None] != objects)
        weights = _weights(distances, radius[..., None], objects, rows)
        by_object = weights.new_zeros(len(_WAYS), len(rows), n_objects)
        by_object.scatter_reduce_(2, objects.expand_as(weights), weights, "amax")
        is_rare = by_object.count_nonzero(dim=2) <= most_objects[rows]
        distinctive = shown[rows] & is_rare & (radius >= 1)  # else others match it by chance
        radii[:, rows] = radius.where(distinctive, _NO_RADIUS).to(torch.int8)
        by_object = (by_object * distinctive[..., None]).amax(dim=0)
        row, other = by_object.nonzero().T
        links.append((by_object[row, other], objects[rows][row], other))
    evidence, *ends = (torch.cat(part).numpy() for part in zip(*links, strict=True))
    graph = sparse.csr_array((evidence, ends), (n_objects, n_objects)) >= _ENOUGH  # summed by pair
    joined = torch.tensor(sparse.csgraph.connected_components(graph, directed=False)[1]).long()
    return joined[objects], KnownPhotos(prints[shown], radii[:, shown])


def _radii(distances: Tensor, other_label: Tensor, other_object: Tensor) -> Tensor:
    """Return, as (ways, rows), a share of the distance to the nearest photo that is no copy."""
    radii = _RADIUS * distances.where(other_label, _UNRELATED).amin(dim=2)
    # Colour tells labels apart, but not the objects of one label, whose outlines must differ.
    within_label = distances[_OUTLINE].where(other_object & ~other_label, _UNRELATED).amin(dim=1)
    radii[_COLOURED_OUTLINE].clamp_(max=_RADIUS * within_label).clamp_(max=_WIDE_RADIUS - 1)
    return radii


def _weights(distances: Tensor, radii: Tensor, objects: Tensor, rows: Tensor) -> Tensor:
    """Return the evidence that each pair of photos gives for a copy, in each way of comparing.

    Within the radius, that is the first photo's share of its object's photos. It is 1 if the two
    are identical and nothing of another label comes close.
    """
    shares = 1 / objects.bincount()[objects[rows], None]
    return torch.where(
        (distances == 0) & (radii >= _WIDE_RADIUS), 1.0, shares * (distances <= radii)
    )


def _distances(prints: Tensor, others: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield batches of rows of `prints`, with their distances to `others`: (ways, rows, others).

    A distance is the number of signs that differ. Another colour or hash makes photos unrelated.
    """
    other_signs, other_colours, other_hashes = _parts(others)
    for rows in torch.arange(len(prints)).split(_COMPARED_AT_ONCE):
        signs, colours, hashes = _parts(prints[rows])
        outline = (_SIGNS - signs @ other_signs.T) / 2
        same_colour = torch.cdist(colours, other_colours, torch.inf) <= _SAME_COLOUR
        same_pixels = hashes[:, None] == other_hashes
        stricter = (outline.where(same, _UNRELATED) for same in (same_colour, same_pixels))
        yield rows, torch.stack((outline, *stricter))


def _parts(prints: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Split fingerprints into their signs, their colours, and each hash as one number."""
    signs, colours, hashes = prints.split([_SIGNS, _COLOURS, _HASH_BYTES], dim=1)
    return signs.float(), colours.float(), hashes.flatten().clone().view(torch.int64)
