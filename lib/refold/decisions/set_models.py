"""Train the user's classifier on sets of outcomes, for cross-validation and for the final fit."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import BaseCrossValidator, GroupKFold, check_cv
from sklearn.pipeline import Pipeline
from sklearn.utils import check_array, get_tags, indexable

from refold import messages
from refold.decisions.fit_arguments import fit_arguments, needs_groups
from refold.folding import inputs
from refold.folding.inputs import Floats, Ints

Split = tuple[Ints, Ints]  # the rows to train on, and the rows held out
Splitter: TypeAlias = int | BaseCrossValidator | Iterable[Split] | None
_FEW_ROWS = 6  # SMOTE needs this many of each class, and an inner cross-validation five
_PRIORS = ("priors", "class_prior")
_REBALANCING = (*_PRIORS, "class_weight", "scale_pos_weight", "is_unbalance", "sampling_strategy")
_MULTICLASS = ("multi", "softmax", "ova", "ovr")  # how those objectives of boosting begin
_CLASS_COUNTS = ("num_class", "num_classes")
_METRICS = ("metric", "metrics", "metric_types", "eval_metric")


@dataclass(frozen=True, eq=False)
class Targets:
    """The targets are what a model is to learn. They have an entry for every row of X."""

    sets: Ints
    weights: Floats | None = None  # they multiply the user's, if the estimator takes weights


@dataclass(frozen=True, eq=False)
class SetModel:
    """A set model is a fitted classifier whose classes are the sets in its training rows."""

    estimator: BaseEstimator | None  # None if they showed only one set
    shown: Ints
    n_sets: int
    kernel_columns: Ints | None = None  # its training rows, if X is a precomputed kernel

    def probabilities(self, X: Any) -> Floats:
        """Return an array (rows, sets), with zero for a set that training did not show."""
        X = as_estimator_input(X)
        if self.estimator is None:
            (X,) = indexable(X)
            forecast = np.ones((X.shape[0] if hasattr(X, "shape") else len(X), 1))
        else:
            forecast = np.asarray(self.estimator.predict_proba(_columns(X, self.kernel_columns)))
        if not (is_sound := np.isfinite(forecast).all(axis=1) & forecast.any(axis=1)).all():
            raise ValueError(
                f"{type(self.estimator).__name__}.predict_proba gave NaN or only zeros for "
                f"{(~is_sound).sum():,} of {len(forecast):,} rows; look for constant or extreme "
                f"features, or use another estimator"
            )
        q = np.zeros((len(forecast), self.n_sets))
        q[:, self.shown] = forecast
        return q


class Trainer:
    """A trainer fits copies of an estimator to rows of X, passing on their weights and groups."""

    def __init__(
        self,
        estimator: BaseEstimator,
        X: ArrayLike,
        weights: Floats | None,
        groups: ArrayLike | None,
        seed: int,
    ) -> None:
        self.estimator, self.X = _checked_copy(estimator, seed), X
        self.is_kernel = _takes_kernel(estimator)
        settings = self.estimator.get_params()
        self.is_boosting = all(
            any(name.endswith(end) for name in settings) for end in ("learning_rate", "max_depth")
        )
        resamples = any(hasattr(value, "fit_resample") for value in settings.values())
        self.rebalances = resamples or any(
            name.endswith(_REBALANCING) and value is not None for name, value in settings.items()
        )
        self.weights, self.groups = weights, groups
        self.arguments = fit_arguments(estimator, weights is not None, groups is not None)
        if resamples:  # its new rows would have no weights
            self.arguments = replace(self.arguments, weights=None)
        if weights is not None and not self.arguments.weights:
            self.rebalances = True
            messages.warn(
                f"{type(estimator).__name__} takes no sample_weight, so the weights shape only the "
                f"prior, the calibration and the choice of sets"
            )

    def held_out_forecast(self, targets: Targets, split: Split) -> Floats:
        train, held_out = split
        return self.fit(targets, train).probabilities(_rows(self.X, held_out))

    def fit(self, targets: Targets, rows: Ints) -> SetModel:
        try:
            return self._fit(targets, rows)
        except ValueError:
            # A fold may have too few rows for a learner that fits the whole. So repeat each set's
            # rows up to their number in the whole. Any other fault is raised again.
            counts, sets = np.bincount(targets.sets).clip(min=_FEW_ROWS), targets.sets[rows]
            repeated = [np.resize(rows[sets == k], counts[k]) for k in np.unique(sets)]
            padded = np.concatenate(repeated)
            if len(padded) == len(rows):
                raise
        return self._fit(targets, padded)

    def _fit(self, targets: Targets, rows: Ints) -> SetModel:
        shown, classes = np.unique(targets.sets[rows], return_inverse=True)
        n_sets, columns = int(targets.sets.max()) + 1, rows if self.is_kernel else None
        if len(shown) == 1:
            return SetModel(None, shown, n_sets)
        estimator = _copy_for(self.estimator, len(shown))
        arguments = {name: _rows(self.groups, rows) for name in self.arguments.groups}
        factors = [x[rows] for x in (self.weights, targets.weights) if x is not None]
        if factors and self.arguments.weights:
            arguments[self.arguments.weights] = np.prod(factors, axis=0)
        routing = config_context(enable_metadata_routing=self.arguments.is_routed)
        with routing, warnings.catch_warnings():  # many rare outcomes are expected here
            warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
            estimator.fit(_columns(_rows(self.X, rows), columns), classes, **arguments)
        if not hasattr(estimator, "predict_proba"):  # some have it only once they are fitted
            raise ValueError(
                f"estimator must have predict_proba, and {type(estimator).__name__} has none; wrap "
                f"it in sklearn.calibration.CalibratedClassifierCV"
            )
        model = SetModel(estimator, shown, n_sets, columns)
        model.probabilities(_rows(self.X, rows[:1]))  # neighbours miss rows only when they predict
        return model


def as_estimator_input(values: Any) -> Any:
    """Return a tensor as a NumPy array of at least single precision, and all else as it is."""
    if not hasattr(values, "detach"):
        return values
    array = np.asarray(inputs.without_tensor(values))
    is_single = values.is_floating_point() and values.element_size() <= 4
    return array.astype(np.float32) if is_single else array


def _rows(X: Any, rows: Ints) -> Any:
    if hasattr(X, "take") and not isinstance(X, np.ndarray):  # pandas and Arrow
        return X.take(rows)
    return X[rows] if hasattr(X, "shape") else [X[row] for row in rows]


def _columns(X: Any, columns: Ints | None) -> Any:
    if columns is None:
        return X
    return check_array(X, accept_sparse="csr", ensure_all_finite=False)[:, columns]


def _checked_copy(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """Check the estimator, and return a copy in which every unset `random_state` is `seed`."""
    if _is_frozen(estimator):
        raise ValueError("estimator must not be or end in a frozen model: it is trained on sets")
    copy = clone(estimator)
    for name, value in copy.get_params().items():
        if name.endswith("random_state") and value is None:
            copy.set_params(**{name: seed})
        if name.endswith(_REBALANCING) and isinstance(value, dict):
            raise ValueError(
                f"the estimator's {name} names outcomes, but it is trained on sets of them; put "
                f"these costs in the loss, or pass sample_weight"
            )
    return copy


def _takes_kernel(estimator: BaseEstimator) -> bool:
    inner = getattr(estimator, "estimator", None)  # CalibratedClassifierCV does not pass the tag on
    return get_tags(estimator).input_tags.pairwise or (inner is not None and _takes_kernel(inner))


def _is_frozen(estimator: Any) -> bool:
    """Return whether a frozen model makes the forecasts. One that only makes features is fine."""
    if isinstance(estimator, Pipeline):
        return _is_frozen(estimator.steps[-1][1])
    inner = [getattr(estimator, name, None) for name in ("estimator", "final_estimator")]
    inner += [voter for _, voter in estimator.estimators] if hasattr(estimator, "voting") else []
    is_wrapped = any(_is_frozen(model) for model in inner if model is not None)
    return is_wrapped or isinstance(estimator, FrozenEstimator)


def _copy_for(estimator: BaseEstimator, n_classes: int) -> BaseEstimator:
    """Return a copy whose settings suit that many classes."""
    copy = clone(estimator)
    settings = copy.get_params()
    for name, value in settings.items():
        if name.endswith(_CLASS_COUNTS) and value is not None:
            copy.set_params(**{name: n_classes})
        if name.endswith(_PRIORS) and np.ndim(value) == 1 and len(value) != n_classes:
            raise ValueError(
                f"the estimator's {name} has an entry for each outcome, but it is trained on sets "
                f"of them; leave it out, and state the priors in the loss"
            )
    for prefix in (x.removesuffix("objective") for x in settings if x.endswith("objective")):
        objective = str(settings[prefix + "objective"])  # of XGBoost or LightGBM
        if objective.startswith(_MULTICLASS):
            copy.set_params(**{prefix + "num_class": n_classes})
        elif n_classes == 2 and objective.startswith(("None", "binary")):
            # They train a binary model, which refuses a class count and the multiclass metrics.
            names = {prefix + name for name in _CLASS_COUNTS + _METRICS} & settings.keys()
            copy.set_params(**dict.fromkeys(names))
    return copy


def make_splits(
    cv: Splitter,
    X: ArrayLike,
    outcomes: Ints,
    weights: Floats,
    groups: ArrayLike | None,
    best_actions: Ints,
    rng: np.random.RandomState,
) -> list[Split]:
    """Return the splits of `cv`, without the rows that have no weight."""
    if groups is None and needs_groups(cv):
        raise ValueError(
            f"cv is a {type(cv).__name__}, but fit got no groups. A search or cross_validate "
            f"passes them on only after sklearn.set_config(enable_metadata_routing=True)"
        )
    n_folds = inputs.as_count(cv, "cv", 2) if isinstance(cv, Integral) else 5
    if cv is not None and not isinstance(cv, Integral):
        splits = check_cv(cv).split(X, outcomes, groups)
    elif groups is not None:
        splits = GroupKFold(n_folds).split(X, outcomes, groups)
    else:  # shuffled, and stratified by best action and by outcome, however rare each is
        used = np.flatnonzero(weights)
        order = np.lexsort((rng.random(len(used)), outcomes[used], best_actions[outcomes[used]]))
        fold = np.argsort(order) % n_folds
        splits = [(used[fold != k], used[fold == k]) for k in range(n_folds)]
    rows = np.arange(len(outcomes))
    weighted = [[rows[part][weights[part] > 0] for part in split] for split in splits]
    if usable := [(train, held) for train, held in weighted if len(train) and len(held)]:
        return usable
    raise ValueError("cv gives no split with weighted rows on both sides")
