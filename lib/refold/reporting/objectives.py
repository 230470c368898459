"""The chapter that compares the objectives."""

from typing import Any

import numpy as np

from refold.reporting import style
from refold.reporting.claims import Evidence
from refold.reporting.selection import along, distinct, values, where
from refold.reporting.statistics import Interval, interval, log_slopes
from refold.reporting.text import Text, listed, number, percent, span, table
from refold.trials.store import Result, Study

_DATA = "random losses"
_PAPERS = ("vertex", "integral", "max_increase")


def evidence(study: Study) -> Evidence:
    found = {}
    if study["quality"]:
        found["folding.regret_beats_clustering"] = _against_clustering(study["quality"])
    if results := study["variance"]:
        _, variances = along(results, "n_outcomes", "variance")  # (C, seeds, N)
        counts = results[0].config["sample_counts"]
        slopes = np.array([log_slopes(counts, at_one_size.T) for at_one_size in variances])
        found["folding.variance_inverse_in_samples"] = interval(np.abs(slopes + 1).max(axis=0))
    if study["time_in_outcomes"] and study["time_in_actions"]:
        found["folding.cost_quadratic_in_outcomes"] = _exponent(study, "outcomes", "integral_costs")
        found["folding.cost_linear_in_actions"] = _exponent(study, "actions", "integral_costs")
    return {(claim, _DATA): measured for claim, measured in found.items()}


def _methods(results: list[Result]) -> list[str]:
    return list(next(iter(results[0].metrics["regret"].values())))


def _scores(results: list[Result], method: str, metric: str = "regret") -> np.ndarray:
    """(seeds, cases, counts of sets)."""
    counts = [str(n) for n in results[0].config["set_counts"]]
    scores = np.column_stack([values(results, metric, n, method) for n in counts])
    seeds = np.array([result.identity.seed for result in results])
    return np.array([scores[seeds == seed] for seed in np.unique(seeds)])


def _geometric(ratios: np.ndarray) -> Interval:
    return interval(np.log(ratios).reshape(len(ratios), -1).mean(axis=1)).exp()


def _ratio(results: list[Result], method: str, baseline: np.ndarray) -> Interval:
    """Regrets under a ten-thousandth of a single set's count as that, so that ratios exist."""
    floor = 1e-4 * _single_set(results)
    return _geometric(np.maximum(_scores(results, method), floor) / np.maximum(baseline, floor))


def _single_set(results: list[Result]) -> np.ndarray:
    seeds = np.array([result.identity.seed for result in results])
    regrets = np.maximum(values(results, "single_set_regret"), 1e-12)
    return np.array([regrets[seeds == seed] for seed in np.unique(seeds)])[..., None]


def _share(results: list[Result], method: str) -> Interval:
    return _ratio(results, method, _single_set(results))


def _against_clustering(results: list[Result]) -> Interval:
    better = np.minimum(_scores(results, "centred_ward"), _scores(results, "best_action"))
    return _ratio(results, "regret", better)


def _ranked(results: list[Result]) -> list[str]:
    return sorted(_methods(results), key=lambda method: _share(results, method).mean)


def quality_figure(study: Study) -> style.Picture:
    results = study["quality"]
    concentrations, methods = distinct(results, "concentration"), _ranked(results)
    picture, axes = style.figure(1, len(concentrations), 3.6, results, sharey=True, sharex=True)
    for ax, concentration in zip(axes, concentrations, strict=True):
        for y, method in enumerate(methods):
            share = _share(where(results, concentration=concentration), method)
            style.whisker(ax, y, share, color=style.METHODS[method][1])
        ax.set(title=f"concentration {concentration:g}", xlim=(0, None))
        ax.grid(axis="y", alpha=0.2)
    picture.finding = f"Over all cases, the lowest regret is that of {style.name(methods[0])}."
    axes[0].set(xlim=(0, 1.1), ylim=(len(methods) - 0.5, -0.5))
    axes[0].set_yticks(range(len(methods)), map(style.name, methods))
    picture.supxlabel("regret, as a share of a single set's (lower is better)", fontsize=9)
    return picture


def quality_table(study: Study) -> Text:
    results = study["quality"]
    lowest_gap = np.min([_scores(results, m, "gap") for m in _methods(results)], axis=0)
    rows = [
        [
            style.name(method),
            span(_share(results, method)),
            span(_geometric(_scores(results, method, "gap") / lowest_gap), 2),
        ]
        for method in _ranked(results)
    ]
    header = [
        "Method",
        "Regret, as a share of a single set's",
        "H-entropy gap, over the lowest found",
    ]
    return table(header, rows, results)


def clustering_table(study: Study) -> Text:
    results = study["quality"]
    labels = {
        "n_actions": "{} actions",
        "concentration": "concentration {:g}",
        "losses": "{} losses",
    }
    rows = [["**all**", f"**{span(_against_clustering(results), 2)}**"]] + [
        [
            label.format(value).replace("_", "-"),
            span(_against_clustering(where(results, **{setting: value})), 2),
        ]
        for setting, label in labels.items()
        for value in distinct(results, setting)
    ]
    return table(["Cases", "Regret objective over the better clustering"], rows, results)


def exhaustive_table(study: Study) -> Text:
    results = study["exhaustive"]
    sizes = distinct(results, "n_outcomes")

    def over_optimum(method: str, metric: str, size: int) -> str:
        at_size = where(results, n_outcomes=size)
        found, best = (_scores(at_size, m, metric).mean() for m in (method, "optimum"))
        return number(found / best, 2) if best > 0 else "–"

    columns = [(metric, size) for metric in ("regret", "gap") for size in sizes]
    rows = [
        [style.name(method), *(over_optimum(method, *column) for column in columns)]
        for method in _ranked(results)
        if method != "optimum"
    ]
    header = [
        "Method",
        *(f"{metric.capitalize()}, C\u00a0=\u00a0{size}" for metric, size in columns),
    ]
    return table(header, rows, results)


