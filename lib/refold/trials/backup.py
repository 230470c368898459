"""Keep a run's output folder in a place that outlives its machine, such as Google Drive.

Drive moves a deleted or replaced file to its trash, which counts against the quota, and a
checkpoint can take gigabytes. So nothing here is deleted or renamed. Two zip files are overwritten
in turn, and if one is cut off, the other is still whole.
"""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import BadZipFile, ZipFile

from refold.messages import say

TRIALS_FILE = "refold-trials.zip"  # the finished trials alone, for `refold import`
_BACKUPS = ("backup-a.zip", "backup-b.zip")
_CHECKPOINTS, _RESULTS = "checkpoints/*/*.safetensors", "trials/*/*.json"
_SECONDS_BETWEEN_LOOKS = 1.0


@contextmanager
def backed_up(out: Path, folder: Path) -> Iterator[None]:
    """Restore `out` from `folder` if it is missing, and back up each change in the block."""
    if not out.exists():
        restore(out, folder)
    ended = threading.Event()
    watcher = threading.Thread(target=_watch, args=(out, folder, _state(out), ended), daemon=True)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()
        for _ in _BACKUPS:  # twice, so that neither backup keeps a finished trial's checkpoint
            save(out, folder)


def restore(out: Path, folder: Path) -> None:
    """Make `out` from the latest whole backup in `folder`, if there is one."""
    latest = max((folder / name for name in _BACKUPS), key=_serial_number)
    if _serial_number(latest):
        out.parent.mkdir(parents=True, exist_ok=True)
        with ZipFile(latest) as archive, TemporaryDirectory(dir=out.parent) as scratch:
            (copy := Path(scratch, "out")).mkdir()
            archive.extractall(copy)
            copy.rename(out)


def save(out: Path, folder: Path) -> None:
    """Overwrite the older backup with the checkpoints and results of `out`."""
    folder.mkdir(parents=True, exist_ok=True)
    older, newer = sorted((folder / name for name in _BACKUPS), key=_serial_number)
    with ZipFile(older, "w") as archive:
        # In this order, since a trial's result is written before its checkpoint is removed.
        _add(archive, out, out.glob(_CHECKPOINTS))
        _add(archive, out, results := sorted(out.glob(_RESULTS)))
        archive.comment = str(_serial_number(newer) + 1).encode()  # last: it marks a whole file
    if results:
        with ZipFile(folder / TRIALS_FILE, "w") as archive:
            _add(archive, out / "trials", results)


def _add(archive: ZipFile, root: Path, paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):  # the checkpoint of a trial that has just ended
            archive.write(path, path.relative_to(root))


def _serial_number(backup: Path) -> int:
    """Return the backup's place in the order of writing, or 0 if it is missing or cut off."""
    try:
        with ZipFile(backup) as archive:
            return int(archive.comment or 0)
    except (BadZipFile, FileNotFoundError):
        return 0


def _watch(out: Path, folder: Path, seen: dict[Path, int], ended: threading.Event) -> None:
    """Save whenever the state of `out` is no longer the one last seen."""
    while not ended.wait(_SECONDS_BETWEEN_LOOKS):
        if (state := _state(out)) != seen:
            seen = state
            try:
                save(out, folder)
            except OSError as error:
                say(f"The backup to {folder} failed, so a disconnect would lose work: {error}")


def _state(out: Path) -> dict[Path, int]:
    """Return when each checkpoint and result was written."""
    times = {}
    for path in (*out.glob(_CHECKPOINTS), *out.glob(_RESULTS)):
        with suppress(FileNotFoundError):
            times[path] = path.stat().st_mtime_ns
    return times
