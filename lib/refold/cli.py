"""The `refold` command. Each command imports what it needs, so that the others start quickly."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from refold.project import UserError, install_command

_STYLE: dict[str, Any] = {"no_args_is_help": True, "pretty_exceptions_enable": False}
app = typer.Typer(
    add_completion=False, help="Fold outcomes, ask for retakes, and build the book.", **_STYLE
)
recourse_app = typer.Typer(help="RecourseNet on your own images.", **_STYLE)
app.add_typer(recourse_app, name="recourse")

Command = Callable[..., None]
Chapters = Annotated[list[str] | None, typer.Argument(help="Chapters; all when left out.")]
Profile = Annotated[str, typer.Option(help="quick, standard or paper.")]
Data = Annotated[Path | None, typer.Option(help="The data folder.", envvar="REFOLD_DATA")]
Out = Annotated[Path | None, typer.Option(help="The output folder; _build when left out.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Send trials to this Dask scheduler.")
]
Seed = Annotated[int, typer.Option(min=0, help="Seeds every random draw.")]


def _needs(extra: str) -> Callable[[Command], Command]:
    """End a command's user errors, and the lack of its extra, in a message and exit status 1."""

    def guard(function: Command) -> Command:
        @wraps(function)
        def guarded(*arguments: Any, **options: Any) -> None:
            try:
                return function(*arguments, **options)
            except ModuleNotFoundError as error:
                message = f"this needs {error.name}; run: {install_command(extra)}"
            except BrokenPipeError:  # such as `| head`, which Typer ends quietly
                raise
            except (UserError, OSError) as error:
                message = str(error)
            typer.echo(f"Error: {message}", err=True)
            raise typer.Exit(1)

        return guarded

    return guard


@app.command()
@_needs("plot")
def fold(
    file: Annotated[
        Path, typer.Argument(help="CSV: a row an outcome, its name first; a column an action.")
    ],
    sets: Annotated[int, typer.Option(min=1, help="How many sets to fold into.")],
    objective: Annotated[
        str | None,
        typer.Option(help="regret (the default), integral, max_increase, amortized or vertex."),
    ] = None,
    forecasts: Annotated[
        Path | None, typer.Option(help="CSV: a row a predicted distribution, a column an outcome.")
    ] = None,
    tree: Annotated[Path | None, typer.Option(help="Save the fold tree here.")] = None,
    plot: Annotated[Path | None, typer.Option(help="Draw it here: PNG, SVG or PDF.")] = None,
    decimal: Annotated[str | None, typer.Option(help="point or comma, if unclear.")] = None,
    seed: Seed = 0,
) -> None:
    """Fold a loss table, and print outcome,set,action as CSV."""
    from refold.commands.fold import fold_file

    fold_file(file, sets, objective, forecasts, tree, plot, decimal, seed)


@recourse_app.command("fit")
@_needs("recourse")
def recourse_fit(
    table: Annotated[Path, typer.Argument(help="CSV with file, object, label and setting.")],
    model: Annotated[Path, typer.Argument(help="Where to save the model.")],
    network: Annotated[str, typer.Option(help="The name of a timm network.")] = "resnet18",
    pretrained: Annotated[
        bool, typer.Option("--pretrained", help="Start from its published weights.")
    ] = False,
    size: Annotated[int, typer.Option(min=16, help="Images are resized to this square.")] = 64,
    method: Annotated[str, typer.Option(help="greedy, one_shot or full.")] = "greedy",
    epochs: Annotated[int, typer.Option(min=0, help="On all images.")] = 20,
    rounds: Annotated[int, typer.Option(min=1, help="More epochs, with a subset.")] = 20,
    budget: Annotated[
        float, typer.Option(min=0, max=1, help="The share of training images to replace.")
    ] = 0.1,
    delta: Annotated[
        float | None, typer.Option(min=0, max=1, help="0 teaches each class's best setting.")
    ] = None,
    learning_rate: Annotated[float, typer.Option(min=0, help="Adam's first.")] = 1e-3,
    seed: Seed = 0,
    device: Device = "auto",
) -> None:
    """Train a classifier, a recommender and a trigger."""
    from refold.commands.recourse import fit_file

    schedule = {"epochs": epochs, "rounds": rounds, "learning_rate": learning_rate}
    choices = {"method": method, "budget": budget, "delta": delta, "seed": seed, "device": device}
    fit_file(table, model, network, pretrained, size, **schedule, **choices)


@recourse_app.command("advise")
@_needs("recourse")
def recourse_advise(
    model: Annotated[Path, typer.Argument(help="A model from refold recourse fit.")],
    table: Annotated[Path, typer.Argument(help="CSV with file and setting.")],
    share: Annotated[float, typer.Option(min=0, max=1, help="The most to retake.")] = 1.0,
) -> None:
    """Print each image's prediction, and whether and how to retake it, as CSV."""
    from refold.commands.recourse import advise_file

    advise_file(model, table, share)


