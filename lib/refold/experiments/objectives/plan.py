"""The trials of the chapters on folding and on the objectives."""

from dataclasses import replace
from itertools import product
from typing import Any

from refold.experiments.objectives import checks, quality
from refold.experiments.speed import timing
from refold.experiments.trial import Plan, Profile, given, over_seeds


def folding_plan(profile: Profile, seeds: int = 5, matrices: int = 200) -> Plan:
    """These take a second, so every profile runs them in full."""
    config = checks.PropositionsConfig(matrices)
    return {"propositions": over_seeds(checks.PROPOSITIONS, [config], seeds)}


def plan(
    profile: Profile,
    seeds: int | None = None,
    n_outcomes: int | None = None,
    set_counts: list[int] | None = None,
    samples: int | None = None,
) -> Plan:
    quick = profile == "quick"
    seeds = (2 if quick else 5) if seeds is None else seeds
    size = given(n_outcomes=30, samples=200, test_samples=2_000) if quick else {}
    size |= given(n_outcomes=n_outcomes, set_counts=set_counts, samples=samples)
    cases: Any = product(
        (3,) if quick else (3, 5, 8), (0.005, 0.05, 1.0), ("uniform", "heavy_tailed")
    )
    large = [replace(quality.QualityConfig(*case), **size) for case in cases]
    small = quality.QualityConfig(3, 0.3, "uniform", 6, (3,), test_samples=2_000, exhaustive=True)
    small = replace(small, matrices=2 if quick else 8)
    exhaustive = [replace(small, n_outcomes=n) for n in ((6,) if quick else (6, 8, 10))]
    shapes = ((2, 5), (3, 6), (5, 8))
    misses = [checks.MissesConfig(*shape, matrices=2 if quick else 10) for shape in shapes]
    variance = [checks.VarianceConfig(n, repeats=20 if quick else 100) for n in (4, 16, 64)]

    def pricing(method: Any, n_actions: int, n_outcomes: int) -> timing.TimingConfig:
        return timing.TimingConfig((method,), n_outcomes, n_actions, repeats=1 if quick else 3)

    shrink = 4 if quick else 1
    in_outcomes = [pricing("integral_costs", 3, n // shrink) for n in (128, 256, 512, 1024)]
    in_outcomes += [pricing("integral_loop", 3, n // shrink) for n in (16, 32, 64, 128)]
    in_actions = [pricing("integral_costs", a, 256 // shrink) for a in (2, 4, 8, 16, 32)]
    return {
        "quality": over_seeds(quality.EXPERIMENT, large, seeds),
        "exhaustive": over_seeds(quality.EXPERIMENT, exhaustive, seeds),
        "misses": over_seeds(checks.MISSES, misses, seeds),
        "variance": over_seeds(checks.VARIANCE, variance, seeds),
        "time_in_outcomes": over_seeds(timing.EXPERIMENT, in_outcomes, min(seeds, 3)),
        "time_in_actions": over_seeds(timing.EXPERIMENT, in_actions, min(seeds, 3)),
    }
