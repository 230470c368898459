"""Build the site in a scratch folder, and put it in place only once all of it has succeeded."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml
from filelock import BaseFileLock, FileLock
from joblib import cpu_count
from nbformat import NotebookNode

from refold.files import UserError, check_folders
from refold.messages import say
from refold.project import ROOT
from refold.publishing import colab, export, notebooks, output, pages
from refold.reporting.ledger import Chapter
from refold.reporting.page import WANTS_PDF
from refold.studies import catalog
from refold.trials import parameters
from refold.trials.runner import run_trials
from refold.trials.settings import JUST_COMPUTED, Settings
from refold.trials.trial import trials_of

_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"
_MOST_KERNELS = 4
_SITE_BYTES = 80_000_000  # the disk space for the site and its notebooks, with some to spare

Notebooks = dict[str, NotebookNode]  # by chapter
Values = dict[str, dict[str, Any]]  # by chapter, then by parameter


def build_book(
    chapters: list[str],
    given: dict[str, str],
    settings: Settings,
    root: Path = ROOT,
    only: bool = False,
    repository: str | None = None,
    exports: bool = False,
) -> Path:
    """Run `chapters` (all when empty), and return the site's folder.

    Each other chapter keeps its last page. One that has none gets the page of its recorded
    trials or, with `only`, a stub. With `exports`, the results of `chapters` are also written
    as PDF, LaTeX and CSV.
    """
    paths = sorted((root / "notebooks").glob("[!.]*.py"))
    sources = {path.stem: notebooks.read(path) for path in paths}
    if unknown := [name for name in chapters if name not in sources]:
        raise UserError(f"there is no chapter {unknown[0]!r}; choose from {', '.join(sources)}")
    chosen = chapters or list(sources)
    exported = chosen if exports else []
    if repository:
        colab.check_address(repository)

    studies = {name: catalog.study(name) for name in catalog.names() if name in chosen}
    requested = parameters.assign(given, list(studies.values()))
    values = {
        name: notebooks.study_values(
            name, sources[name], studies.get(name), requested.get(name, {})
        )
        for name in chosen
    }
    trials = {
        name: trials_of(study.plan(settings.profile, values[name]))
        for name, study in studies.items()
    }
    out = settings.results_dir.parent
    with_a_page = _check_output(root, sources, settings, exported)

    # All the chapters' trials run at once, which keeps the workers busy.
    results = run_trials(trials_of(trials), settings, trials).values()
    computed = [result.identity.key for result in results if result.origin == "computed"]
    settings = replace(settings, just_computed=frozenset(computed))
    values = {name: {"profile": settings.profile} | values[name] for name in values}
    if not only:
        others = (name for name in sources if name not in values and name not in with_a_page)
        values |= {name: {} for name in others if _is_recorded(name, settings)}
    executed = _execute(sources, values, settings, exported)

    (out / "notebooks").mkdir(parents=True, exist_ok=True)
    with _lock(out), TemporaryDirectory() as folder:
        stage, kept = Path(folder), output.last_pages(out, sources.keys() - executed.keys())
        _stage_prose(root, stage, settings.profile)
        pages.fill_in(stage / "book", sources, settings)
        _stage_exports(stage / output.EXPORT, executed, exported, kept, out)
        for name, source in sources.items():
            page = executed.get(name) or kept.get(name) or notebooks.stub(name, source)
            page = colab.with_opening_cells(name, page, repository)
            nbformat.write(page, stage / "notebooks" / f"{name}.ipynb")
        colab.add_gpu_notebook(root, stage, repository)
        _run_jupyter_book(stage, has_kept_pages=bool(kept))
        site = stage / "_build" / "html"
        (stage / output.EXPORT).rename(site / output.EXPORT)
        return output.publish(site, stage / "notebooks", out, exported)


def _lock(out: Path) -> BaseFileLock:
    """Return the lock that makes builds into the same folder wait for each other."""
    return FileLock(out / "notebooks" / ".refold.lock")


def _check_output(
    root: Path, sources: Notebooks, settings: Settings, exported: list[str]
) -> set[str]:
    """Refuse an output folder that the build could not fill. Return the chapters with a page."""
    out = settings.results_dir.parent
    check_folders(out / "html", n_bytes=_SITE_BYTES)
    check_folders(out / "notebooks", settings.results_dir, settings.checkpoint_dir)
    check_folders(*(out / output.EXPORT / chapter for chapter in exported))
    prose = (path.relative_to(root).with_suffix("") for path in root.glob("book/**/*.md"))
    names = ["index", "search", *map(Path.as_posix, prose)]
    names += [f"notebooks/{chapter}" for chapter in sources]
    lock = _lock(out)
    with lock if Path(lock.lock_file).exists() else nullcontext():  # a refusal leaves no file
        output.checked_folders(out, [f"{name}.html" for name in names], sources)
        for chapter in exported:
            output.OutputFolder.read(out / output.EXPORT / chapter).check([])
        return set(output.last_pages(out, sources))


def _is_recorded(chapter: str, settings: Settings) -> bool:
    """Return whether a chapter's page can be made without running any trial."""
    if chapter not in catalog.names():
        return True
    return Chapter.stored(catalog.study(chapter), replace(settings, profile="standard")).is_whole


