"""Verdicts as tables and sentences."""

from collections.abc import Iterable
from itertools import groupby

import pandas as pd

from refold.reporting.frames import trial_keys
from refold.reporting.links import verdict_address
from refold.reporting.tables import markdown_table
from refold.reporting.text import Text, paragraphs, span
from refold.reporting.verdicts import Verdict, as_record

_REASONS = {
    "opposite": "the opposite was found",
    "short": "short of the stated size",
    "negligible": "no practical difference",
    "too_wide": "the interval allows either answer",
    "no_signal": "this set-up could not show it",
}
_SIZES = {
    "as_reported": "within our interval",
    "smaller": "ours is smaller",
    "larger": "ours is larger",
    None: "another scale",
}


def badge(row: Verdict) -> str:
    """Return the verdict as a badge that links to its evidence."""
    word = f'<span class="verdict {row.verdict}">{row.verdict.replace("_", " ")}</span>'
    return f"[{word}]({verdict_address(row)})"


def verdict_table(rows: list[Verdict], *sources: pd.DataFrame) -> Text:
    """Return a table of verdicts, the authors' claims first. Each claim states its test once."""
    rows = sorted(rows, key=lambda row: row.whose != "authors")
    cells = [
        [
            _claim(row) + (f"<br><small>{row.claim.test}</small>" if position == 0 else ""),
            row.data or "–",
            verdict_with_reason(row),
            f"{our_figure(row)} {row.claim.unit}" if row.measured else "–",
            needed_value(row),
            "no number" if row.reported is None else f"{papers_figure(row)} ({_SIZES[row.size]})",
        ]
        for _, of_claim in groupby(rows, key=lambda row: (row.whose, row.claim.id))
        for position, row in enumerate(of_claim)
    ]
    header = ["Claim", "Data", "Verdict", "We measured", "The claim needs", "The paper has"]
    return _with_origin(markdown_table(header, cells), rows, sources)


def answer_table(rows: list[Verdict], *sources: pd.DataFrame) -> Text:
    """Return a table for one claim, with the paper's figure, ours, and the verdict in words."""
    claim = rows[0].claim
    scale = "" if claim.same_scale else " (on its own scale)"
    header = ["Set-up", f"The paper{scale}", f"Ours ({claim.unit})", "Verdict"]
    cells = [
        [row.data or "–", papers_figure(row), our_figure(row), verdict_with_reason(row)]
        for row in rows
    ]
    return _with_origin(markdown_table(header, cells), rows, sources)


def _with_origin(table: str, rows: list[Verdict], sources: Iterable[pd.DataFrame]) -> Text:
    return Text(
        paragraphs(table, holm_note(rows)),
        (key for source in sources for key in trial_keys(source)),
        [pd.DataFrame(map(as_record, rows))],
    )


def holm_note(rows: Iterable[Verdict]) -> str:
    """Return the footnote that explains the dagger, or "" if no row has one."""
    note = (
        "† This verdict could be due to chance. Testing one claim in several set-ups makes a false "
        "result more likely, and it is not significant once Holm's correction allows for that."
    )
    return f"<small>{note}</small>" if any(row.survives_holm is False for row in rows) else ""


def _claim(row: Verdict) -> str:
    ours = "**our claim**" if row.claim.whose == "refold" else "**our control**"
    origin = f"the paper's {row.claim.where}" if row.whose == "authors" else ours
    return f"{row.claim.statement} ({origin}{', post hoc' * row.claim.post_hoc})"


def reason_in_words(row: Verdict) -> str:
    if row.rules_out_papers_effect:
        is_about_any_effect = row.claim.threshold == 0
        return "no effect of the paper's size" if is_about_any_effect else "not the paper's number"
    if row.reason == "negligible" and row.claim.negligible:
        return f"{_REASONS[row.reason]}: within ±{_in_its_unit(row, row.claim.negligible)}"
    if row.verdict == "holds" and row.size in ("smaller", "larger"):
        return f"{row.size} than the paper's"
    return _REASONS[row.reason] if row.reason else ""


def verdict_with_reason(row: Verdict) -> str:
    dagger, reason = "†" if row.survives_holm is False else "", reason_in_words(row)
    return badge(row) + dagger + (f"<br><small>{reason}</small>" if reason else "")


def our_figure(row: Verdict) -> str:
    """Format our estimate with its interval, in the claim's unit."""
    if row.measured and row.claim.display_factor == 100:
        return span(row.measured.as_points(), deciding_digits(row) - 2)
    return span(row.measured, deciding_digits(row))


def needed_value(row: Verdict) -> str:
    """Return the claim's side and threshold, such as "above 0", in the claim's unit."""
    return f"{row.claim.side}\u00a0{_in_its_unit(row, row.claim.threshold)}"


def papers_figure(row: Verdict) -> str:
    if row.reported is None:
        return "–"
    return _in_its_unit(row, row.reported)


def _in_its_unit(row: Verdict, value: float) -> str:
    return f"{value * row.claim.display_factor:.3g}".replace("-", "−")


def deciding_digits(row: Verdict) -> int:
    """Return how many decimal places to show, from three to six.

    More than three are used where rounding would put an end of the interval on a line that decides
    the verdict: the threshold, or an edge of the band of no practical difference.
    """
    ends = (row.measured.low, row.measured.high) if row.measured else ()
    lines = [row.claim.threshold + side * (row.claim.negligible or 0) for side in (-1, 0, 1)]
    gaps = [abs(end - line) for end in ends for line in lines]
    nearest = min((gap for gap in gaps if gap >= 5e-7), default=1)  # any nearer is on the line
    return next(digits for digits in range(3, 7) if nearest >= 0.5 * 10**-digits)


def as_text(rows: list[Verdict]) -> str:
    """Return one line per verdict, with plain signs and spaces that any terminal can show."""
    lines = "\n".join(
        f"{row.verdict:13}{row.claim.id:48}{span(row.measured):28}{row.whose:9}"
        f"{row.profile}{f', {row.data}' if row.data else ''}"
        for row in rows
    )
    return lines.translate({ord("−"): "-", ord("–"): "-", ord("\u00a0"): " ", ord("∞"): "inf"})


def counts(rows: list[Verdict]) -> str:
    found = [row.verdict for row in rows]
    words = {"holds": "hold", "fails": "fail", "inconclusive": "inconclusive", "not_run": "not run"}
    return ", ".join(
        f"{n} {name if n == 1 and name != 'not_run' else word}"
        for name, word in words.items()
        if (n := found.count(name))
    )


def tally(rows: list[Verdict]) -> Text:
    """Return one sentence that counts the verdicts on the authors' claims, and one for ours."""
    sentences = []
    for whose, subject in (("authors", "the authors' claims"), ("refold", "our own")):
        if theirs := [row for row in rows if row.whose == whose]:
            sentences.append(f"Tests of {subject}: {len(theirs)} ({counts(theirs)}).")
    return Text(" ".join(sentences))
