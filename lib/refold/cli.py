"""The `refold` command. Only the subcommand that is run is imported, so the rest cost nothing."""

import time
from importlib import import_module
from typing import Any

import typer

from refold.commands.options import STYLE, needs

# Each command's module in `refold.commands`, the extra that it needs, and its line in `--help`.
COMMANDS = {
    "fold": ("fold", "plot", "Fold a loss table into sets of outcomes."),
    "recourse": ("recourse", "recourse", "Ask for retakes of your own photos."),
    "data": ("data", "data", "List the data sources, or download one."),
    "book": ("book", "book", "Run the notebooks and build the site."),
    "run": ("run", "trials", "Run a chapter's trials, with no notebook."),
    "compare": ("compare", "trials", "Set a rerun, or changed parameters, beside the record."),
    "check-gpu": ("check_gpu", "trials", "Test a GPU against the CPU."),
    "claims": ("claims", "results", "Print each claim's verdict."),
    "verify": ("verify", "book", "Check the recorded results."),
    "benchmark": ("benchmark", "book,cluster", "Measure the targets of speed and memory."),
    "record": ("record", "book", "For maintainers: record trials."),
    "import": ("import_trials", "trials", "Add trials from another machine to the record."),
    "train-amortized": ("train_amortized", "book", "For maintainers: train the amortized network."),
}
# Typer has no repeatable option of two values, so `-p NAME VALUE` arrives among the chapters.
_TAKE_PARAMETERS = ("book", "run", "compare")


class _LazyGroup(typer.core.TyperGroup):
    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        ctx.meta["started"] = time.time()  # `--minutes` counts the imports, which take seconds
        name, _, rest = super().resolve_command(ctx, args)
        return name, typer.main.get_command(_loaded(str(name))), rest


def _loaded(name: str) -> typer.Typer:
    module, extra, _ = COMMANDS[name]
    with needs(extra):
        command = import_module(f"refold.commands.{module}").command
    if isinstance(command, typer.Typer):  # it has subcommands
        return command
    single = typer.Typer(add_completion=False)
    parsing = {"ignore_unknown_options": name in _TAKE_PARAMETERS}
    single.command(name, context_settings=parsing)(needs(extra)(command))
    return single


app = typer.Typer(
    cls=_LazyGroup, help="Fold outcomes, ask for retakes, and build the book.", **STYLE
)
for _name, (*_, _summary) in COMMANDS.items():
    app.command(_name, help=_summary)(lambda: None)  # a placeholder, for `--help`
