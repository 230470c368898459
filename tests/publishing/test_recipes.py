"""The guide's recipes for a chapter, an objective and a data set, each in a copy of the project."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from refold.project import ROOT
from refold.studies import catalog

STUDY = {
    "__init__.py": """
from dataclasses import dataclass

from refold.studies.coins.experiment import EXPERIMENT, CoinConfig
from refold.trials.config import Config
from refold.trials.study import Study
from refold.trials.trial import over_seeds


@dataclass(frozen=True)
class Parameters(Config):
    seeds: int = 3


def parts(profile, chosen):
    return {"tosses": over_seeds(EXPERIMENT, [CoinConfig()], chosen.seeds)}


STUDY = Study(__name__, Parameters, parts, checks=over_seeds(EXPERIMENT, [CoinConfig(10)], 1))
""",
    "experiment.py": """
from dataclasses import dataclass

from refold.trials.config import Config
from refold.trials.trial import Experiment


@dataclass(frozen=True)
class CoinConfig(Config):
    tosses: int = 100


def run(config, seed, context):
    return {"heads": (70 + seed) / config.tosses}


EXPERIMENT = Experiment("coins", 1, CoinConfig, run)
""",
    "claims.yml": """
paper: ORIGAMI
claims:
  - id: coins.biased
    whose: authors
    headline: [generated]
    why: It shows heads with a chance of {mean coins.biased/generated}.
    statement: The coin favours heads
    test: The share of heads
    side: above
    threshold: 0.5
findings:
  - text: The coin is bent.
    rests_on: {coins.biased: {generated: holds}}
""",
    "report.py": """
from refold.reporting.frames import by_seed
from refold.reporting.statistics import interval
from refold.reporting.verdicts import Measurement


def evidence(frame):
    return [Measurement("coins.biased", "generated", "one coin", interval(by_seed(frame)))]
""",
}
NOTEBOOK = """# ---
# jupyter:
#   kernelspec: {display_name: Python 3, language: python, name: python3}
# ---

# %% [markdown]
# # A bent coin

# %% tags=["parameters", "remove-cell"]
profile: str = "standard"
data_dir: str = None
out_dir: str = None
fresh: bool = False
device: str = "auto"
scheduler: str = None
seeds: int = None

# %%
from refold.reporting.page import Page
from refold.studies.coins import STUDY

page = Page.open(STUDY, globals())
page.opening()

# %%
page.verdict_table()
"""
# One process for both, since loading torch is most of their time.
CLAIMS_AND_RESULTS = """
import refold, refold.cli
print(refold.results("coins").query("metric == 'heads'")["value"].tolist())
refold.cli.app(["claims", "--json"])
"""


def copy_the_library(project):
    ignored = shutil.ignore_patterns("results", "checks")
    for name in ("lib", "data", "book/_static"):
        shutil.copytree(ROOT / name, project / name, ignore=ignored)
    shutil.copy(ROOT / "_toc.yml", project)


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def python(project, *words):
    environment = os.environ | {"PYTHONPATH": str(project / "lib"), "LOKY_MAX_CPU_COUNT": "1"}
    options = {"cwd": project, "env": environment, "capture_output": True, "text": True}
    run = subprocess.run([sys.executable, "-c", *words], **options)
    assert run.returncode == 0, run.stderr
    return run.stdout


def copy_without_chapters(project):
    copy_the_library(project)
    for name in catalog.names():
        shutil.rmtree(project / "lib" / "refold" / "studies" / name)
    for name in ("_config.yml", "book/references.bib"):
        shutil.copy(ROOT / name, project / name)
    (project / "notebooks").mkdir()
    (project / "book" / "index.md").write_text("# Front\n\n<!-- generated: origami_headlines -->\n")
    (project / "book" / "guide").mkdir()  # a chapter's opening links there
    (project / "book" / "guide" / "running.md").write_text("# Running\n\n## Profiles\n")
    contents = "format: jb-book\nroot: book/index\nchapters:\n  - file: book/guide/running\n"
    (project / "_toc.yml").write_text(contents)


@pytest.mark.slow
def test_a_folder_a_notebook_and_a_line_make_a_chapter(tmp_path):
    copy_without_chapters(tmp_path)

    (folder := tmp_path / "lib" / "refold" / "studies" / "coins").mkdir()
    for name, text in STUDY.items():
        (folder / name).write_text(text)
    (tmp_path / "notebooks" / "coins.py").write_text(NOTEBOOK)
    append(tmp_path / "_toc.yml", "  - file: notebooks/coins\n")

    python(tmp_path, "from refold.cli import app; app()", "book")
    site = tmp_path / "_build" / "html"
    page = (site / "notebooks" / "coins.html").read_text(encoding="utf-8")
    assert "The coin favours heads" in page and "3 just computed" in page
    front = (site / "book" / "index.html").read_text(encoding="utf-8")
    assert "The coin is bent." in page
    assert "A bent coin" in front and "It shows heads with a chance of 0.710." in front

    values, _, verdicts = python(tmp_path, CLAIMS_AND_RESULTS).partition("\n")
    assert json.loads(values) == [0.7, 0.71, 0.72]
    assert [(row["id"], row["verdict"]) for row in json.loads(verdicts)] == [
        ("coins.biased", "holds")
    ]


OBJECTIVE = """
import numpy as np

