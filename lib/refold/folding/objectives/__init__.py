"""The table of objectives: how each one folds, which options it takes, and its size limits.

To add an objective, write a module that defines its `Pricing`, and give it an entry here.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from refold.folding import actions
from refold.folding.greedy import Folds, Pricing
from refold.folding.inputs import EXTENSIONS, Bools, Floats, Ints, as_choice
from refold.folding.objectives import (
    amortized,
    concave_convex,
    function,
    integral,
    max_increase,
    regret,
    vertex,
)
from refold.folding.sets import Problem

PAIRWISE_LIMIT = 5_000  # the most outcomes for any run that holds or scans all pairs of them


class Solver(NamedTuple):
    """Another way to price an objective's folds, with a size limit of its own."""

    pricing: Pricing
    max_outcomes: int


@dataclass(frozen=True)
class Objective:
    """Everything that the rest of the project needs to know about one objective.

    Attributes:
        pricing: The functions that price a fold and find the cheapest one.
        max_outcomes: The most outcomes that it takes.
        revision: This is raised whenever a change alters the objective's partitions, so that
            stored trials which used it are known to be stale.
        max_actions: The most actions that it takes.
        extensions: The extensions that it takes. The first is the default.
        max_outcomes_by_extension: The lower limits that hold under some extensions.
        default_samples: How many uniform draws it averages over when it is given no samples.
            With 0 it weighs each outcome exactly, and None means that it never uses samples.
        max_sample_entries: The most that the number of samples times outcomes may be.
        can_resample: Whether it can draw fresh samples after each fold.
        other_solvers: The solvers that it has besides "exact", by name.
        contenders: A function that drops the loss's actions that are never best. An objective
            needs one if such actions could reach its result, as they do through a scale.
        fold: A function of the problem, the number of sets and the budget, to use in place of
            the greedy loop. It returns the folds and the number of sets that it settled on.
        follow: A function of the problem, the old labels and the outcomes that changed, to use
            in place of replaying the old folds. It returns what `fold` does.
    """

    pricing: Pricing
    max_outcomes: int
    revision: int = 1
    max_actions: float = np.inf
    extensions: tuple[str, ...] = EXTENSIONS
    max_outcomes_by_extension: dict[str, int] = field(default_factory=dict)
    default_samples: int | None = None
    max_sample_entries: int = 50_000_000  # which take 400 MB
    can_resample: bool = False
    other_solvers: dict[str, Solver] = field(default_factory=dict)
    contenders: Callable[[Floats], Floats] = lambda loss: loss
    fold: Callable[[Problem, int, float], tuple[Folds, int]] | None = None
    follow: Callable[[Problem, Ints, Bools], tuple[Folds, int]] | None = None


OBJECTIVES = {
    "vertex": Objective(vertex.PRICING, max_outcomes=10_000_000, fold=vertex.fold),
    "integral": Objective(
        integral.PRICING,
        max_outcomes=PAIRWISE_LIMIT,
        # Under these extensions there is no lower bound, so every pair is priced at every fold.
        max_outcomes_by_extension={"sum": 500, "mean": 500},
        default_samples=1_000,
        can_resample=True,
    ),
    "max_increase": Objective(
        max_increase.PRICING,
        max_outcomes=1_000,
        other_solvers={"ccp": Solver(concave_convex.PRICING, max_outcomes=64)},
        contenders=actions.undominated,
    ),
    "amortized": Objective(
        amortized.PRICING,
        max_outcomes=PAIRWISE_LIMIT,
        revision=2,
        max_actions=32,
        extensions=("max",),
        contenders=actions.undominated,
    ),
    "regret": Objective(
        regret.PRICING,
        max_outcomes=1_000_000,
        revision=2,
        max_sample_entries=100_000_000,
        extensions=("mean",),
        default_samples=0,
        contenders=actions.ever_best,
        fold=regret.fold,
        follow=regret.follow,
    ),
}
SOLVERS = ("exact", *(name for entry in OBJECTIVES.values() for name in entry.other_solvers))
_ANY_FUNCTION = Objective(function.PRICING, PAIRWISE_LIMIT, extensions=("mean", "max", "sum"))


def objective_named(name: str) -> Objective:
    """Return the entry of that name in `OBJECTIVES`, or the one that callers' functions share."""
    if isinstance(name, str) and name.startswith(function.PREFIX):
        return _ANY_FUNCTION
    return OBJECTIVES[as_choice(name, "objective", OBJECTIVES)]


def pricing_of(problem: Problem) -> Pricing:
    objective = objective_named(problem.objective)
    if problem.solver == "exact":
        return objective.pricing
    return objective.other_solvers[problem.solver].pricing
