"""`FoldedClassifier` and `loss_scorer` among scikit-learn's other parts."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import coo_array
from sklearn import config_context
from sklearn import model_selection as selection
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.feature_selection import RFECV
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from refold import FoldedClassifier, loss_scorer

LOSS = pd.DataFrame(
    [[0, 1, 9], [2, 2, 0]], index=["keep", "pull"], columns=["white", "blue", "purple"]
)
X, _species = load_iris(return_X_y=True)
_order = np.random.default_rng(0).permutation(len(X))
X, Y = X[_order], LOSS.columns.to_numpy()[_species[_order]]
HINDSIGHT = -LOSS.min()[Y].mean()


# Under this loss the best action is the outcome, as the checks expect.
@parametrize_with_checks(
    [FoldedClassifier(LogisticRegression(), 1 - np.eye(4), cv=2)],
    expected_failed_checks=lambda _: {"check_classifiers_classes": "the loss lacks its labels"},
)
def test_estimator_checks(estimator, check):
    check(estimator)


def folded(estimator, **options):
    return FoldedClassifier(estimator, LOSS, **{"cv": 3, "random_state": 0} | options)


@pytest.mark.parametrize(
    "cv",
    [
        3,
        selection.TimeSeriesSplit(3),
        selection.ShuffleSplit(2, test_size=0.3, random_state=0),
        selection.RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0),
    ],
)
def test_any_splitter_works(cv):
    assert folded(GaussianNB(), cv=cv).fit(X, Y).score(X, Y) > HINDSIGHT - 0.2


def near_copies():
    """Groups of four near-copies, whose inputs say nothing about another group's outcome."""
    rng, groups = np.random.default_rng(0), np.arange(240) % 60
    noise = rng.normal(size=(60, 2))[groups] + rng.normal(0, 1e-3, (240, 2))
    return noise, rng.choice(LOSS.columns, 60)[groups], groups


@pytest.mark.parametrize("cv", [3, selection.GroupKFold(3)])
def test_copies_in_one_group_do_not_flatter_the_cross_validated_loss(cv):
    noise, labels, groups = near_copies()
    model = folded(KNeighborsClassifier(1), cv=cv).fit(noise, labels, groups=groups)
    assert model.cv_results_["cv_loss"].min() > LOSS.min()[labels].mean() + 0.5


def test_under_routing_a_search_passes_on_the_groups_without_being_told():
    noise, labels, groups = near_copies()
    model = folded(KNeighborsClassifier(1))
    search = selection.GridSearchCV(make_pipeline(model), {}, cv=selection.GroupKFold(2))
    with config_context(enable_metadata_routing=True):
        searched = search.fit(noise, labels, groups=groups).best_estimator_[-1]
    direct = model.fit(noise, labels, groups=groups)
    assert (searched.cv_results_["cv_loss"] == direct.cv_results_["cv_loss"]).all()


def test_without_routing_a_splitter_of_groups_refuses_to_fit_and_says_what_to_set():
    noise, labels, groups = near_copies()
    model = folded(KNeighborsClassifier(1), cv=selection.GroupKFold(3))
    search = selection.GridSearchCV(model, {}, cv=model.cv, error_score="raise")
    with pytest.raises(ValueError, match=r"got no groups.*enable_metadata_routing=True"):
        search.fit(noise, labels, groups=groups)


class CheckedGroupKFold(selection.GroupKFold):
    """It fails unless each row comes with its own group, which is in the row's first column."""

    def split(self, X, y, groups):
        assert (X[:, 0] == groups).all()
        return super().split(X, y, groups)


_SEARCH = selection.GridSearchCV(GaussianNB(), {}, cv=CheckedGroupKFold(2))
_SELECTOR = RFECV(RidgeClassifier(), min_features_to_select=5, cv=CheckedGroupKFold(2))


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.parametrize(
    "inner", [_SEARCH, make_pipeline("passthrough", _SEARCH), make_pipeline(_SELECTOR, _SEARCH)]
)
def test_an_inner_search_gets_the_groups_of_its_rows(inner, is_routed):
    groups = np.arange(len(X)) % 10
    rows = np.column_stack([groups, X])
    with config_context(enable_metadata_routing=is_routed):
        model = folded(inner, cv=2).fit(rows, Y, groups=pd.Series(groups, _order))
    assert model.score(rows, Y) > HINDSIGHT - 0.2