def opposite_actions_figure(loss: np.ndarray, partitions: dict[str, np.ndarray]) -> style.Picture:
    """Outcomes by their loss under two actions, coloured by set."""
    picture, axes = style.figure(1, len(partitions), 2.9, sharey=True)
    for ax, (method, labels) in zip(axes, partitions.items(), strict=True):
        ax.scatter(*loss, c=np.array(style.PALETTE)[labels % len(style.PALETTE)], s=9)
        ax.axline((0, 0), slope=1, color=style.BLACK, lw=1, ls="--")
        ax.set(title=style.name(method), xlabel="loss of action 1", aspect="equal")
    axes[0].set_ylabel("loss of action 2")
    best = loss.argmin(axis=0)
    mixed = [
        f"{sum(len(set(best[labels == k])) > 1 for k in set(labels))} under {method}"
        for method, labels in partitions.items()
    ]
    picture.finding = f"Sets that hold outcomes of both best actions: {listed(mixed)}."
    return picture


def misses_table(study: Study) -> Text:
    results = study["misses"]
    rows = []
    for n_actions in distinct(results, "n_actions"):
        runs = where(results, n_actions=n_actions)
        shares = [percent(interval(values(runs, m))) for m in ("pairs_short", "folds_worse")]
        matrices = sum(run.config["matrices"] for run in runs)
        rows.append([f"{n_actions} × {runs[0].config['n_outcomes']}", matrices, *shares])
    header = ["Actions × outcomes", "Matrices", "Pairs priced too low (%)", "Worse fold chosen (%)"]
    return table(header, rows, results)


def _times(study: Study, axis: str, method: str) -> tuple[list[Any], np.ndarray]:
    return along(where(study[f"time_in_{axis}"], methods=[method]), f"n_{axis}", "timings", method)


def _exponent(study: Study, axis: str, method: str) -> Interval:
    return interval(log_slopes(*_times(study, axis, method)))


def proposition_2_figure(study: Study) -> style.Picture:
    results = study["variance"] + study["time_in_outcomes"] + study["time_in_actions"]
    picture, (variance, by_outcomes, by_actions) = style.figure(1, 3, 3.0, results)
    in_outcomes, in_actions = (
        _exponent(study, a, "integral_costs") for a in ("outcomes", "actions")
    )
    picture.finding = (
        f"Our time grows with the power {in_outcomes.mean:.1f} of the outcomes, and "
        f"{in_actions.mean:.1f} of the actions."
    )
    counts = study["variance"][0].config["sample_counts"]
    sizes, variances = along(study["variance"], "n_outcomes", "variance")
    for size, runs, marker in zip(sizes, variances, "os^", strict=False):
        estimates = [interval(np.log(at_n)).exp() for at_n in runs.T]
        style.curve(
            variance, counts, estimates, label=f"C = {size}", color=style.ORANGE, marker=marker
        )
    variance.plot(
        counts, 3 * variances[0].mean(axis=0)[0] * counts[0] / np.array(counts), ":k", label="1/N"
    )
    variance.set(xscale="log", yscale="log", xlabel="samples N", ylabel="variance of a pair's cost")
    panels = [
        (by_outcomes, "outcomes", "integral_loop"),
        (by_outcomes, "outcomes", "integral_costs"),
    ]
    for ax, axis, method in [*panels, (by_actions, "actions", "integral_costs")]:
        x, seconds = _times(study, axis, method)
        slope = _exponent(study, axis, method).mean
        label = f"{'paper' if 'loop' in method else 'ours'}: slope {slope:.2f}"
        estimates = [interval(np.log(runs)).exp() for runs in seconds]
        style.curve(ax, x, estimates, **style.line(method) | {"label": label})
        ax.set(xscale="log", yscale="log", xlabel=f"{axis} {'C' if axis == 'outcomes' else 'A'}")
        ax.set_ylabel("time to price all pairs (s)")
    style.log_ticks(by_actions, distinct(study["time_in_actions"], "n_actions"), "actions A")
    for ax in (variance, by_outcomes, by_actions):
        ax.legend(
            fontsize=8, loc="lower left", bbox_to_anchor=(0, 1), ncols=2 if ax is variance else 1
        )
    return picture


def findings(study: Study) -> Text:
    """What the advice rests on, worded from the results."""
    results = study["quality"]
    ranked = _ranked(results)
    best_of_papers = next(method for method in ranked if method in _PAPERS)
    best_baseline = next(m for m in ranked if style.METHODS[m][1] == style.GREY)
    lowest_gap = min(ranked, key=lambda method: _geometric(_scores(results, method, "gap")).mean)

    def share(method: str) -> str:
        return f"**{style.name(method)}** ({number(_share(results, method).mean, 2)})"

    return Text(
        f"The lowest regret, as a share of a single set's, is that of {share(ranked[0])}. The best "
        f"of the paper's three objectives is {share(best_of_papers)}, and the best baseline is "
        f"{share(best_baseline)}. The paper's default is {share('vertex')}, and a partition that "
        f"ignores the loss is {share('random')}. The lowest H-entropy gap, which is what the "
        f"paper sets out to minimise, is that of **{style.name(lowest_gap)}**."
    )
