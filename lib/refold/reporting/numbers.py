"""The numbers in a table or a figure, as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import PathCollection, QuadMesh

from refold.reporting.style import Picture
from refold.reporting.text import Rows

_NUMBER = r"-?(?:\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?|inf)"
_INTERVAL = re.compile(rf"({_NUMBER}) \[({_NUMBER}), ({_NUMBER})\]")


def of_table(rows: Rows) -> str:
    """Without Markdown. A column of intervals becomes three: the mean, the low and the high."""
    columns: list[list[str]] = []
    for name, *cells in zip(*([_plain(cell) for cell in row] for row in rows), strict=True):
        found = [_INTERVAL.fullmatch(cell) for cell in cells]
        columns.append([name, *(m[1] if m else c for m, c in zip(found, cells, strict=True))])
        for k, end in ((2, "low"), (3, "high")) if any(found) else ():
            columns.append([f"{name}, {end}", *(m[k] if m else "" for m in found)])
    return _csv(map(_ungrouped, row) for row in zip(*columns, strict=True))


def _plain(cell: str) -> str:
    cell = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", cell)  # a link's text
    cell = re.sub(r"<[^>]+>|[*`]", "", cell.replace("<br>", " "))
    return "" if cell == "–" else cell.replace("\u00a0", " ").replace("−", "-").replace("∞", "inf")


def _ungrouped(cell: str) -> str:
    return cell.replace(",", "") if re.fullmatch(_NUMBER, cell) else cell


def of_figure(picture: Picture) -> str:
    """Every point and cell that is drawn. `low` and `high` are the ends of its interval."""
    rows = [
        [ax.get_title().replace("\n", "; ") or ax.get_ylabel(), *row]
        for ax in picture.axes
        if ax.axison and ax.get_label() != "<colorbar>"
        for row in (*_lines(ax, picture), *_cells(ax))
    ]
    short = ([f"{x:.6g}" if isinstance(x, float | np.floating) else x for x in row] for row in rows)
    return _csv([["panel", "series", "x", "value", "low", "high"], *short]) if rows else ""


def _lines(ax: Any, picture: Picture) -> Iterator[list[Any]]:
    for line in ax.lines:
        label = line.get_label()
        series = "" if label.startswith(("_child", "_no")) else label.lstrip("_")
        if line in picture.whiskers:
            series, y, found = picture.whiskers[line]
            place = ax.yaxis.get_major_formatter()(round(y), None)
            yield [series, place, found.mean, found.low, found.high]
        elif line in picture.bands:
            for x, found in zip(line.get_xdata(), picture.bands[line], strict=True):
                yield [series, x, found.mean, found.low, found.high]
        elif series:
            yield from ([series, x, y, "", ""] for x, y in line.get_xydata())


def _cells(ax: Any) -> Iterator[list[Any]]:
    for artist in (*ax.images, *ax.collections):
        if isinstance(artist, PathCollection):
            yield from (["", x, y, "", ""] for x, y in np.asarray(artist.get_offsets()))
        elif artist in ax.images or isinstance(artist, QuadMesh):
            for (row, column), value in np.ma.ndenumerate(artist.get_array()):
                yield [f"row {row}", column, value, "", ""]


def _csv(rows: Iterable[Iterable[Any] | Sequence[Any]]) -> str:
    csv.writer(file := io.StringIO(), lineterminator="\n").writerows(rows)
    return file.getvalue()
