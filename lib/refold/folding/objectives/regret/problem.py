"""A problem as the regret objective sees it: with its outcomes sorted and its losses scaled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from refold.folding import actions, simplex
from refold.folding.inputs import Bools, Floats, Ints
from refold.folding.sets import Problem

_BLOCK_ENTRIES = 2_000_000  # the most probabilities held in double precision at once
_LEAST_MASS = 1e-9


@dataclass(frozen=True)
class SortedProblem:
    """The outcomes are sorted by their contents, so their given order decides only exact ties.

    Regret is always measured with `loss` and `weights`. `excess` and `mass` only guide the search.
    """

    order: Ints  # the given position of each outcome
    loss: Floats  # (actions, outcomes), of the actions that are ever best
    weights: Floats
    # The outcomes grouped by best action. A tie may go to an action that `loss` lacks, so the
    # first grouping is by the rows of `loss`, and the second by all the caller's.
    groupings: list[Ints]
    excess: Floats  # the loss above each outcome's best, scaled, with forbidden losses shrunk
    mass: Floats  # the weights, kept above zero
    adjacency: Bools | None
    samples: int | Floats  # as in `Problem`, and so in the given order
    seed: int

    @classmethod
    def of(cls, problem: Problem) -> "SortedProblem":
        loss, keys = problem.contenders, [problem.weights]
        if not isinstance(problem.samples, int):
            mix = np.random.default_rng(0).random(len(problem.samples))
            keys.append(mix @ problem.samples)  # tells apart outcomes whose losses are equal
        order = np.lexsort([*keys, *loss[::-1]])
        loss, touching = np.ascontiguousarray(loss[:, order]), problem.adjacency
        if len(loss) > 1:  # A vast loss that all actions share would round the others away.
            shared = loss.min(axis=0)
            loss -= np.where(abs(shared) > 1e9 * (loss - shared).max(), shared, 0)
        # With one action no partition has regret, so similar losses may as well go together.
        excess = actions.with_capped_jumps(loss - loss.min(axis=0 if len(loss) > 1 else None))
        best_actions = loss.argmin(axis=0), problem.loss.argmin(axis=0)[order]
        return cls(
            order=order,
            loss=loss,
            weights=problem.weights[order],
            groupings=[simplex.in_order_of_appearance(best) for best in best_actions],
            excess=np.ldexp(excess, -np.frexp(excess.max())[1]),
            mass=np.maximum(problem.weights[order], _LEAST_MASS),
            adjacency=None if touching is None else touching[np.ix_(order, order)],
            samples=problem.samples,
            seed=problem.seed,
        )

    @property
    def n_outcomes(self) -> int:
        return len(self.order)

    @property
    def n_samples(self) -> int:
        return self.samples if isinstance(self.samples, int) else len(self.samples)

    @property
    def points(self) -> Floats:
        """Return a point (a column) per outcome. Nearby points lead to the same decisions."""
        return self.excess if len(self.excess) == 1 else simplex.centred(self.excess)

    def sample_blocks(self) -> Iterator[Floats]:
        """Yield the samples in blocks of shape (outcomes, samples). Each call yields the same."""
        rng, size = np.random.default_rng(self.seed), max(1, _BLOCK_ENTRIES // self.n_outcomes)
        for start in range(0, self.n_samples, size):
            if isinstance(self.samples, int):
                block = rng.standard_exponential((self.n_outcomes, min(size, self.samples - start)))
            else:
                block = np.ascontiguousarray(self.samples[start : start + size].T[self.order])
            block /= block.sum(axis=0)
            yield block

    def regrets(self, partitions: list[Ints]) -> Floats:
        """Return the regret of each partition on each sample, (partitions, samples)."""
        return self.regrets_on(partitions, self.sample_blocks())

    def regrets_on(self, partitions: list[Ints], blocks: Iterable[Floats]) -> Floats:
        """Return what `regrets` does, for other blocks of distributions."""
        means = [simplex.set_loss(self.loss, labels, "mean", self.weights) for labels in partitions]
        sums = [simplex.membership(labels).T for labels in partitions]
        excess, regrets = self.loss - self.loss.min(axis=0), []
        for p in blocks:
            expected = excess @ p
            chosen = [(m @ (add @ p)).argmin(axis=0) for m, add in zip(means, sums, strict=True)]
            regrets.append(np.take_along_axis(expected, np.array(chosen), 0) - expected.min(axis=0))
        return np.hstack(regrets)
