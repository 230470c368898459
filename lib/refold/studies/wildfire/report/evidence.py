"""The measurements that decide the wildfire claims."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from refold.reporting.frames import parts, setting, where
from refold.reporting.statistics import Interval, count_interval, interval, interval_over_weeks
from refold.reporting.verdicts import Measurement
from refold.studies.wildfire.config import MapConfig, PolicyConfig
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    LIKELIEST_CELL,
    LOCATION,
    ORIGAMI_5,
    RANDOM_ACTION,
    SHARED_PARTS,
    SIMPLE_FORECAST,
    Comparison,
    Policy,
    in_simulator,
    on_records,
    papers_comparisons,
)

_TIE = 1e-9  # two mean losses this close come from the same actions
MODELS = {"resnet18": "ResNet-18", "unet": "UNet"}
# ORIGAMI's rivals, by the word for each in the claims' ids.
RIVALS = {
    "random": RANDOM_ACTION,
    "direct": DIRECT,
    "likeliest_cell": LIKELIEST_CELL,
    "location": LOCATION,
    "constant": CONSTANT,
    "last_week": LAST_WEEK,
}


def scale(frame: pd.DataFrame) -> str:
    rows = where(frame, part="table")
    record, model, width, epochs = (
        setting(rows, x) for x in ("record", "model", "width", "epochs")
    )
    is_reduced = (width, epochs) != (PolicyConfig.width, PolicyConfig.epochs)
    return (
        f"{'Real' if record == 'viirs' else 'Substituted'} fire records, and a loss of our own. "
        f"{'Reduced' if is_reduced else 'Full'} scale: {MODELS[model]} of width {width} for "
        f"{epochs} epochs, where the paper has {PolicyConfig.width} and {PolicyConfig.epochs}."
    )


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    if not set(SHARED_PARTS) <= parts(frame):
        return []
    found = [row for task in papers_comparisons(frame) for row in _in_table_5_1(task)]
    for task in on_records(frame):
        found += _takes_one_action(task)
    for task in on_records(frame, "partitions"):
        title = f"{task.title}, every cell voting"
        found += _takes_one_action(replace(task, id=f"{task.id}_every_cell", title=title))
    for task in in_simulator(frame, "training_size")[:1]:
        found += _with_little_data(
            replace(task, id="simulated", title="simulated fires, few weeks")
        )
    return found + [row for task in in_simulator(frame, "sweep") for row in _in_the_sweep(task)]


def share_of_weeks(happened: np.ndarray) -> Interval:
    """From each place's share, or from a 0 or 1 for each seed and week.

    Where all seeds agree it is a count, and takes the exact interval. That assumes independent
    weeks, so it is widened wherever the interval over blocks of weeks reaches further.
    """
    if happened.ndim == 1 or (happened != happened[0]).any():
        return interval(happened).as_share()
    exact = count_interval(int(happened[0].sum()), happened.shape[1], len(happened))
    blocks = interval_over_weeks(happened[0]).as_share()
    return replace(exact, low=min(exact.low, blocks.low), high=max(exact.high, blocks.high))


def orders(studies: Comparison, location: Policy) -> dict[str, Interval]:
    """The share of the two-year studies that show each step of the paper's order, and all steps."""
    studies = replace(studies, places=("record", "box", "first_year"))
    origami = np.max([studies.measured(policy) for policy in studies.policies("vertex")], axis=0)
    losses = {
        "each ORIGAMI": origami,
        "location predict": studies.measured(location),
        "direct policy": studies.measured(DIRECT),
        "random action": studies.measured(RANDOM_ACTION),
    }
    steps = {f"{a} ahead of {b}": losses[a] < losses[b] - _TIE for a, b in pairwise(losses)}
    steps["the whole order"] = np.all(list(steps.values()), axis=0)
    return {step: count_interval(int(x.sum()), len(x), len(x)) for step, x in steps.items()}


