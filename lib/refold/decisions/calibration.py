"""Judge a classifier's forecasts on held-out rows, and calibrate them for the decision.

The loss of the chosen actions is what counts, but it is noisy and moves in steps. So calibrations
are fitted to the squared error in the expected losses. A log loss would not do: with many ordered
outcomes it flattens a forecast that is always near but seldom exact, and far outcomes then decide.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from refold.folding.inputs import Floats, Ints

_TEMPERATURES = 2.0 ** np.arange(-3, 3.1, 0.25)
# An action is in contention while its expected loss is about this near the least. The unit is the
# mean regret of the best constant action.
_CONTENTION = 0.5
# Forecasts favour the rare sets if, on average, they put their mass on sets that are rarer than
# the true ones by this much, in the log of the prior.
_EVIDENT_SHIFT = 0.25
_IMBALANCED = 0.8  # the share of rows on which one and the same action is best


@dataclass(frozen=True, eq=False)
class HeldOut:
    regrets: Floats  # (rows, actions): each action's loss above the best for the row's outcome
    weights: Floats  # (rows,), adding up to 1
    rows: Ints  # their places in X; a splitter may hold a row out several times

    def mean(self, values: Floats) -> float:
        return float(self.weights @ values)

    def incurred(self, expected: Floats) -> Floats:
        """Return the regret on each row of taking the action of least expected loss."""
        return self.regrets[np.arange(len(expected)), expected.argmin(axis=1)]

    def contention(self, expected: Floats) -> Floats:
        """Weigh each row's actions, favouring those whose expected loss is near the least."""
        unit = (self.weights @ self.regrets).min() or 1.0
        return softmax(-expected / (_CONTENTION * unit), axis=1)

    def errors(self, expected: Floats, contention: Floats) -> Floats:
        """Return the errors in the `expected` regrets, with the shape (rows, actions).

        Each row is centred, since an error that all actions share changes no decision. The errors
        are then scaled so that their squares are weighted by `contention`.
        """
        errors = expected - self.regrets
        errors -= (contention * errors).sum(axis=1, keepdims=True)
        return errors * np.sqrt(contention)

    def standard_error(self, values: Floats) -> float:
        """Return the standard error of the mean. The repeats of a row count as one observation."""
        by_row = np.bincount(self.rows, self.weights * (values - self.mean(values)))
        count = len(np.unique(self.rows))
        return float(np.sqrt(by_row @ by_row * count / max(count - 1, 1)))

    def is_clear(self, gains: Floats, standard_errors: float = 1) -> bool:
        """Return whether the mean gain is above that many standard errors."""
        margin = 1e-6  # keeps out a gain on a single row, which is exactly one standard error
        return self.mean(gains) > (standard_errors + margin) * self.standard_error(gains)


@dataclass(frozen=True, eq=False)
class Calibration:
    """Sharpen or flatten the probabilities, reweigh the sets, then blend with the prior."""

    temperature: float = 1.0
    prior_share: float = 0.0
    set_weights: Floats | float = 1.0

    def apply(self, q: Floats, prior: Floats) -> Floats:
        tempered = (q / q.max(axis=1, keepdims=True)) ** (1 / self.temperature) * self.set_weights
        tempered *= (1 - self.prior_share) / tempered.sum(axis=1, keepdims=True)
        return tempered + self.prior_share * prior


def fit_calibration(
    q: Floats, prior: Floats, set_regret: Floats, held_out: HeldOut, is_rebalanced: bool
) -> Calibration:
    """Calibrate the held-out forecasts `q`. `set_regret` has the shape (sets, actions).

    If the learner is known or seen to rebalance its classes, the resulting shift in its
    probabilities is undone. A temperature and a blend with the prior are used only if they lower
    the error by more than one standard error.
    """
    is_shifted = is_rebalanced or (prior - held_out.weights @ q) @ np.log(prior) > _EVIDENT_SHIFT

    def at(temperature: float) -> Calibration:
        if not is_shifted:
            return Calibration(temperature)
        tempered = Calibration(temperature).apply(q, prior)
        return Calibration(temperature, 0.0, _weights_to_match(prior, tempered, held_out.weights))

    def blended(calibration: Calibration) -> tuple[Calibration, Floats]:
        """Return the calibration blended best with the prior, and each row's squared error."""
        errors = held_out.errors(calibration.apply(q, prior) @ set_regret, contention)
        step = errors_of_prior - errors
        slope, curvature = (held_out.mean((step * x).sum(axis=1)) for x in (errors, step))
        share = float(np.clip(-slope / curvature, 0, 1)) if curvature else 0.0
        return replace(calibration, prior_share=share), ((errors + share * step) ** 2).sum(axis=1)

    plain = at(1.0)
    expected = (plain.apply(q, prior) if is_shifted else q) @ set_regret
    contention = held_out.contention(expected)
    errors_of_prior = held_out.errors(prior @ set_regret, contention)
    fits = (blended(at(temperature)) for temperature in _TEMPERATURES.tolist())
    best, squared = min(fits, key=lambda fit: held_out.mean(fit[1]))
    gains = (held_out.errors(expected, contention) ** 2).sum(axis=1) - squared
    # On imbalanced data few rows are in contention, so the error is blind to harm done on the rest.
    if (held_out.weights @ (held_out.regrets == 0)).max() > _IMBALANCED:
        calibrated = best.apply(q, prior) @ set_regret
        if held_out.mean(held_out.incurred(calibrated) - held_out.incurred(expected)) > 0:
            return plain
    return best if held_out.is_clear(gains) else plain


def _weights_to_match(prior: Floats, q: Floats, row_weights: Floats) -> Floats:
    """Find weights for the sets that make the mean forecast the prior, by proportional fitting."""
    weights = np.ones(len(prior))
    for _ in range(100):
        excess = weights * ((row_weights / (q @ weights)) @ q) / prior
        if np.abs(excess - 1).max() < 0.01:
            break
        weights /= excess.clip(0.1, 10)  # hard forecasts of 0 and 1 may never match
    return weights
