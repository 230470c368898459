"""Keep an array that is slow to make, such as rendered views or frozen features, on disk."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from refold.files import replacing


def cached_array(path: Path | None, make: Callable[[], np.ndarray]) -> np.ndarray:
    """Load the array at `path`, or else make it and save it there. None turns the cache off."""
    if path is None:
        return make()
    with suppress(OSError, ValueError, EOFError):  # missing or damaged
        return np.load(path, allow_pickle=False)
    array = make()
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, array)
    return array
