"""A fitted model as one safetensors file: tensors in named groups, a JSON header and a checksum."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from refold.files import replacing

FORMAT = "refold.recourse"  # a RecourseNet
PHOTOS_FORMAT = "refold.recourse.photos"  # a model of `fit_photos`
VERSIONS = {FORMAT: 1, PHOTOS_FORMAT: 3}

Groups = dict[str, dict[str, Tensor]]


def write(
    path: str | PathLike[str], header: dict[str, Any], groups: Groups, file_format: str = FORMAT
) -> None:
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().clone()  # tied weights come apart
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    text = json.dumps(header)
    metadata = {"format": file_format, "version": str(VERSIONS[file_format]), "header": text}
    with replacing(Path(path)) as partial:
        partial.write_bytes(save(tensors, metadata | {"sha256": _checksum(text, tensors)}))


def format_of(path: str | PathLike[str]) -> str:
    Path(path).open("rb").close()  # a missing or forbidden file is an OSError, and not damage
    with parsing(path), safe_open(path, "pt") as file:
        if (found := (file.metadata() or {}).get("format")) not in (FORMAT, PHOTOS_FORMAT):
            raise ValueError(f"its format is not {FORMAT}")
    return found


def read(path: str | PathLike[str]) -> tuple[dict[str, Any], Groups]:
    """Return a file's header and tensors, after comparing its checksum if it has one."""
    file_format = format_of(path)
    with parsing(path), safe_open(path, "pt") as file:
        metadata = file.metadata()
        version = int(metadata["version"])
        tensors = {key: file.get_tensor(key).clone() for key in file.keys()}  # noqa: SIM118
    if version > VERSIONS[file_format]:
        raise ValueError(
            f"{path} is {file_format} version {version}, and this release reads version "
            f"{VERSIONS[file_format]}; upgrade Refold"
        )
    with parsing(path):
        is_older = file_format == FORMAT and "sha256" not in metadata
        if not is_older and metadata["sha256"] != _checksum(metadata["header"], tensors):
            raise ValueError("its contents do not match its checksum; copy or fit it again")
        groups: Groups = defaultdict(dict)
        for key, tensor in tensors.items():
            group, _, name = key.partition("/")
            groups[group][name] = tensor
        return dict(json.loads(metadata["header"])), groups


def is_model(path: str | PathLike[str]) -> bool:
    """Return whether Refold wrote this file, judged by its start, so a cut-off one counts too."""
    with Path(path).open("rb") as file:
        length = int.from_bytes(file.read(8), "little")  # of safetensors' own JSON header
        start = file.read(min(length, 100_000_000))  # the most that safetensors allows
    return start.startswith(b"{") and f'"format":"{FORMAT}'.encode() in start


@contextmanager
def parsing(path: str | PathLike[str]) -> Iterator[None]:
    """Report whatever goes wrong in making sense of a file's contents as damage to that file."""
    try:
        yield
    except (
        SafetensorError,
        ArithmeticError,
        AttributeError,
        LookupError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        fault = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{path} is not a whole RecourseNet file: {fault}") from None


def _checksum(header: str, tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256(header.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()
