"""A user's list of photos: a file or a DataFrame with `file`, `object`, `label` and `setting`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from refold.tables.columns import Table, column_key, read_table
from refold.tables.frames import to_pandas
from refold.tables.names import match_names, name_key

TableSource: TypeAlias = str | PathLike[str] | pd.DataFrame
LABELLED = ("object", "label", "setting")


@dataclass(frozen=True)
class PhotoTable:
    text: Table  # every cell as text, for messages that name a row
    photos: list[Any]  # paths, or whatever a DataFrame held in their place
    columns: dict[str, list[Any]]  # each name in its first spelling; None where a cell is empty

    def __len__(self) -> int:
        return len(self.photos)

    def place(self, photo: int) -> str:
        return f"{self.text.path}, row {self.text.cells.index[photo]}, column file: "

    def numbered(self, column: str, known: Sequence[object]) -> np.ndarray:
        """Return the index in `known` of each cell of a column, or -1 for an empty cell."""
        numbers = places(self.columns[column], known)
        is_known = np.array([number is not None for number in numbers])
        self.text.require(is_known, column, f"one of {list(known)!r:.300}")
        return np.array(numbers)


def read_photo_table(
    source: TableSource, required: tuple[str, ...] = LABELLED, optional: tuple[str, ...] = ()
) -> PhotoTable:
    """Read and check a list of photos from a file, or from a pandas or Polars frame.

    The column `file` is always required. An optional column may be absent, or have empty cells.
    """
    required = ("file", *required)
    if isinstance(frame := to_pandas(source), pd.DataFrame):
        name, folder, cells = Path("the table"), None, _columns_of(frame, required)
    elif isinstance(source, str | PathLike):
        name, folder = Path(source), Path(source).parent
        cells = read_table(name, required, optional, errors="strict").cells
    else:
        raise ValueError(f"table must be a path or a DataFrame, not a {type(source).__name__}")
    files = cells["file"].tolist()
    columns = {"file": files}
    for column in (*required[1:], *optional):
        columns[column] = _first_spellings(cells.get(column, [None] * len(cells)))
    shown = {column: list(map(_as_text, values)) for column, values in columns.items()}
    text = Table(name, pd.DataFrame(shown, cells.index))
    for column in required:
        text.require(text.cells[column] != "", column, "a name")

    if folder is not None:
        files = [folder / file.replace("\\", "/") for file in files]
    listing = cache(_by_key)
    photos = [_found(Path(f), listing) if isinstance(f, str | PathLike) else f for f in files]
    exists = np.array([not isinstance(photo, Path) or photo.is_file() for photo in photos])
    text.require(exists, "file", f"a file, from {folder or 'the working folder'}")
    if "label" in required:
        paths = pd.Series([p.resolve() if isinstance(p, Path) else k for k, p in enumerate(photos)])
        text.require(~paths.duplicated().to_numpy(), "file", "new: an earlier row has it too")
        labels = text.cells["label"]
        agreed = labels == labels.groupby(text.cells["object"]).transform("first")
        text.require(agreed, "label", "the label that an earlier row gives this object")
    return PhotoTable(text, photos, columns)


def places(names: Sequence[Any], known: Sequence[Any]) -> list[int | None]:
    """Return each name's index in `known`: -1 for an empty name, and None for an unknown one."""
    names = list(map(as_name, names))
    found = match_names(map(_matchable, names), list(map(_matchable, known))).tolist()
    return [-1 if n is None else None if k < 0 else k for n, k in zip(names, found, strict=True)]


def as_name(cell: Any) -> Any:
    """Return a cell as plain Python: text, a number, a tuple of those, or None if it is empty."""
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, str):
        return cell.strip() or None
    if isinstance(cell, list | tuple):
        return tuple(map(as_name, cell))
    return None if pd.isna(cell) is True else cell


def key_of(name: Any) -> str:
    """Return a key that all spellings of a name share. Files hold text, so 45 equals "45"."""
    return name_key(str(_matchable(name)))


def _matchable(name: Any) -> Any:
    """Return a name with each text in a tuple normalised, which `name_key` alone cannot do."""
    if not isinstance(name, tuple):
        return name
    return tuple(name_key(part) if isinstance(part, str) else part for part in name)


def _first_spellings(cells: Any) -> list[Any]:
    first: dict[str, Any] = {}
    return [n if n is None else first.setdefault(key_of(n), n) for n in map(as_name, cells)]


def _as_text(cell: Any) -> str:
    if isinstance(cell, bytes) or hasattr(cell, "size"):
        return "a photo in memory"
    return "" if pd.isna(cell) is True else str(cell)


def _columns_of(frame: pd.DataFrame, required: tuple[str, ...]) -> pd.DataFrame:
    frame = frame.rename(columns=column_key).reset_index(drop=True)
    if wrong := [name for name in required if list(frame.columns).count(name) != 1]:
        raise ValueError(
            f"the table must have one column named {wrong[0]}, and has {list(frame.columns)!r:.200}"
        )
    if frame.empty:
        raise ValueError("the table has no rows")
    return frame


def _found(path: Path, listing: Callable[[Path], dict[str, list[Path]]]) -> Path:
    """Return `path` if it exists, or else the only path on disk that is another spelling of it."""
    if path.exists() or not path.name:
        return path
    folder = _found(path.parent, listing)
    matches = listing(folder).get(name_key(path.name), [])
    return matches[0] if len(matches) == 1 else folder / path.name


def _by_key(folder: Path) -> dict[str, list[Path]]:
    entries: dict[str, list[Path]] = {}
    for entry in folder.glob("*"):
        entries.setdefault(name_key(entry.name), []).append(entry)
    return entries
