"""`refold import`."""

from pathlib import Path
from typing import Annotated

import typer

from refold.commands.verify import report
from refold.studies import catalog
from refold.trials.importing import import_results
from refold.trials.settings import settings


def command(
    source: Annotated[
        Path, typer.Argument(help="The zip file from Colab, or the --out folder of refold run.")
    ],
) -> None:
    """Check the trials that another machine ran, and record them."""
    if "failed" in report(import_results(source, catalog.chosen(), settings(device="cpu"))):
        raise typer.Exit(1)
