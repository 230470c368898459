"""Read chosen files from providers' archives, or from where they were unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path, PurePath, PurePosixPath

from refold.project import UserError


def contents(paths: list[Path], key: Callable[[PurePath], str | None]) -> dict[str, bytes]:
    """The bytes of each file that `key` has a name for, sorted by it. Nothing is unpacked."""
    found = {}
    for path in paths:
        try:
            for member, read in _members(path):
                if not member.name.startswith(".") and (name := key(member)):
                    found[name] = read()
        except (
            tarfile.TarError,
            zipfile.BadZipFile,
            lzma.LZMAError,
            zlib.error,
            EOFError,
        ) as error:
            raise UserError(f"{path} is not a whole archive: {error}") from None
    return dict(sorted(found.items()))


def _members(path: Path) -> Iterator[tuple[PurePath, Callable[[], bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                yield PurePosixPath(name), lambda name=name: archive.read(name)  # type: ignore[misc]
    elif ".tar" in path.suffixes:
        with tarfile.open(path) as tar:  # once and in order, since seeking back starts it anew
            for entry in tar:
                if entry.isfile() and (file := tar.extractfile(entry)):
                    yield PurePosixPath(entry.name), file.read
    else:
        yield path, path.read_bytes
