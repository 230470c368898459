"""The paper's method on photos: a RecourseNet that trains a whole timm network in memory."""

from functools import partial
from os import PathLike
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from refold.recourse import model_file, trigger
from refold.recourse.photos import copies
from refold.recourse.photos.backbone import Cache, create_network, fixed_size
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.policy import UNKNOWN, Assessment, best_allowed, counted, last_of
from refold.recourse.recoursenet.api import fit
from refold.recourse.recoursenet.classifier import score, seeded
from refold.recourse.recoursenet.model import Normalised, RecourseNet
from refold.recourse.views import levels_of
from refold.tables.photos import TableSource, read_photo_table

PAPER_NETWORK = "resnet18"
_MOST_BYTES = 4_000_000_000  # of resized images, which are all held in memory
_USUAL_SIZE = 64
_USUAL_BATCH, _LARGEST_SIZE_FOR_IT = 64, 224
# Keys of a model's notes.
_NETWORK_NOTE, _PHOTOS_NOTE = "refold recourse", "refold recourse: fingerprints"


def fit_by_the_paper(
    source: TableSource,
    network: str = PAPER_NETWORK,
    pretrained: bool = False,
    size: int | None = None,
    seed: int = 0,
    progress: bool | None = None,
    **options: Any,
) -> "PaperMethod":
    """Fit the paper's method on a table of photos. `options` go to `refold.recourse.fit`."""
    size = size or fixed_size(network) or _USUAL_SIZE
    options.setdefault("batch_size", default_batch_size(size))
    table = read_photo_table(source)
    if len(table) * 3 * size**2 > _MOST_BYTES:
        raise ValueError(
            f"{len(table):,} images of {size} px pass the limit of {_MOST_BYTES / 1e9:g} GB; use "
            f"fewer images, a smaller size, or the validated method"
        )
    names = {f"{name}s": table.columns[name] for name in ("object", "label", "setting")}
    classes = sorted(set(names["labels"]), key=str)
    if len(classes) < 2:
        raise ValueError(f"{table.text.path} needs at least two labels")
    views, prints = PhotoStream(table.photos, table.place, progress).mapped(
        size, partial(square_pixels, size=size), lambda pixels: pixels
    )
    with seeded(seed):
        classifier = Normalised(create_network(network, pretrained, len(classes), size))
    with tqdm(
        desc="Training", unit=" epochs", disable=progress if progress is None else not progress
    ) as bar:
        options |= names | {"after_epoch": lambda _: bar.update()}
        model = fit(classifier, views, classes=classes, seed=seed, **options)
    _, trained_on = copies.distinct_objects(table, prints)
    model.notes.update({_NETWORK_NOTE: network, _PHOTOS_NOTE: trained_on.as_text()})
    return PaperMethod(model)


def default_batch_size(size: int) -> int:
    """Return a batch size that falls as images grow, so that a step takes no more memory."""
    return min(max(_USUAL_BATCH * _LARGEST_SIZE_FOR_IT**2 // size**2, 2), _USUAL_BATCH)


def square_pixels(image: Image.Image, size: int) -> Tensor:
    """Squeeze the whole image into a square, and return it as (3, size, size) of uint8."""
    resized = image.resize((size, size), Image.Resampling.BILINEAR)
    return torch.from_numpy(np.array(resized)).permute(2, 0, 1)


class PaperMethod:
    """A RecourseNet that reads the last non-blank photo, and may ask for its setting again."""

    cost = 0.0
    validation = None

    def __init__(self, model: RecourseNet) -> None:
        self.model, self.classes, self.settings = model, model.classes, model.settings
        self.network, self.size = model.notes[_NETWORK_NOTE], model.view_shape[-1]
        self._table = torch.from_numpy(model.counterfactuals)
        self._levels = levels_of(model.settings, model.settings)
        self.constants = dict.fromkeys(("fuse", "replace"), self._table.mean(dim=0))
        self.trained_on = copies.KnownPhotos.from_text(model.notes.get(_PHOTOS_NOTE))

    @classmethod
    def load(cls, path: str | PathLike[str], device: str) -> "PaperMethod":
        header, _ = model_file.read(path)
        with model_file.parsing(path):
            name = header["notes"].get(_NETWORK_NOTE)
            n_classes, size = len(header["classes"]), header["view_shape"][-1]
        if not isinstance(name, str):
            raise ValueError(
                f"{path} was fitted around a classifier of your own; open it in Python with "
                f"RecourseNet.load(path, classifier)"
            )
        with model_file.parsing(path), seeded(0):
            classifier = Normalised(create_network(name, False, n_classes, size))
        return cls(RecourseNet.load(path, classifier.to(device)))

    def pixels(self, image: Image.Image) -> Tensor:
        return square_pixels(image, self.size)

    def encode(self, photos: PhotoStream, cache: Cache | None = None) -> tuple[Tensor, Tensor]:
        """Return for each photo the row that `assess` takes, and its fingerprint."""

        def scored(pixels: Tensor) -> Tensor:
            scores = score(self.model.classifier, pixels)
            usable = ~copies.is_blank(pixels)
            return torch.column_stack((scores.log_probabilities, scores.features, usable))

        return photos.mapped(self.size, self.pixels, scored)

    @torch.no_grad()
    def assess(self, encoded: Tensor, used: Tensor, available: Tensor | None = None) -> Assessment:
        last = torch.arange(len(used)), last_of(counted(encoded[..., -1]))
        if (used[last] == UNKNOWN).any():
            raise ValueError(
                "a model of the paper's method needs each photo's setting; one of fit_photos, or "
                "of --method validated, can do without"
            )
        log_probabilities, features, _ = encoded[last].tensor_split([len(self.classes), -1], dim=1)
        preferences = self.model._recommender(features, self._levels[used[last]])
        setting = best_allowed(
            preferences,
            torch.ones_like(preferences, dtype=torch.bool) if available is None else available,
        )
        gain = trigger.gains(self._table, log_probabilities, setting)
        return Assessment(log_probabilities.exp(), setting, gain)

    def save(self, path: str | PathLike[str]) -> None:
        self.model.save(path)
