"""Table 5.1, and the tables of its controls."""

from typing import Any

import pandas as pd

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
    RULE_NAMES,
    SIMPLE_FORECAST,
    Comparison,
    Policy,
    in_simulator,
    on_records,
    papers_comparisons,
)
from refold.studies.wildfire.report.evidence import orders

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


def _table(rows: list[dict[str, Any]], tasks: list[Comparison], **options: Any) -> Text:
    return table(pd.DataFrame(rows), pd.concat(task.source for task in tasks), **options)


def table_5_1(frame: pd.DataFrame) -> Text:
    tasks = papers_comparisons(frame)
    papers = [RANDOM_ACTION, DIRECT, LIKELIEST_CELL, LOCATION, *tasks[0].policies("vertex")]
    rows = [
        {"Loss of": policy.name + " (our control)" * (policy not in papers)}
        | {"the paper": _PAPERS_LOSS.get(policy)}
        | {task.title: task.measured(policy).mean() for task in tasks}
        for policy in (*papers, CONSTANT, LAST_WEEK, SIMPLE_FORECAST, ORACLE)
    ]
    return _table(rows, tasks)


def accuracy_table(frame: pd.DataFrame) -> Text:
    tasks, rows = papers_comparisons(frame), []
    for policy in (LIKELIEST_CELL, *tasks[0].policies("vertex")):
        name, unit = (policy.name, "set") if policy.n_sets else (policy.partition_name, "cell")
        for label, metric, papers in (
            (name, "hit", _PAPERS_ACCURACY.get(policy)),
            (f"… the most frequent {unit}", "frequent_hit", None),
        ):
            ours = {task.title: 100 * task.measured(policy, metric).mean() for task in tasks}
            rows.append({"Accuracy (%) of": label, "the paper": papers} | ours)
    return _table(rows, tasks, default=decimals(1))


def orders_table(frame: pd.DataFrame) -> Text:
    found = [task for task in papers_comparisons(frame) if task.id == "two_years"]
    if not found:
        return Text("Only the `standard` profile has two-year studies.")
    shares = {
        f"% of studies; location predict, {RULE_NAMES[location.rule]}": orders(found[0], location)
        for location in (LIKELIEST_CELL, LOCATION)
    }
    numbers = pd.DataFrame(shares).reset_index(names="The paper's order")
    return table(numbers, found[0].source, dict.fromkeys(shares, percent))


def voters_table(frame: pd.DataFrame) -> Text:
    """ORIGAMI when only the cells that burned in training are folded and vote, and when all are."""
    rows, tasks = [], [*on_records(frame), *on_records(frame, "partitions")]
    for task in tasks:
        for policy in task.policies("vertex"):
            voters = "burned" if task.stored("loss", policy)["observed_only"].all() else "all"
            row = {"Policy": policy.name, "Record": task.title, "Cells that vote": voters}
            rows.append(row | {"Loss": task.measured(policy).mean()} | _actions(task, policy))
    return _table(rows, tasks, formats={"Loss": decimals(3)}, default=decimals(0))


def _actions(task: Comparison, policy: Policy) -> dict[str, float]:
    shares = 100 * task.took_action(policy).mean(axis=(0, 2))
    return {f"{action.title()} (%)": x for action, x in zip(ACTIONS, shares, strict=True)}


def partitions_table(frame: pd.DataFrame) -> Text:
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


def sweep_table(frame: pd.DataFrame) -> Text:
    """Each policy's mean regret at each setting of the two dials."""
    tasks = in_simulator(frame, "sweep")
    names = {
        policy._replace(rule=rule): f"{policy.partition_name}, {rule_name}"
        for policy in tasks[0].policies()
        for rule, rule_name in RULE_NAMES.items()
        if policy != DIRECT
    } | {policy: policy.name for policy in (DIRECT, LAST_WEEK, CONSTANT)}
    dials = [
        f"{task.setting('misalignment'):g}; {task.setting('predictability'):g}" for task in tasks
    ]
    rows = [
        {"Misalignment; predictability": name}
        | {dial: task.measured(policy).mean() for dial, task in zip(dials, tasks, strict=True)}
        for policy, name in names.items()
    ]
    return _table(rows, tasks)


def signal_table(frame: pd.DataFrame) -> Text:
    """A row for each set-up on which a verdict is given."""
    fewest = in_simulator(frame, "training_size")[0]
    tasks, rows = [*papers_comparisons(frame), fewest, *in_simulator(frame, "sweep")], []
    for task in tasks:
        best, gain = max(task.validation_gains().items(), key=lambda pair: pair[1].low)
        name = "simulated fires, few weeks" if task is fewest else task.title
        signal = "yes" if task.has_signal else "no"
        rows.append({"Set-up": name, "Best policy": best.name, "Its gain": gain, "Signal": signal})
    return _table(rows, tasks)


def records_table(frame: pd.DataFrame) -> Text:
    tasks = papers_comparisons(frame)
    rows = [
        {"Weeks with a fire, on average": task.title, "Records": len(task.stored("weeks.test"))}
        | {
            x.title(): task.stored(f"weeks.{x}")["value"].mean()
            for x in ("train", "validation", "test")
        }
        for task in tasks
    ]
    return _table(rows, tasks, default=decimals(0))


def weights_table() -> Text:
    rows = [
        [action, ", ".join(f"{name.replace('_', ' ')} {w:g}" for name, w in weights.items())]
        for action, weights in WEIGHTS.items()
    ]
    return Text(markdown_table(["Action", "Factors and their weights"], rows))
