"""The search for the best mix of classes: how many images of each to label, at a fixed budget.

Training heads for each mix would take days, so the search scores a head that has a closed form.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import rankdata

from refold.folding.inputs import Floats, Ints
from refold.studies.active_learning import protocol
from refold.studies.active_learning.acquisition import balancing_ranks
from refold.studies.active_learning.config import TILTS, MixConfig
from refold.studies.active_learning.learner import heads_learner
from refold.studies.active_learning.task import Pool, make_pool
from refold.studies.shared import features
from refold.studies.shared.images import load_images
from refold.trials.trial import Context, Metrics, rounded

_SHRINKAGE = 0.1  # of the covariance, toward a multiple of the identity


def run(config: MixConfig, seed: int, context: Context) -> Metrics:
    """Search from the best of the tilted mixes, then train the heads on the mix that is found."""
    images = load_images(config.dataset, context)
    pool = make_pool(config, images.train.labels, images.n_classes, seed)
    train, test = features.standardised(config.dataset, config.backbone, config.image_size, context)
    examples = train.cpu().numpy()
    budget = config.batch_size + (config.epochs - 1) * pool.acquisition_size
    head = LinearHead.of(examples, pool, budget)
    held_out = examples[pool.held_out], pool.labels[pool.held_out]

    tilted = tilted_mixes(head, examples, pool, budget)
    start = max(tilted, key=lambda mix: head.accuracy(*held_out, mix))
    best = improved_mix(head, examples, pool, start, config.moves, np.random.default_rng(seed))
    learner = heads_learner(config, train.shape[1], images.n_classes, seed, context.device)
    metrics = protocol.run(
        config, seed, context, learner, restricted(pool, best), train, (test, images.test.labels)
    )
    splits = {"held_out": held_out, "test": (test.cpu().numpy(), images.test.labels)}
    for name, split in () if context.prefix_only else splits.items():
        metrics[f"tilted_{name}"] = rounded([head.accuracy(*split, mix) for mix in tilted], 4)
        metrics[f"searched_{name}"] = rounded(head.accuracy(*split, best), 4)
    return metrics


@dataclass(frozen=True)
class LinearHead:
    """Linear discriminant analysis. A mix sets the classes' means and priors, and all mixes share
    the covariance of one random sample."""

    means: list[Floats]  # for each class, row n - 1 is the mean of its first n images in the pool
    precision: Floats

    @classmethod
    def of(cls, examples: Floats, pool: Pool, budget: int) -> "LinearHead":
        by_class = [pool.rows[pool.labels[pool.rows] == c] for c in range(pool.n_classes)]
        means = [
            examples[rows].cumsum(axis=0) / np.arange(1, len(rows) + 1, dtype=np.float32)[:, None]
            for rows in by_class
        ]
        sample = pool.rows[:budget]
        labels = pool.labels[sample]
        counts = np.bincount(labels, minlength=pool.n_classes)
        centres = np.array([mean[n - 1] for mean, n in zip(means, counts, strict=True)])
        covariance = np.cov(examples[sample] - centres[labels], rowvar=False)
        sphere = np.eye(len(covariance)) * covariance.diagonal().mean()
        precision = np.linalg.inv((1 - _SHRINKAGE) * covariance + _SHRINKAGE * sphere)
        return cls(means, precision.astype(np.float32))

    def class_logits(self, examples: Floats, label: int, count: int) -> Floats:
        if count == 0:
            return np.full(len(examples), -np.inf, dtype=np.float32)
        mean = self.means[label][count - 1]
        weights = self.precision @ mean
        return examples @ weights - weights @ mean / 2 + np.float32(np.log(count))

    def logits(self, examples: Floats, mix: Ints) -> Floats:
        return np.stack([self.class_logits(examples, *pair) for pair in enumerate(mix)], axis=1)

    def accuracy(self, examples: Floats, labels: Ints, mix: Ints) -> float:
        return float(np.mean(self.logits(examples, mix).argmax(axis=1) == labels))


def tilted_mixes(head: LinearHead, examples: Floats, pool: Pool, budget: int) -> list[Ints]:
    """A mix for each of TILTS. A class is hard if an even mix gets its held-out images wrong."""
    labels = pool.labels[pool.held_out]
    even = _proportional_mix(np.ones(pool.n_classes), pool, budget)
    wrong = head.logits(examples[pool.held_out], even).argmax(axis=1) != labels
    ranks = rankdata(np.bincount(labels, wrong), method="ordinal") - 1
    hardness = np.linspace(-1, 1, pool.n_classes)[ranks.astype(int)]
    return [_proportional_mix(np.exp(tilt * hardness), pool, budget) for tilt in TILTS]


def improved_mix(
    head: LinearHead, examples: Floats, pool: Pool, mix: Ints, moves: int, rng: np.random.Generator
) -> Ints:
    """Move labels between two random classes, and undo each move that lowers held-out accuracy."""
    held_out, labels = examples[pool.held_out], pool.labels[pool.held_out]
    logits, mix = head.logits(held_out, mix), mix.copy()
    best = np.sum(logits.argmax(axis=1) == labels)
    for _ in range(moves):
        giver, taker = pair = rng.choice(pool.n_classes, 2, replace=False)
        wanted = rng.integers(1, mix.sum() // pool.n_classes + 2)
        moved = min(wanted, mix[giver], len(head.means[taker]) - mix[taker])
        before, counts = logits[:, pair], mix[pair] + np.array([-moved, moved])
        for label, count in zip(pair, counts, strict=True):
            logits[:, label] = head.class_logits(held_out, label, count)
        if (correct := np.sum(logits.argmax(axis=1) == labels)) >= best:
            best, mix[pair] = correct, counts
        else:
            logits[:, pair] = before
    return mix


def restricted(pool: Pool, mix: Ints) -> Pool:
    """The pool with only the first `mix[c]` images of each class c."""
    return replace(pool, rows=pool.rows[_places_in_class(pool) < mix[pool.labels[pool.rows]]])


def _proportional_mix(weights: Floats, pool: Pool, budget: int) -> Ints:
    """Counts in proportion to the weights, as far as each class's images last."""
    labels = pool.labels[pool.rows]
    order = np.argsort((_places_in_class(pool) + 0.5) / weights[labels], kind="stable")
    return np.bincount(labels[order[:budget]], minlength=pool.n_classes)


def _places_in_class(pool: Pool) -> Ints:
    return balancing_ranks(pool.labels[pool.rows], np.zeros(pool.n_classes, dtype=np.int64))
