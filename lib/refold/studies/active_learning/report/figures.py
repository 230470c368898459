"""One run's labels, learning curves beside the paper's table, and what could give its gains."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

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
    accuracy,
    by_method,
    control_accuracy,
)

_MARKERS = "osD^*"
_CONTROL = "ours, with as many random images"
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


def whole_classes_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw how fast each strategy labels whole classes, and its accuracy beside the paper's."""
    rows, strategies = where(frame, part="whole_classes"), by_method(frame, "whole_classes")
    scores = pd.DataFrame(
        {
            "method": method,
            "paper (%)": PAPER_ACCURACIES[method][0],
            "ours (%)": interval(accuracy(runs)).as_percent(),
            "control (%)": (
                None if method == "random" else interval(control_accuracy(runs)).as_percent()
            ),
        }
        for method, runs in strategies.items()
    )
    picture, (left, right) = style.figure(1, 2, 3.8, scores, rows)
    for method, runs in strategies.items():
        labels = values(runs, "labels").T  # (epochs, seeds)
        lines = left.plot(np.arange(len(labels)) + 1, labels, color=style.colour(method), lw=1.2)
        lines[0].set_label(style.name(method))
    left.set(title="Our runs: a line for each seed", xlabel="epoch", ylabel="labelled images")
    left.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2)

    for x, (method, paper, ours, control) in enumerate(scores.itertuples(index=False)):
        right.plot([x - 0.3, x + 0.3], [paper, paper], color=style.BLACK)
        _point(right, x - 0.1, ours, color=style.colour(method), marker="o")
        if control is not None:
            _point(right, x + 0.1, control, color=style.GREY, marker="s", mfc="white")
    marks = [
        Line2D([], [], color=style.BLACK, label="the paper's, on all of CIFAR-100"),
        Line2D([], [], color=style.BLACK, marker="o", ls="", label="ours"),
        Line2D([], [], color=style.GREY, marker="s", mfc="white", ls="", label=_CONTROL),
    ]
    right.legend(handles=marks, loc="upper center", bbox_to_anchor=(0.5, -0.12))
    right.set_xticks(range(len(scores)), map(style.name, scores["method"]))
    right.set(title="Accuracy after the last epoch", ylabel="test accuracy (%)", ylim=(0, None))
    return picture


def mixes_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw what other mixes of classes gain over an even one, under the paper's gains."""
    mixes, ratios = where(frame, part="best_mix"), np.exp(2 * np.array(TILTS))

    def over_an_even_mix(name: str, split: str) -> list[Interval]:
        even = values(mixes, f"tilted_{split}")[:, TILTS.index(0)]
        gains = np.atleast_2d(values(mixes, f"{name}_{split}").T) - even  # (mixes, seeds)
        return [interval(seeds).as_points() for seeds in gains]

    by_tilt = over_an_even_mix("tilted", "test")
    tested, fitted = (over_an_even_mix("searched", split)[0] for split in ("test", "held_out"))
    records = [("tilted", *pair) for pair in zip(ratios, by_tilt, strict=True)]
    records += [("searched, test", None, tested), ("searched, validation", None, fitted)]
    numbers = pd.DataFrame(records, columns=["series", "ratio", "gain (points)"])

    picture, (ax,) = style.figure(1, 1, 3.6, numbers, mixes)
    style.curve(ax, ratios, by_tilt, color=style.BLACK, label="mix weighted by difficulty")
    star = {"color": style.GREEN, "marker": "*", "ms": 10}
    _point(ax, 1, tested, label="best mix, scored on test images", **star)
    _point(ax, 1, fitted, label="best mix, scored on the images that chose it", mfc="white", **star)
    ax.set(xscale="log", xlabel="ratio of labels, hardest class to easiest")
    ax.set_ylabel("gain in accuracy (points)")
    ax.set_xticks([0.01, 0.1, 1, 10, 100], ["1:100", "1:10", "even", "10:1", "100:1"])
    ax.set_xticks([], minor=True)
    for method, gain in PAPER_GAINS.items():
        colour, words = style.colour(method), f"{style.name(method)}'s gain in the paper"
        ax.axhline(gain, color=colour, ls="--", lw=1)
        ax.text(0.02, gain, words, color=colour, va="bottom", transform=ax.get_yaxis_transform())
    ax.margins(y=0.08)
    picture.legend(loc="outside lower center", ncols=2)
    return picture


def _point(ax: Axes, x: float, estimate: Interval, **look: Any) -> None:
    ax.plot(x, estimate.mean, ls="none", **look)
    ax.plot([x, x], [estimate.low, estimate.high], color=look["color"], lw=1)
