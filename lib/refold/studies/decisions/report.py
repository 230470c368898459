"""The chapter's evidence, figures and tables."""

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
from refold.reporting.verdicts import Measurement, Verdict
from refold.studies.decisions import costs

TASKS = {
    "bikes": "bike stocking",
    "requests": "CLINC150 routing",
    "pictures": "CIFAR-100 filing",
    "cards": "digits, a made-up demand",
}
METHODS = {
    "folded": "FoldedClassifier",
    "constant": "always the same action",
    "uncalibrated": "no folding, uncalibrated",
    "unfolded": "no folding",
    "vertex": "the paper's vertex sets",
    "centred_ward": "Ward clustering",
    "best_action": "grouping by best action",
    "regret_sets": "FoldedClassifier with regret sets",
    "random_sets": "FoldedClassifier with random sets",
    "unfolded_more_trees": "no folding, more trees",
    "best_action_more_trees": "grouping by best action, more trees",
    "regression": "cost regression",
    "spo_plus": "SPO+",
    "quantile_regression": "quantile regression",
    "residual_quantiles": "regression with residual quantiles",
}
_LEARNERS = {"linear": "linear model", "trees": "forest", "boosting": "boosting"}
# The opening comparison leaves these to the full table.
_CONTROLS = ("constant", "regret_sets", "random_sets")
_CURVES = {
    "folded": style.colour("regret"),
    "unfolded": style.RED,
    "best_action": style.GREY,
    "vertex": style.colour("vertex"),
    "regression": style.ORANGE,
    "residual_quantiles": style.BLACK,
}
# These claims compare FoldedClassifier with one baseline, on each task.
_BY_TASK = {
    "folding_lowers_regret": "unfolded",
    "beats_spo_plus": "spo_plus",
    "beats_quantile_regression": "quantile_regression",
    "beats_residual_quantiles": "residual_quantiles",
}
# These claims compare a method with a baseline, over all tasks together.
_POOLED = {
    "target_against_unfolded": ("folded", "unfolded"),
    "target_against_best_action": ("folded", "best_action"),
    "target_against_regression": ("folded", "regression"),
    "beats_larger_forest": ("folded", "unfolded_more_trees"),
    "regret_sets_help": ("regret_sets", "folded"),
    "regret_sets_beat_random_sets": ("regret_sets", "random_sets"),
}


class Cell(NamedTuple):
    """A cell is one combination of a task, a learner and a training size."""

    task: str
    learner: str
    n_train: int

    def __str__(self) -> str:
        return f"{TASKS[self.task]}, {_LEARNERS[self.learner]}, {self.n_train:,} examples"


Regrets = dict[Cell, dict[str, np.ndarray]]  # by method: (seeds, blocks of scored rows)


def regrets_of(frame: pd.DataFrame, metric: str = "regret") -> Regrets:
    """Return each method's regret in each cell, for each seed and block of scored rows."""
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
    """Return the log of each seed's mean regret, linearised over the blocks of test rows.

    The result keeps a column for each block, so that an interval can allow for the choice of test
    rows as well as for the seeds.
    """
    mean = regret.mean(axis=1, keepdims=True) + 1e-12
    return np.log(mean) + regret / mean - 1


def _geometric_mean(logs: Iterable[np.ndarray]) -> Interval | None:
    given = list(logs)
    return interval_over_objects(np.mean(given, axis=0)).exp() if given else None


def ratio(regrets: Regrets, method: str, rival: str) -> Interval | None:
    """Return the method's regret divided by the rival's, or None if no cell has both.

    The ratio is a geometric mean over the cells that have both.
    """
    both = [x for x in regrets.values() if method in x and rival in x]
    return _geometric_mean(_logged(x[method]) - _logged(x[rival]) for x in both)


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    """Return the ratio that decides each claim, on each task or over all tasks."""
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
    by_cell = {c: r for c, x in regrets.items() if (r := ratio({c: x}, "folded", "unfolded"))}
    cell, worst = max(by_cell.items(), key=lambda item: item[1].high)
    return [*found, Measurement("decisions.never_much_worse", "all", str(cell), worst)]


def _tests_of_task(regrets: Regrets) -> dict[str, Interval | None]:
    """Return the ratio of each claim that is judged by task, from one task's regrets."""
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
    """Return whether the best tuning run clearly beats a constant action on validation rows."""
    runs = [(x["constant"][0], regret[0]) for x in pilots.values() for regret in x.values()]
    constant, best = min(runs, key=lambda run: run[1].mean())
    return interval(constant - best).low > 0


def scale(frame: pd.DataFrame) -> str:
    sizes = listed([f"{n:,}" for n in sorted(frame["n_train"].unique())])
    return (
        f"Real data and costs of our own, at a small scale: {sizes} training examples, forests "
        f"of {setting(frame, 'n_trees')} trees, {setting(frame, 'cv_folds')}-fold "
        f"cross-validation and {frame['seed'].nunique()} seeds. The paper has no such experiment."
    )


