"""Finding things, and reading them on a phone."""

import re

import pytest
from playwright.sync_api import expect

from refold.project import ROOT

PHONE = {"width": 390, "height": 700}


def test_a_phone_shows_a_claims_figures_without_scrolling_sideways(page):
    page.set_viewport_size(PHONE)
    page.goto("notebooks/claims.html")
    row = page.locator("tr", has=page.locator(".verdict")).first
    edges = row.locator("td").evaluate_all("x => x.map(td => td.getBoundingClientRect().right)")
    assert len(edges) == 4 and max(edges) <= PHONE["width"]


def test_search_finds_a_chapter(page):
    page.goto("book/index.html")
    page.locator("button.search-button-field:visible").first.click()
    page.locator("input[name=q]:visible").first.fill("counterfactual")
    page.keyboard.press("Enter")
    expect(
        page.locator("#search-results a", has_text="When to ask for a retake").first
    ).to_be_visible()


def test_the_phone_menu_opens_and_leads_on(page):
    page.set_viewport_size(PHONE)
    page.goto("book/index.html")
    link = page.locator("nav.bd-links").get_by_role("link", name="Wildfire management")
    expect(link).not_to_be_in_viewport()
    page.locator("button.primary-toggle:visible").first.click()
    link.click()
    expect(page.locator("article h1")).to_contain_text("Wildfire management")


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("Figure 5.2", "Figure 5.2, left"),
        ("Figure 4", "Figure 4: the trigger"),
        ("fig. 5", "Figure 5: the recommender"),
        ("table 5.1", "Table 5.1"),
        ('"Table 5.1"', "Table 5.1"),
        ("Table 5.1 wildfire", "Table 5.1"),
        ("5.1", "Figure 5.1"),
        ("Proposition 3", "Propositions 1 and 3"),
        ("Algorithm 1", "The classifier, and Algorithm 1"),
    ],
)
def test_search_puts_the_exact_figure_first(page, query, first):
    page.goto(f"search.html?q={query}")
    link = page.locator("#search-results li a").first
    expect(link).to_contain_text(first)
    link.click()
    expect(page.locator("section:target > :is(h2, h3)")).to_contain_text(first)


def test_search_finds_a_table_that_has_no_number(page):
    page.goto("search.html?q=recourse table")
    link = page.locator("#search-results li a").first
    expect(link).to_have_attribute("href", re.compile(r"notebooks/\w+\.html#.*table"))


@pytest.mark.parametrize("name", ["wildfire", "active_learning"])
def test_a_laptop_shows_every_column_of_the_verdicts(page, name):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"notebooks/{name}.html")
    page.eval_on_selector_all("article details", "x => x.forEach(d => d.open = true)")
    hidden = "x => x.map(table => table.offsetWidth - table.parentElement.clientWidth)"
    assert max(page.eval_on_selector_all("table:has(.verdict)", hidden)) <= 1


def test_a_linked_signatures_defaults_can_be_read_in_the_dark(page):
    def luminance(selector, part):
        colour = page.locator(selector).first.evaluate(f"x => getComputedStyle(x).{part}")
        red, green, blue = ((int(x) / 255) ** 2.2 for x in re.findall(r"\d+", colour)[:3])
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    page.emulate_media(color_scheme="dark")
    page.goto("book/guide/api.html#refold.fold")
    text = luminance("dt:target .default_value", "color")
    assert (text + 0.05) / (luminance("dt:target", "backgroundColor") + 0.05) > 4.5  # WCAG's AA


def test_the_contents_drawer_closes_on_the_chosen_section(page):
    page.set_viewport_size(PHONE)
    page.goto("notebooks/wildfire.html")
    page.locator("button.secondary-toggle:visible").first.click()
    drawer = page.locator("#pst-secondary-sidebar-modal")
    drawer.get_by_role("link", name="Table 5.1").click()
    expect(drawer).to_be_hidden()
    expect(page.locator("section:target > h2")).to_be_in_viewport()


def test_a_wide_table_says_that_it_scrolls_and_keeps_its_row_names(page):
    page.set_viewport_size(PHONE)
    page.goto("notebooks/retakes.html#the-classifier-table")
    section = page.locator("#the-classifier-table")
    expect(section.get_by_text("Scroll sideways").first).to_be_visible()
    row = section.locator("tbody tr").first
    row.locator("td").last.scroll_into_view_if_needed()
    for cell in (row.locator("td").first, row.locator("td").last):
        expect(cell).to_be_in_viewport(ratio=0.9)
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto("book/references.html")
    expect(page.locator("#nearest-peers .refold-hint")).to_have_count(0)


def test_a_figure_opens_at_full_size(page):
    page.set_viewport_size(PHONE)
    page.goto("notebooks/folding.html")
    page.get_by_text("Open at full size").first.click()
    page.wait_for_url("**/*.png")
    assert page.locator("img").evaluate("image => image.naturalWidth") > 3 * PHONE["width"]


@pytest.mark.parametrize("name", ["book/guide/data", "book/guide/running", "book/references"])
def test_a_file_name_in_a_table_is_not_broken_into_scraps(page, name):
    page.set_viewport_size(PHONE)
    page.goto(f"{name}.html")
    lines = page.eval_on_selector_all("td code .pre", "x => x.map(e => e.getClientRects().length)")
    assert lines and max(lines) == 1


def test_copying_a_console_block_takes_only_its_command(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.goto("book/guide/own-data.html")
    page.locator(".highlight-console button.copybtn").first.click()
    assert (
        page.evaluate("navigator.clipboard.readText()").strip()
        == "refold fold weather.csv --sets 3"
    )


def test_the_api_page_has_every_attribute_that_the_guide_uses(page):
    pages = [*ROOT.glob("book/guide/*.md"), *ROOT.glob("notebooks/*tutorial.py")]
    pattern = r"\b(?:model|tree|advice|budget)\.(\w+)"
    used = {name for path in pages for name in re.findall(pattern, path.read_text("utf-8"))}
    page.goto("book/guide/api.html")
    listed = {name.split(".")[-1] for name in page.locator("dt .descname").all_text_contents()}
    listed |= set(page.locator("[id='refold.FoldedClassifier'] .sig-param .n").all_text_contents())
    assert used - {"safetensors", "onnx", "npz", "joblib", "png"} <= listed
