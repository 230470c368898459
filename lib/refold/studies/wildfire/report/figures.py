"""The figures that compare the policies."""

from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from refold.reporting import style
from refold.reporting.frames import where
from refold.reporting.statistics import Interval, interval
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    LIKELIEST_CELL,
    LOCATION,
    ORACLE,
    ORIGAMI_5,
    RULE_NAMES,
    Comparison,
    in_simulator,
    on_records,
    papers_comparisons,
)
from refold.studies.wildfire.report.evidence import MODELS, RIVALS

_LOSSES = {
    "equal": "equal weights",
    "named": "only B.1's named factors",
    "land_dearer": "land a quarter dearer",
    "aircraft_dearer": "aircraft a quarter dearer",
    "indirect_dearer": "indirect a quarter dearer",
}
# What each pipeline's model forecasts, and how the pipeline acts on that.
_PIPELINES = {
    "location": (
        "each of 1,600 cells",
        "the likeliest cell's best action,\nor the least expected loss",
    ),
    "direct": ("each of 3 actions", "the likeliest action"),
    "vertex": ("each of a few sets", "the action most often best\nin the likeliest set"),
}
_MARKERS = "os^Dv"


def pipelines_figure() -> style.Picture:
    """Figure 4.1."""
    picture, axes = style.figure(1, 3, 2.8)
    for ax, (method, (forecast, rule)) in zip(axes, _PIPELINES.items(), strict=True):
        steps = ["this week's fires\nand the landscape", f"a probability for\n{forecast}", rule]
        for k, step in enumerate([*steps, "land, aircraft or indirect"]):
            edge = style.colour(method) if k in (1, 2) else style.GREY
            box = {"boxstyle": "round,pad=0.4", "fc": "white", "ec": edge}
            ax.text(0, -k, step, ha="center", va="center", bbox=box)
            if k:
                ax.annotate("", (0, 0.3 - k), (0, 0.7 - k), arrowprops={"arrowstyle": "->"})
        ax.text(0.08, -0.5, "model", va="center", color=style.GREY)
        title = "ORIGAMI" if method == "vertex" else style.name(method)
        ax.set(title=title, xlim=(-1, 1), ylim=(-3.3, 0.4))
        ax.set_axis_off()
    return picture


def _intervals_figure(
    gains: list[tuple[str, str, str, Interval]], tasks: list[Comparison], label: str
) -> style.Picture:
    """`gains` holds each interval after the names of its panel, its row and its series."""
    numbers = pd.DataFrame(gains, columns=["panel", "row", "series", "gain"])
    panels, rows, series = (numbers[x].unique().tolist() for x in ("panel", "row", "series"))
    source, height = pd.concat(task.source for task in tasks), 1.3 + 0.3 * len(rows)
    picture, axes = style.figure(1, len(panels), height, numbers, source, sharex=True, sharey=True)
    shifts = np.linspace(-0.5, 0.5, len(series) + 2)[1:-1]
    looks: list[dict[str, Any]] = [
        {
            "color": style.BLUE,
            "marker": _MARKERS[k % len(_MARKERS)],
            "mfc": "white" if k % 2 else None,
        }
        for k in range(len(series))
    ]
    for panel, row, name, gain in gains:
        k = series.index(name)
        style.whisker(
            axes[panels.index(panel)], rows.index(row) + shifts[k], gain, fmt="", **looks[k]
        )
    for ax, panel in zip(axes, panels, strict=True):
        ax.axvline(0, color=style.BLACK, lw=0.8)
        ax.locator_params(axis="x", nbins=3)
        ax.set_title(fill(panel, 16 if len(panels) > 2 else 40))
    axes[0].set_yticks(range(len(rows)), rows)
    axes[0].set_ylim(len(rows) - 0.5, -0.5)
    handles = [Line2D([], [], ls="", **look) for look in looks]
    picture.legend(handles, series, loc="outside upper center", ncols=len(series))
    picture.supxlabel(f"{label} (higher is better)", fontsize=9)
    return picture


def gains_figure(frame: pd.DataFrame) -> style.Picture:
    tasks = papers_comparisons(frame)
    gains = [
        (task.title, rival.name, origami.name, task.gain(origami, rival))
        for task in tasks
        for rival in RIVALS.values()
        for origami in task.policies("vertex")
    ]
    return _intervals_figure(gains, tasks, "loss that ORIGAMI saves over each rival")


def partitions_figure(frame: pd.DataFrame) -> style.Picture:
    tasks = on_records(frame, "partitions")
    gains = [
        (task.title, policy.partition_name, name, task.gain(policy._replace(rule=rule), CONSTANT))
        for task in tasks
        for policy in task.policies()
        for rule, name in RULE_NAMES.items()
    ]
    return _intervals_figure(gains, tasks, "loss saved over the best constant action")


