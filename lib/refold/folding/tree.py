"""The fold tree: built once, then cut, scored and drawn."""

import unicodedata
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from refold.folding import inputs, observed, simplex, tree_file
from refold.folding.compiling import compiled
from refold.folding.inputs import Floats, Ints, Names

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LONGEST_LABEL = 60  # characters


@dataclass(frozen=True, eq=False)
class FoldTree:
    """A tree holds the folds of a run, in order. `refold.fold` or `FoldTree.load` makes one.

    A method that takes `n_sets` cuts the tree, which means that it applies the folds in order until
    that many sets remain. The default is the tree's own `n_sets`. You cannot cut at a given cost,
    because a later fold may cost less than an earlier one. Sets are numbered in the order of their
    first outcomes. A set's first outcome is its earliest column in the loss.
    """

    loss: Floats = field(repr=False)
    """The loss, with a row for each action and a column for each outcome."""
    folds: Ints = field(repr=False)
    """A row for each fold, which holds the first outcome of each of its two sets."""
    costs: Floats = field(repr=False)
    """The cost of each fold, as the objective measures it."""
    objective: str
    """The name of the objective that chose the folds, or ``function:NAME`` for your own."""
    extension: str
    """Whether a set's loss is the "max", the "sum" or the "mean" of its outcomes' losses."""
    n_sets: int
    """The number of sets at which the run stopped."""
    weights: Floats = field(repr=False)
    """The prior of each outcome, by which mean losses are weighted."""
    actions: Names | None = field(default=None, repr=False)
    """The names of the actions, if the loss had any."""
    outcomes: Names | None = field(default=None, repr=False)
    """The names of the outcomes, if the loss had any."""

    def labels(self, n_sets: int | None = None) -> Ints:
        """Return the number of each outcome's set, from 0 to `n_sets - 1`."""
        n_outcomes = self.loss.shape[1]
        n_sets = inputs.as_count(self.n_sets if n_sets is None else n_sets, "n_sets", 1, n_outcomes)
        if n_sets < n_outcomes - len(self.folds):
            raise ValueError(
                f"this tree stops at {n_outcomes - len(self.folds)} sets, so it cannot be cut at "
                f"{n_sets}; fold again with n_sets={n_sets}"
            )
        return simplex.labels_after(self.folds[: n_outcomes - n_sets], n_outcomes)

    def sets(self, n_sets: int | None = None) -> list[list[str | int]]:
        """Return each set's outcomes, by name if the loss had names, else by column number."""
        labels = self.labels(n_sets)
        members: list[list[str | int]] = [[] for _ in range(labels.max() + 1)]
        for outcome, label in zip(self.outcomes or range(len(labels)), labels, strict=True):
            members[label].append(outcome)
        return members

    def map_labels(
        self,
        outcomes: ArrayLike,
        n_sets: int | None = None,
        *,
        by: Literal["name", "position"] | None = None,
    ) -> Ints:
        """Return the set of each observed outcome, given by name or by column number.

        The values are read as names if all of them are names, and otherwise as column numbers.
        Where a loss names its outcomes by numbers, both readings may fit. That gives a warning,
        unless `by` is "name" or "position".
        """
        columns = observed.columns_of(outcomes, self.outcomes, self.loss.shape[1], by)
        return self.labels(n_sets)[columns]

    def map_probabilities(self, p: ArrayLike, n_sets: int | None = None) -> Floats:
        """Fold a distribution over outcomes, or one in each row, into one over sets."""
        return simplex.sum_by_set(self._distributions(p), self.labels(n_sets))

    def set_loss(self, n_sets: int | None = None, *, extension: str | None = None) -> Floats:
        """Return each action's loss on each set, with shape (actions, sets).

        `extension` is as for `fold`, and defaults to the tree's own.
        """
        extension = self.extension if extension is None else extension
        inputs.as_choice(extension, "extension", inputs.EXTENSIONS)
        return simplex.set_loss(self.loss, self.labels(n_sets), extension, self.weights)

    def set_actions(self, n_sets: int | None = None, *, rule: str = "mean") -> Ints:
        """Return each set's action, as a row number of the loss.

        `rule` is "mean" (least mean loss), "max" (least worst-case loss) or "vote" (best for the
        most outcomes, as in the paper's section 5.1).
        """
        if inputs.as_choice(rule, "rule", ("mean", "max", "vote")) == "vote":
            return simplex.most_often_optimal(self.loss, self.labels(n_sets))
        loss = self._excess if rule == "mean" else self.loss
        return simplex.set_loss(loss, self.labels(n_sets), rule, self.weights).argmin(axis=0)

    def regret(self, p: ArrayLike | None = None, n_sets: int | None = None) -> float:
        """Return the extra loss of deciding from the sets' probabilities, and not the outcomes'.

        The actions are chosen by the sets' mean losses, and the result is averaged over the
        distributions `p`. Without `p`, it is the extra loss of knowing only the true outcome's set
        and not the outcome itself, averaged under the priors.
        """
        labels = self.labels(n_sets)
        if p is None:
            extra = self._excess[self.set_actions(n_sets)[labels], np.arange(len(labels))]
            return float(np.average(extra, weights=self.weights))
        p = np.atleast_2d(self._distributions(p))
        return float(simplex.regret(self._excess, labels, p, self.weights).mean())

    @property
    def linkage(self) -> Floats:
        """This is the tree in SciPy's linkage format. It needs a tree folded to one set.

        A fold's height is the total of the positive costs so far, nudged to rise strictly, so that
        SciPy's cuts by height agree with `labels`.
        """
        if len(self.folds) < self.loss.shape[1] - 1:
            raise ValueError("linkage needs a tree folded to one set; fold with n_sets=1")
        # Counting on a non-negative float's bit pattern steps to the next float.
        bits = np.cumsum(np.where(self.costs > 0, self.costs, 0.0)).view(np.int64)
        steps = np.arange(len(bits))
        heights = (np.maximum.accumulate(bits - steps) + steps).view(np.float64)
        return _linkage(self.folds, heights)

    def plot(self, ax: "Axes | None" = None, **options: object) -> "Axes":
        """Draw the dendrogram and return its axes. `options` go to SciPy's `dendrogram`.

        A tree of over 60 outcomes is drawn with 30 sets as its leaves. Long names are shortened.
        """
        import matplotlib.pyplot as plt
        from scipy.cluster.hierarchy import dendrogram

        linkage, n_outcomes = self.linkage, self.loss.shape[1]
        if n_outcomes < 2:
            raise ValueError("a dendrogram needs at least two outcomes")
        ax = plt.gca() if ax is None else ax
        defaults: dict[str, Any] = {"color_threshold": 0}
        if self.outcomes:
            defaults["labels"] = [_label_text(str(name)) for name in self.outcomes]
        if n_outcomes > 60:
            defaults |= {"truncate_mode": "lastp", "p": 30}
        dendrogram(linkage, ax=ax, **(defaults | options))
        sideways = options.get("orientation") in ("left", "right")
        (ax.set_xlabel if sideways else ax.set_ylabel)("total fold cost")
        # A fold that costs nothing is drawn at zero, where the axis would hide it.
        ends = np.array(ax.get_xlim() if sideways else ax.get_ylim())
        ends[ends.argmin()] -= 0.04 * np.ptp(ends)
        (ax.set_xlim if sideways else ax.set_ylim)(tuple(ends))
        return ax

    def save(self, path: str | PathLike[str]) -> None:
        """Write the tree to `path`, as a versioned NumPy archive that holds no pickle.

        An earlier file is replaced only once the new one is whole.
        """
        tree_file.write(path, vars(self))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "FoldTree":
        """Read a tree that `save` wrote. A damaged file raises `ValueError`."""
        return cls(**tree_file.read(path))

    @property
    def _excess(self) -> Floats:
        """Return the loss above each outcome's best, so that shared costs drop out."""
        return self.loss - self.loss.min(axis=0)

    def _distributions(self, p: ArrayLike) -> Floats:
        return inputs.as_distributions(p, "p", self.loss.shape[1], self.outcomes)


def _label_text(name: str) -> str:
    """Return a name as one short line that Matplotlib draws literally and that XML can hold."""
    line = " ".join(name.split())
    if len(line) > _LONGEST_LABEL:
        line = line[: _LONGEST_LABEL - 1] + "…"
    undrawable = ("Cc", "Cs", "Cn")  # control characters, lone surrogates and unassigned ones
    drawn = ("\ufffd" if unicodedata.category(c) in undrawable else c for c in line)
    return "".join(drawn).replace("$", r"\$")


@compiled
def _linkage(folds: Ints, heights: Floats) -> Floats:
    n_outcomes = len(folds) + 1
    node, size, rows = np.arange(n_outcomes), np.ones(n_outcomes), np.empty((len(folds), 4))
    for step in range(len(folds)):
        i, j = folds[step, 0], folds[step, 1]
        size[i] += size[j]
        rows[step, 0], rows[step, 1] = min(node[i], node[j]), max(node[i], node[j])
        rows[step, 2], rows[step, 3] = heights[step], size[i]
        node[i] = n_outcomes + step
    return rows
