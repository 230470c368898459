"""Know a photo by its content, so that a copy under another name is never tested as a new one.

A fingerprint is a perceptual hash: the signs of the 16 x 16 lowest frequencies of the photo in
grey. Saving it again, resizing, mirroring or a quarter turn changes few of them. A crop changes
many. No one distance suits both textures and apples on a plain ground, so each photo has a radius:
a copy is much nearer to it than is any photo of another label. Two plain cups may still look alike
from one side, so it takes one identical fingerprint, or half of an object's photos within a radius.
"""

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
FINGERPRINT_LENGTH = _FREQUENCIES**2
_RADIUS = 0.25  # times the distance to the nearest photo of another label
_WIDE_RADIUS = 8  # signs
_ENOUGH = 0.499  # the share of an object's photos, less rounding
_BLANK_RANGE = 16  # grey levels
_COMPARED_AT_ONCE = 64  # photos, each with all the others


def is_blank(pixels: Tensor) -> Tensor:
    """Whether each of (photos, 3, height, width) is all black, all white or all one grey."""
    values = pixels.flatten(1).float()
    return values.amax(dim=1) - values.amin(dim=1) < _BLANK_RANGE


def fingerprint(image: Image.Image) -> Tensor:
    """(256,) of 1 and -1."""
    small = image.convert("F").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    waves = fft.dctn(np.asarray(small))[:_FREQUENCIES, :_FREQUENCIES]
    # Turn and mirror it, so that it brightens most to the left, and next most upward.
    waves = waves.T if abs(waves[1, 0]) > abs(waves[0, 1]) else waves
    signs, odd = np.where(waves < 0, -1, 1), np.arange(_FREQUENCIES) % 2
    signs = signs * signs[0, 1] ** odd * signs[1, 0] ** odd[:, None]
    return torch.from_numpy(signs.astype(np.int8).ravel())


@dataclass(frozen=True)
class KnownPhotos:
    prints: Tensor  # (photos, 256)
    radii: Tensor  # (photos,): a copy differs in at most this many signs

    def copied_objects(self, prints: Tensor, objects: Tensor) -> Tensor:
        """The numbers of those `objects` that are copies of known ones."""
        evidence = torch.zeros(int(objects.max()) + 1)
        for rows, distances in _distances(prints, self.prints):
            weights = _weights(distances, self.radii, objects, rows)
            evidence.index_add_(0, objects[rows], pad(weights, (0, 1)).amax(dim=1))
        return (evidence >= _ENOUGH).nonzero()[:, 0]

    def as_text(self) -> str:
        """For a model's file. They are sorted, so that nothing is kept of the table's order."""
        rows = np.column_stack((np.packbits(self.prints.numpy() > 0, axis=1), self.radii.byte()))
        return np.unique(rows, axis=0).tobytes().hex()

    @classmethod
    def from_text(cls, text: str | None) -> "KnownPhotos | None":
        if text is None:
            return None
        rows = np.frombuffer(bytes.fromhex(text), np.uint8).reshape(-1, FINGERPRINT_LENGTH // 8 + 1)
        signs = 2 * np.unpackbits(rows[:, :-1], axis=1).astype(np.int8) - 1
        return cls(torch.from_numpy(signs), torch.tensor(rows[:, -1]))


def distinct_objects(table: PhotoTable, prints: Tensor) -> tuple[Tensor, KnownPhotos]:
    """Each photo's object, once those that share a photo are one, and the distinctive photos.

    A photo is not distinctive, and joins nothing, if it is blank (its fingerprint is then zeros),
    or if another label or most objects of its own have it too, as with an empty tray.
    """
    cells = table.text.cells
    objects, labels = (torch.tensor(cells[c].factorize(sort=True)[0]) for c in ("object", "label"))
    n_objects = int(objects.max()) + 1
    label_of = torch.zeros(n_objects, dtype=torch.long).scatter(0, objects, labels)
    most_objects = (label_of.bincount() // 2).clamp(min=3)[labels]
    radii, distinctive, links = torch.empty(len(prints)), prints.any(dim=1), []
    for rows, distances in _distances(prints, prints):
        nearest = distances.where(labels[rows, None] != labels, FINGERPRINT_LENGTH / 2).amin(dim=1)
        radii[rows] = _RADIUS * nearest
        weights = _weights(distances, radii[rows, None], objects, rows)
        by_object = weights.new_zeros(len(rows), n_objects)
        by_object.scatter_reduce_(1, objects.expand_as(weights), weights, "amax")
        distinctive[rows] &= (nearest > 0) & (by_object.count_nonzero(dim=1) <= most_objects[rows])
        row, other = (by_object * distinctive[rows, None]).nonzero().T
        links.append((by_object[row, other], objects[rows][row], other))
    evidence, *ends = (torch.cat(part).numpy() for part in zip(*links, strict=True))
    graph = sparse.csr_array((evidence, ends), (n_objects, n_objects)) >= _ENOUGH  # summed by pair
    joined = torch.tensor(sparse.csgraph.connected_components(graph, directed=False)[1]).long()
    return joined[objects], KnownPhotos(prints[distinctive], radii[distinctive])


def _weights(distances: Tensor, radii: Tensor, objects: Tensor, rows: Tensor) -> Tensor:
    """What each pair of photos says for a copy: within the radius, the first one's share of its
    object's photos. If they are identical, and nothing of another label comes close, it is 1."""
    shares = 1 / objects.bincount()[objects[rows], None]
    return torch.where(
        (distances == 0) & (radii >= _WIDE_RADIUS), 1.0, shares * (distances <= radii)
    )


def _distances(prints: Tensor, others: Tensor) -> Iterator[tuple[Tensor, Tensor]]:
    """Batches of rows of `prints`, with the number of signs in which each differs from `others`."""
    columns = others.float().T
    for rows in torch.arange(len(prints)).split(_COMPARED_AT_ONCE):
        yield rows, (FINGERPRINT_LENGTH - prints[rows].float() @ columns) / 2
