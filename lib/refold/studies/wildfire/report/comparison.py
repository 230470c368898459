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
    "last_week": "last week's cell",
    "simple_forecast": "simple forecast",
    "oracle": "oracle",
}
RULE_NAMES = {"top": "likeliest", "expected": "expected loss"}
_POOLED = {
    "boxes": ("turkey", "Turkey's twelve boxes"),
    "two_years": ("two_years", "two-year studies"),
}
# What all the comparisons on one task share.
SHARED_PARTS = ("controls", "validation", "table_on_validation", "test_weeks")


class Policy(NamedTuple):
    method: str
    n_sets: int | None = None
    rule: str = "top"  # how it acts on its forecast

    @property
    def name(self) -> str:
        if self.method == "location":
            return f"location predict, {RULE_NAMES[self.rule]}"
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
        """The same policies on another `split`, or at another `stopping`."""
        return replace(self, scored=self.scored | changes)

    def policies(self, method: str | None = None) -> list[Policy]:
        """The trained ones, or those of one method, each acting on its likeliest forecast."""
        rows = where(self.stored("final_training_loss"), split="test")
        rows = rows[["method", "n_sets"]].drop_duplicates()
        found = [Policy(m, None if pd.isna(n) else int(n)) for m, n in rows.itertuples(index=False)]
        return [policy for policy in found if method in (None, policy.method)]

    def stored(self, metric: str, policy: Policy | None = None) -> pd.DataFrame:
        """A row that lacks a label, as a control lacks a rule, matches any value of it."""
        rows = self._by_metric[metric]
        if policy is None:
            return rows
        rows = where(rows, method=policy.method, n_sets=policy.n_sets)
        for label, value in (self.scored | {"rule": policy.rule}).items():
            rows = rows[rows[label].isna() | rows[label].isin([value])]
        return rows

    def measured(self, policy: Policy, metric: str | None = None) -> np.ndarray:
        """The score, or another metric: (places,), or else by seed. A control has one seed."""
        rows = self.stored(metric or self.score, policy)
        if self.places:
            return rows.groupby(list(self.places))["value"].mean().to_numpy()
        return by_seed(rows)

    def gain(self, policy: Policy, over: Policy) -> Interval:
        """How much less `policy` loses than `over`, paired by place, or by seed and week."""
        saved = self.measured(over) - self.measured(policy)
        are_controls = policy.method in _CONTROL_NAMES and over.method in _CONTROL_NAMES
        return interval_over_weeks(saved) if are_controls and not self.places else interval(saved)

    def validation_gains(self) -> dict[Policy, Interval]:
        """Over the constant action, for each policy that was scored on the validation weeks."""
        validation = self.scored_on(split="validation")
        tried = [LAST_WEEK, SIMPLE_FORECAST, DIRECT, LOCATION, *self.policies("vertex")]
        scored = [policy for policy in tried if not validation.stored(self.score, policy).empty]
        return {policy: validation.gain(policy, CONSTANT) for policy in scored}

    @cached_property
    def has_signal(self) -> bool:
        return any(gain.low > 0 for gain in self.validation_gains().values())

    def took_action(self, policy: Policy) -> np.ndarray:
        """(seeds, actions, weeks): whether the policy's loss that week was that action's.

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
    """One for each value of the column `by` in that part, which is its id."""
    return [
        Comparison(str(value), TITLES[setting(rows, "record")], _with_controls(frame, rows))
        for value, rows in where(frame, part=part).groupby(by, sort=False)
    ]


def papers_comparisons(frame: pd.DataFrame) -> list[Comparison]:
    """Every set-up in which Table 5.1 is rebuilt: the pooled ones first, then each record."""
    pooled = [
        Comparison(*_POOLED[part], _with_controls(frame, rows), ("record", "box"))
        for part in _POOLED
        if not (rows := where(frame, part=part)).empty
    ]
    return pooled + on_records(frame)


def in_simulator(frame: pd.DataFrame, part: str) -> list[Comparison]:
    """One for each training size and setting of the two dials, from the lowest to the highest."""
    groups = where(frame, part=part).groupby(["train_weeks", "predictability", "misalignment"])
    return [
        Comparison(
            f"misaligned_{misalignment:g}_predictable_{predictability:g}",
            f"simulated fires, misalignment {misalignment:g}, predictability {predictability:g}",
            _with_controls(frame, rows),
            places=("world",),
            score="regret",
        )
        for (_, predictability, misalignment), rows in groups
    ]
