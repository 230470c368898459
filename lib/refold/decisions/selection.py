"""Cross-validate partitions of the outcomes, and choose one of them or an average."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import nnls
from sklearn.utils.parallel import Parallel, delayed

from refold.decisions.calibration import Calibration, HeldOut, fit_calibration
from refold.decisions.set_models import SetModel, Split, Targets, Trainer
from refold.folding import actions, simplex
from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints

Kind = Literal["unfolded", "best_action", "regret"]
_MOST_SAMPLES, _MOST_SAMPLE_ENTRIES = 1_000, 5_000_000
_MANY_OUTCOMES = 30  # from here, boosting is searched from coarse to fine
_LEAST_WEIGHT = 0.05  # a smaller share of an average is not worth another model
# The average is the safer bet, and the best single candidate was picked from several. So that one
# must lead the average by this many standard errors.
_LEAD_OVER_AVERAGE = 2


@dataclass(frozen=True, eq=False)
class Candidate:
    """A candidate is a partition of the outcomes that training showed, with its calibration."""

    kind: Kind
    labels: Ints  # the set of each outcome
    set_loss: Floats  # (sets, actions)
    set_prior: Floats  # (sets,): each set's share of the training rows
    calibration: Calibration
    share_of_set: Floats  # each outcome's share of its set's probability
    set_mix: Floats | None = None  # (sets,): each set's share of the mix that the loss states

    @property
    def n_sets(self) -> int:
        return len(self.set_prior)

    def set_probabilities(self, q: Floats) -> Floats:
        """Calibrate the forecasts `q` of the sets, and adapt them to any stated mix.

        By Bayes' rule, each set's probability is multiplied by its share of that mix over its share
        of the training rows.
        """
        calibrated = self.calibration.apply(q, self.set_prior)
        if self.set_mix is None:
            return calibrated
        adapted = calibrated * (self.set_mix / self.set_prior)
        return adapted / adapted.sum(axis=1, keepdims=True)

    def likelihoods(self, q: Floats) -> Floats:
        """Return each outcome's probability divided by its prior, ready to take another prior."""
        expected = self.set_prior if self.set_mix is None else self.set_mix
        return (self.set_probabilities(q) / expected)[:, self.labels]


Tried = tuple[Candidate, Floats]  # a candidate, and its expected regrets on the held-out rows


@dataclass(frozen=True, eq=False)
class Selection:
    """A selection holds the options that a search compared, and which of them it chose.

    An option is a row of weights over the candidates. Each candidate alone is one option. Their
    weighted average, if there is one, is the last.
    """

    candidates: list[Candidate]  # the first is the baseline, which the others must clearly beat
    options: Floats  # (options, candidates)
    regrets: Floats  # (options,): the cross-validated loss above that of hindsight
    standard_errors: Floats  # (options,): of the difference from the baseline
    chosen: int


