"""A picture of each effect that we measured, beside the paper's."""

import textwrap
from functools import partial
from itertools import groupby
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from refold.reporting import style
from refold.reporting.verdicts import Verdict, as_record

_WIDTH, _NARROW_WIDTH = 5.4, 4.0  # inches; a phone shows the narrow one's labels at about 11 px
_CHARACTERS_PER_INCH = 12.5  # of a title
_OURS: dict[str, dict[str, Any]] = {
    "holds": {"label": "holds", "color": style.BLUE, "marker": "o"},
    "fails": {"label": "fails", "color": style.RED, "marker": "X"},
    "excludes_paper": {
        "label": "inconclusive, but excludes the paper's figure",
        "color": style.ORANGE,
        "marker": "s",
    },
    "no_signal": {
        "label": "inconclusive: the set-up could not show it",
        "color": style.GREY,
        "marker": "o",
    },
    "too_wide": {
        "label": "inconclusive: interval too wide",
        "color": style.GREY,
        "marker": "o",
        "mfc": "white",
    },
}
_AXIS_LABELS = {"points": "gain in accuracy (percentage points)", "%": "per cent"}
_PAPERS: dict[str, Any] = {"color": style.BLACK, "marker": "|", "ms": 9, "mew": 2}


def effects_figure(rows: list[Verdict], source: pd.DataFrame) -> style.Picture:
    """A panel for each claim, whose rows must be next to each other. Neighbours of one chapter and
    unit share their axis. If each claim has one row, its title names the data, and the picture is
    narrow enough for a phone."""
    groups = [list(group) for _, group in groupby(rows, key=lambda row: row.claim.id)]
    scales = [(group[0].chapter, group[0].claim.unit) for group in groups]
    is_narrow = len(groups) == len(rows)
    width = _NARROW_WIDTH if is_narrow else _WIDTH
    wrapped = partial(textwrap.fill, width=int(width * _CHARACTERS_PER_INCH))
    titles = [wrapped(group[0].claim.statement) for group in groups]
    subtitles = [wrapped(str(group[0].data)) if is_narrow else "" for group in groups]
    n_lines = sum(len(text.splitlines()) for text in titles + subtitles)
    picture, axes = style.figure(
        len(groups),
        1,
        0.7 + 0.12 * len(groups) + 0.16 * (n_lines + len(rows)) + 0.4 * len(set(scales)),
        pd.DataFrame(map(as_record, rows)),
        source,
        height_ratios=[len(group) for group in groups],
    )
    picture.set_figwidth(width)
    for ax, group, title, subtitle in zip(axes, groups, titles, subtitles, strict=True):
        _draw_claim(ax, group, title, subtitle)
    for (_, unit), panels in groupby(zip(scales, axes, strict=True), key=lambda pair: pair[0]):
        *upper, lowest = (ax for _, ax in panels)
        limits = [limit for ax in (*upper, lowest) for limit in ax.get_xlim()]
        lowest.set(xlabel=_AXIS_LABELS.get(unit, unit), xlim=(min(limits), max(limits)))
        lowest.locator_params(axis="x", nbins=5)
        for ax in upper:
            ax.sharex(lowest)
            ax.xaxis.set_visible(False)
            ax.spines["bottom"].set_visible(False)
    shown = set(map(_kind_of_result, rows))
    handles = [Line2D([], [], ls="", label="the paper", **_PAPERS)]
    handles += [Line2D([], [], ls="", **look) for kind, look in _OURS.items() if kind in shown]
    picture.legend(
        handles=handles, loc="outside upper center", ncols=1 if is_narrow else 2, handlelength=0.8
    )
    return picture


def _kind_of_result(row: Verdict) -> str:
    """The verdict, or for an inconclusive row, what can still be said of it."""
    if row.rules_out_papers_effect:
        return "excludes_paper"
    return str(row.reason) if row.verdict == "inconclusive" else row.verdict


def _draw_claim(ax: Axes, rows: list[Verdict], title: str, subtitle: str) -> None:
    """The grey line is what the claim needs to pass."""
    claim, factor = rows[0].claim, rows[0].claim.display_factor
    for y, row in enumerate(rows):
        assert row.measured is not None
        measured = row.measured.as_points() if factor == 100 else row.measured
        style.whisker(ax, y, measured, fmt="", ms=5.5, **_OURS[_kind_of_result(row)])
        if claim.same_scale and row.reported is not None:
            ax.plot(factor * row.reported, y, **_PAPERS)
    ax.axvline(factor * claim.threshold, color=style.GREY, lw=0.8)
    ax.set_yticks(
        range(len(rows)), ["" if subtitle else str(row.data).split(" (")[0] for row in rows]
    )
    ax.set_ylim(len(rows) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    corner = ("figure fraction", "axes fraction")
    above = ax.annotate(subtitle, (0.01, 1), (0, 3), corner, "offset points", va="bottom")
    ax.annotate(title, (0, 1), (0, 1), above, "offset points", va="bottom", weight="bold")
