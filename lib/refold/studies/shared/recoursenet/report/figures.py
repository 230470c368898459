"""Figures 4 and 5 beside the paper's, the triggers on one classifier, and the heat maps."""

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import interval
from refold.studies.shared.recoursenet.config import STEPS
from refold.studies.shared.recoursenet.report import reported
from refold.studies.shared.recoursenet.report.selection import (
    by_part,
    by_task,
    dataset_of,
    described,
    first_seed,
    name,
    names,
    recommender_curve,
    settings_in_words,
    trigger_curve,
)

_RETAKEN = np.linspace(0, 100, STEPS + 1)
_X_LABEL = "test views retaken (%)"
_FIGURE_4 = {  # the classifier and the trigger of each of the paper's curves
    "recoursenet": ("greedy", "gain"),
    "random_greedy": ("greedy", "random"),
    "score": ("full", "confidence"),
    "automation": ("full", "predicted_loss"),
    "random": ("full", "random"),
}
_LEGENDS = {  # in place of a bare name
    "random_greedy": "random order, greedy classifier",
    "score": "Score: least confident first",
    "automation": "Full automation: highest predicted loss first",
    "random": "random order, full-data classifier",
    "constant": "Constant: always one setting",
    "siblings_only": "Without the counterfactual table",
    "only_phi": "Only φ: no table, harder half of the views",
    "irm": "IRM: a network in place of the table",
}
_TRIGGERS = ("gain", "confidence", "margin", "entropy", "predicted_loss", "oracle")


def _curves(
    frame: pd.DataFrame,
    methods: Iterable[str],
    curve_of: Callable[[pd.DataFrame, str], np.ndarray | None],
) -> pd.DataFrame:
    """Return each method's accuracy curve, in per cent, on each part that has one."""
    points = [
        (part, method, retaken, interval(100 * by_seed))
        for part, rows in by_part(frame).items()
        for method in methods
        if (curve := curve_of(rows, method)) is not None
        for retaken, by_seed in zip(_RETAKEN, curve.T, strict=True)
    ]
    return pd.DataFrame(points, columns=["part", "method", "retaken", "estimate"])


def look(method: str, position: int) -> dict[str, Any]:
    """Return a method's plot options. Each curve has its own marker, and the first lies on top."""
    label = _LEGENDS.get(method, style.name(method))
    return style.line(method) | {
        "label": label,
        "marker": "osD^vP"[position],
        "zorder": 9 - position,
    }


