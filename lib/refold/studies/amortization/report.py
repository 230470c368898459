"""Figure 5.2, and the test of Refold's own network."""

from itertools import product

import numpy as np
import pandas as pd

from refold.folding.inputs import Floats
from refold.reporting import style
from refold.reporting.frames import by_seed, estimates, parts, setting, where
from refold.reporting.statistics import Interval, geometric_interval, interval
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text, duration
from refold.reporting.verdicts import Measurement
from refold.studies.amortization import ACCURATE_BELOW

_READINGS = {"matrix": "trained on the error per matrix", "entry": "trained on the error per fold"}
_LARGEST_TRAINED, _UNSEEN_ACTIONS = 64, 5
_DATA = "random losses"
_LOOPS = ("integral", "vertex")
_SHARES = ("accurate_when_small", "equivariant_accurate")  # the claims that lie between 0 and 1
_TIMED = {
    "dense_network": "paper's network",
    "integral_loop": "integral, paper's pseudocode",
    "vertex_loop": "vertex, paper's pseudocode",
    "integral": "integral, Refold",
    "vertex": "vertex, Refold",
    "amortized": "Refold's network",
    "integral_torch": "integral, Refold in PyTorch",
    "integral_torch_loop": "integral, paper's pseudocode in PyTorch",
    "vertex_torch_loop": "vertex, paper's pseudocode in PyTorch",
}


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    tests = {"dense": _dense_tests, "like_for_like": _speed_tests, "equivariant": _our_tests}
    return [
        Measurement(f"amortized.{claim}", data_id, data, _interval(claim, values))
        for part, measure in tests.items()
        if part in parts(frame)
        for claim, data_id, data, values in measure(where(frame, part=part))
    ]


def _interval(claim: str, values: np.ndarray) -> Interval:
    return interval(values).as_share() if claim in _SHARES else interval(values)


