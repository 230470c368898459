"""Decisions where the mix of outcomes is not that of training, against Bayes' decision."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn import config_context
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from refold import FoldedClassifier, loss_scorer, read_loss

OUTCOMES = np.array(["refund", "fraud", "hours", "balance", "card", "loan"])
LOSS = pd.DataFrame(
    [[0, 0, 3, 3, 4, 4], [4, 4, 0, 0, 3, 3], [3, 3, 4, 4, 0, 0]],
    index=["money desk", "help desk", "credit desk"],
    columns=OUTCOMES,
)
EVEN, TRAFFIC = np.full(6, 1 / 6), np.array([10, 1, 1, 1, 1, 4]) / 18
CENTRES = 1.2 * np.eye(6)


def draw(mix, n, seed):
    """Gaussian rows round each outcome's centre, with the outcomes in that mix."""
    codes = np.searchsorted(np.cumsum(mix), (np.arange(n) + 0.5) / n)
    return CENTRES[codes] + np.random.default_rng(seed).normal(size=(n, 6)), OUTCOMES[codes]


def posterior(X, mix):
    return softmax(X @ CENTRES.T + np.log(mix), axis=1)


def stated(priors, loss=LOSS):
    return read_loss(loss.T.assign(prior=priors), rows="outcomes", priors="prior")


def fit(estimator, loss, X, y, **options):
    return FoldedClassifier(estimator, loss, **{"cv": 3, "random_state": 0} | options).fit(X, y)


X_TRAFFIC, _ = draw(TRAFFIC, 4_000, seed=1)
TRUE_LOSSES = posterior(X_TRAFFIC, TRAFFIC) @ LOSS.to_numpy().T
BAYES = TRUE_LOSSES.min(axis=1).mean()  # it is also the regret, since each outcome's best is 0


def regret(actions):
    return TRUE_LOSSES[np.arange(len(actions)), LOSS.index.get_indexer(actions)].mean()


@pytest.mark.parametrize("trained_on", [EVEN, TRAFFIC[::-1]])
@pytest.mark.parametrize(
    "learner", [LogisticRegression(), LogisticRegression(class_weight="balanced"), GaussianNB()]
)
def test_with_the_mix_stated_either_way_it_is_as_good_as_by_hand_and_near_bayes(
    learner, trained_on
):
    X, y = draw(trained_on, 2_000, seed=0)
    unaware = fit(learner, LOSS, X, y)
    reweighed = unaware.outcome_probabilities(X_TRAFFIC) * TRAFFIC / trained_on
    by_hand = regret(LOSS.index[(reweighed @ LOSS.to_numpy().T).argmin(axis=1)])
    assert regret(unaware.predict(X_TRAFFIC)) > 1.15 * BAYES
    for actions in (
        unaware.predict(X_TRAFFIC, priors=TRAFFIC),
        fit(learner, stated(TRAFFIC), X, y).predict(X_TRAFFIC),
    ):
        assert regret(actions) < 1.05 * min(by_hand, BAYES)


def test_the_probabilities_are_the_posterior_under_the_stated_mix():
    X, y = draw(EVEN, 6_000, seed=0)
    model = fit(LinearDiscriminantAnalysis(), LOSS, X, y, n_sets=6)
    probabilities = model.outcome_probabilities(X_TRAFFIC, priors=TRAFFIC)
    assert np.abs(probabilities - posterior(X_TRAFFIC, TRAFFIC)).mean() < 0.01
    expected = model.expected_loss(X_TRAFFIC, priors=TRAFFIC)
    assert expected == pytest.approx(probabilities @ LOSS.to_numpy().T)
    told = fit(LinearDiscriminantAnalysis(), stated(TRAFFIC), X, y, n_sets=6)
    assert told.expected_loss(X_TRAFFIC) == pytest.approx(expected)
    assert told.expected_loss(X, priors=EVEN) == pytest.approx(model.expected_loss(X))