def test_tensors_give_what_their_arrays_give():
    torch = pytest.importorskip("torch")
    codes, groups, weights = LOSS.columns.get_indexer(Y), _order % 9, 1.0 + _order % 2
    model = FoldedClassifier(GaussianNB(), LOSS.to_numpy(), cv=2, random_state=0)
    for dtype in (torch.float32, torch.bfloat16):
        tensor = torch.tensor(X, dtype=dtype, requires_grad=True)
        array = tensor.detach().float().numpy()
        expected = model.fit(array, codes, weights, groups).expected_loss(array)
        model.fit(tensor, *map(torch.tensor, (codes, weights, groups)))
        assert (model.expected_loss(tensor) == expected).all()
        assert model.score(tensor, torch.tensor(codes)) == model.score(array, codes)


def test_text_tables_and_sparse_rows_reach_the_estimator_as_they_are():
    words = [f"a {name} flower" for name in Y]
    table = pd.DataFrame({"words": words}, index=_order)
    one_hot = make_column_transformer((OneHotEncoder(), ["words"]))
    for inputs, estimator in [
        (words, make_pipeline(CountVectorizer(), MultinomialNB())),
        (table, make_pipeline(one_hot, MultinomialNB())),
        (coo_array(CountVectorizer().fit_transform(words)), MultinomialNB()),
    ]:
        model = folded(estimator).fit(inputs, pd.Series(Y, index=_order))
        assert model.score(inputs, Y) == pytest.approx(HINDSIGHT)


def test_weights_reach_the_last_step_of_a_pipeline_with_or_without_routing():
    weights = np.where(Y == "purple", 0.1, 3)
    expected = folded(GaussianNB()).fit(X, Y, weights).expected_loss(X)
    assert expected != pytest.approx(folded(GaussianNB()).fit(X, Y).expected_loss(X), abs=0.01)
    piped = folded(make_pipeline("passthrough", GaussianNB())).fit(X, Y, weights)
    assert piped.expected_loss(X) == pytest.approx(expected)
    with config_context(enable_metadata_routing=True):
        asking = GaussianNB().set_fit_request(sample_weight=True)
        routed = folded(make_pipeline(asking)).fit(X, Y, weights)
        assert routed.expected_loss(X) == pytest.approx(expected)
    for is_routed in (False, True):
        routing = config_context(enable_metadata_routing=is_routed)
        with routing, pytest.warns(UserWarning, match="takes no sample_weight"):
            folded(KNeighborsClassifier()).fit(X, Y, weights)


def test_a_row_of_no_weight_is_as_if_absent():
    kept = Y != "blue"
    weighted = folded(GaussianNB()).fit(X, Y, sample_weight=kept)
    without = folded(GaussianNB()).fit(X[kept], Y[kept])
    assert weighted.expected_loss(X) == pytest.approx(without.expected_loss(X))
    assert weighted.unseen_outcomes_.tolist() == ["blue"]


def test_an_estimator_that_refuses_rare_classes_still_works():
    rows = [*np.flatnonzero(Y != "blue"), np.argmax(Y == "blue")]
    model = folded(CalibratedClassifierCV(RidgeClassifier(), cv=2), n_sets=3).fit(X[rows], Y[rows])
    assert model.score(X[rows], Y[rows]) > -0.1


def test_a_seed_fixes_the_result_and_a_pickle_keeps_it():
    forest = ExtraTreesClassifier(3, max_depth=2)
    first, second = (folded(forest).fit(X, Y) for _ in range(2))
    loaded = pickle.loads(pickle.dumps(second))
    assert (loaded.expected_loss(X) == first.expected_loss(X)).all()
    assert loaded.summary() == first.summary() and forest.random_state is None


