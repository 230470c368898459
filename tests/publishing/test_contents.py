"""The index covers both papers, and its links lead to real sections."""

import re
from functools import cache

import pytest

from refold.datasets import sources
from refold.project import ROOT
from refold.publishing import notebooks, pages

ORIGAMI = [
    *(f"Figure {number}" for number in ("2.1", "3.1", "4.1", "5.1", "5.2")),
    *(f"Table {number}" for number in ("5.1", "5.2")),
    *(f"Proposition {number}" for number in range(1, 6)),
    *(f"{objective} pseudocode" for objective in ("Integral", "Max-increase", "Vertex")),
]
RECOURSENET = [
    *("Skin-lesion example", "A chair under 9 settings", "Training objective", "Algorithm 1"),
    *("Recommender objective", "Recourse trigger", "Classifier table", "Synthetic task"),
    *(f"Figure {number}" for number in range(4, 9)),
    *("Proposition 1", "Proposition 2"),
]
_, *SECTIONS = (ROOT / "book/contents.md").read_text("utf-8").split("\n## ")


@pytest.mark.parametrize(
    ("items", "section"),
    list(zip((ORIGAMI, RECOURSENET), SECTIONS, strict=True)),
    ids=["ORIGAMI", "RecourseNet"],
)
def test_each_item_is_rebuilt_in_a_section_that_exists(items, section):
    rows = dict(re.findall(r"^\| \[(.*?)\](.*) \|$", section, re.M))
    for item in items:
        links = re.findall(r"notebooks/(\w+)\.ipynb#([\w-]+)", rows[item])
        assert links, item
        for chapter, anchor in links:
            assert anchor in anchors_of(chapter), item


@cache
def anchors_of(chapter):
    headings = pages.headings(notebooks.read(ROOT / "notebooks" / f"{chapter}.py"))
    return [re.sub(r"[^\w -]", "", h).strip().lower().replace(" ", "-") for h in headings]


def test_every_source_that_is_credited_with_a_year_has_a_reference():
    references = re.findall(
        r"^@\w+\{([a-z]+)(\d{4})", (ROOT / "book/references.bib").read_text(), re.M
    )
    credits = [re.match(r"([A-Za-z]+)[^;]*?(\d{4})", s.credit) for s in sources.manifest().values()]
    dated = {(found[1].lower(), found[2]) for found in credits if found}
    assert len(dated) > 10 and dated <= set(references)