def _by_size(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the values with a row for each number of outcomes, rising, and a column a seed."""
    return rows.pivot(index="n_outcomes", columns="seed", values="value")


def _dense_tests(rows: pd.DataFrame) -> list[tuple]:
    """Return the claim, data id, data name and values by seed of each test of the paper's network.

    The trends are judged on the first reading of its training error. The figure draws both.
    """
    found = []
    for reading, group in rows.groupby("reading", sort=False):
        accuracy, rmse, relative = (
            _by_size(where(group, metric=name)) for name in ("accuracy", "rmse", "relative_mse")
        )
        tests = {}
        if len(small := accuracy[accuracy.index < ACCURATE_BELOW]):
            tests["accurate_when_small"] = small.mean()
        if len(accuracy) > 1 and reading == setting(rows, "reading"):
            tests["accuracy_falls"] = accuracy.iloc[0] - accuracy.iloc[-1]
            tests["error_rises"] = rmse.iloc[-1] - rmse.iloc[0]
            tests["relative_error_rises"] = relative.iloc[-1] - relative.iloc[0]
        data = f"{_DATA} ({_READINGS[str(reading)]})"
        found += [(claim, reading, data, values) for claim, values in tests.items()]
    return found


def _speed_tests(rows: pd.DataFrame) -> list[tuple]:
    """Return the same for the network's speed-up, under each way to batch the loss matrices."""
    seconds = rows.query("metric == 'timings.seconds'")
    many = seconds["batch"].max()

    def per_loss(method: str, batch: int) -> np.ndarray:
        return by_seed(where(seconds, method=method, batch=batch)) / batch

    ways = {
        "single": ("both take one matrix at a time", 1, 1),
        "network_batched": ("only the network takes batches", 1, many),
        "batched": ("both take batches", many, many),
    }
    found = []
    for objective, (way, (data, loop_batch, network_batch)) in product(_LOOPS, ways.items()):
        loop = per_loss(f"{objective}_torch_loop", loop_batch)
        orders = np.log10(loop / per_loss("dense_network", network_batch))
        found.append((f"orders_faster_than_{objective}", way, data, orders))
    return found


def _our_tests(rows: pd.DataFrame) -> list[tuple]:
    """Return the same for Refold's network, with two actions and the sizes that it trained on."""
    seen = rows[(rows["n_actions"] == 2) & (rows["n_outcomes"] <= _LARGEST_TRAINED)]
    if seen.empty:
        return []
    network, rule = (_by_size(where(seen, method=m)) for m in ("network", "first_order"))
    return [
        ("equivariant_accurate", "generated", _DATA, network.loc[network.mean(axis=1).idxmin()]),
        ("equivariant_beats_first_order", "generated", _DATA, (network - rule).mean()),
    ]


def scale(frame: pd.DataFrame) -> str:
    rows = frame.query("part == 'dense'")
    n_train, n_test, samples, epochs = (
        setting(rows, name) for name in ("n_train", "n_test", "samples", "epochs")
    )
    return (
        f"The network trains for {epochs} epochs on {n_train:,} random loss matrices, and is "
        f"tested on {n_test:,}. Each cost is estimated from {samples:,} sampled forecasts. The "
        "paper's own sizes are 500 epochs, 10,000 training matrices, 1,000 test matrices and "
        "1,000 forecasts."
    )


def example_figure(loss: Floats, costs: Floats) -> style.Picture:
    """Draw a loss matrix beside the cost of each fold, which `costs` holds as a square matrix."""
    first, second = np.triu_indices(loss.shape[1], 1)
    folds = [f"{i + 1} and {j + 1}" for i, j in zip(first, second, strict=True)]
    numbers = pd.DataFrame({"outcomes": folds, "cost": costs[first, second]})
    picture, (matrix, bars) = style.figure(1, 2, 2.3, numbers, width_ratios=(2, 3))
    matrix.imshow(loss, cmap="Oranges", vmin=0, vmax=1.6 * loss.max(), aspect="auto")
    for (row, column), value in np.ndenumerate(loss):
        matrix.text(column, row, f"{value:.2f}", ha="center", va="center")
    for axis, count in zip((matrix.yaxis, matrix.xaxis), loss.shape, strict=True):
        axis.set_ticks(range(count), [str(k + 1) for k in range(count)])
    matrix.set(title="input: a loss matrix", xlabel="outcome", ylabel="action")
    bars.bar(folds, numbers["cost"], color=style.colour("integral"))
    bars.set(title="target: the cost of each fold", xlabel="outcomes merged", ylabel="cost (loss)")
    return picture


def dense_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw the accuracy and the two errors of the paper's network against the outcomes."""
    rows = frame.query("part == 'dense'")
    numbers = estimates(rows, ["method", "reading", "metric", "n_outcomes"])
    picture, axes = style.figure(1, 3, 3.1, numbers, rows)
    sizes = numbers["n_outcomes"].unique().tolist()
    panels = {
        "accuracy": "accuracy (share of test matrices)",
        "relative_mse": "relative mean-square error",
        "rmse": "root-mean-square error (loss)",
    }
    for ax, (metric, label) in zip(axes, panels.items(), strict=True):
        for (reading, name), dashes in zip(_READINGS.items(), ("-", "--"), strict=True):
            group = where(numbers, reading=reading, metric=metric)
            style.curve(ax, sizes, group["estimate"], color=style.RED, ls=dashes, label=name)
        ax.set(ylabel=label, ylim=(0, 1.02 if metric == "accuracy" else None))
        style.log_ticks(ax, sizes, "number of outcomes")
    agreement = numbers.query("method == 'second_label'")["estimate"]
    style.curve(axes[0], sizes, agreement, color=style.GREY, label="sampling the costs again")
    axes[0].plot(sizes, [2 / (n * (n - 1)) for n in sizes], ":k", label="guessing")
    picture.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return picture


def timing_figure(frame: pd.DataFrame) -> style.Picture:
    """Draw each method's time to choose one fold against the number of outcomes."""
    rows = frame.query("part == 'timing' and metric == 'timings.seconds'")
    numbers = estimates(rows, ["method", "n_outcomes"], geometric_interval)
    picture, (ax,) = style.figure(1, 1, 3.2, numbers, rows)
    for method, group in numbers.groupby("method", sort=False):
        look = style.line(str(method)) | {"label": _TIMED[str(method)]}
        style.curve(ax, group["n_outcomes"], group["estimate"], **look)
    ax.set(yscale="log", ylabel="time to find one fold (s)")
    style.log_ticks(ax, numbers["n_outcomes"], "number of outcomes")
    picture.legend(loc="outside right center")
    return picture


def like_for_like_table(frame: pd.DataFrame) -> Text:
    """Return each method's time for one loss matrix in PyTorch, alone and in a batch."""
    rows = frame.query("part == 'like_for_like' and metric == 'timings.seconds'")
    if rows.empty:
        return Text(f"It is timed only below {ACCURATE_BELOW} outcomes, and this run has none.")
    per_loss = rows.assign(value=rows["value"] / rows["batch"])
    numbers = estimates(per_loss, ["method", "batch"], geometric_interval)
    wide = numbers.pivot(index="method", columns="batch", values="estimate")
    wide = wide.loc[numbers["method"].unique()].map(lambda time: time.mean)
    wide = wide.rename(columns=lambda n: "One at a time" if n == 1 else f"In a batch of {n:,.0f}")
    wide = wide.reset_index(names=f"Time per matrix of {setting(rows, 'n_outcomes')} outcomes")
    return table(wide, rows, {wide.columns[0]: _TIMED.__getitem__}, duration)


def equivariant_table(frame: pd.DataFrame) -> Text:
    """Return the percentage of matrices for which each method names the cheapest fold, by size."""
    rows = frame.query("part == 'equivariant'")
    columns = {
        "network": "Refold's network",
        "untrained": "Untrained",
        "first_order": "First-order approximation",
        "monte_carlo_1000": "1,000 samples",
        "second_label": "Sampling again",
    }
    found = estimates(rows, ["n_actions", "n_outcomes", "method"])
    wide = found.pivot(index=["n_actions", "n_outcomes"], columns="method", values="estimate")
    wide = wide[list(columns)].map(Interval.as_percent).rename(columns=columns)
    wide.insert(0, "Actions × outcomes", [_shape(*shape) for shape in wide.index])
    return table(wide, rows, default=decimals(1))


def _shape(n_actions: int, n_outcomes: int) -> str:
    unseen = n_actions == _UNSEEN_ACTIONS or n_outcomes > _LARGEST_TRAINED
    return f"{n_actions}\u00a0×\u00a0{n_outcomes}{' (unseen)' * unseen}"