def costs_figure() -> style.Picture:
    """Draw the cost of each stock of bikes against the demand, and where each stock is best."""
    loss = costs.bike_stocking()
    picture, (ax,) = style.figure(1, 1, 3.0, loss.T.reset_index(names="demand"))
    best_stock = loss.idxmin()
    for (stock, cost), colour in zip(loss.iterrows(), style.PALETTE, strict=False):
        ax.plot(cost, color=colour, lw=0.8)
        ax.plot(cost[best_stock == stock], "o", color=colour, label=f"{stock} bikes")
    ax.set(
        xlabel="the outcome: riders who want a bike in that hour", ylabel="cost", ylim=(-10, 650)
    )
    picture.legend(loc="outside right center", title="the action", handlelength=1)
    return picture


def learning_curves(frame: pd.DataFrame) -> style.Picture:
    """Draw test regret against training size, with a panel for each task and learner."""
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
        style.log_ticks(ax, panel["n_train"], "training examples")
        title = f"{TASKS[task]}, {_LEARNERS[str(learner)]}"
        ax.set(title=title, ylabel="mean regret (cost units)" * (column == 0), visible=True)
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return picture


def _ratios(regrets: Regrets) -> pd.DataFrame:
    """Return FoldedClassifier's regret divided by each baseline's, with a column a task."""
    rivals = [name for name in list(METHODS)[1:] if any(name in x for x in regrets.values())]
    columns = {
        TASKS[task]: [ratio(cells, "folded", rival) for rival in rivals]
        for task, cells in _by_task(regrets).items()
    }
    return pd.DataFrame({"Baseline": [METHODS[rival] for rival in rivals]} | columns, rivals)


def rivals_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw FoldedClassifier's regret divided by each baseline's, with a panel for each task."""
    numbers = _ratios(regrets_of(frame)).drop(list(_CONTROLS), errors="ignore")
    tasks, height = numbers.columns[1:], 1 + 0.23 * len(numbers)
    picture, axes = style.figure(1, len(tasks), height, numbers, frame, sharey=True)
    for ax, task in zip(axes, tasks, strict=True):
        for place, x in enumerate(numbers[task]):
            if x:
                colour = style.GREEN if x.high < 1 else style.RED if x.low > 1 else style.GREY
                style.whisker(ax, -place, x, color=colour)
        ax.axvline(1, color=style.BLACK, lw=0.8)
        ax.set(title=task, yticks=-np.arange(len(numbers)), yticklabels=numbers["Baseline"])
        ax.grid(axis="y", alpha=0.3)
    label = "regret of FoldedClassifier ÷ regret of the baseline (below 1, FoldedClassifier wins)"
    picture.supxlabel(label, size="medium")
    return picture


def rivals_table(frame: pd.DataFrame) -> Text:
    """Return FoldedClassifier's regret divided by each baseline's, on each task."""
    return table(_ratios(regrets_of(frame)), frame)


def ratios_table(verdicts: list[Verdict], frame: pd.DataFrame, *claims: str) -> Text:
    """Return the ratios that decide the named claims: a row a claim, and a column a task."""
    rows: dict[str, dict[str, Interval | None]] = {}
    for row in verdicts:
        if row.claim.id.removeprefix("decisions.") in claims:
            rows.setdefault(row.claim.test, {})[TASKS.get(row.data_id, "Measured")] = row.measured
    numbers = pd.DataFrame({"Ratio": test, **ratios} for test, ratios in rows.items())
    return table(numbers, frame) if rows else Text("These comparisons were not run.")


def regret_table(frame: pd.DataFrame) -> Text:
    """Return each method's mean regret in each cell, and the name of the best method."""
    records = []
    for cell, regrets in regrets_of(frame).items():
        means = {name: regrets[x].mean() for x, name in METHODS.items() if x in regrets}
        records.append({"Set-up": str(cell), "Best": min(means, key=means.__getitem__), **means})
    return table(pd.DataFrame(records), frame)


def choice_table(frame: pd.DataFrame) -> Text:
    """Return the weights that FoldedClassifier gave its candidates, over sizes and seeds."""
    rows = frame[(frame["method"] == "folded") & frame["position"].isna()]
    trials = rows.pivot(index=["task", "learner", "trial"], columns="metric", values="value")
    columns = {
        "Share of fits that fold": trials["weight.unfolded"] < 1,
        "Mean number of models kept": trials["models"],
        "Weight on no folding": trials["weight.unfolded"],
        "Weight on grouping by best action": trials["weight.best_action"],
        "Weight on regret sets": trials["weight.regret"],
    }
    means = pd.DataFrame(columns).groupby(["task", "learner"]).mean()
    names = [f"{TASKS[task]}, {_LEARNERS[learner]}" for task, learner in means.index]
    means.insert(0, "Task and learner", names)
    return table(means, rows, default=decimals(2))
