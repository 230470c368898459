import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from refold import recourse
from refold.recourse.recoursenet import subsetting

rows = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 6)), min_size=1, max_size=14)


def tensors(pairs):
    objects, losses = torch.tensor(pairs).T
    return objects.unique(return_inverse=True)[1], losses.float()


def objective(losses, objects, replaced, margin=0.0):
    """The paper's F, negated, and straight from its definition."""
    total = 0.0
    for j, loss in enumerate(losses):
        siblings = [x for x, i in zip(losses, objects, strict=True) if i == objects[j]]
        better = [x for x in siblings if x < loss - margin]
        total += min(better) if j in replaced and better else loss
    return float(total)


@given(rows, st.sets(st.integers(0, 13)), st.sampled_from([0.0, 1.5]))
def test_the_weighted_loss_is_the_papers_objective(pairs, chosen, margin):
    objects, losses = tensors(pairs)
    replaced = torch.tensor([j for j in chosen if j < len(pairs)], dtype=torch.long)
    weights = subsetting.weights_after(replaced, subsetting.stand_ins(losses, objects, margin))
    assert weights.sum() == len(pairs)
    assert weights @ losses == objective(losses, objects, replaced.tolist(), margin)


@given(rows, st.integers(0, 20), st.integers(1, 5), st.sampled_from(["greedy", "one_shot"]))
def test_the_budget_is_spent_but_never_passed_or_wasted(pairs, budget, rounds, method):
    (objects, losses), trained = tensors(pairs), []
    subset = subsetting.METHODS[method](lambda: losses, trained.append, objects, budget, rounds)
    improvable = {j for j in range(len(pairs)) if losses[j] > losses[objects == objects[j]].min()}
    replaced = subset.tolist()
    assert len(trained) == rounds
    assert len(replaced) == len(set(replaced)) == min(budget, len(improvable))
    assert set(replaced) <= improvable


def test_only_the_worst_views_are_shortlisted():
    losses, objects = torch.tensor([9.0, 8, 5, 0]), torch.tensor([0, 0, 1, 1])
    none, stand_in = torch.empty(0, dtype=torch.long), subsetting.stand_ins(losses, objects, 0)
    assert subsetting.extended(none, losses, stand_in, 1, shortlist=1).tolist() == [0]
    assert subsetting.extended(none, losses, stand_in, 1, shortlist=2).tolist() == [2]


def test_a_sibling_stands_in_only_if_it_is_better_by_more_than_the_margin():
    losses, objects = torch.tensor([3.0, 2, 1]), torch.zeros(3, dtype=torch.long)
    assert subsetting.stand_ins(losses, objects, margin=1).tolist() == [2, 1, 2]


@pytest.mark.parametrize(
    ("method", "weights"),
    [
        ("greedy", [[1, 1, 0, 2, 1, 1], [1, 1, 0, 2, 0, 2]]),
        ("one_shot", [[1, 1, 0, 2, 0, 2]] * 2),
    ],
)
def test_the_weights_of_each_round(method, weights):
    """View 0 has the highest loss, but its sibling is little better."""
    losses, trained = torch.tensor([9.0, 8, 5, 0, 3, 0]), []
    found = subsetting.METHODS[method](lambda: losses, trained.append, torch.arange(6) // 2, 2, 2)
    assert found.tolist() == [2, 4] and torch.stack(trained).tolist() == weights


def test_greedy_scores_the_views_again_after_each_round():
    by_round = iter(torch.tensor([[9.0, 0, 5, 0, 3, 0], [9, 0, 1, 0, 3, 0]]))
    found = subsetting.greedy(by_round.__next__, lambda _: None, torch.arange(6) // 2, 2, 2)
    assert found.tolist() == [0, 4]


class Convex:
    """Eight objects in three views. Three views look like the other class, to varying degrees."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        self.objects = np.repeat(np.arange(8), 3)
        self.labels = self.objects % 2
        self.x = (2 * self.labels - 1)[:, None] + rng.normal(0, 0.4, (24, 2))
        self.x[3 * rng.permutation(8)[:3]] *= np.array([-2.0, -1.2, -0.5])[:, None]
        self.fits = {}
        self.train(np.ones(24))

    def train(self, weights):
        """Many candidates lead to the same weights, so each fit is kept."""
        if (key := tuple(weights.tolist())) not in self.fits:
            self.fits[key] = LogisticRegression(tol=1e-8).fit(self.x, self.labels, np.array(key))
        self.model = self.fits[key]

    def losses(self):
        return -self.model.predict_log_proba(self.x)[np.arange(24), self.labels]

    def retrained(self, replaced):
        """The objective at its optimum, over the weights and over each view's stand-in."""
        for _ in range(3):
            losses, used = self.losses(), np.arange(24)
            used[replaced] = [j - j % 3 + losses[j - j % 3 :][:3].argmin() for j in replaced]
            self.train(np.bincount(used, minlength=24))
        return objective(self.losses(), self.objects, replaced) + (self.model.coef_**2).sum() / 2

    def exhaustive(self, budget):
        """Algorithm 1 to the letter: retrain for every candidate."""
        replaced = []
        for _ in range(budget):
            candidates = [j for j in range(24) if j not in replaced]
            replaced.append(min(candidates, key=lambda j: self.retrained([*replaced, j])))
        return replaced


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.slow
def test_greedy_chooses_as_exhaustive_retraining_does(seed):
    expected, case = Convex(seed).exhaustive(3), Convex(seed)
    objects = torch.from_numpy(case.objects)
    found = subsetting.greedy(lambda: torch.from_numpy(case.losses()), case.train, objects, 3, 3)
    assert found.tolist() == expected

    torch.manual_seed(seed)
    model = recourse.fit(
        torch.nn.Linear(2, 2),
        case.x,
        objects=case.objects,
        labels=case.labels,
        settings=np.arange(24) % 3,
        budget=3,
        epochs=100,
        rounds=30,
        recommender_epochs=1,
        learning_rate=0.1,
    )
    assert set(model.replaced) == set(expected)
