"""Build the site in a scratch folder, and put it in place only once all of it has succeeded."""

import inspect
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
import yaml

from refold.experiments.catalog import PLANS
from refold.experiments.trial import trials_of
from refold.project import ROOT, UserError
from refold.publishing import notebooks, parameters
from refold.trials.runner import require_data, stored
from refold.trials.settings import Settings

_JUPYTER_BOOK = "from jupyter_book.cli.main import main; main()"


def build_book(
    chapters: list[str], given: dict[str, str], settings: Settings, root: Path = ROOT
) -> Path:
    """Run `chapters` (all when empty), and return the site's folder. The other chapters keep
    their last pages."""
    # A notebook with no plan of its own reads the others' results, so it goes last.
    paths = sorted((root / "notebooks").glob("*.py"), key=lambda p: (p.stem not in PLANS, p.stem))
    sources = {path.stem: notebooks.read(path) for path in paths}
    if unknown := [name for name in chapters if name not in sources]:
        raise UserError(f"there is no chapter {unknown[0]!r}; choose from {', '.join(sources)}")
    chosen = {name: source for name, source in sources.items() if name in (chapters or sources)}
    values = parameters.assign(given, chosen)
    _check_before_running(values, settings)
    out = settings.results_dir.parent
    site, kept = out / "html", out / "notebooks"
    if site.exists() and not (site / ".buildinfo").exists() and any(site.iterdir()):
        raise UserError(f"{site} holds something other than a built book; choose another --out")

    shared = {
        "profile": settings.profile,
        "data_dir": str(settings.data_dir) if settings.data_dir else None,
        "out_dir": str(out),
        "fresh": settings.fresh,
        "device": settings.device,
    }
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out, prefix=".building-") as folder:
        stage = Path(folder)
        _stage_pages(root, stage, settings.profile)
        for name, source in sources.items():
            if name in chosen:
                page = notebooks.execute(name, source, shared | values[name])
            elif (kept / f"{name}.ipynb").exists():
                page = notebooks.read(kept / f"{name}.ipynb")
            else:
                page = notebooks.placeholder(name, source)
            nbformat.write(page, stage / "notebooks" / f"{name}.ipynb")
        _run_jupyter_book(stage)
        shutil.copytree(stage / "notebooks", kept, dirs_exist_ok=True)
        if site.exists():
            site.rename(stage / "previous")
        (stage / "_build" / "html").rename(site)
    return site


def _stage_pages(root: Path, stage: Path, profile: str) -> None:
    shutil.copytree(root / "book", stage / "book")
    shutil.copy(root / "_toc.yml", stage)
    (stage / "notebooks").mkdir()
    config = yaml.safe_load((root / "_config.yml").read_text(encoding="utf-8"))
    if profile == "quick":
        notice = "Built with the quick profile: a demonstration, not a reproduction."
        config["sphinx"]["config"]["html_theme_options"]["announcement"] = notice
    (stage / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _check_before_running(values: dict[str, dict[str, Any]], settings: Settings) -> None:
    """Find impossible values and missing data now, not after hours of other chapters."""
    trials = []
    for chapter in values.keys() & PLANS.keys():
        accepted = inspect.signature(PLANS[chapter]).parameters
        own = {name: value for name, value in values[chapter].items() if name in accepted}
        trials += trials_of(PLANS[chapter](settings.profile, **own))
    needing_data = [trial for trial in trials if trial.config.sources()]
    require_data([t for t in needing_data if settings.fresh or not stored(t, settings)], settings)


def _run_jupyter_book(stage: Path) -> None:
    print("Building the site", file=sys.stderr)
    arguments = ["build", str(stage), "-W", "-n", "--keep-going", "--all", "-q"]
    run = subprocess.run(
        [sys.executable, "-c", _JUPYTER_BOOK, *arguments], capture_output=True, text=True
    )
    if run.returncode:
        raise UserError(f"jupyter-book failed:\n{run.stdout[-2000:]}{run.stderr[-4000:]}")
