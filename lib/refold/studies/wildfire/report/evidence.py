"""The measurements that decide the wildfire claims."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from refold.reporting.frames import parts, setting, where
from refold.reporting.statistics import Interval, count_interval, interval
from refold.reporting.verdicts import Measurement
from refold.studies.wildfire.config import PolicyConfig
from refold.studies.wildfire.known_sets import MAPPED_FEATURES
from refold.studies.wildfire.report.comparison import (
    CONSTANT,
    DIRECT,
    LAST_WEEK,
    LIKELIEST_CELL,
    LOCATION,
    ORIGAMI_5,
    RANDOM_ACTION,
    REGRET_5,
    SHARED_PARTS,
    SHIFTED_5,
    Comparison,
    Policy,
    in_simulator,
    papers_comparisons,
    with_known_sets,
)

_TIE = 1e-9  # two mean losses this close come from the same actions
MODELS = {"resnet18": "ResNet-18", "unet": "UNet"}
# The paper's two trained baselines, one under each of its rules, by their words in the claims' ids.
RIVALS = {"direct": DIRECT, "likeliest_cell": LIKELIEST_CELL, "location": LOCATION}


def scale(frame: pd.DataFrame) -> str:
    """Return two sentences on how the data and the network differ from the paper's."""
    rows = where(frame, part="table")
    record, model, width, epochs = (
        setting(rows, x) for x in ("record", "model", "width", "epochs")
    )
    is_reduced = (width, epochs) != (PolicyConfig.width, PolicyConfig.epochs)
    daily = where(frame, part="daily")
    on_days = "" if daily.empty else f" ({setting(daily, 'epochs')} on daily data)"
    return (
        f"{'Real' if record == 'viirs' else 'Substituted'} fire data, and a loss of our own. "
        f"{'Reduced' if is_reduced else 'Full'} scale: a {MODELS[model]} with {width} channels in "
        f"its first stage, trained for {epochs} epochs{on_days}. The paper has "
        f"{PolicyConfig.width} channels and {PolicyConfig.epochs} epochs."
    )


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    """Return a measurement for each row of the chapter's ledger whose trials are in `frame`."""
    if not set(SHARED_PARTS) <= parts(frame):
        return []
    found = []
    for task in papers_comparisons(frame):
        if task.id == "two_years":
            found += _papers_order(task)
        elif task.id == "turkey":
            found += _headlines(task)
        elif task.id == "modis_daily" or "daily" not in parts(frame):
            found += _headlines(task) + _rest_of_table_5_1(task) + _with_other_sets(task)
    for task in with_known_sets(frame):
        found += _with_known_sets(task)
    for task in in_simulator(frame, "training_size")[:1]:
        task = replace(task, id="simulated", title="simulated fires, few weeks")
        origami = origami_with(task, 5)
        found += _gains(task, {"needs_less_data_5": task.gain(origami, LOCATION)}, origami)
    return found + _in_the_sweep(in_simulator(frame, "sweep"))


def origami_with(task: Comparison, n_sets: int) -> Policy:
    """Return ORIGAMI with 5 or 10 sets. If a reader chose other numbers, the smallest of those
    stands for 5, and the largest for 10."""
    policies, stated = sorted(task.policies("vertex")), Policy("vertex", n_sets)
    return stated if stated in policies else policies[0 if n_sets == 5 else -1]


def share_of_weeks(task: Comparison, happened: np.ndarray) -> Interval:
    """Return the interval of a share, from each place's share or a 0 or 1 for each seed and week.

    Where all seeds agree it is a count, and takes the exact interval. That assumes independent
    weeks, so it is widened wherever the interval over blocks of weeks reaches further.
    """
    if happened.ndim == 1 or (happened != happened[0]).any():
        return task.interval(happened).as_share()
    exact = count_interval(int(happened[0].sum()), happened.shape[1], len(happened))
    blocks = task.interval(happened[:1], is_trained=False).as_share()
    return replace(exact, low=min(exact.low, blocks.low), high=max(exact.high, blocks.high))


def gain_from_shift(task: Comparison) -> Interval:
    """Return how much the whole shift lowers the loss of a perfect predictor of ORIGAMI's sets."""
    shifted = task.scored_on(rewrite="shift_100")
    return task.interval(task.measured(ORIGAMI_5) - shifted.measured(ORIGAMI_5), is_trained=False)


