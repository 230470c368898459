"""Figures 2.1 and 3.1, and the checks of propositions 1 and 3."""

from collections.abc import Iterator
from itertools import combinations, cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.tri import Triangulation
from numpy.typing import ArrayLike

from refold.files import UserError
from refold.folding import simplex
from refold.folding.inputs import Floats, as_loss
from refold.folding.tree import FoldTree
from refold.reporting import style
from refold.reporting.frames import estimates
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text
from refold.reporting.verdicts import Measurement
from refold.reporting.widgets import widget

_CORNERS = np.array([[0, 0], [1, 0], [0.5, np.sqrt(3) / 2]])


def evidence(frame: pd.DataFrame) -> list[Measurement]:
    smallest = estimates(frame[frame["metric"].str.endswith(".smallest")], ["metric"])
    claims = {
        "gap.smallest": "folding.entropy_rises",
        "excess.smallest": "folding.minimum_at_vertex",
    }
    return [
        Measurement(claims[metric], "generated", "random losses", estimate)
        for metric, estimate in smallest.itertuples(index=False)
    ]


def scale(frame: pd.DataFrame) -> str:
    return (
        "A profile sets the scale of the experiments, but these checks are the same in every "
        "profile. They use generated losses and need no data."
    )


def example_figure(tree: FoldTree) -> style.Picture:
    """Draw the loss matrix of a tree with named actions and outcomes, in one panel for each set."""
    loss, sets = pd.DataFrame(tree.loss, tree.actions, tree.outcomes), tree.sets()
    numbers, widths = loss.reset_index(names="action"), [len(members) for members in sets]
    picture, axes = style.figure(1, len(sets), 2.5, numbers, sharey=True, width_ratios=widths)
    for number, (ax, members) in enumerate(zip(axes, sets, strict=True), start=1):
        ax.imshow(loss[members], cmap="Oranges", vmin=0, vmax=1.6 * tree.loss.max(), aspect="auto")
        for (row, column), value in np.ndenumerate(loss[members]):
            weight = "bold" if value == loss[members[column]].min() else "normal"
            ax.text(column, row, f"{value:g}", ha="center", va="center", weight=weight)
        ax.set_xticks(range(len(members)), members)
        ax.set_title(f"set {number}")
    axes[0].set_yticks(range(len(loss)), loss.index)
    axes[0].set_ylabel("action")
    picture.supxlabel("outcome", fontsize=9)
    return picture


def simplex_explorer(loss: ArrayLike) -> Text:
    """Return the interactive triangles, which start from a loss with three outcomes."""
    return Text(widget("simplex", {"loss": as_loss(loss).tolist()}))


def simplex_figure(loss: ArrayLike, steps: int = 150) -> style.Picture:
    """Draw Figure 2.1 for a loss with three outcomes: each fold's gap and decision boundaries."""
    loss = as_loss(loss)
    if loss.shape[1] != 3:
        raise UserError(f"the simplex figure needs a loss with 3 outcomes, not {loss.shape[1]}")
    p = np.array([(a, b, steps - a - b) for a in range(steps + 1) for b in range(steps + 1 - a)])
    p = p / steps
    mesh = Triangulation(*(p @ _CORNERS).T)
    centres = p[mesh.triangles].mean(axis=1)  # of equal triangles, so their mean is the simplex's
    folds = {(1, 2): [0, 0, 1], (1, 3): [0, 1, 0], (2, 3): [0, 1, 1]}  # each outcome's set
    gaps = [simplex.gap(loss, np.array(labels), p) for labels in folds.values()]
    means = [simplex.gap(loss, np.array(labels), centres).mean() for labels in folds.values()]
    numbers = pd.DataFrame(list(folds), columns=["outcome", "folded with"]).assign(mean_gap=means)
    picture, axes = style.figure(2, 3, 4.6, numbers, height_ratios=(1.7, 1))
    levels = np.linspace(0, max(np.max(gaps), 1e-9), 11)
    for k, ((i, j), labels) in enumerate(folds.items()):
        ax, set_loss = axes[k], simplex.set_loss(loss, np.array(labels), "max")
        shading = ax.tricontourf(mesh, np.maximum(gaps[k], 0), levels, cmap="viridis")
        for ends in decision_boundaries(loss):
            ax.plot(*(ends @ _CORNERS).T, color="white", lw=2)
        for ends in decision_boundaries(set_loss[:, labels]):
            ax.plot(*(ends @ _CORNERS).T, color=style.RED, lw=2, ls="--")
        for z, place in enumerate([(0.08, -0.09), (0.92, -0.09), (0.5, 0.9)], start=1):
            ax.text(*place, f"outcome {z}", ha="center", size=8)
        ax.set(aspect="equal", xlim=(-0.1, 1.1), ylim=(-0.12, 1.0))
        ax.set_title(f"fold outcomes {i} and {j}\nmean gap {means[k]:.2f}")
        ax.set_axis_off()
        merged = labels[i - 1]
        label = f"probability of outcome {i} or {j}"
        _draw_folded_problem(axes[3 + k], set_loss[:, [merged, 1 - merged]], label)
    picture.colorbar(shading, ax=axes[:3], label="gap in H-entropy", shrink=0.8, format="%.2f")
    axes[3].set_ylabel("expected loss\nafter the fold")
    picture.legend(*axes[3].get_legend_handles_labels(), loc="outside lower center", ncols=5)
    return picture


