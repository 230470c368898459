"""The settings of a timing trial, and its experiment."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from pydantic import PositiveInt

from refold.folding.objectives import OBJECTIVES
from refold.studies.shared.partitions import Objective
from refold.trials.config import Config
from refold.trials.trial import Deferred, Experiment, Labelled, Metrics

Baseline = Literal[
    "vertex_loop",
    "vertex_numpy",
    "integral_loop",
    "integral_numpy",
    "vertex_torch_loop",
    "integral_torch_loop",
    "max_increase_loop",  # estimated from a sample of pairs
    "integral_costs",  # `fold_costs`: every pair, unpruned
    "integral_torch",  # every pair, on the trial's device, with fresh draws
    "dense_network",  # one forward pass; its time does not depend on its weights
    "ward",
    "argsort",
]
if TYPE_CHECKING:  # a type checker cannot read the table of objectives
    Method = str
else:
    Method = Literal[Objective, Baseline]


@dataclass(frozen=True)
class TimingConfig(Config):
    methods: tuple[Method, ...]
    n_outcomes: PositiveInt
    n_actions: PositiveInt = 3
    n_sets: PositiveInt | None = None  # None times the first fold alone
    samples: PositiveInt = 1_000
    repeats: PositiveInt = 5
    memory: bool = False  # also measure the first method's peak, in a process of its own
    batch: PositiveInt = 1  # losses per call, for the dense network and the loops in torch

    def objectives(self) -> tuple[str, ...]:
        return tuple(method for method in self.methods if method in OBJECTIVES)


def _by_method(config: TimingConfig, metrics: Metrics) -> Labelled:
    timings = metrics["timings"]
    for method in config.methods:
        peak = timings.get("peak_bytes") if method == config.methods[0] else None
        measured = {"seconds": timings[method], "peak_bytes": peak}
        same = metrics["same_partition"].get(method)
        yield {"method": method}, {"timings": measured, "same_partition": same}


_RUN = Deferred("refold.studies.shared.timing.experiment")
EXPERIMENT = Experiment("fold_timing", 1, TimingConfig, _RUN, _by_method, timed=True)
