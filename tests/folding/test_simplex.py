import numpy as np
import pandas as pd
import pytest
import torch

import oracles
import refold
from refold.folding import simplex
from refold.folding.objectives.integral_torch import dirichlet, integral_costs

PAPER_LOSS = [[1, 0, 0], [0, 0, 1]]
DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


def test_h_entropy_of_the_papers_example():
    assert refold.h_entropy(PAPER_LOSS, [0.5, 0.3, 0.2]) == 0.2
    assert refold.h_entropy(PAPER_LOSS, [[1, 0, 0], [0.4, 0, 0.6]]).tolist() == [0, 0.4]


def test_tensors_and_tables_give_the_arrays_result():
    tensor = torch.tensor(PAPER_LOSS, dtype=torch.bfloat16, requires_grad=True)
    assert refold.h_entropy(tensor, torch.tensor([0.5, 0.25, 0.25])) == 0.25
    table = pd.DataFrame(PAPER_LOSS, columns=["a", "b", "c"])
    assert refold.h_entropy(table, pd.Series({"b": 0.1, "c": 0.3, "a": 0.6})) == 0.3
    shares = pd.Series([2, 2, 2, 2, 2, 1, 1, 1, 0, 0]).value_counts(normalize=True)
    assert refold.h_entropy(PAPER_LOSS[:1], shares) == 0.2
    with pytest.raises(ValueError, match="labelled with the loss's outcomes"):
        refold.h_entropy(table, pd.Series({"b": 0.1, "c": 0.3, "x": 0.6}))


@pytest.mark.parametrize(
    ("p", "message"),
    [
        ([0.5, 0.5], "each of the loss's 3 outcomes"),
        ([1.5, -0.5, 0], "negative"),
        ([[1, 0, 0], [2, 1, 0]], "row 1 sums to 3"),
        ([np.nan, 0, 1], r"p\[0\] is nan"),
    ],
)
def test_bad_distributions_are_refused(p, message):
    with pytest.raises(ValueError, match=message):
        refold.h_entropy(PAPER_LOSS, p)


def test_gap_and_regret_match_their_definitions():
    rng = np.random.default_rng(0)
    loss, p = rng.normal(size=(4, 7)), rng.dirichlet([0.3] * 7, 50)
    labels, sets = np.array([0, 1, 0, 2, 2, 1, 0]), [[0, 2, 6], [1, 5], [3, 4]]
    gap = oracles.entropy(loss, sets, p) - (p @ loss.T).min(axis=1)
    np.testing.assert_allclose(simplex.gap(loss, labels, p), gap, atol=1e-12)
    assert simplex.regret(loss, labels, p).mean() == pytest.approx(oracles.regret(loss, labels, p))
    weights = rng.dirichlet([0.3] * 7)
    expected = oracles.regret(loss, labels, p, weights)
    assert simplex.regret(loss, labels, p, weights).mean() == pytest.approx(expected)


def test_a_mean_weighted_by_p_itself_keeps_the_entropy():
    rng = np.random.default_rng(1)
    loss, p = rng.random((3, 6)), rng.dirichlet([1] * 6)
    tree = refold.fold(loss, "vertex", n_sets=2, extension="mean", weights=p)
    folded = refold.h_entropy(tree.set_loss(), tree.map_probabilities(p))
    assert folded == pytest.approx(refold.h_entropy(loss, p))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("n_outcomes", [3, 30])  # many matrices to a block, and many blocks to one
def test_batched_costs_equal_the_compiled_ones(device, n_outcomes):
    rng = np.random.default_rng(0)
    losses, p = rng.normal(size=(5, 3, n_outcomes)), rng.dirichlet([1] * n_outcomes, (5, 500))
    costs = integral_costs(torch.tensor(losses).to(device), torch.tensor(p).mT.to(device))
    for loss, samples, found in zip(losses, p, costs.cpu(), strict=True):
        expected = refold.fold_costs(loss, "integral", samples=samples)
        np.testing.assert_allclose(found, expected[np.triu_indices(n_outcomes, 1)], atol=1e-12)


@pytest.mark.parametrize("device", DEVICES)
def test_batched_draws_have_the_dirichlet_moments(device):
    sizes = torch.tensor([[1, 3], [2, 2]], device=device)
    first = dirichlet(sizes, 50_000, torch.Generator(device).manual_seed(0))[:, 0].cpu()
    np.testing.assert_allclose(first.mean(dim=1), [1 / 4, 1 / 2], rtol=0.02)
    np.testing.assert_allclose(first.var(dim=1), [3 / 80, 1 / 20], rtol=0.03)
