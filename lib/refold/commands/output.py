"""What the commands write: CSV on standard output, and files."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path

from refold.datasets.delimited import is_number
from refold.project import UserError

_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # whichever separator a spreadsheet expects


def as_cell(value: object) -> str:
    """Text that a spreadsheet would run as a formula gains a leading apostrophe."""
    text = str(value)
    if text.startswith(("=", "+", "-", "@")) and not is_number(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """As UTF-8, whatever the console's encoding."""
    sys.stdout.flush()
    for own in ([header], rows):
        sys.stdout.buffer.writelines(f"{','.join(map(as_cell, row))}\n".encode() for row in own)
    sys.stdout.buffer.flush()


def check_writable(path: Path | None, others: Iterable[Path | None]) -> None:
    """Before any work: the folder exists, and the file is none of the command's `others`."""
    if path is None:
        return
    if not path.parent.is_dir() or path.is_dir():
        raise UserError(f"{path} must be a file in a folder that exists")
    if path.resolve() in [other.resolve() for other in others if other]:
        raise UserError(f"{path} is another of this command's files, and would be overwritten")
