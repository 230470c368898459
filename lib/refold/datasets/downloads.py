"""Download a source's files, and check that they are whole.

We hold no checksum of a provider's own file, so a download is judged by its length and by its
format's own checks. Archives are read in place and never unpacked.
"""

import gzip
import lzma
import shutil
import uuid
import zipfile
import zlib
from http.client import HTTPException
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from tqdm import tqdm

from refold.project import UserError

_TIMEOUT = 60  # seconds of silence
_BLOCK = 1 << 20
_STREAMS = {".gz": gzip.open, ".xz": lzma.open}
_TEXT = (".csv", ".tab", ".cnode", ".cedge")


def download(address: str, path: Path) -> None:
    """`path` appears only once all of it has arrived and passed its checks."""
    if urlsplit(address).scheme not in ("http", "https"):
        raise UserError(f"{address} is not an http or https address")
    if path.suffix == ".parquet":
        import pyarrow  # noqa: F401  Its check needs this, so fail before the download.
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with urlopen(Request(address, headers={"User-Agent": "refold"}), timeout=_TIMEOUT) as reply:
            length, chunked = reply.length, reply.chunked
            with (
                partial.open("wb") as file,
                tqdm.wrapattr(file, "write", length, desc=path.name, mininterval=1) as counted,
            ):
                shutil.copyfileobj(reply, counted, _BLOCK)
        if length is not None and partial.stat().st_size != length:
            raise UserError(f"it was cut at {partial.stat().st_size:,} of {length:,} bytes")
        if length is None and not chunked and path.suffix in _TEXT:
            raise UserError("the server gave no length, so a cut could not be told")
        if found := damage(partial, path.suffix):
            raise UserError(f"it is damaged: {found}")
        partial.replace(path)
    except (UserError, OSError, HTTPException) as error:
        raise UserError(f"{address} was not downloaded: {error}") from None
    finally:
        partial.unlink(missing_ok=True)


def damage(path: Path, suffix: str) -> str | None:
    """What is wrong with a file of that format, as far as the format can tell."""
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
    return _text_damage(path) if suffix in _TEXT else None


def _parquet_damage(path: Path) -> str | None:
    """Parquet need not hold checksums, but the PNG images in it do."""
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
