"""The figures that compare the policies."""

from itertools import cycle, islice
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from refold.reporting import style
from refold.reporting.frames import trial_keys, where
from refold.reporting.statistics import Interval, interval
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    LAST_WEEK,
    ORACLE,
    ORIGAMI_5,
    RANDOM_ACTION,
    REGRET_5,
    SET_RULE_NAMES,
    SHIFTED_5,
    Comparison,
    in_simulator,
    on_records,
    papers_comparisons,
    with_known_sets,
)
from refold.studies.wildfire.report.evidence import MODELS, RIVALS, origami_with
from refold.studies.wildfire.rewritten_losses import SHIFTS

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
_SERIES_LOOKS = ((style.BLUE, "o"), (style.BLUE, "s"), (style.GREEN, "^"), (style.ORANGE, "D"))


def pipelines_figure() -> style.Picture:
    """Return the paper's Figure 4.1, redrawn."""
    picture, axes = style.figure(1, 3, 2.8)
    for ax, (method, (forecast, rule)) in zip(axes, _PIPELINES.items(), strict=True):
        steps = ["the latest fires,\nseason and terrain", f"a probability for\n{forecast}", rule]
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


def _whiskers(
    ax: Axes, gains: list[tuple[str, str, Interval]], rows: list[str], series: list[str]
) -> list[Line2D]:
    """Draw each (row, series, interval) of `gains`, and return a legend entry for each series."""
    offsets = np.linspace(-0.5, 0.5, len(series) + 2)[1:-1]
    looks: list[dict[str, Any]] = [
        {"color": colour, "marker": marker, "mfc": "white" if k == 0 else None}
        for k, (colour, marker) in enumerate(islice(cycle(_SERIES_LOOKS), len(series)))
    ]
    for row, name, gain in gains:
        k = series.index(name)
        style.whisker(ax, rows.index(row) + offsets[k], gain, fmt="", **looks[k])
    ax.axvline(0, color=style.BLACK, lw=0.8)
    ax.set_yticks(range(len(rows)), rows)
    ax.set_ylim(len(rows) - 0.5, -0.5)
    return [Line2D([], [], ls="", label=x, **look) for x, look in zip(series, looks, strict=True)]


def _intervals_figure(
    gains: list[tuple[str, str, str, Interval]], tasks: list[Comparison], label: str
) -> style.Picture:
    """Return a figure of intervals. Each entry of `gains` is (panel, row, series, interval)."""
    numbers = pd.DataFrame(gains, columns=["panel", "row", "series", "gain"])
    panels, rows, series = (numbers[x].unique().tolist() for x in ("panel", "row", "series"))
    source, height = pd.concat(task.source for task in tasks), 1.3 + 0.3 * len(rows)
    picture, axes = style.figure(1, len(panels), height, numbers, source, sharex=True, sharey=True)
    for ax, panel in zip(axes, panels, strict=True):
        handles = _whiskers(ax, [gain[1:] for gain in gains if gain[0] == panel], rows, series)
        ax.locator_params(axis="x", nbins=3)
        ax.set_title(fill(panel, 17 if len(panels) > 2 else 40))
    if len(series) > 1:
        picture.legend(handles=handles, loc="outside upper center", ncols=len(series))
    picture.supxlabel(f"{label} (higher is better)", fontsize=9)
    return picture


def gains_figure(frame: pd.DataFrame) -> style.Picture:
    """Return ORIGAMI's saving over each baseline, on every data set of Table 5.1."""
    tasks = papers_comparisons(frame)
    gains = [
        (task.title, rival.name, origami.name, task.gain(origami, rival))
        for task in tasks
        for rival in (RANDOM_ACTION, *RIVALS.values(), CONSTANT, LAST_WEEK)
        for origami in task.policies("vertex")
    ]
    return _intervals_figure(gains, tasks, "loss that ORIGAMI saves over each baseline")


