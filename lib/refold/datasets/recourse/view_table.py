"""A user's images, from a table of file, object, label and setting."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from refold.datasets.tables import read_table
from refold.project import UserError

MOST_BYTES = 4_000_000_000  # of resized images, which are all held in memory


def read_views(
    path: Path, names: tuple[str, ...], size: int, settings: Collection[object] | None = None
) -> tuple[np.ndarray, dict[str, list[str]]]:
    """The images, (views, 3, size, size) of uint8, and the columns `file` and `names` as text.

    A file's path starts from the table's folder. `settings` are those that a row may name.
    """
    table = read_table(path, ("file", *names), errors="strict")
    columns = {name: table.names(name) for name in ("file", *names)}
    if len(table.cells) * 3 * size**2 > MOST_BYTES:
        raise UserError(
            f"{len(table.cells):,} images of {size} px pass the limit of {MOST_BYTES / 1e9:g} GB; "
            f"use fewer images or a smaller --size"
        )
    files = [path.parent / name.replace("\\", "/") for name in columns["file"]]
    table.require(
        np.array([file.is_file() for file in files]), "file", f"a file, from {path.parent}"
    )
    if "label" in columns:
        table.require(~columns["file"].duplicated(), "file", "new: an earlier row has it too")
        first = columns["label"].groupby(columns["object"]).transform("first")
        table.require(
            columns["label"] == first, "label", "the label that an earlier row gives this object"
        )
        for name in ("label", "setting"):
            spelling = columns[name].groupby(columns[name].str.casefold()).transform("first")
            table.require(columns[name] == spelling, name, "in the letter case of an earlier row")
    if settings is not None:
        table.require(
            columns["setting"].isin(settings), "setting", f"one of {list(settings)!r:.300}"
        )
    views = np.empty((len(files), 3, size, size), dtype=np.uint8)
    for view, file, row in zip(views, files, table.cells.index, strict=True):
        try:
            view[:] = _pixels(file, size)
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise UserError(f"{path}, row {row}, column file: {error}") from None
    return views, {name: column.tolist() for name, column in columns.items()}


def _pixels(file: Path, size: int) -> np.ndarray:
    with Image.open(file) as image:
        if image.mode.startswith(("I", "F")):  # converting these would clip them to white
            raise ValueError(f"{file} has more than 8 bits a channel; save it with 8")
        upright = ImageOps.exif_transpose(image).convert("RGB")
    return np.asarray(upright.resize((size, size), Image.Resampling.BILINEAR)).transpose(2, 0, 1)
