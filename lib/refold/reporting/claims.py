"""The claims of data/claims.yml, and the rule that turns an interval into a verdict."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import yaml

from refold.project import DATA
from refold.reporting.statistics import Interval
from refold.reporting.text import Text, number, span, table
from refold.trials.store import Study, results_of

Evidence = dict[tuple[str, str], Interval]  # by claim id and data set


@dataclass(frozen=True)
class Claim:
    id: str
    where: str
    statement: str
    test: str
    side: str  # "above" or "below" the threshold
    threshold: float = 0.0
    reported: float | None = None
    reported_on: dict[str, float] = field(default_factory=dict, hash=False)
    headline: bool = False

    def on(self, data: str) -> "Claim":
        """With the figure for that data set, whose name ends before any parenthesis."""
        return replace(self, reported=self.reported_on.get(data.partition(" (")[0], self.reported))


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    profile: str
    data: str | None = None
    measured: Interval | None = None
    chapter: str | None = None  # whose trials decide it

    @property
    def verdict(self) -> str:
        """A claim holds when the interval is wholly on its side of the threshold. Otherwise it
        fails when that is wholly on the other, or rules out a quarter of the reported effect."""
        if self.measured is None:
            return "not_run"
        claim, sign = self.claim, 1 if self.claim.side == "above" else -1
        least, most = sorted(
            sign * (end - claim.threshold) for end in (self.measured.low, self.measured.high)
        )
        if least > 0:
            return "holds"
        effect = 0.0 if claim.reported is None else sign * (claim.reported - claim.threshold)
        return "fails" if most < effect / 4 else "inconclusive"

    @property
    def reported_inside(self) -> bool | None:
        if self.measured is None or self.claim.reported is None:
            return None
        return self.measured.low <= self.claim.reported <= self.measured.high


@cache
def all_claims() -> dict[str, Claim]:
    entries = yaml.safe_load((DATA / "claims.yml").read_text(encoding="utf-8"))
    return {entry["id"]: Claim(**entry) for entry in entries}


def judge(evidence: Evidence, profile: str, chapter: str | None = None) -> list[Verdict]:
    """A row for each piece of evidence on a claim in the ledger, in the ledger's order."""
    return [
        Verdict(claim.on(data), profile, data, measured, chapter)
        for claim in all_claims().values()
        for (claim_id, data), measured in evidence.items()
        if claim_id == claim.id
    ]


def as_record(row: Verdict) -> dict[str, Any]:
    """For JSON; what is unknown or unbounded is None."""
    numbers = vars(row.measured) if row.measured else {"seeds": 0}
    finite = {name: value for name, value in numbers.items() if math.isfinite(value)}
    return {
        "id": row.claim.id,
        "reported": row.claim.reported,
        "measured": finite.get("mean"),
        "low": finite.get("low"),
        "high": finite.get("high"),
        "seeds": finite["seeds"],
        "profile": row.profile,
        "data": row.data,
        "verdict": row.verdict,
        "reported_inside": row.reported_inside,
    }


def as_text(rows: list[Verdict]) -> str:
    return "\n".join(
        f"{row.verdict:13}{row.claim.id:48}{span(row.measured):28}"
        f"{row.profile}{f', {row.data}' if row.data else ''}"
        for row in rows
    )


def badge(verdict: str) -> str:
    return f'<span class="verdict {verdict}">{verdict.replace("_", " ")}</span>'


def verdict_table(
    rows: list[Verdict], study: Study, link: Callable[[Verdict], str] | None = None
) -> Text:
    """`link` gives the address of a row's evidence."""

    def against_paper(row: Verdict) -> str:
        inside = {True: " (inside)", False: " (outside)", None: ""}[row.reported_inside]
        return "–" if row.claim.reported is None else f"{number(row.claim.reported)}{inside}"

    return table(
        ["Claim", "Profile and data", "Verdict", "Ours", "Needs", "Paper"],
        [
            [
                f"{row.claim.statement} ({row.claim.where.replace('Refold', 'ours')})",
                f"{row.profile}{f'; {row.data}' if row.data else ''}",
                f"[{badge(row.verdict)}]({link(row)})" if link else badge(row.verdict),
                span(row.measured),
                f"{row.claim.side}\u00a0{row.claim.threshold:g}".replace("-", "−"),
                against_paper(row),
            ]
            for row in rows
        ],
        results_of(study),
    )


def measures_table(rows: list[Verdict]) -> Text:
    tests = {row.claim.id: row.claim.test for row in rows}
    return table(["Claim", "What is measured"], [[f"`{id}`", test] for id, test in tests.items()])


def counts(rows: list[Verdict]) -> str:
    found = [row.verdict for row in rows]
    words = {"holds": "hold", "fails": "fail", "inconclusive": "inconclusive", "not_run": "not run"}
    return ", ".join(
        f"{n} {name if n == 1 and name != 'not_run' else word}"
        for name, word in words.items()
        if (n := found.count(name))
    )


def tally(rows: list[Verdict]) -> Text:
    """One sentence for the authors' claims and one for ours."""
    sentences = []
    for subject, ours in (("the authors' claims", False), ("our own", True)):
        if own := [row for row in rows if (row.claim.where == "Refold") == ours]:
            sentences.append(f"Tests of {subject}: {len(own)} ({counts(own)}).")
    return Text(" ".join(sentences))
