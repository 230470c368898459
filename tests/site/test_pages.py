import csv
import html
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from refold.project import ROOT
from refold.reporting.claims import all_claims

PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
CHAPTERS = [name for name in PAGES if name.startswith("notebooks/") and "tutorial" not in name]
PHONE = {"width": 375, "height": 700}


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole_and_fits_a_phone(page, site, address, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{name}.html")
    expect(page.locator("article h1")).to_have_count(1)
    expect(page.locator("article .math:not(:has(mjx-container))")).to_have_count(0)
    expect(page.locator("mjx-merror, mjx-mtext[style*='red']")).to_have_count(0)
    words = page.locator("article").inner_text()
    assert not re.search(r"Traceback|has not been run\. refold book|\bnan\b", words)
    for example in page.locator(".highlight-latex").all_inner_texts():
        words = words.replace(example.strip(), "")
    assert not re.search(r"\\[a-z]+\{", words)
    assert "<!-- generated" not in page.content()

    images = page.eval_on_selector_all("article img", "x => x.map(i => [i.alt, i.naturalWidth])")
    assert all(width and " " in alt for alt, width in images)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for link in set(page.eval_on_selector_all("a[href]", "links => links.map(a => a.href)")):
        if link.startswith(address):
            target, fragment = site / unquote(urlsplit(link).path[1:]), urlsplit(link).fragment
            assert target.is_file(), link
            assert not fragment or f'id="{unquote(fragment)}"' in target.read_text(), link


# The columns that cannot be scrolled into the space beside a table's pinned first column.
HIDDEN_COLUMNS = """tables => tables.flatMap(table => {
    const [first, ...others] = table.rows[0].cells;
    const pinned = getComputedStyle(first).position === "sticky" ? first.offsetWidth : 0;
    const room = table.parentElement.clientWidth - pinned;
    const scrolls = table.offsetWidth > table.parentElement.clientWidth + 1;
    return others.filter(x => scrolls && x.offsetWidth > room).map(x => x.textContent);
})"""


@pytest.mark.parametrize("name", PAGES)
def test_every_column_of_every_table_can_come_into_view_on_a_phone(page, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{name}.html")
    page.eval_on_selector_all("article details", "x => x.forEach(d => d.open = true)")
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")
    assert page.eval_on_selector_all("article table", HIDDEN_COLUMNS) == []


def test_maths_is_typeset(page):
    page.goto("notebooks/folding.html")
    expect(page.locator("div.math mjx-container mjx-munder").first).to_be_visible()


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_figure_has_a_caption_and_a_source(page, name):
    page.goto(f"{name}.html")
    figures = page.locator("article .cell_output img").count()
    assert page.locator(".refold-caption").count() == figures
    sources = page.locator(".refold-source").all_text_contents()
    assert len(sources) > figures
    for source in sources:
        assert re.search(
            r"(?s)Profile: .*(Data: .*Seeds: .*Commits?: |itself).*Rerun: refold book", source
        )


def text_of(page):
    return html.unescape(page.content()).translate(str.maketrans("‘’“”", "''\"\""))  # noqa: RUF001


def test_the_front_page_has_every_headline_claim(page):
    page.goto("index.html")
    page.wait_for_url("**/book/index.html")
    statements = [claim.statement for claim in all_claims().values() if claim.headline]
    assert [statement for statement in statements if statement not in text_of(page)] == []


def test_the_ledger_has_every_claim_and_its_numbers_download(page):
    page.goto("notebooks/claims.html")
    content = text_of(page)
    assert [claim.id for claim in all_claims().values() if claim.statement not in content] == []
    chapter = page.locator(".refold-folded").first
    chapter.locator("summary").first.click()
    with page.expect_download() as download:
        chapter.get_by_role("link", name="Numbers as CSV").click()
    assert download.value.suggested_filename == "table-how-to-fold-a-simplex.csv"
    with open(download.value.path(), encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert float(first["low"]) <= float(first["measured"]) <= float(first["high"])
    verdict = chapter.locator("a .verdict").first
    assert verdict.inner_text() == first["verdict"]
    verdict.click()
    expect(page.locator("article h1")).to_contain_text("How to fold a simplex")
    expect(page.locator("section:target table")).to_be_in_viewport()


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_verdict_leads_to_a_table_or_figure_of_measurements(page, name):
    page.goto(f"{name}.html")
    links = page.eval_on_selector_all(".verdict", "x => x.map(v => v.closest('a')?.href)")
    assert None not in links
    for link in sorted(set(links)):
        page.goto(link)
        evidence = page.locator(f"section[id='{urlsplit(link).fragment}']")
        assert evidence.locator(".cell_output :is(img, table:not(:has(.verdict)))").count(), link


@pytest.mark.parametrize("name", [name for name in CHAPTERS if name != "notebooks/claims"])
def test_a_chapter_opens_with_a_picture_shows_its_method_and_ends_with_things_to_try(page, name):
    page.goto(f"{name}.html")
    shown_code = page.locator(
        ".cell > .cell_input", has_text=re.compile(r"(refold|recourse)\.\w+\(")
    )
    picture = page.locator(".cell_output img").first
    # Only the introduction's own example may show code above the picture.
    body = [
        first.bounding_box()["y"] for first in (shown_code.first, page.locator("article h2").first)
    ]
    assert picture.bounding_box()["y"] < max(body)
    last = page.locator("section:has(> h2)").last.inner_text()
    assert last.startswith("Things to try") and f"papermill {name.split('/')[1]}.ipynb" in last


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_the_first_screen_has_both_papers_and_what_we_found(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.goto("book/index.html")
    papers = page.locator(".refold-papers")
    expect(papers).to_be_in_viewport(ratio=1)
    expect(papers.locator("a[href^='https://']")).to_have_count(2)
    assert papers.inner_text().count("headline claims") == 2
    expect(page.locator("article .verdict")).to_have_count(0)


def test_a_downloaded_notebook_runs(page, tmp_path):
    page.goto("notebooks/folding.html")
    page.get_by_role("button", name="Download this page").hover()
    with page.expect_download() as download:
        page.locator("a.btn-download-source-button[href$='.ipynb']").dispatch_event("click")
    download.value.save_as(tmp_path / "in.ipynb")
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", "-p", "out_dir", "out"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "out.ipynb").read_text().count('"image/png": "') == 4
