"""Identify data by its decoded content, whatever its files' bytes, layout and order of rows."""

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from refold.project import DATA


def row_digest(*values: np.ndarray | str | float) -> bytes:
    """Return the SHA-256 of one row of a data set, such as an image's pixels and its label."""
    digest = hashlib.sha256()
    for value in values:
        array = np.asarray(value)
        digest.update(f"{array.dtype.str}{array.shape}".encode())
        digest.update(array.tobytes())
    return digest.digest()


def checksum_of_rows(digests: Iterable[bytes]) -> str:
    """Return one checksum for the rows with those digests, in whatever order they come."""
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()


def recorded_order(source: str, digests: Sequence[bytes]) -> np.ndarray:
    """Return the row numbers that put a copy of `source` in the order of the recorded trials.

    A seed draws rows by their position, so every copy must be read in one order. The rows are
    sorted by digest, and `data/orders` holds the permutation from there to the record's order.
    A copy with another number of rows stays sorted by digest.
    """
    by_digest = np.array(sorted(range(len(digests)), key=digests.__getitem__), dtype=np.int64)
    permutation = np.load(DATA / "orders" / f"{source}.npy", allow_pickle=False)
    return by_digest[permutation] if len(permutation) == len(by_digest) else by_digest
