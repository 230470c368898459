"""Imports run one way, and what is heavy loads only where it is needed."""

import ast
import subprocess
import sys

import pytest

from refold.project import PACKAGE
from refold.studies import catalog

LAYERS = ["project", "files", "messages", "tables", "folding", "decisions", "recourse", "datasets"]
LAYERS += ["trials", "reporting", "studies", "publishing", "commands", "cli"]


def imported_names(source, package):
    """The dotted names that a module of `package` imports, at once or through `Deferred`."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            parents = (
                package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            )
            module = ".".join(filter(None, [*parents, node.module]))
            names |= {f"{module}.{alias.name}" for alias in node.names}
        elif isinstance(node, ast.Call) and getattr(node.func, "id", None) == "Deferred":
            names.add(node.args[0].value)
    return names


def imported_children(source, package, parent):
    """The modules and packages directly inside `parent` that the module imports."""
    names = [name for name in imported_names(source, package) if name.startswith(f"{parent}.")]
    return {name.removeprefix(f"{parent}.").split(".")[0] for name in names}


@pytest.mark.parametrize(
    "line",
    [
        "import refold.commands.fold",
        "from refold import commands",
        "from refold.commands import fold",
        "from ..commands import fold",
        "def late():\n    import refold.commands as later",
        "RUN = Deferred('refold.commands.fold')",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert imported_children(line, "refold.trials", "refold") == {"commands"}


def test_a_layer_imports_only_earlier_layers():
    for path in PACKAGE.glob("*/**/*.py"):
        folders = path.relative_to(PACKAGE.parent).parent.parts
        layer = folders[1]
        allowed = set(LAYERS[: LAYERS.index(layer) + 1])
        imported = imported_children(path.read_text("utf-8"), ".".join(folders), "refold")
        assert imported <= allowed, path


def test_no_study_imports_another_and_what_they_share_imports_none():
    for path in PACKAGE.glob("studies/*/**/*.py"):
        folders = path.relative_to(PACKAGE.parent).parent.parts
        imported = imported_children(path.read_text("utf-8"), ".".join(folders), "refold.studies")
        assert imported <= {folders[2], "shared"}, path


def loaded_by(code, packages):
    script = f"import sys; {code}; print(*sorted(set({packages!r}.split()) & set(sys.modules)))"
    return subprocess.check_output([sys.executable, "-c", script], text=True).split()


def test_the_library_loads_no_extra():
    assert loaded_by("import refold, refold.cli", "torch pandas matplotlib pydantic") == []


READING = """
import sys
from importlib.machinery import PathFinder
find, absent = PathFinder.find_spec, sys.argv[1].split()
PathFinder.find_spec = lambda name, *rest: None if name in absent else find(name, *rest)
import refold, refold.cli, refold.commands.run
assert len(refold.results("active_learning")) and "matplotlib" not in sys.modules
for words in (["claims"], ["data"], ["compare", "folding"]):
    assert not refold.cli.app(words, standalone_mode=False)
"""


@pytest.mark.slow
def test_reading_results_needs_only_its_small_extra():
    heavy = "torch timm safetensors rasterio xarray mitsuba librosa trimesh cvxpy pyarrow requests"
    heavy += " onnx onnxruntime huggingface_hub soundfile IPython papermill nbformat jupyter_book"
    printed = subprocess.check_output([sys.executable, "-c", READING, heavy], text=True)
    assert "holds" in printed and "refold data cifar100" in printed


@pytest.mark.parametrize("study", catalog.chosen(), ids=lambda study: study.name)
def test_every_experiment_of_a_study_has_a_tiny_trial(study):
    checked = {trial.experiment for other in catalog.chosen() for trial in other.checks}
    assert {
        trial.experiment for part in study.plan("standard").values() for trial in part
    } <= checked