@app.command("data")
@_needs("trials")
def data_sources(
    name: Annotated[str | None, typer.Argument(help="The source to download and check.")] = None,
    data: Data = None,
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download from a copy of a data folder.")
    ] = None,
) -> None:
    """List the data sources, or download and check one."""
    from refold.commands.data import fetch, list_sources

    folder = data.expanduser() if data else None
    if name:
        fetch(name, folder, mirror)
    else:
        list_sources(folder)


# Typer has no repeatable option of two values, so `-p` arrives among the chapters.
@app.command(context_settings={"ignore_unknown_options": True})
@_needs("book")
def book(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CHAPTER ...] [-p NAME VALUE ...]",
            help="The chapters to run (all when left out), and notebook parameters.",
        ),
    ] = None,
    profile: Profile = "standard",
    data: Data = None,
    out: Out = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Compute stored trials again.")] = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
) -> None:
    """Run the notebooks and build the site."""
    from refold.publishing.build import build_book
    from refold.publishing.parameters import split_words
    from refold.trials.settings import settings

    chapters, parameters = split_words(words or [])
    site = build_book(chapters, parameters, settings(profile, data, out, fresh, device, scheduler))
    typer.echo(f"The book is at {site / 'index.html'}")


@app.command()
@_needs("book")
def claims(
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON list.")] = False,
    profile: Profile = "standard",
    data: Data = None,
    out: Out = None,
) -> None:
    """Print each claim's verdict from the stored trials, without running any."""
    from refold.reporting import ledger
    from refold.reporting.claims import as_record, as_text
    from refold.trials.settings import settings

    rows = ledger.verdicts(ledger.stored_studies(settings(profile, data, out)), profile)
    typer.echo(json.dumps([as_record(row) for row in rows], indent=2) if as_json else as_text(rows))


@app.command()
@_needs("book")
def verify(
    data: Data = None,
    count: Annotated[int, typer.Option(min=1, help="Trials for each experiment and data set.")] = 2,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the sample.")] = 0,
    full: Annotated[bool, typer.Option("--full", help="Train to the last epoch.")] = False,
) -> None:
    """Check every recorded trial's file, and run a sample of them again."""
    from refold.trials import verification
    from refold.trials.settings import settings

    findings = verification.verify(settings(data_dir=data), count, seed, full)
    for finding in findings:
        name = f"{finding.path.parent.name}/{finding.path.name}"
        typer.echo(f"{finding.status:8}{name}: {finding.detail}")
    statuses = [finding.status for finding in findings]
    typer.echo(", ".join(f"{statuses.count(s)} {s}" for s in ("ok", "failed", "skipped")))
    if "failed" in statuses or "ok" not in statuses:
        raise typer.Exit(1)


@app.command()
@_needs("book,cluster")
def benchmark(out: Out = None) -> None:
    """Measure every target of speed and memory. Exits with 1 when one is missed."""
    from refold.commands.benchmark import judged

    rows = judged(out)
    for row in rows:
        typer.echo(f"{row.verdict:8}{row.run}: {row.measured} (target: {row.target})")
    if any(row.verdict == "missed" for row in rows):
        raise typer.Exit(1)


@app.command()
@_needs("book")
def record(
    chapters: Chapters = None,
    profile: Profile = "standard",
    data: Data = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
) -> None:
    """For maintainers: run the trials that data/results lacks, and store them there."""
    from refold.trials import recording
    from refold.trials.settings import settings

    results = recording.record_chapters(
        chapters or [], settings(profile, data, device=device, scheduler=scheduler)
    )
    added = sum(result.origin == "computed" for result in results)
    typer.echo(f"Recorded {added} trials; {len(results) - added} were there already.")


@app.command("train-amortized")
@_needs("book")
def train_amortized(
    file: Annotated[Path, typer.Argument(help="Where to write the weights, as JSON.")],
    device: Device = "auto",
) -> None:
    """For maintainers: train the network behind objective="amortized"."""
    from refold.experiments.amortization.training import TrainingConfig, train
    from refold.folding.amortized import WEIGHTS_VERSION
    from refold.trials import provenance
    from refold.trials.settings import settings

    if not file.parent.is_dir():
        raise UserError(f"the folder {file.parent} does not exist")
    config, device = TrainingConfig(), settings(device=device).device
    origin = provenance.origin(device)
    header = {"version": WEIGHTS_VERSION, "config": asdict(config), "provenance": origin}
    file.write_text(json.dumps(header | {"weights": train(config, device)}) + "\n")
