"""A learner that fits alone works in `FoldedClassifier`, or the error names the cause."""

from functools import partial

import numpy as np
import pytest
from imblearn.ensemble import BalancedRandomForestClassifier
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from xgboost import XGBClassifier

from refold import FoldedClassifier

LOSS = np.array([[0, 0, 4, 4], [1, 1, 0, 0]])
Y = np.array([0] * 14 + [1] * 10 + [2] * 10 + [3] * 6)
X = np.eye(4)[Y] + np.random.default_rng(0).normal(0, 0.05, (40, 4))
BEST = (Y >= 2).tolist()
folded = partial(FoldedClassifier, cv=3, random_state=0)
lightgbm = partial(LGBMClassifier, n_estimators=10, min_child_samples=2, n_jobs=1, verbose=-1)
xgboost = partial(XGBClassifier, n_estimators=10, n_jobs=1)


@pytest.mark.filterwarnings("ignore:The least populated class", "ignore::FutureWarning")
@pytest.mark.parametrize(
    "learner",
    [
        xgboost(objective="multi:softprob"),
        make_pipeline(StandardScaler(), xgboost(objective="multi:softmax", num_class=4)),
        lightgbm(objective="multiclass"),
        lightgbm(objective="multiclassova", num_classes=4),
        lightgbm(metric="multi_logloss"),
        lightgbm(metrics=["multi_error"], num_class=4),
        make_pipeline(StandardScaler(), xgboost(num_class=4, eval_metric="mlogloss")),
        LogisticRegressionCV(Cs=[10], l1_ratios=[0], cv=2, scoring="neg_log_loss"),
        ensemble.StackingClassifier([("bayes", GaussianNB())]),
        make_pipeline(SMOTE(), GaussianNB()),
        ensemble.HistGradientBoostingClassifier(
            early_stopping=True, min_samples_leaf=2, max_iter=10
        ),
        ensemble.GradientBoostingClassifier(n_iter_no_change=2, n_estimators=10),
        KNeighborsClassifier(30, weights="distance"),
        make_pipeline(FrozenEstimator(StandardScaler().fit(X)), GaussianNB()),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_a_learner_that_fits_alone_fits_the_folds_and_the_sets(learner):
    model = folded(learner, LOSS).fit(X, Y)
    assert model.cv_results_["n_sets"][:2].tolist() == [4, 2]
    assert model.predict(X).tolist() == BEST


@pytest.mark.parametrize("learner", [lightgbm(metric="multi_logloss"), xgboost(num_class=4)])
def test_a_booster_that_is_set_up_for_four_outcomes_learns_two_sets(learner):
    assert folded(learner, LOSS, n_sets=2).fit(X, Y).predict(X).tolist() == BEST


def test_a_precomputed_kernel_keeps_its_columns_for_rows_of_no_weight():
    weights, kernel = np.arange(40) % 10 > 0, X @ X.T
    learner = CalibratedClassifierCV(SVC(kernel="precomputed"), cv=2, ensemble=False)
    model = folded(learner, LOSS, n_sets=2).fit(kernel, Y, weights)
    kept = kernel[:, weights]
    without = folded(learner, LOSS, n_sets=2).fit(kept[weights], Y[weights])
    assert model.expected_loss(kernel) == pytest.approx(without.expected_loss(kept))
    assert model.predict(kernel).tolist() == BEST


FROZEN = FrozenEstimator(GaussianNB().fit(X, Y))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (RidgeClassifier(), "must have predict_proba"),
        (GaussianNB(priors=[0.25] * 4), "priors has an entry for each outcome"),
        (LogisticRegression(class_weight={0: 2}), "put these costs in the loss"),
        (make_pipeline(SMOTE(sampling_strategy={3: 14}), GaussianNB()), "names outcomes"),
        (FROZEN, "frozen"),
        (make_pipeline(StandardScaler(), FROZEN), "frozen"),
        (CalibratedClassifierCV(FROZEN), "frozen"),
        (ensemble.VotingClassifier([("old", FROZEN)], voting="soft"), "frozen"),
        (GaussianNB(var_smoothing=0), "GaussianNB.predict_proba gave NaN"),
    ],
)
def test_a_learner_that_cannot_work_is_refused_with_the_cause(learner, cause):
    with pytest.raises(ValueError, match=cause):
        folded(learner, LOSS).fit(np.column_stack([X, np.ones(40)]), Y)


