"""Check that a data file is whole, as far as its format can tell. Nothing is unpacked."""

import gzip
import lzma
import zipfile
import zlib
from pathlib import Path

from refold.files import UserError

TEXT = (".csv", ".tab", ".cnode", ".cedge")
_BLOCK = 1 << 20
_STREAMS = {".gz": gzip.open, ".xz": lzma.open}


def damage(path: Path, suffix: str) -> str | None:
    """Return what is wrong with a file, or None if its format's checks find nothing."""
    if not path.stat().st_size:
        return "it is empty"
    try:
        if suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                return (member := archive.testzip()) and f"{member} fails its checksum"
        if suffix in _STREAMS:
            with _STREAMS[suffix](path) as stream:  # type: ignore[operator]
                while stream.read(_BLOCK):
                    pass
    except (
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
        lzma.LZMAError,
    ) as error:
        return str(error)
    if suffix == ".parquet":
        return _parquet_damage(path)
    return _text_damage(path) if suffix in TEXT else None


def _parquet_damage(path: Path) -> str | None:
    """Return what is wrong with a Parquet file, judged by the checksums of its PNG images."""
    from refold.datasets.cifar100 import read_file

    try:
        read_file(path)
    except UserError as error:
        return str(error)
    return None


def _text_damage(path: Path) -> str | None:
    with path.open("rb") as file:
        if file.read(_BLOCK).lstrip().startswith((b"<", b"{")):
            return "it is a web page or a message, not a table"
        file.seek(0)
        binary = any(b"\0" in block for block in iter(lambda: file.read(_BLOCK), b""))
    return "it is not text" if binary else None
