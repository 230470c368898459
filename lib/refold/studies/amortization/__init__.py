"""Amortized folding (section 5.3): the paper's network, and the one that Refold ships."""

from dataclasses import dataclass

from pydantic import PositiveInt

from refold.studies.amortization import equivariant
from refold.studies.amortization.config import EXPERIMENT, DenseConfig
from refold.studies.shared.timing import config as timing
from refold.trials.config import Config, given
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

ACCURATE_BELOW = 8  # outcomes, says the paper
_OUTCOME_COUNTS = (3, 4, 6, 8, 16, 32, 64)
_UNSEEN_SHAPES = [(2, 256), (5, 8), (5, 64), (5, 256)]  # (actions, outcomes)
_TIMED: tuple[timing.Method, ...] = (
    "integral_loop",
    "vertex_loop",
    "dense_network",
    "integral",
    "vertex",
    "amortized",
    "integral_torch",
)
_IN_TORCH: tuple[timing.Method, ...] = ("integral_torch_loop", "vertex_torch_loop", "dense_network")


@dataclass(frozen=True)
class Parameters(Config):
    seeds: PositiveInt = 3
    epochs: PositiveInt | None = None  # None leaves a value to the profile
    outcome_counts: tuple[PositiveInt, ...] | None = None


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the trials. The paper's set-up fits a CPU, so "standard" and "paper" are the same."""
    quick = profile == "quick"
    counts = sorted(chosen.outcome_counts or ((3, 6, 16) if quick else _OUTCOME_COUNTS))
    scale = given(n_train=500, n_test=100, samples=200, epochs=30) if quick else {}
    networks = [DenseConfig(n, **scale | given(epochs=chosen.epochs)) for n in counts]
    shapes = [(2, n) for n in counts] + (_UNSEEN_SHAPES[1:2] if quick else _UNSEEN_SHAPES)
    labels = given(matrices=20, samples=2_000) if quick else {}
    tests = [equivariant.EquivariantConfig(a, c, **labels) for a, c in shapes]
    timed = [timing.TimingConfig(_TIMED, n, 2, repeats=1 if quick else 5) for n in counts]
    accurate = [n for n in counts if n < ACCURATE_BELOW]
    alike = [
        timing.TimingConfig(_IN_TORCH, n, 2, repeats=1 if quick else 5, batch=batch)
        for n in accurate[-1:]
        for batch in (1, 100 if quick else 1_000)  # the paper tests on 1,000 losses
    ]
    return {
        "dense": over_seeds(EXPERIMENT, networks, chosen.seeds),
        "equivariant": over_seeds(equivariant.EXPERIMENT, tests, chosen.seeds),
        "timing": over_seeds(timing.EXPERIMENT, timed, chosen.seeds),
        "like_for_like": over_seeds(timing.EXPERIMENT, alike, chosen.seeds),
    }


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[
        Trial(EXPERIMENT, DenseConfig(4, n_train=500, n_test=400, samples=100, epochs=10), 0),
        Trial(equivariant.EXPERIMENT, equivariant.EquivariantConfig(3, 8, 20, 2_000), 0),
    ],
    is_headline=lambda part, config: part == "dense" and config.n_outcomes < ACCURATE_BELOW,
    compared=("methods", "n_outcomes", "relative_to", "batch"),
)
