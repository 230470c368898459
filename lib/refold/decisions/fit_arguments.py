"""Find how an estimator's `fit` takes the rows' weights and groups, with or without routing."""

from dataclasses import dataclass

from sklearn import get_config
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object
from sklearn.utils.validation import has_fit_parameter


@dataclass(frozen=True)
class FitArguments:
    weights: str | None  # the name of the argument, if there is one
    groups: list[str]  # a name for each inner splitter that needs the groups
    is_routed: bool  # whether these names need scikit-learn's metadata routing


def fit_arguments(estimator: BaseEstimator, has_weights: bool, has_groups: bool) -> FitArguments:
    """Return the arguments for this estimator, given what the user has passed to `fit`.

    scikit-learn's metadata routing refuses weights that the estimator did not request, and a loss
    with priors creates weights that the user never passed. So routing is used only if the user
    passed weights or groups that must reach the estimator.
    """
    passes_groups = has_groups and any(map(needs_groups, estimator.get_params().values()))
    if not (get_config()["enable_metadata_routing"] and (has_weights or passes_groups)):
        groups = _group_arguments(estimator) if passes_groups else []
        return FitArguments(_weight_argument(estimator), groups, is_routed=False)
    routing = get_routing_for_object(estimator)
    if isinstance(routing, MetadataRouter):
        passes_weights = has_weights or routing.consumes("fit", ["sample_weight"])
    else:
        passes_weights = has_fit_parameter(estimator, "sample_weight")
    weights = "sample_weight" if passes_weights else None
    return FitArguments(weights, ["groups"] if passes_groups else [], is_routed=True)


def needs_groups(cv: object) -> bool:
    """Return whether this is a splitter that keeps groups together, such as `GroupKFold`."""
    is_splitter = hasattr(cv, "get_n_splits")
    return is_splitter and bool(get_routing_for_object(cv).consumes("split", ["groups"]))


def _weight_argument(estimator: BaseEstimator) -> str | None:
    """Return the name under which `fit` takes the weights without routing, if it takes them."""
    if has_fit_parameter(estimator, "sample_weight"):
        return "sample_weight"
    if isinstance(estimator, Pipeline):
        step, last = estimator.steps[-1]
        return (name := _weight_argument(last)) and f"{step}__{name}"
    if hasattr(estimator, "refit") and hasattr(estimator, "estimator"):  # a search passes them on
        return _weight_argument(estimator.estimator)
    return None


def _group_arguments(estimator: BaseEstimator | str | None) -> list[str]:
    """Return the names under which `fit` takes the groups without routing."""
    if isinstance(estimator, Pipeline):
        return [f"{step}__{name}" for step, x in estimator.steps for name in _group_arguments(x)]
    return ["groups"] if needs_groups(getattr(estimator, "cv", None)) else []
