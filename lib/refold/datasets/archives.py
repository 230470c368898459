"""Read chosen files from providers' archives, or from where they were unpacked."""

import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from pathlib import Path, PurePath, PurePosixPath

from refold.files import UserError


def is_clutter(path: PurePath) -> bool:
    """Whether a relative path is hidden, as are the `._` twins that macOS leaves beside files."""
    return any(part == "__MACOSX" or (part.startswith(".") and part != "..") for part in path.parts)


def members(archive: zipfile.ZipFile, suffix: str = "") -> list[str]:
    """The names of a zip's files that end in `suffix`, in any letter case, and are no clutter."""
    files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
    return [x for x in files if x.lower().endswith(suffix) and not is_clutter(PurePosixPath(x))]


def contents(paths: list[Path], key: Callable[[PurePath], str | None]) -> dict[str, bytes]:
    """The bytes of each file that `key` has a name for, sorted by it. Nothing is unpacked."""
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
    """The bytes of each file with that suffix whose stem is among `stems`, sorted by stem."""

    def key(path: PurePath) -> str | None:
        return path.stem if path.suffix.lower() == suffix and path.stem in stems else None

    return contents(paths, key)


def _members(path: Path) -> Iterator[tuple[PurePath, Callable[[], bytes]]]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            for name in members(archive):
                yield PurePosixPath(name), lambda name=name: archive.read(name)  # type: ignore[misc]
    elif ".tar" in map(str.lower, path.suffixes):
        with tarfile.open(path) as tar:  # once and in order, since seeking back starts it anew
            for entry in tar:
                wanted = entry.isfile() and not is_clutter(PurePosixPath(entry.name))
                if wanted and (file := tar.extractfile(entry)):
                    yield PurePosixPath(entry.name), file.read
    elif not is_clutter(PurePath(path.name)):
        yield path, path.read_bytes
