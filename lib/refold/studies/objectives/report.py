"""The regret of each method's partitions, and the checks of the paper's two procedures."""

import numpy as np
import pandas as pd

from refold.folding.tree import FoldTree
from refold.reporting import style
from refold.reporting.frames import estimates, parts, setting, values, where
from refold.reporting.own_method import Difference
from refold.reporting.statistics import (
    Interval,
    difference,
    geometric_interval,
    interval,
    log_slopes,
)
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text
from refold.reporting.verdicts import Measurement
from refold.trials.own_code import own_name

_CASE = ["seed", "n_actions", "n_outcomes", "concentration", "losses"]
_AXES = {"outcomes": "number of outcomes", "actions": "number of actions"}
_WHOSE = {"integral_loop": "paper's pseudocode", "integral_costs": "Refold"}
_FORECASTS = {0.005: "sharp forecasts", 0.05: "moderate forecasts", 1.0: "vague forecasts"}


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    found, present = {}, parts(frame)
    if "quality" in present:
        quality = frame.query("part == 'quality'")
        regrets = _regrets(quality)
        for method in ("vertex", "integral"):
            found[f"{method}_beats_random"] = _geometric(regrets[method] / regrets["random"])
        found["regret_beats_clustering"] = _against_clustering(quality)
    if "variance" in present:
        by_size = frame.query("part == 'variance'").groupby("n_outcomes")
        distances = [np.abs(_slopes(rows, "samples") + 1) for _, rows in by_size]
        found["variance_inverse_in_samples"] = interval(np.max(distances, axis=0))
    if {"time_in_outcomes", "time_in_actions"} <= present:
        found["cost_quadratic_in_outcomes"] = _time_exponent(frame, "outcomes")
        found["cost_linear_in_actions"] = _time_exponent(frame, "actions")
    return [
        Measurement(f"folding.{claim}", "generated", "random losses", measured)
        for claim, measured in found.items()
    ]


def own_method(frame: pd.DataFrame) -> list[Difference]:
    """Return the regret and the gap of the reader's objective minus those of each other method."""
    rows = frame.query("part == 'quality'")
    measures = {"regret (one set = 1)": _shares(rows), "gap (our lowest = 1)": _gaps(rows)}
    return [
        Difference(
            style.name(own),
            style.name(baseline),
            "generated losses",
            measure,
            "lower",
            difference(scores[own], scores[baseline]),
        )
        for measure, scores in measures.items()
        for own in filter(own_name, scores)
        for baseline in scores
        if baseline != own
    ]


def scale(frame: pd.DataFrame) -> str:
    return "Every loss matrix and forecast is generated at random."


