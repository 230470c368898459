"""A linear head on frozen features, chosen and calibrated on objects held out in turn.

scikit-learn has both kinds of head, but would copy the features for each fold. These fit in place.
"""

import math
from dataclasses import dataclass

import numpy as np
import torch
from scipy import optimize
from torch import Tensor
from torch.nn.functional import cross_entropy, normalize

MOST_FOLDS = 10
_PENALTY = 50.0  # the L2 penalty of the logistic head, on half the squared weights
_SHRINKAGE = 0.1  # of the discriminant's covariance, toward a multiple of the identity
_STRANGE_SHARE = 0.002  # the share of held-out photos that count as unlike the training ones
_ROUNDING = 1e-4
_ROWS_AT_ONCE = 512


@dataclass(frozen=True)
class Head:
    centre: Tensor  # (features,)
    weights: Tensor  # (features, classes)
    bias: Tensor  # (classes,)
    directions: Tensor  # (features, classes): the unit vector of each class's mean
    least_similarity: Tensor  # (): a usable photo has at least this cosine to some direction

    def encode(self, features: Tensor, is_blank: Tensor) -> Tensor:
        """Return each photo's logits, followed by 1 if it is usable and 0 if not.

        The logits of a blank photo, or one unlike all training photos, mean nothing however large.
        """
        logits = (features - self.centre) @ self.weights + self.bias
        usable = (_similarity(features, self.directions) >= self.least_similarity) & ~is_blank
        return torch.cat((logits, usable[:, None].float()), dim=1)


@dataclass(frozen=True)
class FittedHead:
    head: Head
    kind: str
    held_out: Tensor  # (photos, classes): calibrated logits, of a head that never saw the object


def assign_folds(objects: Tensor, labels: Tensor, seed: int) -> Tensor:
    """Return each photo's fold. An object lies in one fold, and classes are spread evenly."""
    label_of = torch.zeros(int(objects.max()) + 1, dtype=torch.long).scatter(0, objects, labels)
    # More folds than a class has objects would leave the held-out class the rarest in training.
    n_folds = min(int(label_of.bincount().median()), MOST_FOLDS)
    shuffled = torch.randperm(len(label_of), generator=torch.Generator().manual_seed(seed))
    by_class = shuffled[label_of[shuffled].argsort(stable=True)]
    return (by_class.argsort() % n_folds)[objects]


def fit_head(features: Tensor, labels: Tensor, folds: Tensor) -> FittedHead:
    """Fit both kinds of head, and return the better. `features` are standardised in place.

    The better is the one with the lower held-out loss.
    """
    similarities = torch.empty(len(labels))
    for fold in folds.unique():
        directions = _directions(features, labels, folds != fold)
        similarities[folds == fold] = _similarity(features, directions)[folds == fold]
    least = similarities.quantile(_STRANGE_SHARE, interpolation="lower") - _ROUNDING
    directions, centre = _directions(features, labels, folds >= 0), features.mean(dim=0)
    scale = float(features.sub_(centre).std()) or 1.0
    features /= scale

    tried = []
    for kind, fit in _KINDS.items():
        logits = torch.empty(len(labels), int(labels.max()) + 1)
        for fold in folds.unique():
            weights, bias = fit(features, labels, folds != fold)
            logits[folds == fold] = (features @ weights + bias)[folds == fold]
        sharpness, loss = calibrate(logits, labels)
        tried.append((loss, kind, sharpness, logits))
    _, kind, sharpness, logits = min(tried, key=lambda entry: entry[0])
    weights, bias = _KINDS[kind](features, labels, torch.ones(len(labels), dtype=torch.bool))
    head = Head(
        centre, weights.contiguous() * sharpness / scale, bias * sharpness, directions, least
    )
    return FittedHead(head, kind, logits * sharpness)


def _directions(features: Tensor, labels: Tensor, included: Tensor) -> Tensor:
    members = (labels[:, None] == labels.unique()) & included[:, None]
    return normalize(members.T.float() @ features).T


def _similarity(features: Tensor, directions: Tensor) -> Tensor:
    return (features @ directions).amax(dim=1) / features.norm(dim=1).clamp(min=1e-12)


def calibrate(logits: Tensor, labels: Tensor) -> tuple[float, float]:
    """Return the inverse temperature of least cross-entropy, and that loss."""
    smoothing = 1 / (len(labels) + 2)  # so that a few photos, all right, do not prove certainty

    def loss(log_factor: float) -> float:
        scaled = logits * math.exp(log_factor)
        return float(cross_entropy(scaled, labels, label_smoothing=smoothing))

    best = optimize.minimize_scalar(loss, bounds=(-16, 4), options={"xatol": 1e-3})
    return math.exp(best.x), float(best.fun)


def logistic(features: Tensor, labels: Tensor, included: Tensor) -> tuple[Tensor, Tensor]:
    """Return the weights and bias of penalised logistic regression on the `included` photos."""
    n_classes, count = int(labels.max()) + 1, int(included.sum())
    photos, shares = torch.arange(len(labels)), included / count

    def unpacked(flat: np.ndarray) -> tuple[Tensor, Tensor]:
        table = torch.from_numpy(flat).float().view(n_classes, -1)
        return table[:, :-1], table[:, -1:]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, bias = unpacked(flat)  # a row for each class, which multiplies twice as fast
        log_probabilities = (weights @ features.T + bias).log_softmax(dim=0)
        errors = log_probabilities.exp()
        errors[labels, photos] -= 1
        errors *= shares
        decay = _PENALTY / count * weights
        loss = (decay * weights).sum() / 2 - shares @ log_probabilities[labels, photos]
        gradient = torch.column_stack((errors @ features + decay, errors.sum(dim=1)))
        return float(loss), gradient.double().numpy().ravel()

    start = np.zeros((features.shape[1] + 1) * n_classes)
    options = {"maxiter": 200, "gtol": 1e-4, "ftol": 1e-6}
    best = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options=options)
    weights, bias = unpacked(best.x)
    return weights.T, bias[:, 0]


def discriminant(features: Tensor, labels: Tensor, included: Tensor) -> tuple[Tensor, Tensor]:
    """Return the weights and bias of linear discriminant analysis on the `included` photos."""
    n_classes, width = int(labels.max()) + 1, features.shape[1]
    counts = labels[included].bincount(minlength=n_classes)
    batches = included.nonzero()[:, 0].split(_ROWS_AT_ONCE)
    means, covariance = torch.zeros(n_classes, width), torch.zeros(width, width)
    for rows in batches:
        means.index_add_(0, labels[rows], features[rows] / counts[labels[rows], None])
    for rows in batches:
        residuals = features[rows] - means[labels[rows]]
        covariance.addmm_(residuals.T, residuals, alpha=1 / int(counts.sum()))
    variance = max(float(covariance.diagonal().mean()), 1e-4)  # photos of a class may be copies
    covariance.mul_(1 - _SHRINKAGE).diagonal().add_(_SHRINKAGE * variance)
    weights = torch.cholesky_solve(means.T, torch.linalg.cholesky(covariance))
    return weights, counts.log() - (means.T * weights).sum(dim=0) / 2


_KINDS = {"logistic regression": logistic, "linear discriminant": discriminant}
