"""The one rule for the names in users' tables."""

import unicodedata
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np


def tidy_name(name: str) -> str:
    """Return the name with composed accents, and one plain space for each run of white space."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """Return a key that is the same for spellings that differ only in case or white space."""
    return tidy_name(name.casefold())


def match_names(names: Iterable[Hashable], known: Sequence[Hashable]) -> np.ndarray:
    """Return each name's position in `known`, or -1 if it fits none, or several equally well.

    The closest spelling wins, so "a" and "A" may both be known. Files name by text, so 3 fits "3".
    """
    names, found = list(names), dict[Hashable, int]()
    unmatched = set(names)
    spellings: list[Callable[[Hashable], Hashable]] = [
        lambda name: name,
        str,
        lambda name: tidy_name(_as_text(name)),
        lambda name: name_key(_as_text(name)),
    ]
    for spelling in spellings:
        positions: dict[Hashable, int] = {}
        for position, key in enumerate(map(spelling, known if unmatched else ())):
            positions[key] = -1 if key in positions else position
        found |= {x: positions[key] for x in unmatched if (key := spelling(x)) in positions}
        unmatched -= found.keys()
    return np.array([found.get(name, -1) for name in names], dtype=np.int64)


def _as_text(name: Hashable) -> str:
    return str(int(name) if isinstance(name, float) and name.is_integer() else name)
