"""`refold claims`."""

import json
from typing import Annotated, get_args

import typer

from refold.commands.options import Chapters, Data, Json, Out, Profile
from refold.commands.output import print_text
from refold.files import UserError
from refold.reporting import ledger
from refold.reporting.claims import Paper
from refold.reporting.headlines import as_markdown
from refold.reporting.verdict_tables import as_text
from refold.reporting.verdicts import as_record
from refold.studies import catalog
from refold.trials.settings import settings


def command(
    chapters: Chapters = None,
    as_json: Json = False,
    only_headlines: Annotated[
        bool, typer.Option("--headlines", help="Print the headline claims in words, as Markdown.")
    ] = False,
    profile: Profile = "standard",
    data: Data = None,
    out: Out = None,
) -> None:
    """Print each claim's verdict from the stored trials, without running any."""
    run = settings(profile, data, out, device="cpu")
    if out and not run.results_dir.parent.is_dir():
        raise UserError(f"{out} does not exist; leave out --out to judge the recorded trials")
    stored = [ledger.Chapter.stored(study, run) for study in catalog.chosen(chapters)]
    if only_headlines:
        print_text("\n\n".join(as_markdown(stored, paper) for paper in get_args(Paper)))
        return
    rows = ledger.verdicts(stored)
    print_text(json.dumps([as_record(row) for row in rows], indent=2) if as_json else as_text(rows))
