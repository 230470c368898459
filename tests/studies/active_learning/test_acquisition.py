"""Each strategy on made-up logits whose right answer is known."""

from typing import get_args

import numpy as np
import pytest
import torch
from scipy.stats import entropy

from refold.files import UserError
from refold.studies.active_learning import acquisition
from refold.studies.active_learning.config import ProtocolConfig, Strategy
from refold.studies.active_learning.task import make_pool

LABELS = np.arange(300) % 10  # 30 a class, of which 10 are held out
# The logit of the right class, by class: 7, 8 and 9 are hard, and 9 hardest.
CONFIDENCE = np.array([3, 3, 3, 3, 3, 3, 3, -1, -1.1, -1.2])


def config(strategy="random", **changes):
    settings = {"batch_size": 12, "epochs": 2, "held_out": 10, "n_sets": 2} | changes
    return ProtocolConfig("digits", strategy, **settings)


POOL = make_pool(config(), LABELS, 10, 0)


def logits(rows):
    right = CONFIDENCE[LABELS[rows]]
    right[(LABELS[rows] == 7) & (rows % 20 < 10)] = 1  # about half right
    right[(LABELS[rows] == 8) & (rows % 30 < 10)] = 1  # about a third
    return np.tile(np.eye(10)[LABELS[rows]] * right[:, None], (3, 1, 1))


def batch(strategy, acquired=POOL.rows[:0], seed=0, **changes):
    rng = np.random.default_rng(seed)
    return acquisition.next_batch(config(strategy, **changes), POOL, acquired, logits, None, rng)


@pytest.mark.parametrize(
    ("strategy", "classes"),
    [("worst_1", {9}), ("worst_3", {7, 8, 9}), ("origami", {7, 8, 9}), ("random", set(range(10)))],
)
def test_a_strategy_samples_its_classes_evenly(strategy, classes):
    drawn = LABELS[np.concatenate([batch(strategy, seed=seed) for seed in range(100)])]
    assert set(drawn) == classes
    assert np.bincount(drawn)[list(classes)] == pytest.approx(1200 / len(classes), rel=0.3)


@pytest.mark.parametrize("strategy", get_args(Strategy))
@pytest.mark.parametrize("losses_on", ["held_out", "acquired"])
def test_a_strategy_can_empty_the_pool_and_takes_no_image_twice(strategy, losses_on):
    acquired = POOL.rows[:8]  # some classes have no example yet
    while len(acquired) < len(POOL.rows):
        new = batch(strategy, acquired, losses_on=losses_on)
        assert len(new) == 12
        acquired = np.concatenate([acquired, new])
    assert sorted(acquired) == sorted(set(range(300)) - set(POOL.held_out))


def test_the_next_worst_class_fills_the_batch_when_one_runs_out():
    nines = POOL.rows[LABELS[POOL.rows] == 9]
    assert sorted(LABELS[batch("worst_1", nines[:15])]) == [8] * 7 + [9] * 5
    assert set(LABELS[batch("worst_1", nines)]) == {8}


@pytest.mark.parametrize("strategy", ["worst_1", "origami"])
def test_a_class_with_no_example_comes_first(strategy):
    acquired = np.concatenate([POOL.rows[LABELS[POOL.rows] == k][:5] for k in range(1, 7)])
    assert set(LABELS[batch(strategy, acquired, losses_on="acquired")]) <= {0, 7, 8, 9}


def test_class_balanced_sampling_levels_the_counts():
    acquired = POOL.rows[LABELS[POOL.rows] < 4][:30]
    assert np.bincount(LABELS[batch("balanced", acquired)]).tolist() == [0] * 4 + [2] * 6


def test_class_losses_equal_torchs():
    values = np.random.default_rng(0).normal(size=(3, 300, 10))
    loss, accuracy = acquisition.class_scores(values, LABELS)
    logits, target = torch.tensor(values[:, LABELS == 4]), torch.full((30,), 4)
    expected = [torch.nn.functional.cross_entropy(member, target).item() for member in logits]
    assert loss[:, 4] == pytest.approx(expected)
    assert accuracy[4] == pytest.approx((logits.sum(0).argmax(1) == 4).double().mean().item())


def test_origami_ranks_a_set_by_the_mean_of_its_best_members_losses():
    loss = np.array([[9, 9, 2.0, 2.1, 5], [1.0, 1.1, 3, 3, 5]])
    ranks = acquisition.origami_ranks(loss, 3, "vertex", np.random.default_rng(0))
    assert ranks.tolist() == [2, 2, 1, 1, 0]


def test_uncertainty_scores():
    agreeing, torn = np.log([[0.5, 0.3, 0.2]] * 2) / 2, np.array([[50, 0, 0], [0, 50, 0]])
    values = np.stack([agreeing, torn], axis=1)  # (members, images, classes)
    expected = {
        "entropy": [entropy([0.5, 0.3, 0.2]), np.log(2)],
        "margin": [-0.2, 0],
        "bald": [0, np.log(2)],
    }
    for strategy, scores in expected.items():
        assert acquisition.uncertainty(strategy, values) == pytest.approx(scores, abs=1e-9)


def test_rare_classes_keep_a_tenth_of_their_pool_and_all_their_held_out_images():
    pool = make_pool(config(rare_classes=2), LABELS, 10, 0)
    counts = np.bincount(LABELS[pool.rows])
    assert counts[pool.rare].tolist() == [2, 2] and counts.sum() == 164
    assert set(np.bincount(LABELS[pool.held_out])) == {10}
    with pytest.raises(UserError, match="200 images last 16 epochs, not 17"):
        make_pool(config(epochs=17), LABELS, 10, 0)
