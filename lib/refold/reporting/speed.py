"""The benchmark's targets and curves."""

from dataclasses import dataclass

import numpy as np

from refold.experiments.speed.plan import MEMORY_LIMIT, TARGETS, Target
from refold.reporting import style
from refold.reporting.selection import along, peak_bytes, values, where
from refold.reporting.text import Text, duration, table
from refold.trials.store import Result, Study


@dataclass(frozen=True)
class Judged:
    run: str
    measured: str
    target: str
    verdict: str  # "met", "missed", or "not judged" at a reduced size


def judged_targets(results: list[Result]) -> list[Judged]:
    return [_judge(t, where(results, methods=[t.method, t.baseline])) for t in TARGETS]


def _judge(target: Target, runs: list[Result]) -> Judged:
    ours, theirs = (values(runs, "timings", method) for method in (target.method, target.baseline))
    speed_up, size = float(np.median(theirs / ours)), runs[0].config["n_outcomes"]
    same = all(all(run.metrics["same_partition"].values()) for run in runs)
    met = speed_up >= target.speed_up and same
    if target.speed_up > 1:
        ratio, goal = (
            f"{speed_up:,.0f} times faster",
            f"at least {target.speed_up:,.0f} times faster",
        )
    else:
        ratio, goal = (
            f"{1 / speed_up:.1f} times as long",
            f"at most {1 / target.speed_up:.0f} times as long",
        )
    measured = f"{duration(np.median(ours))} against {duration(np.median(theirs))}: {ratio}"
    if runs[0].metrics["same_partition"]:
        measured += ", the same partition" if same else ", ANOTHER PARTITION"
    if peak := peak_bytes(runs):
        measured, goal = (
            f"{measured}, {peak / 1e6:.0f} MB",
            f"{goal}, under {MEMORY_LIMIT / 1e9:g} GB",
        )
        met = met and peak < MEMORY_LIMIT
    baseline = style.name(target.baseline).split(", ")[-1]
    verdict = "not judged" if size != target.n_outcomes else "met" if met else "missed"
    return Judged(
        f"{style.name(target.method)}, C = {size:,}, against {baseline}", measured, goal, verdict
    )


def judged_memory(results: list[Result], limit: float) -> list[Judged]:
    """No row where the system does not tell."""
    peak, goal = peak_bytes(results), f"under {limit / 1e9:g} GB"
    verdict = "met" if peak < limit else "missed"
    return [Judged("peak memory of a trial", f"{peak / 1e9:.1f} GB", goal, verdict)] if peak else []


def judged_table(rows: list[Judged], results: list[Result], judged: bool = True) -> Text:
    """A profile that the targets are not meant for is not `judged`."""
    cells = [
        [row.run, row.measured, row.target, f"**{row.verdict if judged else 'not judged'}**"]
        for row in rows
    ]
    return table(["Run", "Measured", "Target", "Result"], cells, results)


def targets_table(study: Study) -> Text:
    return judged_table(judged_targets(study["targets"]), study["targets"])


def curves_figure(study: Study) -> style.Picture:
    picture, (ax,) = style.figure(1, 1, 4.6, study["curves"])
    sizes, seconds = along(study["curves"], "n_outcomes", "timings", "vertex")
    took = duration(np.median(seconds[-1]))
    picture.finding = f"The vertex objective folds {sizes[-1]:,} outcomes in {took}."
    for method in study["curves"][0].config["methods"]:
        runs = [run for run in study["curves"] if method in run.config["methods"]]
        sizes, seconds = along(runs, "n_outcomes", "timings", method)
        ax.loglog(sizes, np.median(seconds, axis=1), **style.line(method))
    ax.set(xlabel="outcomes C", ylabel="time of a whole run (s)")
    ax.grid(alpha=0.2)
    picture.legend(loc="outside lower center", ncols=3, fontsize=8)
    return picture
