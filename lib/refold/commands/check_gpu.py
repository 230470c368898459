"""`refold check-gpu`: the CUDA tests, then a tiny trial of each study against the CPU."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from xml.etree import ElementTree

import torch
import typer

from refold.commands.options import Chapters
from refold.commands.output import print_text
from refold.files import UserError
from refold.project import ROOT
from refold.studies import catalog
from refold.trials.comparison import whole_trial_differences
from refold.trials.settings import available_device
from refold.trials.trial import Context

_TOLERANCE = 0.1  # on a metric's mean error, since a GPU trains in lower precision
_TESTS = ROOT / "tests" / "cuda"

Outcome = tuple[str, str]  # "ok", "failed" or "skipped", and why


def command(
    chapters: Chapters = None,
    device: Annotated[str, typer.Option(help="cuda, cuda:N, or cpu to rehearse.")] = "cuda",
) -> None:
    """Run the CUDA tests, and a tiny trial of each chapter against the CPU."""
    if unknown := [name for name in chapters or [] if name not in catalog.names()]:
        raise UserError(
            f"there is no chapter {unknown[0]!r}; choose from {', '.join(catalog.names())}"
        )
    # A card in exclusive mode serves one process, so this one opens it only after pytest has ended.
    # Counting the cards opens none.
    cards = [f"cuda:{k}" for k in range(torch.cuda.device_count())]
    has_card = bool(cards) and device in ("auto", "cuda", *cards)
    tests = _run_tests(device, chapters or []) if has_card else ("skipped", "they need a GPU")
    device = available_device(device, require_card=True)
    card = "the CPU, as a rehearsal" if device == "cpu" else torch.cuda.get_device_name(device)
    print_text(f"Checking {card}, with torch {torch.__version__}")
    statuses = [_shown("CUDA tests", tests)]
    statuses += [
        _shown(chapter, against_the_cpu(chapter, device)) for chapter in chapters or catalog.names()
    ]
    if "failed" in statuses or "ok" not in statuses:
        raise typer.Exit(1)


def _shown(subject: str, outcome: Outcome) -> str:
    print_text(f"{outcome[0]:8}{subject}: {outcome[1]}")
    return outcome[0]


def _run_tests(device: str, chapters: list[str]) -> Outcome:
    """Run the CUDA tests of those chapters, or all of them, in another process."""
    if not _TESTS.is_dir() or not (find_spec("pytest") and find_spec("hypothesis")):
        return "skipped", "they need the source tree, pytest and hypothesis"
    files = [_TESTS / f"test_{chapter}.py" for chapter in chapters] or [_TESTS]
    if not (paths := [str(path) for path in files if path.exists()]):
        return "skipped", "these chapters have none"
    environment = dict(os.environ)
    if number := device.partition(":")[2]:  # the tests use the first card that they can see
        visible = environment.get("CUDA_VISIBLE_DEVICES")
        environment["CUDA_VISIBLE_DEVICES"] = visible.split(",")[int(number)] if visible else number
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        options = ["-q", "-p", "no:cacheprovider", f"--junitxml={report}", *paths]
        run = subprocess.run([sys.executable, "-m", "pytest", *options], cwd=ROOT, env=environment)
        if run.returncode:
            return "failed", "see pytest's report above"
        tests = ElementTree.parse(report).findall(".//testcase")
    passed = sum(test.find("skipped") is None for test in tests)
    return "ok" if passed else "failed", f"{passed} ran, and {len(tests) - passed} were skipped"


def against_the_cpu(chapter: str, device: str) -> Outcome:
    """Compare one tiny trial on `device` and on the CPU, preferring a trial that trains."""
    try:
        trial = max(catalog.study(chapter).checks, key=lambda trial: trial.experiment.trains)
        on_cpu, on_device = (
            trial.experiment.run(trial.config, trial.seed, Context(device=where))
            for where in ("cpu", device)
        )
    except ImportError as error:
        return "skipped", f"it needs {error.name}" if error.name else str(error)
    except (RuntimeError, TypeError, UserError) as error:  # as torch reports a device's faults
        return "failed", f"{type(error).__name__}: {error}"
    if drift := whole_trial_differences(trial.experiment, on_cpu, on_device, _TOLERANCE):
        return "failed", "; ".join(drift[:3])
    return "ok", f"{trial.experiment.name} agrees with the CPU"
