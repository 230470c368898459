"""The book's one visual style. A method keeps its name and colour on every page."""

import textwrap
from collections.abc import Iterable
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from refold.reporting.frames import trial_keys
from refold.reporting.statistics import Interval
from refold.trials.own_code import own_name

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PINK, YELLOW, GREY, BLACK = "#56B4E9", "#CC79A7", "#F0E442", "#808080", "#222222"
PURPLE = "#6A3D9A"  # for a reader's own method
PALETTE = (BLUE, ORANGE, GREEN, RED, SKY, PINK, YELLOW, GREY, BLACK, "#DDDDDD")

METHODS = {
    "vertex": ("vertex", BLUE),
    "integral": ("integral", ORANGE),
    "integral_own": ("integral, own forecasts", ORANGE),
    "integral_fresh": ("integral, fresh draws", ORANGE),
    "max_increase": ("max-increase", PINK),
    "amortized": ("amortized (our network)", SKY),
    "regret": ("regret (ours)", GREEN),
    "location": ("location predict", RED),
    "direct": ("direct policy", BLACK),
    "vertex_loop": ("vertex, paper's loop", BLUE),
    "vertex_numpy": ("dense NumPy", BLUE),
    "integral_loop": ("integral, paper's loop", ORANGE),
    "integral_numpy": ("vectorised NumPy", ORANGE),
    "integral_costs": ("integral, all pairs", ORANGE),
    "integral_torch": ("integral, all pairs in torch", GREY),
    "max_increase_loop": ("max-increase, paper's loop (estimated)", PINK),
    "integral_torch_loop": ("integral, paper's loop in torch", ORANGE),
    "vertex_torch_loop": ("vertex, paper's loop in torch", BLUE),
    "dense_network": ("paper's dense network", RED),
    "argsort": ("NumPy's argsort", GREY),
    "ward": ("Ward", GREY),
    "centred_ward": ("centred Ward", GREY),
    "k_means": ("centred k-means", GREY),
    "best_action": ("by best action", GREY),
    "blocks": ("spatial blocks", GREY),
    "random": ("random", GREY),
    "origami": ("ORIGAMI", BLUE),
    "worst_1": ("worst-1", RED),
    "worst_3": ("worst-3", ORANGE),
    "balanced": ("class-balanced random", BLACK),
    "entropy": ("entropy", PINK),
    "margin": ("margin", GREEN),
    "bald": ("BALD", SKY),
    "optimum": ("exhaustive optimum", BLACK),
    "recoursenet": ("RecourseNet", BLUE),
    "gain": ("gain (RecourseNet)", BLUE),
    "random_greedy": ("Random-greedy", SKY),
    "score": ("Score", RED),
    "confidence": ("confidence (Score)", RED),
    "automation": ("Full automation", ORANGE),
    "predicted_loss": ("predicted loss (Full automation)", ORANGE),
    "oracle": ("oracle", BLACK),
    "constant": ("Constant", BLACK),
    "siblings_only": ("Without the table", GREEN),
    "only_phi": ("Only φ", PINK),
    "irm": ("IRM", ORANGE),
}
_LABEL_COLUMNS = 165  # characters of small print in the width of a figure
_RC: Any = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.handlelength": 2.8,  # long enough to show a dash on each side of a marker
    "lines.markersize": 4,
}


class Picture(Figure):
    """A figure that knows its trials, the numbers that it draws, and what they show."""

    def __init__(self, height: float, numbers: pd.DataFrame | None, trials: list[str]) -> None:
        super().__init__(figsize=(7.6, height), layout="constrained")
        self.numbers, self.trials, self.finding = numbers, trials, ""

    def png(self) -> bytes:
        """On white in either theme, and whatever Matplotlib's backend is."""
        buffer = BytesIO()
        with matplotlib.rc_context(_RC):
            self.savefig(buffer, format="png", dpi=160, facecolor="white")
        return buffer.getvalue()

    def pdf(self, label: str, caption: str) -> bytes:
        """Return it for a paper, above its caption and `label` in small print.

        This fixes its layout, since a legend would else move down with the edge of the page.
        """
        self.draw_without_rendering()
        self.set_layout_engine("none")
        for legend in self.legends:
            anchor = legend.get_bbox_to_anchor().transformed(self.transFigure.inverted())
            legend.set_bbox_to_anchor(anchor, self.transFigure)
        lines = textwrap.fill(f"{caption} {label}", _LABEL_COLUMNS)
        note = self.text(0.01, -0.01, lines, size=6, color="#555555", va="top", parse_math=False)
        about = {"Title": caption, "Subject": label, "Creator": "Refold", "CreationDate": None}
        buffer = BytesIO()
        with matplotlib.rc_context(_RC | {"pdf.fonttype": 42}):  # journals refuse Type 3 fonts
            self.savefig(buffer, format="pdf", dpi=300, bbox_inches="tight", metadata=about)
        note.remove()
        return buffer.getvalue()


def figure(
    rows: int,
    columns: int,
    height: float,
    numbers: pd.DataFrame | None = None,
    source: pd.DataFrame | None = None,
    **options: Any,
) -> tuple[Picture, np.ndarray]:
    """A figure as wide as the page, and its axes in reading order.

    `numbers` is what it draws, and `source` the rows of the results that they come from.
    """
    matplotlib.rcParams.update(_RC)
    picture = Picture(height, numbers, trial_keys(source))
    return picture, picture.subplots(rows, columns, squeeze=False, **options).ravel()


def name(method: str) -> str:
    return _look(method)[0]


def colour(method: str) -> str:
    return _look(method)[1]


def _look(method: str) -> tuple[str, str]:
    function = own_name(method)
    return METHODS[method] if function is None else (f"{function.strip('_')} (yours)", PURPLE)


def line(method: str) -> dict[str, Any]:
    """Plot options for a method; the paper's loops are dashed."""
    dashes = "--" if method.endswith("_loop") else "-"
    return {"label": name(method), "color": colour(method), "ls": dashes, "marker": "o"}


def curve(ax: Any, x: Any, estimates: Iterable[Interval], **options: Any) -> None:
    """A line through the means, in a band of the intervals."""
    mean, low, high = np.array([(e.mean, e.low, e.high) for e in estimates]).T
    (drawn,) = ax.plot(x, mean, **{"marker": "o"} | options)
    ax.fill_between(x, low, high, color=drawn.get_color(), alpha=0.15, lw=0)


def whisker(ax: Any, y: float, estimate: Interval, **options: Any) -> None:
    """A mean and its interval, at the height `y`."""
    error = [[estimate.mean - estimate.low], [estimate.high - estimate.mean]]
    bounded = np.isfinite(error).all()
    ax.errorbar(
        estimate.mean, y, xerr=error if bounded else None, **{"fmt": "o", "lw": 1} | options
    )


def log_ticks(ax: Any, sizes: Iterable[int], label: str) -> None:
    ticks = list(dict.fromkeys(sizes))
    ax.set_xscale("log")
    ax.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    ax.set_xticks([], minor=True)
    ax.set_xlabel(label)
