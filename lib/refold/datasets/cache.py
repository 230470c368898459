"""Keep an array that is slow to make, such as rendered views or frozen features, on disk."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np

from refold.files import replacing


def cached_array(path: Path | None, make: Callable[[], np.ndarray]) -> np.ndarray:
    """Made once and kept at `path`, if there is one."""
    if path is None:
        return make()
    with suppress(OSError, ValueError, EOFError):  # missing or damaged
        return np.load(path, allow_pickle=False)
    array = make()
    with replacing(path) as partial, partial.open("wb") as file:
        np.save(file, array)
    return array