from refold.folding.greedy import Pricing, no_bounds, search


def prices(sets, i, others, ceiling):
    return np.abs(sets.columns[0, others] - sets.columns[0, i])


PRICING = Pricing(prices, lambda sets: search(sets, no_bounds(sets), prices))
"""
OBJECTIVE_ENTRY = """
from refold.folding.objectives import first_action

OBJECTIVES["first_action"] = Objective(first_action.PRICING, max_outcomes=100)
"""
WHAT_THE_CHAPTERS_RUN = """
from refold.studies import catalog
from refold.studies.speed.report import limits_table
from refold.trials.trial import trials_of

for study in catalog.chosen():
    for trial in [*study.checks, *trials_of(study.plan("quick"))]:
        print(trial.config, trial.config.objectives())
print(limits_table())
"""
FOLD = """
import refold
print(refold.fold([[0, 5, 1, 6], [0, 0, 9, 9]], "first_action", n_sets=2).labels().tolist())
"""


@pytest.mark.slow
def test_a_module_and_an_entry_make_an_objective_and_change_no_chapter(tmp_path, capsys):
    copy_the_library(tmp_path)

    folder = tmp_path / "lib" / "refold" / "folding" / "objectives"
    (folder / "first_action.py").write_text(OBJECTIVE)
    append(folder / "__init__.py", OBJECTIVE_ENTRY)

    labels, _, chapters = python(tmp_path, FOLD + WHAT_THE_CHAPTERS_RUN).partition("\n")
    assert json.loads(labels) == [0, 1, 0, 1]
    exec(WHAT_THE_CHAPTERS_RUN, {})
    assert chapters == capsys.readouterr().out


READER = """
import numpy as np

from refold.datasets.recourse.collection import Objects


def read(path, size):
    labels = np.loadtxt(path, dtype=np.int64)

    def capture(k, settings):
        views = np.random.default_rng(k).integers(50, size=(4, 3, size, size), dtype=np.uint8)
        views[:2, labels[k]] += 200  # the other two settings hide the colour
        return views[list(settings)]

    groups, settings = list(map(str, range(len(labels)))), ("lit", "bright", "dim", "dark")
    return Objects(labels, groups, ("red", "green"), np.arange(4)[:, None], settings, capture)
"""
SOURCE = "tiles: {title: Tiles, files: [tiles.txt], size: 1 kB, terms: CC0, credit: Generated}"
DATASET_ENTRY = """
from refold.datasets.recourse import tiles

DATASETS["tiles"] = Dataset("painted", lambda r: tiles.read(r.files[0][0], r.size), ("tiles",))
"""
PART = """
_REAL_DATA["tiles"] = RecourseConfig("tiles")
"""
RUN_AND_SHOW = """
from refold.reporting.ledger import Chapter
from refold.studies.retakes import STUDY
from refold.studies.retakes.report import tables
from refold.studies.shared.recoursenet.report import examples
from refold.trials.runner import run_trials
from refold.trials.settings import settings

small = dict(seeds=2, epochs=8, rounds=1, head_epochs=8, network="linear", image_size=16)
small |= dict(train_objects=60, validation_objects=10, test_objects=20, learning_rate=0.01)
trials = STUDY.plan("standard", small)["tiles"]
run = settings(data_dir="files", out_dir="out", device="cpu")
chapter = Chapter(STUDY, "standard", {"tiles": trials}, run_trials(trials, run))
print(tables.short_schedule(chapter.frame, chapter.verdicts))

(rows,) = examples.pictured(chapter.frame, run)
print(*(ax.get_title() for ax in examples.settings_figure(rows, run).axes))
assert any(ax.images for ax in examples.retakes_figure(rows, run).axes)
assert examples.pictured(chapter.frame, settings(out_dir="out", data_dir="out")) == []
"""


@pytest.mark.slow
def test_a_reader_an_entry_and_a_part_make_a_data_set(tmp_path):
    copy_the_library(tmp_path)
    (tmp_path / "files").mkdir()
    (tmp_path / "files" / "tiles.txt").write_text("0 1 " * 45)

    package = tmp_path / "lib" / "refold"
    (package / "datasets" / "recourse" / "tiles.py").write_text(READER)
    append(package / "studies" / "shared" / "recoursenet" / "datasets.py", DATASET_ENTRY)
    append(package / "studies" / "retakes" / "__init__.py", PART)
    (tmp_path / "data" / "sources" / "tiles.yml").write_text(SOURCE)

    printed = python(tmp_path, RUN_AND_SHOW)
    assert "Every view retaken minus none" in printed and "| Tiles |" in printed
    assert "lit bright dim dark" in printed
