"""Figure 5.1, and the data of the interactive maps, whose script is book/_static/fire-map.js."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap, LogNorm

from refold.datasets.wildfire import builder
from refold.datasets.wildfire.grid import Grid
from refold.reporting import style
from refold.reporting.frames import by_seed, setting, trial_keys, values, where
from refold.reporting.text import Text
from refold.reporting.widgets import widget
from refold.studies.wildfire.loss import ACTIONS, decision_loss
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
_EXAMPLE_DAY = "2013-08-22"  # during the Rim Fire
_ACTIONS = {"actions": ACTIONS, "actionColours": _ACTION_COLOURS}


def _whole_numbers(rows: pd.DataFrame) -> list[int]:
    """Return the first seed's list of cells, sets or actions."""
    return by_seed(where(rows, seed=0))[0].astype(int).tolist()


def example_figure() -> style.Picture:
    """Return one day of the shipped daily record: its input, its target, and the choice to make."""
    record, grid = builder.load("modis_daily", None), Grid()
    day = np.searchsorted(record.weeks, np.datetime64(_EXAMPLE_DAY))
    cell, extent = record.fires.largest[day], (grid.west, grid.east, grid.south, grid.north)
    losses = decision_loss(record)[:, cell]
    picture, axes = style.figure(1, 3, 2.9, width_ratios=(4, 4, 3))
    for ax, step, role in zip(axes, (day - 1, day), ("Input", "Target"), strict=False):
        ax.imshow(record.layers["elevation"], "Greys", extent=extent, vmax=7000)
        power = np.ma.masked_equal(record.fires.magnitude[step], 0)
        image = ax.imshow(power, "autumn_r", norm=LogNorm(10, 1e4), extent=extent)
        ax.set(title=f"{role}: {record.weeks[step]}", xlabel="longitude (degrees)")
        ax.set(xticks=[-121, -120, -119], yticks=[36, 37, 38, 39])
    latitudes, longitudes = grid.centres()
    place = longitudes[cell % grid.size], latitudes[cell // grid.size]
    axes[1].plot(*place, "o", ms=13, mfc="none", mec=style.BLACK)
    axes[0].set_ylabel("latitude (degrees)")
    picture.colorbar(image, ax=axes[1], shrink=0.7, label="fire power (MW)")
    axes[2].bar(ACTIONS, losses, color=_ACTION_COLOURS, ec=style.BLACK, lw=0.5)
    axes[2].set(title="Decision", ylabel="loss in the ringed cell")
    axes[2].tick_params(axis="x", rotation=30)
    return picture


def figure_5_1(frame: pd.DataFrame) -> style.Picture:
    """Return the paper's Figure 5.1, above three maps that explain its sets."""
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
    picture.suptitle(f"{task.title}: the training years", fontsize=9)
    picture.supxlabel("longitude (degrees)", fontsize=9)
    picture.supylabel("latitude (degrees)", fontsize=9)
    return picture


def fire_map(frame: pd.DataFrame) -> Text:
    """Return the interactive map of the sets, by objective and by number of sets."""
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
    """Return the interactive map of what each policy's first seed did in each test week."""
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
    """Return one record's data for that map. `extra` holds the policies run for the map alone."""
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
    """Return a policy's weekly losses, and the set or cell that it predicted, if it names one."""
    shown: dict[str, Any] = {"name": policy.name, "losses": task.measured(policy)[0].tolist()}
    if policy.n_sets or policy == LIKELIEST_CELL:
        shown["predicted"] = _whole_numbers(task.stored("predicted_set", policy))
        shown["sets"] = _whole_numbers(task.stored("set_of_cell", policy))
    return shown
