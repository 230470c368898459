"""Table 5.1, and the tables of its controls."""

from typing import Any

import numpy as np
import pandas as pd

from refold.reporting.statistics import interval
from refold.reporting.tables import decimals, markdown_table, table
from refold.reporting.text import Text, paragraphs, percent
from refold.studies.wildfire.loss import ACTIONS, WEIGHTS
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    LIKELIEST_CELL,
    LOCATION,
    ORACLE,
    ORIGAMI_5,
    RANDOM_ACTION,
    REGRET_5,
    RULE_NAMES,
    SHIFTED_5,
    SIMPLE_FORECAST,
    Comparison,
    Policy,
    in_simulator,
    on_records,
    papers_comparisons,
    with_known_sets,
)
from refold.studies.wildfire.report.evidence import (
    RIVALS,
    explained_by_sets,
    gain_from_shift,
    orders,
    origami_with,
    share_of_weeks,
)

# The paper's Table 5.1. It has one row for location predict, and gives that row both rules.
_PAPERS_LOSS = {
    RANDOM_ACTION: 0.820,
    DIRECT: 0.731,
    LIKELIEST_CELL: 0.723,
    LOCATION: 0.723,
    ORIGAMI_5: 0.707,
    Policy("vertex", 10): 0.701,
}
_PAPERS_ACCURACY = {LIKELIEST_CELL: 0.0, ORIGAMI_5: 67.4, Policy("vertex", 10): 54.2}
_NORMALISATIONS = {
    "shift_0": "none",
    "less_cell_minimum": "subtract each cell's lowest loss",
    "less_cell_mean": "subtract each cell's mean loss",
    "cells_standardised": "standardise each cell",
    "actions_standardised": "standardise each action",
    "actions_from_0_to_1": "scale each action from 0 to 1",
}


def _table(rows: list[dict[str, Any]], tasks: list[Comparison], **options: Any) -> Text:
    return table(pd.DataFrame(rows), pd.concat(task.source for task in tasks), **options)


def table_5_1(frame: pd.DataFrame) -> Text:
    """Return each policy's mean test loss on each data set, beside the paper's."""
    tasks = papers_comparisons(frame)
    papers = [RANDOM_ACTION, DIRECT, LIKELIEST_CELL, LOCATION, *tasks[0].policies("vertex")]
    rows = [
        {"Mean test loss of": policy.name + " (our addition)" * (policy not in papers)}
        | {"the paper": _PAPERS_LOSS.get(policy)}
        | {task.title: task.measured(policy).mean() for task in tasks}
        for policy in (*papers, CONSTANT, LAST_WEEK, SIMPLE_FORECAST, ORACLE)
    ]
    return _table(rows, tasks)


def _judged(frame: pd.DataFrame) -> list[Comparison]:
    """Return the set-ups on which the paper's claims get a verdict."""
    main, *others = papers_comparisons(frame)
    return [main, *(task for task in others if task.id == "turkey")]


def gains_table(frame: pd.DataFrame) -> Text:
    """Return the differences between the rows of Table 5.1, beside the paper's."""
    tasks = _judged(frame)
    pairs = [
        (origami, rival)
        for origami in tasks[0].policies("vertex")
        for rival in (*RIVALS.values(), RANDOM_ACTION, CONSTANT)
    ]
    rows = [
        {"Loss saved by": policy.name, "over": rival.name}
        | {"the paper": _PAPERS_LOSS.get(rival, np.nan) - _PAPERS_LOSS.get(policy, np.nan)}
        | {task.title: task.gain(policy, rival) for task in tasks}
        for policy, rival in (*pairs, (LAST_WEEK, CONSTANT))
    ]
    return _table(rows, tasks)


