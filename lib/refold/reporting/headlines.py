"""The papers' headline claims, each with what became of it in a few words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from refold.reporting.claims import Claim, Paper, ledgers
from refold.reporting.ledger import Chapter
from refold.reporting.links import chapter_address, verdict_address
from refold.reporting.quoting import with_numbers
from refold.reporting.text import listed
from refold.reporting.verdicts import Verdict

_HELD, _MIXED, _FAILED = "held", "held in some set-ups", "failed"
_SMALLER, _UNDECIDED, _UNTESTED = "fell short of the paper", "stayed open", "could not be tested"
_OUTCOMES = (_HELD, _MIXED, _SMALLER, _FAILED, _UNDECIDED, _UNTESTED)


@dataclass(frozen=True)
class Headline:
    rows: list[Verdict]  # the claim's headline rows, with the set-up nearest to the paper's first
    why: str  # with its numbers; empty unless the trials are the recorded ones

    @property
    def claim(self) -> Claim:
        return self.rows[0].claim

    @property
    def outcome(self) -> str:
        """Return what became of the claim, over the set-ups that could test it."""
        tested = [row for row in self.rows if row.reason != "no_signal"]
        verdicts = {row.verdict for row in tested}
        if not tested:
            return _UNTESTED
        if "holds" in verdicts:
            return _HELD if len(verdicts) == 1 else _MIXED
        if "fails" in verdicts:
            return _FAILED
        return _SMALLER if all(row.rules_out_papers_effect for row in tested) else _UNDECIDED

    @property
    def address(self) -> str:
        """Return the address of the section that shows why."""
        if self.claim.picture:
            return f"{chapter_address(self.rows[0].chapter)}#{self.claim.picture}"
        return verdict_address(self.rows[0])

    def line(self) -> str:
        return f"**{self.outcome.capitalize()}.** *{self.claim.statement}.* {self.why}".rstrip()


def headline_rows(verdicts: Iterable[Verdict]) -> list[Verdict]:
    """Return the headline rows claim by claim, each claim's in the order of its `headline`."""
    rows = [row for row in verdicts if row.headline]
    claims = list(dict.fromkeys(row.claim.id for row in rows))
    return sorted(
        rows, key=lambda row: (claims.index(row.claim.id), row.claim.headline.index(row.data_id))
    )


def headlines(chapters: Sequence[Chapter], paper: Paper) -> list[Headline]:
    """Return the headline claims of one paper whose trials are at hand, chapter by chapter."""
    found = []
    for chapter in chapters:
        ledger = ledgers().get(chapter.study.name)
        if ledger is None or ledger.paper != paper:
            continue
        for claim, rows in groupby(headline_rows(chapter.verdicts), key=lambda row: row.claim):
            why = with_numbers(claim.why, chapter.verdicts) if chapter.has_recorded_plan else ""
            found.append(Headline(list(rows), why))
    return found


def summary(found: Iterable[Headline]) -> str:
    """Return a sentence that counts the claims by what became of them."""
    counts = Counter(headline.outcome for headline in found)
    parts = [f"{counts[outcome]} {outcome}" for outcome in _OUTCOMES if counts[outcome]]
    return f"Of its {counts.total()} headline claims, {listed(parts)}."


def as_markdown(chapters: Sequence[Chapter], paper: Paper) -> str:
    """Return a heading for one paper, and a list of its headline claims."""
    return "\n".join(
        [f"### {paper}", "", *(f"- {one.line()}" for one in headlines(chapters, paper))]
    )