def _scores(rows: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Return the metric with a column for each method, and a row for each seed, case and size."""
    rows = rows[(rows["metric"] == metric) & (rows["method"] != "single_set")]
    wide = rows.pivot(index=[*_CASE, "n_sets"], columns="method", values="value")
    return wide[rows["method"].unique()]


def _regrets(rows: pd.DataFrame) -> pd.DataFrame:
    """Return each regret as a share of a single set's, and at least 0.0001, to have a logarithm."""
    regrets = _scores(rows, "regret")
    single = rows.query("method == 'single_set'").set_index(_CASE)["value"].clip(lower=1e-12)
    shares = regrets.div(single[regrets.index.droplevel("n_sets")].to_numpy(), axis=0)
    return shares.clip(lower=1e-4)


def _geometric(ratios: pd.Series) -> Interval:
    """Return the geometric mean over the cases, with its interval over the seeds."""
    return interval(np.log(ratios).groupby("seed").mean()).exp()


def _shares(rows: pd.DataFrame) -> dict[str, Interval]:
    """Return each method's mean regret as a share of a single set's, with the best method first."""
    found = {str(method): _geometric(column) for method, column in _regrets(rows).items()}
    return dict(sorted(found.items(), key=lambda pair: pair[1].mean))


def _gaps(rows: pd.DataFrame) -> dict[str, Interval]:
    """Return each method's gap, divided by the lowest that any of ours has in the same case."""
    gaps = _scores(rows, "gap")
    lowest = gaps[[method for method in gaps if not own_name(str(method))]].min(axis=1)
    return {str(method): _geometric(gap / lowest) for method, gap in gaps.items()}


def _against_clustering(rows: pd.DataFrame) -> Interval:
    """Return the regret objective's regret divided by the better of two baselines' in each case."""
    regrets = _regrets(rows)
    return _geometric(regrets["regret"] / regrets[["centred_ward", "best_action"]].min(axis=1))


def quality_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each method's regret, in one panel for each sharpness of the forecasts."""
    rows = frame.query("part == 'quality'")
    methods = list(_shares(rows))
    panels = {value: _shares(group) for value, group in rows.groupby("concentration")}
    numbers = pd.DataFrame(panels).rename(columns=_FORECASTS).loc[methods]
    picture, axes = style.figure(
        1, len(panels), 3.6, numbers.reset_index(names="method"), rows, sharey=True, sharex=True
    )
    for ax, (title, shares) in zip(axes, numbers.items(), strict=True):
        for y, method in enumerate(methods):
            style.whisker(ax, y, shares[method], color=style.colour(method))
        ax.set(title=title)
        ax.grid(axis="y", alpha=0.2)
    axes[0].set(xlim=(0, 1.1), ylim=(len(methods) - 0.5, -0.5))
    axes[0].set_yticks(range(len(methods)), map(style.name, methods))
    picture.supxlabel(
        "regret, where 1 is that of ignoring the forecast (lower is better)", fontsize=9
    )
    return picture


def quality_table(frame: pd.DataFrame) -> Text:
    """Return each method's regret and gap, averaged over all the cases."""
    rows = frame.query("part == 'quality'")
    gaps, gap = _gaps(rows), "Gap (1 is the lowest of the book's methods)"
    numbers = pd.DataFrame(
        {"Method": method, "Regret (1 is ignoring the forecast)": share, gap: gaps[method]}
        for method, share in _shares(rows).items()
    )
    return table(numbers, rows, {"Method": style.name, gap: decimals(2)})


def clustering_table(frame: pd.DataFrame) -> Text:
    """Return the comparison of the regret objective with clustering, for each kind of case."""
    rows = frame.query("part == 'quality'")
    names = {
        "n_actions": {n: f"{n} actions" for n in rows["n_actions"].unique()},
        "concentration": _FORECASTS,
        "losses": {"uniform": "uniform losses", "heavy_tailed": "log-normal losses"},
    }
    cases = {"all": rows} | {
        names[column].get(value, f"{column} {value}"): group
        for column in names
        for value, group in rows.groupby(column, sort=False)
    }
    ratio = "Regret of the regret objective ÷ that of the better baseline"
    numbers = pd.DataFrame(
        {"Cases": name, ratio: _against_clustering(group)} for name, group in cases.items()
    )
    return table(numbers, rows, default=decimals(2))


def exhaustive_table(frame: pd.DataFrame) -> Text:
    """Return each method's regret and gap, divided by the lowest that any partition has."""
    rows = frame.query("part == 'exhaustive'")
    columns = {}
    for metric in ("regret", "gap"):
        for size, means in _scores(rows, metric).groupby("n_outcomes").mean().iterrows():
            best = means["optimum"] if means["optimum"] > 0 else np.nan
            columns[f"{metric.capitalize()}, {size}\u00a0outcomes"] = means / best
    methods = [method for method in _shares(rows) if method != "optimum"]
    numbers = pd.DataFrame(columns).loc[methods].reset_index(names="Method")
    return table(numbers, rows, {"Method": style.name}, decimals(2))


def opposite_actions_figure(loss: np.ndarray, trees: dict[str, FoldTree]) -> style.Picture:
    """Draw each outcome at its losses under two actions, coloured by its set in each tree."""
    partitions = {name: tree.labels() for name, tree in trees.items()}
    numbers = pd.DataFrame({"loss of action 1": loss[0], "loss of action 2": loss[1]} | partitions)
    picture, axes = style.figure(1, len(partitions), 2.9, numbers, sharey=True)
    for ax, (method, labels) in zip(axes, partitions.items(), strict=True):
        ax.scatter(*loss, c=np.array(style.PALETTE)[labels % len(style.PALETTE)], s=9)
        ax.axline((0, 0), slope=1, color=style.BLACK, lw=1, ls="--")
        ax.set(title=style.name(method), xlabel="loss of action 1", aspect="equal")
    axes[0].set_ylabel("loss of action 2")
    return picture


def _slopes(rows: pd.DataFrame, against: str) -> np.ndarray:
    """Return each seed's slope of the log of the value against the log of the column `against`."""
    wide = rows.pivot(index=against, columns="seed", values="value")
    return log_slopes(wide.index.to_numpy(float), wide)


def _times(frame: pd.DataFrame, axis: str) -> pd.DataFrame:
    return where(frame, part=f"time_in_{axis}", metric="timings.seconds")


def _time_exponent(frame: pd.DataFrame, axis: str, method: str = "integral_costs") -> Interval:
    return interval(_slopes(_times(frame, axis).query("method == @method"), f"n_{axis}"))


def misses_table(frame: pd.DataFrame) -> Text:
    """Return how often the paper's local search goes wrong, for each size of loss matrix."""
    rows = frame.query("part == 'misses'")
    shares = {"pairs_short": "Costs underestimated (%)", "folds_worse": "Worse fold chosen (%)"}
    numbers = pd.DataFrame(
        {
            "Actions × outcomes": f"{n_actions} × {n_outcomes}",
            "Matrices": setting(group, "matrices") * group["seed"].nunique(),
        }
        | {label: interval(values(group, metric)).as_percent() for metric, label in shares.items()}
        for (n_actions, n_outcomes), group in rows.groupby(["n_actions", "n_outcomes"])
    )
    return table(numbers, rows, {"Matrices": str}, decimals(1))


def proposition_2_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw the variance against the samples, and the time against the outcomes and the actions."""
    rows = pd.concat([frame.query("part == 'variance'"), *(_times(frame, axis) for axis in _AXES)])
    by = ["part", "method", "metric", "n_actions", "n_outcomes", "samples"]
    numbers = estimates(rows, by, geometric_interval)
    picture, (variance, *time_panels) = style.figure(1, 3, 3.4, numbers, rows)
    variances = numbers.query("part == 'variance'")
    for (size, group), marker in zip(variances.groupby("n_outcomes"), "os^", strict=False):
        look = {"label": f"{size} outcomes", "color": style.ORANGE, "marker": marker}
        style.curve(variance, group["samples"], group["estimate"], **look)
    counts, height = variances["samples"].unique(), 3 * variances["estimate"].iloc[0].mean
    variance.plot(counts, height * counts[0] / counts, ":k", label="slope −1")
    variance.set(
        xscale="log", yscale="log", xlabel="number of samples", ylabel="variance of a fold's cost"
    )
    for ax, (axis, name) in zip(time_panels, _AXES.items(), strict=True):
        for method, group in _times(numbers, axis).groupby("method"):
            label = f"{_WHOSE[method]}: slope {_time_exponent(frame, axis, method).mean:.2f}"
            look = style.line(method) | {"label": label}
            style.curve(ax, group[f"n_{axis}"], group["estimate"], **look)
        ax.set(xscale="log", yscale="log", xlabel=name, ylabel="time for all folds' costs (s)")
    style.log_ticks(time_panels[1], _times(numbers, "actions")["n_actions"], _AXES["actions"])
    for ax in (variance, *time_panels):
        ax.legend(fontsize=8, loc="lower left", bbox_to_anchor=(-0.2, 1))
    return picture
