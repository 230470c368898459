"""Execute one chapter with papermill, and tidy it for publication."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from traitlets.config import Config

from refold.project import UserError
from refold.publishing.pages import headings

# Parameters of no use on a reader's machine.
_LOCAL = ("data_dir =", "out_dir =", "device =", "scheduler =")
# A kernel logs an error when it is interrupted to shut it down, and tqdm asks for widgets.
_QUIET_KERNEL = (
    "--IPKernelApp.log_level=CRITICAL",
    "--IPKernelApp.code_to_run=__import__('warnings').filterwarnings('ignore', 'IProgress')",
)


def read(path: Path) -> NotebookNode:
    return jupytext.read(path)


def execute(chapter: str, notebook: NotebookNode, parameters: dict[str, Any]) -> NotebookNode:
    """Standard error, which carries the progress bars, goes to the terminal and not the page."""
    sys.stderr.write(f"Running {chapter}\n")  # one write, since threads share the stream
    with TemporaryDirectory() as folder:
        source = Path(folder) / f"{chapter}.ipynb"
        nbformat.write(notebook, source)
        try:
            executed = papermill.execute_notebook(
                source,
                None,
                parameters,
                stderr_file=sys.stderr,
                progress_bar=False,
                extra_arguments=list(_QUIET_KERNEL),
                config=Config({"KernelManager": {"transport_encryption": "auto"}}),
            )
        except papermill.PapermillExecutionError as error:
            trace = "" if error.ename == "UserError" else "\n" + "\n".join(error.traceback)
            raise UserError(
                f"chapter {chapter} failed: {error.ename}: {error.evalue}{trace}"
            ) from None
        except DeadKernelError:
            raise UserError(f"chapter {chapter} failed: its kernel died") from None
    # Papermill takes sys.exit(0) for success, and Sphinx accepts a page with a traceback.
    for cell in executed.cells:
        if any(output.output_type == "error" for output in cell.get("outputs", [])):
            raise UserError(f"chapter {chapter} stopped early, in the cell:\n{cell.source}")
    return _tidied(executed)


def _tidied(notebook: NotebookNode) -> NotebookNode:
    """Without run times and random ids, so that the same results give the same bytes."""
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("jupytext", None)
    for k, cell in enumerate(notebook.cells):
        cell.id = f"cell-{k}"
        for name in ("papermill", "execution"):
            cell.metadata.pop(name, None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:  # Jupyter reads alt text there, and the site here
                if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                    cell.metadata.mystnb = {"image": {"alt": alt}}
        if "injected-parameters" in cell.metadata.get("tags", []):
            lines = [line for line in cell.source.splitlines() if not line.startswith(_LOCAL)]
            cell.source = "\n".join(lines)
            cell.metadata.tags = [*cell.metadata.tags, "hide-cell"]
            cell.metadata.mystnb = {"code_prompt_show": "Show the parameters of this run"}
    return notebook


def placeholder(chapter: str, notebook: NotebookNode) -> NotebookNode:
    """The page of a chapter that has never been run into this output folder."""
    # It keeps its headings, since other pages link to them.
    title, *sections = headings(notebook)
    notice = f"This chapter has not been run. `refold book {chapter}` adds it."
    text = "\n\n".join([title, notice, *sections])
    cell = nbformat.v4.new_markdown_cell(text, id="cell-0")
    return nbformat.v4.new_notebook(
        cells=[cell], metadata={"kernelspec": notebook.metadata.kernelspec}
    )
