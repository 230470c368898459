"""The held-out statistics and the calibration, against known answers."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import sem

from refold.decisions.calibration import Calibration, HeldOut, fit_calibration


def held_out(regrets, rows=None):
    rows = np.arange(len(regrets)) if rows is None else rows
    return HeldOut(np.asarray(regrets, dtype=float), np.full(len(rows), 1 / len(rows)), rows)


@pytest.mark.parametrize("repeats", [1, 3])
def test_the_standard_error_counts_a_row_once_however_often_it_is_held_out(repeats):
    values, rows = np.random.default_rng(0).normal(size=20), np.tile(np.arange(20), repeats)
    found = held_out(np.zeros((len(rows), 2)), rows).standard_error(values[rows])
    assert found == pytest.approx(sem(values))


def test_an_error_that_all_actions_share_does_not_count():
    rows, contention = held_out([[0, 2], [1, 0]]), np.full((2, 2), 0.5)
    assert rows.errors(rows.regrets + 7, contention) == pytest.approx(0)
    errors = rows.errors(rows.regrets + np.array([7, 9]), contention)
    assert (errors**2).sum(axis=1) == pytest.approx(1)


def test_a_calibration_tempers_then_reweighs_then_blends_with_the_prior():
    calibration = Calibration(temperature=2, prior_share=0.5, set_weights=np.array([1, 2]))
    # The roots are as 3 to 1, and reweighed as 3 to 2.
    found = calibration.apply(np.array([[0.9, 0.1]]), prior=np.array([0.2, 0.8]))
    assert found[0] == pytest.approx([(0.6 + 0.2) / 2, (0.4 + 0.8) / 2])


def test_a_mild_shift_is_undone_if_the_learner_is_known_to_rebalance():
    rng = np.random.default_rng(0)
    logits = rng.normal(-0.5, 2, 2_000)
    y, shifted = (rng.random(2_000) < expit(logits)).astype(int), expit(logits + 0.5)
    q, prior = np.column_stack([1 - shifted, shifted]), np.bincount(y) / 2_000
    regret = 1 - np.eye(2)
    calibration = fit_calibration(q, prior, regret, held_out(regret[y]), is_rebalanced=True)
    assert np.abs(calibration.apply(q, prior)[:, 1] - expit(logits)).mean() < 0.04  # from 0.08
