"""The verdicts that link to one section of a chapter, to show in that section."""

from refold.reporting.ledger import Chapter
from refold.reporting.links import verdict_address
from refold.reporting.text import Text
from refold.reporting.verdict_tables import verdict_table


def section_verdicts(chapter: Chapter, anchor: str) -> Text:
    """Return a table of the verdicts that claims.yml lists under the section with that anchor."""
    rows = [row for row in chapter.verdicts if verdict_address(row).endswith(f"#{anchor}")]
    return verdict_table(rows, chapter.frame)
