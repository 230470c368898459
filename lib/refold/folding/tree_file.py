"""The stored form of a fold tree: a NumPy archive of four arrays and a JSON header."""

import json
import os
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import numpy as np

from refold.files import replacing
from refold.folding import inputs
from refold.folding.objectives import objective_named

FORMAT = "refold.fold_tree"
VERSION = 1
_ARRAYS = ("loss", "folds", "costs", "weights")
_SETTINGS = ("objective", "extension", "n_sets", "actions", "outcomes")


def write(path: str | PathLike[str], fields: dict[str, Any]) -> None:
    """Write a tree's fields to `path`, which is replaced only once the new file is whole."""
    header = {"format": FORMAT, "version": VERSION} | {name: fields[name] for name in _SETTINGS}
    arrays = {name: fields[name] for name in _ARRAYS}
    try:
        with replacing(Path(path)) as partial, partial.open("wb") as file:
            np.savez(file, header=np.frombuffer(json.dumps(header).encode(), np.uint8), **arrays)
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:  # name the caller's file, not the partial one
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def read(path: str | PathLike[str]) -> dict[str, Any]:
    with open(path, "rb") as file:
        try:
            with np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
                # NumPy stops at the size that an array declares, which can skip its checksum.
                if damaged := ZipFile(file).testzip():
                    raise ValueError(f"{damaged} is damaged")
                header = json.loads(archive["header"].tobytes())
                if (header["format"], header["version"]) != (FORMAT, VERSION):
                    raise ValueError(
                        f"it is {header['format']} version {header['version']}, and this release "
                        f"reads {FORMAT} version {VERSION}; a later release may read it"
                    )
                fields = {name: archive[name] for name in _ARRAYS}
            return _checked(fields | {name: header[name] for name in _SETTINGS})
        except Exception as error:  # zipfile and NumPy raise a dozen types for damaged bytes
            raise ValueError(f"{path} cannot be read as a fold tree: {error}") from error


def _checked(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a file's fields, checked because compiled code uses them as indices."""
    loss, folds = inputs.as_loss(fields["loss"]), fields["folds"]
    costs = inputs.as_floats(fields["costs"], "costs")
    n_outcomes = loss.shape[1]
    if costs.ndim != 1 or folds.dtype != np.int64 or folds.shape != (len(costs), 2):
        raise ValueError("its folds and costs do not match")
    into, away = folds.T
    if not ((into >= 0) & (into < away) & (away < n_outcomes)).all():
        raise ValueError("a fold names an outcome that does not exist")
    steps, folded_at = np.arange(len(folds)), np.full(n_outcomes, len(folds))
    folded_at[away] = steps
    if (folded_at[away] != steps).any() or (folded_at[into] <= steps).any():
        raise ValueError("a fold names a set that was already folded away")
    weights = inputs.as_weights(fields["weights"], n_outcomes)
    objective_named(fields["objective"])
    inputs.as_choice(fields["extension"], "extension", inputs.EXTENSIONS)
    inputs.as_count(fields["n_sets"], "n_sets", n_outcomes - len(folds), n_outcomes)
    for axis, count in zip(("actions", "outcomes"), loss.shape, strict=True):
        if fields[axis] is not None:
            if not all(isinstance(name, str | int) for name in fields[axis]):
                raise ValueError(f"its {axis} are not all names")
            if len(fields[axis]) != count:
                raise ValueError(f"it names {len(fields[axis])} {axis}, not {count}")
            fields[axis] = tuple(fields[axis])
    return fields | {"loss": loss, "costs": costs, "weights": weights}