def robustness_figure(frame: pd.DataFrame) -> style.Picture:
    main = on_records(frame)[0]
    tasks = {"Table 5.1": main, "early stopping": main.scored_on(stopping="early")}
    tasks |= {MODELS[task.id]: task for task in on_records(frame, "other_model", by="model")}
    tasks |= {_LOSSES[task.id]: task for task in on_records(frame, "sensitivity", by="loss")}
    gains = [
        (rival.name, choice, origami.name, task.gain(origami, rival))
        for rival in (DIRECT, LIKELIEST_CELL, LOCATION, CONSTANT)
        for choice, task in tasks.items()
        for origami in task.policies("vertex")
    ]
    label = f"loss that ORIGAMI saves over each rival, on {main.title}"
    return _intervals_figure(gains, list(tasks.values()), label)


def training_size_figure(frame: pd.DataFrame) -> style.Picture:
    tasks = in_simulator(frame, "training_size")
    policies, sizes = tasks[0].policies(), [task.setting("train_weeks") for task in tasks]
    rows = [
        (*policy._replace(rule=rule), size, interval(task.measured(policy._replace(rule=rule))))
        for rule in RULE_NAMES
        for policy in (*policies, CONSTANT, LAST_WEEK)
        for size, task in zip(sizes, tasks, strict=True)
    ]
    numbers = pd.DataFrame(rows, columns=["method", "n_sets", "rule", "train_weeks", "regret"])
    source = pd.concat(task.source for task in tasks)
    picture, axes = style.figure(1, 2, 3.5, numbers, source, sharey=True)
    for ax, (rule, name) in zip(axes, RULE_NAMES.items(), strict=True):
        for k, policy in enumerate((*policies, CONSTANT, LAST_WEEK)):
            look: dict[str, Any] = {
                "color": style.GREY if policy == CONSTANT else style.BLACK,
                "ls": ":",
            }
            look = style.line(policy.method) if policy in policies else look
            look |= {"label": policy.partition_name, "marker": _MARKERS[k % len(_MARKERS)]}
            regrets = where(numbers, **policy._replace(rule=rule)._asdict())["regret"]
            style.curve(ax, sizes, regrets, **look)
        ax.set_title(f"rule for acting: {name}")
        style.log_ticks(ax, sizes, "simulated training weeks")
    axes[0].set(ylabel="regret against the Bayes action", ylim=(0, None))
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def _coordinates(task: Comparison) -> tuple[float, float]:
    """Two percentages of what the oracle saves over the constant action on the test weeks: what
    five vertex sets hide even when the set is known, and what last week's cell keeps."""
    constant, last_week, oracle = (
        task.measured(p, "loss").mean() for p in (CONSTANT, LAST_WEEK, ORACLE)
    )
    known, saving = task.measured(ORIGAMI_5, "loss_if_set_known").mean(), constant - oracle
    return 100 * (known - oracle) / saving, 100 * (constant - last_week) / saving


def claim_map(frame: pd.DataFrame) -> style.Picture:
    """Where ORIGAMI (5) beats location predict, under each of that rival's rules."""
    real = [task for task in papers_comparisons(frame) if task.id != "simulated"]
    tasks = [t for t in (*in_simulator(frame, "sweep"), *real) if ORIGAMI_5 in t.policies()]
    rows = [
        (
            rival.rule,
            task.title,
            task.score == "loss",
            *_coordinates(task),
            task.gain(ORIGAMI_5, rival),
        )
        for rival in (LIKELIEST_CELL, LOCATION)
        for task in tasks
    ]
    numbers = pd.DataFrame(
        rows, columns=["rule", "data", "is_real", "hidden", "persistent", "gain"]
    )
    source = pd.concat(task.source for task in tasks)
    picture, axes = style.figure(1, 2, 4.2, numbers, source, sharex=True, sharey=True)
    outcomes = {
        "ORIGAMI is better": style.BLUE,
        "cells are better": style.RED,
        "undecided": "white",
    }
    for rule, title, is_real, *place, gain in rows:
        ax = axes[list(RULE_NAMES).index(rule)]
        colour = style.BLUE if gain.low > 0 else style.RED if gain.high < 0 else "white"
        ax.plot(*place, "s" if is_real else "o", ms=8, mfc=colour, mec=style.BLACK)
        if is_real:
            ax.annotate(title, place, (8, 0), va="center", size=8, textcoords="offset points")
    for ax in axes:
        ax.text(
            0,
            0.05,
            "a loss made\nfor the sets",
            ha="center",
            size=8,
            transform=ax.get_xaxis_transform(),
        )
        ax.axvline(0, 0.15, color=style.GREY, lw=0.5, zorder=0)
        ax.set_xlim(-45, numbers["hidden"].max() + 110)
    axes[0].set_title("against acting on the likeliest cell (B.1)")
    axes[1].set_title("against acting on expected loss (section 5.1)")
    axes[0].set_ylabel("how predictable the fires are:\nsaving kept by last week's cell (%)")
    picture.supxlabel("how badly the loss suits the sets: saving hidden by them (%)", fontsize=9)
    key = [
        Line2D([], [], ls="", marker="o", ms=8, mfc=c, mec=style.BLACK) for c in outcomes.values()
    ]
    picture.legend(key, outcomes, loc="outside upper center", ncols=3, handlelength=1)
    return picture
