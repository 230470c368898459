"""`refold data`: list the data sources, and download and check them."""

import json
import textwrap
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from refold.commands.options import Data
from refold.commands.output import print_text
from refold.datasets import sources
from refold.datasets.damage import damage
from refold.files import UserError
from refold.messages import say
from refold.project import RECORDED


def command(
    name: Annotated[str | None, typer.Argument(help="The source to download and check.")] = None,
    data: Data = None,
    mirror: Annotated[
        str | None,
        typer.Option(
            metavar="URL", envvar="REFOLD_MIRROR", help="Download from a copy of a data folder."
        ),
    ] = None,
) -> None:
    """List the data sources, or download and check one."""
    folder = data.expanduser() if data else None
    if name:
        fetch(name, folder, mirror)
    else:
        list_sources(folder)


def list_sources(data_dir: Path | None) -> None:
    recorded = _sources_of_recorded_trials()
    for name, source in sources.manifest().items():
        print_text(f"{name}: {sources.state(name, data_dir)}")
        for line in (
            source.title,
            f"Size: {source.size}",
            f"Terms: {source.terms}",
            f"Get it: {_how_to_get(name)}",
            f"Verifies: {_what_it_verifies(name, recorded)}",
        ):
            print_text(textwrap.indent(line, "    "))
    print_text(
        f"Public files verify {sum(map(_is_exact, recorded)):,} of the {len(recorded):,} recorded "
        f"trials on real data exactly. The others repeat within their intervals."
    )
    if data_dir is None:
        print_text("No data folder is named; pass --data DIR or set REFOLD_DATA.")
    print_text(
        "The addresses come from documentation and client code; we have not tried them live."
    )


def _sources_of_recorded_trials() -> list[set[str]]:
    """Return the sources of each recorded trial that reads any.

    The files are read as plain JSON, since the base install lacks what `trials.store` needs.
    """
    stored = (json.loads(path.read_bytes()) for path in RECORDED.glob("*/[!.]*.json"))
    read = (trial["identity"]["data"].keys() & sources.manifest().keys() for trial in stored)
    return [names for names in read if names]


def _is_exact(names: set[str]) -> bool:
    """Return whether the providers' copies of these sources are those that the record used."""
    return not any(sources.manifest()[name].lossy for name in names)


def _how_to_get(name: str) -> str:
    source = sources.manifest()[name]
    if source.derived_from:
        derived = f"derived from {', '.join(source.derived_from)}"
        return f"it comes with Refold, {derived}" if source.shipped else f"it is {derived}"
    return f"refold data {name}" if source.downloads else f"by hand, from {source.address}"


def _what_it_verifies(name: str, recorded: list[set[str]]) -> str:
    reading = [names for names in recorded if name in names]
    if not reading:
        return "no recorded trial reads it directly"
    if all(map(_is_exact, reading)):
        return f"{len(reading):,} recorded trials, exactly"
    return f"{len(reading):,} recorded trials, within their intervals only, since our copy is lossy"


def fetch(name: str, data_dir: Path | None, mirror: str | None) -> None:
    """Download and check a source, or all those whose names start with `name`, such as cifar100."""
    manifest = sources.manifest()
    chosen = [source for source in manifest if name in (source, source.partition("_")[0])]
    if not chosen:
        raise UserError(f"there is no data source {name!r}; choose from {', '.join(manifest)}")
    if data_dir is None:
        raise UserError("name the data folder with --data DIR or REFOLD_DATA")
    for source in chosen:
        _fetch_source(source, data_dir, mirror)


def _fetch_source(name: str, data_dir: Path, mirror: str | None) -> None:
    from refold.datasets.downloads import download  # Listing the sources needs no extra.

    source, present = sources.manifest()[name], sources.found(name, data_dir)
    if source.derived_from:
        print_text(f"There is nothing to download for {name}: {_how_to_get(name)}.")
        return
    if not present and not source.downloads:
        raise UserError(
            f"{name} has to be fetched by hand, from {source.address}, and saved in {data_dir} as "
            f"{' or '.join(source.files)}"
        )
    print_text(f"{source.title}. Terms: {source.terms}. Credit: {source.credit}.")
    for path in present:
        if found := damage(path, path.suffix.lower()):
            raise UserError(f"{path} is damaged: {found}. Delete it, and run this again")
        if doubt := sources.download_doubt(name, path.relative_to(data_dir).as_posix(), path):
            say(f"Warning: {path} is used as it is, but {doubt}.")
    # A copy under other names is the user's own, and a download beside it would double the data.
    if set(present) <= {data_dir / file for file in source.downloads}:
        for file, address in source.downloads.items():
            if data_dir / file not in present:
                where = f"{mirror.rstrip('/')}/{file}" if mirror else address
                download(where, data_dir / file, partial(sources.download_doubt, name, file))
    print_text(f"{name} is present, and passes its checks.")
    if source.content:
        content = sources.identity([name], data_dir)[name]
        verb = "is that of" if content == source.content else "differs from that of"
        print_text(f"Its content {verb} the recorded trials. Its checksum is {content}")
