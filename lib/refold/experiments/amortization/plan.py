"""The trials of the amortization chapter."""

from refold.experiments.amortization import dense, equivariant
from refold.experiments.speed import timing
from refold.experiments.trial import Plan, Profile, given, over_seeds

OUTCOME_COUNTS = [3, 4, 6, 8, 16, 32, 64]
UNSEEN_SHAPES = [(2, 256), (5, 8), (5, 64), (5, 256)]  # (actions, outcomes)
_TIMED: tuple[timing.Method, ...] = (
    "integral_loop",
    "vertex_loop",
    "dense_network",
    "integral",
    "vertex",
    "amortized",
    "integral_torch",
)


def plan(
    profile: Profile,
    seeds: int = 3,
    epochs: int | None = None,
    outcome_counts: list[int] | None = None,
) -> Plan:
    """The paper's set-up fits a CPU, so "standard" and "paper" are the same."""
    quick = profile == "quick"
    counts = sorted(outcome_counts or ([3, 6, 16] if quick else OUTCOME_COUNTS))
    scale = given(n_train=500, n_test=100, samples=200, epochs=30) if quick else {}
    networks = [dense.DenseConfig(n, **scale | given(epochs=epochs)) for n in counts]
    shapes = [(2, n) for n in counts] + (UNSEEN_SHAPES[1:2] if quick else UNSEEN_SHAPES)
    labels = given(matrices=20, samples=2_000) if quick else {}
    tests = [equivariant.EquivariantConfig(a, c, **labels) for a, c in shapes]
    timed = [timing.TimingConfig(_TIMED, n, 2, repeats=1 if quick else 5) for n in counts]
    return {
        "dense": over_seeds(dense.EXPERIMENT, networks, seeds),
        "equivariant": over_seeds(equivariant.EXPERIMENT, tests, seeds),
        "timing": over_seeds(timing.EXPERIMENT, timed, seeds),
    }
