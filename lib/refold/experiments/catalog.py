"""Every chapter's plan, by the name of its notebook, and every experiment."""

import inspect
from collections.abc import Callable
from typing import Any

from refold.experiments.active_learning import plan as active_learning
from refold.experiments.amortization import plan as amortization
from refold.experiments.objectives import plan as objectives
from refold.experiments.recourse import plan as recourse
from refold.experiments.speed import plan as speed
from refold.experiments.trial import Experiment, Plan, trials_of
from refold.experiments.wildfire import plan as wildfire

PLANS: dict[str, Callable[..., Plan]] = {
    "folding": objectives.folding_plan,
    "wildfire": wildfire.plan,
    "active_learning": active_learning.plan,
    "objectives": objectives.plan,
    "amortization": amortization.plan,
    "speed": speed.plan,
    "recourse": recourse.embedded_plan,
    "retakes": recourse.plan,
}


def defaults(chapter: str) -> dict[str, Any]:
    """The parameters of a chapter's plan, after its profile."""
    _, *parameters = inspect.signature(PLANS[chapter]).parameters.values()
    return {parameter.name: parameter.default for parameter in parameters}


def plan_of(chapter: str, profile: str, parameters: dict[str, Any]) -> Plan:
    """Those of a notebook's `parameters` that its plan does not take are left out."""
    own = {name: value for name, value in parameters.items() if name in defaults(chapter)}
    return PLANS[chapter](profile, **own)


def experiments() -> dict[str, Experiment]:
    trials = [trial for plan in PLANS.values() for trial in trials_of(plan("quick"))]
    return {trial.experiment.name: trial.experiment for trial in trials}