def explained_by_sets(task: Comparison, policy: Policy) -> np.ndarray:
    """Return the share of the variance of slope and of vegetation height that the sets explain,
    as the mean of the two in each place."""
    return np.mean([task.measured(policy, f"explained.{x}") for x in MAPPED_FEATURES], axis=0)


def orders(studies: Comparison, location: Policy) -> dict[str, Interval]:
    """Return the share of the two-year studies with each step of the paper's order, and all."""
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


def _headlines(task: Comparison) -> list[Measurement]:
    origami, hits = origami_with(task, 5), share_of_weeks(task, task.measured(LOCATION, "hit"))
    gains = {f"beats_{word}_5": task.gain(origami, rival) for word, rival in RIVALS.items()}
    return _gains(task, gains, origami) + _rows(task, {"cell_prediction_fails": hits})


def _rest_of_table_5_1(task: Comparison) -> list[Measurement]:
    five, ten = origami_with(task, 5), origami_with(task, 10)
    hits, frequent_hits = (task.measured(five, x) for x in ("hit", "frequent_hit"))
    with_five = {
        "beats_random_5": task.gain(five, RANDOM_ACTION),
        "beats_constant_5": task.gain(five, CONSTANT),
        "beats_frequent_set_5": task.interval(hits - frequent_hits),
    }
    with_ten = {f"beats_{word}_10": task.gain(ten, rival) for word, rival in RIVALS.items()}
    return [
        *_gains(task, with_five, five),
        *_gains(task, with_ten, ten, stated_sets=10),
        *_gains(task, {"persistence_beats_constant": task.gain(LAST_WEEK, CONSTANT)}),
    ]


def _with_other_sets(task: Comparison) -> list[Measurement]:
    if SHIFTED_5 not in task.policies():
        return []
    origami = origami_with(task, 5)
    over_origami = {
        "shift_helps_origami": task.gain(SHIFTED_5, origami),
        "regret_beats_vertex": task.gain(REGRET_5, origami),
    }
    gains = {f"shifted_beats_{word}": task.gain(SHIFTED_5, rival) for word, rival in RIVALS.items()}
    return _gains(task, over_origami, origami) + _gains(task, gains)


def _with_known_sets(task: Comparison) -> list[Measurement]:
    found = {
        "known_sets_beat_constant": task.gain(ORIGAMI_5, CONSTANT),
        "shift_helps_known_sets": gain_from_shift(task),
    }
    if task.places:  # a single map gives no interval
        found["sets_follow_landscape"] = interval(explained_by_sets(task, ORIGAMI_5)).as_share()
    return _rows(task, found)


def _papers_order(studies: Comparison) -> list[Measurement]:
    rivals = {"papers_order": LOCATION, "papers_order_likeliest_cell": LIKELIEST_CELL}
    return _rows(studies, {id: orders(studies, x)["the whole order"] for id, x in rivals.items()})


def _in_the_sweep(settings: list[Comparison]) -> list[Measurement]:
    """Measure the setting that most favours ORIGAMI, and the mean over all the settings."""
    found = []
    for task in settings:
        if (task.setting("misalignment"), task.setting("predictability")) == (0, 1):
            aligned = replace(task, id="aligned", title="simulated fires, no misalignment")
            gain = task.gain(ORIGAMI_5, LIKELIEST_CELL)
            found += _gains(aligned, {"control_beats_likeliest_cell": gain})
    if settings:
        by_world = np.mean([x.measured(DIRECT) - x.measured(ORIGAMI_5) for x in settings], axis=0)
        found.append(
            Measurement(
                "wildfire.sweep_beats_direct",
                "simulated",
                "simulated fires, all scenarios",
                interval(by_world),
                has_signal=any(task.has_signal for task in settings),
            )
        )
    return found


def _rows(task: Comparison, found: dict[str, Interval]) -> list[Measurement]:
    """Return rows that compare no two forecasts, and so are judged even without signal."""
    return [Measurement(f"wildfire.{claim}", task.id, task.title, x) for claim, x in found.items()]


def _gains(
    task: Comparison, found: dict[str, Interval], origami: Policy = ORIGAMI_5, stated_sets: int = 5
) -> list[Measurement]:
    """Return rows that need signal. With another number of sets than stated, they are ours."""
    rows = [replace(row, has_signal=task.has_signal) for row in _rows(task, found)]
    if origami.n_sets == stated_sets:
        return rows
    data = f"{task.title}, with {origami.n_sets} sets in place of {stated_sets}"
    return [replace(row, data=data, is_ours=True) for row in rows]
