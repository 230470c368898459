"""Figure 5.2, and the test of Refold's own network."""

import numpy as np

from refold.reporting import style
from refold.reporting.claims import Evidence
from refold.reporting.selection import along, distinct, values, where
from refold.reporting.statistics import interval
from refold.reporting.text import Text, duration, paragraphs, percent, table
from refold.trials.store import Study

_READINGS = {"matrix": "error relative to each matrix", "entry": "error relative to each entry"}
_ACCURATE_BELOW, _LARGEST_TRAINED = 8, 64
_DATA = "uniform losses"


def evidence(study: Study) -> Evidence:
    found: Evidence = {}
    for reading, label in _READINGS.items() if study["dense"] else ():
        sizes, accuracy = along(study["dense"], "n_outcomes", reading, "accuracy")
        _, error = along(study["dense"], "n_outcomes", reading, "relative_mse")
        data, small = f"{_DATA}, {label}", np.array(sizes) < _ACCURATE_BELOW
        if small.any():
            found["amortized.accurate_when_small", data] = interval(accuracy[small].mean(axis=0))
        if len(sizes) > 1:
            found["amortized.accuracy_falls", data] = interval(accuracy[0] - accuracy[-1])
            found["amortized.error_rises", data] = interval(error[-1] - error[0])
    if accurate := [n for n in distinct(study["timing"], "n_outcomes") if n < _ACCURATE_BELOW]:
        runs = where(study["timing"], n_outcomes=max(accurate))
        for objective in ("integral", "vertex"):
            loop, network = (
                values(runs, "timings", m) for m in (f"{objective}_loop", "dense_network")
            )
            found[f"amortized.orders_faster_than_{objective}", _DATA] = interval(
                np.log10(loop / network)
            )
    two_actions = where(study["equivariant"], n_actions=2)
    if seen := [run for run in two_actions if run.config["n_outcomes"] <= _LARGEST_TRAINED]:
        network, rule = (along(seen, "n_outcomes", m)[1] for m in ("network", "first_order"))
        found["amortized.equivariant_accurate", _DATA] = interval(
            network[network.mean(axis=1).argmin()]
        )
        found["amortized.equivariant_beats_first_order", _DATA] = interval(
            (network - rule).mean(axis=0)
        )
    return found


def scale(study: Study) -> str:
    config = study["dense"][0].config
    return (
        f"Generated losses: {config['n_train']:,} to train on and {config['n_test']:,} to test, "
        f"labelled with {config['samples']:,} samples each, and {config['epochs']} epochs. The "
        f"paper has 10,000, 1,000, 1,000 and 500."
    )


def dense_figure(study: Study) -> style.Picture:
    results = study["dense"]
    sizes = distinct(results, "n_outcomes")
    picture, axes = style.figure(1, 3, 3.1, results)
    panels = {
        "accuracy": "share of best folds found",
        "relative_mse": "relative mean-square error",
        "rmse": "root-mean-square error (loss)",
    }
    for ax, (metric, label) in zip(axes, panels.items(), strict=True):
        for (reading, name), dashes in zip(_READINGS.items(), ("-", "--"), strict=True):
            estimates = [
                interval(runs) for runs in along(results, "n_outcomes", reading, metric)[1]
            ]
            style.curve(ax, sizes, estimates, color=style.RED, ls=dashes, label=name)
        ax.set(ylabel=label, ylim=(0, 1.02 if metric == "accuracy" else None))
        style.log_ticks(ax, sizes, "outcomes C")
    found = along(results, "n_outcomes", "matrix", "accuracy")[1].mean(axis=1)
    picture.finding = (
        f"The network finds {found[0]:.0%} of the best folds at {sizes[0]} outcomes, and "
        f"{found[-1]:.0%} at {sizes[-1]}."
    )
    agreement = [interval(runs) for runs in along(results, "n_outcomes", "label_agreement")[1]]
    style.curve(axes[0], sizes, agreement, color=style.GREY, label="a second Monte Carlo label")
    axes[0].plot(sizes, [2 / (n * (n - 1)) for n in sizes], ":k", label="chance")
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return picture


def timing_figure(study: Study) -> style.Picture:
    results = study["timing"]
    picture, (ax,) = style.figure(1, 1, 3.2, results)
    for method in results[0].config["methods"]:
        sizes, seconds = along(results, "n_outcomes", "timings", method)
        style.curve(ax, sizes, [interval(np.log(s)).exp() for s in seconds], **style.line(method))
    largest = where(results, n_outcomes=sizes[-1])
    fastest = min(
        results[0].config["methods"], key=lambda m: np.median(values(largest, "timings", m))
    )
    picture.finding = f"At {sizes[-1]} outcomes, the fastest is: {style.name(fastest)}."
    ax.set(yscale="log", ylabel="time to find one fold (s)")
    style.log_ticks(ax, sizes, "outcomes C")
    picture.legend(loc="outside right center")
    return picture


def timing_table(study: Study) -> Text:
    results = study["timing"]
    rows = [
        [
            style.name(m),
            *map(duration, np.median(along(results, "n_outcomes", "timings", m)[1], axis=1)),
        ]
        for m in results[0].config["methods"]
    ]
    header = ["Method", *(f"C\u00a0=\u00a0{n}" for n in distinct(results, "n_outcomes"))]
    return table(header, rows, results)


def equivariant_table(study: Study) -> Text:
    results = study["equivariant"]
    columns = {
        "network": "Our network",
        "untrained": "Untrained",
        "first_order": "First-order rule",
        "monte_carlo_1000": "Monte Carlo, N\u00a0=\u00a01,000",
        "second_label": "A second label",
    }
    rows = []
    for n_actions in distinct(results, "n_actions"):
        for n_outcomes in distinct(where(results, n_actions=n_actions), "n_outcomes"):
            runs = where(results, n_actions=n_actions, n_outcomes=n_outcomes)
            unseen = " (unseen)" if n_actions == 5 or n_outcomes > _LARGEST_TRAINED else ""
            shares = [percent(interval(values(runs, column))) for column in columns]
            rows.append([f"{n_actions}\u00a0×\u00a0{n_outcomes}{unseen}", *shares])
    config = results[0].config
    return paragraphs(
        f"Best folds found (%), of {config['matrices']:,} matrices a seed. Each label is the best "
        f"fold under {config['samples']:,} samples.",
        table(["Actions × outcomes", *columns.values()], rows, results),
    )
