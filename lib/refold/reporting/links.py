"""The address of the table or figure behind a verdict. It is valid on any page of the book."""

from fnmatch import fnmatchcase

from refold.reporting.claims import Finding, ledgers
from refold.reporting.verdicts import Verdict


def chapter_address(chapter: str) -> str:
    return f"../notebooks/{chapter}.ipynb"


def verdict_address(row: Verdict) -> str:
    return _address(row.chapter, row.claim.id, row.measurement.data_id if row.measurement else "")


def finding_address(chapter: str, finding: Finding) -> str:
    """Return the address of the first verdict on which a finding rests."""
    claim, verdicts = next(iter(finding.rests_on.items()))
    return _address(chapter, claim, next(iter(verdicts)))


def _address(chapter: str, claim: str, data_id: str) -> str:
    """Return the address of the first section that lists a claim, or else of its chapter."""
    for section, patterns in ledgers()[chapter].sections.items():
        if any(fnmatchcase(row, p) for p in patterns for row in (claim, f"{claim}/{data_id}")):
            return f"{chapter_address(chapter)}#{section}"
    return chapter_address(chapter)
