"""The book build, on a two-page book with the real configuration."""

import shutil

import jupytext
import pytest

from refold.project import ROOT, UserError
from refold.publishing.build import build_book

NOTEBOOK = """# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # Chapter TITLE

# %% tags=["parameters"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
count: int = 1
ending: str = "pass"

# %%
import sys

print("a progress bar", file=sys.stderr)
print(f"answer-{profile}-{6 * count}")
exec(ending)
"""


@pytest.fixture
def root(tmp_path):
    shutil.copytree(ROOT / "book" / "_static", tmp_path / "root" / "book" / "_static")
    root = tmp_path / "root"
    shutil.copy(ROOT / "_config.yml", root)
    shutil.copy(ROOT / "book" / "references.bib", root / "book")
    (root / "book" / "index.md").write_text("# Front\n")
    (root / "_toc.yml").write_text(
        "format: jb-book\nroot: book/index\nchapters: [file: notebooks/one, file: notebooks/two]"
    )
    (root / "notebooks").mkdir()
    for name in ("one", "two"):
        (root / "notebooks" / f"{name}.py").write_text(NOTEBOOK.replace("TITLE", name))
    return root


def test_parameters_reach_the_page_and_a_failure_leaves_the_last_site(root, run, tmp_path):
    site = build_book(["one"], {"count": "7"}, run, root)
    one, two = (site / "notebooks" / f"{name}.html" for name in ("one", "two"))
    assert "answer-quick-42" in one.read_text() and "has not been run" in two.read_text()
    assert "a demonstration" in (site / "book" / "index.html").read_text()
    assert str(tmp_path) not in (site / "_sources" / "notebooks" / "one.ipynb").read_text()

    good = one.read_text()
    for ending, message in (("1 / 0", "ZeroDivisionError"), ("sys.exit(0)", "stopped early")):
        with pytest.raises(UserError, match=message):
            build_book([], {"ending": ending}, run, root)
    (root / "book" / "index.md").write_text("# Front\n\n[broken](nowhere.md)\n")
    with pytest.raises(UserError, match="nowhere"):
        build_book(["one"], {}, run, root)
    assert one.read_text() == good
    assert sorted(path.name for path in site.parent.iterdir()) == ["html", "notebooks"]

    (root / "book" / "index.md").write_text("# Front\n")
    build_book(["two"], {}, run, root)
    assert "answer-quick-42" in one.read_text() and "answer-quick-6" in two.read_text()


def test_a_folder_that_is_not_a_site_is_never_replaced(root, run):
    (mine := run.results_dir.parent / "html" / "mine.html").parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(UserError, match="something other than a built book"):
        build_book([], {}, run, root)
    assert mine.read_text() == "mine"


def test_a_derived_parameter_is_refused(root, run):
    path = root / "notebooks" / "one.py"
    path.write_text(path.read_text().replace("count: int = 1", "count: int = len(profile)"))
    assert "len(profile)" in jupytext.read(path).cells[1].source
    with pytest.raises(UserError, match="name: type = literal"):
        build_book([], {}, run, root)
