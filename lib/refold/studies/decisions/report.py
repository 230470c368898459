"""The results as evidence, figures and tables. A cell is a task, a learner and a training size."""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import by_seed, parts, setting, where
from refold.reporting.statistics import (
    Interval,
    geometric_interval,
    interval,
    interval_over_objects,
)
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text, listed
from refold.reporting.verdicts import Measurement

TASKS = {
    "bikes": "bike stocking",
    "requests": "CLINC150 routing",
    "pictures": "CIFAR-100 filing",
    "cards": "digits, a made-up demand",
}
METHODS = {
    "folded": "FoldedClassifier",
    "constant": "one action always",
    "uncalibrated": "unfolded, uncalibrated",
    "unfolded": "unfolded",
    "vertex": "vertex sets",
    "centred_ward": "centred Ward",
    "best_action": "by best action",
    "regret_sets": "itself, with regret sets",
    "random_sets": "itself, with random sets",
    "unfolded_more_trees": "unfolded, more trees",
    "best_action_more_trees": "by best action, more trees",
    "regression": "direct regression",
    "spo_plus": "SPO+",
    "quantile_regression": "quantile regression",
    "residual_quantiles": "residual quantiles",
}
_CURVES = {
    "folded": style.colour("regret"),
    "unfolded": style.RED,
    "best_action": style.GREY,
    "vertex": style.colour("vertex"),
    "regression": style.ORANGE,
    "residual_quantiles": style.BLACK,
}
# The rival of each claim that is a plain ratio on each task.
_BY_TASK = {
    "folding_lowers_regret": "unfolded",
    "beats_spo_plus": "spo_plus",
    "beats_quantile_regression": "quantile_regression",
    "beats_residual_quantiles": "residual_quantiles",
}
# The method and the rival of each claim that is a plain ratio over all tasks.
_POOLED = {
    "target_against_unfolded": ("folded", "unfolded"),
    "target_against_best_action": ("folded", "best_action"),
    "target_against_regression": ("folded", "regression"),
    "beats_larger_forest": ("folded", "unfolded_more_trees"),
    "regret_sets_help": ("regret_sets", "folded"),
    "regret_sets_beat_random_sets": ("regret_sets", "random_sets"),
}


class Cell(NamedTuple):
    task: str
    learner: str
    n_train: int

    def __str__(self) -> str:
        return f"{TASKS[self.task]}, {self.learner}, {self.n_train:,} rows"


Regrets = dict[Cell, dict[str, np.ndarray]]  # by method: (seeds, blocks of scored rows)


def regrets_of(frame: pd.DataFrame, metric: str = "regret") -> Regrets:
    found: Regrets = {}
    groups = where(frame, metric=metric).groupby([*Cell._fields, "part", "method"], sort=False)
    for (task, learner, n_train, part, method), rows in groups:
        name = f"{method}_more_trees" if part == "more_trees" else method
        found.setdefault(Cell(task, learner, int(n_train)), {})[name] = by_seed(rows)
    return found


def _by_task(regrets: Regrets) -> dict[str, Regrets]:
    tasks = dict.fromkeys(cell.task for cell in regrets)
    return {task: {cell: x for cell, x in regrets.items() if cell.task == task} for task in tasks}


def _logged(regret: np.ndarray) -> np.ndarray:
    """Each seed's log of its mean regret, spread over the blocks to first order.

    So an interval can allow for the luck of the test rows as well as that of the seeds.
    """
    mean = regret.mean(axis=1, keepdims=True) + 1e-12
    return np.log(mean) + regret / mean - 1


def _geometric_mean(logs: Iterable[np.ndarray]) -> Interval | None:
    given = list(logs)
    return interval_over_objects(np.mean(given, axis=0)).exp() if given else None


def ratio(regrets: Regrets, method: str, rival: str) -> Interval | None:
    """The geometric mean over the cells that have both methods, if any has."""
    both = [x for x in regrets.values() if method in x and rival in x]
    return _geometric_mean(_logged(x[method]) - _logged(x[rival]) for x in both)


def _ratio_by_cell(regrets: Regrets, rival: str) -> dict[Cell, Interval]:
    ratios = {cell: ratio({cell: x}, "folded", rival) for cell, x in regrets.items()}
    return {cell: measured for cell, measured in ratios.items() if measured}


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    if not {"folds", "rivals"} <= parts(frame):
        return []
    regrets, pilots = regrets_of(frame), _by_task(regrets_of(frame, "pilot_regret"))
    found = [
        Measurement(f"decisions.{claim}", task, TASKS[task], measured, _has_signal(pilots[task]))
        for task, cells in _by_task(regrets).items()
        for claim, measured in _tests_of_task(cells).items()
        if measured
    ]
    for claim, pair in _POOLED.items():
        if measured := ratio(regrets, *pair):
            found.append(Measurement(f"decisions.{claim}", "all", "all tasks", measured))
    cell, worst = max(_ratio_by_cell(regrets, "unfolded").items(), key=lambda item: item[1].high)
    return [*found, Measurement("decisions.never_much_worse", "all", str(cell), worst)]


def _tests_of_task(regrets: Regrets) -> dict[str, Interval | None]:
    folded, unfolded = (
        {cell: _logged(x[method]) for cell, x in regrets.items()}
        for method in ("folded", "unfolded")
    )
    learners = dict.fromkeys(cell.learner for cell in regrets)
    by_size = [sorted(cell for cell in regrets if cell.learner == name) for name in learners]
    steps = [step for cells in by_size for step in pairwise(cells)]
    ends = [(cells[0], cells[-1]) for cells in by_size if len(cells) > 1]
    return {claim: ratio(regrets, "folded", rival) for claim, rival in _BY_TASK.items()} | {
        "vertex_lowers_regret": ratio(regrets, "vertex", "unfolded"),
        "needs_less_data": _geometric_mean(folded[few] - unfolded[more] for few, more in steps),
        "gain_is_largest_with_little_data": _geometric_mean(
            (folded[few] - unfolded[few]) - (folded[most] - unfolded[most]) for few, most in ends
        ),
    }


