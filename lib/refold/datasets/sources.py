"""The manifest of data sources: where each one's files lie, their identity, and how to get them."""

import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import yaml

from refold.datasets.archives import is_clutter
from refold.datasets.content import checksum_of_rows
from refold.files import UserError, replacing
from refold.project import DATA

REMEMBERED = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "refold")
_remembered: dict[str, str] = {}  # the same checksums, for when that folder cannot be written


@dataclass(frozen=True)
class Source:
    """An entry of `data/sources`, whose README describes the fields."""

    title: str
    size: str
    terms: str
    credit: str
    files: list[str] = field(default_factory=list)
    address: str = ""
    downloads: dict[str, str] = field(default_factory=dict)
    download_sha256: dict[str, str] = field(default_factory=dict)
    derived_from: list[str] = field(default_factory=list)
    shipped: bool = False
    reader: str | None = None
    reduction: str = ""
    lossy: bool = False
    content: str | None = None
    sha256: str | None = None


class MissingData(UserError):
    pass


@cache
def manifest() -> dict[str, Source]:
    return {
        name: Source(**entry)
        for path in sorted((DATA / "sources").glob("*.yml"))
        for name, entry in yaml.safe_load(path.read_text(encoding="utf-8")).items()
    }


def originals(names: Iterable[str]) -> list[str]:
    """Return the names, with each derived source replaced by the sources that it is made from."""
    return [part for name in names for part in manifest()[name].derived_from or [name]]


def found(name: str, data_dir: Path | None) -> list[Path]:
    """Return the source's files. Their names match in any letter case, on every system."""
    if data_dir is None:
        return []
    paths = {
        path for pattern in manifest()[name].files for path in data_dir.glob(_any_case(pattern))
    }
    return sorted(x for x in paths if x.is_file() and not is_clutter(x.relative_to(data_dir)))


def _any_case(pattern: str) -> str:
    return "".join(f"[{x.lower()}{x.upper()}]" if x.isalpha() else x for x in pattern)


def state(name: str, data_dir: Path | None) -> str:
    """Return "present", "missing", "incomplete" if only some files of the source have arrived, or
    "shipped" if the data folder lacks the source and Refold comes with it."""
    source = manifest()[name]
    if source.derived_from:
        if all(state(part, data_dir) == "present" for part in source.derived_from):
            return "present"
        return "shipped" if source.shipped else "missing"
    if data_dir is None or not (paths := found(name, data_dir)):
        return "missing"
    expected = {data_dir / file for file in source.downloads}
    return "incomplete" if set(paths) < expected else "present"


def missing(names: Iterable[str], data_dir: Path | None) -> list[str]:
    """Return the sources that have to be fetched before a trial can read those names."""
    needed = originals(name for name in names if not manifest()[name].shipped)
    return [name for name in dict.fromkeys(needed) if state(name, data_dir) != "present"]


def locate(names: tuple[str, ...], data_dir: Path | None) -> dict[str, list[Path]]:
    """Return each source's files, or raise an error that says how to get all that are missing."""
    if lacking := [manifest()[name] for name in missing(names, data_dir)]:
        where = f"{data_dir} lacks" if data_dir else "No data folder was given, and this run needs"
        wanted = "".join(
            f"\n- {source.title} ({source.size})\n    from {source.address}"
            f"\n    as {' or '.join(source.files)}"
            for source in lacking
        )
        raise MissingData(
            f"{where}:{wanted}\nPut these in one folder and name it with --data DIR or "
            f"REFOLD_DATA. `refold data` can download most, and the profile 'quick' needs none."
        )
    return {name: found(name, data_dir) for name in originals(names)}


def identity(names: Iterable[str], data_dir: Path | None) -> dict[str, str | None]:
    """Return the checksum of each source's decoded content.

    It is that of the copy in `data_dir` if there is one, and else that of the recorded trials.
    """
    return {name: _content(name, data_dir) for name in names}


def _content(name: str, data_dir: Path | None) -> str | None:
    source = manifest()[name]
    if state(name, data_dir) != "present":
        return source.content
    checksums = file_checksums([name], data_dir)
    if source.reader is None:
        return checksums[name]
    if checksums == file_checksums([name], None):  # the very files behind the record
        return source.content
    return _remembered_content(name, *locate((name,), data_dir).values())


def _remembered_content(name: str, *files: list[Path]) -> str:
    """Return `decoded_content`, and keep it in the user's cache folder, since decoding can take a
    minute and every command and worker asks."""
    # A reader takes an object's name from the last parts of its path. A download is still hidden.
    names = [(*path.parts[-3:-1], path.name.lstrip(".")) for paths in files for path in paths]
    described = name, manifest()[name].content, names, list(map(checksum_of_files, files))
    key = hashlib.sha256(repr(described).encode()).hexdigest()
    if key not in _remembered:
        try:
            _remembered[key] = (REMEMBERED / key).read_text()
        except OSError:
            _remembered[key] = decoded_content(name, *files)
            with suppress(OSError), replacing(REMEMBERED / key) as partial:
                partial.write_text(_remembered[key])
    return _remembered[key]


def decoded_content(name: str, *files: list[Path]) -> str:
    """Decode a source from the files of each of its originals, and return the rows' checksum."""
    return checksum_of_rows(resolve_name(str(manifest()[name].reader))(*files))


def file_checksums(names: Iterable[str], data_dir: Path | None) -> dict[str, str | None]:
    """Return the checksum of the bytes of each original: of the user's files where they exist,
    and else of the files behind the recorded trials."""
    return {
        name: checksum_of_files(found(name, data_dir)) or manifest()[name].sha256
        for name in originals(names)
    }


def checksum_of_files(paths: list[Path]) -> str | None:
    stats = [(path, path.stat()) for path in paths]
    sums = [
        _sha256(path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)) for path, stat in stats
    ]
    if len(sums) > 1:
        return hashlib.sha256("".join(sums).encode()).hexdigest()
    return sums[0] if sums else None


@cache
def _sha256(path: Path, stamp: tuple[int, ...]) -> str:
    """Return a file's SHA-256. `stamp` makes the cache miss when the file has changed."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download_doubt(name: str, file: str, path: Path) -> str | None:
    """Say why `path` may not be the source's download `file`, or return None if it is.

    A file whose bytes differ from the pinned ones is accepted if it decodes to the recorded data.
    """
    source = manifest()[name]
    expected = source.download_sha256.get(file)
    if expected is None or (actual := checksum_of_files([path])) == expected:
        return None
    with suppress(UserError):
        if source.reader and _remembered_content(name, [path]) == source.content:
            return None
    return (
        f"its SHA-256 is {actual}, not the expected {expected}. That sum comes from public code, "
        f"and we have not checked it against the provider, so either may be at fault"
    )
