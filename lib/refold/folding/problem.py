"""Check a request to fold against the options and limits of its objective."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from refold import messages
from refold.folding import inputs
from refold.folding.inputs import Adjacency, Floats, Names
from refold.folding.objectives import (
    OBJECTIVES,
    PAIRWISE_LIMIT,
    SOLVERS,
    Objective,
    function,
    objective_named,
)
from refold.folding.sets import CostFunction, Problem


def check_outcome_limit(n_outcomes: int, limit: int, what: str, mend: str = "") -> None:
    if n_outcomes > limit:
        raise ValueError(
            f"{what} takes at most {limit:,} outcomes, but loss has {n_outcomes:,}{mend}"
        )


def checked_problem(
    loss: ArrayLike,
    objective: str | CostFunction,
    *,
    extension: str | None = None,
    weights: ArrayLike | None = None,
    samples: int | ArrayLike | None = None,
    resample: bool = False,
    adjacency: Adjacency | None = None,
    solver: str = "exact",
    seed: int = 0,
    progress: bool | None = None,
) -> Problem:
    table = inputs.as_loss_table(loss)
    matrix, outcomes = table.loss, inputs.plain_names(table.outcomes)
    n_outcomes = matrix.shape[1]
    objective, cost_function = _checked_objective(objective)
    extension = _checked_extension(extension, objective)
    _check_solver(solver, objective)
    _check_size(matrix, objective, extension, solver)
    _check_resample(resample, objective, samples)
    touching = None
    if adjacency is not None:
        check_outcome_limit(n_outcomes, PAIRWISE_LIMIT, "folding with adjacency")
        touching = inputs.as_adjacency(adjacency, n_outcomes, outcomes)
    forecasts = _checked_samples(samples, objective, n_outcomes, outcomes)
    weights = table.priors if weights is None else weights
    if weights is None and not isinstance(forecasts, int):
        weights = (1 / forecasts.sum(axis=1)) @ forecasts
    return Problem(
        loss=matrix,
        contenders=objective_named(objective).contenders(matrix),
        objective=objective,
        cost_function=cost_function,
        extension=extension,
        weights=inputs.as_weights(weights, n_outcomes, outcomes),
        samples=0 if objective_named(objective).default_samples is None else forecasts,
        resample=resample,
        adjacency=touching,
        solver=solver,
        seed=inputs.as_count(seed, "seed", 0),
        progress=progress,
        actions=inputs.plain_names(table.actions),
        outcomes=outcomes,
    )


def _checked_objective(objective: str | CostFunction) -> tuple[str, CostFunction | None]:
    """Return the objective's name, and its function if it is the caller's own."""
    if callable(objective):
        return function.name_of(objective), objective
    if not isinstance(objective, str) or objective not in OBJECTIVES:
        raise ValueError(
            f"objective must be one of {', '.join(map(repr, OBJECTIVES))}, or a function "
            f"f(loss, weights), not {objective!r:.60}"
        )
    return objective, None


def _objectives_that(can: Callable[[Objective], bool]) -> str:
    """Return the end of an error message, which lists the objectives that pass a test."""
    return " or ".join(f"objective={name!r}" for name, one in OBJECTIVES.items() if can(one))


def _checked_extension(extension: str | None, objective: str) -> str:
    allowed = objective_named(objective).extensions
    if extension is None:
        return allowed[0]
    if inputs.as_choice(extension, "extension", inputs.EXTENSIONS) not in allowed:
        raise ValueError(
            f"objective={objective!r} always uses extension={allowed[0]!r}; leave extension out, "
            f"or use {_objectives_that(lambda one: extension in one.extensions)}"
        )
    return extension


def _check_solver(solver: str, objective: str) -> None:
    inputs.as_choice(solver, "solver", SOLVERS)
    if solver not in ("exact", *objective_named(objective).other_solvers):
        raise ValueError(
            f"solver={solver!r} needs {_objectives_that(lambda one: solver in one.other_solvers)}"
        )


def _check_size(loss: Floats, objective: str, extension: str, solver: str) -> None:
    n_actions, n_outcomes = loss.shape
    limits = objective_named(objective)
    larger = _objectives_that(lambda one: one.max_outcomes >= n_outcomes)
    mend = f"; use {larger}" if larger else ""
    check_outcome_limit(n_outcomes, limits.max_outcomes, f"objective={objective!r}", mend)
    if limit := limits.max_outcomes_by_extension.get(extension):
        check_outcome_limit(n_outcomes, limit, f"{objective!r} with extension={extension!r}")
    if other := limits.other_solvers.get(solver):
        check_outcome_limit(n_outcomes, other.max_outcomes, f"solver={solver!r}")
    if n_actions > limits.max_actions:
        raise ValueError(
            f"objective={objective!r} takes at most {limits.max_actions} actions, "
            f"but loss has {n_actions}"
        )


def _check_resample(resample: bool, objective: str, samples: int | ArrayLike | None) -> None:
    if not isinstance(resample, bool):
        raise ValueError(f"resample must be True or False, not {resample!r}")
    is_count = samples is None or np.isscalar(samples)
    if resample and not (objective_named(objective).can_resample and is_count):
        raise ValueError(
            f"resample=True needs {_objectives_that(lambda one: one.can_resample)} "
            f"and a count for samples"
        )


def _checked_samples(
    samples: int | ArrayLike | None, objective: str, n_outcomes: int, outcomes: Names | None
) -> int | Floats:
    """Return the checked samples: a count of uniform draws, or the caller's distributions."""
    checked: int | Floats
    entry = objective_named(objective)
    default, most = entry.default_samples, entry.max_sample_entries
    if samples is None or np.isscalar(samples):
        count = (default or 0) if samples is None else inputs.as_count(samples, "samples", 1)
        checked = count
    else:
        checked = inputs.as_distributions(samples, "samples", n_outcomes, outcomes)
        if checked.ndim != 2 or not (count := len(checked)):
            raise ValueError(f"samples must have shape (N, {n_outcomes}), not {checked.shape}")
        if default is None:
            messages.warn(
                f"{objective} does not fold by forecasts, and takes at most its priors from them. "
                f"Use {_objectives_that(lambda one: one.default_samples is not None)}."
            )
    if default is not None and count * n_outcomes > most:
        raise ValueError(
            f"samples times outcomes may be at most {most:,}: with {n_outcomes:,} "
            f"outcomes, pass at most {most // n_outcomes:,} samples, not {count:,}"
        )
    return checked
