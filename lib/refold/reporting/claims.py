"""The claims and findings that the studies state, each in its claims.yml."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Literal

import yaml
from pydantic import ConfigDict, TypeAdapter, with_config

from refold.files import UserError
from refold.project import PACKAGE

Paper = Literal["ORIGAMI", "RecourseNet"]
_NO_OTHER_KEYS = ConfigDict(extra="forbid")


@with_config(_NO_OTHER_KEYS)
@dataclass(frozen=True)
class Claim:
    id: str
    whose: Literal["authors", "refold"]  # the authors' only if the paper makes this comparison
    statement: str
    test: str  # the quantity that is measured, with a 95% interval
    side: Literal["above", "below"]  # of the threshold, where the claim puts that quantity
    unit: str = ""  # of that quantity. In "points" or "%", it is a share, and is shown times 100
    threshold: float = 0.0
    no_effect: float | None = None  # where the threshold is a stated size, the value of no effect
    negligible: float | None = None  # this near the threshold, a difference does not matter
    where: str = ""  # the place in the paper
    reported: float | None = None  # the paper's figure for this same quantity
    reported_on: dict[str, float] = field(default_factory=dict, hash=False)  # by data set's id
    same_scale: bool = True  # whether that figure is in the units of ours
    post_hoc: bool = False  # the test was written after its result was known
    headline: tuple[str, ...] = ()  # the ids of the data sets whose rows the front page reports
    why: str = ""  # for a headline claim: a plain sentence or two on why it holds or does not
    picture: str = ""  # the anchor of the section that shows why, if it is not that of the verdict

    @property
    def display_factor(self) -> int:
        return 100 if self.unit in ("points", "%") else 1


@with_config(_NO_OTHER_KEYS)
@dataclass(frozen=True)
class Finding:
    """What the paper claims, what we measured and what follows, in a few plain sentences.

    It is shown only while its rows have the verdicts given here. Its text quotes their numbers as
    `{interval CLAIM/DATA}`, and in the other ways that `quoting.py` lists.
    """

    text: str
    rests_on: dict[str, dict[str, str]]  # verdicts, by claim and then by data set's id


@with_config(_NO_OTHER_KEYS)
@dataclass(frozen=True)
class Ledger:
    paper: Paper  # whose method the chapter is about
    claims: list[Claim]
    unit: str = ""  # of each claim that names none
    findings: list[Finding] = field(default_factory=list)
    # By the anchor of a notebook's section, the rows whose table or figure is there. A row is
    # written CLAIM or CLAIM/DATA, where * stands for any letters. The first match counts.
    sections: dict[str, list[str]] = field(default_factory=dict)


@cache
def ledgers() -> dict[str, Ledger]:
    """Return each study's ledger by the study's name. A study with no claims has none."""
    return read_ledgers(PACKAGE / "studies")


def read_ledgers(studies: Path) -> dict[str, Ledger]:
    """Read each claims.yml in that folder's studies, and refuse an id that is stated twice."""
    found = {path.parent.name: _read(path) for path in sorted(studies.glob("*/claims.yml"))}
    owners: dict[str, str] = {}
    for name, ledger in found.items():
        for claim in ledger.claims:
            if claim.id in owners:
                raise UserError(
                    f"{name}/claims.yml states {claim.id}, which {owners[claim.id]}/claims.yml "
                    f"has stated already; give each claim an id of its own"
                )
            owners[claim.id] = name
    return found


def _read(path: Path) -> Ledger:
    ledger = TypeAdapter(Ledger).validate_python(yaml.safe_load(path.read_text(encoding="utf-8")))
    claims = [replace(claim, unit=claim.unit or ledger.unit) for claim in ledger.claims]
    cited = {claim for finding in ledger.findings for claim in finding.rests_on}
    if unknown := sorted(cited - {claim.id for claim in claims}):
        raise UserError(
            f"a finding in {path.parent.name}/claims.yml rests on {unknown[0]}, "
            f"which that file does not state"
        )
    return replace(ledger, claims=claims)


def all_claims() -> dict[str, Claim]:
    return {claim.id: claim for ledger in ledgers().values() for claim in ledger.claims}