def accuracy_table(frame: pd.DataFrame) -> Text:
    """Return how often each network names the fire's cell or set, and its lead over guessing."""
    tasks, rows = _judged(frame), []
    for policy in (LIKELIEST_CELL, *tasks[0].policies("vertex")):
        name, unit = (policy.name, "set") if policy.n_sets else (policy.partition_name, "cell")
        accuracy: dict[str, Any]
        accuracy = {"Accuracy (%) of": name, "the paper": _PAPERS_ACCURACY.get(policy)}
        lead: dict[str, Any] = {"Accuracy (%) of": f"… minus naming the most frequent {unit}"}
        for task in tasks:
            hits, frequent_hits = (task.measured(policy, x) for x in ("hit", "frequent_hit"))
            accuracy[task.title] = share_of_weeks(task, hits).as_points()
            lead[task.title] = task.interval(hits - frequent_hits).as_points()
        rows += [accuracy, lead]
    return _table(rows, tasks, default=decimals(1))


def known_sets_table(frame: pd.DataFrame) -> Text:
    """Return what a perfect predictor of ORIGAMI's sets saves, before and after the shift."""
    tasks, columns = with_known_sets(frame), {}
    for task in tasks:
        shifted = task.scored_on(rewrite="shift_100")
        columns[task.title] = {
            "the fire's cell": task.gain(ORACLE, CONSTANT),
            "its ORIGAMI set": task.gain(ORIGAMI_5, CONSTANT),
            "its ORIGAMI set, shifted loss": shifted.gain(ORIGAMI_5, CONSTANT),
            "… gain from the shift": gain_from_shift(task),
            "its regret set": task.gain(REGRET_5, CONSTANT),
        }
    numbers = pd.DataFrame(columns).reset_index(names="Loss saved by knowing")
    return table(numbers, pd.concat(task.source for task in tasks))


def trained_sets_table(frame: pd.DataFrame) -> Text:
    """Return what the trained pipelines with better sets save over ORIGAMI and the baselines."""
    task = papers_comparisons(frame)[0]
    rows = [
        {f"Loss saved on {task.title}, over": rival.name}
        | {f"by {policy.name}": task.gain(policy, rival) for policy in (SHIFTED_5, REGRET_5)}
        for rival in (origami_with(task, 5), *RIVALS.values(), CONSTANT)
    ]
    return _table(rows, [task])


def normalisations_table(frame: pd.DataFrame) -> Text:
    """Return what perfectly predicted sets save when the loss is normalised before folding."""
    tasks = with_known_sets(frame)
    columns = {
        "ORIGAMI, vote": ORIGAMI_5,
        "ORIGAMI, expected loss": ORIGAMI_5._replace(rule="expected"),
        "regret, vote": REGRET_5,
        "regret, expected loss": REGRET_5._replace(rule="expected"),
    }
    rows = [
        {"Data": task.title, "Normalisation": words}
        | {x: task.scored_on(rewrite=name).gain(policy, CONSTANT) for x, policy in columns.items()}
        for task in tasks
        for name, words in _NORMALISATIONS.items()
    ]
    return _table(rows, tasks)


def landscape_table(frame: pd.DataFrame) -> Text:
    """Return how much of the variance of slope and vegetation height each kind of set explains."""
    tasks, rows = with_known_sets(frame), []
    for name, policy, rewrite in (
        (ORIGAMI_5.name, ORIGAMI_5, "shift_0"),
        (SHIFTED_5.name, ORIGAMI_5, "shift_100"),
        (REGRET_5.name, REGRET_5, "shift_0"),
    ):
        row: dict[str, Any] = {"Variance explained (%) by the sets of": name}
        for task in tasks:
            shares = explained_by_sets(task.scored_on(rewrite=rewrite), policy)
            row[task.title] = interval(shares).as_percent() if task.places else 100 * shares.item()
        rows.append(row)
    return _table(rows, tasks, default=decimals(1))


def orders_table(frame: pd.DataFrame) -> Text:
    """Return how many of the two-year studies show each step of the paper's order."""
    found = [task for task in papers_comparisons(frame) if task.id == "two_years"]
    if not found:
        return Text("Only the `standard` profile has two-year studies.")
    shares = {
        f"% of studies, with location predict acting on {RULE_NAMES[location.rule]}": orders(
            found[0], location
        )
        for location in (LIKELIEST_CELL, LOCATION)
    }
    numbers = pd.DataFrame(shares).reset_index(names="The paper's order")
    return table(numbers, found[0].source, dict.fromkeys(shares, percent))


