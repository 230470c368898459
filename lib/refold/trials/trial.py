"""An experiment, a trial of it, and the context in which a trial runs."""

import json
import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, Literal

import numpy as np

from refold.trials.config import Config

Profile = Literal["quick", "standard", "paper"]

# Plain JSON values. Two names are special to `refold verify`: "prefix" holds a training run's loss
# in its first epochs, and "timings" holds whatever depends on the machine and is never compared.
Metrics = dict[str, Any]
PREFIX_EPOCHS = 2
_NOT_FINITE = ("NaN", "Infinity", "-Infinity")  # JSON lacks these numbers, so they are kept as text

# A trial's metrics in groups, each under the columns that label it, such as {"method": "vertex"}.
Labelled = Iterable[tuple[dict[str, Any], Metrics]]


class OutOfTime(Exception):
    """A trial raises this once it has saved a checkpoint, because its time is up."""


@dataclass(frozen=True)
class Context:
    """Where a trial runs. None of this is part of its key."""

    data_dir: Path | None = None
    device: str = "cpu"
    prefix_only: bool = False  # stop after PREFIX_EPOCHS, and return what is known by then
    cache_dir: Path | None = None  # for what trials share, such as frozen features
    checkpoint: Path | None = None  # where a long trial keeps its state between epochs
    deadline: float = math.inf  # the time.time() at which the trial's process is stopped
    show_progress: bool = False  # the trial runs alone, and may draw a progress bar
    data_in_file_order: bool = False  # read rows in file order, as a byte-keyed checkpoint needs

    def seconds_left(self) -> float:
        return self.deadline - time.time()


def unlabelled(config: Config, metrics: Metrics) -> Labelled:
    return [({}, metrics)]


@dataclass(frozen=True)
class Deferred:
    """An experiment's `run`, imported only when it runs, so that reading results needs no torch."""

    module: str
    function: str = "run"

    def load(self) -> Callable[[Any, int, Context], Metrics]:
        return getattr(import_module(self.module), self.function)

    def __call__(self, config: Any, seed: int, context: Context) -> Metrics:
        return self.load()(config, seed, context)


@dataclass(frozen=True)
class Experiment:
    name: str
    version: int  # raise it whenever a change alters the results
    config: type[Config]
    run: Callable[[Any, int, Context], Metrics]
    labelled: Callable[[Any, Metrics], Labelled] = unlabelled  # splits the metrics by method
    trains: bool = False  # its numbers vary a little with the processor's rounding
    stops_early: bool = True  # whether its training obeys `Context.prefix_only`
    timed: bool = False  # needs the machine to itself


@dataclass(frozen=True)
class Trial:
    experiment: Experiment
    config: Config
    seed: int


Plan = dict[str, list[Trial]]  # a chapter's trials, in named parts


def trials_of(plan: Plan) -> list[Trial]:
    return list(dict.fromkeys(trial for part in plan.values() for trial in part))


def over_seeds(experiment: Experiment, configs: Iterable[Config], seeds: int) -> list[Trial]:
    return [Trial(experiment, config, seed) for config in configs for seed in range(seeds)]


def rounded(values: Any, digits: int = 5) -> Any:
    """Return a number or an array as rounded floats or lists, to keep the JSON short."""
    return np.round(np.asarray(values, dtype=np.float64), digits).tolist()


def as_stored(metrics: Metrics) -> Metrics:
    """Return the metrics as they will be read back from a result's file."""
    return json.loads(json.dumps(metrics), parse_constant=str)


def is_finite(metrics: Metrics) -> bool:
    """Return whether stored metrics are free of NaN and infinity, which divergence leaves."""
    text = json.dumps(metrics)
    return not any(f'"{word}"' in text for word in _NOT_FINITE)


def flattened(metrics: Any, path: str = "") -> Iterator[tuple[str, np.ndarray]]:
    """Yield each metric's dotted name and array. A list of dicts is read as a dict of lists.

    >>> [(name, array.tolist()) for name, array in flattened({"a": {"b": 1}, "c": [{"d": 2}]})]
    [('a.b', 1.0), ('c.d', [2.0])]
    """
    if isinstance(metrics, list) and metrics and isinstance(metrics[0], dict):
        metrics = {name: [entry[name] for entry in metrics] for name in metrics[0]}
    if isinstance(metrics, dict):
        for name, value in metrics.items():
            yield from flattened(value, f"{path}.{name}" if path else name)
    elif metrics is not None:
        array = np.array(metrics)
        if array.dtype.kind != "U" or np.isin(array, _NOT_FINITE).any():
            with suppress(ValueError):  # they may be names, of which one happens to be "NaN"
                array = array.astype(np.float64)
        yield path, array
