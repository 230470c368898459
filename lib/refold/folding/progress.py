"""The progress bar of a long run."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from tqdm import tqdm

_DELAY = 3.0  # seconds; a shorter run shows nothing


@contextmanager
def progress_bar(show: bool | None, total: float) -> Iterator[tqdm]:
    """Yield a progress bar on standard error. If `show` is None, only a terminal shows it."""
    with tqdm(
        total=total,
        disable=None if show is None else not show,
        bar_format="Folding: {percentage:3.0f}% |{bar}| {elapsed}",
        delay=_DELAY,
        mininterval=1,
        miniters=0,
        leave=False,
    ) as bar:
        if bar.disable:
            yield bar
            return
        finished = Event()
        clock = Thread(target=_keep_time, args=(bar, finished), daemon=True)
        clock.start()
        try:
            yield bar
        finally:
            finished.set()
            clock.join()


def _keep_time(bar: tqdm, finished: Event) -> None:
    """Show the bar and its clock even while one step takes minutes."""
    while not finished.wait(1):
        bar.update(0)
