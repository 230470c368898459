import pytest

from refold.reporting.claims import Claim
from refold.reporting.headlines import Headline, summary
from refold.reporting.statistics import interval
from refold.reporting.verdicts import Measurement, Verdict

CLAIM = Claim("toy.gains", "authors", "It gains", "A less B", "above", reported=10)
SAMPLES = {"above": [5, 6, 7], "below": [-5, -6, -7], "near": [-1, 0, 1], "wide": [-20, 0, 20]}


def headline(*samples):
    """A sample whose name ends in "?" comes from a set-up without signal."""
    measured = (
        Measurement("toy.gains", name, name, interval(SAMPLES[name.rstrip("?")]), "?" not in name)
        for name in samples
    )
    return Headline([Verdict(CLAIM, "standard", "toy", one) for one in measured], "")


@pytest.mark.parametrize(
    ("samples", "outcome"),
    [
        (["above", "above", "below?"], "held"),
        (["above", "near"], "held in some set-ups"),
        (["below", "above"], "held in some set-ups"),
        (["below", "above?"], "failed"),
        (["near"], "fell short of the paper"),
        (["near", "wide"], "stayed open"),
        (["above?"], "could not be tested"),
    ],
)
def test_what_became_of_a_claim(samples, outcome):
    assert headline(*samples).line() == f"**{outcome.capitalize()}.** *It gains.*"


def test_the_summary_counts_each_outcome():
    found = [headline("below"), headline("above"), headline("below")]
    assert summary(found) == "Of its 3 headline claims, 1 held and 2 failed."
