"""Markdown that a notebook shows: numbers, tables, and where results came from."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from refold.reporting.statistics import Interval
from refold.trials.store import Result

_ORIGINS = {
    "recorded": "recorded in the repository",
    "computed": "just computed",
    "resumed": "computed by an earlier run of yours",
}


class Text(str):
    """A string that Jupyter renders as Markdown."""

    def _repr_markdown_(self) -> str:
        return str(self)


def paragraphs(*parts: str) -> Text:
    return Text("\n\n".join(part for part in parts if part))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Text:
    lines = [header, ["---"] * len(header), *rows]
    cells = [[str(cell).replace("|", r"\|") for cell in line] for line in lines]
    return Text("\n".join(f"| {' | '.join(line)} |" for line in cells))


def number(value: float, digits: int = 3) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def span(measured: Interval | None, digits: int = 3) -> str:
    """The mean, then its interval in brackets."""
    if measured is None:
        return "–"
    mean, low, high = (number(x, digits) for x in (measured.mean, measured.low, measured.high))
    return f"{mean}\u00a0[{low},\u00a0{high}]"


def percent(share: Interval) -> str:
    mean, low, high = (100 * min(max(x, 0), 1) for x in (share.mean, share.low, share.high))
    return span(Interval(mean, low, high, share.seeds), 1)


def points(difference: Interval) -> str:
    """A difference of shares, in percentage points."""
    mean, low, high = (100 * x for x in (difference.mean, difference.low, difference.high))
    return span(Interval(mean, low, high, difference.seeds), 1)


def duration(seconds: float) -> str:
    for unit, size in (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g}\u00a0{unit}"
    return f"{seconds * 1e6:.3g}\u00a0µs"


def banner(profile: str, scale: str = "") -> Text:
    """The first thing on a page: what scale its results speak for."""
    if profile == "quick":
        return Text(
            "> **Demonstration.** The `quick` profile runs tiny trials on toy data. Its "
            "numbers and verdicts show that the code runs, and say nothing about the paper."
        )
    return Text(f"> **Profile `{profile}`.** {scale}")


def provenance(results: list[Result]) -> Text:
    results = list({result.identity.path(Path()): result for result in results}.values())
    if not results:
        return Text("*No trial is stored.*")
    origins = Counter(result.origin for result in results)
    made = [result.provenance for result in results]
    commits = dict.fromkeys(
        f"`{p['commit'][:8]}`" + ("" if p["clean"] else " with local changes")
        if p["commit"]
        else "unknown"
        for p in made
    )
    machines = dict.fromkeys(p["hardware"].get("gpu", p["hardware"]["cpu"]) for p in made)
    trials_by_seed = Counter(result.identity.seed for result in results)
    evenly_seeded = len(set(trials_by_seed.values())) == 1
    return Text(
        f"*Trials: {', '.join(f'{n} {_ORIGINS[origin]}' for origin, n in origins.items())}. "
        f"Seeds: {'' if evenly_seeded else 'up to '}{len(trials_by_seed)}. "
        f"Commit: {', '.join(commits)}. "
        f"Compute: {duration(sum(p['seconds'] for p in made))} on {', '.join(machines)}.*"
    )
