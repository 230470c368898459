"""The rule that turns a measured interval into a verdict on a claim."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

from refold.files import UserError
from refold.reporting.claims import Claim, Finding, ledgers
from refold.reporting.statistics import Interval, survive_holm


@dataclass(frozen=True)
class Measurement:
    """A claim's quantity on one data set. A report's `evidence` lists these."""

    claim: str
    data_id: str
    data: str  # the data set as a reader knows it
    interval: Interval
    has_signal: bool = True  # false if the set-up could not have shown the effect
    is_ours: bool = False  # true if the set-up is our own control, even under an authors' claim


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    profile: str
    chapter: str
    measurement: Measurement | None = None  # None if its trials are not stored
    survives_holm: bool | None = None  # None if it is undecided, or is its claim's only row

    @property
    def data(self) -> str | None:
        return self.measurement.data if self.measurement else None

    @property
    def data_id(self) -> str:
        return self.measurement.data_id if self.measurement else ""

    @property
    def measured(self) -> Interval | None:
        return self.measurement.interval if self.measurement else None

    @property
    def whose(self) -> str:
        return "refold" if self.measurement and self.measurement.is_ours else self.claim.whose

    @property
    def headline(self) -> bool:
        return self.whose == "authors" and self.data_id in self.claim.headline

    @property
    def reported(self) -> float | None:
        if self.measurement and self.measurement.is_ours:
            return None
        return self.claim.reported_on.get(self.data_id, self.claim.reported)

    @property
    def verdict(self) -> str:
        if self.measurement is None:
            return "not_run"
        if self.reason is None:
            return "holds"
        return "inconclusive" if self.reason in ("too_wide", "no_signal") else "fails"

    @property
    def reason(self) -> str | None:
        """Return the reason why the claim does not hold, or None if it holds or was not run."""
        if self.measurement is None:
            return None
        least, most = self._leads(self.measurement.interval)
        band = self.claim.negligible or 0
        if not self.measurement.has_signal:
            return "no_signal"
        if least > 0:
            return None
        if most < 0:
            no_effect = self.claim.no_effect
            return "opposite" if no_effect is None or most < self._lead(no_effect) else "short"
        return "negligible" if -band < least and most < band else "too_wide"

    @property
    def size(self) -> str | None:
        """Return how our number compares with the paper's, or None if they cannot be compared."""
        if self.measured is None or self.reported is None or not self.claim.same_scale:
            return None
        if self.reported_inside:
            return "as_reported"
        return "smaller" if self.measured.high < self.reported else "larger"

    @property
    def rules_out_papers_effect(self) -> bool:
        """Return whether an inconclusive interval still falls short of the paper's figure."""
        short = "smaller" if self.claim.side == "above" else "larger"
        return self.reason == "too_wide" and self.size == short

    @property
    def reported_inside(self) -> bool | None:
        if self.measured is None or self.reported is None:
            return None
        return self.measured.low <= self.reported <= self.measured.high

    def _lead(self, value: float) -> float:
        """Return how far `value` is past the threshold, positive on the claim's side."""
        return (value - self.claim.threshold) * (1 if self.claim.side == "above" else -1)

    def _leads(self, measured: Interval) -> list[float]:
        return sorted(map(self._lead, (measured.low, measured.high)))


def judge(evidence: Iterable[Measurement], profile: str, chapter: str) -> list[Verdict]:
    """Return a row for each measurement, in the order of the chapter's claims.

    Raises:
        UserError: If the chapter does not state a measured claim, or measures one twice on the
            same data set.
    """
    families: dict[str, list[Verdict]] = {}
    claims = {claim.id: claim for claim in ledgers()[chapter].claims}
    for measurement in evidence:
        if measurement.claim not in claims:
            raise UserError(
                f"{chapter} measures {measurement.claim}, which its claims.yml does not state"
            )
        family = families.setdefault(measurement.claim, [])
        if any(row.data_id == measurement.data_id for row in family):
            raise UserError(f"{chapter} measures {measurement.claim} twice on {measurement.data}")
        family.append(Verdict(claims[measurement.claim], profile, chapter, measurement))
    return [row for claim in claims for row in _corrected(families.get(claim, []))]


def _corrected(family: list[Verdict]) -> list[Verdict]:
    """Apply Holm's correction to the verdicts of one claim on all of a chapter's data sets."""
    if len(family) < 2:
        return family
    return [
        replace(row, survives_holm=None if row.verdict == "inconclusive" else survives)
        for row, survives in zip(family, survive_holm(list(map(_p_value, family))), strict=True)
    ]


def _p_value(row: Verdict) -> float:
    """Return a verdict's p-value. A negligible difference is tested at both edges of its band."""
    assert row.measured is not None
    band = row.claim.negligible if row.reason == "negligible" else None
    edges = [row.claim.threshold + side * (band or 0) for side in (-1, 1)]
    return max(map(row.measured.p_value, edges))


def is_supported(finding: Finding, rows: Iterable[Verdict]) -> bool:
    found = {(row.claim.id, row.data_id): row.verdict for row in rows}
    return all(
        found.get((claim, data_id)) == verdict
        for claim, verdicts in finding.rests_on.items()
        for data_id, verdict in verdicts.items()
    )


def as_record(row: Verdict) -> dict[str, Any]:
    """Return a verdict as a dict for JSON, with None for an unknown or infinite number."""
    numbers = row.measured.as_record() if row.measured else {"seeds": 0}
    return {
        "id": row.claim.id,
        "whose": row.whose,
        "headline": row.headline,
        "reported": row.reported,
        "measured": numbers.get("measured"),
        "low": numbers.get("low"),
        "high": numbers.get("high"),
        "seeds": numbers["seeds"],
        "profile": row.profile,
        "data": row.data,
        "verdict": row.verdict,
        "reason": row.reason,
        "size": row.size,
        "reported_inside": row.reported_inside,
        "survives_holm": row.survives_holm,
        "post_hoc": row.claim.post_hoc,
    }
