"""A run's state between two steps, as one safetensors file, and when to save it.

Each epoch's random numbers come from the seed and the epoch alone, so no generator is stored.
"""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic
from typing import Any, Literal, SupportsFloat

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from refold.files import UserError, replacing
from refold.messages import say
from refold.studies.active_learning.learner import Learner
from refold.trials.trial import Context, OutOfTime

FORMAT = "refold.checkpoint 3"
_READABLE = ("refold.checkpoint 1", "refold.checkpoint 2", FORMAT)

INTERVAL_VARIABLE = "REFOLD_CHECKPOINT_SECONDS"  # 0 saves before every step
_DEFAULT_INTERVAL = 120  # seconds
_SLOW_DISK = 100e6  # bytes a second; no save is expected to be faster
_SAFETY_FACTOR = 1.5  # on each measured duration
_SPARE_SECONDS = 2.0  # for the process to report that it has paused

Stage = Literal["acquisition", "step", "scoring"]


@dataclass
class Progress:
    """How far a run has come. A field that a stored checkpoint lacks takes its default."""

    acquired: list[int]  # training rows, in order
    losses: list[float] = field(default_factory=list)  # one for each finished epoch
    accuracies: list[list[float]] = field(default_factory=list)  # by class, at each scoring
    first_scores: list[float] = field(default_factory=list)
    seconds: float = 0.0  # the time spent so far
    # The losses of the current epoch's finished steps, which stay on the device, and the seconds
    # that each kind of stage took last time.
    step_losses: list[SupportsFloat] = field(default_factory=list)
    durations: dict[Stage, float] = field(default_factory=dict)


def size_in_bytes(learner: Learner) -> int:
    """Return the size of a checkpoint, which holds each weight and its two AdamW moments."""
    return 3 * sum(weights.nbytes for weights in learner.members.parameters())


def save(path: Path, learner: Learner, progress: Progress) -> None:
    """Write a checkpoint. If the state is not finite, raise Diverged and keep the earlier file."""
    learner.require_finite(progress.step_losses)
    tensors = {f"model/{name}": value for name, value in learner.members.state_dict().items()}
    for k, state in learner.optimiser.state_dict()["state"].items():
        tensors |= {f"{k}/{name}": value for name, value in state.items()}
    header = {
        "format": FORMAT,
        "progress": json.dumps(vars(progress), default=float),
        "scaler": json.dumps(learner.scaler.state_dict()),
    }
    with replacing(path) as partial:
        save_file(tensors, partial, header)


def restore(path: Path, learner: Learner) -> Progress | None:
    """Load the state into `learner` and return its progress, or None without a usable file."""
    if not path.exists():
        return None
    groups: dict[str, Any] = {}
    try:
        with safe_open(path, "pt") as file:
            header = file.metadata() or {}
            if header.get("format") not in _READABLE:
                raise SafetensorError(f"it is not a {FORMAT}")
            for key in file.keys():  # noqa: SIM118
                group, name = key.split("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        weights, progress = groups.pop("model"), Progress(**json.loads(header["progress"]))
        # A file in format 1 or 2 may hold the weights of a run that had diverged.
        if not all(tensor.isfinite().all() for tensor in weights.values()):
            raise SafetensorError("its training had diverged")
    except SafetensorError as error:
        say(f"Ignoring the checkpoint {path}: {error}")
        return None
    learner.members.load_state_dict(weights)
    state = {int(k): values for k, values in groups.items()}
    learner.optimiser.load_state_dict(learner.optimiser.state_dict() | {"state": state})
    if loss_scale := json.loads(header.get("scaler", "{}")):  # only float16 has one
        learner.scaler.load_state_dict(loss_scale)
    return progress


class Saver:
    """Saves a trial at intervals, and pauses it when its time is nearly up."""

    def __init__(self, context: Context, learner: Learner, progress: Progress) -> None:
        self.context, self.learner, self.progress = context, learner, progress
        self.interval = _interval()
        self.earlier_seconds = progress.seconds
        self.started = self.stage_started = self.saved_at = monotonic()
        self.save_seconds = size_in_bytes(learner) / _SLOW_DISK
        self.stage: Stage | None = None

    def before(self, stage: Stage, steps: float = 1) -> None:
        """Save if it is time to. If the stage and a save might not both fit, save and pause.

        The stage is expected to last as long as it did last time, or as `steps` training steps if
        that is longer. A job's first stage always runs, so that each job makes progress.
        """
        ended, self.stage, now = self.stage, stage, monotonic()
        if ended and self.context.checkpoint:
            durations = self.progress.durations
            durations[ended] = now - self.stage_started
            expected = max(durations.get(stage, 0), steps * durations.get("step", 0))
            is_due = stage == "step" and now - self.saved_at >= self.interval
            if is_due or not self._has_time_for(expected):
                self.progress.seconds = self.earlier_seconds + now - self.started
                save(self.context.checkpoint, self.learner, self.progress)
                self.saved_at = monotonic()
                self.save_seconds = max(self.save_seconds, _SAFETY_FACTOR * (self.saved_at - now))
                if not self._has_time_for(expected):
                    raise OutOfTime
        self.stage_started = monotonic()

    def _has_time_for(self, seconds: float) -> bool:
        needed = _SAFETY_FACTOR * seconds + self.save_seconds + _SPARE_SECONDS
        return self.context.seconds_left() >= needed


def _interval() -> int:
    text = os.environ.get(INTERVAL_VARIABLE)
    if text and not text.isdecimal():
        raise UserError(f"{INTERVAL_VARIABLE} must be a whole number of seconds, not {text!r}")
    return int(text or _DEFAULT_INTERVAL)
