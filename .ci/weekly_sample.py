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


def to_download(trials: list[Trial]) -> list[str]:
    return sources.missing({name for trial in trials for name in trial.config.sources()}, None)


def is_exact(trial: Trial) -> bool:
    return not any(sources.manifest()[name].lossy for name in trial.config.sources())


def can_be_compared(chapter: Chapter, part: str) -> bool:
    """Timings are never judged. Where the record's copy of the data is lossy, only the claims are
    compared, so the part must bear on one."""
    trials = chapter.plan[part]
    if any(trial.experiment.timed for trial in trials):
        return False
    if not all(sources.manifest()[name].downloads for name in to_download(trials)):
        return False
    if all(map(is_exact, trials)):
        return True
    rest = replace(chapter, plan={name: x for name, x in chapter.plan.items() if name != part})
    return len(rest.verdicts) < len(chapter.verdicts)


def seconds_of_first_seed(chapter: Chapter, part: str) -> float:
    first = min(trial.seed for trial in chapter.plan[part])
    trials = [trial for trial in chapter.plan[part] if trial.seed == first]
    return sum(chapter.results[trial].provenance["seconds"] for trial in trials)


def sample(chapter: Chapter, week: int | None) -> dict[str, object]:
    """Return the options that choose the trials, and the sources to download: those of the chosen
    part, and all with which the chapter's other trials can be verified exactly."""
    parts = [part for part in chapter.plan if can_be_compared(chapter, part)]
    if week is None:
        turn, part = 0, min(parts, key=lambda part: seconds_of_first_seed(chapter, part))
    else:
        turn, part = week // len(parts), parts[week % len(parts)]
    seeds = sorted({trial.seed for trial in chapter.plan[part]})
    options = f"--part {part} --seed {seeds[turn % len(seeds)]}"
    needed = [*filter(is_exact, trials_of(chapter.plan)), *chapter.plan[part]]
    if week is None and seconds_of_first_seed(chapter, part) > LONGEST_REHEARSAL:
        options = f"--profile quick --part {next(iter(chapter.study.plan('quick')))} --seed 0"
    return {
        "trials": options,
        "sources": " ".join(sorted(to_download(needed))),
        "count": 1 if week is None else 2,
        "week": week or 0,
    }


if __name__ == "__main__":
    os.environ.pop(
        "REFOLD_DATA", None
    )  # the choice follows the record, whatever has been downloaded
    stored = Chapter.stored(catalog.study(sys.argv[1]), settings())
    week = None if sys.argv[2] == "rehearsal" else int(sys.argv[2])
    for name, value in sample(stored, week).items():
        print(f"{name}={value}")
