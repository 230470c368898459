"""The findings and verdicts of all chapters, for the front page and the page of claims."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import get_args

import pandas as pd

from refold.reporting import ledger
from refold.reporting.claims import Paper
from refold.reporting.effects_figure import effects_figure
from refold.reporting.footer import Footer, block
from refold.reporting.headlines import headlines, summary
from refold.reporting.ledger import Chapter
from refold.reporting.links import chapter_address
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdict_tables import answer_table, counts, needed_value, tally, verdict_table

_NO_HEADLINE = "No headline result is stored for this profile."


def in_brief(chapters: Sequence[Chapter], paper: Paper) -> str:
    """Return a sentence that counts what became of one paper's headline claims."""
    found = headlines(chapters, paper)
    return summary(found) if found else _NO_HEADLINE


def headline_list(chapters: Sequence[Chapter], paper: Paper) -> str:
    """Return a list with a line for each headline claim of one paper, linked to its evidence."""
    items = [f"- {one.line()} [Evidence]({one.address})" for one in headlines(chapters, paper)]
    return "\n".join(items) or _NO_HEADLINE


def headline_picture(chapters: Sequence[Chapter], folder: Path) -> str:
    """Save the picture in `folder`, and return the Markdown that shows it above its source.

    It has one row for each headline claim that we measure in the paper's own units.
    """
    nearest = [one.rows[0] for paper in get_args(Paper) for one in headlines(chapters, paper)]
    if not (rows := [row for row in nearest if row.size]):
        return _NO_HEADLINE
    shown = [c for c in chapters if c.study.name in {row.chapter for row in rows}]
    picture = effects_figure(rows, pd.concat(chapter.frame[["trial"]] for chapter in shown))
    (folder / "headlines.png").write_bytes(picture.png())
    image = "![Our estimate of each main effect, beside the paper's](headlines.png)"
    assert picture.numbers is not None
    source = Footer(chapters).line(picture.trials, [picture.numbers])
    return paragraphs(block("refold-headlines", image), source)


def answers(chapters: Sequence[Chapter], paper: Paper) -> Text:
    """Return each headline claim of one paper, with its figure, ours, the verdict and why."""
    parts = []
    for one in headlines(chapters, paper):
        claim = one.claim
        parts += [
            f"{one.line()} [Evidence]({one.address})",
            f"<small>From the paper's {claim.where}. Our {'post hoc ' * claim.post_hoc}test "
            f"measures this: {claim.test}. The claim needs a value "
            f"{needed_value(one.rows[0])}.</small>",
            answer_table(one.rows),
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
