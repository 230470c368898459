"""`refold compare`: each claim under your parameters, or after a rerun, beside the default."""

import json
import math
from dataclasses import replace
from typing import Annotated, Any

import typer

from refold.commands import options
from refold.commands.output import print_text
from refold.commands.run import run_plans, selected, with_time_limit
from refold.files import UserError
from refold.messages import say
from refold.reporting import own_method
from refold.reporting.ledger import Chapter
from refold.reporting.side_by_side import SideBySide
from refold.studies import catalog
from refold.trials import baselines, parameters
from refold.trials.own_code import runs_own_code
from refold.trials.runner import (
    Results,
    announce,
    mark_pending,
    pending,
    reusable,
    run_trials,
    stored,
)
from refold.trials.settings import Settings, settings
from refold.trials.study import Study
from refold.trials.trial import Plan, Trial, trials_of

_PLAIN_SIGNS = str.maketrans({"−": "-", "–": "-", "\u00a0": " ", "∞": "inf", "|": r"\|"})


def command(
    context: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="CHAPTER [-p NAME VALUE ...]")],
    minutes: options.Minutes = math.inf,
    parts: options.Parts = None,
    seeds: options.Seeds = None,
    profile: options.Profile = "standard",
    data: options.Data = None,
    out: options.Out = None,
    fresh: options.Fresh = False,
    device: options.Device = "auto",
    scheduler: options.Scheduler = None,
    as_json: options.Json = False,
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 unless every trial ran and agrees.")
    ] = False,
) -> None:
    """Print each claim under the default parameters and under yours, with the paired difference.

    With --fresh and no parameter, compare a rerun with the record. With a method of your own,
    first print its difference from each baseline.
    """
    run = with_time_limit(settings(profile, data, out, fresh, device, scheduler), context, minutes)
    chapters, given = parameters.split_words(words)
    if len(chapters) != 1:
        raise UserError(f"name one chapter, from {', '.join(catalog.names())}")
    study = catalog.study(chapters[0])
    values = parameters.assign(given, [study])[study.name]
    if narrowed := study.narrowed_fields(values):
        raise UserError(
            f"the claims of {study.name} need all values of {narrowed[0]}; use refold run for one"
        )
    compared = _compared(study, values, parts or [], seeds or [], run, check)
    if warning := compared.yours.divergence():
        say(warning)
    if as_json:
        asked = {"chapter": study.name, "profile": run.profile, "parameters": values}
        print_text(json.dumps(asked | compared.as_record(), indent=2))
    else:
        print_text(_as_markdown(compared, given))
    _advise(compared, run)
    if check and not compared.agrees:
        raise typer.Exit(1)


def _compared(
    study: Study,
    values: dict[str, Any],
    parts: list[str],
    seeds: list[int],
    run: Settings,
    check: bool,
) -> SideBySide:
    """Run the trials that `parts` and `seeds` choose, and set them beside the default ones."""
    default_plan, plan = study.plan(run.profile), study.plan(run.profile, values)
    chosen = selected({study.name: plan}, parts, seeds)[study.name]
    requested, is_rerun = trials_of(chosen), plan == default_plan
    counterparts = trials_of({part: default_plan.get(part, []) for part in chosen})
    counterparts = [trial for trial in counterparts if not seeds or trial.seed in seeds]
    unchanged = set(requested).intersection(trials_of(default_plan))
    repeated = [t for t in requested if t in unchanged] if is_rerun or run.fresh or check else []

    default = {} if is_rerun else stored(trials_of(default_plan), run)
    needed = [trial for trial in counterparts if trial not in default and trial not in unchanged]
    computed, held_to, ran = _run(study, chosen, needed, repeated, run)
    reruns = {t: ran[t] for t in held_to if t in ran and baselines.is_rerun(ran[t], held_to[t])}
    required = repeated if is_rerun or run.fresh else []
    missing = {t for t in requested if t not in ran} | {t for t in required if t not in reruns}

    if is_rerun:  # nothing but your own reruns counts as yours
        default, yours = held_to, reruns
    else:  # a trial that the parameters leave as it is serves both sides
        others = [trial for trial in trials_of(plan) if trial not in missing and trial not in ran]
        yours = stored(others, run) | ran
        shared = {trial: yours[trial] for trial in trials_of(default_plan) if trial in yours}
        default |= computed | shared | {trial: held_to[trial] for trial in reruns}
        left_out = [p for p in plan if p not in chosen and not yours.keys() >= {*plan[p]}]
        default_plan = {part: ts for part, ts in default_plan.items() if part not in left_out}
    return SideBySide(
        Chapter(study, run.profile, default_plan, default),
        Chapter(study, run.profile, plan, yours),
        n_requested=len(requested) + len(needed),
        n_missing=len(missing) + len(needed) - len(computed),
    )


