"""The findings and verdicts of all chapters, for the front page and the page of claims."""

from collections.abc import Sequence
from html import escape
from itertools import groupby
from pathlib import Path

import pandas as pd

from refold.reporting import ledger
from refold.reporting.claims import Paper, ledgers
from refold.reporting.effects_figure import effects_figure, headline_rows
from refold.reporting.footer import Footer, block
from refold.reporting.ledger import Chapter
from refold.reporting.links import chapter_address, finding_address, verdict_address
from refold.reporting.quoting import with_numbers
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdict_tables import answer_table, counts, tally, verdict_table

_ONLY_RECORDED = "Findings are stated only for the recorded `standard` trials."
_NO_HEADLINE = "No headline result is stored for this profile."


def _about(chapters: Sequence[Chapter], paper: Paper) -> list[Chapter]:
    known = ledgers()
    return [c for c in chapters if c.study.name in known and known[c.study.name].paper == paper]


def in_brief(chapters: Sequence[Chapter], paper: Paper) -> str:
    """What was found about one paper, in a few sentences."""
    briefs = [
        finding.in_brief for chapter in _about(chapters, paper) for finding in chapter.findings
    ]
    return " ".join(filter(None, briefs)) or _ONLY_RECORDED


def findings(chapters: Sequence[Chapter], paper: Paper) -> str:
    """A list of what was found about one paper, each with a link to its evidence."""
    items = [
        f"- {finding.text} [Evidence]({finding_address(chapter.study.name, finding)})"
        for chapter in _about(chapters, paper)
        for finding in chapter.findings
    ]
    return "\n".join(items) or _ONLY_RECORDED


def headline_picture(chapters: Sequence[Chapter], folder: Path) -> str:
    """Save the picture in `folder`, and return the Markdown that shows it above its source."""
    if not (rows := headline_rows(ledger.verdicts(chapters))):
        return _NO_HEADLINE
    shown = [c for c in chapters if c.study.name in {row.chapter for row in rows}]
    picture = effects_figure(rows, pd.concat(chapter.frame[["trial"]] for chapter in shown))
    (folder / "headlines.png").write_bytes(picture.png())
    image = "![Our estimate of each main effect, beside the paper's](headlines.png)"
    assert picture.numbers is not None
    source = Footer(chapters).line(picture.trials, [picture.numbers])
    return paragraphs(block("refold-headlines", image), source)


def answers(chapters: Sequence[Chapter], paper: Paper) -> Text:
    """Each headline claim of one paper: its figure, ours, the verdict, and why."""
    parts = []
    for chapter in _about(chapters, paper):
        for claim, group in groupby(headline_rows(chapter.verdicts), key=lambda row: row.claim):
            rows = list(group)
            why = with_numbers(claim.why, chapter.verdicts) if chapter.has_recorded_plan else ""
            shown = f"{chapter_address(chapter.study.name)}#{claim.picture}"
            address = shown if claim.picture else verdict_address(rows[0])
            parts += [
                f"**{claim.statement}** ({claim.where}{', post hoc' * claim.post_hoc})",
                answer_table(rows),
                f"{why} [See the evidence]({address}).",
            ]
    return paragraphs(*parts) if parts else Text(_NO_HEADLINE)


def every_claim(chapters: Sequence[Chapter], titles: dict[str, str]) -> Text:
    """Each chapter's verdicts, folded under its title."""
    rows = ledger.verdicts(chapters)
    parts: list[str] = [tally(rows)]
    for chapter in chapters:
        name = chapter.study.name
        if of_chapter := [row for row in rows if row.chapter == name]:
            parts += [
                '<details class="refold-folded">\n'
                f"<summary>{escape(titles[name])}: {counts(of_chapter)}</summary>",
                f"{chapter.scale()} [Read the chapter]({chapter_address(name)}).",
                Footer([chapter]).under(verdict_table(of_chapter, chapter.frame)),
                "</details>",
            ]
    return paragraphs(*parts)
