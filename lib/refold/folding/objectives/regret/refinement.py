"""Local search for a partition of low regret: move one outcome at a time to its best set.

Regret is a step function of the partition, and with few samples its steps are mostly noise. So the
search lowers the regret of a soft decision, which weighs each action by how near it comes to the
best, and sharpens that decision in stages. A weak pull toward the nearest set keeps an outcome that
the samples hardly show from being moved by their noise.

With few samples for each outcome the search can fit their noise all the same. The pull is then
stronger, and some samples are held out to judge whether the search helped.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain

import numpy as np

from refold.folding import simplex
from refold.folding.inputs import Bools, Floats, Ints
from refold.folding.objectives.regret.problem import SortedProblem
from refold.folding.objectives.regret.soft_moves import Singles, State, sweep

Advance = Callable[[float], object]  # called with each share of the work as it is done

# The soft decision's width at each stage, in units of the start's typical error in expected loss.
_WIDTHS = (1.5, 0.75)
_ROUNDS = 3  # the most in a stage: each is a full sweep, then quick ones over the close calls
_QUICK_SWEEPS = 4
_CLOSE_CALLS = 0.5  # the share of outcomes that a quick sweep visits
_TARGETS = 6  # a full sweep tries this many sets for each outcome, those nearest to its loss
_PULL = 0.02  # weighs all outcomes' squared distances to their sets against the soft regret
_ENOUGH_SAMPLES = 12  # per outcome; with fewer, the pull grows as the shortfall's square
_STRONGEST_PULL = 4.0
_HOLD_OUT_EVERY = 4  # the stride of held-out samples, below half of _ENOUGH_SAMPLES
_FEWEST_TO_HOLD_OUT = 200
# Shuffled samples are added until the total reaches the least of these three limits.
_MOST_SAMPLES, _MOST_TIMES_GIVEN, _MOST_ENTRIES = 8_000, 6, 3_000_000
_CHUNK, _VECTOR = 512, 32  # a chunk of samples is at most the first, and a multiple of the second
_NEGLIGIBLE = 1e-15  # smaller probabilities count as 0, since subnormal numbers are slow
_LARGEST_SCORE = 1e15  # keeps single precision finite


@dataclass(frozen=True)
class Search:
    problem: SortedProblem
    p: Singles  # (outcomes, chunks, chunk size): the samples, then shuffled ones, then zeros
    n_samples: int  # the number of samples, not counting the zeros
    held_out: Ints  # the samples that the search may not see
    true_excess: Floats  # (actions, all of `p`'s samples): expected excess above the best action's

    @classmethod
    def of(cls, problem: SortedProblem) -> "Search":
        given, n_outcomes = problem.n_samples, problem.n_outcomes
        wanted = min(_MOST_SAMPLES, _MOST_TIMES_GIVEN * given, _MOST_ENTRIES // n_outcomes)
        total = max(given, wanted)
        n_chunks = -(-total // _CHUNK)
        size = -(-total // (n_chunks * _VECTOR)) * _VECTOR
        p = np.zeros((n_outcomes, n_chunks * size), dtype=np.float32)
        expected, done = np.zeros((len(problem.excess), p.shape[1])), 0
        for block in problem.sample_blocks():
            part = slice(done, done := done + block.shape[1])
            block[block < _NEGLIGIBLE] = 0
            p[:, part], expected[:, part] = block, problem.excess @ block
        if total > given:
            p[:, given:total] = shuffled = _shuffled(p[:, :given].T, total - given, problem.seed).T
            expected[:, given:total] = problem.excess @ shuffled
        scarce = total < _ENOUGH_SAMPLES * n_outcomes / 2 and given >= _FEWEST_TO_HOLD_OUT
        held_out = np.arange(0, given if scarce else 0, _HOLD_OUT_EVERY)
        chunked = p.reshape(n_outcomes, n_chunks, size)
        return cls(problem, chunked, total, held_out, expected - expected.min(axis=0))

    def regrets(self, partitions: list[Ints]) -> Floats:
        """Return each partition's regret on the caller's samples, then on the shuffled ones."""
        problem = self.problem
        shuffled = self.p.reshape(len(self.p), -1)[:, problem.n_samples : self.n_samples]
        blocks = chain(problem.sample_blocks(), [shuffled.astype(float)])
        return problem.regrets_on(partitions, blocks)

    def refine(self, labels: Ints, movable: Bools, advance: Advance) -> Ints:
        """Return `labels` after improving moves, which keep the set count and contiguity."""
        error = self._typical_error(labels)
        if error == 0:
            return labels
        shortfall = max(1, _ENOUGH_SAMPLES * len(labels) / self.n_samples)
        strength = min(_PULL * shortfall**2, _STRONGEST_PULL)
        labels, outcomes = labels.copy(), np.flatnonzero(movable)
        runner_up, margins = np.full(len(labels), -1), np.full(len(labels), np.inf)
        for width in _WIDTHS:
            for _ in range(_ROUNDS):
                state = self._state(labels, width * error)
                pull = strength / max(((state.columns - state.means[labels]) ** 2).sum(), 1e-12)
                if not sweep(state, outcomes, _TARGETS, pull, runner_up, margins):
                    break
                closest = outcomes[np.argsort(margins[outcomes], kind="stable")]
                close = np.sort(closest[: int(_CLOSE_CALLS * len(closest))])
                for _ in range(_QUICK_SWEEPS):
                    if not sweep(state, close, 0, pull, runner_up, margins):
                        break
                advance(1 / (len(_WIDTHS) * _ROUNDS))
        return simplex.in_order_of_appearance(labels)

    def _set_view(self, labels: Ints) -> tuple[Floats, Singles, Floats]:
        """Return the sets' mean excess, their probabilities, and the implied expected excess."""
        means = simplex.set_loss(self.problem.excess, labels, "mean", self.problem.mass)
        q = simplex.membership(labels).T.astype(np.float32) @ self.p.reshape(len(labels), -1)
        scores = means @ q
        return means, q, scores - scores.min(axis=0)

    def _typical_error(self, labels: Ints) -> float:
        """Return the sets' typical error in the lead of a sample's best action over the next.

        The largest errors are clipped, so that a few forbidden losses do not set the scale.
        """
        samples = np.arange(self.n_samples)
        errors = self._set_view(labels)[2] - self.true_excess
        best, second = np.argsort(self.true_excess[:, samples], axis=0, kind="stable")[:2]
        in_lead = np.abs(errors[second, samples] - errors[best, samples])
        clipped = np.minimum(in_lead, np.quantile(in_lead, 0.9) or np.inf)
        return float(np.sqrt(np.mean(clipped**2) / 2))

    def _state(self, labels: Ints, width: float) -> State:
        problem, chunks = self.problem, self.p.shape[1:]
        means, q, scores = self._set_view(labels)
        width, true_excess = max(width, 1 / _LARGEST_SCORE), self.true_excess.copy()
        true_excess[:, self.held_out] = 0

        def chunked(values: Floats) -> Singles:
            by_chunk = (values / width).reshape(-1, *chunks).swapaxes(0, 1)
            return np.ascontiguousarray(by_chunk, dtype=np.float32)

        return State(
            labels=labels,
            sizes=np.bincount(labels),
            set_mass=simplex.sum_by_set(problem.mass, labels),
            means=np.ascontiguousarray(simplex.centred(means).T / width),
            q=q.reshape(-1, *chunks),
            scores=chunked(scores),
            true_excess=chunked(true_excess),
            p=self.p,
            columns=np.ascontiguousarray(problem.points.T / width),
            mass=problem.mass,
            adjacency=np.empty((0, 0), bool) if problem.adjacency is None else problem.adjacency,
        )


def _shuffled(p: Singles, count: int, seed: int) -> Singles:
    """Return `count` new samples, each a row of `p` with its probabilities reassigned.

    The larger probabilities tend to go to the outcomes that are likelier overall.

    Few samples lie near a decision boundary, and the search overfits them. Shuffled ones keep how
    peaked the rows are and which outcomes are common, and so regularise it.
    """
    descending = -np.sort(-np.ascontiguousarray(p[:count]), axis=1)
    arrival = np.random.default_rng([seed, 1]).standard_exponential((count, p.shape[1]))
    arrival /= p.mean(axis=0, dtype=float) + 1e-12
    shuffled = np.empty(arrival.shape, dtype=np.float32)
    sources = descending[np.arange(count) % len(descending)]
    np.put_along_axis(shuffled, arrival.argsort(axis=1), sources, axis=1)
    return shuffled
