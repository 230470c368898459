"""A chapter's claims under changed parameters, or after a rerun, beside the default results."""

import math
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from refold.reporting.ledger import Chapter
from refold.reporting.own_method import Difference, differences
from refold.reporting.statistics import Interval, difference, survive_holm
from refold.reporting.text import span
from refold.reporting.verdict_tables import deciding_digits, our_figure
from refold.reporting.verdicts import Verdict, as_record
from refold.trials import comparison, provenance
from refold.trials.own_code import runs_own_code
from refold.trials.store import Result
from refold.trials.trial import Trial

_LEVEL = 0.01  # the chance that an honest rerun is said to differ, over all of a chapter's rows
_STRAY_SHARE = 0.1  # the share of training runs whose first epochs may differ through rounding

# The two kinds of agreement that a row can be asked for, and what each means.
SAME_RESULT, OVERLAP = "same result", "overlapping intervals"
_AGREEMENTS = {
    SAME_RESULT: "the data is the same, so only chance and rounding may move the claim's number",
    OVERLAP: "your data is another copy than the record's, so the two intervals need only overlap",
}

_Key = tuple[str, str]  # the ids of a claim and of a data set


@dataclass(frozen=True)
class Row:
    """Two verdicts on one claim and data set. Either side may lack a measurement."""

    default: Verdict
    yours: Verdict
    agreement: str  # SAME_RESULT or OVERLAP
    differs: bool | None = None  # None if it cannot be judged
    reason: str = ""  # why it differs, does not, or cannot be judged

    @property
    def either(self) -> Verdict:
        return self.yours if self.yours.measured else self.default

    @property
    def difference(self) -> Interval | None:
        """Return yours minus the default, if both were measured."""
        new, old = self.yours.measured, self.default.measured
        return difference(new, old) if new and old else None


