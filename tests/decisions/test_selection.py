"""The average of the candidates and the choice among them, against known answers."""

import numpy as np
import pytest
from scipy.stats import sem
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from refold import FoldedClassifier, LossTable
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


@pytest.mark.parametrize("confused", [[0, 2], [0, 3]])
def test_regret_sets_join_the_outcomes_that_the_forecasts_cannot_tell_apart(confused):
    y = np.repeat(range(4), [18, 16, 14, 12])
    X = np.isin(y, confused)[:, None].astype(float)
    model = FoldedClassifier(LogisticRegression(C=100), 1 - np.eye(4), n_sets=2, random_state=0)
    assert confused in model.fit(X, y).sets_


def test_regret_sets_weigh_the_outcomes_of_a_set_by_their_priors():
    # A set acts as its commonest outcome would. So the rare one, 1, must join the one whose action
    # costs it least, which is 0. With even weights, the set of 0 and 1 would take the action of 1.
    loss = LossTable(
        np.array([[0, 2, 9], [1, 0, 9], [9, 3, 0]]), priors=np.array([0.49, 0.02, 0.49])
    )
    y = np.arange(60) % 3
    model = FoldedClassifier(KNeighborsClassifier(), loss, n_sets=2, random_state=0)
    assert model.fit(np.eye(3)[y], y).sets_ == [[0, 1], [2]]
