"""The average of the candidates and the choice among them, against known answers."""

from unittest.mock import Mock

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from refold import FoldedClassifier, LossTable, fold
from refold.decisions.calibration import HeldOut
from refold.decisions.selection import _average, _choose, _typical

ROWS = HeldOut(np.zeros((400, 2)), np.full(400, 1 / 400), np.arange(400))
# Patterns of +1 and -1 that have a mean of 0 and are uncorrelated.
FIRST, SECOND, THIRD = (1 - 2 * (np.arange(400) // 2**k % 2) for k in range(3))


def test_uncorrelated_errors_are_averaged_by_their_inverse_variances():
    def weights(*errors):
        return _average(np.array([np.outer(x, [1e-3, -1e-3]) for x in errors]), ROWS)

    assert weights(FIRST, 2 * SECOND) == pytest.approx([0.8, 0.2], abs=1e-4)
    # The third would get under 1%, which is not worth a model.
    assert weights(FIRST, 2 * SECOND, 10 * THIRD) == pytest.approx([0.8, 0.2, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("gain", "lead_over_average", "chosen"),
    [(0.9, 0.5, 0), (1.1, 9, 1), (5, 2.1, 1), (5, 1.9, 2), (5, -1, 2)],
)
def test_a_candidate_must_gain_one_standard_error_and_lead_the_average_by_two(
    gain, lead_over_average, chosen
):
    baseline = np.full(400, 10.0)
    candidate = baseline - (FIRST + gain * sem(FIRST))
    average = candidate + SECOND + lead_over_average * sem(SECOND)
    assert _choose(np.array([baseline, candidate, average]), 2, ROWS) == chosen


def test_the_standard_error_in_the_table_is_that_of_the_difference_from_the_first_candidate():
    # The outcomes can be told apart, but no line separates their sets.
    y = np.arange(80) % 4
    X = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])[y]
    y[40:44] = y[40:44][::-1]  # four held-out rows on which the unfolded model errs
    split = (np.arange(40), np.arange(40, 80))
    model = FoldedClassifier(LogisticRegression(), [[0, 0, 1, 1], [1, 1, 0, 0]], cv=[split])
    unfolded, constant = np.arange(40) < 4, y[40:] >= 2
    errors = model.fit(X, y).cv_results_["standard_error"][:2]
    assert errors == pytest.approx([0, sem(1.0 * constant - unfolded)])


def test_an_action_that_is_never_needed_does_not_split_a_set():
    y = np.arange(30) % 3
    loss = [[0, 5, 5], [0, 0, 5], [5, 5, 0]]  # the second action is as good as the first, or better
    model = FoldedClassifier(DummyClassifier(), loss, cv=2).fit(y[:, None], y)
    assert model.candidate_sets_["2 sets by best action"] == [[0, 1], [2]]


def test_the_typical_forecasts_follow_the_weights_of_the_rows():
    q, weights = np.eye(2)[np.arange(100) % 2], np.tile([0.018, 0.002], 50)
    assert _typical(q, weights).mean(axis=0) == pytest.approx([0.9, 0.1])


def test_regret_sets_are_sought_for_the_forecasts_and_the_priors_of_the_traffic(monkeypatch):
    monkeypatch.setattr("refold.decisions.selection.fold", spy := Mock(wraps=fold))
    y, priors = np.arange(60) % 3, np.array([0.6, 0.3, 0.1])
    X = (y == 2)[:, None].astype(float)  # it cannot tell 0 from 1
    loss = LossTable(1 - np.eye(3), priors=priors)
    FoldedClassifier(DecisionTreeClassifier(), loss, n_sets=2, random_state=0).fit(X, y)
    forecasts, counts = np.unique(spy.call_args.kwargs["samples"], axis=0, return_counts=True)
    assert forecasts == pytest.approx(np.array([[0, 0, 1], [2 / 3, 1 / 3, 0]]))
    assert counts.tolist() == [6, 54] and spy.call_args.kwargs["weights"] == pytest.approx(priors)
