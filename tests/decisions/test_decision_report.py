"""`FoldedClassifier.report`, against sums by hand and SciPy's t tests."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp, ttest_rel
from sklearn.dummy import DummyClassifier
from sklearn.tree import DecisionTreeClassifier

from refold import FoldedClassifier, read_loss

LOSS = pd.DataFrame(
    [[1, 9], [3, 2], [20, 20]], index=["walk", "drive", "stay in"], columns=["sun", "rain"]
)
# The model walks on an input of 0 and drives on 1. That is wrong once in rain, and twice in sun.
X = np.array([0] * 6 + [1] * 4)[:, None]
Y = ["sun"] * 5 + ["rain"] * 3 + ["sun"] * 2
LOSSES = [1] * 5 + [9, 2, 2, 3, 3]


def fitted(loss):
    model = FoldedClassifier(DecisionTreeClassifier(), loss, cv=2, random_state=0)
    return model.fit([[0], [1]] * 4, ["sun", "rain"] * 4)


def test_it_gives_the_loss_the_actions_and_the_mistakes():
    report = fitted(LOSS).report(X, Y)
    assert (report.n_rows, report.mean_loss, report.regret) == pytest.approx((10, 2.4, 1.1))
    assert report.interval == pytest.approx(ttest_1samp(LOSSES, 0).confidence_interval())
    assert report.actions.index.tolist() == ["walk", "drive", "stay in"]
    by_hand = np.array([[6, 0.6, 14 / 6], [4, 0.4, 2.5], [0, 0, np.nan]])
    assert report.actions.to_numpy() == pytest.approx(by_hand, nan_ok=True)
    assert report.mistakes.to_numpy().tolist() == [
        ["rain", "walk", "drive", 1, 7, pytest.approx(7 / 11)],
        ["sun", "drive", "walk", 2, 2, pytest.approx(4 / 11)],
    ]
    assert report.difference is None and report.priors_covered is None
    assert "10 rows is 2.4 (95% interval 0.6" in str(report) and "63.6%" in str(report)


def test_the_difference_from_another_model_is_paired():
    model, drives = fitted(LOSS), DummyClassifier().fit(X, ["sun", "rain"] * 5)
    report, theirs = model.report(X, Y, against=drives), LOSS.loc["drive", Y]
    assert report.difference == pytest.approx(2.4 - theirs.mean())
    paired = ttest_rel(LOSSES, theirs).confidence_interval()
    assert report.difference_interval == pytest.approx(paired)
    assert "not clearly different" in str(report)
    assert "is better" in str(model.report(X[:5], Y[:5], against=drives))
    assert "is worse" in str(model.report(X[:2], ["rain"] * 2, against=drives))


def test_the_rows_are_weighted_to_the_priors_and_missing_outcomes_are_named_as_such():
    model = fitted(read_loss(LOSS.T.assign(prior=[0.9, 0.1]), rows="outcomes"))
    report = model.report(X, Y)
    assert report.mean_loss == pytest.approx(0.9 * 11 / 7 + 0.1 * 13 / 3)
    assert report.mean_loss == pytest.approx(-model.score(X, Y))
    assert report.actions.at["walk", "share"] == pytest.approx(0.9 * 5 / 7 + 0.1 / 3)
    assert report.mistakes["outcome"].tolist() == ["sun", "rain"]
    assert "weighted" in str(report) and "lack" not in str(report)
    flawless = model.report(X[:5], Y[:5])
    assert flawless.mistakes.empty and "priors add up to 0.1" in str(flawless)


@pytest.mark.parametrize(
    ("rows", "y", "message"),
    [(X, Y[:5], "inconsistent"), (X[:1], Y[:1], "at least 2 rows"), (X[:2], ["fog"] * 2, "fog")],
)
def test_bad_rows_are_refused_with_the_cause(rows, y, message):
    with pytest.raises(ValueError, match=message):
        fitted(LOSS).report(rows, y)
