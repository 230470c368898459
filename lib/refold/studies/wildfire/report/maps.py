"""Figure 5.1, and the data of the interactive maps, whose script is book/_static/fire-map.js."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap

from refold.datasets.wildfire.grid import Grid
from refold.reporting import style
from refold.reporting.frames import by_seed, setting, trial_keys, values, where
from refold.reporting.text import Text
from refold.reporting.widgets import widget
from refold.studies.wildfire.loss import ACTIONS
from refold.studies.wildfire.maps import MAPPED_PARTITIONS
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    LIKELIEST_CELL,
    LOCATION,
    ORACLE,
    Comparison,
    Policy,
    on_records,
)

_ACTION_COLOURS = (style.YELLOW, style.SKY, style.RED)  # each shows on a light and a dark page
_ACTIONS = {"actions": ACTIONS, "actionColours": _ACTION_COLOURS}


def _whole_numbers(rows: pd.DataFrame) -> list[int]:
    """The first seed's list of cells, sets or actions."""
    return by_seed(where(rows, seed=0))[0].astype(int).tolist()


def figure_5_1(frame: pd.DataFrame) -> style.Picture:
    rows, task = where(frame, part="maps"), on_records(frame)[0]
    origami, grid = task.policies("vertex")[0], Grid()
    loss, height, slope, observed, targets = (
        values(rows, metric)[0]
        for metric in ("loss", "vegetation_height", "slope", "observed", "training_targets")
    )
    sets = _whole_numbers(task.stored("set_of_cell", origami))
    rank = np.argsort(np.argsort(-np.bincount(sets, observed), kind="stable"))  # the largest is 0
    panels: dict[str, tuple[np.ndarray, Any]] = {
        "vegetation height (m)": (height, "Greens"),
        "slope (degrees)": (slope, "Greys"),
        f"the sets of {origami.name}": (rank[sets] % 10, ListedColormap(style.PALETTE)),
        "weeks with the largest fire": (np.bincount(targets.astype(int), None, len(sets)), "Reds"),
        "loss of the best action": (loss.min(axis=0), "viridis"),
        "best action": (loss.argmin(axis=0), ListedColormap(_ACTION_COLOURS)),
    }
    numbers = pd.DataFrame({title: cells for title, (cells, _) in panels.items()})
    source = pd.concat([rows, task.stored("set_of_cell", origami)])
    picture, axes = style.figure(2, 3, 4.9, numbers, source, sharex=True, sharey=True)
    side, extent = round(len(sets) ** 0.5), (grid.west, grid.east, grid.south, grid.north)
    for k, (ax, (title, (cells, colours))) in enumerate(zip(axes, panels.items(), strict=True)):
        shown = cells if k < 2 else np.where(observed, cells, np.nan)
        image = ax.imshow(shown.reshape(side, side), colours, extent=extent)
        ax.set(title=title, xticks=[-121, -120, -119], yticks=[36, 37, 38, 39])
        if isinstance(colours, ListedColormap):
            image.set_clim(-0.5, colours.N - 0.5)
        if k != 2:  # the sets have no order
            bar = picture.colorbar(image, shrink=0.7)
    bar.set_ticks(range(len(ACTIONS)), labels=ACTIONS)
    picture.suptitle(f"Training weeks of the {task.title}", fontsize=9)
    picture.supxlabel("longitude (degrees)", fontsize=9)
    picture.supylabel("latitude (degrees)", fontsize=9)
    return picture


def fire_map(frame: pd.DataFrame) -> Text:
    """The first record's sets, under each objective and at each number of sets."""
    rows = where(frame, part="maps")
    (loss,) = values(rows, "loss")
    observed = _whole_numbers(where(rows, metric="observed"))
    columns = {"observed": observed} | dict(zip(ACTIONS, loss, strict=True))
    objectives: dict[str, Any] = {m: {"name": style.name(m), "cuts": {}} for m in MAPPED_PARTITIONS}
    for method, objective in objectives.items():
        for n_sets in setting(rows, "set_counts"):
            cut = objective["cuts"][n_sets] = _sets(where(rows, method=method, n_sets=n_sets))
            columns[f"{method}, {n_sets} sets"] = cut["sets"]
    content = _ACTIONS | {"loss": loss.tolist(), "observed": observed, "objectives": objectives}
    numbers = pd.DataFrame(columns).reset_index(names="cell")
    return Text(widget("fire-map", content), trial_keys(rows), [numbers])


def _sets(rows: pd.DataFrame) -> dict[str, list[int]]:
    metrics = {"sets": "set_of_cell", "setActions": "action_of_set"}
    return {name: _whole_numbers(where(rows, metric=metric)) for name, metric in metrics.items()}


def fire_weeks(frame: pd.DataFrame) -> Text:
    """What each policy did in each test week, with its first seed."""
    tasks, extras = on_records(frame), on_records(frame, "weekly_map")
    records = [_weeks(*pair) for pair in zip(tasks, extras, strict=True)]
    numbers = pd.concat(
        pd.DataFrame(
            {"data": record["name"], "week": record["dates"], "fire_cell": record["fires"]}
            | {f"loss of {policy['name']}": policy["losses"] for policy in record["policies"]}
        )
        for record in records
    )
    trials = trial_keys(pd.concat(task.source for task in (*tasks, *extras)))
    return Text(widget("fire-weeks", _ACTIONS | {"records": records}), trials, [numbers])


def _weeks(task: Comparison, extra: Comparison) -> dict[str, Any]:
    """`extra` holds the policies that were run for this map alone."""
    others = (LOCATION, DIRECT, CONSTANT, LAST_WEEK, ORACLE)
    burned = _whole_numbers(task.stored("burned"))
    return {
        "name": task.title,
        "dates": task.stored("date")["text"].tolist(),
        "fires": _whole_numbers(task.stored("fire_cell")),
        "actionLosses": by_seed(task.stored("action_losses"))[0].T.tolist(),
        "bestActions": _whole_numbers(task.stored("best_action")),
        "observed": burned if extra.setting("observed_only") else [1] * len(burned),
        "policies": [
            *(_policy(task, policy) for policy in task.policies("vertex")),
            *(_policy(extra, policy) for policy in (*extra.policies("regret"), LIKELIEST_CELL)),
            *(_policy(task, policy) for policy in others),
        ],
    }


def _policy(task: Comparison, policy: Policy) -> dict[str, Any]:
    """One that acts on its likeliest set or cell also says which that was."""
    shown: dict[str, Any] = {"name": policy.name, "losses": task.measured(policy)[0].tolist()}
    if policy.n_sets or policy == LIKELIEST_CELL:
        shown["predicted"] = _whole_numbers(task.stored("predicted_set", policy))
        shown["sets"] = _whole_numbers(task.stored("set_of_cell", policy))
    return shown
