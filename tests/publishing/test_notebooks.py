"""The real notebooks' parameters, through `refold book` and through plain papermill."""

import subprocess
import sys

import nbformat
import pytest
from typer.testing import CliRunner

from refold import cli
from refold.project import ROOT
from refold.publishing import notebooks
from refold.studies import catalog
from refold.trials import parameters
from refold.trials.config import annotations_of

SOURCES = {path.stem: notebooks.read(path) for path in (ROOT / "notebooks").glob("*.py")}


@pytest.mark.parametrize("chapter", SOURCES)
def test_a_notebook_offers_its_studys_parameters_and_leaves_them_at_their_defaults(chapter):
    study = catalog.study(chapter) if chapter in catalog.names() else None
    values = notebooks.study_values(chapter, SOURCES[chapter], study, {})
    exec(notebooks.parameters_cell(SOURCES[chapter]).source, offered := {})
    assert offered["profile"] == "standard"
    if study:
        assert set(annotations_of(study.parameters)) <= set(offered)
        assert study.plan("quick", values) == study.plan("quick")


@pytest.mark.parametrize(
    ("chapter", "name", "value"),
    [
        ("folding", "matrices", "7"),
        ("wildfire", "seeds", "3"),
        ("wildfire", "epochs", "7"),
        ("wildfire", "model", "unet"),
        ("wildfire", "width", "3"),
        ("wildfire", "criterion", "binary"),
        ("wildfire", "set_counts", "3,20"),
        ("active_learning", "seeds", "3"),
        ("active_learning", "epochs", "7"),
        ("active_learning", "n_sets", "4"),
        ("active_learning", "objective", "integral"),
        ("active_learning", "width", "8"),
        ("active_learning", "depth", "2"),
        ("active_learning", "augmentation", "crop_and_flip"),
        ("objectives", "n_outcomes", "40"),
        ("objectives", "set_counts", "[4]"),
        ("objectives", "samples", "50"),
        ("amortization", "epochs", "7"),
        ("amortization", "outcome_counts", "5"),
        ("speed", "largest", "20"),
        ("recourse", "rounds", "7"),
        ("recourse", "budget_share", "0.25"),
        ("retakes", "epochs", "7"),
        ("retakes", "image_size", "24"),
        ("retakes", "width", "4"),
        ("retakes", "meshes", "shapenet"),
    ],
)
def test_each_parameter_changes_the_trials(chapter, name, value):
    study = catalog.study(chapter)
    values = parameters.assign({name: value}, [study])[chapter]
    assert study.plan("quick", values) != study.plan("quick")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("wildfires", "no chapter 'wildfires'"),
        ("-p epoch 3", "no parameter 'epoch'"),
        ("folding -p epochs 3", "no parameter 'epochs' in folding"),
        ("-p seeds two", "seeds must be a valid integer, not 'two'"),
        ("-p seeds 2.5", "seeds must be a valid integer"),
        ("-p seeds false", "seeds must be a valid integer"),
        ("wildfire -p epochs -1", "epochs must be greater than 0"),
        ("-p set_counts 5,x", "set_counts must be a valid list"),
        ("-p model vgg", "model must be 'resnet18' or 'unet'"),
        ("wildfire -p method random", "refold run wildfire -p method"),
        ("-p profile quick", "with --profile"),
        ("-p seeds", "-p takes a name and a value"),
        ("--profle quick", "no option --profle"),
        ("decisions -p seeds 9", "archive.ics.uci.edu"),
        ("active_learning -p n_sets 101", "at most the 100 classes"),
        ("active_learning -p n_sets 7", "huggingface.co/datasets/uoft-cs/cifar100"),
        ("retakes -p rounds 7", "ModelNet10.zip"),
        ("--profile paper", "firms.modaps.eosdis.nasa.gov"),
    ],
)
@pytest.mark.slow
def test_a_bad_request_is_refused_before_anything_runs(tmp_path, words, message):
    result = CliRunner().invoke(cli.app, ["book", "--out", str(tmp_path), *words.split()])
    assert result.exit_code == 1 and message in result.stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_plain_jupytext_and_papermill_run_a_chapter(tmp_path):
    def tool(*arguments):
        command = [sys.executable, "-m", *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)

    tool("jupytext", "--to", "ipynb", "-o", "in.ipynb", ROOT / "notebooks" / "folding.py")
    options = ["-p", "out_dir", tmp_path, "-p", "seeds", 1, "-p", "matrices", 3]
    assert "unknown parameter" not in tool("papermill", "in.ipynb", "out.ipynb", *options).stderr
    cells = nbformat.read(tmp_path / "out.ipynb", 4).cells
    shown = [output.get("data", {}) for cell in cells for output in cell.get("outputs", [])]
    text = "".join(data.get("text/markdown", "") for data in shown)
    assert "1 just computed" in text and "| 600 |" in text
    assert sum("image/png" in data for data in shown) == 4
