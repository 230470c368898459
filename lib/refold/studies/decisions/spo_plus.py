"""SPO+ (Elmachtoub and Grigas 2022) for a linear model and a finite set of actions.

PyEPO calls its solver once for each row and step. With a finite set of actions that solver is an
argmin, so this computes the same loss for all rows at once. A test compares it with PyEPO's.
"""

from typing import Self

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.base import BaseEstimator, RegressorMixin

_STEPS, _LEARNING_RATE = 200, 0.3


def loss_and_gradient(predicted: np.ndarray, costs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's SPO+ loss, and its subgradient. Both arguments are (rows, actions)."""
    rows, shifted = np.arange(len(costs)), 2 * predicted - costs
    best, tempting = costs.argmin(axis=1), shifted.argmin(axis=1)
    gradient = np.zeros_like(predicted)
    gradient[rows, best] += 2
    gradient[rows, tempting] -= 2
    return shifted[rows, best] - shifted[rows, tempting], gradient


class LinearSPOPlus(RegressorMixin, BaseEstimator):
    """Minimises the summed loss plus `penalty` / 2 times the squared weights, by full-batch Adam.

    The costs are first divided by their mean regret, so that one grid of penalties suits any task.
    """

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = penalty

    def fit(self, X: np.ndarray | csr_matrix, costs: np.ndarray) -> Self:
        self.unit_ = (costs - costs.min(axis=1, keepdims=True)).mean() or 1.0
        scaled = costs / self.unit_
        weights = np.zeros((X.shape[1] + 1, costs.shape[1]))  # the last row is the intercept
        momentum, spread = np.zeros_like(weights), np.zeros_like(weights)
        for step in range(1, _STEPS + 1):
            _, by_row = loss_and_gradient(X @ weights[:-1] + weights[-1], scaled)
            gradient = np.vstack([X.T @ by_row + self.penalty * weights[:-1], by_row.sum(axis=0)])
            momentum += 0.1 * (gradient - momentum)
            spread += 0.01 * (gradient**2 - spread)
            direction = momentum / (1 - 0.9**step) / (np.sqrt(spread / (1 - 0.99**step)) + 1e-6)
            weights -= _LEARNING_RATE * (1 - step / _STEPS) ** 2 * direction
        self.coef_, self.intercept_ = weights[:-1], weights[-1]
        return self

    def predict(self, X: np.ndarray | csr_matrix) -> np.ndarray:
        return (X @ self.coef_ + self.intercept_) * self.unit_