@dataclass(frozen=True, eq=False)
class Search:
    """A search cross-validates candidates on one training set, and chooses among them.

    It knows only the outcomes that training showed, and numbers them from 0.
    """

    trainer: Trainer
    splits: list[Split]
    y: Ints
    loss: Floats  # (actions, outcomes)
    regret: Floats  # the loss above each outcome's least, of the actions that are not ruled out
    training_prior: Floats  # each outcome's share of the training rows
    mix: Floats | None  # each outcome's share of the rows to expect, if the loss states it
    held_out: HeldOut  # weighted so that the outcomes have the shares of `prior`
    seed: int
    find_sets: Callable[["Search", int, Floats], Ints]  # given their number and typical forecasts
    n_jobs: int | None
    after_each_fit: Callable[[], object]

    @property
    def prior(self) -> Floats:
        """This is the mix of outcomes under which sets are found and candidates are judged."""
        return self.training_prior if self.mix is None else self.mix

    def select(self, sizes: list[int], may_choose: bool) -> Selection:
        """Cross-validate the candidates, including regret sets of those `sizes`, and choose one.

        If `may_choose` is false, the user has fixed the size, and the last candidate is taken.
        """
        if not sizes and self.trainer.is_boosting and len(self.prior) >= _MANY_OUTCOMES:
            tried = self._coarse_to_fine()
        else:
            tried = self._beside_unfolded(sizes, with_best_action=may_choose)
        held_out, options = self.held_out, np.eye(len(tried))
        expected = np.array([regrets for _, regrets in tried])
        if may_choose and np.count_nonzero(average := _average(expected, held_out)) > 1:
            options = np.vstack([options, average])
        incurred = np.array([held_out.incurred(np.tensordot(row, expected, 1)) for row in options])
        return Selection(
            candidates=[candidate for candidate, _ in tried],
            options=options,
            regrets=incurred @ held_out.weights,
            standard_errors=np.array([held_out.standard_error(x - incurred[0]) for x in incurred]),
            chosen=_choose(incurred, len(tried), held_out) if may_choose else len(tried) - 1,
        )

    def fit_each(self, candidates: list[Candidate], rows: Ints) -> list[SetModel]:
        """Train a model for each candidate on those rows of X."""
        fit = delayed(self.trainer.fit)
        return self._run(fit(self._targets(x.labels), rows) for x in candidates)

    def _targets(self, labels: Ints) -> Targets:
        """Return each row's set, and weights that give a set's outcomes their expected shares.

        A model of sets cannot be corrected afterwards for which outcomes are common inside a set.
        """
        if self.mix is None or labels.max() + 1 == len(labels):
            return Targets(labels[self.y])
        expected, trained = (_shares_of_sets(x, labels) for x in (self.mix, self.training_prior))
        return Targets(labels[self.y], (expected / trained)[self.y])

    def _beside_unfolded(self, sizes: list[int], with_best_action: bool) -> list[Tried]:
        """Try the unfolded model, and then each distinct partition that was requested."""
        singletons = np.arange(len(self.prior))
        q = self._forecasts(singletons)
        tried = [self._calibrated("unfolded", singletons, q)]
        partitions: list[tuple[Kind, Ints]] = []
        if with_best_action and (groups := self.by_best_action()).max() > 0:
            partitions.append(("best_action", groups))
        if sizes := [size for size in sizes if size < len(singletons)]:
            samples = tried[0][0].set_probabilities(_typical(q, self.held_out.weights))
            partitions += [("regret", self.find_sets(self, size, samples)) for size in sizes]
        for kind, labels in partitions:
            if not any(np.array_equal(labels, earlier.labels) for earlier, _ in tried):
                tried.append(self._tried(kind, labels))
        return tried

    def _coarse_to_fine(self) -> list[Tried]:
        """Try the sets by best action, and double their number while that clearly lowers the loss.

        Boosting grows trees for each class, so this avoids its costliest fits.
        """
        tried = [self._tried("best_action", self.by_best_action())]
        # With no forecasts of outcomes to go by, draw some that each favour a few outcomes.
        count = min(_MOST_SAMPLES, _MOST_SAMPLE_ENTRIES // len(self.prior))
        samples = np.random.default_rng(self.seed).dirichlet(4 * self.prior, count)
        while 1 < (size := tried[-1][0].n_sets) < len(self.prior):
            if 2 * size < len(self.prior):
                tried.append(self._tried("regret", self.find_sets(self, 2 * size, samples)))
            else:
                tried.append(self._tried("unfolded", np.arange(len(self.prior))))
            coarser, finer = (self.held_out.incurred(expected) for _, expected in tried[-2:])
            if not self.held_out.is_clear(coarser - finer):
                break
        return tried

    def by_best_action(self) -> Ints:
        """Return the set of each outcome, where outcomes with the same best action share a set."""
        return simplex.in_order_of_appearance(actions.undominated(self.regret).argmin(axis=0))

    def _tried(self, kind: Kind, labels: Ints) -> Tried:
        """Cross-validate and calibrate the partition that `labels` gives."""
        return self._calibrated(kind, labels, self._forecasts(labels))

    def _forecasts(self, labels: Ints) -> Floats:
        """Return the out-of-fold probabilities of the sets, with a row for each held-out row."""
        forecast, targets = delayed(self.trainer.held_out_forecast), self._targets(labels)
        return np.vstack(self._run(forecast(targets, split) for split in self.splits))

    def _run(self, fits: Iterable) -> list:
        """Run the fits in parallel, report each as it ends, and return their results in order."""
        results = []
        for result in Parallel(self.n_jobs, return_as="generator")(fits):
            results.append(result)
            self.after_each_fit()
        return results

    def _calibrated(self, kind: Kind, labels: Ints, q: Floats) -> Tried:
        """Make a candidate from a partition and its out-of-fold forecasts `q`."""
        set_loss, set_regret = (
            simplex.set_loss(matrix, labels, "mean", self.prior).T
            for matrix in (self.loss, self.regret)
        )
        prior, held_out = simplex.sum_by_set(self.training_prior, labels), self.held_out
        set_mix = None if self.mix is None else simplex.sum_by_set(self.mix, labels)
        if set_mix is not None:  # calibrate under the shares of the sets that the model learnt
            weights = held_out.weights * (prior / set_mix)[labels[self.y[held_out.rows]]]
            held_out = replace(held_out, weights=weights / weights.sum())
        calibration = fit_calibration(q, prior, set_regret, held_out, self.trainer.rebalances)
        share_of_set = _shares_of_sets(self.prior, labels)
        candidate = Candidate(kind, labels, set_loss, prior, calibration, share_of_set, set_mix)
        return candidate, candidate.set_probabilities(q) @ set_regret


def _shares_of_sets(prior: Floats, labels: Ints) -> Floats:
    """Return each outcome's share of its set's probability under that prior."""
    return prior / simplex.sum_by_set(prior, labels)[labels]


def regret_sets(search: Search, n_sets: int, samples: Floats) -> Ints:
    """Return the set of each outcome in a partition with little regret on the `samples`."""
    loss, prior, seed = search.regret, search.prior, search.seed
    tree = fold(
        loss, "regret", n_sets=n_sets, weights=prior, samples=samples, seed=seed, progress=False
    )
    return tree.labels()


def _typical(q: Floats, weights: Floats) -> Floats:
    """Return a sample of the forecasts `q`, in which each row is as likely as its weight says.

    The rows are sorted and then taken at even steps, so the order of X does not matter.
    """
    order = np.lexsort((q.max(axis=1), q.argmax(axis=1)))
    count = min(len(q), _MOST_SAMPLES, max(1, _MOST_SAMPLE_ENTRIES // q.shape[1]))
    return q[order[np.searchsorted(weights[order].cumsum(), (np.arange(count) + 0.5) / count)]]


def _average(expected: Floats, held_out: HeldOut) -> Floats:
    """Return the weights of the candidates whose average has the least squared error.

    The weights add up to 1. `expected` holds the expected regrets: (candidates, rows, actions).
    """
    contention = held_out.contention(expected.mean(axis=0))
    scale = np.sqrt(held_out.weights)[:, None]
    errors = np.column_stack([(held_out.errors(x, contention) * scale).ravel() for x in expected])
    sizes = np.linalg.norm(errors, axis=0)
    if not sizes.all():
        return np.eye(len(sizes))[sizes.argmin()]
    # An extra row asks that the weights add up to 1. However loosely it is met, they have the right
    # proportions. Columns of one length keep the solver accurate.
    system = np.vstack([errors / sizes, sizes.min() / sizes])
    weights = nnls(system, np.append(np.zeros(len(errors)), 1))[0] / sizes
    weights[weights < _LEAST_WEIGHT * weights.sum()] = 0
    return weights / weights.sum()


def _choose(incurred: Floats, n_candidates: int, held_out: HeldOut) -> int:
    """Return the option to keep, given the regret that each incurred on each held-out row.

    The average is preferred, unless the best single candidate clearly leads it. Either is kept only
    if it clearly beats the baseline, which is option 0.
    """
    best = int((incurred @ held_out.weights).argmin())
    contenders, has_average = [best], len(incurred) > n_candidates
    if has_average and not held_out.is_clear(incurred[-1] - incurred[best], _LEAD_OVER_AVERAGE):
        contenders = [n_candidates, best]
    return next((k for k in contenders if held_out.is_clear(incurred[0] - incurred[k])), 0)
