"""What the extra training gives, with each network, and the paper's Figures 6 to 8."""

import re
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.studies.shared.recoursenet.report import figures, reported
from refold.studies.shared.recoursenet.report.selection import (
    after,
    before,
    by_part,
    by_task,
    first_seed,
    name,
)

_PAPERS: dict[str, Any] = {"color": style.BLACK, "marker": "|", "ms": 12, "mew": 2, "ls": ""}
_TRAINED_ON = ("greedy", "full_longer")
_CLASSIFIERS = {  # the label, colour and marker of each
    "full": ("full data", style.BLACK, "o"),
    "one_shot": ("one-shot", style.GREEN, "s"),
    "greedy": ("greedy", style.BLUE, "D"),
    "full_longer": ("longer training", style.ORANGE, "^"),
}
_ON_SHAPES_SMALL = ("small_resnet_sgd", "small_resnet", "small_sgd", "small")
_NETWORKS = {"resnet18": "ResNet-18", "small": "five layers", "linear": "one layer"}
_OPTIMISERS = {"sgd": "SGD", "adam": "Adam"}
_FIGURE_6 = ("recoursenet", "constant", "siblings_only", "only_phi")


def _papers_gain(part: str) -> float:
    """Return the paper's gain from greedy training with no retake, in points, from its Figure 4."""
    curves = reported.TRIGGERS.get(reported.counterpart(part))
    return curves["recoursenet"][0] - curves["score"][0] if curves else np.nan


def extra_training_figure(main: pd.DataFrame, frame: pd.DataFrame) -> style.Picture:
    """Draw what the extra epochs gain on each part, and greedy's gain at each learning rate."""
    gains = pd.DataFrame(
        (part, method, interval(100 * (before(rows, method) - before(rows, "full"))))
        for parts in by_task(where(main, all_classifiers=True)).values()
        for part, rows in parts.items()
        for method in _TRAINED_ON
    ).set_axis(["part", "method", "gain"], axis=1)
    swept = frame[frame["part"].isin(["small_sgd", "rates", "small"])]
    sweep = pd.DataFrame(
        (f"SGD, rate {rate:g}" if optimiser == "sgd" else "Adam", 100 * fit, 100 * gain)
        for (optimiser, rate), rows in swept.groupby(["optimiser", "sgd_rate"])
        for fit, gain in zip(
            values(rows, "training_accuracy", method="full"),
            before(rows) - before(rows, "full"),
            strict=True,
        )
    ).set_axis(["optimiser", "baseline_fit", "gain"], axis=1)
    source = pd.concat([main[["trial"]], swept[["trial"]]])
    picture, (left, right) = style.figure(1, 2, 4.4, pd.concat([gains, sweep]), source)
    _draw_gains(left, gains)
    _draw_sweep(right, sweep)
    return picture


def _draw_gains(ax: Any, gains: pd.DataFrame) -> None:
    parts = list(gains["part"].unique())
    for offset, method in zip((-0.15, 0.15), _TRAINED_ON, strict=True):
        label, colour, _ = _CLASSIFIERS[method]
        for y, gain in enumerate(where(gains, method=method)["gain"]):
            style.whisker(ax, y + offset, gain, color=colour, label=None if y else label)
    ax.plot(list(map(_papers_gain, parts)), range(len(parts)), label="the paper", **_PAPERS)
    ax.axvline(0, color=style.GREY, lw=0.8)
    labels = [re.sub(", (frozen|ResNet)", ",\n\\1", name(part)) for part in parts]
    ax.set_yticks(range(len(parts)), labels)
    ax.set(xlabel="gain over full data,\nwith no retake (points)", ylim=(len(parts) - 0.5, -0.5))
    ax.legend(loc="lower center", bbox_to_anchor=(0.3, 1), ncols=3, handlelength=1, columnspacing=1)


def _draw_sweep(ax: Any, sweep: pd.DataFrame) -> None:
    colours = iter((style.GREY, style.BLUE, style.SKY, style.GREEN, style.PINK))
    for marker, (label, seeds) in zip("sov^D", sweep.groupby("optimiser"), strict=False):
        ax.plot(seeds["baseline_fit"], seeds["gain"], marker, color=next(colours), label=label)
    ax.axhline(0, color=style.GREY, lw=0.8)
    reported_gain = _papers_gain("small")
    ax.axhline(reported_gain, color=style.BLACK, ls=":")
    ax.annotate(
        "the paper's gain",
        (0.02, reported_gain),
        xycoords=ax.get_yaxis_transform(),
        xytext=(0, -3),
        textcoords="offset points",
        va="top",
    )
    ax.set(
        title="Shapes-Small: a mark for each seed",
        xlabel="baseline's accuracy on\nits training views (%)",
        ylabel="greedy's gain, with no retake (points)",
    )
    ax.legend(fontsize=8, handlelength=1.5)


