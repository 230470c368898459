"""Read chosen files from providers' archives, or from where they were unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath, PurePosixPath

from refold.files import UserError


def is_clutter(path: PurePath) -> bool:
    """Return whether a relative path is hidden, as the `._` files that macOS adds are."""
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in path.parts)


def members(archive: zipfile.ZipFile, suffix: str = "") -> list[str]:
    """Return the names of a zip's files that end in `suffix`, in any case, except hidden ones."""
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    return [x for x in files if x.lower().endswith(suffix) and not is_clutter(PurePosixPath(x))]


def contents(paths: list[Path], key: Callable[[PurePath], str | None]) -> dict[str, bytes]:
    """Return each file's bytes under the name that `key` gives it, sorted by name.

    A file for which `key` returns None is skipped. Nothing is unpacked to disk.
    """
    found = {}
    for path in paths:
        try:
            for member, read in _members(path):
                if name := key(member):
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


def named(paths: list[Path], stems: Collection[str], suffix: str) -> dict[str, bytes]:
    """Return the bytes of each file with that suffix and one of `stems`, sorted by stem."""

    def key(path: PurePath) -> str | None:
        return path.stem if path.suffix.lower() == suffix and path.stem in stems else None

    return contents(paths, key)


def _members(path: Path) -> Iterator[tuple[PurePath, Callable[[], bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for name in members(archive):
                yield PurePosixPath(name), lambda name=name: archive.read(name)  # type: ignore[misc]
    elif ".tar" in map(str.lower, path.suffixes):
        with tarfile.open(path) as tar:  # read once and in order, since seeking back restarts it
            for entry in tar:
                wanted = entry.isfile() and not is_clutter(PurePosixPath(entry.name))
                if wanted and (file := tar.extractfile(entry)):
                    yield PurePosixPath(entry.name), file.read
    elif not is_clutter(PurePath(path.name)):
        yield path, path.read_bytes
