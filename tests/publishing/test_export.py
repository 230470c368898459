"""The names and files of a page's results, and their way into the output folder."""

import base64
import csv
import re
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import IPython.display
import nbformat
import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import toy
from refold.files import UserError
from refold.project import ROOT
from refold.publishing import build, export, notebooks
from refold.reporting import style
from refold.reporting.page import WANTS_PDF, Page
from refold.reporting.statistics import Interval
from refold.reporting.tables import markdown_table, table
from refold.reporting.text import Text, paragraphs

NUMBERS = pd.DataFrame({"Method": ["=my_rule()"], "Gain": [Interval(1 / 3, -0.25, 0.5, 3)]})


@pytest.fixture
def notebook_of(tmp_path, monkeypatch):
    """Returns a function that makes an executed notebook, without a kernel."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shared = {"profile": "quick", "data_dir": None, "out_dir": str(tmp_path / "toy")}
    shared |= {"fresh": False, "device": "cpu", "scheduler": None}

    def made(*parts, wants_pdf=True):
        """A part is a Markdown cell's text, or a function that shows something on the page."""
        page = Page.open(toy.STUDY, shared | ({WANTS_PDF: True} if wants_pdf else {}))
        cells = [new_markdown_cell("# Toy")]
        for part in parts:
            if isinstance(part, str):
                cells.append(new_markdown_cell(part))
                continue
            shown = []
            monkeypatch.setattr(IPython.display, "display", lambda x, to=shown, **_: to.append(x))
            shown += filter(None, [part(page)])
            data = [{"text/markdown": str(x)} if isinstance(x, str) else x for x in shown]
            data = [x | {"image/png": ""} if "image/png" in x else x for x in data]
            cells.append(new_code_cell(outputs=[new_output("display_data", x) for x in data]))
        return new_notebook(cells=cells)

    return made


def a_table(page):
    return page.text(table(NUMBERS, page.frame))


def a_figure(page):
    picture, (ax,) = style.figure(1, 1, 1.0, NUMBERS, page.frame)
    ax.axis("off")
    page.figure(picture, "A caption.", "A line")


def download_names(notebook):
    return re.findall(r'download=\\"(.*?)\.csv', nbformat.writes(notebook))


def test_results_are_named_after_their_sections_and_a_plain_build_makes_no_pdf(notebook_of):
    notebook = notebook_of(
        a_figure,
        lambda page: page.text(paragraphs("**Your method.** It gains.", table(NUMBERS))),
        "Words.\n\n## Table 5.2\n\n```\n## Not a heading\n```",
        a_table,
        a_table,
        lambda page: page.folded("Every verdict: 3 hold", table(NUMBERS)),
        "### Figure 5.2, left: time",
        a_figure,
        a_table,
        "## Isn't it ../the règle?",
        lambda page: paragraphs(a_table(page), page.folded("A & B", table(NUMBERS))),
        wants_pdf=False,
    )
    assert "application/pdf" not in nbformat.writes(notebook)
    export.name_results("toy", notebook)
    assert download_names(notebook) == [
        *["figure-overview", "table-your-method"],
        *["table-5-2", "table-5-2-part-2", "table-every-verdict"],
        *["figure-5-2-left", "table-for-figure-5-2-left", "table-isnt-it-the-regle", "table-a-b"],
    ]
    assert "export/" not in nbformat.writes(notebook)


def test_each_file_is_linked_and_keeps_its_label(notebook_of, tmp_path):
    def words_only(page):
        return page.text(Text(markdown_table(["Action"], [["@crew"]])))

    notebook = notebook_of("## Figure 1", a_figure, "## Table 2", a_table, "## Loss", words_only)
    export.name_results("toy", notebook, folder := tmp_path / "files")
    files = {path.name: path.read_bytes() for path in folder.iterdir()}
    page = nbformat.writes(notebook)
    linked = re.findall(r"\.\./export/toy/([\w.-]+)", page)
    assert linked == ["figure-1.pdf", "table-2.tex", "table-loss.csv", "table-loss.tex"]
    assert files.keys() == {*linked, "figure-1.csv", "table-2.csv"}
    assert base64.b64encode(files["table-2.csv"]).decode() in page and "application/pdf" not in page
    assert all(b"Demonstration. The quick profile" in content for content in files.values())

    assert files["figure-1.pdf"].startswith(b"%PDF") and b"Date" not in files["figure-1.pdf"]
    assert rb"=my\_rule() & 0.333~[$-$0.250,~0.500] \\" in files["table-2.tex"]
    _, row = csv.reader(files["table-2.csv"].decode("utf-8-sig").splitlines())
    assert row[:4] == ["'=my_rule()", repr(1 / 3), "-0.25", "0.5"]
    assert b"\n'@crew," in files["table-loss.csv"]


