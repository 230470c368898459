"""Download a file, trying again after a failure, and from where the last try stopped."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

import requests
import tenacity
import urllib3
from tqdm import tqdm

from refold.datasets.damage import TEXT, damage
from refold.files import UserError

_TIMEOUT = 60  # seconds of silence
_TRIES = 5  # tries in a row that bring no new bytes, before giving up
_BLOCK = 1 << 16
_BUSY = (408, 429, 500, 502, 503, 504)
_HEADERS = {"User-Agent": "refold", "Accept-Encoding": "identity"}


class _Interrupted(Exception):
    """A failure that another try may get past."""


@dataclass(frozen=True)
class _Partial:
    """The bytes so far, and a note of which version of the server's file they belong to."""

    data: Path
    note: Path

    @property
    def size(self) -> int:
        return self.data.stat().st_size if self.data.exists() and self.note.exists() else 0

    def discard(self) -> None:
        self.data.unlink(missing_ok=True)
        self.note.unlink(missing_ok=True)


def download(address: str, path: Path, doubt_of: Callable[[Path], str | None]) -> None:
    """Download `address` to `path`, which appears only once it is whole and checked.

    `doubt_of` is given the whole file, and says why it may not be the one that is wanted.
    """
    if urlsplit(address).scheme not in ("http", "https"):
        raise UserError(f"{address} is not an http or https address")
    if path.suffix == ".parquet":
        import pyarrow  # noqa: F401  Its check needs this, so fail before the download.
    path.parent.mkdir(parents=True, exist_ok=True)
    stem = f".{path.name}.{hashlib.sha256(address.encode()).hexdigest()[:8]}"
    partial = _Partial(path.with_name(f"{stem}.partial"), path.with_name(f"{stem}.version"))
    try:
        while not _advance(address, path, partial):
            pass
        if found := damage(partial.data, path.suffix):
            raise UserError(f"it is damaged: {found}")
    except (_Interrupted, OSError) as error:
        kept = f". Run this again to resume from byte {partial.size:,}" * bool(partial.size)
        raise UserError(f"{address} was not downloaded: {error}{kept}") from None
    except UserError as error:
        partial.discard()
        raise UserError(f"{address} was not downloaded: {error}") from None
    hidden = partial.data.replace(path.with_name(f".{path.name}"))  # its suffix tells its format
    partial.discard()
    doubt = doubt_of(hidden)
    saved = hidden.replace(path.with_name(f"{path.name}.unverified") if doubt else path)
    if doubt:
        raise UserError(
            f"{address} was not accepted: {doubt}. It passes its format's checks, and is kept as "
            f"{saved}. If you trust it, rename it to {path.name}"
        )


@tenacity.retry(
    retry=tenacity.retry_if_exception_type(_Interrupted),
    stop=tenacity.stop_after_attempt(_TRIES),
    wait=tenacity.wait_exponential(),
    reraise=True,
)
def _advance(address: str, path: Path, partial: _Partial) -> bool:
    """Make one request, and return whether the file is now whole.

    A resumed request that is cut off again counts as a failure only if it brought nothing.
    """
    start, resumed = partial.size, False
    headers = _HEADERS | ({"Range": f"bytes={start}-"} if start else {})
    try:
        with requests.get(address, headers=headers, stream=True, timeout=_TIMEOUT) as reply:
            resumed = _resumes(reply, partial)
            if path.suffix in TEXT and _length(reply) is None and not reply.raw.chunked:
                raise UserError("the server gave no length, so a cut could not be told")
            _save(reply, partial, resumed, path.name)
    except (requests.ConnectionError, requests.Timeout, urllib3.exceptions.HTTPError) as error:
        if resumed and partial.size > start:
            return False
        raise _Interrupted(f"the connection failed: {error}") from None
    if (length := _length(reply)) not in (None, partial.size):
        raise _Interrupted(f"it has {partial.size:,} of {length:,} bytes")
    return True


def _resumes(reply: requests.Response, partial: _Partial) -> bool:
    """Return whether the reply continues the bytes so far, and does not start the file anew."""
    if reply.status_code == HTTPStatus.OK:
        return False
    status = f"the server answered {reply.status_code} {reply.reason}"
    if reply.status_code in _BUSY:
        raise _Interrupted(status)
    if not partial.size or reply.status_code not in (206, 416):  # a part, or no such part
        raise UserError(status)
    continues = reply.headers.get("Content-Range", "").startswith(f"bytes {partial.size}-")
    if not continues or partial.note.read_text() != _version(reply):
        partial.discard()
        raise _Interrupted("the server's file has changed")
    return True


def _save(reply: requests.Response, partial: _Partial, resumed: bool, name: str) -> None:
    with partial.data.open("ab" if resumed else "wb") as file:
        partial.note.write_text(_version(reply))
        bar = {"desc": name, "initial": file.tell(), "mininterval": 1}
        with tqdm.wrapattr(file, "write", _length(reply), **bar) as counted:
            for block in reply.raw.stream(_BLOCK, decode_content=False):
                counted.write(block)


def _length(reply: requests.Response) -> int | None:
    """Return the length of the whole file, if the server states it."""
    stated = reply.headers.get("Content-Range") or reply.headers.get("Content-Length", "")
    return int(length) if (length := stated.rpartition("/")[2]).isdecimal() else None


def _version(reply: requests.Response) -> str:
    return json.dumps([_length(reply), *map(reply.headers.get, ("ETag", "Last-Modified"))])
