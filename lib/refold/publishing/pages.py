"""Fill in the parts of the prose pages that come from results, or from the chapters."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd
from nbformat import NotebookNode

from refold.datasets import sources
from refold.project import ROOT
from refold.publishing import scorecard
from refold.reporting.footer import Footer
from refold.reporting.frames import peak_bytes
from refold.reporting.ledger import Chapter
from refold.reporting.tables import markdown_table, table
from refold.reporting.text import Text, duration
from refold.studies import catalog
from refold.trials.settings import Settings

_MARKER = re.compile(r"<!-- generated: (\w+) -->")
_TITLE = re.compile(r"^# # (.*)", re.M)  # in a notebook's .py file
_DEVIATIONS = re.compile(r"^## How this differs from the paper\n(.*?)(?=^## |\Z)", re.M | re.S)


def title(notebook: NotebookNode) -> str:
    return notebook.cells[0].source.splitlines()[0].removeprefix("# ")


def titles() -> dict[str, str]:
    """Return the title of each chapter that has a study, by its name."""
    paths = {name: ROOT / "notebooks" / f"{name}.py" for name in catalog.names()}
    return {name: _TITLE.findall(path.read_text("utf-8"))[0] for name, path in paths.items()}


def prose(notebook: NotebookNode) -> str:
    return "\n\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")


def headings(notebook: NotebookNode) -> list[str]:
    return re.findall(r"^#+ .*", re.sub(r"(?s)```.*?```", "", prose(notebook)), re.M)


def fill_in(folder: Path, notebooks: dict[str, NotebookNode], settings: Settings) -> None:
    """Replace each `<!-- generated: NAME -->` in the pages of `folder`."""
    titled = {name: title(notebooks[name]) for name in catalog.names() if name in notebooks}
    chapters = cache(lambda: [Chapter.stored(catalog.study(name), settings) for name in titled])
    makers: dict[str, Callable[[], str]] = {
        "origami_headlines": lambda: scorecard.headline_list(chapters(), "ORIGAMI"),
        "recourse_headlines": lambda: scorecard.headline_list(chapters(), "RecourseNet"),
        "origami_in_brief": lambda: scorecard.in_brief(chapters(), "ORIGAMI"),
        "recourse_in_brief": lambda: scorecard.in_brief(chapters(), "RecourseNet"),
        "headline_picture": lambda: scorecard.headline_picture(chapters(), folder),
        "costs": lambda: _costs(chapters(), titled),
        "environment": lambda: _environment(chapters()),
        "credits": _data_credits,
        "deviations": lambda: _deviations({name: notebooks[name] for name in titled}),
    }
    for path in folder.glob("*.md"):
        filled = _MARKER.sub(lambda marker: makers[marker[1]](), path.read_text(encoding="utf-8"))
        path.write_text(filled, encoding="utf-8")


def _deviations(notebooks: dict[str, NotebookNode]) -> str:
    sections = []
    for name, notebook in notebooks.items():
        if found := _DEVIATIONS.search(prose(notebook)):
            body = found[1].strip().replace("](#", f"]({name}.ipynb#")
            body = re.sub(r"\]\((\w+\.ipynb)", r"](../notebooks/\1", body)
            sections.append(f"### [{title(notebook)}](../notebooks/{name}.ipynb)\n\n{body}")
    return "\n\n".join(sections)


def _costs(chapters: Sequence[Chapter], titles: dict[str, str]) -> Text:
    rows = []
    for chapter in chapters:
        seconds = [result.provenance["seconds"] for result in chapter.results.values()]
        rows.append(
            {
                "Chapter": chapter.study.name,
                "Trials": len(seconds),
                "Compute": sum(seconds) or None,
                "Longest trial": max(seconds, default=None),
                "Peak memory of a trial": peak_bytes(chapter.frame) or None,
            }
        )
    formats = {
        "Chapter": lambda name: f"[{titles[name]}](../notebooks/{name}.ipynb)",
        "Trials": str,
        "Peak memory of a trial": lambda peak: f"{peak / 1e9:.1f}\u00a0GB",
    }
    trials = pd.concat([chapter.frame[["trial"]] for chapter in chapters])
    return Footer(chapters).under(table(pd.DataFrame(rows), trials, formats, duration))


def _environment(chapters: Sequence[Chapter]) -> str:
    found: dict[str, set[str]] = {}
    for result in (result for chapter in chapters for result in chapter.results.values()):
        hardware, versions = result.provenance["hardware"], result.provenance["versions"]
        machine = {"processor": f"{hardware['cpu']}, {hardware['cores']} cores"}
        for name, value in (machine | {"device": hardware.get("gpu", "CPU")} | versions).items():
            found.setdefault(name, set()).add(value)
    rows = [[name, "; ".join(sorted(values))] for name, values in found.items()]
    return markdown_table(["Hardware or library", "Used by the recorded trials"], rows)


def _data_credits() -> str:
    """Return the table of data credits. Sources that share a credit share a row."""
    shared: dict[str, list[sources.Source]] = {}
    for source in sources.manifest().values():
        shared.setdefault(source.credit, []).append(source)
    rows = [
        ["; ".join(source.title for source in group), credit, group[0].terms]
        for credit, group in shared.items()
    ]
    return markdown_table(["Data", "Credit", "Terms"], rows)
