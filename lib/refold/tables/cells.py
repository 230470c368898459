"""Write a value as a cell of a CSV file, so that a spreadsheet takes text for text."""

import re

from refold.tables.numerals import is_number

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # whichever separator a spreadsheet expects


def as_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    text = str(value)
    if text.startswith(("=", "+", "-", "@")) and not is_number(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
