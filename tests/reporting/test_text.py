import pytest

from refold.reporting.page import provenance
from refold.trials.store import Identity, Result

MADE = {"commit": None, "clean": True, "hardware": {"cpu": "a CPU"}, "seconds": 1.0}


@pytest.mark.parametrize(
    ("trials", "expected"),
    [
        ([({"sets": sets}, seed) for sets in (5, 10) for seed in range(3)], "Seeds: 3."),
        ([({"world": seed}, seed) for seed in range(5)], "Seeds: 5."),
        ([({"sets": 5}, 0), ({"sets": 5}, 1), ({"sets": 10}, 0)], "Seeds: up to 2."),
    ],
)
def test_provenance_counts_the_seeds(trials, expected):
    results = [Result(Identity("toy", 1, config, {}, seed), {}, MADE) for config, seed in trials]
    assert expected in str(provenance(results))
