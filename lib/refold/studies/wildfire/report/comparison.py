"""The policies that were run in one set-up, lined up so that their scores can be paired."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from refold.datasets.wildfire.builder import TITLES
from refold.reporting import style
from refold.reporting.frames import by_seed, setting, where
from refold.reporting.statistics import Interval, interval, interval_over_weeks
from refold.studies.wildfire.config import TASK_FIELDS

_CONTROL_NAMES = {
    "random_action": "random action",
    "constant": "best constant action",
    "last_week": "persistence",
    "simple_forecast": "simple forecast",
    "oracle": "oracle",
}
RULE_NAMES = {"top": "likeliest cell", "expected": "expected loss"}
SET_RULE_NAMES = {"top": "vote in the likeliest set", "expected": "least expected loss"}
_TITLES = TITLES | {"two_years": "two-year studies"}
_REGIONS = ("record", "box")  # the columns that tell independent real places apart
# An interval over weeks resamples blocks of 8. One large fire spans many more days than that, so
# the days are first joined in runs of this length.
_DAYS_A_RUN = 4
# What all the comparisons on one task share.
SHARED_PARTS = ("controls", "validation", "table_on_validation", "test_weeks")


class Policy(NamedTuple):
    """A way to choose each action: a trained pipeline, or a baseline that needs no training."""

    method: str
    n_sets: int | None = None
    rule: str = "top"  # how it acts on its forecast

    @property
    def name(self) -> str:
        if self.method == "location":
            return f"location predict, {RULE_NAMES[self.rule]}"
        if self.method == "shifted_vertex":
            return f"ORIGAMI ({self.n_sets}), shifted loss"
        return f"ORIGAMI ({self.n_sets})" if self.method == "vertex" else self.partition_name

    @property
    def partition_name(self) -> str:
        name = _CONTROL_NAMES.get(self.method) or style.name(self.method)
        return name + (f", {self.n_sets} sets" if self.n_sets else "")


DIRECT, ORIGAMI_5 = Policy("direct"), Policy("vertex", 5)
LOCATION, LIKELIEST_CELL = Policy("location", rule="expected"), Policy("location")
RANDOM_ACTION, CONSTANT = Policy("random_action"), Policy("constant")
LAST_WEEK, ORACLE = Policy("last_week"), Policy("oracle")
SIMPLE_FORECAST = Policy("simple_forecast")
SHIFTED_5, REGRET_5 = Policy("shifted_vertex", 5), Policy("regret", 5)


@dataclass(frozen=True)
class Comparison:
    """Trained policies with their controls: on one record, in several boxes, or in several worlds
    of the simulator."""

    id: str
    title: str
    rows: pd.DataFrame
    # The columns that tell independent places apart. With none, seeds share one record's weeks.
    places: Sequence[str] = ()
    score: str = "loss"  # or "regret", which only the simulator knows
    scored: dict[str, str] = field(default_factory=lambda: {"split": "test", "stopping": "final"})

    @property
    def source(self) -> pd.DataFrame:
        return self.rows[["trial"]]

    def setting(self, name: str) -> Any:
        return setting(self.rows, name)

    def scored_on(self, **changes: str) -> "Comparison":
        """Return the same policies with another `split`, `stopping` or `rewrite`."""
        return replace(self, scored=self.scored | changes)

    def policies(self, method: str | None = None) -> list[Policy]:
        """Return the trained policies, or those of one method, acting on the likeliest outcome."""
        rows = where(self.stored("final_training_loss"), split="test")
        rows = rows[["method", "n_sets"]].drop_duplicates()
        found = [Policy(m, None if pd.isna(n) else int(n)) for m, n in rows.itertuples(index=False)]
        return [policy for policy in found if method in (None, policy.method)]

    def stored(self, metric: str, policy: Policy | None = None) -> pd.DataFrame:
        """Return a metric's rows, for one policy or for all. A row that lacks a label, as a
        baseline lacks a rule for acting, matches any value of that label."""
        rows = self._by_metric[metric]
        if policy is None:
            return rows
        rows = where(rows, method=policy.method, n_sets=policy.n_sets)
        for label, value in (self.scored | {"rule": policy.rule}).items():
            rows = rows[rows[label].isna() | rows[label].isin([value])]
        return rows

    def measured(self, policy: Policy, metric: str | None = None) -> np.ndarray:
        """Return the score or another metric, as a mean for each place or else as a row a seed."""
        rows = self.stored(metric or self.score, policy)
        if self.places:
            return rows.groupby(list(self.places))["value"].mean().to_numpy()
        return by_seed(rows)

    def interval(self, values: np.ndarray, is_trained: bool = True) -> Interval:
        """Return the 95% interval of values that are laid out as `measured` returns them."""
        if self.places:
            return interval(values)
        if self.id == "modis_daily":
            starts = np.arange(0, values.shape[1], _DAYS_A_RUN)
            values = np.add.reduceat(values, starts, axis=1) * len(starts) / values.shape[1]
        return interval(values) if is_trained else interval_over_weeks(values)

    def gain(self, policy: Policy, over: Policy) -> Interval:
        """Return how much less `policy` loses than `over`, paired by place, or by seed and week."""
        are_baselines = policy.method in _CONTROL_NAMES and over.method in _CONTROL_NAMES
        is_trained = not are_baselines and "rewrite" not in self.scored
        return self.interval(self.measured(over) - self.measured(policy), is_trained)

    def validation_gains(self) -> dict[Policy, Interval]:
        """Return what each policy saves over the constant action on the validation set."""
        validation = self.scored_on(split="validation")
        tried = [LAST_WEEK, SIMPLE_FORECAST, DIRECT, LOCATION, *self.policies("vertex")]
        scored = [policy for policy in tried if not validation.stored(self.score, policy).empty]
        return {policy: validation.gain(policy, CONSTANT) for policy in scored}

    @cached_property
    def has_signal(self) -> bool:
        return any(gain.low > 0 for gain in self.validation_gains().values())

    def took_action(self, policy: Policy) -> np.ndarray:
        """Return whether the policy took each action, with the shape (seeds, actions, weeks).

        A week in which two actions have the same stored loss tells neither, and is all false.
        """
        matches = self.measured(policy)[:, None] == by_seed(self.stored("action_losses"))[0]
        return matches & (matches.sum(axis=1, keepdims=True) == 1)

    @cached_property
    def _by_metric(self) -> dict[Any, pd.DataFrame]:
        return dict(list(self.rows.groupby("metric", sort=False)))


def _with_controls(frame: pd.DataFrame, trained: pd.DataFrame) -> pd.DataFrame:
    shared = frame[frame["part"].isin(SHARED_PARTS)]
    return pd.concat([trained, shared.merge(trained[TASK_FIELDS].drop_duplicates())])


def on_records(frame: pd.DataFrame, part: str = "table", by: str = "record") -> list[Comparison]:
    """Return a comparison for each value of the column `by` in that part. The value is its id."""
    return [
        Comparison(str(value), TITLES[setting(rows, "record")], _with_controls(frame, rows))
        for value, rows in where(frame, part=part).groupby(by, sort=False)
    ]


def papers_comparisons(frame: pd.DataFrame) -> list[Comparison]:
    """Return each set-up of Table 5.1. The first is the main one, where we also vary the sets."""
    pooled = [
        Comparison(name, _TITLES[name], _with_controls(frame, rows), _REGIONS)
        for part, name in (("boxes", "turkey"), ("two_years", "two_years"))
        if not (rows := where(frame, part=part)).empty
    ]
    other_sets = where(frame, part="other_sets")
    return [
        replace(task, rows=pd.concat([task.rows, where(other_sets, record=task.id)]))
        for task in (*on_records(frame, "daily"), *pooled, *on_records(frame))
    ]


def with_known_sets(frame: pd.DataFrame) -> list[Comparison]:
    """Return a comparison for each record in which an oracle names the fire's set.

    Each is scored on the sets of the original loss, until `scored_on` picks another `rewrite`.
    """
    return [
        replace(task.scored_on(rewrite="shift_0"), places=_REGIONS if task.id == "turkey" else ())
        for task in on_records(frame, "known_sets")
    ]


def in_simulator(frame: pd.DataFrame, part: str) -> list[Comparison]:
    """Return a comparison for each training size, predictability and misalignment, lowest first."""
    groups = where(frame, part=part).groupby(["train_weeks", "predictability", "misalignment"])
    return [
        Comparison(
            f"misaligned_{misalignment:g}_predictable_{predictability:g}",
            f"{'predictable' if predictability else 'unpredictable'} fires, "
            f"{misalignment:.0%} of the map misaligned",
            _with_controls(frame, rows),
            places=("world",),
            score="regret",
        )
        for (_, predictability, misalignment), rows in groups
    ]