def networks_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each classifier's accuracy on Shapes-Small, for both networks and for the paper."""
    parts = by_part(where(frame, all_classifiers=True))
    measures = {"with no retake": before, "with every view retaken": after}
    curves = reported.TRIGGERS["small"]
    papers = {
        "with no retake": {"full": curves["score"][0], "greedy": curves["recoursenet"][0]},
        "with every view retaken": reported.TABLE["small"],
    }
    theirs = [
        ("the paper", when, method, mean)
        for when, by_method in papers.items()
        for method, mean in by_method.items()
    ]
    shown = {
        f"{_NETWORKS[setting(rows, 'network')]}, {_OPTIMISERS[setting(rows, 'optimiser')]}": rows
        for rows in (parts[part] for part in _ON_SHAPES_SMALL if part in parts)
    }
    ours = [
        (label, when, method, interval(100 * measure(rows, method)))
        for label, rows in shown.items()
        for when, measure in measures.items()
        for method in _CLASSIFIERS
    ]
    numbers = pd.DataFrame(theirs + ours, columns=["set-up", "when", "classifier", "accuracy (%)"])
    set_ups = ["the paper", *shown]
    picture, axes = style.figure(1, 2, 4.2, numbers, pd.concat(shown.values()), sharey=True)
    for ax, when in zip(axes, measures, strict=True):
        for set_up, _, method, accuracy in where(numbers, when=when).itertuples(index=False):
            label, colour, marker = _CLASSIFIERS[method]
            y = set_ups.index(set_up) + 0.18 * (list(_CLASSIFIERS).index(method) - 1.5)
            if isinstance(accuracy, Interval):
                name_once = label if (ax, set_up) == (axes[0], set_ups[-1]) else None
                style.whisker(ax, y, accuracy, color=colour, fmt=marker, ms=4, label=name_once)
            else:
                ax.plot(accuracy, y, marker, color=colour, ms=4)
        for y in range(1, len(set_ups)):
            ax.axhline(y - 0.5, color=style.GREY, lw=0.4)
        ax.set_xlabel(f"accuracy {when} (%)")
    axes[0].set(yticks=range(len(set_ups)), yticklabels=set_ups, ylim=(len(set_ups) - 0.5, -0.5))
    picture.legend(loc="outside upper center", ncols=4)
    return picture


def by_class_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw Figure 6. Each seed has its own good settings, so classes are ranked and not named."""
    frame = where(frame, by_class_and_epoch=True)
    ranked = pd.DataFrame(
        (part, method, rank, interval(100 * by_seed))
        for part, rows in by_part(frame).items()
        for method in _FIGURE_6
        for rank, by_seed in enumerate(
            np.sort(values(rows, "accuracy_by_class", method=method)).T, 1
        )
    ).set_axis(["part", "method", "rank", "accuracy"], axis=1)
    picture, panels = figures.panel_for_each_part(frame, ranked)
    for part, ax in panels.items():
        for position, method in enumerate(_FIGURE_6):
            curve = where(ranked, part=part, method=method)
            style.curve(ax, curve["rank"], curve["accuracy"], **figures.look(method, position))
        ax.set(ylim=(0, 102), xticks=[1, curve["rank"].max()])
    picture.supxlabel("classes, from each recommender's worst to its best", fontsize=9)
    picture.supylabel("accuracy with every view retaken (%)", fontsize=9)
    picture.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return picture


def objective_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw Figure 7, with the ends of the paper's curves in its first panel."""
    frame = where(frame, by_class_and_epoch=True)
    stages = {"by_round": "(a) greedy round", "by_recommender_epoch": "(b) recommender's epoch"}
    objectives = pd.DataFrame(
        (part, stage, step, interval(by_seed))
        for part, rows in by_part(frame).items()
        for stage in stages
        for step, by_seed in enumerate(values(rows, f"joint_objective.{stage}").T, 1)
    ).set_axis(["part", "stage", "step", "objective"], axis=1)
    picture, axes = style.figure(1, 2, 3.4, objectives, frame)
    undrawn = dict(reported.OBJECTIVE)  # the paper's curves, of which two tasks may share one
    for colour, (task, parts) in zip(style.PALETTE, by_task(frame).items(), strict=False):
        for part, rows in parts.items():
            dashes = "-" if setting(rows, "optimiser") == "sgd" else "--"
            look = {"color": colour, "ls": dashes, "marker": "", "label": name(part)}
            for ax, (stage, label) in zip(axes, stages.items(), strict=True):
                curve = where(objectives, part=part, stage=stage)
                style.curve(ax, curve["step"], curve["objective"], **look)
                ax.set_xlabel(label)
        if ends := undrawn.pop(data := reported.counterpart(task), None):
            label = f"Paper: {reported.name(data)}"
            axes[0].plot((1, 60), ends, "o:", color=colour, mfc="white", label=label)
    axes[0].set_ylabel("mean log-probability of the true class")
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return picture


def recommended_figure(rows: pd.DataFrame) -> style.Picture:
    """Draw Figure 8 for the first seed that stores its numbers."""
    first = first_seed(where(rows, by_class_and_epoch=True))
    shares = values(first, "recommended_share")[0]
    return figures.class_by_setting_figure(first, shares, "share of the class's test views")