@dataclass(frozen=True)
class SideBySide:
    """Two sets of a chapter's results. A result that they share is the same object in both."""

    default: Chapter
    yours: Chapter
    n_requested: int = 0  # the number of trials that the user asked for
    n_missing: int = 0  # how many of those the user has not computed

    @cached_property
    def new_trials(self) -> set[Trial]:
        """Return the trials for which your result is not simply the default one."""
        known = self.default.results
        return {t for t, result in self.yours.results.items() if known.get(t) is not result}

    @cached_property
    def reruns(self) -> dict[Trial, tuple[Result, Result]]:
        """Return the old and the new result of each trial that was computed again."""
        old, new = self.default.results, self.yours.results
        return {t: (old[t], new[t]) for t in new if t in old and t in self.new_trials}

    @cached_property
    def own_method(self) -> list[Difference]:
        """Return the reader's own method minus each baseline, if there is such a method."""
        return differences(self._without(self._lost_metrics))

    # Single trials

    @cached_property
    def _lost_metrics(self) -> dict[Trial, list[str]]:
        """Return the lines that name the lost metrics of each rerun that has lost any."""
        pairs = self.reruns.items()
        lost = {t: comparison.lost_metrics(old.metrics, new.metrics) for t, (old, new) in pairs}
        return {trial: lines for trial, lines in lost.items() if lines}

    @cached_property
    def _on_other_data(self) -> set[Trial]:
        pairs = self.reruns.items()
        return {t for t, (old, new) in pairs if old.identity.data != new.identity.data}

    @cached_property
    def _drift(self) -> dict[Trial, list[str]]:
        """Return the numbers that changed, for each rerun that can be compared number by number.

        Rounding grows as a network trains, so of such a trial only the first epochs count here.
        """
        found = {}
        for trial, (old, new) in self.reruns.items():
            metrics = new.metrics
            if trial.experiment.trains:
                metrics = {name: x for name, x in metrics.items() if name == "prefix"}
            if comparison.comparable(metrics) and trial not in self._on_other_data:
                found[trial] = comparison.differences(old.metrics, metrics)
        return found

    @cached_property
    def unreproduced(self) -> list[str]:
        """Return a line for each rerun that lacks a metric, or whose numbers have changed."""
        trained = [bool(drift) for trial, drift in self._drift.items() if trial.experiment.trains]
        are_strays = sum(trained) <= _STRAY_SHARE * len(trained)
        changed = {
            trial: drift
            for trial, drift in self._drift.items()
            if drift and not (trial.experiment.trains and are_strays)
        }
        return [
            f"{trial.experiment.name}/{self.default.results[trial].identity.key}: {lines[0]}"
            for trial, lines in (changed | self._lost_metrics).items()
        ]

    # Claims

    def _without(self, trials: Collection[Trial]) -> Chapter:
        rest = {t: result for t, result in self.yours.results.items() if t not in trials}
        return replace(self.yours, results=rest) if trials else self.yours

    def _your_claims(self, without: Collection[Trial] = ()) -> dict[_Key, Verdict]:
        """Return your verdicts as they would be if you lacked those trials.

        A reader's own method decides no claim, and neither does a rerun that lacks a metric.
        """
        chapter = self._without({*without, *self._lost_metrics})
        plan = {name: [t for t in ts if not runs_own_code(t)] for name, ts in chapter.plan.items()}
        return _by_claim(replace(chapter, plan=plan))

    @cached_property
    def _yours(self) -> dict[_Key, Verdict]:
        return self._your_claims()

    def _resting_on(self, trials: Collection[Trial]) -> set[_Key]:
        """Return the keys of those of your claims that need any of the trials."""
        rest = self._your_claims(without=trials) if trials else self._yours
        return {
            key
            for key, row in self._yours.items()
            if key not in rest or rest[key].measured != row.measured
        }

    @cached_property
    def _rows(self) -> dict[_Key, Row]:
        default, yours = _by_claim(self.default), self._yours
        shown = self._resting_on(self.new_trials) | (default.keys() ^ yours.keys())
        timed = self._resting_on([t for t in self.yours.results if t.experiment.timed])
        on_other_data = self._resting_on(self._on_other_data)
        rows = {}
        for key, verdict in (default | yours).items():
            if key in shown:
                unmeasured = replace(verdict, measurement=None)
                sides = default.get(key, unmeasured), yours.get(key, unmeasured)
                rows[key] = Row(*sides, OVERLAP if key in on_other_data else SAME_RESULT)
        p_values = {
            key: change.p_value(0)
            for key, row in rows.items()
            if (change := row.difference) and key not in timed and key not in on_other_data
        }
        significant = dict(zip(p_values, survive_holm([*p_values.values()], _LEVEL), strict=True))
        for key, row in rows.items():
            differs, reason = self._judged(row, key in timed, significant.get(key), len(p_values))
            rows[key] = replace(row, differs=differs, reason=reason)
        return rows

    @property
    def rows(self) -> list[Row]:
        """Return the claims that rest on a trial of yours, or that only one side measured."""
        return list(self._rows.values())

    def _judged(
        self, row: Row, is_timed: bool, is_significant: bool | None, n_tests: int
    ) -> tuple[bool | None, str]:
        """Return whether the row differs, or None if that cannot be told, and the reason."""
        before, after, change = row.default.measured, row.yours.measured, row.difference
        if not (before and after and change):
            if before and self.default.plan == self.yours.plan and not self.n_missing:
                return True, "the rerun no longer measures it"
            return None, "one side was not run"
        if is_timed:
            return None, "timings depend on the machine"
        if math.isnan(before.mean) != math.isnan(after.mean):
            return True, "one side diverged"
        if change.mean == 0:
            return False, "identical"
        trains = any(trial.experiment.trains for trial in self.new_trials)
        share = comparison.TRAINING_TOLERANCE if trains else comparison.TOLERANCE
        size = max(abs(before.low), abs(before.high))
        size = size if math.isfinite(size) else abs(before.mean)
        if abs(change.mean) <= share * size + comparison.NEGLIGIBLE:
            return False, "within rounding"
        if after.low > before.high or after.high < before.low:
            return True, "the intervals do not overlap"
        if not math.isfinite(change.high - change.low):
            return None, "an interval is unbounded"
        if row.agreement == OVERLAP:
            return False, "the intervals overlap"
        if is_significant:
            return True, "beyond chance and rounding"
        if change.low <= 0 <= change.high:
            return False, "the difference's interval includes 0"
        claims = f"{n_tests} claim{'s' * (n_tests > 1)}"
        return False, f"p = {change.p_value(0):.2g} could be chance, at {_LEVEL:.0%} over {claims}"

    # The whole comparison

    @cached_property
    def incomplete(self) -> list[str]:
        """Return a sentence for each thing that was asked for and could not be checked."""
        lines = []
        if self.n_missing:
            lines.append(
                f"You have no result of your own to compare for {self.n_missing} of the "
                f"{self.n_requested} trials that you asked for."
            )
        codes = [new.provenance.get("code") for _, new in self.reruns.values()]
        if outdated := sum(code != provenance.code_digest() for code in codes):
            lines.append(f"Another version of the code computed {outdated} of your reruns.")
        by_sources = defaultdict(list)
        for trial in (t for t in self._on_other_data if not t.experiment.timed):
            by_sources[trial.config.sources()].append(trial)
        for sources, trials in sorted(by_sources.items()):
            if all(self._rows[key].differs is None for key in self._resting_on(trials)):
                lines.append(
                    f"No claim could judge the trials on your copy of {', '.join(sources)}, which "
                    f"is not the record's. A claim needs all its parts and all their seeds."
                )
        return lines

    @property
    def agrees(self) -> bool | None:
        """Return False if anything differs, and True if all that was asked for agrees.

        Return None if something could not be checked, or if there was nothing to compare.
        """
        judged = [row.differs for row in self.rows if row.differs is not None]
        if any(judged) or self.unreproduced:
            return False
        return True if (judged or self._drift) and not self.incomplete else None

    def cells(self, default: str = "Default") -> list[list[str]]:
        """Return the table of claims, with its header first. A rerun's says what each must meet."""
        words = {True: "yes", False: "no", None: "not judged"}
        agreement = ["Must show"] if self.reruns else []
        return [["Claim", "Data", default, "Yours", "Difference", *agreement, "Differs"]] + [
            [
                row.either.claim.statement,
                row.either.data or "",
                _figure(row.default),
                _figure(row.yours),
                _change(row),
                *(["–" if row.differs is None else row.agreement] if agreement else []),
                f"{words[row.differs]}: {row.reason}",
            ]
            for row in self.rows
        ]

    def conclusion(self) -> str:
        """Return sentences that count what differs, and say what agreement was asked for."""
        judged = [row for row in self.rows if row.differs is not None]
        sentences = []
        if judged:
            n_differ = sum(bool(row.differs) for row in judged)
            sentences.append(f"{n_differ} of {len(judged)} claims differ.")
        for agreement in dict.fromkeys(row.agreement for row in judged if self.reruns):
            sentences.append(f'"{agreement.capitalize()}" means that {_AGREEMENTS[agreement]}.')
        if compared := len(self._drift.keys() | self._lost_metrics.keys()):
            sentences.append(
                f"{len(self.unreproduced)} of {compared} trials differ when run again. Each must "
                f"give all its metrics and, on the same data, the same numbers."
            )
        untimed = {trial for trial in self.reruns if not trial.experiment.timed}
        if count := len(untimed - self._drift.keys() - self._lost_metrics.keys()):
            sentences.append(
                f"For {count} trials, only the claims can be compared, because your data is "
                f"another copy or because they train and store no first epochs."
            )
        if self.rows and self.yours.results.keys() - self.new_trials:
            sentences.append("A trial that your parameters do not change serves both sides.")
        if self.own_method and not self.rows:
            sentences.append("No claim of the chapter rests on your method.")
        return " ".join(sentences) or "Nothing could be compared."

    def as_record(self) -> dict[str, Any]:
        """Return all of the comparison as plain values, for JSON."""
        claims = [
            {
                "id": row.either.claim.id,
                "statement": row.either.claim.statement,
                "data": row.either.data,
                "default": as_record(row.default),
                "yours": as_record(row.yours),
                "difference": row.difference and row.difference.as_record(),
                "paired": row.difference is not None and row.difference.values is not None,
                "agreement": row.agreement,
                "differs": row.differs,
                "reason": row.reason,
            }
            for row in self.rows
        ]
        return {
            "own_method": [row.as_record() for row in self.own_method],
            "agrees": self.agrees,
            "incomplete": self.incomplete,
            "claims": claims,
            "trials": {"compared": len(self._drift), "unreproduced": self.unreproduced},
        }


def _by_claim(chapter: Chapter) -> dict[_Key, Verdict]:
    return {(row.claim.id, row.data_id): row for row in chapter.verdicts}


def _figure(row: Verdict) -> str:
    return f"{row.verdict}: {our_figure(row)}" if row.measured else "not run"


def _change(row: Row) -> str:
    if (change := row.difference) is None:
        return "–"
    claim, digits = row.yours.claim, deciding_digits(row.yours)
    in_points = claim.display_factor == 100
    shown = span(change.as_points(), digits - 2) if in_points else span(change, digits)
    unit = "points" if in_points else claim.unit
    return f"{shown} {unit}".strip() + ", unpaired" * (change.values is None)
