"""What `FoldedClassifier` decides, against known answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from refold import FoldedClassifier, loss_scorer, read_loss

WEATHER = pd.DataFrame(
    [[0, 1, 6, 9], [2, 2, 2, 8], [5, 5, 5, 5]],
    index=["walk", "drive", "stay in"],
    columns=["sun", "cloud", "rain", "ice"],
)


def separable(names, n=120):
    """Each outcome has a corner of its own."""
    codes = np.arange(n) % len(names)
    noise = np.random.default_rng(0).normal(0, 0.05, (n, len(names)))
    return np.eye(len(names))[codes] + noise, np.array(names)[codes]


def fit(estimator, loss, X, y, **options):
    return FoldedClassifier(estimator, loss, **{"cv": 3, "random_state": 0} | options).fit(X, y)


def two_of_many(n, seed):
    """Twenty outcomes, of which the input and the decision both tell only the half."""
    rng = np.random.default_rng(seed)
    y = rng.integers(20, size=n)
    X = rng.normal(size=(n, 10)) + 0.9 * (y >= 10)[:, None]
    return X, y, np.array([np.arange(20) >= 10, np.arange(20) < 10], dtype=float)


def test_regret_sets_join_the_choice_only_at_the_sizes_that_are_listed():
    X, y, _ = two_of_many(300, 0)
    surplus = np.subtract.outer([4, 10, 16], np.arange(20))
    tried = [
        fit(GaussianNB(), np.abs(surplus), X, y, n_sets=n_sets).candidate_sets_
        for n_sets in ("auto", [6, 2], 6)
    ]
    assert [[len(sets) for sets in found.values()] for found in tried] == [
        [20, 3],
        [20, 3, 2, 6],
        [20, 6],
    ]


def test_outcomes_are_matched_by_name_whatever_their_order_or_axis():
    X, y = separable(WEATHER.columns)
    best = WEATHER.idxmin()[y].to_numpy()
    for loss in (WEATHER, WEATHER.iloc[::-1, [2, 0, 3, 1]], WEATHER.T.rename_axis("outcome")):
        model = fit(GaussianNB(), loss, X, y)
        assert (model.predict(X) == best).all()
        true_losses = WEATHER.loc[model.actions_, y].to_numpy().T
        assert model.expected_loss(X) == pytest.approx(true_losses, abs=1e-6)
        assert model.score(X, y) == -2


@pytest.mark.parametrize("columns", [[9, 10], [10, 9], ["9", "10"], ["10", "9"]])
def test_a_monotonic_constraint_is_on_the_greater_label_whatever_the_order_of_the_loss(columns):
    X = np.random.default_rng(0).normal(size=(200, 1))
    y = np.where(X[:, 0] > 0, 10, 9)
    loss = pd.DataFrame(1 - np.eye(2), index=[int(x) for x in columns], columns=columns)
    rising = HistGradientBoostingClassifier(monotonic_cst=[1], max_iter=10)
    assert fit(rising, loss, X, y).predict([[-2], [2]]).tolist() == [9, 10]


@pytest.mark.parametrize("n_sets", ["auto", 3])
@pytest.mark.parametrize("has_priors", [False, True])
def test_the_order_of_a_loss_changes_nothing_even_with_ties_and_a_random_learner(
    n_sets, has_priors
):
    rng = np.random.default_rng(0)
    loss = pd.DataFrame(rng.integers(3, size=(4, 8)), list("wxyz"), list("abcdefgh"))
    loss.loc["same as w"] = loss.loc["w"]
    shares = np.array([[1, 2, 3, 4, 5, 6, 7, 4]]) / 32
    priors = pd.DataFrame(shares, ["prior"], loss.columns) if has_priors else None
    X, y = separable(list("abcdefg"), 70)
    X += rng.normal(0, 0.4, X.shape)
    forest = ExtraTreesClassifier(2, max_depth=3)
    shuffled = loss.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=1)
    first, second = (
        fit(forest, read_loss(pd.concat([x, priors])), X, y, n_sets=n_sets, cv=2)
        for x in (loss, shuffled)
    )
    assert first.predict(X).tolist() == second.predict(X).tolist()
    assert "same as w" in first.predict(X) and "w" not in first.predict(X)
    assert first.predict(X).tolist() == first.predict(X, shuffled).tolist()
    assert set(map(frozenset, first.sets_)) == set(map(frozenset, second.sets_))
    for method, axis in (("expected_loss", "index"), ("outcome_probabilities", "columns")):
        order = getattr(loss, axis).get_indexer(getattr(shuffled, axis))
        assert (getattr(first, method)(X)[:, order] == getattr(second, method)(X)).all()
        assert (getattr(first, method)(X, shuffled) == getattr(second, method)(X)).all()


@pytest.mark.parametrize("predicts", ["probabilities", "outcomes"])
def test_the_scorer_breaks_a_tie_in_the_same_way_in_any_order(predicts):
    loss = pd.DataFrame([[1, 5], [1, 2]], ["bare", "hat"], ["sun", "rain"])
    sunny = DummyClassifier().fit([[0]], ["sun"])
    for table in (loss, loss.iloc[::-1, ::-1]):
        assert loss_scorer(table, predicts=predicts)(sunny, [[0]], ["rain"]) == -5


@pytest.mark.parametrize(
    ("columns", "labels"),
    [([2, 1, 0], [2, 1, 0]), (["10", "5", "0"], [10, 5, 0]), ([0.5, 1.0, 1.5], [0.5, 1, 1.5])],
)
def test_numbers_that_name_outcomes_are_not_read_as_positions(columns, labels):
    X, y = separable(labels)
    loss = pd.DataFrame(1 - np.eye(3), index=list("abc"), columns=columns)
    assert fit(GaussianNB(), loss, X, y).predict(X[:3]).tolist() == list("abc")


@pytest.mark.parametrize("columns", [["1", "0"], ["TRUE", "FALSE"], [1, 0], [True, False]])
def test_boolean_labels_match_the_ways_in_which_a_table_writes_them(columns):
    X, y = separable([True, False])
    model = fit(GaussianNB(), pd.DataFrame([[5, 0], [0, 1]], columns=columns), X, y)
    assert (model.predict(X) == y).all()


def test_a_loss_from_a_file_brings_its_names(tmp_path):
    WEATHER.T.to_csv(tmp_path / "loss.csv", index_label="outcome")
    X, y = separable(WEATHER.columns)
    model = fit(GaussianNB(), read_loss(tmp_path / "loss.csv"), X, pd.Categorical(y))
    assert model.predict(X[:4]).tolist() == ["walk", "walk", "drive", "stay in"]


def test_without_information_the_expected_loss_is_that_under_the_weighted_prior():
    y, weights = np.repeat(WEATHER.columns, 30), np.repeat([6.0, 1, 2, 1], 30)
    for n_sets in ("auto", 1, 2):
        model = FoldedClassifier(DummyClassifier(), WEATHER, n_sets=n_sets, random_state=0)
        model.fit(np.zeros((120, 1)), y, sample_weight=weights)
        expected = WEATHER.to_numpy() @ [0.6, 0.1, 0.2, 0.1]
        assert model.expected_loss([[0]])[0] == pytest.approx(expected)


def test_it_folds_and_gains_where_only_the_sets_can_be_learnt():
    X, y, loss = two_of_many(60, seed=0)
    model = fit(GaussianNB(), loss, X, y)
    unfolded = fit(GaussianNB(), loss, X, y, n_sets=20)
    X, y, _ = two_of_many(3_000, seed=1)
    assert model.folded_ and sorted(model.sets_) == [list(range(10)), list(range(10, 20))]
    assert -model.score(X, y) < 0.95 * -unfolded.score(X, y)
    assert model.summary().startswith("Folded") and "0: 0, 1, 2" in model.summary()


def test_it_does_not_fold_where_no_line_separates_the_sets():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 4
    X = np.array([[1, 1], [-1, -1], [1, -1], [-1, 1]])[y] + rng.normal(0, 0.3, (200, 2))
    loss = [[0, 0, 1, 1], [1, 1, 0, 0]]
    model = fit(LogisticRegression(), loss, X, y)
    assert not model.folded_ and model.choice_ == "no folding" and model.n_sets_ == 4
    assert model.summary().startswith("Not folded") and model.score(X, y) > -0.02
    asked = fit(LogisticRegression(), loss, X, y, n_sets=2)
    assert asked.sets_ == [[0, 1], [2, 3]] and asked.score(X, y) < -0.3


def test_a_model_that_memorises_is_judged_out_of_fold_and_falls_back_on_the_prior():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.choice(WEATHER.columns, 400)
    model = fit(KNeighborsClassifier(1), WEATHER, X, y)
    assert model.cv_results_["prior_share"][0] > 0.8 and not model.folded_
    assert set(model.predict(rng.normal(size=(200, 3)))) == {"drive"}


def test_the_table_gives_the_loss_on_the_held_out_rows():
    X, y = separable(WEATHER.columns)
    first, second = np.arange(80), np.arange(80, 120)
    results = fit(GaussianNB(), WEATHER, X, y, cv=[(first, second)]).cv_results_
    table = pd.DataFrame(results).set_index("candidate")
    assert table.loc["no folding", "cv_loss"] == pytest.approx((0 + 1 + 2 + 5) / 4)
    assert table["chosen"].tolist() == [True] + [False] * (len(table) - 1)


def test_calibration_recovers_the_true_expected_loss_from_a_timid_model():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 1))
    truth = 1 / (1 + np.exp(-3 * X[:, 0]))
    y, loss = (rng.random(3_000) < truth).astype(int), [[0, 4], [1, 0]]
    timid = LogisticRegression(C=0.002)
    assert np.abs(timid.fit(X, y).predict_proba(X)[:, 1] - truth).mean() > 0.15
    assert np.abs(fit(timid, loss, X, y).expected_loss(X)[:, 0] / 4 - truth).mean() < 0.04


def test_outcomes_seen_once_or_never_have_a_set():
    X, y = separable(["sun", "rain"])
    X, y = np.vstack([X, [[5, 5]]]), [*y, "ice"]
    model = fit(DecisionTreeClassifier(), WEATHER, X, y, n_sets=2)
    assert model.sets_ == [["sun", "cloud"], ["rain", "ice"]]
    assert model.unseen_outcomes_.tolist() == ["cloud"] and "Never seen" in model.summary()
    assert model.predict(X[:2]).tolist() == ["walk", "drive"]
    assert model.score(X[:1], ["cloud"]) == -1


def test_an_unseen_outcome_has_half_a_row_so_only_a_ruinous_cost_changes_the_decisions():
    X, y = separable(["sun", "cloud", "rain"])
    without = fit(GaussianNB(), WEATHER.drop(columns="ice"), X, y)
    ordinary = fit(GaussianNB(), WEATHER, X, y)
    assert ordinary.outcome_probabilities(X)[:, 3] == pytest.approx(0.5 / 120.5)
    assert (ordinary.predict(X) == without.predict(X)).all()
    ruinous = WEATHER.assign(ice=[1e9, 8, 5])
    assert set(fit(GaussianNB(), ruinous, X, y).predict(X)) == {"drive"}
    assert set(ordinary.predict(X, ruinous)) == {"drive"}


def test_the_sets_serve_the_actions_that_an_unseen_outcome_leaves():
    X, y = separable([0, 1, 2])
    loss = [[0, 0, 0, 1e9], [1, 1, 3, 0], [3, 3, 1, 0]]
    model = fit(GaussianNB(), loss, X, y)
    assert model.candidate_sets_["2 sets by best action"][1] == [2]
    assert model.predict(X[:3]).tolist() == [1, 1, 2]


def test_an_unseen_outcome_has_the_prior_that_its_table_gives(tmp_path):
    table = WEATHER.T.assign(probability=[0.5, 0.3, 0.19, 0.01])
    table.to_csv(tmp_path / "loss.csv", index_label="outcome")
    X, y = separable(["sun", "cloud", "rain"])
    model = fit(GaussianNB(), read_loss(tmp_path / "loss.csv"), X, y)
    assert model.outcome_probabilities(X[:1])[0] == pytest.approx([0.99, 0, 0, 0.01])


def test_a_set_s_probability_is_shared_out_by_the_prior():
    X, y = separable(["sun", "sun", "sun", "cloud", "rain", "ice"])
    model = fit(KNeighborsClassifier(), WEATHER, X, y, n_sets=2)
    probabilities = model.outcome_probabilities(X)
    assert model.sets_[0] == ["sun", "cloud"]
    assert probabilities[0] == pytest.approx([0.75, 0.25, 0, 0])
    assert probabilities @ WEATHER.to_numpy().T == pytest.approx(model.expected_loss(X))


def test_another_loss_is_priced_with_no_refit():
    X, y = separable(WEATHER.columns, 40)
    model = fit(GaussianNB(), WEATHER, X, y, n_sets=4)
    other = pd.DataFrame([[9, 0, 0, 0], [1, 1, 1, 1]], ["bare", "hat"], WEATHER.columns)
    assert model.predict(X[:2], other.iloc[:, [1, 2, 3, 0]]).tolist() == ["hat", "bare"]
    assert model.expected_loss(X, other) == pytest.approx(other[y].to_numpy().T, abs=1e-6)
    assert model.predict(X[:1], -WEATHER.to_numpy()).tolist() == ["stay in"]

    by_row = np.random.default_rng(0).random((40, 3, 4))
    true_losses = by_row[np.arange(40), :, np.arange(40) % 4]
    assert model.expected_loss(X, by_row) == pytest.approx(true_losses, abs=1e-6)
    assert (model.predict(X, by_row) == WEATHER.index[true_losses.argmin(axis=1)]).all()

    for wrong, message in [
        (by_row[:5], "5 matrices for 40 rows"),
        (WEATHER.to_numpy().T, r"shape \(3, 4\)"),
        (other.drop(columns="ice"), "exactly once, but lacks or repeats ice"),
        (by_row * np.nan, "finite"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(X, wrong)


@pytest.mark.parametrize("n_sets", ["auto", 2])
def test_a_cost_that_every_action_shares_changes_nothing(n_sets):
    y = np.arange(150) % 3
    X = np.eye(3)[y] + np.random.default_rng(0).normal(0, 0.3, (150, 3))
    plain = fit(LogisticRegression(), [[0, 1, 0], [1, 0, 0]], X, y, n_sets=n_sets)
    loss = np.array([[0, 1, 1e20], [1, 0, 1e20]])
    model = fit(LogisticRegression(), loss, X, y, n_sets=n_sets)
    actions = plain.predict(X).tolist()
    assert model.predict(X).tolist() == actions == plain.predict(X, [loss] * 150).tolist()
    assert model.expected_loss(X) == pytest.approx(model.outcome_probabilities(X) @ loss.T)
    alone = LogisticRegression().fit(X, y)
    assert loss_scorer(loss)(alone, X[y < 2], y[y < 2]) > -0.05


def test_a_long_fit_shows_its_progress(monkeypatch, capsys):
    monkeypatch.setattr("refold.folding.progress._DELAY", 0)
    fit(GaussianNB(), WEATHER, *separable(WEATHER.columns), progress=True)
    assert "%" in capsys.readouterr().err


def test_the_summary_puts_each_set_beside_its_best_action():
    model = fit(GaussianNB(), WEATHER.iloc[:, ::-1], *separable(WEATHER.columns), n_sets=3)
    assert model.summary().endswith("  stay in: ice\n  drive: rain\n  walk: cloud, sun")


def test_a_fold_that_lacks_an_outcome_keeps_the_others_in_their_places():
    X, y = separable([0, 1, 2], 60)
    others = np.flatnonzero(y > 0)
    model = fit(GaussianNB(), 1 - np.eye(3), X, y, cv=[(others[:20], others[20:])])
    assert model.cv_results_["cv_loss"][0] == 0


def test_a_single_outcome_gives_its_best_action():
    model = fit(LogisticRegression(), WEATHER, np.eye(3), ["ice"] * 3, cv=5)
    assert model.predict(np.eye(3)).tolist() == ["stay in"] * 3


@pytest.mark.parametrize("huge", [1e6, 1e13, 1e90])
def test_a_forbidden_action_changes_nothing(huge):
    X, y, _ = two_of_many(150, seed=2)
    loss = np.abs(np.subtract.outer([3, 10, 16], np.arange(20)))
    plain = fit(GaussianNB(), loss, X, y)
    forbidden = fit(GaussianNB(), np.vstack([loss, np.full(20, huge)]), X, y)
    assert forbidden.sets_ == plain.sets_
    assert forbidden.expected_loss(X)[:, :3] == pytest.approx(plain.expected_loss(X))


def test_an_action_forbidden_under_one_outcome_is_still_taken_where_that_is_impossible():
    X, y = separable(WEATHER.columns)
    loss = WEATHER.astype(float)
    loss.loc["walk", "ice"] = 1e13
    model = fit(KNeighborsClassifier(), loss, X, y)
    assert (model.predict(X) == WEATHER.idxmin()[y].to_numpy()).all()


def test_the_units_of_the_loss_and_each_outcome_s_fixed_cost_do_not_matter():
    X, y, _ = two_of_many(150, seed=2)
    loss = np.abs(np.subtract.outer([3, 10, 16], np.arange(20)))
    plain = fit(GaussianNB(), loss, X, y)
    moved = fit(GaussianNB(), loss / 1024 - np.arange(20), X, y)
    assert (moved.predict(X) == plain.predict(X)).all()


def test_the_plot_shows_each_candidate_at_its_size():
    from matplotlib.figure import Figure

    X, y, loss = two_of_many(120, seed=0)
    model = fit(GaussianNB(), loss, X, y)
    ax = model.plot(Figure().subplots())
    drawn = {tuple(point) for bars in ax.containers for point in bars.lines[0].get_xydata()}
    table = pd.DataFrame(model.cv_results_).dropna()
    assert drawn == set(zip(table["n_sets"], table["cv_loss"], strict=True))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": ["sun", "fog"] * 3}, "y holds 'fog', but the loss has no such column"),
        ({"loss": WEATHER.T}, "try its transpose"),
        ({"loss": WEATHER.to_numpy()}, "column numbers, 0 to 3"),
        ({"loss": WEATHER[["sun", "rain", "sun"]]}, "names the outcome 'sun' twice"),
        ({"y": ["sun", None] * 3}, "y holds None"),
        ({"y": np.linspace(0.1, 1, 6)}, "put it in bins"),
        ({"y": ["sun"] * 5}, "inconsistent numbers of samples"),
        ({"n_sets": 5}, "n_sets must be a whole number from 1 to 4"),
        ({"n_sets": "best"}, "n_sets must be 'auto', a whole number or a list"),
        ({"cv": 1}, "cv must be a whole number of at least 2"),
        ({"sample_weight": [1, 1, 1, 1, 1, -1]}, "must not be negative"),
    ],
)
def test_bad_input_is_refused_with_its_cause(change, message):
    given = {"estimator": GaussianNB(), "loss": WEATHER, "y": ["sun", "rain"] * 3} | change
    y, weights = given.pop("y"), given.pop("sample_weight", None)
    with pytest.raises(ValueError, match=message):
        FoldedClassifier(**given).fit(np.eye(6), y, sample_weight=weights)
