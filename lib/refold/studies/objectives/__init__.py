"""The quality of the sets that each objective finds, and checks of the paper's proposition 2."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from pydantic import PositiveInt

from refold.studies.objectives import checks
from refold.studies.objectives.experiment import EXPERIMENT, QualityConfig
from refold.studies.shared.timing import config as timing
from refold.trials.config import Config, given
from refold.trials.own_code import OwnCode
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

_EXHAUSTIVE = QualityConfig(3, 0.3, "uniform", 6, (3,), test_samples=2_000, exhaustive=True)


@dataclass(frozen=True)
class Parameters(Config):
    """None leaves a value to the profile. All but `seeds` change only the main comparison."""

    seeds: PositiveInt | None = None
    n_outcomes: PositiveInt | None = None
    set_counts: tuple[PositiveInt, ...] | None = None
    samples: PositiveInt | None = None  # forecasts that a method may see
    objective: str | None = None  # your own objective, as FILE.py:FUNCTION


def parts(profile: Profile, chosen: Parameters) -> Plan:
    quick = profile == "quick"
    seeds = chosen.seeds or (2 if quick else 5)
    size = given(n_outcomes=30, samples=200, test_samples=2_000) if quick else {}
    size |= given(
        n_outcomes=chosen.n_outcomes, set_counts=chosen.set_counts, samples=chosen.samples
    )
    cases: Any = product(
        (3,) if quick else (3, 5, 8), (0.005, 0.05, 1.0), ("uniform", "heavy_tailed")
    )
    large = [replace(QualityConfig(*case), **size) for case in cases]
    if chosen.objective is not None:
        own = OwnCode.read(chosen.objective)
        large += [replace(config, objective=own) for config in large]
    small = replace(_EXHAUSTIVE, matrices=2 if quick else 8)
    exhaustive = [replace(small, n_outcomes=n) for n in ((6,) if quick else (6, 8, 10))]
    shapes = ((2, 5), (3, 6), (5, 8))
    misses = [checks.MissesConfig(*shape, matrices=2 if quick else 10) for shape in shapes]
    variance = [checks.VarianceConfig(n, repeats=20 if quick else 100) for n in (4, 16, 64)]

    def pricing(method: timing.Method, n_actions: int, n_outcomes: int) -> timing.TimingConfig:
        return timing.TimingConfig((method,), n_outcomes, n_actions, repeats=1 if quick else 3)

    shrink = 4 if quick else 1
    in_outcomes = [pricing("integral_costs", 3, n // shrink) for n in (128, 256, 512, 1024)]
    in_outcomes += [pricing("integral_loop", 3, n // shrink) for n in (16, 32, 64, 128)]
    in_actions = [pricing("integral_costs", a, 256 // shrink) for a in (2, 4, 8, 16, 32)]
    return {
        "quality": over_seeds(EXPERIMENT, large, seeds),
        "exhaustive": over_seeds(EXPERIMENT, exhaustive, seeds),
        "misses": over_seeds(checks.MISSES, misses, seeds),
        "variance": over_seeds(checks.VARIANCE, variance, seeds),
        "time_in_outcomes": over_seeds(timing.EXPERIMENT, in_outcomes, min(seeds, 3)),
        "time_in_actions": over_seeds(timing.EXPERIMENT, in_actions, min(seeds, 3)),
    }


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[
        Trial(EXPERIMENT, replace(_EXHAUSTIVE, n_outcomes=7, samples=100, test_samples=200), 0),
        Trial(checks.MISSES, checks.MissesConfig(3, 5, matrices=2), 0),
        Trial(checks.VARIANCE, checks.VarianceConfig(4, repeats=5), 0),
    ],
    compared=("methods",),
)
