"""What the commands write: text and CSV on standard output, and files."""

import os
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

from refold.files import UserError, write_problem
from refold.tables.cells import as_cell


def print_text(text: str) -> None:
    """Print a line. What the output's encoding lacks is written as an escape, such as \\u2264."""
    encoding = sys.stdout.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print CSV in UTF-8, whatever the console's encoding."""
    sys.stdout.flush()
    for lines in ([header], rows):
        sys.stdout.buffer.writelines(f"{','.join(map(as_cell, row))}\n".encode() for row in lines)
    sys.stdout.buffer.flush()


def check_output(
    path: Path | None,
    kind: str,
    is_kind: Callable[[Path], bool],
    others: Iterable[Path | None] = (),
    n_bytes: int = 1,
) -> None:
    """Refuse, before any work, an output that would destroy a file or could not be written.

    An existing file is replaced only if it is empty or `is_kind` accepts it. `kind` names it in the
    message, as "a fold tree" does. `others` are the command's other files, and `n_bytes` is the
    room that the output is expected to need.
    """
    if path is None:
        return
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise UserError(f"{path} must be a file in a folder that exists")
    if any(_same_file(path, other) for other in others if other):
        raise UserError(f"{path} is another of this command's files, and would be overwritten")
    if path.exists():
        if not path.is_file() or (path.stat().st_size and not is_kind(path)):
            raise UserError(
                f"{path} exists and is not {kind}, so it was not replaced; choose another name"
            )
        if not os.access(path, os.W_OK):
            raise UserError(f"{path} is read-only, so it was not replaced; choose another name")
    if problem := write_problem(path.resolve().parent, n_bytes):
        raise UserError(f"{path} cannot be written: {problem}")


def _same_file(path: Path, other: Path) -> bool:
    both_exist = path.exists() and other.exists()
    return path.samefile(other) if both_exist else path.resolve() == other.resolve()