def _execute(
    sources: Notebooks, values: Values, settings: Settings, exported: list[str]
) -> Notebooks:
    """Run the notebooks in parallel and return them. Their trials are stored, so they only read."""
    local = {
        "data_dir": str(settings.data_dir) if settings.data_dir else None,
        "out_dir": str(settings.results_dir.parent),
        "device": settings.device,
        "scheduler": settings.scheduler,
    }
    finished = count(1)

    def execute(name: str) -> NotebookNode:
        say(f"{name}: running its notebook")
        unpublished = local | ({WANTS_PDF: True} if name in exported else {})
        notebook = notebooks.execute(name, sources[name], values[name], unpublished)
        say(f"{name}: its notebook is done ({next(finished)} of {len(values)})")
        return notebook

    os.environ.setdefault("OMP_NUM_THREADS", "1")  # or the kernels would fight over the cores
    with (
        TemporaryDirectory() as folder,
        ThreadPoolExecutor(min(cpu_count(), _MOST_KERNELS)) as pool,
    ):
        (listing := Path(folder) / "keys").write_text("\n".join(settings.just_computed))
        os.environ[JUST_COMPUTED] = str(listing)
        try:
            return dict(zip(values, pool.map(execute, values), strict=True))
        finally:
            del os.environ[JUST_COMPUTED]


def _stage_prose(root: Path, stage: Path, profile: str) -> None:
    """Copy the book's prose and config to `stage`, without an install's read-only permissions."""
    for path in (root / "_toc.yml", *filter(Path.is_file, (root / "book").rglob("*"))):
        (copy := stage / path.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    (stage / "notebooks").mkdir()
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    if profile == "quick":
        notice = "Built with the quick profile: a demonstration, not a reproduction."
        config["sphinx"]["config"]["html_theme_options"]["announcement"] = notice
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _stage_exports(
    folder: Path, executed: Notebooks, exported: list[str], kept: Notebooks, out: Path
) -> None:
    """Name every new page's downloads, and fill `folder` with the files that the pages link to."""
    folder.mkdir()
    for name, page in executed.items():
        export.name_results(name, page, folder / name if name in exported else None)
    earlier = output.last_exports(out) if kept else []
    for name, page in kept.items():
        export.keep_files(page, [x for x in earlier if x.parent.name == name], folder / name)


def _run_jupyter_book(stage: Path, has_kept_pages: bool) -> None:
    say("Building the site")
    arguments = ["build", str(stage), "-W", "-n", "--keep-going", "--all", "-q"]
    command = [sys.executable, "-P", "-c", _JUPYTER_BOOK, *arguments]  # -P: no user's modules
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.returncode:
        mend = "If a page from an earlier build is at fault, name its chapter too, or no chapter."
        log = run.stdout[-2000:] + run.stderr[-4000:]
        raise UserError(f"jupyter-book failed:\n{log}{mend if has_kept_pages else ''}")
