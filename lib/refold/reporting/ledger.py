"""Every claim's verdict, from whatever trials are stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from refold.files import UserError
from refold.reporting import frames
from refold.reporting.claims import Claim, Finding, ledgers
from refold.reporting.quoting import with_numbers
from refold.reporting.verdicts import Verdict, is_supported, judge
from refold.trials.runner import Results, stored
from refold.trials.settings import Settings
from refold.trials.study import Study
from refold.trials.trial import Plan, is_finite, trials_of


@dataclass(frozen=True)
class Chapter:
    """A study's plan, with those of its results that are available."""

    study: Study
    profile: str
    plan: Plan
    results: Results

    @classmethod
    def stored(cls, study: Study, settings: Settings) -> "Chapter":
        """Return the chapter's stored results at its default parameters. No trial is run."""
        plan = study.plan(settings.profile)
        return cls(study, settings.profile, plan, stored(trials_of(plan), settings))

    @property
    def is_whole(self) -> bool:
        return self.results.keys() >= set(trials_of(self.plan))

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Return the results of the complete parts only, since a verdict needs every seed."""
        whole = {name: part for name, part in self.plan.items() if self.results.keys() >= {*part}}
        return frames.tidy(whole, self.results)

    @property
    def has_recorded_plan(self) -> bool:
        """Return whether the trials are those the book records: `standard`, with no parameters."""
        return self.profile == "standard" and self.plan == self.study.plan("standard")

    @cached_property
    def verdicts(self) -> list[Verdict]:
        """Return a verdict for each measurement. The recorded plan must measure every claim."""
        name = self.study.name
        if self.frame.empty or name not in ledgers():
            return []
        rows = judge(self.study.report().evidence(self.frame), self.profile, name)
        if (lost := _unmeasured(name, rows)) and self.is_whole and self.has_recorded_plan:
            raise UserError(f"{name}/claims.yml states {lost[0].id}, which nothing measures")
        return rows

    @property
    def findings(self) -> list[Finding]:
        """Return the findings that the verdicts support. Only the recorded plan has any."""
        ledger = ledgers().get(self.study.name)
        if ledger is None or not self.has_recorded_plan:
            return []
        return [
            replace(finding, text=with_numbers(finding.text, self.verdicts))
            for finding in ledger.findings
            if is_supported(finding, self.verdicts)
        ]

    def divergence(self) -> str:
        """Return a sentence about the trials that gave a NaN or an infinity, or "" if none did."""
        keys = [r.identity.key for r in self.results.values() if not is_finite(r.metrics)]
        if not keys:
            return ""
        return (
            f"{len(keys)} of {len(self.results)} trials, such as {keys[0]}, gave a NaN or an "
            f"infinity, as training that diverges does. A claim on such a number is inconclusive."
        )

    def scale(self) -> str:
        """Return the report's sentence on the data and models, or "" if any trial is missing."""
        described = getattr(self.study.report(), "scale", None)
        return described(self.frame) if described and self.is_whole else ""


def verdicts(chapters: Sequence[Chapter]) -> list[Verdict]:
    """Return every row, chapter by chapter. A claim whose trials are not at hand is `not_run`."""
    rows = []
    for chapter in chapters:
        name, judged = chapter.study.name, chapter.verdicts
        rows += judged + [Verdict(c, chapter.profile, name) for c in _unmeasured(name, judged)]
    return rows


def _unmeasured(chapter: str, rows: list[Verdict]) -> list[Claim]:
    stated = ledgers()[chapter].claims if chapter in ledgers() else []
    measured = {row.claim.id for row in rows}
    return [claim for claim in stated if claim.id not in measured]
