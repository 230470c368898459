"""The decorator of every compiled function."""

from collections.abc import Callable
from functools import partial
from typing import Any

from numba import njit


def compiled(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile with numba's `njit`, and cache the code on disk if any folder is writable."""
    if function is None:
        return partial(compiled, **options)
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the package's folder nor the user's home is writable
        return njit(**options)(function)
