"""The claims of data/claims.yml, and the rule that turns an interval into a verdict."""

import math
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import yaml

from refold.project import DATA
from refold.reporting.statistics import Interval
from refold.reporting.text import Text, span, table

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

    def on(self, data: str) -> "Claim":
        """With the figure for that data set, whose name ends before any parenthesis."""
        return replace(self, reported=self.reported_on.get(data.partition(" (")[0], self.reported))


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    profile: str
    data: str | None = None
    measured: Interval | None = None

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


def judge(evidence: Evidence, profile: str) -> list[Verdict]:
    """A row for each piece of evidence on a claim in the ledger, in the ledger's order."""
    return [
        Verdict(claim.on(data), profile, data, measured)
        for claim in all_claims().values()
        for (claim_id, data), measured in evidence.items()
        if claim_id == claim.id
    ]


def about(topic: str, rows: list[Verdict]) -> list[Verdict]:
    return [row for row in rows if row.claim.id.startswith(f"{topic}.")]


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
        f"{row.verdict:13}{row.claim.id:42}{span(row.measured):28}"
        f"{row.profile}{f', {row.data}' if row.data else ''}"
        for row in rows
    )


def verdict_table(rows: list[Verdict]) -> Text:
    def against_paper(row: Verdict) -> str:
        inside = {True: " (inside)", False: " (outside)", None: ""}[row.reported_inside]
        return "–" if row.claim.reported is None else f"{row.claim.reported:g}{inside}"

    return table(
        ["Claim", "Profile and data", "Verdict", "Ours", "Needs", "Paper"],
        [
            [
                f"{row.claim.statement} ({row.claim.where.replace('Refold', 'ours')})",
                f"{row.profile}{f'; {row.data}' if row.data else ''}",
                f"**{row.verdict.replace('_', ' ')}**",
                span(row.measured),
                f"{row.claim.side}\u00a0{row.claim.threshold:g}".replace("-", "−"),
                against_paper(row),
            ]
            for row in rows
        ],
    )


def measures_table(rows: list[Verdict]) -> Text:
    tests = {row.claim.id: row.claim.test for row in rows}
    return table(["Claim", "What is measured"], [[f"`{id}`", test] for id, test in tests.items()])


def tally(rows: list[Verdict]) -> Text:
    """One sentence for the papers' claims and one for ours."""
    sentences = []
    for subject, ours in (("the paper's claims", False), ("our own", True)):
        found = [row.verdict for row in rows if (row.claim.where == "Refold") == ours]
        counts = [
            f"{name.replace('_', ' ')}: {found.count(name)}"
            for name in ("holds", "fails", "inconclusive", "not_run")
            if name in found
        ]
        if found:
            sentences.append(f"Tests of {subject}: {len(found)} ({', '.join(counts)}).")
    return Text(" ".join(sentences))
