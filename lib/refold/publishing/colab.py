"""Let a published notebook start on Colab, and publish the one that runs Table 5.2 there."""

import re
import shlex
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
from nbformat import NotebookNode

from refold.files import UserError
from refold.publishing import notebooks
from refold.trials.provenance import code_state

# Colab opens only an .ipynb file on GitHub, so the Pages workflow pushes them to this branch.
_LINK = "https://colab.research.google.com/github/{}/blob/refold-notebooks/{}.ipynb"
_GITHUB = re.compile(r"https://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/*", re.IGNORECASE)
_ADDRESS = re.compile(r"(https?|file)://[\w.~%+:/-]+")  # no @, and so no token
_GPU_NOTEBOOK = "table_5_2"  # in notebooks/colab
_GPU_LINK = re.compile(r"(\[Run Table 5\.2 on a GPU\])\([^)]*\)")
_GPU_GUIDE = "../book/guide/gpu.md#on-colab"  # where a chapter's link leads if Colab cannot open it
_INSTALL = """from importlib.util import find_spec

if find_spec("refold") is None:
    %pip install --quiet {requirement}"""


def check_address(repository: str) -> None:
    if not _ADDRESS.fullmatch(repository):
        raise UserError(
            "--repository must be an address such as https://github.com/OWNER/NAME. Every "
            "notebook shows it, so it may hold no user name or token"
        )
    if repository.startswith("file:"):
        clone = Path(unquote(urlsplit(repository).path))
        if (clone / "shallow").exists() or (clone / ".git" / "shallow").exists():
            raise UserError(
                f"pip never finishes installing from a shallow clone such as {clone}; "
                "run `git fetch --unshallow` there"
            )


def with_opening_cells(chapter: str, page: NotebookNode, repository: str | None) -> NotebookNode:
    """Return the page with a link to Colab and a cell that installs this commit, under its title.

    Such cells from an earlier build are replaced, since the address may have changed. The link "Run
    Table 5.2 on a GPU" is updated too.
    """
    title, *cells = (cell for cell in page.cells if cell.id not in ("colab", "install"))
    if repository and cells:
        # The `book` extra could replace packages that the running kernel has loaded.
        requirement = f"refold[ccp,plot,trials] @ git+{repository.rstrip('/')}"
        requirement += f"@{commit}" if (commit := code_state()["commit"]) else ""
        code = _INSTALL.format(requirement=shlex.quote(requirement))
        hidden = {"tags": ["remove-cell"]}
        cells.insert(0, nbformat.v4.new_code_cell(code, id="install", metadata=hidden))
        if address := _colab_address(chapter, repository):
            cells.insert(
                0, nbformat.v4.new_markdown_cell(f"[Open in Colab]({address})", id="colab")
            )
    target = _colab_address(_GPU_NOTEBOOK, repository) or _GPU_GUIDE
    cells = [_with_gpu_link(cell, target) for cell in (title, *cells)]
    return NotebookNode(page | {"cells": cells})


def add_gpu_notebook(root: Path, stage: Path, repository: str | None) -> None:
    """Write the notebook that runs Table 5.2 beside the chapters, and link the guide to it.

    It is never run here. With no repository to install from, it is left out.
    """
    source = root / "notebooks" / "colab" / f"{_GPU_NOTEBOOK}.py"
    if not repository or not source.exists():
        return
    notebook, repository = notebooks.read(source), repository.rstrip("/")
    cell = notebooks.parameters_cell(notebook)
    filled = {"repository": repository, "commit": code_state()["commit"] or "HEAD"}
    cell.source = notebooks.with_values(cell.source, filled)
    if address := _colab_address(_GPU_NOTEBOOK, repository):
        notebook.cells[0].source += f"\n\n[Open in Colab]({address})"  # for a reader on GitHub
        contributing = f"({repository.removesuffix('.git')}/blob/HEAD/CONTRIBUTING.md)"
        for cell in notebook.cells:
            cell.source = cell.source.replace("(CONTRIBUTING.md)", contributing)
        for path in (stage / "book").rglob("*.md"):
            path.write_text(_GPU_LINK.sub(rf"\1({address})", path.read_text("utf-8")), "utf-8")
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # so that a rebuild gives the same file
    nbformat.write(notebook, stage / "notebooks" / f"{_GPU_NOTEBOOK}.ipynb")


def _colab_address(notebook: str, repository: str | None) -> str | None:
    found = _GITHUB.fullmatch(repository or "")
    return _LINK.format(found[1], notebook) if found else None


def _with_gpu_link(cell: NotebookNode, target: str) -> NotebookNode:
    return NotebookNode(cell | {"source": _GPU_LINK.sub(rf"\1({target})", cell.source)})