@pytest.mark.parametrize("fitted_for", [None, TRAFFIC[::-1]])
def test_passing_priors_is_exactly_reweighing_an_average_by_hand(fitted_for):
    codes, noise = np.arange(60) % 6, np.random.default_rng(52).normal(size=(60, 6))
    X, y = 1.5 * np.eye(6)[codes // 2] + noise, OUTCOMES[codes]  # X tells only the best action
    loss = LOSS if fitted_for is None else stated(fitted_for)
    model = fit(GaussianNB(), loss, X, y)
    assert model.choice_ == "weighted average"
    by_hand = (
        model.outcome_probabilities(X) * TRAFFIC / (EVEN if fitted_for is None else fitted_for)
    )
    by_hand /= by_hand.sum(axis=1, keepdims=True)
    assert model.outcome_probabilities(X, priors=TRAFFIC) == pytest.approx(by_hand)


def test_each_way_to_state_the_mix_gives_the_same():
    X, y = draw(EVEN, 120, seed=0)
    model, counts = fit(GaussianNB(), LOSS, X, y, n_sets=3), pd.Series(18 * TRAFFIC, OUTCOMES)
    expected = model.expected_loss(X, priors=TRAFFIC)
    assert expected != pytest.approx(model.expected_loss(X), abs=0.1)
    for arguments in (
        {"priors": counts.sort_index()},
        {"priors": counts[::-1].to_dict()},
        {"priors": counts.tolist(), "loss": [LOSS.to_numpy()] * len(X)},
        {"priors": TRAFFIC[::-1], "loss": LOSS.iloc[:, ::-1]},
        {"loss": stated(TRAFFIC[::-1], LOSS.iloc[:, ::-1])},
        {"loss": stated(EVEN), "priors": TRAFFIC},
    ):
        assert model.expected_loss(X, **arguments) == pytest.approx(expected)


def test_other_costs_keep_the_fitted_priors():
    X, y = draw(EVEN, 120, seed=0)
    model = fit(GaussianNB(), stated(TRAFFIC), X, y)
    for doubled in (2 * LOSS, 2 * LOSS.to_numpy()):
        assert model.expected_loss(X, doubled) == pytest.approx(2 * model.expected_loss(X))


@pytest.mark.parametrize("n_sets", ["auto", 1, 2])
def test_without_information_it_expects_the_stated_mix_and_is_judged_under_it(n_sets):
    X, y = draw([0.1, 0.1, 0.4, 0.2, 0.1, 0.1], 90, seed=0)
    model = fit(DummyClassifier(), stated(TRAFFIC), X, y, n_sets=n_sets)
    expected = LOSS.to_numpy() @ TRAFFIC
    assert model.outcome_probabilities(X[:1])[0] == pytest.approx(TRAFFIC)
    assert model.expected_loss(X[:1])[0] == pytest.approx(expected)
    assert model.cv_results_["cv_loss"] == pytest.approx(expected.min())
    assert model.score(X, y) == loss_scorer(model.loss)(model, X, y)
    assert model.score(X, y) == pytest.approx(-expected.min())
    assert "priors" in model.summary()


def test_the_priors_shape_the_sets():
    # Two sets can serve only two of the three outcomes, so the rarest gives up its own action.
    X, y = np.eye(3)[np.arange(60) % 3], np.arange(60) % 3
    for rare in range(3):
        table = stated(np.where(np.arange(3) == rare, 0.02, 0.49), pd.DataFrame(1 - np.eye(3)))
        model = fit(DecisionTreeClassifier(), table, X, y, n_sets=2)
        assert (model.predict(X[:3]) == [0, 1, 2]).tolist() == [k != rare for k in range(3)]


def test_the_priors_shape_the_choice():
    # No line separates the sets, unless the two outcomes that make it so are left out.
    y = np.arange(200) % 4
    X = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])[y]
    loss = pd.DataFrame([[0, 0, 1, 1], [1, 1, 0, 0]])
    even, skewed = (
        fit(LogisticRegression(), stated(priors, loss), X, y).cv_results_["cv_loss"][1]
        for priors in ([1, 1, 1, 1], [49, 1, 49, 1])
    )
    assert even > 0.3 and skewed == pytest.approx(0.02)


