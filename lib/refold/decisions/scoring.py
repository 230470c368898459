"""Judge any fitted scikit-learn model by a loss."""

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.metrics._scorer import _Scorer
from sklearn.model_selection import FixedThresholdClassifier, TunedThresholdClassifierCV
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRequest
from sklearn.utils.validation import check_consistent_length, column_or_1d

from refold.decisions.named_loss import NamedLoss, positions
from refold.folding import inputs
from refold.folding.inputs import Floats, Ints

Predicts = Literal["auto", "probabilities", "outcomes", "actions"]


class LossScorer(_Scorer):
    """This scorer subclasses what `make_scorer` returns, since parts of scikit-learn need that.

    `make_scorer` itself will not do, since its function never sees the model or its classes.
    """

    def __init__(self, loss: NamedLoss, predicts: Predicts) -> None:
        inputs.as_choice(predicts, "predicts", get_args(Predicts))
        self.loss, self.predicts = loss, predicts
        super().__init__(self._loss_of_labels, -1, {}, ("predict", "predict_proba"))

    def __repr__(self) -> str:
        return f"loss_scorer(predicts={self.predicts!r})"

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Load a pickled scorer. Up to version 0.2.0 it held only its two arguments."""
        LossScorer.__init__(self, state["loss"], state["predicts"])
        self.__dict__.update(state)

    def _get_metadata_request(self) -> MetadataRequest:
        """Request the weights under routing, unless `set_score_request` has said otherwise."""
        request = super()._get_metadata_request()
        if not hasattr(self, "_metadata_request"):
            request.score.add_request(param="sample_weight", alias=True)
        return request

    def _score(
        self,
        method_caller: object,
        estimator: BaseEstimator,
        X: ArrayLike,
        y_true: ArrayLike,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        actions = actions_of(estimator, X, self.loss, self.predicts)
        return -mean_loss(self.loss, actions, y_true, sample_weight)

    def _loss_of_labels(
        self, y_true: ArrayLike, y_pred: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the mean loss of predicted labels. `TunedThresholdClassifierCV` calls this."""
        actions = _actions_for(y_pred, self.loss, self.predicts)
        return mean_loss(self.loss, actions, y_true, sample_weight)


def mean_loss(
    loss: NamedLoss, actions: Ints, y: ArrayLike, sample_weight: ArrayLike | None
) -> float:
    """Return the mean loss of the `actions`, given as row numbers, under the outcomes in `y`."""
    outcomes = loss.columns_of(column_or_1d(y))
    check_consistent_length(actions, outcomes)
    weights = weights_to_priors(loss, outcomes, row_weights(sample_weight, len(outcomes)))
    return float(np.average(loss.matrix[actions, outcomes], weights=weights))


def weights_to_priors(loss: NamedLoss, outcomes: Ints, weights: Floats) -> Floats:
    """If the loss has priors, scale the weights so that each outcome's rows sum to its prior."""
    if loss.priors is None:
        return weights
    totals = np.bincount(outcomes, weights)[outcomes]
    scaled = loss.priors[outcomes] * weights / np.where(totals > 0, totals, 1)
    if not scaled.any():
        raise ValueError("the priors are 0 for every outcome in y")
    return scaled


def actions_of(
    estimator: BaseEstimator, X: ArrayLike, loss: NamedLoss, predicts: Predicts = "auto"
) -> Ints:
    """Return a fitted model's action for each row of X, as a row number of the loss."""
    predicts = _guess(estimator, loss) if predicts == "auto" else predicts
    if predicts != "probabilities":
        return _actions_for(estimator.predict(X), loss, predicts)
    columns = loss.columns_of(estimator.classes_, "the model's classes_")
    matrix, _ = loss.split()
    return (estimator.predict_proba(X) @ matrix[:, columns].T).argmin(axis=1)


def _actions_for(predicted: ArrayLike, loss: NamedLoss, predicts: Predicts) -> Ints:
    """Return the rows of the predicted actions, or the best ones for the predicted outcomes."""
    if predicts == "actions":
        return loss.rows_of(predicted)
    return loss.matrix.argmin(axis=0)[loss.columns_of(predicted, "the prediction")]


def _guess(estimator: BaseEstimator, loss: NamedLoss) -> Predicts:
    final = _final_step(estimator)
    if hasattr(final, "expected_loss"):
        return "actions"
    if not hasattr(estimator, "classes_"):
        raise ValueError(
            f"{type(final).__name__} is no fitted classifier, so say what it predicts: "
            f"loss_scorer(loss, predicts='outcomes') or predicts='actions'"
        )
    are_actions = (positions(estimator.classes_, loss.actions) >= 0).all()
    are_outcomes = (positions(estimator.classes_, loss.outcomes) >= 0).all()
    if are_actions and not are_outcomes:
        return "actions"
    if isinstance(final, FixedThresholdClassifier | TunedThresholdClassifierCV):
        return "outcomes"  # its probabilities do not show its threshold
    return "probabilities" if hasattr(estimator, "predict_proba") else "outcomes"


def _final_step(estimator: BaseEstimator) -> BaseEstimator:
    if isinstance(estimator, Pipeline):
        return _final_step(estimator[-1])
    if hasattr(estimator, "best_estimator_"):
        return _final_step(estimator.best_estimator_)
    return estimator


def row_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = inputs.as_floats(sample_weight, "sample_weight")
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight must have shape ({n_rows},), not {weights.shape}")
    if (weights < 0).any():
        raise ValueError(f"sample_weight must not be negative, but holds {weights.min():g}")
    if not weights.any():
        raise ValueError("every sample_weight is zero; at least one must be positive")
    return weights
