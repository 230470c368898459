"""Learning curves beside the paper's table, and what its gains would take."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from refold.reporting import style
from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.studies.active_learning.config import TILTS
from refold.studies.active_learning.report.measures import (
    DATASETS,
    MODELS,
    PAPER_ACCURACIES,
    PAPER_GAINS,
    by_budget,
    by_method,
    labels_used,
    lead,
)

_MARKERS = "osD^*"


def learning_figure(frame: pd.DataFrame) -> style.Picture:
    """The paper's four numbers, then our curves for the strategies that the ViTs ran."""
    methods, parts = list(by_method(frame, "vits")), ["vits", "heads"]
    rows = frame[frame["part"].isin(parts) & frame["method"].isin(methods)]
    records = [
        (part, method, int(labels), interval(seeds).as_points())
        for (part, method), runs in rows.groupby(["part", "method"], sort=False)
        for labels, seeds in zip(values(runs, "labels")[0], values(runs, "accuracy").T, strict=True)
    ]
    numbers = pd.DataFrame(records, columns=["part", "method", "labels", "accuracy (%)"])

    picture, (paper, *axes) = style.figure(
        1, 3, 3.4, numbers, rows, sharey=True, width_ratios=[1, 2, 2]
    )
    bars = paper.bar(
        list(PAPER_ACCURACIES),
        [accuracies[0] for accuracies in PAPER_ACCURACIES.values()],
        color=list(map(style.colour, PAPER_ACCURACIES)),
    )
    paper.bar_label(bars, fmt="%.1f", fontsize=8)
    paper.set(title="The paper: CIFAR-100,\nViT-B/16", ylabel="test accuracy (%)", xticks=[])
    for ax, part in zip(axes, parts, strict=True):
        for (method, curve), marker in zip(
            by_method(numbers, part).items(), _MARKERS, strict=False
        ):
            look = style.line(method) | {"marker": marker}
            style.curve(ax, curve["labels"], curve["accuracy (%)"], **look)
        title = f"Ours: {DATASETS[setting(rows, 'data')]},\n{MODELS[part]}"
        ax.set(title=title, xlabel="labelled images")
    paper.set_ylim(0, min(paper.get_ylim()[1], 100))
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return picture


def gains_figure(frame: pd.DataFrame) -> style.Picture:
    """The gain from another mix of classes and that from more labels, on one scale."""
    mixes, (budgets, whole_classes) = where(frame, part="best_mix"), by_budget(frame)
    ratios = np.exp(2 * np.array(TILTS))

    def over_an_even_mix(name: str, split: str) -> list[Interval]:
        even = values(mixes, f"tilted_{split}")[:, TILTS.index(0)]
        gains = np.atleast_2d(values(mixes, f"{name}_{split}").T) - even  # (mixes, seeds)
        return [interval(seeds).as_points() for seeds in gains]

    by_tilt = over_an_even_mix("tilted", "test")
    tested, fitted = (over_an_even_mix("searched", split)[0] for split in ("test", "held_out"))
    labels = list(map(labels_used, budgets.values()))
    by_labels = [lead(runs, budgets["paper"]).as_points() for runs in budgets.values()]
    worst_1 = lead(whole_classes, budgets["paper"]).as_points()
    records = [("tilted", *pair) for pair in zip(ratios, by_tilt, strict=True)]
    records += [("searched, test", None, tested), ("searched, held out", None, fitted)]
    records += [("random", *pair) for pair in zip(labels, by_labels, strict=True)]
    records += [("worst_1", labels_used(whole_classes), worst_1)]
    numbers = pd.DataFrame(records, columns=["series", "ratio, or labels", "gain (points)"])

    rows = frame[frame["part"].isin(["best_mix", "budgets"])]
    picture, (left, right) = style.figure(1, 2, 3.8, numbers, rows, sharey=True)
    style.curve(left, ratios, by_tilt, color=style.BLACK, label="mix tilted by difficulty")
    star = {"color": style.GREEN, "marker": "*", "ms": 10}
    _point(left, 1, tested, label="best mix found", **star)
    _point(left, 1, fitted, label="the same, on the images that chose it", mfc="white", **star)
    left.set(title="Another mix of classes\n(a linear head)", ylabel="gain in accuracy (points)")
    left.set(xscale="log", xlabel="labels of the hardest class : of the easiest")
    left.set_xticks([0.01, 0.1, 1, 10, 100], ["1:100", "1:10", "even", "10:1", "100:1"])
    left.set_xticks([], minor=True)
    style.curve(right, labels, by_labels, **style.line("random"))
    look = {"color": style.RED, "marker": "s", "label": "worst-1, a whole class an epoch"}
    _point(right, labels_used(whole_classes), worst_1, **look)
    right.set_title("More labels\n(one small ViT, no augmentation)")
    style.log_ticks(right, labels, "labelled images")
    for method, gain in PAPER_GAINS.items():
        colour = style.colour(method)
        for ax in (left, right):
            ax.axhline(gain, color=colour, ls="--", lw=1)
        words = f"{style.name(method)}'s gain in the paper"
        left.text(
            0.02, gain, words, color=colour, va="bottom", transform=left.get_yaxis_transform()
        )
    left.margins(y=0.08)
    picture.legend(loc="outside lower center", ncols=2)
    return picture


def _point(ax: Axes, x: float, estimate: Interval, **look: Any) -> None:
    ax.plot(x, estimate.mean, ls="none", **look)
    ax.plot([x, x], [estimate.low, estimate.high], color=look["color"], lw=1)
