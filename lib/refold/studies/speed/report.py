"""The benchmark's targets and curves."""

import numpy as np
import pandas as pd

from refold.folding.objectives import OBJECTIVES
from refold.reporting import style
from refold.reporting.frames import by_seed, peak_bytes, setting, where
from refold.reporting.tables import decimals, table
from refold.reporting.targets import Judged, judged_table
from refold.reporting.text import Text, duration
from refold.studies.speed import (
    GROWTH_LIMIT,
    GROWTH_OUTCOMES,
    MEMORY_LIMIT,
    TARGETS,
    TIMED_OBJECTIVES,
    Target,
)

_MEMORY_TARGET = f"under {MEMORY_LIMIT / 1e9:g} GB"


def scale(frame: pd.DataFrame) -> str:
    return (
        "The loss matrices are random, with entries from 0 to 1. Each time is from one CPU thread."
    )


def benchmarks(frame: pd.DataFrame) -> list[Judged]:
    """Return each target of speed and memory, with what was measured and whether it was met."""
    by_methods = dict(list(frame.query("part == 'targets'").groupby("methods")))
    judged = [_judge(target, by_methods[target.method, target.baseline]) for target in TARGETS]
    return [*judged, _judge_growth(by_methods[("regret",)])]


def _judge_growth(rows: pd.DataFrame) -> Judged:
    """Judge how much longer the regret objective takes for ten times the outcomes."""
    seconds = rows.query("metric == 'timings.seconds'").groupby("n_outcomes")["value"].median()
    (fewer, more), (shorter, longer) = seconds.index[[0, -1]], seconds.iloc[[0, -1]]
    ratio, peak = longer / shorter, peak_bytes(rows)
    measured = f"{duration(longer)} against {duration(shorter)}: {ratio:.1f} times as long"
    met = ratio <= GROWTH_LIMIT and peak < MEMORY_LIMIT
    return Judged(
        f"{style.name('regret')}, {more:,} outcomes, against {fewer:,}",
        f"{measured}, {peak / 1e6:.0f} MB" if peak else measured,
        f"at most {GROWTH_LIMIT} times as long, {_MEMORY_TARGET}",
        met if more == GROWTH_OUTCOMES else None,
    )


def _judge(target: Target, rows: pd.DataFrame) -> Judged:
    """Judge one target from the timings of its method and its baseline."""
    seconds = rows.query("metric == 'timings.seconds'")
    ours, theirs = (by_seed(where(seconds, method=m)) for m in setting(rows, "methods"))
    speed_up, size = float(np.median(theirs / ours)), setting(rows, "n_outcomes")
    agreements = rows.query("metric == 'same_partition'")["value"]
    same = bool(agreements.all())
    met = speed_up >= target.speed_up and same
    if target.speed_up > 1:
        ratio = f"{speed_up:,.0f} times faster"
        goal = f"at least {target.speed_up:,.0f} times faster"
    else:
        ratio = f"{1 / speed_up:.1f} times as long"
        goal = f"at most {1 / target.speed_up:.0f} times as long"
    measured = f"{duration(np.median(ours))} against {duration(np.median(theirs))}: {ratio}"
    if len(agreements):
        measured += ", the same partition" if same else ", ANOTHER PARTITION"
    if peak := peak_bytes(rows):
        measured, goal = f"{measured}, {peak / 1e6:.0f} MB", f"{goal}, {_MEMORY_TARGET}"
        met = met and peak < MEMORY_LIMIT
    baseline = style.name(target.baseline).split(", ")[-1]
    run = f"{style.name(target.method)}, {size:,} outcomes, against {baseline}"
    return Judged(run, measured, goal, met if size == target.n_outcomes else None)


def targets_table(frame: pd.DataFrame) -> Text:
    return judged_table(benchmarks(frame), frame.query("part == 'targets'"))


def limits_table() -> Text:
    limits = {name: OBJECTIVES[name].max_outcomes for name in TIMED_OBJECTIVES}
    numbers = pd.DataFrame(limits.items(), columns=["Objective", "Most outcomes"])
    return table(numbers, formats={"Objective": style.name}, default="{:,}".format)


def _timings(frame: pd.DataFrame) -> pd.DataFrame:
    """Return the curves' rows. A run that a target also times gets only the target's time."""
    timed = frame.query("metric == 'timings.seconds'")
    curves, run = timed.query("part == 'curves'"), ["method", "n_actions", "n_outcomes", "seed"]
    retimed = timed.query("part == 'targets'").merge(curves[run], on=run)
    return pd.concat([retimed, curves]).drop_duplicates(run)


def speed_up_table(frame: pd.DataFrame) -> Text:
    """Return each of the paper's loops beside Refold, at the largest size at which both ran."""
    rows = _timings(frame)
    seconds = rows.groupby(["method", "n_outcomes"])["value"].median()
    lines = []
    for objective in ("vertex", "integral", "max_increase"):
        size = seconds[f"{objective}_loop"].index.max()
        loop, ours = seconds[f"{objective}_loop", size], seconds[objective, size]
        lines.append((objective, size, loop, ours, loop / ours))
    times = ["The paper's loop", "Refold"]
    numbers = pd.DataFrame(lines, columns=["Objective", "Outcomes", *times, "Times faster"])
    formats = {"Objective": style.name} | dict.fromkeys(times, duration)
    return table(numbers, rows, formats, decimals(0))


def curves_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each method's time for a whole run against the number of outcomes."""
    rows = _timings(frame)
    numbers = rows.groupby(["method", "n_outcomes"])["value"].median()
    picture, (ax,) = style.figure(1, 1, 4.6, numbers.reset_index(name="seconds"), rows)
    for method in where(frame, part="curves")["method"].unique():
        ax.loglog(numbers[method].index, numbers[method], **style.line(method))
    ax.set(xlabel="number of outcomes", ylabel="time of a whole run (s)")
    ax.grid(alpha=0.2)
    picture.legend(loc="outside lower center", ncols=3, fontsize=8)
    return picture
