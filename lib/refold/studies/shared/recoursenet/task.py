"""From a data set to one seed's training views and test objects."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import nn

from refold.datasets import sources
from refold.datasets.recourse.collection import Objects, Split, split
from refold.files import UserError
from refold.recourse.recoursenet.classifier import score
from refold.recourse.views import Views
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.datasets import DATASETS, Dataset, Request
from refold.trials.trial import Context

_CORRUPTED = 3  # the mean number of corrupted settings per class
_MOST_CORRUPTED = 7


@dataclass(frozen=True)
class Task:
    config: RecourseConfig
    seed: int
    device: str
    train: Views
    validation: Views  # this and `test` have every object under every setting
    test: Views


@dataclass(frozen=True)
class Design:
    """Each class's good and corrupted settings, as the paper assigns them to its shapes."""

    good: np.ndarray  # (classes,): each one's good setting
    corrupted: np.ndarray  # (classes, settings): whether views there are likely to be corrupted


def load(config: RecourseConfig, seed: int, context: Context) -> Objects:
    return read(DATASETS[config.dataset], config, seed, context)


def read(dataset: Dataset, config: RecourseConfig, seed: int, context: Context) -> Objects:
    """Return the objects of any data set, at the config's sizes."""
    files = sources.locate(dataset.sources, context.data_dir)
    request = Request(
        files=[files[name] for name in dataset.sources],
        data_dir=context.data_dir or Path(),
        cache_dir=context.cache_dir,
        count=config.train_objects + config.validation_objects + config.test_objects,
        size=config.image_size,
        seed=seed,
        severity=config.severity,
    )
    return dataset.read(request)


def split_of(objects: Objects, config: RecourseConfig, rng: np.random.Generator) -> Split:
    if config.views > len(objects.levels):
        raise UserError(f"views must be at most the {len(objects.levels)} settings")
    sizes = config.test_objects, config.validation_objects, config.train_objects
    return split(objects.groups, sizes, rng)


def recognition_by(pilot: nn.Module, validation: Views) -> np.ndarray:
    """Return the pilot's soft F1 score on the validation objects, (classes, settings).

    Accuracy would favour blank views, for whichever class the pilot then guesses.
    """
    shape = -1, len(validation.levels), validation.n_classes
    guessed = score(pilot, validation.inputs).log_probabilities.exp().view(shape).numpy()
    true = np.eye(validation.n_classes)[validation.labels.numpy()].reshape(shape)
    return (2 * (guessed * true).sum(axis=0) / (guessed + true).sum(axis=0)).T


def draw_design(recognition: np.ndarray, class_cues: bool, rng: np.random.Generator) -> Design:
    """Draw each class's corrupted settings. Its good one, of best `recognition`, is spared."""
    n_classes, n_settings = recognition.shape
    counts: np.ndarray
    if class_cues:
        good = recognition.argmax(axis=1)
        counts = np.array(rng.binomial(_MOST_CORRUPTED, _CORRUPTED / _MOST_CORRUPTED, n_classes))
        order = rng.random((n_classes, n_settings))
    else:
        good = np.full(n_classes, recognition.mean(axis=0).argmax())
        counts = np.full(n_classes, _CORRUPTED)
        order = np.tile(rng.random(n_settings), (n_classes, 1))
    order[np.arange(n_classes), good] = np.inf
    return Design(good, order.argsort(axis=1).argsort(axis=1) < counts[:, None])


def draw_settings(
    n_objects: int,
    n_settings: int,
    views: int,
    rng: np.random.Generator,
    good: np.ndarray | None = None,
    good_share: float = 0.0,
) -> np.ndarray:
    """Draw each object's settings without replacement, and return them as (objects, views).

    An object's `good` setting is among them with probability `good_share`.
    """
    order = rng.random((n_objects, n_settings))
    if good is not None:
        order[np.arange(n_objects), good] = np.where(rng.random(n_objects) < good_share, -1, 2)
    return np.sort(order.argsort(axis=1)[:, :views], axis=1)


def views_of(objects: Objects, chosen: np.ndarray, settings: np.ndarray | None = None) -> Views:
    """Capture each of the `chosen` objects in turn, under its row of `settings` or under all."""
    if settings is None:
        settings = np.tile(np.arange(len(objects.levels)), (len(chosen), 1))
    inputs = np.concatenate(
        [objects.capture(k, row) for k, row in zip(chosen, settings, strict=True)]
    )
    object_numbers = torch.arange(len(chosen)).repeat_interleave(settings.shape[1])
    return Views(
        torch.from_numpy(np.ascontiguousarray(inputs)),
        object_numbers,
        torch.from_numpy(objects.labels[chosen])[object_numbers],
        torch.from_numpy(settings.ravel()),
        torch.from_numpy(objects.levels),
        len(objects.classes),
    )
