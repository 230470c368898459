"""Markdown that a notebook shows: sentences and numbers."""

import math
import re
from collections.abc import Iterable, Sequence

import pandas as pd

from refold.reporting.statistics import Interval

_PROFILE = "[profile](../book/guide/running.md#profiles)"
DEMONSTRATION = (
    "The `quick` profile runs tiny trials on toy data. Its numbers and verdicts show that the "
    "code runs, and say nothing about the paper."
)


class Text(str):
    """A string that Jupyter renders as Markdown, with the trials and numbers behind it."""

    trials: list[str]  # the keys of the trials
    numbers: list[pd.DataFrame]  # each of its tables, before formatting

    def __new__(
        cls, text: str, trials: Iterable[str] = (), numbers: Iterable[pd.DataFrame] = ()
    ) -> "Text":
        made = super().__new__(cls, text)
        made.trials, made.numbers = list(trials), list(numbers)
        return made

    def _repr_markdown_(self) -> str:
        return str(self)


def paragraphs(*parts: str) -> Text:
    texts = [part for part in parts if isinstance(part, Text)]
    return Text(
        "\n\n".join(part for part in parts if part),
        (key for text in texts for key in text.trials),
        (numbers for text in texts for numbers in text.numbers),
    )


def listed(names: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def code(text: str) -> str:
    """Return a Markdown code span that shows any text, such as a user's, on one line as it is."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{' '.join(text.splitlines())}{padding}{fence}"


def number(value: float, digits: int = 3) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{round(value, digits) + 0.0:,.{digits}f}".replace("-", "−")


def span(measured: Interval | None, digits: int = 3) -> str:
    """Format an interval as its mean followed by its ends in brackets, or None as a dash."""
    if measured is None:
        return "–"
    mean, low, high = (number(x, digits) for x in (measured.mean, measured.low, measured.high))
    return f"{mean}\u00a0[{low},\u00a0{high}]"


def percent(share: Interval) -> str:
    return span(share.as_percent(), 1)


def duration(seconds: float) -> str:
    for unit, size in (("h", 3600), ("min", 60), ("s", 1), ("ms", 1e-3)):
        if seconds >= size:
            return f"{seconds / size:.3g}\u00a0{unit}"
    return f"{seconds * 1e6:.3g}\u00a0µs"


def banner(profile: str, scale: str = "") -> Text:
    """Return the note at the top of a page that says at what scale its results were run."""
    if profile == "quick":
        return Text(f"> **Demonstration.** {DEMONSTRATION}")
    return Text(f"> **Scale of these results** (`{profile}` {_PROFILE}). {scale}")