def _in_table_5_1(task: Comparison) -> list[Measurement]:
    found = _shares(task, {"cell_prediction_fails": share_of_weeks(task.measured(LOCATION, "hit"))})
    for origami in task.policies("vertex"):
        gains = {f"beats_{word}": task.gain(origami, rival) for word, rival in RIVALS.items()}
        del gains["beats_last_week"]  # that claim is stated the other way round
        gains["last_week_beats_origami"] = task.gain(LAST_WEEK, origami)
        hits, frequent_hits = (task.measured(origami, x) for x in ("hit", "frequent_hit"))
        gains["beats_frequent_set"] = interval(hits - frequent_hits)
        found += _for_set_count(task, origami, _gains(task, gains))
    if task.id == "two_years":
        wholes = [orders(task, rival)["the whole order"] for rival in (LOCATION, LIKELIEST_CELL)]
        claims = ("papers_order", "papers_order_likeliest_cell")
        return found + _shares(task, dict(zip(claims, wholes, strict=True)))
    gains = {
        "location_beats_constant": task.gain(LOCATION, CONSTANT),
        "simple_forecast_beats_constant": task.gain(SIMPLE_FORECAST, CONSTANT),
        "last_week_beats_direct": task.gain(LAST_WEEK, DIRECT),
        "last_week_beats_location": task.gain(LAST_WEEK, LOCATION),
    }
    return found + _gains(task, gains)


def _takes_one_action(task: Comparison) -> list[Measurement]:
    origami = task.policies("vertex")[0]
    took = task.took_action(origami)
    share = share_of_weeks(took[:, took.sum(axis=(0, 2)).argmax()])
    return _for_set_count(task, origami, _shares(task, {"takes_one_action": share}), counts=(5,))


def _with_little_data(task: Comparison) -> list[Measurement]:
    found = []
    for origami in task.policies("vertex"):
        gains = {
            "needs_less_data": task.gain(origami, LOCATION),
            "needs_less_data_than_likeliest_cell": task.gain(origami, LIKELIEST_CELL),
        }
        found += _for_set_count(task, origami, _gains(task, gains))
    (regret_sets,) = task.policies("regret")
    gain = task.gain(regret_sets._replace(rule="expected"), LOCATION)
    return found + _gains(task, {"regret_needs_less_data": gain})


def _in_the_sweep(task: Comparison) -> list[Measurement]:
    gains = {
        word: task.gain(ORIGAMI_5, rival) for word, rival in RIVALS.items() if word != "random"
    }
    swept = ("location", "likeliest_cell", "direct")
    found = _gains(task, {f"sweep_beats_{word}": gains[word] for word in swept})
    if (task.setting("misalignment"), task.setting("predictability")) == (0, 1):
        aligned = replace(task, id="aligned", title="simulated fires, aligned loss")
        controls = ("constant", "last_week", "location", "likeliest_cell")
        found += _gains(aligned, {f"control_beats_{word}": gains[word] for word in controls})
    return found


def _gains(task: Comparison, found: dict[str, Interval]) -> list[Measurement]:
    return [replace(row, has_signal=task.has_signal) for row in _shares(task, found)]


def _shares(task: Comparison, found: dict[str, Interval]) -> list[Measurement]:
    """A share compares no two policies, so it is judged even without signal."""
    return [Measurement(f"wildfire.{claim}", task.id, task.title, x) for claim, x in found.items()]


def _for_set_count(
    task: Comparison,
    origami: Policy,
    rows: list[Measurement],
    counts: tuple[int, ...] = MapConfig.set_counts,
) -> list[Measurement]:
    """The claims are stated for the numbers of sets in `counts`. Any other number is judged under
    the claim for the nearest of those, as a control of ours."""

    def stated_count(policy: Policy) -> int:
        return min(counts, key=lambda count: abs(count - (policy.n_sets or 0)))

    stated = stated_count(origami)
    rows = [replace(row, claim=f"{row.claim}_{stated}") for row in rows]
    if origami.n_sets == stated:
        return rows
    shares_claim = sum(stated_count(policy) == stated for policy in task.policies("vertex")) > 1
    data_id = f"{task.id}_{origami.n_sets}_sets" if shares_claim else task.id
    data = f"{task.title}, with {origami.n_sets} sets in place of {stated}"
    return [replace(row, data_id=data_id, data=data, is_ours=True) for row in rows]