def shift_figure(frame: pd.DataFrame) -> style.Picture:
    """Return what perfectly predicted sets save as the loss is shifted, above what trained
    networks save before and after the whole shift."""
    tasks, main = with_known_sets(frame), papers_comparisons(frame)[0]
    curves = {
        f"{name}: {rule_name}": policy._replace(rule=rule)
        for name, policy in (("ORIGAMI's sets", ORIGAMI_5), ("regret sets (ours)", REGRET_5))
        for rule, rule_name in SET_RULE_NAMES.items()
    }
    known = {
        (task.title, name): [task.scored_on(rewrite=x).gain(policy, CONSTANT) for x in SHIFTS]
        for task in tasks
        for name, policy in curves.items()
    }
    pipelines = (origami_with(main, 5), SHIFTED_5, REGRET_5)
    trained = [(x.name, p.name, main.gain(p, x)) for x in RIVALS.values() for p in pipelines]
    numbers = pd.DataFrame(
        [
            (title, name, share, CONSTANT.name, gain)
            for (title, name), gains in known.items()
            for share, gain in zip(SHIFTS.values(), gains, strict=True)
        ]
        + [(main.title, f"{name}, trained", None, rival, gain) for rival, name, gain in trained],
        columns=["data", "policy", "share of the shift", "baseline", "loss saved"],
    )
    picture = style.Picture(6.6, numbers, trial_keys(pd.concat(x.source for x in (*tasks, main))))
    top, bottom = picture.subfigures(2, 1, squeeze=False, height_ratios=(3, 2)).ravel()
    axes = top.subplots(1, len(tasks), sharey=True, squeeze=False)[0]
    for ax, task in zip(axes, tasks, strict=True):
        for name, policy in curves.items():
            look = style.line(policy.method) | {"label": name}
            look |= {"ls": "--", "mfc": "white"} if policy.rule == "expected" else {}
            style.curve(ax, [100 * x for x in SHIFTS.values()], known[task.title, name], **look)
        cell_known = task.gain(ORACLE, CONSTANT).mean
        ax.axhline(cell_known, color=style.BLACK, ls=":", label="knowing the fire's cell")
        ax.axhline(0, color=style.BLACK, lw=0.8)
        ax.set(title=task.title, xlabel="share of the shift added to the loss (%)")
    axes[0].set_ylabel("loss saved over the best constant action")
    top.suptitle("With a perfect predictor of the set", weight="bold", size=10)
    top.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    ax, rivals = bottom.subplots(), [rival.name for rival in RIVALS.values()]
    handles = _whiskers(ax, trained, rivals, [policy.name for policy in pipelines])
    ax.set_xlabel("loss saved over each baseline (the paper claims a saving above zero)")
    bottom.suptitle(f"With trained networks: {main.title}", weight="bold", size=10)
    bottom.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    return picture


def simulator_figure(frame: pd.DataFrame) -> style.Picture:
    """Return ORIGAMI's saving over each of the paper's baselines, in each simulator setting."""
    tasks = in_simulator(frame, "sweep")
    gains = [
        (rival.name, task.title, ORIGAMI_5.name, task.gain(ORIGAMI_5, rival))
        for rival in RIVALS.values()
        for task in tasks
    ]
    return _intervals_figure(gains, tasks, "regret that ORIGAMI (5) saves over each baseline")


def partitions_figure(frame: pd.DataFrame) -> style.Picture:
    """Return each partition's saving over the constant action, under both rules for acting."""
    tasks = on_records(frame, "partitions")
    gains = [
        (task.title, policy.partition_name, name, task.gain(policy._replace(rule=rule), CONSTANT))
        for task in tasks
        for policy in task.policies()
        for rule, name in SET_RULE_NAMES.items()
    ]
    return _intervals_figure(gains, tasks, "loss saved over the best constant action")


def robustness_figure(frame: pd.DataFrame) -> style.Picture:
    """Return ORIGAMI's saving over each baseline with early stopping, and with the other model."""
    tasks = {}
    for task in (*on_records(frame, "daily"), on_records(frame)[0]):
        tasks[f"{task.title}: last epoch"] = task
        tasks[f"{task.title}: early stopping"] = task.scored_on(stopping="early")
    for task in on_records(frame, "other_model", by="model"):
        tasks[f"{task.title}: {MODELS[task.id]}"] = task
    gains = [
        (rival.name, choice, origami.name, task.gain(origami, rival))
        for rival in RIVALS.values()
        for choice, task in tasks.items()
        for origami in task.policies("vertex")
    ]
    return _intervals_figure(
        gains, list(tasks.values()), "loss that ORIGAMI saves over each baseline"
    )


def training_size_figure(frame: pd.DataFrame) -> style.Picture:
    """Return each policy's regret in the simulator against the number of training weeks."""
    tasks = in_simulator(frame, "training_size")
    policies, sizes = tasks[0].policies(), [task.setting("train_weeks") for task in tasks]
    rows = [
        (*policy._replace(rule=rule), size, interval(task.measured(policy._replace(rule=rule))))
        for rule in SET_RULE_NAMES
        for policy in (*policies, CONSTANT, LAST_WEEK)
        for size, task in zip(sizes, tasks, strict=True)
    ]
    numbers = pd.DataFrame(rows, columns=["method", "n_sets", "rule", "train_weeks", "regret"])
    source = pd.concat(task.source for task in tasks)
    picture, axes = style.figure(1, 2, 3.5, numbers, source, sharey=True)
    titles = {"top": "acting on the likeliest cell or set", "expected": "acting on expected loss"}
    for ax, (rule, title) in zip(axes, titles.items(), strict=True):
        for k, policy in enumerate((*policies, CONSTANT, LAST_WEEK)):
            look: dict[str, Any] = {
                "color": style.GREY if policy == CONSTANT else style.BLACK,
                "ls": ":",
            }
            look = style.line(policy.method) if policy in policies else look
            look |= {"label": policy.name if policy.n_sets else policy.partition_name}
            look |= {"marker": _MARKERS[k % len(_MARKERS)]}
            regrets = where(numbers, **policy._replace(rule=rule)._asdict())["regret"]
            style.curve(ax, sizes, regrets, **look)
        ax.set_title(title)
        style.log_ticks(ax, sizes, "simulated training weeks")
    axes[0].set(ylabel="regret (lower is better)", ylim=(0, None))
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture
