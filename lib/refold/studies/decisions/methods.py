"""Each method, from labelled rows to a rule that picks an action."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias, get_args

import numpy as np
from scipy.sparse import csr_matrix, issparse
from scipy.special import boxcox
from sklearn.base import BaseEstimator
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
)
from sklearn.linear_model import LogisticRegression, QuantileRegressor, Ridge
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.multioutput import MultiOutputRegressor

import refold
from refold.decisions.calibration import HeldOut
from refold.decisions.selection import Kind, Search
from refold.files import UserError
from refold.folding import simplex
from refold.studies.decisions import costs
from refold.studies.decisions.config import DecisionConfig, Method
from refold.studies.decisions.spo_plus import LinearSPOPlus
from refold.studies.shared.partitions import baseline_partition
from refold.trials.trial import Metrics

Features: TypeAlias = np.ndarray | csr_matrix

# A strength of regularisation is a step on a grid whose middle is 0. Each step multiplies a penalty
# by 5, or a forest's leaf size by 3. A middle penalty is a power of ten, chosen on validation rows.
_PENALTY_STEP, _MIDDLE_LEAF_SIZE, _MOST_STEPS = 5.0, 3, 3
_MIDDLE_PENALTIES = {
    "bikes": {"logistic": 0.001, "ridge": 0.1, "spo_plus": 0.1, "quantile": 0.001},
    "requests": {"logistic": 0.01, "ridge": 1, "spo_plus": 10},
    "pictures": {"logistic": 0.1, "ridge": 1, "spo_plus": 10},
    "cards": {"logistic": 0.01, "ridge": 1, "spo_plus": 1, "quantile": 0.001},  # not searched
}
_SETS_PER_ACTION = (1, 2, 4)
_STRETCHES = 2.0 ** np.arange(-1, 3.1, 0.25)
_POWERS = (1, 0.5, 0)  # an ordered outcome is regressed as it is, as its root or as its log
HAS_VARIANTS = ("vertex", "centred_ward", "quantile_regression", "residual_quantiles")


@dataclass(frozen=True)
class Setting:
    """A method's hyperparameters, as positions in the grids above."""

    strength: int = 0
    variant: int = 1  # the number of sets, or the power


@dataclass(frozen=True)
class Rule:
    act: Callable[[Features], np.ndarray]  # gives row numbers of the loss
    details: Metrics


class _RandomSets(refold.FoldedClassifier):
    @staticmethod
    def _find_sets(search: Search, n_sets: int, samples: np.ndarray) -> np.ndarray:
        return baseline_partition("random", search.regret, n_sets, search.seed + n_sets)


_AVERAGES = {
    "folded": refold.FoldedClassifier,
    "regret_sets": refold.FoldedClassifier,
    "random_sets": _RandomSets,
}


def strengths(config: DecisionConfig) -> range:
    """Return the steps of regularisation to try. A forest's weakest has leaves of one row."""
    return range(-1 if config.learner == "trees" else -_MOST_STEPS, _MOST_STEPS + 1)


def train(
    method: Method,
    setting: Setting,
    X: Features,
    y: np.ndarray,
    loss: np.ndarray,
    config: DecisionConfig,
    seed: int,
) -> Rule:
    """Train one method, and return its rule. `y` holds column numbers of `loss`."""
    if method == "constant":
        return Rule(lambda X: np.full(X.shape[0], loss[:, y].mean(axis=1).argmin()), {})
    if config.learner == "boosting" and issparse(X):
        raise UserError(f"boosting needs dense features, and those of {config.task} are sparse")
    if method in ("regression", "spo_plus", "quantile_regression", "residual_quantiles"):
        regressor, cv = _regressor(method, config, setting.strength, seed), KFold(config.cv_folds)
        if method in ("regression", "spo_plus"):
            return _regressed(regressor, X, loss[:, y].T, cv)
        values = boxcox(np.arange(1, loss.shape[1] + 1), _POWERS[setting.variant])
        return _by_quantiles(regressor, X, y, values, loss, cv)

    classifier = _classifier(config, setting.strength, seed)
    if method == "uncalibrated":
        columns = loss[:, classifier.fit(X, y).classes_]
        return Rule(lambda X: (classifier.predict_proba(X) @ columns.T).argmin(axis=1), {})

    if method not in _AVERAGES:
        # A fixed partition is a loss with fewer outcomes, which the same estimator calibrates.
        labels = _partition(method, loss, _SETS_PER_ACTION[setting.variant] * len(loss), seed)
        prior = np.bincount(y, minlength=len(labels)).astype(np.float64) + 1e-9
        loss, y = simplex.set_loss(loss, labels, "mean", prior), labels[y]
    # No rival can price an outcome that training lacks, so the estimator is told of none either.
    seen, y = np.unique(y, return_inverse=True)
    options: dict[str, Any] = {"cv": config.cv_folds, "random_state": seed, "progress": False}
    if method not in _AVERAGES:
        model = refold.FoldedClassifier(classifier, loss[:, seen], n_sets=len(seen), **options)
        return Rule(model.fit(X, y).predict, {"n_sets": loss.shape[1]})
    if method != "folded":
        options["n_sets"] = [min(k * len(loss), len(seen)) for k in _SETS_PER_ACTION]
    model = _AVERAGES[method](classifier, loss[:, seen], **options).fit(X, y)
    weight, kinds = model.cv_results_["weight"], model.cv_results_["kind"]
    weights = {kind: round(float(weight[kinds == kind].sum()), 3) for kind in get_args(Kind)}
    return Rule(model.predict, {"weight": weights, "models": int(sum(weight > 0))})


