"""The options that several commands take, and how a command ends on a user's error."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from refold.files import UserError
from refold.messages import say
from refold.project import install_command

STYLE: dict[str, Any] = {
    "add_completion": False,
    "no_args_is_help": True,
    "pretty_exceptions_enable": False,
}

Chapters = Annotated[list[str] | None, typer.Argument(help="Chapters; all when left out.")]
Words = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[CHAPTER ...] [-p NAME VALUE ...]",
        help="The chapters to run (all when left out), and their parameters.",
    ),
]
Parts = Annotated[
    list[str] | None, typer.Option("--part", help="Only this part of the plan. May be repeated.")
]
Seeds = Annotated[
    list[int] | None, typer.Option("--seed", min=0, help="Only this seed. May be repeated.")
]
Minutes = Annotated[
    float, typer.Option(help="Stop within this time. The same command then resumes.")
]
Fresh = Annotated[bool, typer.Option("--fresh", help="Compute stored trials again.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")]
Profile = Annotated[str, typer.Option(help="quick, standard or paper.")]
Data = Annotated[Path | None, typer.Option(help="The data folder.", envvar="REFOLD_DATA")]
Out = Annotated[Path | None, typer.Option(help="The output folder; _build when left out.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send trials to this Dask scheduler.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds every random draw.")]


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turn a user's error, or a missing package of `extra`, into a message and exit status 1.

    Use it in a `with` statement or as a decorator.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        say(f"Error: this needs {error.name}; run: {install_command(extra)}")
        raise typer.Exit(1) from None
    except BrokenPipeError:  # such as `| head`, which Typer ends quietly
        raise
    except (UserError, OSError) as error:
        say(f"Error: {error}")
        raise typer.Exit(1) from None


@contextmanager
def as_messages() -> Iterator[None]:
    """Show the library's errors and warnings without a traceback or a line of source."""
    with warnings.catch_warnings(action="default", category=UserWarning):
        warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
        try:
            yield
        except ValueError as error:
            raise UserError(str(error)) from None