def _run(
    study: Study, chosen: Plan, defaults: list[Trial], repeated: list[Trial], run: Settings
) -> tuple[Results, Results, Results]:
    """Return the results of `defaults`, the baselines of `repeated`, and the results of `chosen`.

    Whatever is missing of the three is counted first, and then run in that order.
    """
    requested, held_to = trials_of(chosen), baselines.find(repeated, run)
    due = repeated if run.fresh else pending(repeated, run)
    earlier = stored([trial for trial in due if trial not in held_to], run)
    first_runs = [trial for trial in due if trial not in held_to and trial not in earlier]
    at_hand = reusable(requested, run)
    to_run = defaults + first_runs + [trial for trial in requested if trial not in at_hand]
    progress = announce(to_run, run) if to_run else None

    if run.fresh:  # from now on, so that the command can be resumed from any point
        mark_pending(requested, run)
    computed = run_trials(defaults, replace(run, fresh=False), progress=progress)
    held_to |= baselines.keep(earlier, run) | baselines.compute(first_runs, run, progress)
    if progress and progress.done:
        n_done, n_due = len(computed) + len(held_to.keys() & first_runs), len(defaults + first_runs)
        say(f"{n_done} of {n_due} trials to compare with are done. Yours come next.")
    if not held_to.keys() >= {*first_runs}:  # the time is up, and a rerun needs its baseline first
        run = replace(run, deadline=0)
    return computed, held_to, run_plans([study], {study.name: chosen}, run, progress)


def _advise(compared: SideBySide, run: Settings) -> None:
    """Say what to do next, where the comparison leaves that unclear."""
    if pending(trials_of(compared.yours.plan), run):
        return  # the run has said how to resume it
    if not compared.new_trials:
        say("You have no trial beside the default ones. Add -p NAME VALUE, or --fresh for a rerun.")
    elif compared.incomplete and compared.reruns and not run.fresh:
        say("Add --fresh to compute every trial again.")
    elif any(map(runs_own_code, compared.new_trials)) and not compared.own_method:
        say("Your method is compared with the baselines once a part has all its seeds.")
    origins = {baseline.origin for baseline, _ in compared.reruns.values()}
    if compared.agrees is False and origins - {"recorded"}:
        say(
            f"Your first run is the baseline where nothing is recorded. To accept this rerun in "
            f"its place, delete {baselines.folder(run)}."
        )


def _as_markdown(compared: SideBySide, given: dict[str, str]) -> str:
    """Return the comparison as Markdown, with a reader's own method first."""
    is_recorded = all(result.origin == "recorded" for result in compared.default.results.values())
    default = "Default" if given else "Recorded" if is_recorded else "Earlier"
    change = ", ".join(f"{name} {value}" for name, value in given.items()) or "a rerun"
    paragraphs = [f"### {compared.yours.study.name}, profile {compared.yours.profile}: {change}"]
    if differences := compared.own_method:
        paragraphs += [_padded(own_method.cells(differences)), own_method.summary(differences)]
    paragraphs += [
        _padded(compared.cells(default)) if compared.rows else "",
        compared.conclusion(),
        "\n".join(f"- {line}" for line in compared.incomplete + compared.unreproduced[:10]),
    ]
    return "\n\n".join(filter(None, paragraphs))


def _padded(cells: list[list[str]]) -> str:
    """Return a Markdown table with even columns and plain signs, which reads in a terminal too."""
    cells = [[cell.translate(_PLAIN_SIGNS) for cell in line] for line in cells]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)