def _draw(ax: Any, curves: pd.DataFrame, part: str) -> None:
    for k, (method, points) in enumerate(where(curves, part=part).groupby("method", sort=False)):
        options = look(str(method), k) | {"markevery": STEPS // 5}
        style.curve(ax, points["retaken"], points["estimate"], **options)


def _beside_paper(
    frame: pd.DataFrame, ours: pd.DataFrame, theirs: reported.Curves, exact: set[tuple[str, str]]
) -> style.Picture:
    """Draw a row for each task, with a panel for each optimiser and then one for the paper."""
    tasks, methods = by_task(frame), list(ours["method"].unique())
    optimisers = list(frame["optimiser"].unique())
    papers = [
        (task, method, 100 * share, accuracy, "paper" if (data, method) in exact else "model-read")
        for task, data in zip(tasks, map(reported.counterpart, tasks), strict=True)
        for method, curve in theirs.get(data, {}).items()
        for share, accuracy in zip(reported.FRACTIONS, curve, strict=True)
    ]
    ours = ours.assign(origin="ours")
    numbers = pd.DataFrame([*ours.itertuples(index=False), *papers], columns=ours.columns)
    height, columns = 1.3 + 1.8 * len(tasks), len(optimisers) + 1
    picture, axes = style.figure(len(tasks), columns, height, numbers, frame, sharex=True)
    for panels, (task, parts) in zip(axes.reshape(-1, columns), tasks.items(), strict=True):
        for part, rows in parts.items():
            ax = panels[optimisers.index(setting(rows, "optimiser"))]
            _draw(ax, ours, part)
            ax.set_title(f"Ours: {name(part)}".replace(", ResNet", ",\nResNet"))
        data = reported.counterpart(task)
        for method, curve in theirs.get(data, {}).items():
            dotted = {} if (data, method) in exact else {"mfc": "white", "ls": ":"}
            options = look(method, methods.index(method) if method in methods else -1) | dotted
            panels[-1].plot(100 * np.array(reported.FRACTIONS), curve, **options)
            panels[-1].set_title(f"Paper: {reported.name(data)}")
        _share_scale(panels)
    picture.supxlabel(_X_LABEL, fontsize=9)
    picture.supylabel("accuracy (%)", fontsize=9)
    fullest = max((ax.get_legend_handles_labels() for ax in axes), key=lambda key: len(key[0]))
    picture.legend(*fullest, loc="outside upper center", ncols=2)
    return picture


def _share_scale(panels: np.ndarray) -> None:
    """Give the panels' vertical axes the same length, so that gaps compare. Hide empty panels."""
    drawn = [ax for ax in panels if ax.lines]
    limits = [np.clip(ax.get_ylim(), 0, 101) for ax in drawn]
    height = max(map(np.ptp, limits))
    for ax, (low, high) in zip(drawn, limits, strict=True):
        top = np.clip((low + high + height) / 2, height, 102)
        ax.set_ylim(top - height, top)
    for ax in panels:
        ax.set_visible(bool(ax.lines))


def trigger_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw the paper's Figure 4 for each part, beside the paper's own curves."""
    ours = _curves(frame, _FIGURE_4, lambda rows, method: trigger_curve(rows, *_FIGURE_4[method]))
    return _beside_paper(frame, ours, reported.TRIGGERS, reported.EXACT["triggers"])


def recommender_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw Figure 5 likewise. IRM uses the seeds that gave it the full-data classifier."""

    def curve(rows: pd.DataFrame, method: str) -> np.ndarray | None:
        rows = where(rows, irm_classifier="full") if method == "irm" else rows
        return None if rows.empty else recommender_curve(rows, method)

    ours = _curves(frame, reported.RECOMMENDERS["large"], curve)
    return _beside_paper(frame, ours, reported.RECOMMENDERS, reported.EXACT["recommenders"])


def same_classifier_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each trigger's lead over a random order, with one classifier and one recommender."""

    def over_random(rows: pd.DataFrame, trigger: str) -> np.ndarray:
        return trigger_curve(rows, "greedy", trigger) - trigger_curve(rows, "greedy", "random")

    leads = _curves(frame, _TRIGGERS, over_random)
    picture, panels = panel_for_each_part(frame, leads)
    for part, ax in panels.items():
        _draw(ax, leads, part)
        ax.axhline(0, color=style.GREY, lw=0.8)
    picture.supxlabel(_X_LABEL, fontsize=9)
    picture.supylabel("lead over a random order (points)", fontsize=9)
    picture.legend(*ax.get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return picture


def panel_for_each_part(
    frame: pd.DataFrame, numbers: pd.DataFrame
) -> tuple[style.Picture, dict[str, Any]]:
    parts = list(frame["part"].unique())
    n_rows = -(-len(parts) // 3)
    picture, axes = style.figure(n_rows, 3, 0.9 + 1.9 * n_rows, numbers, frame)
    for ax, part in zip_longest(axes, parts):
        ax.set(title=name(part or ""), visible=part is not None)
    return picture, dict(zip(parts, axes, strict=False))


def counterfactual_figure(rows: pd.DataFrame) -> style.Picture:
    """Draw the first seed's counterfactual table. Pairs that training never showed are blank."""
    first = first_seed(rows)
    table = np.where(values(first, "seen"), values(first, "counterfactual_table"), np.nan)[0]
    return class_by_setting_figure(first, table, "mean probability of the true class")


def class_by_setting_figure(seed: pd.DataFrame, table: np.ndarray, label: str) -> style.Picture:
    """Draw a (classes, settings) table of one seed, marking the good and corrupted settings."""
    classes = names(seed, "classes")
    settings = [words.replace("\n", ", ") for words in settings_in_words(seed)]
    numbers = pd.DataFrame(table, pd.Index(classes, name="class"), settings).reset_index()
    picture, (ax,) = style.figure(1, 1, 1.6 + 0.22 * len(settings), numbers, seed)
    picture.colorbar(ax.imshow(table.T, cmap="Blues", vmin=0, vmax=1, aspect="auto"), label=label)
    ax.set_xticks(range(len(table)), classes, rotation=45 * (max(map(len, classes)) > 3))
    ax.set_yticks(range(len(settings)), settings)
    ax.set(title=described(seed), xlabel="true class", ylabel=dataset_of(seed).components)
    if dataset_of(seed).is_meshes:
        marks = {"ls": "", "ms": 7, "mec": style.BLACK}
        good = range(len(table)), values(seed, "good_setting")[0]
        ax.plot(*good, marker="o", mfc="white", label="the class's good setting", **marks)
        corrupted = np.nonzero(values(seed, "corrupted")[0])
        ax.plot(*corrupted, marker="X", mfc=style.ORANGE, label="corrupted for this class", **marks)
        picture.legend(loc="outside lower center", ncols=2)
    return picture
