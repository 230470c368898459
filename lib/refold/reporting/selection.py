"""Pick values out of lists of trial results."""

from functools import reduce
from operator import getitem
from typing import Any

import numpy as np

from refold.trials.store import Result


def where(results: list[Result], **config: Any) -> list[Result]:
    return [r for r in results if all(r.config[name] == value for name, value in config.items())]


def distinct(results: list[Result], name: str) -> list[Any]:
    """The values that a setting takes, in order of appearance."""
    return list(dict.fromkeys(result.config[name] for result in results))


def values(results: list[Result], *path: str) -> np.ndarray:
    """One metric of each result, such as `values(results, "final", "hit")`."""
    return np.array([reduce(getitem, path, result.metrics) for result in results])


def along(results: list[Result], name: str, *path: str) -> tuple[list[Any], np.ndarray]:
    """A setting's values, and a metric at each of them: (settings, seeds)."""
    settings = distinct(results, name)
    return settings, np.array([values(where(results, **{name: s}), *path) for s in settings])


def peak_bytes(results: list[Result]) -> int:
    """The most memory that any of them recorded, or 0."""
    return max((r.metrics.get("timings", {}).get("peak_bytes") or 0 for r in results), default=0)
