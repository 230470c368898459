"""Totals, means and other summaries, which people add to a loss table and which are no losses."""

import re
from collections.abc import Callable, Collection, Hashable, Sequence

import numpy as np

from refold import messages
from refold.files import UserError
from refold.tables.headings import ignore_or_keep, without_unit
from refold.tables.names import match_names

_STATISTIC = "expected|exp|mean|average|avg|median|weighted|min|minimum|max|maximum|worst|best"
_QUANTITY = "loss|losses|costs?|value|payoffs?|regret|utility|profit|sum|average|mean|total"
_SUMMARY = re.compile(
    rf"({_STATISTIC})( monetary| opportunity| case| total| expected)? ({_QUANTITY})"
    r"|(grand|sub|row|column) ?totals?|total costs?|emv|minimax( regret)?|maximin"
)
# These are also ordinary names, as in "poor, average, good". A summary comes after the rest.
_SUMMARY_IF_LAST = re.compile(rf"{_STATISTIC}|totals?|sum|ev|std|expectation|(worst|best) case")
_SAYS_TOTAL = re.compile(r"total|\bsums?\b", re.IGNORECASE)
_TOTAL_OR_MEAN = re.compile(r"totals?|sum|mean|average", re.IGNORECASE)
_TELLING_WORD = re.compile(rf"{_STATISTIC}|total|sum|emv", re.IGNORECASE)  # a quick first test


def names_a_summary(name: str) -> bool:
    """Tell whether a name, such as "Expected loss", says that its line sums up the others."""
    return bool(_TELLING_WORD.search(name) and _SUMMARY.fullmatch(without_unit(name)))


def summary_error(name: str) -> UserError:
    return UserError(f"{name!r:.60} is named like a summary of the others. {ignore_or_keep(name)}")


def refuse_summaries(
    lines: np.ndarray, names: Sequence[Hashable], noun: str, is_kept: Callable[[Hashable], bool]
) -> None:
    """Refuse a line whose name says that it is a summary.

    Costs often add up by chance, so a name that merely contains "total" is refused only if its
    numbers are a sum too.
    """
    texts = list(map(str, names))
    if totals := [k for k, name in enumerate(texts) if _SAYS_TOTAL.search(name)]:
        is_sum = np.logical_or(*_sums(lines))
        for name in (texts[k] for k in totals if is_sum[k] and not is_kept(names[k])):
            raise UserError(f"{name!r:.60} adds up the other {noun}s. {ignore_or_keep(name)}")
    summaries = list(filter(names_a_summary, texts))
    if len(texts) > 2 and _SUMMARY_IF_LAST.fullmatch(without_unit(texts[-1])):
        summaries.append(texts[-1])
    for name in summaries:
        if not is_kept(name):
            raise summary_error(name)


def warn_of_sums(lines: np.ndarray, names: Sequence[Hashable], keep: Collection[str]) -> None:
    """Warn of the first line that sums all the others, or is named like a total or a mean."""
    if len(names) < 3:
        return
    sums_the_rest, kept = _sums(lines)[0], match_names(keep, names)
    for k, name in enumerate(map(str, names)):
        if (sums_the_rest[k] or _TOTAL_OR_MEAN.fullmatch(name)) and k not in kept:
            messages.warn(
                f"{name!r:.60} may be a total or a mean, and was kept. {ignore_or_keep(name)}"
            )
            return


def _sums(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each line sums all the others, and whether it sums those before it."""
    with np.errstate(all="ignore"):  # Losses too large to add up are refused when they are used.
        spans = (lines.sum(axis=0) - lines, lines.cumsum(axis=0) - lines)
        the_rest, those_before = (np.isclose(lines, x, 0.05, 0).all(axis=1) for x in spans)
    terms = lines.any(axis=1)  # A line of zeros adds nothing, and a copy of one line is no sum.
    return the_rest & terms & (terms.sum() > 2), those_before & terms & (terms.cumsum() > 2)
