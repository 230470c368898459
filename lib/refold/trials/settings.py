"""The settings that every chapter and command shares."""

import os
from dataclasses import dataclass
from pathlib import Path

import torch

from refold.experiments.trial import Profile, checked
from refold.project import RECORDED, ROOT, UserError


@dataclass(frozen=True)
class Settings:
    profile: Profile
    data_dir: Path | None
    results_dir: Path  # where computed trials go
    recorded_dir: Path
    cache_dir: Path
    checkpoint_dir: Path
    fresh: bool  # compute every trial, even one that is stored
    device: str


def settings(
    profile: str = "standard",
    data_dir: str | Path | None = None,
    out_dir: str | Path | None = None,
    fresh: bool = False,
    device: str = "auto",
) -> Settings:
    """Check a notebook's or a command's parameters, and fill in what they leave open."""
    data_dir = data_dir or os.environ.get("REFOLD_DATA") or None
    data = None if data_dir is None else Path(data_dir).expanduser().resolve()
    if data is not None and not data.is_dir():
        raise UserError(f"the data folder {data} does not exist")
    out = Path(out_dir).expanduser().resolve() if out_dir else ROOT / "_build"
    if out.exists() and not out.is_dir():
        raise UserError(f"the output folder {out} is a file")
    return Settings(
        profile=checked("profile", profile, Profile),
        data_dir=data,
        results_dir=out / "trials",
        recorded_dir=RECORDED,
        cache_dir=out / "cache",
        checkpoint_dir=out / "checkpoints",
        fresh=checked("fresh", fresh, bool),
        device=_device(checked("device", device, str)),
    )


def _device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return name
    cards = [f"cuda:{k}" for k in range(torch.cuda.device_count())]
    if name in cards or (cards and name == "cuda"):
        return name
    raise UserError(f"device {name!r} is not available; use {', '.join(['auto', 'cpu', *cards])}")
