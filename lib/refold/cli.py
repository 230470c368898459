"""The `refold` command. Each command imports what it needs, so that the others start quickly."""

import json
from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from refold.project import UserError, require_checkout

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)

Chapters = Annotated[list[str] | None, typer.Argument(help="Chapters; all when left out.")]
Profile = Annotated[str, typer.Option(help="quick, standard or paper.")]
Data = Annotated[Path | None, typer.Option(help="The data folder.", envvar="REFOLD_DATA")]
Out = Annotated[Path | None, typer.Option(help="The output folder; _build in the checkout.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]


def _command(function: Callable[..., None]) -> Callable[..., None]:
    """Register a command whose user errors end in a message and exit status 1."""

    @wraps(function)
    def guarded(*arguments: Any, **options: Any) -> None:
        try:
            require_checkout()
            function(*arguments, **options)
        except ModuleNotFoundError as error:
            typer.echo(f"Error: {error}; in the checkout, run: pip install -e '.[book]'", err=True)
            raise typer.Exit(1) from None
        except (UserError, OSError) as error:
            typer.echo(f"Error: {error}", err=True)
            raise typer.Exit(1) from None

    return guarded


# Typer has no repeatable option of two values, so `-p` arrives among the chapters.
@app.command(context_settings={"ignore_unknown_options": True})
@_command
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
) -> None:
    """Run the notebooks and build the site."""
    from refold.publishing.build import build_book
    from refold.publishing.parameters import split_words
    from refold.trials.settings import settings

    chapters, parameters = split_words(words or [])
    site = build_book(chapters, parameters, settings(profile, data, out, fresh, device))
    typer.echo(f"The book is at {site / 'index.html'}")


@app.command()
@_command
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
@_command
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
@_command
def benchmark(out: Out = None) -> None:
    """Time the objectives and the active-learning loop. Exits with 1 when a target is missed."""
    from refold.experiments.catalog import PLANS
    from refold.reporting.active_learning.tables import judged_throughput
    from refold.reporting.speed import judged_targets
    from refold.trials.runner import run_plan
    from refold.trials.settings import settings

    timed = {"folding": PLANS["speed"]("standard")["targets"]}
    timed["loop"] = PLANS["active_learning"]("standard")["throughput"]
    study = run_plan(timed, settings(out_dir=out, fresh=True))
    rows = [*judged_targets(study["folding"]), judged_throughput(study["loop"])]
    for row in rows:
        typer.echo(f"{row.verdict:8}{row.run}: {row.measured} (target: {row.target})")
    if any(row.verdict != "met" for row in rows):
        raise typer.Exit(1)


@app.command()
@_command
def record(
    chapters: Chapters = None,
    profile: Profile = "standard",
    data: Data = None,
    device: Device = "auto",
) -> None:
    """For maintainers: run the trials that data/results lacks, and store them there."""
    from refold.trials import recording
    from refold.trials.settings import settings

    results = recording.record_chapters(chapters or [], settings(profile, data, device=device))
    added = sum(result.origin == "computed" for result in results)
    typer.echo(f"Recorded {added} trials; {len(results) - added} were there already.")


@app.command("train-amortized")
@_command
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
    origin = provenance.code_state() | provenance.environment(device)
    header = {"version": WEIGHTS_VERSION, "config": asdict(config), "provenance": origin}
    file.write_text(json.dumps(header | {"weights": train(config, device)}) + "\n")