def decision_boundaries(loss: Floats) -> Iterator[Floats]:
    """Yield each line on which the best action changes, as the forecasts at its two ends."""
    actions, corners = np.unique(loss, axis=0), np.eye(3)  # equal actions share one region
    rounding = 1e-12 * np.abs(loss).max()
    for first, second in combinations(actions, 2):
        lead = first - second
        if not lead.min() < 0 < lead.max():
            continue
        # The two actions tie on a line, which meets the edge of the simplex twice.
        ends = list(corners[lead == 0]) + [
            (lead[j] * corners[i] - lead[i] * corners[j]) / (lead[j] - lead[i])
            for i, j in combinations(range(3), 2)
            if lead[i] * lead[j] < 0
        ]
        for rival in actions:  # keep the part of that line where it is no better than they are
            at_start, at_end = np.array(ends) @ (first - rival)
            if max(at_start, at_end) > rounding:
                if min(at_start, at_end) >= -rounding:
                    break
                crossing = (at_end * ends[0] - at_start * ends[1]) / (at_end - at_start)
                ends[int(at_end > rounding)] = crossing
        else:
            yield np.array(ends)


def _draw_folded_problem(ax: Any, set_loss: Floats, label: str) -> None:
    """Plot each action's expected loss against the probability of the first of two sets."""
    q = np.linspace(0, 1, 101)
    expected = set_loss @ np.array([q, 1 - q])
    ax.plot(q, expected.min(axis=0), color=style.GREY, lw=5, alpha=0.4, label="H-entropy")
    # The dashes tell actions apart where their lines coincide, or the colours run out.
    looks = zip(cycle(style.PALETTE[:7]), cycle(["-", "--", ":", "-."]))
    for action, (row, (colour, dashes)) in enumerate(zip(expected, looks, strict=False), start=1):
        ax.plot(q, row, color=colour, ls=dashes, lw=1.4, label=f"action {action}")
    ax.set_xlabel(label)


def levels_figure(tree: FoldTree) -> style.Picture:
    """Draw Figure 3.1: a row of sets after each fold, with the outcomes numbered from 1."""
    n_outcomes = tree.loss.shape[1]
    picture, (ax,) = style.figure(1, 1, 0.6 + 0.8 * len(tree.folds))
    below = None
    for level, n_sets in enumerate(range(n_outcomes, tree.n_sets - 1, -1)):
        labels = tree.labels(n_sets)
        centres = np.bincount(labels, np.arange(n_outcomes)) / np.bincount(labels)
        for k, centre in enumerate(centres):
            members = np.flatnonzero(labels == k) + 1
            fill = "#CFE6F5" if len(members) > 1 else "white"
            box = {"boxstyle": "round", "fc": fill, "ec": "grey"}
            text = ", ".join(map(str, members))
            ax.text(centre, level, f"{{{text}}}", ha="center", va="center", bbox=box)
        if below is not None:
            ax.plot([below, centres[labels]], [level - 1, level], color=style.GREY, lw=1)
        ax.text(-0.8, level, f"{n_sets} sets", va="center")
        below = centres[labels]
    ax.set(xlim=(-1, n_outcomes - 0.5), ylim=(-0.3, len(tree.folds) + 0.3))
    ax.set_axis_off()
    return picture


def dendrogram_figure(trees: list[FoldTree]) -> style.Picture:
    """Draw the trees side by side, each under the name of its objective."""
    picture, axes = style.figure(1, len(trees), 2.6)
    for ax, tree in zip(axes, trees, strict=True):
        colour = style.colour(tree.objective)
        tree.plot(ax, above_threshold_color=colour, leaf_font_size=9)
        ax.set(title=f"{style.name(tree.objective)} objective", xlabel="outcome")
    return picture


def propositions_table(frame: pd.DataFrame) -> Text:
    """Return the smallest and the median value of the quantity behind each proposition."""
    checks = {
        "1: H-entropy after folding minus H-entropy before": "gap",
        "3: H-entropy of a forecast minus that of the lowest corner": "excess",
    }
    values = frame.groupby("metric")["value"]
    medians = frame.query("position == 25").groupby("metric")["value"].mean()  # of 51 quantiles
    numbers = pd.DataFrame(
        {
            "Proposition and quantity": label,
            "Cases": values.sum()[f"{metric}.count"],
            "Smallest": values.min()[f"{metric}.smallest"],
            "Median": medians[f"{metric}.quantiles"],
        }
        for label, metric in checks.items()
    )
    formats = {"Cases": decimals(0), "Smallest": lambda x: f"{x:.1e}".replace("-", "−")}
    return table(numbers, frame, formats)
