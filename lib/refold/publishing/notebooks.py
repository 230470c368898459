"""Set a chapter's parameters, execute it with papermill, and tidy it for publication."""

import ast
import sys
from collections.abc import Collection, Mapping
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import nbformat
import papermill
from ipykernel.kernelspec import get_kernel_dict
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpec
from nbclient.exceptions import DeadKernelError
from nbformat import NotebookNode
from papermill.translators import PythonTranslator
from traitlets.config import Config

from refold.files import UserError
from refold.publishing.pages import headings
from refold.reporting.downloads import hide_folders, without_folder
from refold.trials.config import annotations_of, given
from refold.trials.parameters import SHARED
from refold.trials.study import Study

# A kernel logs an error when it is interrupted to shut it down, and tqdm asks for widgets.
_QUIET_KERNEL = (
    "--IPKernelApp.log_level=CRITICAL",
    "--IPKernelApp.code_to_run=__import__('warnings').filterwarnings('ignore', 'IProgress')",
)


class _ThisInterpreter(AsyncKernelManager):
    """A kernel manager that starts this Python, since the installed `python3` may be another."""

    @property
    def kernel_spec(self) -> KernelSpec:
        # Under a backend that the user's environment names, such as Agg, no figure is shown.
        inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
        return KernelSpec(**get_kernel_dict(), env=inline)


def read(path: Path) -> NotebookNode:
    return jupytext.read(path)


def parameters_cell(notebook: NotebookNode) -> NotebookNode:
    cells = [cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", [])]
    if len(cells) != 1:
        raise UserError(f"a notebook needs one cell tagged 'parameters', not {len(cells)}")
    return cells[0]


def study_values(
    chapter: str, notebook: NotebookNode, study: Study | None, requested: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the values that a notebook passes to its study: its defaults, and those requested."""
    try:
        defaults = dict(map(_name_and_default, ast.parse(parameters_cell(notebook).source).body))
    except (SyntaxError, UserError) as error:
        raise UserError(f"notebooks/{chapter}.py: {error}") from None
    offered = {name: value for name, value in defaults.items() if name not in SHARED}
    if unknown := [name for name in offered if not study or name not in study.parameter_types()]:
        raise UserError(
            f"notebooks/{chapter}.py has the parameter {unknown[0]!r}, which its study lacks; "
            f"remove it, or declare it in studies/{chapter}"
        )
    if study is None:
        return {}
    if missing := [name for name in SHARED if name not in defaults]:
        raise UserError(f"notebooks/{chapter}.py lacks the shared parameter {missing[0]!r}")
    values = given(**offered | dict(requested))
    for name in study.compared:
        if name in values and name not in annotations_of(study.parameters):
            raise UserError(
                f"the page of {chapter} compares the values of {name}, and needs them all; to run "
                f"the trials of one value, use: refold run {chapter} -p {name} VALUE"
            )
    return values


def _name_and_default(line: ast.stmt) -> tuple[str, Any]:
    """Return the name and default of a line in the parameters cell.

    The default must be a literal, since plain papermill would not update a derived value.
    """
    if isinstance(line, ast.AnnAssign) and line.value:
        with suppress(ValueError):
            return ast.unparse(line.target), ast.literal_eval(line.value)
    raise UserError(f"write a parameter as 'name: type = literal', not {ast.unparse(line)!r}")


def with_values(source: str, values: Mapping[str, Any]) -> str:
    """Return the cell's source with `values` as its defaults, and a line for each new name."""
    literals = {name: PythonTranslator.translate(value) for name, value in values.items()}
    lines = source.encode().splitlines()  # ast counts columns in bytes
    for line in reversed(ast.parse(source).body):
        assert isinstance(line, ast.AnnAssign) and line.end_lineno
        if literal := literals.pop(ast.unparse(line.target), None):
            first, last = line.lineno - 1, line.end_lineno - 1
            start, comment = lines[first][: line.col_offset], lines[last][line.end_col_offset :]
            line.value = ast.Name(literal)
            lines[first : last + 1] = [start + ast.unparse(line).encode() + comment]
    added = [f"{name} = {literal}" for name, literal in literals.items()]
    return "\n".join([*(line.decode() for line in lines), *added])


def execute(
    chapter: str, notebook: NotebookNode, values: Mapping[str, Any], local: Mapping[str, Any]
) -> NotebookNode:
    """Run a notebook, and return it ready to publish, with `values` in its parameters cell.

    It runs in the current folder, and with the `local` values too, which are of no use on a
    reader's machine and are not published.
    """
    notebook = deepcopy(notebook)
    defaults = parameters_cell(notebook).source
    parameters_cell(notebook).source = with_values(defaults, {**values, **local})
    executed = _run(chapter, notebook)

    cell = parameters_cell(executed)
    cell.source = with_values(defaults, {name: without_folder(x) for name, x in values.items()})
    _hide_folders(executed, values.values())
    cell.metadata.tags = ["parameters", "hide-cell"]
    cell.metadata.mystnb = {"code_prompt_show": "Show the parameters of this run"}
    return _tidied(executed)


def _run(chapter: str, notebook: NotebookNode) -> NotebookNode:
    """Run a notebook and return it. Progress bars on standard error go to the terminal."""
    with TemporaryDirectory() as folder:
        source = Path(folder) / f"{chapter}.ipynb"
        nbformat.write(notebook, source)
        no_startup_files = f"--ipython-dir={folder}"  # their variables would pass for parameters
        try:
            executed = papermill.execute_notebook(
                source,
                None,
                kernel_name="python3",
                kernel_manager_class=_ThisInterpreter,
                stderr_file=sys.stderr,
                progress_bar=False,
                extra_arguments=[*_QUIET_KERNEL, no_startup_files],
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
    return executed


def _hide_folders(notebook: NotebookNode, values: Collection[Any]) -> None:
    """Cut each local path among `values` down to its last name, wherever the outputs show it."""
    for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
        shown = output.get("data", output)  # a stream has its text at the top
        for kind in [kind for kind in shown if kind.startswith("text")]:
            shown[kind] = hide_folders(shown[kind], values)


def _tidied(notebook: NotebookNode) -> NotebookNode:
    """Return the notebook without run times and random ids, so that a rebuild is identical."""
    notebook.metadata.pop("papermill", None)
    notebook.metadata.pop("jupytext", None)
    for k, cell in enumerate(notebook.cells):
        cell.id = f"cell-{k}"
        for name in ("papermill", "execution"):
            cell.metadata.pop(name, None)
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            for output in cell.outputs:
                if "text/markdown" in output.get("data", {}):
                    output.data.pop("text/plain", None)  # a second copy, downloads and all
                # Jupyter reads alt text from the output, and the site reads it from the cell.
                if alt := output.get("metadata", {}).get("image/png", {}).get("alt"):
                    titles = {f"code_prompt_{act}": f"Figure: {alt}" for act in ("show", "hide")}
                    options = titles | cell.metadata.get("mystnb", {})  # titles for hide-output
                    cell.metadata.mystnb = options | {"image": {"alt": alt}}
    return notebook


def stub(chapter: str, notebook: NotebookNode) -> NotebookNode:
    """Return a placeholder for a chapter that was not run, with the headings that links need."""
    title, *sections = headings(notebook)
    notice = f"This chapter has not been run. `refold book {chapter}` adds it."
    text = "\n\n".join([title, notice, *sections])
    cell = nbformat.v4.new_markdown_cell(text, id="cell-0")
    return nbformat.v4.new_notebook(
        cells=[cell], metadata={"kernelspec": notebook.metadata.kernelspec}
    )
