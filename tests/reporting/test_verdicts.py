"""The verdict rule, on made-up intervals."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from refold.reporting import verdicts
from refold.reporting.claims import Claim, Finding, Ledger
from refold.reporting.effects_figure import effects_figure
from refold.reporting.statistics import Interval, interval
from refold.reporting.verdict_tables import answer_table, deciding_digits
from refold.reporting.verdicts import Measurement, Verdict, as_record, is_supported, judge

BELOW_8 = {"side": "below", "threshold": 8, "reported": 0}


def claim(**fields):
    plain = {"id": "x", "whose": "authors", "statement": "", "test": "", "side": "above"}
    return Claim(**plain | fields)


@pytest.mark.parametrize(
    ("fields", "low", "high", "expected"),
    [
        ({"reported": 4}, 0.1, 9, ("holds", None, "as_reported")),
        ({"reported": 4}, 0.1, 0.2, ("holds", None, "smaller")),
        ({"reported": 4}, 5, 6, ("holds", None, "larger")),
        ({"reported": 4, "same_scale": False}, 5, 6, ("holds", None, None)),
        ({"reported": 4}, -1, 0.001, ("inconclusive", "too_wide", "smaller")),
        ({}, -1, -0.001, ("fails", "opposite", None)),
        ({"negligible": 1}, -0.9, 0.9, ("fails", "negligible", None)),
        ({"negligible": 1}, -1.1, 0.9, ("inconclusive", "too_wide", None)),
        ({"negligible": 1}, -0.9, 1.1, ("inconclusive", "too_wide", None)),
        ({"threshold": 5, "no_effect": 1}, 2, 3, ("fails", "short", None)),
        ({"threshold": 5, "no_effect": 1}, -1, 0, ("fails", "opposite", None)),
        ({"negligible": 1}, 0.1, 0.9, ("holds", None, None)),
        ({}, 0, 0, ("inconclusive", "too_wide", None)),
        ({}, -np.inf, np.inf, ("inconclusive", "too_wide", None)),
        (BELOW_8, 1, 7, ("holds", None, "larger")),
        (BELOW_8, -2, -1, ("holds", None, "smaller")),
        (BELOW_8, 0, 1, ("holds", None, "as_reported")),
        (BELOW_8, 7, 9, ("inconclusive", "too_wide", "larger")),
        (BELOW_8, 8.1, 9, ("fails", "opposite", "larger")),
    ],
)
def test_the_verdict_rule(fields, low, high, expected):
    row = Verdict(
        claim(**fields), "quick", "toy", Measurement("x", "a", "A", Interval(0, low, high, 3))
    )
    record = json.loads(json.dumps(as_record(row), allow_nan=False))
    assert (record["verdict"], record["reason"], record["size"]) == expected


def test_a_set_up_without_signal_decides_no_claim():
    def verdict(low, high):
        measured = Measurement("x", "a", "A", Interval(0, low, high, 3), has_signal=False)
        row = Verdict(claim(), "quick", "toy", measured)
        return row.verdict, row.reason

    assert verdict(-2, -1) == verdict(1, 2) == ("inconclusive", "no_signal")


def test_the_authors_comparison_in_a_control_of_ours_is_ours_and_has_no_figure_of_theirs():
    def record(is_ours):
        measured = Measurement("x", "a", "A", Interval(0, -2, -1, 3), is_ours=is_ours)
        row = as_record(Verdict(claim(reported=4), "quick", "toy", measured))
        return row["whose"], row["reported"], row["size"], row["verdict"]

    assert record(is_ours=False) == ("authors", 4, "smaller", "fails")
    assert record(is_ours=True) == ("refold", None, None, "fails")


def test_holms_correction_runs_over_one_claims_data_sets(monkeypatch):
    stated = Ledger("ORIGAMI", [claim(reported_on={"1": 5})])
    monkeypatch.setattr(verdicts, "ledgers", lambda: {"toy": stated})
    samples = [np.array([-1, -0.5, 0, 0.5, 1]) + shift for shift in (3, 1.1, 0)]
    strong, marginal, none = (stats.ttest_1samp(sample, 0).pvalue for sample in samples)
    assert strong < 0.05 / 3 and 0.05 / 2 < marginal < 0.05 < none
    evidence = [Measurement("x", str(k), "", interval(s)) for k, s in enumerate(samples)]
    rows = judge(evidence, "", "toy")
    assert [(row.verdict, row.survives_holm, row.reported) for row in rows] == [
        ("holds", True, None),
        ("holds", False, 5),
        ("inconclusive", None, None),
    ]


@pytest.mark.parametrize(
    ("low", "high", "digits"), [(-0.2, 0.3, 3), (0.0002, 0.3, 4), (-0.005, 0.01002, 5), (0, 0.3, 3)]
)
def test_digits_show_on_which_side_of_a_deciding_line_an_interval_ends(low, high, digits):
    measured = Measurement("x", "", "", Interval((low + high) / 2, low, high, 5))
    assert deciding_digits(Verdict(claim(negligible=0.01), "standard", "", measured)) == digits


def test_an_answer_shows_shares_as_points_and_says_when_the_papers_effect_is_ruled_out():
    stated = claim(unit="points", reported=0.181)
    measured = Measurement("x", "a", "A", Interval(0.001, -0.02, 0.022, 5))
    *_, row = answer_table([Verdict(stated, "standard", "folding", measured)]).splitlines()
    assert row.replace("\u00a0", " ").startswith("| A | 18.1 | 0.1 [−2.0, 2.2] |")
    assert "no effect of the paper's size" in row and "either answer" not in row


def test_an_interval_that_holds_a_threshold_other_than_zero_is_not_called_no_effect():
    measured = Measurement("x", "a", "A", Interval(8, 7, 9, 5))
    row = Verdict(claim(**BELOW_8), "standard", "folding", measured)
    assert "not the paper's number" in answer_table([row])


@pytest.mark.parametrize(
    ("low", "high", "has_signal", "entry"),
    [
        (1, 2, True, "holds"),
        (-2, -1, True, "fails"),
        (-1, 1, True, "inconclusive, but excludes the paper's figure"),
        (-2, -1, False, "inconclusive: the set-up could not show it"),
        (-1, 5, True, "inconclusive: interval too wide"),
    ],
)
def test_the_picture_of_effects_says_why_a_row_is_inconclusive(low, high, has_signal, entry):
    measured = Measurement("x", "a", "A", Interval((low + high) / 2, low, high, 5), has_signal)
    row = Verdict(claim(reported=4), "standard", "folding", measured)
    (legend,) = effects_figure([row], pd.DataFrame({"trial": []})).legends
    assert [text.get_text() for text in legend.get_texts()] == ["the paper", entry]


def test_only_the_authors_rows_are_headlines():
    def is_headline(data_id, is_ours=False):
        measured = Measurement("x", data_id, "", Interval(0, 1, 2, 3), is_ours=is_ours)
        return Verdict(claim(headline=("a",)), "standard", "toy", measured).headline

    assert is_headline("a") and not is_headline("b") and not is_headline("a", is_ours=True)


@pytest.mark.parametrize(
    ("measured", "survives"),
    [
        ([Interval(5, 4.9, 5.1, 3)] * 2, [True, True]),
        ([Interval(5.4, 4.85, 5.95, 3)] * 2, [False, False]),
        ([Interval(5, 4.9, 5.1, 3)], [None]),
    ],
)
def test_holm_tests_a_negligible_difference_at_its_bands_edge(measured, survives, monkeypatch):
    stated = Ledger("ORIGAMI", [claim(threshold=5, negligible=1)])
    monkeypatch.setattr(verdicts, "ledgers", lambda: {"toy": stated})
    rows = judge([Measurement("x", str(k), "", x) for k, x in enumerate(measured)], "", "toy")
    assert {row.reason for row in rows} == {"negligible"}
    assert [row.survives_holm for row in rows] == survives


def test_a_finding_needs_every_verdict_that_it_rests_on():
    rows = [
        Verdict(claim(), "standard", "toy", Measurement("x", data_id, "", Interval(0, *ends, 3)))
        for data_id, ends in {"a": (1, 2), "b": (-2, -1)}.items()
    ]
    assert is_supported(Finding("", {"x": {"a": "holds", "b": "fails"}}), rows)
    assert not is_supported(Finding("", {"x": {"a": "holds", "b": "holds"}}), rows)
    assert not is_supported(Finding("", {"x": {"a": "holds", "c": "holds"}}), rows)
