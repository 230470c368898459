"""The one atomic write, the one test that a place is writable, and the error for users."""

import os
import re
import shutil
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile

_MEGABYTE = 1 << 20
_ABANDONED_AFTER = 600  # seconds
# How `replacing` names a file: the target's stem, a checksum of its name, and a random part.
_PARTIAL_NAME = re.compile(r"(?P<prefix>.*\.[0-9a-f]{8})\.[0-9a-f]{32}\.partial")


class UserError(ValueError):
    """The command line shows this as a message, without a traceback."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file that becomes `path` once written, so that a killed run leaves a whole one or none.

    A link keeps pointing to the new file, which has the permissions of the one that it replaces.
    The partial files of killed writes to `path` are removed once it is written.
    """
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{_partial_prefix(path)}.{uuid.uuid4().hex}.partial")
    try:
        yield partial
        with suppress(FileNotFoundError):
            shutil.copymode(path, partial)
        try:
            partial.replace(path)
        except FileNotFoundError:
            if not path.exists():  # else a writer beside this one won, and removed this partial
                raise
    finally:
        partial.unlink(missing_ok=True)
    remove_partial_files_of(path)


def _partial_prefix(path: Path) -> str:
    return f"{path.stem[:40]}.{zlib.crc32(os.fsencode(path.name)):08x}"


def remove_partial_files_of(path: Path) -> None:
    """Remove the partial files that `replacing` left when a write to `path` was killed."""
    for leftover in path.parent.glob("*.partial"):
        name = _PARTIAL_NAME.fullmatch(leftover.name)
        if name and name["prefix"] == _partial_prefix(path):
            with suppress(OSError):
                leftover.unlink()


def remove_partial_files(folder: Path) -> None:
    """Remove the old partial files that `replacing` left anywhere under a folder.

    A recent one may still be growing. A file with any other kind of name is the user's.
    """
    for path in folder.rglob("*.partial"):
        with suppress(OSError):
            is_abandoned = time.time() - path.stat().st_mtime > _ABANDONED_AFTER
            if is_abandoned and _PARTIAL_NAME.fullmatch(path.name):
                path.unlink()


def write_problem(folder: Path, n_bytes: int) -> str | None:
    """Why a file of that size cannot be written in `folder`, if it cannot. It leaves nothing."""
    if not folder.is_dir():
        return f"{folder} is not a folder"
    if (free := shutil.disk_usage(folder).free) < n_bytes:
        return f"it needs {n_bytes / 1e6:.0f} MB, and its disk has {free / 1e6:.1f} MB free"
    try:
        with TemporaryFile(dir=folder) as file:  # only a real write meets a quota
            for start in range(0, n_bytes, _MEGABYTE):
                file.write(os.urandom(min(_MEGABYTE, n_bytes - start)))  # zeros may take no room
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        return error.strerror
    return None


def check_folders(*folders: Path, n_bytes: int = _MEGABYTE) -> None:
    """Refuse an output folder that cannot be made or written to. Nothing is created."""
    for folder in folders:
        existing = next(path for path in (folder, *folder.parents) if os.path.lexists(path))
        inner = (path for path in folder.glob("[!.]*") if path.is_dir())
        locked = (f"{path} is read-only" for path in inner if not os.access(path, os.W_OK))
        if problem := write_problem(existing, n_bytes) or next(locked, None):
            raise UserError(f"{folder} cannot be written: {problem}; choose another --out")
