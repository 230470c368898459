"""The settings that every chapter and command shares."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import torch

from refold.experiments.trial import Profile, checked
from refold.project import INSTALLED, RECORDED, ROOT, UserError

# The book's build runs its chapters' trials for them, and lists those in the file that this names.
JUST_COMPUTED = "REFOLD_JUST_COMPUTED"


@dataclass(frozen=True)
class Settings:
    profile: Profile
    data_dir: Path | None
    results_dir: Path  # where computed trials go
    recorded_dir: Path
    cache_dir: Path
    checkpoint_dir: Path
    fresh: bool  # compute every trial, even one that is stored
    device: str  # with a scheduler, each worker settles "auto" for itself
    scheduler: str | None = None  # a dask.distributed scheduler's address
    just_computed: frozenset[str] = frozenset()  # keys of stored trials that are this run's own


def settings(
    profile: str = "standard",
    data_dir: str | Path | None = None,
    out_dir: str | Path | None = None,
    fresh: bool = False,
    device: str = "auto",
    scheduler: str | None = None,
) -> Settings:
    """Check a notebook's or a command's parameters, and fill in what they leave open."""
    data_dir = data_dir or os.environ.get("REFOLD_DATA") or None
    data = None if data_dir is None else Path(data_dir).expanduser().resolve()
    if data is not None and not data.is_dir():
        raise UserError(f"the data folder {data} does not exist")
    out = Path(out_dir or (Path.cwd() if INSTALLED else ROOT) / "_build").expanduser().resolve()
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", checked("device", device, str)):
        raise UserError(f"device must be auto, cpu, cuda or cuda:N, not {device!r}")
    if out.exists() and not out.is_dir():
        raise UserError(f"the output folder {out} is a file")
    listing = os.environ.get(JUST_COMPUTED)
    return Settings(
        profile=checked("profile", profile, Profile),
        data_dir=data,
        results_dir=out / "trials",
        recorded_dir=RECORDED,
        cache_dir=out / "cache",
        checkpoint_dir=out / "checkpoints",
        fresh=checked("fresh", fresh, bool),
        device=device if scheduler else available_device(device),
        scheduler=checked("scheduler", scheduler or None, str | None),
        just_computed=frozenset(Path(listing).read_text().split() if listing else ()),
    )


def available_device(name: str) -> str:
    if name == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    if name == "cpu":
        return name
    cards = [f"cuda:{k}" for k in range(torch.cuda.device_count())]
    if name in cards or (cards and name == "cuda"):
        return name
    raise UserError(f"device {name!r} is not available; use {', '.join(['auto', 'cpu', *cards])}")
