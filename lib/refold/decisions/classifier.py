"""`FoldedClassifier` and `loss_scorer` bring decisions under a loss matrix to scikit-learn."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import nnls
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from refold.decisions import selection_report
from refold.decisions.calibration import HeldOut
from refold.decisions.decision_report import DecisionReport, report_on
from refold.decisions.named_loss import NamedLoss, Priors, listed
from refold.decisions.scoring import LossScorer, Predicts, mean_loss, row_weights
from refold.decisions.selection import Candidate, Search, Selection, regret_sets
from refold.decisions.set_models import Splitter, Trainer, as_estimator_input, make_splits
from refold.folding import inputs
from refold.folding.inputs import Floats, Ints
from refold.folding.progress import progress_bar

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The search divides by priors, so it takes one of 0 as this, which no allowed loss can outweigh.
_LEAST_PRIOR = 1e-120


class FoldedClassifier(ClassifierMixin, MetaEstimatorMixin, BaseEstimator):
    """Choose the action of least expected loss, folding the outcomes where that helps.

    To fold is to merge outcomes into sets, which a classifier then predicts. `fit` compares
    candidates, which are copies of your classifier. One is trained on the outcomes. Another is
    trained on sets of the outcomes that have the same best action. Each is calibrated by
    cross-validation. By default `fit` keeps only the unfolded candidate, unless folding lowers the
    cross-validated loss by more than one standard error. If it does, `fit` keeps a weighted
    ensemble of the candidates, or one that alone decides clearly better. A boosting classifier with
    30 or more outcomes is slow to train, so it instead starts with one set for each best action,
    and tries finer sets only while they help.

    Args:
        estimator: A classifier or Pipeline with `predict_proba`. It is cloned, and never changed.
        loss: The cost of each action (a row) under each outcome (a column). A DataFrame or the
            result of `read_loss` names the actions and outcomes. In an array they are numbered from
            0. If the loss has priors, the model expects the outcomes in those proportions, and not
            in the proportions of `y`.
        n_sets: "auto" chooses as above, and costs about two cross-validations. A list of numbers
            adds a candidate with each number of sets, which `fold` finds with its "regret"
            objective. A single number folds to that many such sets, even if that is worse. Pass the
            number of outcomes to turn folding off.
        cv: The number of shuffled and stratified cross-validation splits, any scikit-learn
            splitter, or a list of (training rows, held-out rows).
        n_jobs: The number of fits that run at once.
        random_state: The seed of the cross-validation splits, of the search for sets, and of every
            `random_state` of the estimator that is None.
        progress: Whether a fit of more than a few seconds shows a progress bar on standard error.
            When this is left out, it does so only in a terminal.

    Attributes:
        folded_: Whether the model folds.
        choice_: The name of what was chosen, such as "no folding" or, for the ensemble,
            "weighted average".
        sets_: The outcomes of each set. If a weighted average was chosen, these are the sets of the
            folded candidate that has the most weight in it.
        n_sets_: The number of those sets.
        cv_results_: A dict of columns, with a row for each candidate, ready for a DataFrame.
        candidate_sets_: The sets of each candidate, under its name in `cv_results_`.
        actions_: The actions, in the order of the columns of `expected_loss`.
        classes_: The outcomes that occur in the training rows, sorted.
        unseen_outcomes_: The outcomes of the loss that occur in no training row. Each has its prior
            from the loss table. If the table has no priors, they share a small probability, as if
            together they had occurred in half a training row.

    >>> from refold import FoldedClassifier
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.naive_bayes import GaussianNB
    >>> X, y = load_iris(return_X_y=True)
    >>> model = FoldedClassifier(GaussianNB(), [[0, 0, 9], [1, 1, 0]], random_state=0).fit(X, y)
    >>> model.predict(X[[0, -1]]).tolist()
    [0, 1]
    """

    _find_sets = staticmethod(regret_sets)  # the book's controls put other partitions here
    # Under metadata routing, a search or a Pipeline passes these on without being told to.
    __metadata_request__fit: ClassVar = {"groups": True, "sample_weight": True}
    __metadata_request__score: ClassVar = {"sample_weight": True}

    def __init__(
        self,
        estimator: BaseEstimator,
        loss: ArrayLike,
        *,
        n_sets: int | Sequence[int] | Literal["auto"] = "auto",
        cv: Splitter = 5,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        progress: bool | None = None,
    ) -> None:
        self.estimator = estimator
        self.loss = loss
        self.n_sets = n_sets
        self.cv = cv
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.progress = progress

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Learn from the inputs `X` and their outcomes `y`, which name columns of the loss.

        `sample_weight` weighs each row in training, in the outcomes' priors and in the choice among
        candidates. Rows with the same value in `groups` are held out together. Bad input raises
        `ValueError`.
        """
        loss = NamedLoss.of(self.loss)
        sizes, may_choose = _checked_sizes(self.n_sets, len(loss.outcomes))
        rng = check_random_state(self.random_state)
        seed = int(rng.randint(2**31 - 1))
        validate_data(self, X, y, skip_check_array=True)
        X, y, groups = map(as_estimator_input, (X, y, groups))
        X, labels, groups = indexable(X, column_or_1d(y, warn=True), groups)
        columns = loss.columns_of(labels)
        if len(labels) < 2:
            raise ValueError(f"cross-validation needs at least 2 rows, but n_samples={len(labels)}")
        weights = row_weights(sample_weight, len(labels))
        trainer = Trainer(
            self.estimator, X, None if sample_weight is None else weights, groups, seed
        )

        # A row without weight is left out, and so is an outcome with no other rows.
        used, mass = np.flatnonzero(weights), np.bincount(columns, weights, len(loss.outcomes))
        # The estimator gets its classes in the order of the sorted labels, as it would alone.
        classes = np.unique(labels[used])
        seen = pd.unique(loss.columns_of(classes))
        y_seen = pd.Index(seen).get_indexer(columns).clip(min=0)
        unseen = _unseen_probabilities(mass, loss.priors, len(used))
        training_prior = mass[seen] / mass.sum()
        mix = None if loss.priors is None else _mix_of(seen, loss.priors).clip(min=_LEAST_PRIOR)
        matrix, _ = loss.split()
        contenders = loss.matrix[~_ruled_out(matrix[:, seen], matrix @ unseen)][:, seen]
        regret = contenders - contenders.min(axis=0)

        splits = make_splits(self.cv, X, columns, weights, groups, matrix.argmin(axis=0), rng)
        rows = np.concatenate([held for _, held in splits])
        if mix is not None:
            weights = weights * (mix / training_prior)[y_seen]
        held_out = HeldOut(regret.T[y_seen[rows]], weights[rows] / weights[rows].sum(), rows)
        usual_fits = (len(splits) + 1) * (1 + may_choose + len(sizes))
        with progress_bar(self.progress, usual_fits) as bar:
            search = Search(
                trainer=trainer,
                splits=splits,
                y=y_seen,
                loss=matrix[:, seen],
                regret=regret,
                training_prior=training_prior,
                mix=mix,
                held_out=held_out,
                seed=seed,
                find_sets=self._find_sets,
                n_jobs=self.n_jobs,
                after_each_fit=bar.update,
            )
            selection = search.select(sizes, may_choose)
            shares = selection.options[selection.chosen]
            kept = [selection.candidates[k] for k in np.flatnonzero(shares)]
            models = search.fit_each(kept, used)

        self._members = list(zip(shares[shares > 0], kept, models, strict=True))
        self._loss, self._seen, self._unseen = loss, seen, unseen
        self._size_was_given = not may_choose
        self.classes_ = classes
        self._describe(selection, held_out.mean(contenders.min(axis=0)[y_seen[rows]]))
        return self

    def _describe(self, selection: Selection, hindsight_loss: float) -> None:
        given = self._loss.given_columns
        self.actions_ = self._loss.actions[self._loss.given_rows]
        self.unseen_outcomes_ = self._loss.outcomes[given[~np.isin(given, self._seen)]]
        self.cv_results_ = selection_report.results_of(selection, hindsight_loss)
        self.choice_ = str(self.cv_results_["candidate"][selection.chosen])
        self.candidate_sets_ = {
            selection_report.name_of(candidate): list(self._sets_of(candidate).values())
            for candidate in selection.candidates
        }
        _, self._main, _ = max(self._members, key=lambda x: (x[1].kind != "unfolded", x[0]))
        self.folded_ = self._main.kind != "unfolded"
        self.sets_ = self.candidate_sets_[selection_report.name_of(self._main)]
        self.n_sets_ = len(self.sets_)

    def _sets_of(self, candidate: Candidate) -> dict[int, list]:
        """Return the outcomes of each set under its number, all in the order of the user's loss.

        An outcome that training never showed joins the most similar set.
        """
        loss, labels = self._loss, np.arange(len(self._loss.outcomes))
        if candidate.kind != "unfolded":
            useful = np.unique(loss.matrix.argmin(axis=0))
            columns, means = loss.matrix[useful].T, candidate.set_loss[:, useful]
            regrets = (x - x.min(axis=1, keepdims=True) for x in (columns, means))
            labels = cdist(*regrets, "cityblock").argmin(axis=1)
            labels[self._seen] = candidate.labels
        sets: dict[int, list] = {}
        given = loss.given_columns
        for label, outcome in zip(labels[given], loss.outcomes[given].tolist(), strict=True):
            sets.setdefault(label, []).append(outcome)
        return sets

    def predict(
        self, X: ArrayLike, loss: ArrayLike | None = None, priors: Priors | None = None
    ) -> np.ndarray:
        """Return the action of least expected loss for each row, by name if the loss has names.

        Of tied actions, it takes the one whose name sorts first.

        Args:
            X: The inputs, as for `fit`.
            loss: Costs to use in place of the fitted loss, without fitting again. Pass an array of
                the same shape, or one such array for each row of `X`. You may also pass a table
                that names the same outcomes and any actions. If it has priors, they are used too.
            priors: Other proportions of the outcomes to expect, without fitting again. Give each
                outcome's share or count, by name in a dict or Series, or else in the order of the
                loss.
        """
        named = self._loss_for(loss, priors)
        return named.actions[self._expected_unshared_loss(X, named).argmin(axis=1)]

    def expected_loss(
        self, X: ArrayLike, loss: ArrayLike | None = None, priors: Priors | None = None
    ) -> Floats:
        """Return each action's expected loss, with shape (N, actions), in the order of the loss.

        `loss` and `priors` are as for `predict`.
        """
        named = self._loss_for(loss, priors)
        expected, (_, shared) = self._expected_unshared_loss(X, named), named.split()
        if shared.any():
            expected += (self._probabilities(X, named.priors) * shared).sum(axis=1, keepdims=True)
        return expected[:, named.given_rows]

    def outcome_probabilities(
        self, X: ArrayLike, loss: ArrayLike | None = None, priors: Priors | None = None
    ) -> Floats:
        """Return each outcome's probability, with shape (N, outcomes), in the order of the loss.

        `loss` and `priors` are as for `predict`. A set's probability is divided among its outcomes
        in proportion to their priors, or else to their shares of the training rows.
        """
        named = self._loss_for(loss, priors)
        return self._probabilities(X, named.priors)[:, named.given_columns]

    def _loss_for(self, loss: ArrayLike | None, priors: Priors | None) -> NamedLoss:
        """Return the fitted loss, with any costs and priors that the caller put in its place."""
        check_is_fitted(self)
        named = self._loss if loss is None else self._loss.with_costs(loss)
        return named if priors is None else named.with_priors(priors)

    def _expected_unshared_loss(self, X: ArrayLike, loss: NamedLoss) -> Floats:
        """Return each action's expected loss, leaving out any huge cost that all actions share."""
        matrix, _ = loss.split()
        if loss.priors is None and np.array_equal(loss.matrix, self._loss.matrix):
            # The sets' losses are known, so no array of (rows, outcomes) is needed.
            of_seen = self._mean(X, lambda x, q: x.set_probabilities(q) @ x.set_loss)
            return of_seen * (1 - self._unseen.sum()) + matrix @ self._unseen
        probabilities = self._probabilities(X, loss.priors)
        if matrix.ndim == 3 and len(matrix) != len(probabilities):
            raise ValueError(f"loss has {len(matrix):,} matrices for {len(probabilities):,} rows")
        return (matrix @ probabilities[:, :, None])[:, :, 0]

    def _probabilities(self, X: ArrayLike, priors: Floats | None) -> Floats:
        """Return each outcome's probability. One that training never showed keeps its prior."""
        if priors is None:
            of_seen = self._mean(
                X, lambda x, q: x.set_probabilities(q)[:, x.labels] * x.share_of_set
            )
            priors, seen_share = self._unseen, 1 - self._unseen.sum()
        else:
            mix, seen_share = _mix_of(self._seen, priors), priors[self._seen].sum()
            of_seen = self._mean(X, Candidate.likelihoods) * mix
            of_seen[~of_seen.any(axis=1)] = mix  # the model was sure of what the priors rule out
            of_seen /= of_seen.sum(axis=1, keepdims=True)
        probabilities = np.tile(priors, (len(of_seen), 1))
        probabilities[:, self._seen] = of_seen * seen_share
        return probabilities

    def _mean(self, X: ArrayLike, value: Callable[[Candidate, Floats], Floats]) -> Floats:
        """Apply `value` to each kept model's uncalibrated forecasts, and take the weighted mean."""
        values = (share * value(x, model.probabilities(X)) for share, x, model in self._members)
        return np.asarray(sum(values))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Return minus the mean loss of the predicted actions under the outcomes `y`.

        If the loss has priors, the rows are weighted so that their outcomes have that mix.
        """
        check_is_fitted(self)
        return -mean_loss(self._loss, self._loss.rows_of(self.predict(X)), y, sample_weight)

    def report(
        self, X: ArrayLike, y: ArrayLike, against: BaseEstimator | None = None
    ) -> DecisionReport:
        """Return a printable report of how the model decides on rows that it was not trained on.

        Args:
            X: The inputs of the held-out rows.
            y: Their outcomes. If the loss has priors, the rows are weighted as for `score`.
            against: Another fitted model to compare with. Its actions are found as in
                `loss_scorer`.
        """
        check_is_fitted(self)
        return report_on(self._loss, self, X, y, against)

    def summary(self) -> str:
        """Return text to print: what was chosen, the loss of each candidate, and the sets."""
        check_is_fitted(self)
        parts = [
            selection_report.verdict(self.cv_results_, self._size_was_given),
            selection_report.table(self.cv_results_),
        ]
        if self.folded_:
            expected = self._main.set_loss + self._loss.split()[0] @ self._unseen
            sets, name = self._sets_of(self._main), selection_report.name_of(self._main)
            actions = self._loss.actions[expected[list(sets)].argmin(axis=1)].tolist()
            parts.append(selection_report.set_lines(name, list(sets.values()), actions))
        if self._loss.priors is not None:
            parts.append("The losses and decisions are for the mix of the loss table's priors.")
        if len(self.unseen_outcomes_):
            names, total = listed(self.unseen_outcomes_), self._unseen.sum()
            parts.append(f"Never seen, and given a probability of {total:.2g} in all: {names}.")
        return "\n\n".join(parts)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the cross-validated loss against the number of sets, and return the axes.

        An error bar is one standard error of the difference from the first candidate in
        `cv_results_`, which is usually "no folding". This method needs Matplotlib.
        """
        check_is_fitted(self)
        return selection_report.plot(self.cv_results_, ax)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Add what a model pickled by version 0.1.0 lacks, without changing its predictions."""
        super().__setstate__({"progress": None} | state)
        if "_members" not in state or "_seen" in state:
            return
        self._seen = np.flatnonzero(~np.isin(self._loss.outcomes, self.unseen_outcomes_))
        self._unseen = np.zeros(len(self._loss.outcomes))
        candidates = [candidate for _, candidate, _ in self._members]
        self._members = [
            (share, _completed(candidate, candidates[0], self._loss, self._seen), model)
            for share, candidate, model in self._members
        ]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_sets_")

    def __sklearn_tags__(self) -> Tags:
        return replace(super().__sklearn_tags__(), input_tags=get_tags(self.estimator).input_tags)


def loss_scorer(loss: ArrayLike, *, predicts: Predicts = "auto") -> Callable[..., float]:
    """Return a scikit-learn scorer of minus the mean loss.

    Pass it as `scoring=`, or call it as `scorer(model, X, y)`. It takes `sample_weight`, and
    requests it under metadata routing.

    Args:
        loss: As for `FoldedClassifier`. `y` holds its outcomes. If the table has priors, the rows
            are weighted so that their outcomes have that mix.
        predicts: How the scorer gets an action from a model. With "probabilities", it takes the
            action of least expected loss under `predict_proba`, whose columns are matched to the
            outcomes by name. With "outcomes", it takes the best action for the outcome that
            `predict` gives. With "actions", `predict` gives the action itself. "auto" means
            "actions" for a `FoldedClassifier`, and for a model whose classes match the actions but
            not the outcomes. For any other model it means "probabilities", unless the model has no
            `predict_proba` or sets its own decision threshold. Then it means "outcomes".
    """
    return LossScorer(NamedLoss.of(loss), predicts)


def _checked_sizes(n_sets: Any, n_outcomes: int) -> tuple[list[int], bool]:
    """Return the numbers of sets to try, and whether the fit may choose among its candidates."""
    if isinstance(n_sets, str):
        if n_sets != "auto":
            raise ValueError(f"n_sets must be 'auto', a whole number or a list, not {n_sets!r}")
        return [], True
    sizes = [inputs.as_count(size, "n_sets", 1, n_outcomes) for size in np.ravel(n_sets).tolist()]
    return sorted(set(sizes)), np.ndim(n_sets) > 0


def _unseen_probabilities(mass: np.ndarray, priors: Floats | None, n_rows: int) -> Floats:
    """Give each outcome that training never showed its prior, or else a share of half a row."""
    is_unseen = mass == 0
    if priors is not None:
        return is_unseen * priors
    return is_unseen * 0.5 / (n_rows + 0.5) / max(is_unseen.sum(), 1)


def _mix_of(seen: Ints, priors: Floats) -> Floats:
    """Return the priors of the outcomes that training showed, scaled to add up to 1."""
    if not priors[seen].any():
        raise ValueError("the priors are 0 for every outcome that training showed")
    return priors[seen] / priors[seen].sum()


def _ruled_out(seen_loss: Floats, unseen_cost: Floats) -> np.ndarray:
    """Mark the actions that risk more on unseen outcomes than they can gain over the safest."""
    safest = unseen_cost.argmin()
    return unseen_cost - unseen_cost[safest] > np.abs(seen_loss - seen_loss[safest]).max(axis=1)


def _completed(old: Candidate, first: Candidate, loss: NamedLoss, seen: Ints) -> Candidate:
    """Add each outcome's share of its set to a candidate that version 0.1.0 pickled.

    That version kept the outcomes' priors only if `first` is unfolded. Otherwise the outcomes get
    the most even shares that give each set its stored mean loss.
    """
    if first.kind == "unfolded":
        shares = first.set_prior / old.set_prior[old.labels]
    else:
        shares = np.empty(len(seen))
        for k, mean in enumerate(old.set_loss):
            columns = loss.matrix[:, seen[old.labels == k]]
            gaps = (columns - mean[:, None]) / np.abs(columns).max(axis=1)[:, None].clip(1e-300)
            system = np.vstack([np.ones(gaps.shape[1]), gaps, 1e-6 * np.eye(gaps.shape[1])])
            found = nnls(system, np.eye(1, len(system))[0])[0]
            shares[old.labels == k] = found / found.sum()
    set_loss = old.set_loss - np.bincount(old.labels, shares * loss.split()[1][seen])[:, None]
    return replace(old, set_loss=set_loss, share_of_set=shares)
