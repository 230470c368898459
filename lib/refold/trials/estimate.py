"""How long trials will take, judged by stored trials and by those that have just finished."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean, median
from typing import Any

from pydantic_core import to_jsonable_python

from refold.trials import store
from refold.trials.execution import local_workers
from refold.trials.settings import Settings
from refold.trials.trial import Experiment, Trial

_LENGTHS = ("epochs", "rounds")  # a duration is scaled by their sum


class Progress:
    """The trials that a command has still to run, and an estimate of their time.

    A trial is listed twice if it will be run twice.
    """

    def __init__(self, trials: list[Trial], settings: Settings) -> None:
        self.total, self.left = len(trials), list(trials)
        self._on_cluster = bool(settings.scheduler)
        device = settings.device if self._on_cluster else settings.chosen_device
        self._workers = 1 if self._on_cluster else local_workers(device)
        rates = {e: _rates(e, settings, device) for e in {trial.experiment for trial in trials}}
        self._predicted: dict[Trial, float] = {}  # seconds, from stored trials of the same work
        for trial in trials:
            config = to_jsonable_python(asdict(trial.config))
            if rate := rates[trial.experiment].get(_work(config)):
                self._predicted[trial] = rate * _length(config)
        self._finished: dict[str, list[float]] = defaultdict(list)  # seconds, by experiment

    @property
    def done(self) -> int:
        return self.total - len(self.left)

    def finish(self, trial: Trial, seconds: float | None) -> None:
        """Count a trial as done. `seconds` is its duration, or None if it gave no result."""
        if trial in self.left:  # it may be absent, if another run removed its result meanwhile
            self.left.remove(trial)
        if seconds is not None:
            self._finished[trial.experiment.name].append(seconds)

    def described(self) -> str:
        """Say how many trials are left, and how long stored trials of the same work took."""
        known = [self._predicted[trial] for trial in self.left if trial in self._predicted]
        words = f"{len(self.left)} trial{'s' * (len(self.left) > 1)}"
        if not known:
            return f"{words}; none like them is stored, so there is no estimate until one finishes"
        where = "" if self._on_cluster else f" with {self._workers} at a time"
        unknown = len(self.left) - len(known)
        rest = f", and {unknown} with no estimate yet" if unknown else ""
        return f"{words}; by recorded durations, {self._duration(known)}{where}{rest}"

    def time_left(self) -> str:
        """Say how long the rest should take, or nothing before any trial has finished.

        A trial that no stored one predicts is taken to last as long as the finished trials of its
        experiment or, failing those, of any experiment.
        """
        if not self._finished or not self.left:
            return ""
        means = {name: fmean(seconds) for name, seconds in self._finished.items()}
        overall = fmean(means.values())
        seconds = [self._predicted.get(t, means.get(t.experiment.name, overall)) for t in self.left]
        return f"{self._duration(seconds)} left"

    def _duration(self, seconds: list[float]) -> str:
        total = max(sum(seconds) / self._workers, *seconds)
        unit, size = ("h", 3600) if total > 5400 else ("min", 60) if total > 90 else ("s", 1)
        shared = " of work to share among the workers" if self._on_cluster else ""
        return f"about {float(f'{total / size:.2g}'):g} {unit}{shared}"


def _rates(experiment: Experiment, settings: Settings, device: str) -> dict[str, float]:
    """Return the median seconds per epoch for each kind of work, on that kind of device.

    The user's own durations replace the recorded ones.
    """
    rates: dict[str, float] = {}
    for folder in (settings.recorded_dir, settings.results_dir):
        found = defaultdict(list)
        for result in store.sound_results(folder, experiment):
            config = result.identity.with_new_fields(experiment.config).config
            if ("gpu" in result.provenance["hardware"]) == device.startswith("cuda"):
                found[_work(config)].append(result.provenance["seconds"] / _length(config))
        rates |= {work: median(seconds) for work, seconds in found.items()}
    return rates


def _work(config: dict[str, Any]) -> str:
    """Return a text that is the same for configs whose epochs should cost the same.

    Any size, count or method can change the cost many times over. A real number, such as a
    learning rate, is taken not to.
    """
    sizes = (item for item in config.items() if not isinstance(item[1], float))
    return repr(sorted(item for item in sizes if item[0] not in _LENGTHS))


def _length(config: dict[str, Any]) -> int:
    return sum(config.get(name, 0) for name in _LENGTHS) or 1
