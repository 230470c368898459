"""How Refold speaks to its user: a line on standard error, or a Python warning."""

import inspect
import sys
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from refold.project import PACKAGE

_Item = TypeVar("_Item")
_SECONDS_BETWEEN_LINES = 30


def say(message: str) -> None:
    """Print a line on standard error, above any progress bar."""
    tqdm.write(f"{message}\n", sys.stderr, end="")  # one write, since threads share the stream


def warn(message: str) -> None:
    """Warn at the first line outside Refold, however deep the call."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and Path(frame.f_code.co_filename).resolve().is_relative_to(PACKAGE):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def can_show_bars() -> bool:
    """A terminal or a notebook redraws a bar. A log would keep every fragment of it."""
    return sys.stderr.isatty() or type(sys.stderr).__module__.startswith("ipykernel")


def with_progress(
    items: Iterable[_Item],
    total: int,
    name: str,
    done: int = 0,
    remark: Callable[[], str] | None = None,
) -> Iterator[_Item]:
    """Yield the items, and count them in a bar or, in a log, in a line now and then.

    The count starts from `done`. `remark` gives words to add to it, such as the time left, and a
    log gets a line as soon as there are any.
    """
    if can_show_bars():
        layout = "{l_bar}{bar}| {n}/{total} [{elapsed}{postfix}]" if remark else None
        with tqdm(
            desc=name,
            total=total,
            initial=done,
            leave=False,
            unit="",
            mininterval=2,
            bar_format=layout,
        ) as bar:
            for item in items:
                yield item
                bar.set_postfix_str(remark() if remark else "", refresh=False)
                bar.update()
        return
    last_line, last_words = time.monotonic(), remark() if remark else ""
    for count, item in enumerate(items, start=done + 1):
        yield item
        words = remark() if remark else ""
        if (words and not last_words) or time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            say(f"{count} of {total} {name} are done{'; ' if words else ''}{words}.")
            last_line, last_words = time.monotonic(), words