def test_a_grid_search_finds_the_better_setting_by_either_score():
    grid = {"foldedclassifier__estimator": [DummyClassifier(), GaussianNB()]}
    pipeline = make_pipeline(StandardScaler(), folded(None, n_sets=2))
    own, by_scorer = (
        selection.GridSearchCV(pipeline, grid, cv=2, scoring=scoring).fit(X, Y)
        for scoring in (None, loss_scorer(LOSS))
    )
    assert own.best_index_ == 1 and own.best_score_ == by_scorer.best_score_
    assert loss_scorer(LOSS)(own, X, Y) == own.score(X, Y)


def test_the_scorer_reads_probabilities_outcomes_and_actions():
    # Under this prior "pull" is best, although the likeliest outcome calls for "keep".
    y, rows, score = ["white"] * 3 + ["purple"] * 2, np.zeros((5, 1)), loss_scorer(LOSS)
    prior = DummyClassifier().fit(rows, y)
    assert score(prior, rows, y) == pytest.approx(-6 / 5)
    assert score(prior, rows, y, sample_weight=[1, 0, 0, 0, 3]) == pytest.approx(-2 / 4)
    assert loss_scorer(LOSS, predicts="outcomes")(prior, rows, y) == pytest.approx(-18 / 5)
    assert score(RidgeClassifier().fit(rows, y), rows, y) == pytest.approx(-18 / 5)
    assert score(DummyClassifier().fit(rows, ["pull"] * 5), rows, y) == pytest.approx(-6 / 5)
    with pytest.raises(ValueError, match="predicted 'white', but the loss's actions are keep"):
        loss_scorer(LOSS, predicts="actions")(prior, rows, y)


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.parametrize(
    "scoring", [None, loss_scorer(LOSS), {"score": loss_scorer(LOSS), "other": loss_scorer(-LOSS)}]
)
def test_a_search_weighs_its_scores_with_or_without_routing(scoring, is_routed):
    weights, train, test = np.where(Y == "purple", 9.0, 1), np.arange(90), np.arange(90, 150)
    model = folded(GaussianNB(), n_sets=3)
    search = selection.GridSearchCV(model, {}, scoring=scoring, cv=[(train, test)], refit=False)
    with config_context(enable_metadata_routing=is_routed):
        search.fit(X, Y, sample_weight=weights)
    actions = model.fit(X[train], Y[train], weights[train]).predict(X[test])
    losses = [LOSS.at[pair] for pair in zip(actions, Y[test], strict=True)]
    expected = -np.average(losses, weights=weights[test])
    assert search.cv_results_["mean_test_score"] == pytest.approx([expected])
    assert expected != pytest.approx(-np.mean(losses), abs=0.05)


def test_the_scorer_matches_the_columns_of_the_probabilities_by_name():
    white = DummyClassifier().fit([[0]] * 10, ["white"] * 9 + ["purple"])
    assert loss_scorer(LOSS)(white, [[0]], ["purple"]) == -9


def test_the_scorer_tunes_a_threshold_to_that_of_bayes_and_then_judges_by_it():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(4_000, 1))
    y = np.where(rng.random(4_000) < 1 / (1 + np.exp(-2 * rows[:, 0])), "sick", "fit")
    loss = pd.DataFrame([[0, 1], [4, 0]], ["treat", "wait"], ["sick", "fit"])
    scorer = pickle.loads(pickle.dumps(loss_scorer(loss)))
    tuned = selection.TunedThresholdClassifierCV(
        LogisticRegression(), scoring=scorer, cv=2, thresholds=20
    )
    assert tuned.fit(rows, y).best_threshold_ == pytest.approx(1 / 5, abs=0.06)
    never = selection.FixedThresholdClassifier(LogisticRegression(), threshold=1.0).fit(rows, y)
    assert scorer(never, rows, y) == pytest.approx(-4 * np.mean(y == "sick"))


@pytest.mark.slow
def test_it_needs_only_the_base_install():
    code = (
        "import sys, refold, sklearn.dummy as dummy;"
        "model = refold.FoldedClassifier(dummy.DummyClassifier(), [[0, 3], [1, 0]], n_jobs=2);"
        "print(model.fit([[0]] * 10, [0, 1] * 5).predict([[0]]), model.summary()[:10]);"
        "print({'torch', 'matplotlib'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert printed == "[1] Not folded\nset()\n"