def _has_signal(pilots: Regrets) -> bool:
    """Whether the best pilot run beats a constant action, over the blocks of validation rows."""
    runs = [(x["constant"][0], regret[0]) for x in pilots.values() for regret in x.values()]
    constant, best = min(runs, key=lambda run: run[1].mean())
    return interval(constant - best).low > 0


def scale(frame: pd.DataFrame) -> str:
    sizes = listed([f"{n:,}" for n in sorted(frame["n_train"].unique())])
    return (
        f"Real data and costs of our own, at a small scale: {sizes} training rows, forests "
        f"of {setting(frame, 'n_trees')} trees, {setting(frame, 'cv_folds')}-fold "
        f"cross-validation and {frame['seed'].nunique()} seeds. The paper has no such experiment."
    )


def learning_curves(frame: pd.DataFrame) -> style.Picture:
    numbers = pd.DataFrame(
        [
            (*cell, method, geometric_interval(regrets[method].mean(axis=1) + 1e-12))
            for cell, regrets in regrets_of(frame).items()
            for method in _CURVES
            if method in regrets
        ],
        columns=[*Cell._fields, "method", "regret"],
    )
    panels = numbers.groupby(["learner", "task"], sort=False)
    learners, n_columns = list(numbers["learner"].unique()), numbers["task"].nunique()
    height = 0.8 + 2.2 * len(learners)
    picture, axes = style.figure(len(learners), n_columns, height, numbers, frame)
    for ax in axes:
        ax.set_visible(False)
    for (learner, task), panel in panels:
        column = list(numbers["task"].unique()).index(task)
        ax = axes[learners.index(learner) * n_columns + column]
        for method, rows in panel.groupby("method", sort=False):
            look = {"label": METHODS[str(method)], "color": _CURVES[str(method)]}
            weight = {"lw": 2.4, "zorder": 3} if method == "folded" else {"lw": 1.1, "ms": 3}
            style.curve(ax, rows["n_train"], rows["regret"], **look, **weight)
        style.log_ticks(ax, panel["n_train"], "training rows")
        ax.set(
            title=f"{TASKS[task]}, {learner}", ylabel="test regret" * (column == 0), visible=True
        )
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def _ratios(regrets: Regrets) -> pd.DataFrame:
    """The estimator's regret over each rival's, with a row for each rival that ran."""
    rivals = [name for name in list(METHODS)[1:] if any(name in x for x in regrets.values())]
    columns = {
        TASKS[task]: [ratio(cells, "folded", rival) for rival in rivals]
        for task, cells in _by_task(regrets).items()
    }
    return pd.DataFrame({"Against": [METHODS[rival] for rival in rivals]} | columns, rivals)


def rivals_figure(frame: pd.DataFrame) -> style.Picture:
    numbers = _ratios(regrets_of(frame)).drop("constant")
    tasks, height = numbers.columns[1:], 1 + 0.23 * len(numbers)
    picture, axes = style.figure(1, len(tasks), height, numbers, frame, sharey=True)
    for ax, task in zip(axes, tasks, strict=True):
        for place, x in enumerate(numbers[task]):
            if x:
                colour = style.GREEN if x.high < 1 else style.RED if x.low > 1 else style.GREY
                style.whisker(ax, -place, x, color=colour)
        ax.axvline(1, color=style.BLACK, lw=0.8)
        ax.set(title=task, yticks=-np.arange(len(numbers)), yticklabels=numbers["Against"])
        ax.grid(axis="y", alpha=0.3)
    picture.supxlabel("FoldedClassifier's test regret over the rival's", size="medium")
    return picture


def rivals_table(frame: pd.DataFrame) -> Text:
    """The ratios, and how many cells each rival wins."""
    numbers = _ratios(regrets := regrets_of(frame))
    by_cell = [_ratio_by_cell(regrets, rival).values() for rival in numbers.index]
    counts = {
        "Cells": [len(ratios) for ratios in by_cell],
        "Rival ahead": [sum(x.mean > 1 for x in ratios) for ratios in by_cell],
        "Clearly": [sum(x.low > 1 for x in ratios) for ratios in by_cell],
    }
    return table(numbers.assign(**counts), frame, dict.fromkeys(counts, str), decimals(2))


def regret_table(frame: pd.DataFrame) -> Text:
    """Each method's mean regret in each cell, and the method with the least."""
    records = []
    for cell, regrets in regrets_of(frame).items():
        means = {name: regrets[x].mean() for x, name in METHODS.items() if x in regrets}
        records.append({"Cell": str(cell), "Least": min(means, key=means.__getitem__), **means})
    return table(pd.DataFrame(records), frame)


def choice_table(frame: pd.DataFrame) -> Text:
    """What the estimator chose, as a mean over sizes and seeds."""
    rows = frame[(frame["method"] == "folded") & frame["position"].isna()]
    trials = rows.pivot(index=["task", "learner", "trial"], columns="metric", values="value")
    columns = {
        "Share of fits that fold": trials["weight.unfolded"] < 1,
        "Models kept": trials["models"],
        "Weight on unfolded": trials["weight.unfolded"],
        "On best action": trials["weight.best_action"],
        "On regret sets": trials["weight.regret"],
    }
    means = pd.DataFrame(columns).groupby(["task", "learner"]).mean()
    means.insert(0, "Task and learner", [f"{TASKS[task]}, {name}" for task, name in means.index])
    return table(means, rows, default=decimals(2))
