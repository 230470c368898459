"""A checked request to fold, and the size limits that it must keep."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from refold.folding import inputs
from refold.folding.inputs import Bools, Floats, Names

OBJECTIVES = ("vertex", "integral", "max_increase", "amortized", "regret")
SOLVERS = ("exact", "ccp")

PAIRWISE_LIMIT = 5_000  # whatever holds or scans all pairs of outcomes
MAX_OUTCOMES = {
    "vertex": 10_000_000,
    "integral": PAIRWISE_LIMIT,
    "max_increase": 1_000,
    "amortized": PAIRWISE_LIMIT,
    "regret": PAIRWISE_LIMIT,
}
MAX_OUTCOMES_UNPRUNED = 500  # integral with sum or mean: no lower bound spares a pair
MAX_OUTCOMES_CCP = 64
MAX_ACTIONS_AMORTIZED = 32
MAX_SAMPLE_ENTRIES = 50_000_000  # samples times outcomes: 400 MB


@dataclass(frozen=True)
class Problem:
    loss: Floats  # (actions, outcomes)
    objective: str
    extension: str
    weights: Floats  # (outcomes,)
    samples: int | Floats  # a count of uniform draws, or (samples, outcomes)
    resample: bool
    adjacency: Bools | None
    solver: str
    seed: int
    actions: Names | None
    outcomes: Names | None

    def distributions(self, rng: np.random.Generator) -> Floats:
        if isinstance(self.samples, int):
            return rng.dirichlet(np.ones(self.loss.shape[1]), self.samples)
        return self.samples


def refuse_past(n_outcomes: int, limit: int, what: str) -> None:
    if n_outcomes > limit:
        raise ValueError(f"{what} takes at most {limit:,} outcomes, but loss has {n_outcomes:,}")


def checked_problem(
    loss: Any,
    objective: str,
    *,
    extension: str = "max",
    weights: Any = None,
    samples: Any = 1000,
    resample: bool = False,
    adjacency: Any = None,
    solver: str = "exact",
    seed: int = 0,
) -> Problem:
    matrix, outcomes = inputs.as_loss(loss), inputs.axis_names(loss, "columns")
    n_outcomes = matrix.shape[1]
    inputs.as_choice(objective, "objective", OBJECTIVES)
    inputs.as_choice(extension, "extension", inputs.EXTENSIONS)
    inputs.as_choice(solver, "solver", SOLVERS)
    _check_size(matrix, objective, extension, solver)
    if adjacency is not None:
        refuse_past(n_outcomes, PAIRWISE_LIMIT, "folding with adjacency")
        adjacency = inputs.as_adjacency(adjacency, n_outcomes, outcomes)
    problem = Problem(
        loss=matrix,
        objective=objective,
        extension="mean" if objective == "regret" and extension == "max" else extension,
        weights=inputs.as_weights(weights, n_outcomes, outcomes),
        samples=_checked_samples(samples, objective, n_outcomes, outcomes),
        resample=resample,
        adjacency=adjacency,
        solver=solver,
        seed=inputs.as_count(seed, "seed", 0),
        actions=inputs.axis_names(loss, "index"),
        outcomes=outcomes,
    )
    _check_combination(problem)
    return problem


def _check_size(loss: Floats, objective: str, extension: str, solver: str) -> None:
    n_actions, n_outcomes = loss.shape
    refuse_past(n_outcomes, MAX_OUTCOMES[objective], f"objective={objective!r}")
    if objective == "integral" and extension != "max":
        refuse_past(n_outcomes, MAX_OUTCOMES_UNPRUNED, f"'integral' with extension={extension!r}")
    if solver == "ccp":
        refuse_past(n_outcomes, MAX_OUTCOMES_CCP, "solver='ccp'")
    if objective == "amortized" and n_actions > MAX_ACTIONS_AMORTIZED:
        raise ValueError(
            f"objective='amortized' takes at most {MAX_ACTIONS_AMORTIZED} actions, "
            f"but loss has {n_actions}"
        )


def _checked_samples(
    samples: Any, objective: str, n_outcomes: int, outcomes: Names | None
) -> int | Floats:
    checked: int | Floats
    if samples is None or np.isscalar(samples):
        checked = count = inputs.as_count(samples, "samples", 1)
    else:
        given = inputs.as_distributions(samples, "samples", n_outcomes, outcomes)
        if given.ndim != 2 or not len(given):
            raise ValueError(f"samples must have shape (N, {n_outcomes}), not {given.shape}")
        checked, count = given / given.sum(axis=1, keepdims=True), len(given)
    if objective in ("integral", "regret") and count * n_outcomes > MAX_SAMPLE_ENTRIES:
        raise ValueError(
            f"samples times outcomes may be at most {MAX_SAMPLE_ENTRIES:,}: with {n_outcomes:,} "
            f"outcomes, pass at most {MAX_SAMPLE_ENTRIES // n_outcomes:,} samples, not {count:,}"
        )
    return checked


def _check_combination(problem: Problem) -> None:
    objective, own_samples = problem.objective, not isinstance(problem.samples, int)
    if not isinstance(problem.resample, bool):
        raise ValueError(f"resample must be True or False, not {problem.resample!r}")
    if problem.resample and (objective != "integral" or own_samples):
        raise ValueError("resample=True needs objective='integral' and a count for samples")
    if problem.solver != "exact" and objective != "max_increase":
        raise ValueError(f"solver={problem.solver!r} needs objective='max_increase'")
    if objective == "amortized" and (own_samples or problem.extension != "max"):
        raise ValueError(
            "objective='amortized' learnt extension='max' under uniform samples; "
            "use objective='integral' for another extension or your own samples"
        )
    if objective == "regret" and problem.extension == "sum":
        raise ValueError("objective='regret' acts on mean losses; leave extension out")
