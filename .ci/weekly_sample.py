"""Choose what a scheduled run reruns of a chapter: one part and one seed, in turn by week.

Usage: weekly_sample.py CHAPTER WEEK. It prints lines of NAME=VALUE, for `.ci/weekly` and for a
workflow's outputs. If WEEK is "rehearsal", it chooses the quickest part.
"""

import os
import sys
from dataclasses import replace

from refold.datasets import sources
from refold.reporting.ledger import Chapter
from refold.studies import catalog
from refold.trials.settings import settings
from refold.trials.trial import Trial, trials_of

LONGEST_REHEARSAL = 60  # recorded seconds
REHEARSED_WEEK = 7  # it seeds the verification, and draws a trial whose meshes are quick to render


def to_download(trials: list[Trial]) -> list[str]:
    return sources.missing({name for trial in trials for name in trial.config.sources()}, None)


def is_exact(trial: Trial) -> bool:
    return not any(sources.manifest()[name].lossy for name in trial.config.sources())


def one_seed_is_enough(chapter: Chapter, part: str) -> bool:
    """Return whether each trial can be compared by itself. If not, only whole claims can."""
    return all(
        is_exact(trial)
        and (not trial.experiment.trains or "prefix" in chapter.results[trial].metrics)
        for trial in chapter.plan[part]
    )


def can_be_compared(chapter: Chapter, part: str) -> bool:
    """Timings are never judged. A part that only claims can judge must decide one by itself."""
    trials = chapter.plan[part]
    if any(trial.experiment.timed for trial in trials):
        return False
    if not all(sources.manifest()[name].downloads for name in to_download(trials)):
        return False
    if one_seed_is_enough(chapter, part):
        return True
    return bool(replace(chapter, plan={part: trials}).verdicts)


def seconds_of_sample(chapter: Chapter, part: str) -> float:
    first = min(trial.seed for trial in chapter.plan[part])
    trials = chapter.plan[part]
    if one_seed_is_enough(chapter, part):
        trials = [trial for trial in trials if trial.seed == first]
    return sum(chapter.results[trial].provenance["seconds"] for trial in trials)


def chosen_trials(chapter: Chapter, week: int | None) -> tuple[str, list[Trial]]:
    """Return the options that choose this week's trials, and the trials of their parts."""
    parts = [part for part in chapter.plan if can_be_compared(chapter, part)]
    if not parts:  # its claims each need several parts
        return "--profile " + ("quick" if week is None else "standard"), trials_of(chapter.plan)
    if week is None:
        turn, part = 0, min(parts, key=lambda part: seconds_of_sample(chapter, part))
    else:
        turn, part = week // len(parts), parts[week % len(parts)]
    seeds = sorted({trial.seed for trial in chapter.plan[part]})
    options = f"--part {part}"
    if week is None and seconds_of_sample(chapter, part) > LONGEST_REHEARSAL:
        options = f"--profile quick --part {next(iter(chapter.study.plan('quick')))}"
    if one_seed_is_enough(chapter, part):
        options += f" --seed {seeds[turn % len(seeds)]}"
    return options, chapter.plan[part]


def sample(chapter: Chapter, week: int | None) -> dict[str, object]:
    """Return the options that choose the trials, and the sources to download: those of the chosen
    part, and all with which the chapter's other trials can be verified exactly."""
    options, trials = chosen_trials(chapter, week)
    needed = [*filter(is_exact, trials_of(chapter.plan)), *trials]
    return {
        "trials": options,
        "sources": " ".join(sorted(to_download(needed))),
        "count": 1 if week is None else 2,
        "week": REHEARSED_WEEK if week is None else week,
    }


if __name__ == "__main__":
    os.environ.pop(
        "REFOLD_DATA", None
    )  # the choice follows the record, whatever has been downloaded
    stored = Chapter.stored(catalog.study(sys.argv[1]), settings())
    week = None if sys.argv[2] == "rehearsal" else int(sys.argv[2])
    for name, value in sample(stored, week).items():
        print(f"{name}={value}")
