"""What every recourse data set has in common."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from refold.files import UserError
from refold.project import DATA

_LEAST_FOUND = 0.9  # the share of the listed objects that a user's copy must hold
_VALIDATION_SEED = 100


@dataclass(frozen=True)
class Objects:
    labels: np.ndarray  # (objects,)
    groups: Sequence[str]  # objects of one group, such as a speaker's, stay in one split
    classes: tuple[str, ...]
    levels: np.ndarray  # (settings, components)
    setting_names: tuple[str, ...]
    # One object under some settings: (settings, channels, height, width) of uint8, or
    # (settings, features) of float32. A view is the same whenever it is asked for.
    capture: Callable[[int, Sequence[int]], np.ndarray]


class Split(NamedTuple):
    test: np.ndarray
    validation: np.ndarray
    train: np.ndarray


def split(groups: Sequence[str], sizes: tuple[int, int, int], rng: np.random.Generator) -> Split:
    """Split the objects into test, validation and training parts of those sizes, by group.

    The training part may fall short. The validation objects do not depend on `rng`, so no seed
    tests on an object that a choice was made on.
    """
    numbers = np.unique(groups, return_inverse=True)[1]
    fixed = _shuffled_parts(
        numbers, np.arange(len(groups)), sizes, np.random.default_rng(_VALIDATION_SEED)
    )
    others = np.flatnonzero(~np.isin(numbers, numbers[fixed[1]]))
    test, train = _shuffled_parts(numbers, others, (sizes[0], sizes[2]), rng)
    return Split(test, fixed[1], train)


def _shuffled_parts(
    groups: np.ndarray, objects: np.ndarray, sizes: tuple[int, ...], rng: np.random.Generator
) -> list[np.ndarray]:
    """Fill parts of those sizes with whole groups in random order, and return them.

    What is left over of a part's last group goes unused.
    """
    places = rng.permutation(groups.max() + 1)[groups]
    waiting, parts = objects[np.argsort(places[objects], kind="stable")], []
    for size in sizes:
        if not len(waiting):
            raise UserError(
                f"{len(groups)} objects leave none to train on, after those for testing "
                f"({sizes[0]}) and validation"
            )
        parts.append(np.sort(waiting[:size]))
        waiting = waiting[places[waiting] > places[waiting[:size][-1]]]
    return parts


def numbered(class_of_each: Sequence[str]) -> tuple[np.ndarray, tuple[str, ...]]:
    """Return each object's class number, and the sorted names of the classes."""
    classes, labels = np.unique(class_of_each, return_inverse=True)
    return labels, tuple(classes.tolist())


def listed(source: str) -> frozenset[str]:
    """Return the names of the objects of a source that the trials use."""
    return frozenset((DATA / "objects" / f"{source}.txt").read_text(encoding="utf-8").split())


def require_listed(found: Collection[str], wanted: frozenset[str], where: object) -> None:
    if len(found) < _LEAST_FOUND * len(wanted):
        raise UserError(
            f"{where} holds {len(found):,} of the {len(wanted):,} objects that the trials use, and "
            f"lacks {min(wanted - set(found))} for one; check that the download is whole"
        )
