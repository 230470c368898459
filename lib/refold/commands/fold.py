"""`refold fold`: from a loss table to each outcome's set and action."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
import typer

from refold.commands.options import Seed, as_messages
from refold.commands.output import check_output, print_csv
from refold.commands.plots import check_plot, save_plot
from refold.files import UserError
from refold.folding import tree_file
from refold.folding.api import fold
from refold.folding.objectives import OBJECTIVES
from refold.folding.tree import FoldTree
from refold.messages import say
from refold.tables.forecasts import read_forecasts
from refold.tables.losses import LossTable, read_loss

_REAL_COST = 0.5  # warn of an outcome whose regret is above this share of one set's mean regret
_SIZES_SHOWN = 20


def command(
    file: Annotated[
        Path, typer.Argument(help="CSV or .xlsx: a row an outcome, a column an action.")
    ],
    sets: Annotated[int, typer.Option(min=1, help="How many sets to fold into.")],
    objective: Annotated[str, typer.Option(help=f"One of {', '.join(OBJECTIVES)}.")] = "regret",
    forecasts: Annotated[
        Path | None, typer.Option(help="A table: a row a forecast, a column an outcome.")
    ] = None,
    tree_path: Annotated[
        Path | None, typer.Option("--tree", help="Save the fold tree here.")
    ] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw it here: PNG, SVG or PDF.")] = None,
    rows: Annotated[
        str | None, typer.Option(help="What the rows are: outcomes or actions.")
    ] = None,
    priors: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column that weighs the outcomes.")
    ] = None,
    payoffs: Annotated[
        bool | None, typer.Option("--payoffs/--losses", help="Whether higher numbers are better.")
    ] = None,
    decimal: Annotated[
        str | None, typer.Option(help="point or comma; the other mark groups thousands.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(metavar="NAME", help="The sheet of the workbook to read.")
    ] = None,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Leave out this row or column.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="This row or column holds losses, whatever its name."),
    ] = None,
    seed: Seed = 0,
) -> None:
    """Fold a loss table, and print outcome,set,action as CSV."""
    if objective not in OBJECTIVES:
        raise UserError(f"--objective must be one of {', '.join(OBJECTIVES)}, not {objective!r}")
    limits = OBJECTIVES[objective]
    check_plot(plot, (file, forecasts, tree_path))
    with as_messages():
        table = read_loss(
            file,
            rows=rows,
            priors=priors,
            payoffs=payoffs,
            decimal=decimal,
            sheet=sheet,
            ignore=ignore or (),
            keep=keep or (),
            max_outcomes=limits.max_outcomes,
        )
        check_output(tree_path, "a fold tree", _is_tree, (file, forecasts), _tree_bytes(table))
        say(table.reading)
        outcomes = list(map(str, table.outcomes or ()))
        if sets > len(outcomes):
            raise UserError(f"--sets must be at most the {len(outcomes):,} outcomes, not {sets:,}")
        most = limits.max_sample_entries
        samples = read_forecasts(forecasts, outcomes, most) if forecasts else None
        # A picture needs the folds down to one set, which regret always makes.
        n_sets = 1 if (tree_path or plot) and objective != "regret" else sets
        tree = fold(table, objective, n_sets=n_sets, samples=samples, seed=seed, progress=True)
        tree = replace(tree, n_sets=sets)
        if tree_path:
            tree.save(tree_path)
        if plot:
            _draw(tree, plot)
    labels = tree.labels()
    actions = np.array(table.actions, dtype=object)[tree.set_actions()[labels]]
    print_csv(("outcome", "set", "action"), zip(outcomes, labels.tolist(), actions, strict=True))
    _summarise(tree, samples)


def _summarise(tree: FoldTree, forecasts: pd.DataFrame | None) -> None:
    assert tree.outcomes is not None and tree.actions is not None
    labels, excess = tree.labels(), tree.loss - tree.loss.min(axis=0)
    sizes, single = np.bincount(labels), (excess @ tree.weights).min() / tree.weights.sum()
    shown = ", ".join(map(str, sizes[:_SIZES_SHOWN])) + ", ..." * (len(sizes) > _SIZES_SHOWN)
    say(f"Folded {len(labels):,} outcomes into {len(sizes):,} sets, by {tree.objective}.")
    say(f"Set sizes: {shown}")
    say(
        f"Regret of knowing only the set: {tree.regret():.4g} on average, against {single:.4g} "
        f"with one set."
    )
    if forecasts is not None:
        say(f"Regret on your {len(forecasts):,} forecasts: {tree.regret(forecasts):.4g}.")
    actions, best = tree.set_actions()[labels], excess.argmin(axis=0)
    regrets = excess[actions, np.arange(len(labels))]
    if costly := int((regrets > _REAL_COST * single).sum()):
        worst, n_best = int(regrets.argmax()), len(np.unique(best))
        mend = "more sets" if tree.objective == "regret" else "--objective regret"
        say(
            f"Warning: outcomes with different best actions were merged, at a real cost to "
            f"{costly:,} of them. The worst is {tree.outcomes[worst]!r:.60}, which gets "
            f"{tree.actions[actions[worst]]!r:.60} and loses {regrets[worst]:.4g} more than under "
            f"{tree.actions[best[worst]]!r:.60}. Try "
            f"{f'--sets {n_best}' if len(sizes) < n_best else mend}."
        )


def _is_tree(path: Path) -> bool:
    """Return whether a file starts as a fold tree does, so that a damaged tree counts too."""
    with path.open("rb") as file:
        start = file.read(1024)
    return start.startswith(b"header.npy", 30) and tree_file.FORMAT.encode() in start


def _tree_bytes(table: LossTable) -> int:
    """Estimate a tree file's size: the loss, the names, and four more numbers for each outcome."""
    names = len(json.dumps([table.outcomes, table.actions]))
    return 2048 + table.loss.nbytes + names + 32 * table.loss.shape[1]


def _draw(tree: FoldTree, path: Path) -> None:
    from matplotlib.figure import Figure

    n_outcomes = tree.loss.shape[1]
    figure = Figure(figsize=(7, 1.5 + 0.2 * (n_outcomes if n_outcomes <= 60 else 30)))
    heights = tree.linkage[:, 2]
    cut = heights[n_outcomes - tree.n_sets] if tree.n_sets > 1 else np.inf
    ax = tree.plot(
        figure.subplots(),
        orientation="right",
        color_threshold=cut,
        leaf_font_size=9,
        above_threshold_color="grey",
    )
    ax.set_title(f"{tree.n_sets} sets by the {tree.objective} objective")
    save_plot(figure, path)
