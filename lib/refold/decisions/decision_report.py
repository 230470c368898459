"""Report a fitted model's loss, its actions and its costliest mistakes on held-out rows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.stats import t
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_consistent_length, column_or_1d

from refold.decisions.calibration import HeldOut
from refold.decisions.named_loss import NamedLoss
from refold.decisions.scoring import actions_of, weights_to_priors
from refold.folding.inputs import Floats, Ints

_MOST_ACTIONS_SHOWN, _MOST_MISTAKES_SHOWN = 20, 10


@dataclass(frozen=True, eq=False, repr=False)
class DecisionReport:
    """`FoldedClassifier.report` returns this report. Print it, or read its numbers.

    The intervals are 95% t intervals that take the rows to be independent.
    """

    n_rows: int
    """The number of held-out rows."""
    mean_loss: float
    """The mean loss of the model's actions, which is minus its score."""
    interval: tuple[float, float]
    """The interval of the mean loss."""
    regret: float
    """The part of the mean loss that knowing each row's outcome would save."""
    actions: pd.DataFrame
    """A table with a line for each action. It gives the number of `rows` for which the model chose
    that action, their `share` of all rows, and their `mean_loss`."""
    mistakes: pd.DataFrame
    """A table with a line for each kind of mistake, in which the model chose an `action` although
    `best_action` was cheaper for the true `outcome`. It gives the number of such `rows`, the extra
    loss on each (`regret_each`), and their `share_of_regret`. The largest share comes first."""
    priors_covered: float | None
    """The sum of the priors of the outcomes that occur in the held-out rows. It is None if the loss
    has no priors."""
    difference: float | None
    """This model's mean loss minus that of the model passed as `against`. It is negative if this
    model is better."""
    difference_interval: tuple[float, float] | None
    """The interval of that difference, paired by row."""

    def __repr__(self) -> str:
        lines = [
            f"The mean loss on {self.n_rows:,} rows is {_estimate(self.mean_loss, self.interval)}.",
            f"Knowing each outcome would save {self.regret:.4g} of it, which is the regret.",
        ]
        if self.priors_covered is not None:
            lines.append("The rows are weighted so that their outcomes have the loss's priors.")
            if (missing := 1 - self.priors_covered) > 1e-9:
                lines.append(f"They lack outcomes whose priors add up to {missing:.2g}.")
        if self.difference is not None and self.difference_interval is not None:
            low, high = self.difference_interval
            verdict = "better" if high < 0 else "worse" if low > 0 else "not clearly different"
            lines.append(
                f"This model is {verdict}: its loss minus the other's is "
                f"{_estimate(self.difference, self.difference_interval)}."
            )
        actions = self.actions.sort_values("share", ascending=False, kind="stable").reset_index()
        parts = ["\n".join(lines), _table("The actions", actions, _MOST_ACTIONS_SHOWN)]
        if len(self.mistakes):
            parts.append(_table("The costliest mistakes", self.mistakes, _MOST_MISTAKES_SHOWN))
        return "\n\n".join(parts)


def report_on(
    loss: NamedLoss, model: BaseEstimator, X: ArrayLike, y: ArrayLike, against: BaseEstimator | None
) -> DecisionReport:
    """Judge the model's actions on the rows X, whose outcomes are `y`."""
    outcomes, actions = loss.columns_of(column_or_1d(y)), actions_of(model, X, loss)
    check_consistent_length(actions, outcomes)
    if len(outcomes) < 2:
        raise ValueError(f"a report needs at least 2 rows for its intervals, not {len(outcomes)}")
    weights = weights_to_priors(loss, outcomes, np.ones(len(outcomes)))
    regrets = (loss.matrix - loss.matrix.min(axis=0)).T[outcomes]
    rows = HeldOut(regrets, weights / weights.sum(), np.arange(len(outcomes)))
    losses, difference, difference_interval = loss.matrix[actions, outcomes], None, None
    if against is not None:
        differences = losses - loss.matrix[actions_of(against, X, loss), outcomes]
        difference, difference_interval = rows.mean(differences), _interval(differences, rows)
    return DecisionReport(
        n_rows=len(outcomes),
        mean_loss=rows.mean(losses),
        interval=_interval(losses, rows),
        regret=rows.mean(regrets[rows.rows, actions]),
        actions=_by_action(loss, actions, losses, rows.weights),
        mistakes=_mistakes(loss, actions, outcomes, rows.weights),
        priors_covered=None if loss.priors is None else float(weights.sum()),
        difference=difference,
        difference_interval=difference_interval,
    )


def _interval(values: Floats, rows: HeldOut) -> tuple[float, float]:
    margin = float(t.ppf(0.975, len(values) - 1)) * rows.standard_error(values)
    return rows.mean(values) - margin, rows.mean(values) + margin


def _by_action(loss: NamedLoss, actions: Ints, losses: Floats, weights: Floats) -> pd.DataFrame:
    counts, shares, totals = (
        pd.Series(np.bincount(actions, x, len(loss.actions)), pd.Index(loss.actions, name="action"))
        for x in (None, weights, weights * losses)
    )
    table = pd.DataFrame({"rows": counts, "share": shares, "mean_loss": totals / shares})
    return table.iloc[loss.given_rows]


def _mistakes(loss: NamedLoss, actions: Ints, outcomes: Ints, weights: Floats) -> pd.DataFrame:
    pairs, pair_of_row, counts = np.unique(
        np.column_stack([outcomes, actions]), axis=0, return_inverse=True, return_counts=True
    )
    outcome, action = pairs.T
    best = loss.matrix.argmin(axis=0)[outcome]
    regret = loss.matrix[action, outcome] - loss.matrix[best, outcome]
    totals = regret * np.bincount(pair_of_row.ravel(), weights)
    table = pd.DataFrame(
        {
            "outcome": loss.outcomes[outcome],
            "action": loss.actions[action],
            "best_action": loss.actions[best],
            "rows": counts,
            "regret_each": regret,
            "share_of_regret": totals / (totals.sum() or 1),
        }
    )
    return table[regret > 0].sort_values(
        "share_of_regret", ascending=False, kind="stable", ignore_index=True
    )


def _estimate(value: float, interval: tuple[float, float]) -> str:
    return f"{value:.4g} (95% interval {interval[0]:.4g} to {interval[1]:.4g})"


def _table(title: str, table: pd.DataFrame, most: int) -> str:
    shares = {name: "{:.1%}".format for name in table if name.startswith("share")}
    text = table.head(most).to_string(
        index=False, formatters=shares, float_format="{:.4g}".format, na_rep="-"
    )
    return f"{title}:\n{text}" + f"\nand {len(table) - most:,} more" * (len(table) > most)
