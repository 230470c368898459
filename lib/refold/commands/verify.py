"""`refold verify`."""

from typing import Annotated

import typer

from refold.commands.options import Chapters, Data, Out
from refold.commands.output import print_text
from refold.studies import catalog
from refold.trials.settings import settings
from refold.trials.verification import Finding, verify


def command(
    chapters: Chapters = None,
    data: Data = None,
    out: Out = None,
    count: Annotated[int, typer.Option(min=1, help="Trials for each experiment and data set.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the sample.")] = 0,
    full: Annotated[bool, typer.Option("--full", help="Train to the last epoch.")] = False,
) -> None:
    """Check every recorded file, and run each method's tiny trial and a sample of the real ones."""
    studies = catalog.chosen(chapters)
    others = [study for study in catalog.chosen() if study not in studies]
    run = settings(data_dir=data, out_dir=out)
    statuses = report(verify(studies, run, count, seed, full, others))
    if "failed" in statuses or "ok" not in statuses:
        raise typer.Exit(1)


def report(findings: list[Finding]) -> list[str]:
    """Print a line for each file, and return the statuses."""
    for finding in findings:
        print_text(f"{finding.status:8}{'/'.join(finding.path.parts[-3:])}: {finding.detail}")
    statuses = [finding.status for finding in findings]
    print_text(", ".join(f"{statuses.count(s)} {s}" for s in ("ok", "failed", "skipped")))
    return statuses
