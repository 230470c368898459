"""`refold book`."""

from typing import Annotated

import typer

from refold.commands.options import Data, Device, Fresh, Out, Profile, Scheduler, Words
from refold.commands.output import print_text
from refold.publishing.build import build_book
from refold.publishing.output import EXPORT
from refold.trials.parameters import split_words
from refold.trials.settings import settings


def command(
    words: Words = None,
    profile: Profile = "standard",
    data: Data = None,
    out: Out = None,
    fresh: Fresh = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
    only: Annotated[
        bool, typer.Option("--only", help="Run no other chapter, even one that has no page yet.")
    ] = False,
    export: Annotated[
        bool,
        typer.Option(
            "--export", help="Also write each result as PDF, LaTeX or CSV, in OUT/export/CHAPTER."
        ),
    ] = False,
    repository: Annotated[
        str | None,
        typer.Option(
            metavar="ADDRESS",
            envvar="REFOLD_REPOSITORY",
            help="The git address from which a notebook installs Refold where it is missing.",
        ),
    ] = None,
) -> None:
    """Run the notebooks and build the site."""
    chapters, parameters = split_words(words or [])
    run = settings(profile, data, out, fresh, device, scheduler)
    site = build_book(chapters, parameters, run, only=only, repository=repository, exports=export)
    print_text(f"The book is at {site / 'index.html'}")
    if export:
        print_text(f"Its figures and tables are in {site.parent / EXPORT}")