@pytest.mark.parametrize("is_routed", [False, True])
def test_a_model_of_sets_learns_the_stated_mix_within_each_set(is_routed):
    # The input tells only "refund" or "hours" from "fraud" or "balance". Each set has one of each.
    y = np.tile(OUTCOMES[:4], 30)
    X = np.isin(y, ["refund", "hours"])[:, None].astype(float)
    tree = make_pipeline(StandardScaler(), DecisionTreeClassifier())
    with config_context(enable_metadata_routing=is_routed):
        model = fit(tree, stated([4, 1, 1, 4], LOSS.iloc[:2, :4]), X, y, n_sets=2)
    assert model.sets_ == [["refund", "fraud"], ["hours", "balance"]]
    on_money = model.outcome_probabilities([[1], [0]])[:, :2].sum(axis=1)
    assert on_money == pytest.approx([0.8, 0.2])


def test_the_rows_own_weights_count_within_each_outcome():
    y, weights = np.tile(OUTCOMES[:4], 30), np.tile([5.0, 1, 2, 3], 30)
    X = np.isin(y, ["refund", "hours"])[:, None].astype(float)
    loss = stated([4, 1, 1, 4], LOSS.iloc[:2, :4])
    model = FoldedClassifier(DecisionTreeClassifier(), loss, n_sets=2, cv=3).fit(X, y, weights)
    assert model.outcome_probabilities([[1], [0]])[:, :2].sum(axis=1) == pytest.approx([0.8, 0.2])


@pytest.mark.parametrize("n_sets", ["auto", 2])
def test_an_outcome_with_a_prior_of_zero_is_never_expected(n_sets):
    X, y = np.eye(6)[np.arange(60) % 6], OUTCOMES[np.arange(60) % 6]
    priors = np.array([0, 0, 3, 0, 1, 0]) / 4
    told = fit(KNeighborsClassifier(), stated(priors), X, y, n_sets=n_sets)
    untold = fit(KNeighborsClassifier(), LOSS, X, y, n_sets=6)
    for found in (told.outcome_probabilities(X), untold.outcome_probabilities(X, priors=priors)):
        assert found[[2, 4]] == pytest.approx(np.eye(6)[[2, 4]])
        assert not found[:, priors == 0].any() and found.sum(axis=1) == pytest.approx(1)
    assert untold.outcome_probabilities(X[:1], priors=priors)[0] == pytest.approx(priors)


def test_an_outcome_that_training_never_showed_gets_the_prior_that_is_passed():
    X, y = draw([0.2] * 5, 100, seed=0)
    probabilities = fit(GaussianNB(), LOSS, X, y).outcome_probabilities(X, priors=TRAFFIC)
    assert probabilities[:, 5] == pytest.approx(TRAFFIC[5])
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        (dict.fromkeys(OUTCOMES[1:], 1), "lacks or repeats refund"),
        (dict.fromkeys([*OUTCOMES, "spam"], 1), "priors holds 'spam'"),
        ([0.5, 0.5], "one number for each of the loss's 6 outcomes"),
        ([1, 1, 1, 1, 1, -1], "at least 0"),
        ([0] * 6, "not all 0"),
        ([np.nan] * 6, "finite"),
        ([0, 0, 0, 0, 0, 1], "0 for every outcome that training showed"),
    ],
)
def test_bad_priors_are_refused_with_the_cause(priors, message):
    X, y = draw([0.2] * 5, 30, seed=0)
    with pytest.raises(ValueError, match=message):
        fit(GaussianNB(), LOSS, X, y, n_sets=6).predict(X, priors=priors)
