"""Name each result of an executed chapter after its section, and write it as PDF, LaTeX and CSV.

A result is whatever stands above a footer of `reporting/footer.py`, so a notebook declares nothing.
"""

import base64
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import Path

from nbformat import NotebookNode

from refold.publishing import latex, pages
from refold.publishing.output import EXPORT
from refold.reporting.downloads import file_stem, labelled_csv

_RESULT = re.compile(
    r'(?P<shown>.*?)(?P<opening><div class="refold-source" data-label="(?P<label>[^"]*)">\n'
    r'<span class="refold-downloads">)(?P<links>.*?)(?=</span>)'
    r"(?P<closing>.*?</details>\n</div>)",
    re.DOTALL,
)
_CSV_LINK = re.compile(r'<a download="[^"]*" (href="data:text/csv;base64,([^"]*)">.*?</a> )')
_FILE_LINK = re.compile(rf'<a download href="\.\./{EXPORT}/\w+/([^"]*)">.*?</a> ')
_FOLDED_TITLE = re.compile(r'<details class="refold-folded">\n<summary>(.*?)</summary>')
_BOLD_TITLE = re.compile(
    r"^\*\*([^*]+)\.\*\* .*\n\n\|", re.MULTILINE
)  # opens the text above a table
_TABLE_RULE = re.compile(r"^\| --- \|", re.MULTILINE)
_NUMBERED = re.compile(r"\b(figure|table)s? \d[^:]*", re.IGNORECASE)
_LINK_WORDS = {".pdf": "Figure as PDF", ".tex": "Table as LaTeX", ".csv": "Table as CSV"}


def name_results(chapter: str, page: NotebookNode, folder: Path | None = None) -> None:
    """Name the page's downloads in place. Given a folder, write its files there, and link them."""
    results = _Results(chapter, pages.title(page), folder)
    for cell in page.cells:
        if sections := [x for x in pages.headings(NotebookNode(cells=[cell])) if x[:2] == "##"]:
            results.section = sections[-1].lstrip("# ")
        for data in _displayed(cell):
            if "application/pdf" in data:
                results.pdf = base64.b64decode(data.pop("application/pdf"))
            if "refold-source" in data.get("text/markdown", ""):
                data["text/markdown"] = results.named(data["text/markdown"])


def keep_files(page: NotebookNode, earlier: list[Path], folder: Path) -> None:
    """Copy a page's exported files from an earlier build, and remove links to missing ones."""
    for path in earlier:
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / path.name)
    files = {path.name for path in earlier}
    for data in (data for cell in page.cells for data in _displayed(cell)):
        if text := data.get("text/markdown"):
            data["text/markdown"] = _FILE_LINK.sub(lambda link: link[0] * (link[1] in files), text)


def _displayed(cell: NotebookNode) -> Iterator[NotebookNode]:
    return (output.data for output in cell.get("outputs", []) if "data" in output)


@dataclass
class _Results:
    """Names and exports the results of one page, in the order in which they appear."""

    chapter: str
    chapter_title: str
    folder: Path | None
    section: str = "Overview"
    pdf: bytes | None = None  # the figure whose footer comes next
    uses: Counter[str] = field(default_factory=Counter)  # how often each name has been used

    def named(self, markdown: str) -> str:
        """Return one output's Markdown, with new links in each footer."""
        *results, rest = re.split(r"(?<=</details>\n</div>)", markdown)
        return "".join(_RESULT.sub(self._with_links, result, count=1) for result in results) + rest

    def _with_links(self, result: re.Match[str]) -> str:
        shown, label = result["shown"], unescape(result["label"])
        title = unescape(
            [self.section, *_BOLD_TITLE.findall(shown), *_FOLDED_TITLE.findall(shown)][-1]
        )
        downloads, n_tables = _CSV_LINK.findall(result["links"]), len(_TABLE_RULE.findall(shown))
        n_names = max(len(downloads), n_tables, "refold-caption" in shown)
        names = [self._new_name("table" if n_tables else "figure", title) for _ in range(n_names)]
        links, files = "", {}
        for name, (link, content) in zip(names, downloads, strict=False):
            links += f'<a download="{name}.csv" {link}'
            files[f"{name}.csv"] = base64.b64decode(content)
        if self.folder:
            more = self._typeset(shown, names, title, label)
            more = {name: content for name, content in more.items() if name not in files}
            for name in more:
                address = f"../{EXPORT}/{self.chapter}/{name}"
                links += f'<a download href="{address}">{_LINK_WORDS[Path(name).suffix]}</a> '
            for name, content in (files | more).items():
                self.folder.mkdir(parents=True, exist_ok=True)
                (self.folder / name).write_bytes(content)
        return shown + result["opening"] + links + result["closing"]

    def _typeset(self, shown: str, names: list[str], title: str, label: str) -> dict[str, bytes]:
        """Return the figure as PDF, or each table as LaTeX and as a CSV file of its cells."""
        files = {f"{names[0]}.pdf": self.pdf} if self.pdf else {}
        self.pdf = None
        for name, table in zip(names, latex.read_tables(shown), strict=False):
            caption, reference = f"{self.chapter_title}: {title}", file_stem(self.chapter)
            cells = ([cell.text for cell in row] for row in table.rows)
            files[f"{name}.csv"] = labelled_csv(cells, label)
            text = latex.as_latex(table, caption, label, f"{reference}-{name}")
            files[f"{name}.tex"] = text.encode("ascii")
        return files

    def _new_name(self, kind: str, title: str) -> str:
        """Return "table-5-2" for a table under "Table 5.2", and "table-5-2-part-2" for the next."""
        numbered = _NUMBERED.search(title)
        stem = file_stem(numbered[0] if numbered else title.split(":")[0])
        if not numbered:
            stem = f"{kind}-{stem}"
        elif numbered[1].lower() != kind:
            stem = f"{kind}-for-{stem}"
        self.uses[stem] += 1
        return stem if self.uses[stem] == 1 else f"{stem}-part-{self.uses[stem]}"
