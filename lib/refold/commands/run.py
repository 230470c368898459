"""`refold run`: run a chapter's trials, the most important first, and print their result."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

import pandas as pd
import typer

from refold.commands.options import (
    Data,
    Device,
    Fresh,
    Minutes,
    Out,
    Parts,
    Profile,
    Scheduler,
    Seeds,
    Words,
)
from refold.commands.output import print_text
from refold.files import UserError
from refold.messages import say
from refold.reporting.frames import COLUMNS, tidy
from refold.reporting.ledger import Chapter
from refold.reporting.verdict_tables import as_text
from refold.studies import catalog
from refold.trials import parameters
from refold.trials.estimate import Progress
from refold.trials.runner import Results, checkpoint_path, identity_to_run, pending, run_trials
from refold.trials.settings import Settings, settings
from refold.trials.study import Study
from refold.trials.trial import Plan, Trial, trials_of

_SECONDS_TO_START_AND_EXIT = 5


def command(
    context: typer.Context,
    words: Words = None,
    minutes: Minutes = math.inf,
    parts: Parts = None,
    seeds: Seeds = None,
    profile: Profile = "standard",
    data: Data = None,
    out: Out = None,
    fresh: Fresh = False,
    device: Device = "auto",
    scheduler: Scheduler = None,
) -> None:
    """Run the trials that are not stored yet, and print the verdicts."""
    run = with_time_limit(settings(profile, data, out, fresh, device, scheduler), context, minutes)
    chapters, given = parameters.split_words(words or [])
    studies = catalog.chosen(chapters)
    values = parameters.assign(given, studies)
    plans = {study.name: study.plan(run.profile, values[study.name]) for study in studies}
    plans = selected(plans, parts or [], seeds or [])
    results = run_plans(studies, plans, run)
    if time.time() > run.deadline:  # a report takes seconds
        return
    for study in studies:
        # A verdict needs every seed, and every value of a field that the chapter compares.
        can_judge = not seeds and not study.narrowed_fields(values[study.name])
        _print_result(study, plans[study.name], results, run, can_judge)


def with_time_limit(run: Settings, context: typer.Context, minutes: float) -> Settings:
    """Return the settings of a command that can be stopped after `minutes`, and be resumed.

    The trials stop a little earlier, so that the whole command ends in time.
    """
    if not minutes > 0:
        raise UserError(f"--minutes must be above 0, not {minutes:g}")
    deadline = context.meta["started"] + 60 * minutes - _SECONDS_TO_START_AND_EXIT
    return replace(run, deadline=deadline, resume_fresh=True)


def run_plans(
    studies: Sequence[Study],
    plans: dict[str, Plan],
    run: Settings,
    progress: Progress | None = None,
) -> Results:
    """Run the plans' trials that are missing, say what is done and left, and return the results."""
    trials = in_order_of_worth(studies, plans)
    if not run.fresh and (count := len(pending(trials, run))):
        say(f"Resuming a --fresh run, which left {count} of these trials to compute again.")
    chapters = {name: trials_of(plan) for name, plan in plans.items()}
    results = run_trials(trials, run, chapters, progress)
    new = sum(result.origin == "computed" for result in results.values())
    say(f"{len(results)} of {len(trials)} trials are done; {new} are new, in {run.results_dir}.")
    if left := [trial for trial in trials if trial not in results]:
        _say_what_is_left(left, plans, run)
    return results


def selected(plans: dict[str, Plan], parts: list[str], seeds: list[int]) -> dict[str, Plan]:
    """Return each chapter's plan, cut down to those parts and seeds. An empty list keeps all."""
    known = dict.fromkeys(part for plan in plans.values() for part in plan if plan[part])
    if unknown := [part for part in parts if part not in known]:
        raise UserError(f"there is no part {unknown[0]!r}; choose from {', '.join(known)}")
    kept = {
        name: {
            part: [trial for trial in trials if not seeds or trial.seed in seeds]
            for part, trials in plan.items()
            if not parts or part in parts
        }
        for name, plan in plans.items()
    }
    planned = {trial.seed for plan in kept.values() for trial in trials_of(plan)}
    if unplanned := sorted(set(seeds) - planned):
        seed = unplanned[0]
        raise UserError(f"no trial has the seed {seed}; add it with -p seeds {seed + 1}")
    return kept


def in_order_of_worth(studies: Sequence[Study], plans: dict[str, Plan]) -> list[Trial]:
    """Return the trials, headline claims first and then by seed, so that pairs finish early."""
    ranked = [
        (not study.is_headline(part, trial.config), trial.seed, trial)
        for study in studies
        for part, trials in plans[study.name].items()
        for trial in trials
    ]
    return list(dict.fromkeys(trial for *_, trial in sorted(ranked, key=lambda row: row[:2])))


def _say_what_is_left(left: list[Trial], plans: dict[str, Plan], run: Settings) -> None:
    say(f"The time is up. Left: {Progress(left, run).described()}.")
    for name, plan in plans.items():
        for part, trials in plan.items():
            if count := len(set(trials).intersection(left)):
                say(f"  {name}, part {part}: {count} of {len(trials)}")
    paused = sum(checkpoint_path(identity_to_run(t, run), run).exists() for t in left)
    again = "Run it again without --fresh" if run.fresh else "Run the same command again"
    say(f"{again} to resume: {paused} will go on from a checkpoint, and the rest start anew.")


def _print_result(
    study: Study, plan: Plan, results: Results, run: Settings, can_judge: bool
) -> None:
    """Print the verdicts or, if these trials decide no claim, their mean metrics."""
    done = {trial: results[trial] for trial in trials_of(plan) if trial in results}
    if not done:
        return
    chapter = Chapter(study, run.profile, plan, done)
    if warning := chapter.divergence():
        say(warning)
    # A report needs Matplotlib, which a node that only runs trials may lack.
    if can_judge and find_spec("matplotlib") and chapter.verdicts:
        print_text(as_text(chapter.verdicts))
    else:
        print_text(f"{study.name}: {_mean_metrics(tidy(plan, done))}")


def _mean_metrics(frame: pd.DataFrame) -> str:
    rows = frame[frame["value"].notna() & ~frame["metric"].str.startswith(("prefix", "timings."))]
    rows = rows if len(rows) else frame
    varied = [name for name in frame.columns[len(COLUMNS) :] if rows[name].nunique() > 1]
    groups = rows.groupby(["part", "method", *varied, "metric"], sort=False, dropna=False)
    table = groups["value"].mean().reset_index().to_string(index=False, max_rows=40, na_rep="")
    return f"means over seeds and positions; refold.results has every number.\n{table}"