class SecretlyBalanced(LogisticRegression):
    def fit(self, X, y):
        return super().fit(X, y, 1 / np.bincount(y)[y] * len(y) / 2)


@pytest.mark.parametrize(
    "learner",
    [
        LogisticRegression(class_weight="balanced"),
        make_pipeline(SMOTE(), LogisticRegression()),
        make_pipeline(RandomUnderSampler(), LogisticRegression()),
        BalancedRandomForestClassifier(20, min_samples_leaf=10),
        xgboost(scale_pos_weight=50, max_depth=2),
        SecretlyBalanced(),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_rebalancing_is_undone_so_the_loss_is_near_that_of_the_true_probabilities(learner):
    rng, loss = np.random.default_rng(0), np.array([[0, 5], [1, 0]])
    X = rng.normal(size=(8_000, 1))
    truth = expit(2 * X[:, 0] - 5.5)  # about 2% are positive
    model = folded(learner, loss).fit(X[:3_000], rng.random(3_000) < truth[:3_000])
    true_losses = np.column_stack([5 * truth, 1 - truth])[3_000:]
    incurred = true_losses[np.arange(5_000), model.predict(X[3_000:])].mean()
    assert incurred < min(1.15 * true_losses.min(axis=1).mean(), true_losses.mean(axis=0).min())
    mean_forecast = model.outcome_probabilities(X[3_000:])[:, 1].mean()
    assert mean_forecast == pytest.approx(truth.mean(), abs=0.007)


def test_calibration_does_no_harm_where_few_rows_are_near_the_decision():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(8_000, 1))[:3_000]
    y, loss = rng.random(3_000) < expit(2 * X[:, 0] - 5.5), [[0, 5], [1, 0]]
    alone = LogisticRegression().fit(X, y).predict_proba(X)[:, 1] > 1 / 6
    assert (folded(LogisticRegression(), loss).fit(X, y).predict(X) == alone).all()


class CountedBoosting(GaussianNB):
    """It has boosting's settings, and counts boosting's work: the rows times the classes."""

    work = 0

    def __init__(self, learning_rate=0.1, max_depth=3):
        super().__init__()
        self.learning_rate, self.max_depth = learning_rate, max_depth

    def fit(self, X, y):
        CountedBoosting.work += len(y) * (y.max() + 1)
        return super().fit(X, y)


def test_boosting_stops_at_the_groups_by_best_action_if_finer_sets_do_not_help():
    y = np.arange(800) % 80
    X = (y // 10)[:, None] + np.random.default_rng(0).normal(0, 0.1, (800, 2))
    loss = np.abs(np.subtract.outer(np.arange(4.5, 80, 10), np.arange(80)))
    CountedBoosting.work = 0
    model = FoldedClassifier(CountedBoosting(), loss, random_state=0).fit(X, y)
    assert CountedBoosting.work < 2.5 * 800 * 80
    assert model.choice_ == "8 sets by best action" and (model.predict(X) == y // 10).all()
    assert model.folded_ and "Finer sets did not help" in model.summary()


def test_boosting_goes_on_to_finer_sets_where_they_help():
    y = np.arange(640) % 32
    X = np.eye(4)[y // 8] @ [[1, 1], [-1, -1], [1, -1], [-1, 1]]  # the groups' means coincide
    X += np.random.default_rng(0).normal(0, 0.1, X.shape)
    loss = np.array([[0, 0, 1, 3], [1, 3, 0, 0]]).repeat(8, axis=1)
    model = folded(CountedBoosting(), loss).fit(X, y)
    assert model.n_sets_ == 4 and model.score(X, y) == 0
