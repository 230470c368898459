"""Show what a `FoldedClassifier` tried and chose, as a table, in words and as a plot."""

from typing import TYPE_CHECKING

import numpy as np

from refold.decisions.named_loss import listed
from refold.decisions.selection import Candidate, Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Results = dict[str, np.ndarray]
_MOST_SETS_SHOWN = 20
_LOOKS = {  # each kind's name, and its colour from Okabe and Ito's palette
    "unfolded": ("no folding", "#222222"),
    "best_action": ("sets by best action", "#E69F00"),
    "regret": ("regret sets", "#009E73"),
    "average": ("weighted average", "#0072B2"),
}


def name_of(candidate: Candidate) -> str:
    name = _LOOKS[candidate.kind][0]
    return name if candidate.kind == "unfolded" else f"{candidate.n_sets} {name}"


def results_of(selection: Selection, hindsight_loss: float) -> Results:
    """Return a table with a row for each candidate, and one for their average if there is one.

    The average has no size, weight or calibration of its own.
    """
    singles, n_options = selection.candidates, len(selection.options)

    def column(values: list, of_average: object = np.nan) -> np.ndarray:
        return np.array([*values, of_average][:n_options])

    return {
        "candidate": column([name_of(x) for x in singles], _LOOKS["average"][0]),
        "kind": column([x.kind for x in singles], "average"),
        "n_sets": column([x.n_sets for x in singles]),
        "cv_loss": selection.regrets + hindsight_loss,
        "standard_error": selection.standard_errors,
        "weight": column(selection.options[selection.chosen].tolist()),
        "temperature": column([x.calibration.temperature for x in singles]),
        "prior_share": column([x.calibration.prior_share for x in singles]),
        "chosen": np.arange(n_options) == selection.chosen,
    }


def verdict(results: Results, was_asked: bool) -> str:
    """Say in words what was chosen. `was_asked` means that the user fixed the number of sets."""
    chosen = results["chosen"].argmax()
    losses, name = results["cv_loss"], results["candidate"][chosen]
    if name == "no folding" and was_asked:
        return "Not folded: n_sets leaves a set for each outcome that training showed."
    if name == "no folding":
        return "Not folded: folding does not clearly lower the cross-validated loss here."
    if results["kind"][chosen] == "average":
        name = f"a weighted average of {np.count_nonzero(results['weight'] > 0)} models"
    unfolded = losses[results["kind"] == "unfolded"]
    rival = (
        f", against {unfolded[0]:.4g} unfolded" if len(unfolded) else ". Finer sets did not help"
    )
    return (
        f"Folded{', as asked' * was_asked}: {name}.\n"
        f"The cross-validated loss is {losses[chosen]:.4g}{rival}."
    )


def table(results: Results) -> str:
    lines = [f"  {'candidate':<25}{'cv loss':>10}{'std error':>11}{'weight':>8}"]
    names = ("chosen", "candidate", "cv_loss", "standard_error", "weight")
    for chosen, name, loss, error, weight in zip(*(results[x] for x in names), strict=True):
        share = f"{weight:.2f}" if weight > 0 else ""
        lines.append(f"{'*' if chosen else ' '} {name:<25}{loss:>10.4g}{error:>11.2g}{share:>8}")
    return "\n".join(line.rstrip() for line in lines)


def set_lines(title: str, sets: list[list], actions: list) -> str:
    shown = zip(sets[:_MOST_SETS_SHOWN], actions, strict=False)
    lines = [f"The {title}, each with its best action:"]
    lines += [f"  {action}: {listed(members)}" for members, action in shown]
    if len(sets) > _MOST_SETS_SHOWN:
        lines.append(f"  and {len(sets) - _MOST_SETS_SHOWN:,} more in sets_")
    return "\n".join(lines)


def plot(results: Results, ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    ax = plt.gca() if ax is None else ax
    for kind, (name, colour) in _LOOKS.items():
        rows = results["kind"] == kind
        if not rows.any():
            continue
        label, losses = (
            name + " (chosen)" * results["chosen"][rows].any().item(),
            results["cv_loss"],
        )
        if kind == "average":
            ax.axhline(losses[rows][0], color=colour, ls="--", label=label)
        else:
            errors = results["standard_error"][rows]
            style = "o-" if kind == "regret" else "s"
            ax.errorbar(
                results["n_sets"][rows], losses[rows], errors, fmt=style, color=colour, label=label
            )
    chosen = results["chosen"]
    ax.plot(results["n_sets"][chosen], results["cv_loss"][chosen], "ko", ms=13, mfc="none")
    sizes = np.unique(results["n_sets"][results["kind"] != "average"]).astype(int)
    ax.set(xscale="log", xlabel="number of sets", ylabel="cross-validated loss")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)
    ax.legend()
    return ax
