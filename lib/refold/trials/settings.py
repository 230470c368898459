"""The settings that every chapter and command shares."""

import math
import os
import re
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path

from refold.files import UserError
from refold.project import DATA, INSTALLED, RECORDED, ROOT
from refold.trials.config import checked
from refold.trials.trial import Profile

# This environment variable names a file that lists the keys of the trials that `refold book` has
# just computed, so that a notebook can tell them from those of an earlier run.
JUST_COMPUTED = "REFOLD_JUST_COMPUTED"


@dataclass(frozen=True)
class Settings:
    """Where and how a command or a notebook runs its trials. None of this is in a trial's key."""

    profile: Profile
    data_dir: Path | None
    results_dir: Path  # computed trials are stored here
    recorded_dir: Path  # holds the repository's recorded trials
    checks_dir: Path  # holds the recorded results of the studies' tiny trials
    cache_dir: Path  # holds what trials share, such as frozen features
    checkpoint_dir: Path  # holds the state of unfinished trials
    fresh: bool  # whether to compute every trial, even one that is stored
    device: str  # as the user named it; with a scheduler, each worker resolves "auto" itself
    scheduler: str | None = None  # the address of a dask.distributed scheduler
    just_computed: frozenset[str] = frozenset()  # keys of stored trials that this run computed
    deadline: float = math.inf  # the time.time() at which unfinished trials are stopped
    resume_fresh: bool = False  # whether to compute the trials that an interrupted fresh run left

    @property
    def requires_card(self) -> bool:
        """Return whether an unusable GPU stops the run, because a CPU would take weeks."""
        return self.profile == "paper"

    @cached_property
    def chosen_device(self) -> str:
        """Return the device that trials will run on, such as "cpu" or "cuda:0".

        It is looked up on first use, because that imports torch. Under a deadline the trials run
        in child processes, so a GPU is tested in a child too.
        """
        return available_device(self.device, math.isfinite(self.deadline), self.requires_card)


def settings(
    profile: str = "standard",
    data_dir: str | PathLike[str] | None = None,
    out_dir: str | PathLike[str] | None = None,
    fresh: bool = False,
    device: str = "auto",
    scheduler: str | None = None,
) -> Settings:
    """Turn the options of a command, or the parameters of a notebook, into checked settings.

    The data folder defaults to REFOLD_DATA, and the output folder to `_build`. A value that cannot
    be used raises a UserError.
    """
    data_dir = data_dir or os.environ.get("REFOLD_DATA") or None
    data = None if data_dir is None else Path(data_dir).expanduser().resolve()
    if data is not None and not data.is_dir():
        raise UserError(f"the data folder {data} does not exist")
    out = Path(out_dir or (Path.cwd() if INSTALLED else ROOT) / "_build").expanduser().resolve()
    if not re.fullmatch(r"auto|cpu|cuda(:\d+)?", checked("device", device, str)):
        raise UserError(f"device must be auto, cpu, cuda or cuda:N, not {device!r}")
    if device.startswith("cuda") and not scheduler:
        from refold.recourse.devices import is_listed

        if not is_listed(device):
            available_device(device)  # raises, and names the choices
    if out.exists() and not out.is_dir():
        raise UserError(f"the output folder {out} is a file")
    listing = os.environ.get(JUST_COMPUTED)
    return Settings(
        profile=checked("profile", profile, Profile),
        data_dir=data,
        results_dir=out / "trials",
        recorded_dir=RECORDED,
        checks_dir=DATA / "checks",
        cache_dir=out / "cache",
        checkpoint_dir=out / "checkpoints",
        fresh=checked("fresh", fresh, bool),
        device=device,
        scheduler=checked("scheduler", scheduler or None, str | None),
        just_computed=frozenset(Path(listing).read_text().split() if listing else ()),
    )


def available_device(name: str, for_children: bool = False, require_card: bool = False) -> str:
    """Return the working device that `name` stands for, or raise a UserError that lists them.

    With `for_children`, a GPU is tested in a child process, and this process never opens it. With
    `require_card`, "auto" does not take the CPU in place of a card that torch cannot use.
    """
    from refold.recourse import devices  # here, since reading results needs no torch

    choose = devices.chosen_for_children if for_children else devices.chosen_device
    try:
        return choose(name, require_card)
    except ValueError as error:
        raise UserError(str(error)) from None
