import pytest

from refold.files import UserError
from refold.reporting.claims import Claim
from refold.reporting.quoting import with_numbers
from refold.reporting.statistics import interval
from refold.reporting.verdicts import Measurement, Verdict

CLAIM = Claim("toy.gains", "authors", "It gains", "A less B", "above", "points", reported=0.181)
ROW = Verdict(
    CLAIM, "standard", "toy", Measurement("toy.gains", "d", "D", interval([-0.03, -0.02]))
)


def test_a_sentence_quotes_a_rows_numbers_in_the_claims_unit():
    text = " ".join(f"{{{kind} toy.gains/d}}" for kind in ("mean", "size", "paper", "interval"))
    assert with_numbers(f"{text} {{term}}`set`", [ROW]).split() == [
        *("−2.5", "2.5", "18.1"),
        *("−2.5", "[−8.9,", "3.9]"),  # the t quantile of one degree of freedom is 12.7
        "{term}`set`",
    ]


def test_quoting_a_row_that_does_not_exist_is_an_error():
    with pytest.raises(UserError, match=r"toy\.gains/other"):
        with_numbers("{mean toy.gains/other}", [ROW])