def test_a_pdfs_small_print_stays_clear_of_a_legend():
    picture, (ax,) = style.figure(1, 1, 2.0)
    ax.plot([0, 1], label="ours")
    legend, gaps = picture.legend(loc="outside lower center"), []

    def measure(event):
        for note in picture.texts:
            boxes = [part.get_window_extent(event.renderer) for part in (legend, note)]
            gaps.append(boxes[0].y0 - boxes[1].y1)

    picture.canvas.mpl_connect("draw_event", measure)
    picture.pdf("Simulated, at $5 or $\\x.", "A caption.")
    assert gaps and min(gaps) > 0


@pytest.fixture
def book(root, run, notebook_of, monkeypatch):
    """Returns a function that builds without kernels or Sphinx. Each page has one table."""

    def sphinx(stage, has_kept_pages):
        (stage / "_build" / "html").mkdir(parents=True)
        (stage / "_build" / "html" / "index.html").write_text("Sphinx's")

    def built(*chapters, section="Table 1", exports=True):
        monkeypatch.setattr(notebooks, "execute", lambda *_: notebook_of(f"## {section}", a_table))
        build.build_book(list(chapters), {}, run, root, only=True, exports=exports)

    monkeypatch.setattr(build, "_run_jupyter_book", sphinx)
    return built


def names(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*"))


def test_an_export_replaces_only_its_own_files(book, run):
    folder = run.results_dir.parent / "export" / "one"
    book("one")
    (folder / "paper.tex").write_text("mine")
    book("one", section="Table 2")
    assert names(folder) == ["paper.tex", "table-2.csv", "table-2.tex"]

    (folder / "table-3.tex").write_text("mine")
    with pytest.raises(UserError, match=r"table-3\.tex: Refold did not write it"):
        book("one", section="Table 3")
    (folder / "table-2.tex").write_text("mine")
    with pytest.raises(UserError, match=r"table-2\.tex: it has been edited"):
        book("one", section="Table 4")
    book("one", section="Table 4", exports=False)
    assert names(folder) == ["paper.tex", "table-2.csv", "table-2.tex", "table-3.tex"]
    assert {path.read_text() for path in folder.glob("*.tex")} == {"mine"}


def test_a_page_that_is_kept_links_only_to_files_that_the_site_has(book, run):
    out = run.results_dir.parent
    book("one")
    book("claims", exports=False)
    assert names(out / "html" / "export") == ["one/table-1.csv", "one/table-1.tex"]
    assert "export/one/table-1.tex" in (out / "notebooks" / "one.ipynb").read_text()
    (out / "html").rename(out / "moved")
    book("claims", exports=False)
    assert "export/" not in (out / "notebooks" / "one.ipynb").read_text()


def decoded(match):
    return base64.b64decode(match[0])


SHOW_RESULTS = """
from dataclasses import replace
import pandas as pd
from refold.reporting import style
from refold.reporting.page import Page
from refold.reporting.tables import table
from refold.studies.folding import STUDY
shared = {name: globals()[name] for name in ("profile", "data_dir", "out_dir", "_wants_pdf")}
page = Page.open(STUDY, dict(shared, profile="standard", fresh=False, device="cpu", scheduler=None))
page = replace(page, values={"rule": rule})
numbers = pd.DataFrame({"Rule": [rule]})
print(rule)
display(page.text(table(numbers)))
page.figure(style.figure(1, 1, 1.0, numbers)[0], "A caption.", "Empty axes")
"""


@pytest.mark.slow
def test_no_file_of_a_build_holds_a_local_path_or_the_users_name(root, run, tmp_path):
    (home := tmp_path / "alice's files").mkdir()
    notebook = root / "notebooks" / "one.py"
    notebook.write_text(f"{notebook.read_text()}\n# %%{SHOW_RESULTS}")
    run = replace(run, data_dir=home, results_dir=home / "out" / "trials")
    build.build_book(["one"], {"rule": f"{home}/rule.py:pick"}, run, root, True, exports=True)

    written = [x for x in (home / "out").rglob("*") if x.is_file() and "trials" not in x.parts]
    assert {".pdf", ".tex", ".csv", ".ipynb", ".html"} <= {path.suffix for path in written}
    folders = [tempfile.gettempdir(), ROOT, sys.prefix, Path.home()]
    private = ["alice", tmp_path.name, *(f"{folder}/" for folder in folders)]
    for path in (path for path in written if "_static" not in path.parts):
        content = re.sub(rb"(?<=csv;base64,)[\w+/=]+", decoded, path.read_bytes())
        content = content.replace(b"\0", b"")  # a PDF's metadata may be UTF-16
        assert [word for word in private if word.encode() in content] == [], path
    for name in ("export/one/figure-overview.pdf", "export/one/table-overview.tex"):
        assert b"rule = rule.py:pick" in (home / "out" / name).read_bytes()
