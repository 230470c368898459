"""A fitted model as one safetensors file: tensors in named groups, and a JSON header."""

import json
import uuid
from collections import defaultdict
from os import PathLike
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

FORMAT = "refold.recourse"
VERSION = 1

Groups = dict[str, dict[str, Tensor]]


def write(path: str | PathLike[str], header: dict[str, Any], groups: Groups) -> None:
    """Atomically, so that a failed save leaves an older file whole."""
    tensors = {
        f"{group}/{name}": tensor.detach().cpu().contiguous().clone()  # tied weights come apart
        for group, own in groups.items()
        for name, tensor in own.items()
    }
    metadata = {"format": FORMAT, "version": str(VERSION), "header": json.dumps(header)}
    partial = Path(f"{path}.{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(save(tensors, metadata))
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read(path: str | PathLike[str]) -> tuple[dict[str, Any], Groups]:
    groups: Groups = defaultdict(dict)
    try:
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != FORMAT:
                raise SafetensorError(f"its format is not {FORMAT}")
            if metadata["version"] != str(VERSION):
                raise ValueError(
                    f"{path} is {FORMAT} version {metadata['version']}, and this release reads "
                    f"version {VERSION}; upgrade Refold"
                )
            for key in file.keys():  # noqa: SIM118
                group, _, name = key.partition("/")
                groups[group][name] = file.get_tensor(key).clone()
        return json.loads(metadata["header"]), groups
    except (SafetensorError, KeyError, json.JSONDecodeError) as error:
        raise ValueError(f"{path} is not a whole RecourseNet file: {error}") from None
