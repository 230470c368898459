"""What a reader takes away from a page: CSV files, their names, and text free of local paths."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath
from typing import Any

from refold.tables.cells import as_cell

LABEL_COLUMN = "About these results"
_WORDS_IN_A_NAME = 8
# A path that starts outside the current folder. timm marks a network's folder with a prefix.
_LOCAL_PATH = re.compile(r"(local-dir:)?((?:[/\\~]|\.\.|[A-Za-z]:[/\\]).*)", re.DOTALL)


def labelled_csv(rows: Iterable[Sequence[str]], label: str) -> bytes:
    """Return a CSV file of the header and rows, with `label` at the top of one more column.

    Its byte order mark tells Excel that it is UTF-8.
    """
    notes = iter([LABEL_COLUMN, label])
    lines = (",".join(map(_cell, [*row, next(notes, "")])) + "\n" for row in rows)
    return "".join(lines).encode("utf-8-sig")


def _cell(text: str) -> str:
    return text if text == "-inf" else as_cell(text)  # the end of an unbounded interval is a number


def file_stem(title: str) -> str:
    """Turn the first words of a title into a file's name: "Table 5.2" gives "table-5-2"."""
    letters = re.sub(r"['\u2019\u0300-\u036f]", "", unicodedata.normalize("NFKD", title.lower()))
    return "-".join(re.findall(r"[a-z0-9]+", letters)[:_WORDS_IN_A_NAME])


def without_folder(value: Any) -> Any:
    """Cut a parameter that is a local path, or a list of them, down to the last name in each."""
    if isinstance(value, list | tuple):
        return [without_folder(entry) for entry in value]
    if isinstance(value, str) and (path := _LOCAL_PATH.fullmatch(value)):
        return (path[1] or "") + PureWindowsPath(path[2]).name  # it splits at either slash
    return value


def hide_folders(text: str, values: Iterable[Any]) -> str:
    """Return `text` with each local path among the parameters' `values` cut to its last name."""
    for value in values:
        if isinstance(value, list | tuple):
            text = hide_folders(text, value)
        elif isinstance(value, str):
            text = text.replace(value, without_folder(value))
    return text
