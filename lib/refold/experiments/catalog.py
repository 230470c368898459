"""Every chapter's plan, by the name of its notebook, and every experiment."""

from collections.abc import Callable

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


def experiments() -> dict[str, Experiment]:
    trials = [trial for plan in PLANS.values() for trial in trials_of(plan("quick"))]
    return {trial.experiment.name: trial.experiment for trial in trials}
