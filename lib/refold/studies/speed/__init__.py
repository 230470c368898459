"""The benchmark: the targets of speed and memory, and time against the number of outcomes."""

from dataclasses import dataclass
from typing import get_args

from pydantic import PositiveInt

from refold.studies.shared.timing.config import EXPERIMENT, Baseline, Method, TimingConfig
from refold.trials.config import Config
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

TIMED_OBJECTIVES = ("vertex", "integral", "max_increase", "amortized", "regret")
N_SETS = 5
MEMORY_LIMIT = 10**9  # bytes


@dataclass(frozen=True)
class Target:
    method: Method
    baseline: Method
    n_outcomes: int
    speed_up: float  # the least; below 1 it allows that much more time than the baseline's
    memory: bool = False
    n_actions: int = 3


TARGETS = (
    Target("vertex", "vertex_numpy", 1_600, 1_000),
    Target("vertex", "argsort", 1_000_000, 1 / 30, memory=True),
    Target("integral", "integral_numpy", 400, 200),
    Target("integral", "ward", 1_600, 1 / 100, memory=True),
    Target("max_increase", "max_increase_loop", 64, 100),
    Target("regret", "ward", 5_000, 1 / 10, n_actions=5),
)
# The cost of regret counts as near-linear if a tenth of the outcomes is at most this much quicker.
GROWTH_OUTCOMES, GROWTH_LIMIT = 100_000, 15
_OUTCOME_COUNTS = (16, 32, 64, 128, 400, 1_600, 10_000, 100_000, 1_000_000)
_TIMED_UP_TO: dict[Method, int] = {
    "vertex": 1_000_000,
    "integral": 1_600,
    "max_increase": 400,
    "amortized": 1_600,
    "regret": 1_600,
    "ward": 10_000,
    "vertex_loop": 128,
    "integral_loop": 64,
    "max_increase_loop": 64,
}


@dataclass(frozen=True)
class Parameters(Config):
    seeds: PositiveInt = 1
    largest: PositiveInt | None = None  # caps the outcomes; a target is judged only at its own size


def parts(profile: Profile, chosen: Parameters) -> Plan:
    largest = chosen.largest or (32 if profile == "quick" else max(_OUTCOME_COUNTS))
    targets = [
        TimingConfig(
            (t.method, t.baseline), min(t.n_outcomes, largest), t.n_actions, N_SETS, memory=t.memory
        )
        for t in TARGETS
    ]
    grown = min(GROWTH_OUTCOMES, largest)
    targets += [
        TimingConfig(("regret",), max(grown // 10, N_SETS + 1), 5, N_SETS),
        TimingConfig(("regret",), grown, 5, N_SETS, memory=True),
    ]
    curves = [
        TimingConfig(
            tuple(m for m, most in _TIMED_UP_TO.items() if n <= most), n, n_sets=N_SETS, repeats=3
        )
        for n in sorted({min(n, largest) for n in _OUTCOME_COUNTS})
    ]
    return {
        "targets": over_seeds(EXPERIMENT, targets, chosen.seeds),
        "curves": over_seeds(EXPERIMENT, curves, chosen.seeds),
    }


_EVERY_METHOD = (*TIMED_OBJECTIVES, *get_args(Baseline))

STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[Trial(EXPERIMENT, TimingConfig(_EVERY_METHOD, 8, n_sets=6, repeats=1), 0)],
    compared=("methods", "n_outcomes"),
    benchmark=lambda: {"targets": parts("standard", Parameters())["targets"]},
)