def _partition(method: Method, loss: np.ndarray, n_sets: int, seed: int) -> np.ndarray:
    n_sets = min(n_sets, loss.shape[1] - 1)
    if method == "unfolded":
        return np.arange(loss.shape[1])
    if method == "vertex":
        return refold.fold(loss, "vertex", n_sets=n_sets).labels()
    return baseline_partition(method, loss, n_sets, seed)


def _classifier(config: DecisionConfig, strength: int, seed: int) -> BaseEstimator:
    if config.learner == "linear":
        return LogisticRegression(C=1 / _penalty("logistic", config, strength), solver="newton-cg")
    if config.learner == "boosting":
        return HistGradientBoostingClassifier(**_boosting(config, strength, seed))
    return ExtraTreesClassifier(**_forest(config, strength, seed))


def _regressor(method: Method, config: DecisionConfig, strength: int, seed: int) -> BaseEstimator:
    if method == "spo_plus":
        return LinearSPOPlus(_penalty("spo_plus", config, strength))
    if method == "quantile_regression":
        penalty = _penalty("quantile", config, strength)
        return QuantileRegressor(quantile=costs.BEST_QUANTILE, alpha=penalty)
    if config.learner == "linear":
        return Ridge(_penalty("ridge", config, strength))
    if config.learner == "boosting":
        boosting = HistGradientBoostingRegressor(**_boosting(config, strength, seed))
        return MultiOutputRegressor(boosting) if method == "regression" else boosting
    return ExtraTreesRegressor(**_forest(config, strength, seed))


def _penalty(model: str, config: DecisionConfig, strength: int) -> float:
    return _MIDDLE_PENALTIES[config.task][model] * _PENALTY_STEP**strength


def _forest(config: DecisionConfig, strength: int, seed: int) -> dict[str, int | str]:
    return {
        "n_estimators": config.n_trees,
        "min_samples_leaf": _MIDDLE_LEAF_SIZE ** (1 + strength),
        "max_features": "sqrt",
        "random_state": seed,
    }


def _boosting(config: DecisionConfig, strength: int, seed: int) -> dict[str, float]:
    return {
        "max_iter": config.n_rounds,
        "max_leaf_nodes": 8,
        "min_samples_leaf": 5,
        "l2_regularization": _PENALTY_STEP**strength,
        "random_state": seed,
    }


def _regressed(regressor: BaseEstimator, X: Features, losses: np.ndarray, cv: KFold) -> Rule:
    """Predict the `losses`, which are (rows, actions), less each row's mean.

    There are no probabilities to temper. So to calibrate, the predictions' departures from their
    mean are stretched, if that clearly lowers the cross-validated loss.
    """
    centred = losses - losses.mean(axis=1, keepdims=True)
    out_of_fold = cross_val_predict(regressor, X, centred, cv=cv)
    regrets, n_rows = losses - losses.min(axis=1, keepdims=True), len(losses)
    held_out = HeldOut(regrets, np.full(n_rows, 1 / n_rows), np.arange(n_rows))

    def stretched(predicted: np.ndarray, stretch: float) -> np.ndarray:
        return centred.mean(axis=0) + stretch * (predicted - out_of_fold.mean(axis=0))

    incurred = np.array([held_out.incurred(stretched(out_of_fold, x)) for x in _STRETCHES])
    best = incurred.mean(axis=1).argmin()
    helps = held_out.is_clear(held_out.incurred(out_of_fold) - incurred[best])
    regressor.fit(X, centred)

    def act(X: Features) -> np.ndarray:
        predicted = regressor.predict(X)
        return (stretched(predicted, _STRETCHES[best]) if helps else predicted).argmin(axis=1)

    return Rule(act, {})


def _by_quantiles(
    regressor: BaseEstimator,
    X: Features,
    y: np.ndarray,
    values: np.ndarray,
    loss: np.ndarray,
    cv: KFold,
) -> Rule:
    """Regress an ordered outcome, on a scale that gives each outcome one of the `values`."""
    regressor.fit(X, values[y])

    def outcome_at(value: np.ndarray) -> np.ndarray:
        return np.interp(value, values, np.arange(len(values)))

    if isinstance(regressor, QuantileRegressor):  # take the stock nearest to the quantile
        stocks = loss.argmin(axis=1)
        return Rule(
            lambda X: np.abs(outcome_at(regressor.predict(X))[:, None] - stocks).argmin(axis=1), {}
        )
    residuals = values[y] - cross_val_predict(regressor, X, values[y], cv=cv)
    quantiles = np.quantile(residuals, np.arange(0.01, 1, 0.02))

    def act(X: Features) -> np.ndarray:
        outcomes = outcome_at(regressor.predict(X)[:, None] + quantiles).round().astype(int)
        return loss[:, outcomes].mean(axis=2).argmin(axis=0)

    return Rule(act, {})
