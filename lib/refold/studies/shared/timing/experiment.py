"""Time several methods on one loss, in one process and on one thread, after a warm-up."""

import time
import timeit
from collections.abc import Callable
from math import comb
from typing import Any

import numpy as np
import torch
from scipy.cluster.hierarchy import linkage

from refold.folding.api import fold, fold_costs
from refold.folding.inputs import Floats
from refold.folding.objectives import OBJECTIVES, concave_convex
from refold.folding.objectives.integral_torch import dirichlet
from refold.folding.problem import checked_problem
from refold.folding.sets import Sets
from refold.studies.shared import dense_network
from refold.studies.shared.timing import reference
from refold.studies.shared.timing.config import TimingConfig
from refold.trials.memory import peaks_after
from refold.trials.trial import Context, Metrics

_SHORTEST_TIMING, _LONG_RUN = 0.05, 5.0  # seconds
_SAMPLED_SIZES, _SAMPLED_PAIRS = 12, 20


def run(config: TimingConfig, seed: int, context: Context) -> Metrics:
    loss = np.random.default_rng(seed).random((config.n_actions, config.n_outcomes))
    n_sets = config.n_sets or config.n_outcomes - 1
    timings: Metrics = {}
    partitions = {}
    for method in config.methods:
        if method == "max_increase_loop":
            timings[method] = _estimated_loop_seconds(loss, n_sets)
            continue
        _job(method, loss[:, :8].copy(), 3, config, context)()  # compiles and imports
        job = _job(method, loss, n_sets, config, context)
        timings[method], partitions[method] = _seconds(job, config.repeats)
    if config.memory:
        timings["peak_bytes"] = _peak_bytes(config, n_sets, seed)
    agrees = {
        method: bool(np.array_equal(labels, partitions[objective]))
        for method, labels in partitions.items()
        for objective in ("vertex", "integral")
        if method in (f"{objective}_loop", f"{objective}_numpy") and objective in partitions
    }
    return {"timings": timings, "same_partition": agrees}


def _job(
    method: str, loss: Floats, n_sets: int, config: TimingConfig, context: Context
) -> Callable[[], Any]:
    """Return the call to time. It includes drawing samples, checking input and cutting the tree."""
    n_actions, n_outcomes = loss.shape
    if method in OBJECTIVES:
        return lambda: fold(loss, method, n_sets=n_sets, samples=config.samples).labels()
    if method == "integral_costs":
        return lambda: fold_costs(loss, "integral", samples=config.samples)
    if method == "integral_torch":
        generator = torch.Generator(context.device)
        batch = torch.tensor(loss[None], device=context.device).float()
        return lambda: (
            dense_network.monte_carlo_costs(batch, config.samples, generator).argmin().item()
        )
    if method in ("dense_network", "vertex_torch_loop", "integral_torch_loop"):
        costs = _torch_costs(method, n_actions, n_outcomes, config.samples)
        losses = np.tile(loss, (config.batch, 1, 1))
        return lambda: costs(torch.from_numpy(losses).float()).argmin(dim=1).tolist()
    if method == "ward":
        return lambda: linkage(loss.T, "ward")
    if method == "argsort":
        return lambda: np.argsort(loss[0])

    def draws() -> Floats:  # the same as `fold` makes
        if method.startswith("vertex"):
            return np.empty((0, n_outcomes))
        return np.random.default_rng(0).dirichlet(np.ones(n_outcomes), config.samples)

    return lambda: reference.run(getattr(reference, method), loss, draws(), n_sets)


def _torch_costs(
    method: str, n_actions: int, n_outcomes: int, samples: int
) -> Callable[[torch.Tensor], torch.Tensor]:
    if method == "dense_network":
        return dense_network.network(n_actions, n_outcomes).requires_grad_(False)
    if method == "vertex_torch_loop":
        return reference.vertex_torch_loop
    sizes, generator = torch.ones(1, n_outcomes, dtype=torch.long), torch.Generator()
    return lambda losses: reference.integral_torch_loop(
        losses, dirichlet(sizes, samples, generator)[0]
    )


def _seconds(job: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    """Return the median seconds of a call, and its result. A long call is timed once."""
    start = time.perf_counter()
    result = job()
    once = time.perf_counter() - start
    if once > _LONG_RUN:
        return once, result
    calls = max(1, round(_SHORTEST_TIMING / once))
    return float(np.median(timeit.repeat(job, number=calls, repeat=repeats))) / calls, result


def _estimated_loop_seconds(loss: Floats, n_sets: int) -> float:
    """Estimate the concave-convex loop's seconds, from a sample of pairs at several sizes.

    Each size's program is compiled before the clock starts, which favours this baseline.
    """
    sizes = np.arange(n_sets + 1, loss.shape[1] + 1)
    sampled = np.unique(np.linspace(sizes[0], sizes[-1], _SAMPLED_SIZES).astype(int))
    tree, per_pair = fold(loss, "max_increase", n_sets=n_sets), []
    for size in sampled:
        sets = Sets.singletons(checked_problem(tree.set_loss(size), "max_increase", solver="ccp"))
        pairs = np.random.default_rng(size).permutation(np.transpose(np.triu_indices(size, 1)))
        concave_convex.prices(sets, 0, np.array([1]), np.inf)
        start = time.perf_counter()
        for i, j in pairs[:_SAMPLED_PAIRS]:
            concave_convex.prices(sets, i, np.array([j]), np.inf)
        per_pair.append((time.perf_counter() - start) / min(len(pairs), _SAMPLED_PAIRS))
    return float(np.interp(sizes, sampled, per_pair) @ [comb(size, 2) for size in sizes])


def _peak_bytes(config: TimingConfig, n_sets: int, seed: int) -> int | None:
    loss = f"numpy.random.default_rng({seed}).random({config.n_actions, config.n_outcomes})"
    arguments = f"{config.methods[0]!r}, n_sets={n_sets}, samples={config.samples}"
    (peak,) = peaks_after(f"import numpy, refold; refold.fold({loss}, {arguments}).labels()")
    return peak or None
