"""One run's labels, learning curves beside the paper's table, and what could give its gains."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from refold.datasets.cifar100 import CLASS_NAMES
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
_NAMED_CLASSES = 34  # the most that fit along an axis


def labels_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw how many images of each class ORIGAMI acquired in its first run, hardest class first."""
    runs = by_method(frame, "vits")
    counts = values(runs["origami"], "acquired")[0].sum(axis=0)
    hardest_first = values(runs["random"], "class_accuracy").mean(axis=0).argsort()
    names = CLASS_NAMES if setting(frame, "data") == "cifar100" else range(len(counts))
    numbers = pd.DataFrame({"class": list(map(str, names)), "images": counts}).iloc[hardest_first]

    picture, (ax,) = style.figure(1, 1, 3.2, numbers, pd.concat([runs["origami"], runs["random"]]))
    places = np.arange(len(counts))
    ax.bar(places, numbers["images"], color=style.colour("origami"), label="ORIGAMI")
    ax.axhline(counts.mean(), color=style.BLACK, ls="--", lw=1, label="random, on average")
    named = places[:: math.ceil(len(places) / _NAMED_CLASSES)]
    ax.set_xticks(named, numbers["class"].iloc[named].str.replace("_", " "), rotation=90)
    ax.set(xlabel="class, from the hardest to the easiest", ylabel="labelled images")
    ax.margins(x=0.01)
    ax.legend()
    return picture


def learning_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw the paper's four accuracies, and our accuracy against the number of labels."""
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
    """Draw the gains from other mixes of classes and from more labels, under the paper's."""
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
    records += [("searched, test", None, tested), ("searched, validation", None, fitted)]
    records += [("random", *pair) for pair in zip(labels, by_labels, strict=True)]
    records += [("worst_1", labels_used(whole_classes), worst_1)]
    numbers = pd.DataFrame(records, columns=["series", "ratio, or labels", "gain (points)"])

    rows = frame[frame["part"].isin(["best_mix", "budgets"])]
    picture, (left, right) = style.figure(1, 2, 3.8, numbers, rows, sharey=True)
    style.curve(left, ratios, by_tilt, color=style.BLACK, label="mix weighted by difficulty")
    star = {"color": style.GREEN, "marker": "*", "ms": 10}
    _point(left, 1, tested, label="best mix, scored on test images", **star)
    _point(
        left, 1, fitted, label="best mix, scored on the images that chose it", mfc="white", **star
    )
    left.set(
        title="Another mix of classes\n(a linear classifier on frozen features)",
        ylabel="gain in accuracy (points)",
    )
    left.set(xscale="log", xlabel="ratio of labels, hardest class to easiest")
    left.set_xticks([0.01, 0.1, 1, 10, 100], ["1:100", "1:10", "even", "10:1", "100:1"])
    left.set_xticks([], minor=True)
    style.curve(right, labels, by_labels, **style.line("random"))
    look = {"color": style.RED, "marker": "s", "label": "worst-1, taking whole classes"}
    _point(right, labels_used(whole_classes), worst_1, **look)
    right.set_title("More labels, with no more training steps\n(one small ViT, no augmentation)")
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
