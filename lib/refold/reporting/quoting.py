"""Put measured numbers into sentences, so that none is ever typed."""

import re
from collections.abc import Iterable

from refold.files import UserError
from refold.reporting.text import number
from refold.reporting.verdict_tables import our_figure, papers_figure
from refold.reporting.verdicts import Verdict

_QUOTE = re.compile(r"\{(mean|size|interval|paper)\s+([\w.]+)/([^}\s]+)\}")


def with_numbers(text: str, rows: Iterable[Verdict]) -> str:
    """Return `text` with each `{KIND CLAIM/DATA}` replaced by a number of that verdict's row.

    The kind is `mean` for our estimate, `size` for the same without its sign, `interval` for the
    estimate with its 95% interval, or `paper` for the paper's figure. All are in the claim's unit.
    """
    by_name = {(row.claim.id, row.data_id): row for row in rows}

    def quoted(quote: re.Match) -> str:
        kind, claim, data_id = quote.groups()
        row = by_name.get((claim, data_id))
        if row is None or (kind == "paper" and row.reported is None):
            raise UserError(f"a sentence quotes {quote[0]}, and no verdict has that number")
        if kind == "paper":
            return papers_figure(row)
        if kind == "interval":
            return our_figure(row)
        assert row.measured is not None
        mean, factor = row.measured.mean, row.claim.display_factor
        digits = 1 if factor == 100 else 2 if abs(mean) >= 1 else 3
        return number((abs(mean) if kind == "size" else mean) * factor, digits)

    return _QUOTE.sub(quoted, text)
