"""Pictures of a model: which settings are good, and accuracy against the share retaken."""

import pandas as pd
from matplotlib.figure import Figure

from refold.recourse.photos.evaluation import METHOD_NAMES, Evaluation

_MOST_NAMES = 40  # on an axis
_LINES = {
    "model": ("#0072B2", "-"),
    "none": ("#808080", ":"),
    "constant_add": ("#CC79A7", "-"),
    "random_add": ("#CC79A7", "--"),
    "constant_fuse": ("#009E73", "-"),
    "random_fuse": ("#009E73", "--"),
    "constant_replace": ("#E69F00", "-"),
    "random_replace": ("#E69F00", "--"),
    "oracle": ("#222222", "-."),
}


def settings_figure(by_setting: pd.DataFrame) -> Figure:
    """Draw accuracy by setting and class. Of many settings, only the best and worst are drawn."""
    half, shown = _MOST_NAMES // 2, by_setting
    if len(shown) > _MOST_NAMES:
        shown = pd.concat([shown.head(half), shown.tail(half)])
    width = 4.5 + 0.3 * min(shown.shape[1], _MOST_NAMES)
    figure = Figure(figsize=(width, 2 + 0.18 * len(shown)), layout="constrained")
    ax = figure.subplots()
    cells = ax.imshow(100 * shown.to_numpy(float), "viridis", vmax=100, aspect="auto")
    figure.colorbar(cells, label="held-out accuracy (%)")
    ax.set_yticks(range(len(shown)), map(str, shown.index), parse_math=False)
    if shown.shape[1] <= _MOST_NAMES:
        names = map(str, shown.columns)
        ax.set_xticks(range(shown.shape[1]), names, parse_math=False, rotation=45, ha="right")
    ax.set(xlabel="class", ylabel="setting, the best first")
    if len(shown) < len(by_setting):
        ax.axhline(half - 0.5, color="white", lw=4)
        ax.set_title(f"The best and the worst of {len(by_setting):,} settings")
    return figure


def evaluation_figure(evaluation: Evaluation) -> Figure:
    figure = Figure(figsize=(8, 4), layout="constrained")
    ax = figure.subplots()
    for method, rows in evaluation.curves.groupby("method", sort=False):
        colour, dashes = _LINES[method]
        share, accuracy, low, high = (100 * rows[c] for c in ("share", "accuracy", "low", "high"))
        width = 2.5 if method == "model" else 1.2
        ax.plot(share, accuracy, dashes, color=colour, lw=width, label=METHOD_NAMES[method])
        if method == "model":
            ax.fill_between(
                share, low, high, color=colour, alpha=0.12, lw=0, label="its 95% interval"
            )
    title = f"{evaluation.n_photos:,} photos of {evaluation.n_objects:,} objects"
    ax.set(title=title, xlabel="photos retaken (%)", ylabel="accuracy (%)")
    figure.legend(loc="outside right center", frameon=False)
    return figure
