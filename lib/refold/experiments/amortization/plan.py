"""The trials of the amortization chapter."""

from refold.experiments.amortization import dense, equivariant
from refold.experiments.trial import Profile, Trial, given, over_seeds

OUTCOME_COUNTS = [3, 4, 6, 8, 16, 32, 64]
UNSEEN_ACTIONS, UNSEEN_OUTCOMES = 5, 256

_QUICK_DENSE = {"n_train": 500, "n_test": 100, "samples": 200, "epochs": 30}
_QUICK_EQUIVARIANT = {"matrices": 20, "samples": 2_000}


def dense_trials(
    profile: Profile,
    seeds: int | None = None,
    epochs: int | None = None,
    outcome_counts: list[int] | None = None,
) -> list[Trial]:
    values = (_QUICK_DENSE if profile == "quick" else {}) | given(epochs=epochs)
    configs = [dense.DenseConfig(n, **values) for n in outcome_counts or OUTCOME_COUNTS]
    return over_seeds(dense.EXPERIMENT, configs, 3 if seeds is None else seeds)