def _actions(task: Comparison, policy: Policy) -> dict[str, float]:
    shares = 100 * task.took_action(policy).mean(axis=(0, 2))
    return {f"{action.title()} (%)": x for action, x in zip(ACTIONS, shares, strict=True)}


def partitions_table(frame: pd.DataFrame) -> Text:
    """Return each partition's losses, its accuracy, and how often it takes each action."""
    parts: list[str] = []
    for task in on_records(frame, "partitions"):
        losses = [
            {
                "Partition": policy.partition_name,
                "Loss, likeliest": task.measured(policy).mean(),
                "Loss, expected": task.measured(policy._replace(rule="expected")).mean(),
                "Loss if set known": task.measured(policy, "loss_if_set_known").mean(),
            }
            for policy in task.policies()
        ]
        rows = [
            row | {"Accuracy (%)": 100 * task.measured(p, "hit").mean()} | _actions(task, p)
            for row, p in zip(losses, task.policies(), strict=True)
        ]
        formats = dict.fromkeys(losses[0], decimals(3))
        parts += [
            f"**On {task.title}**",
            _table(rows, [task], formats=formats, default=decimals(0)),
        ]
    return paragraphs(*parts)


def simulator_table(frame: pd.DataFrame) -> Text:
    """Return ORIGAMI's saving over each of the paper's baselines, by setting and on average."""
    tasks = in_simulator(frame, "sweep")
    saved = {
        f"over {rival.name}": [task.measured(rival) - task.measured(ORIGAMI_5) for task in tasks]
        for rival in RIVALS.values()
    }
    settings = [*(task.title for task in tasks), "mean of all scenarios"]
    columns = {name: [*map(interval, x), interval(np.mean(x, axis=0))] for name, x in saved.items()}
    numbers = pd.DataFrame({"Regret that ORIGAMI (5) saves": settings} | columns)
    return table(numbers, pd.concat(task.source for task in tasks))


def training_size_table(frame: pd.DataFrame) -> Text:
    """Return ORIGAMI's saving over location predict at each training size of the simulator."""
    tasks = in_simulator(frame, "training_size")
    rows = [
        {"Training weeks": str(task.setting("train_weeks"))}
        | {f"Regret saved by {x.name}": task.gain(x, LOCATION) for x in task.policies("vertex")}
        for task in tasks
    ]
    return _table(rows, tasks)


def signal_table(frame: pd.DataFrame) -> Text:
    """Return each set-up's best policy on the validation set, and whether it has signal."""
    fewest = in_simulator(frame, "training_size")[0]
    tasks, rows = [*papers_comparisons(frame), fewest, *in_simulator(frame, "sweep")], []
    for task in tasks:
        best, gain = max(task.validation_gains().items(), key=lambda pair: pair[1].low)
        name = "simulated fires, few weeks" if task is fewest else task.title
        signal = "yes" if task.has_signal else "no"
        rows.append(
            {
                "Set-up": name,
                "Best policy": best.name,
                "Saved over a constant action": gain,
                "Signal": signal,
            }
        )
    return _table(rows, tasks)


def records_table(frame: pd.DataFrame) -> Text:
    """Return the number of examples in each split of each data set."""
    tasks = papers_comparisons(frame)
    rows = [
        {
            "Days or weeks with a fire, per region or study": task.title,
            "Regions or studies": len(task.stored("weeks.test")),
        }
        | {
            x.title(): task.stored(f"weeks.{x}")["value"].mean()
            for x in ("train", "validation", "test")
        }
        for task in tasks
    ]
    return _table(rows, tasks, default=decimals(0))


def weights_table() -> Text:
    """Return the factors of each action's loss, with their weights."""
    rows = [
        [action, ", ".join(f"{name.replace('_', ' ')} {w:g}" for name, w in weights.items())]
        for action, weights in WEIGHTS.items()
    ]
    return Text(markdown_table(["Action", "Factors and their weights"], rows))
