"""Another reading of section 5.2, in which a strategy takes every image of the classes it chooses.

Each epoch is a full pass over the labelled images. So a strategy that chooses more classes gets
more labels and more training steps, and a control gets as many of both from random images.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from refold.folding.inputs import Ints
from refold.studies.active_learning.acquisition import class_ranks, class_scores
from refold.studies.active_learning.config import WholeClassesConfig
from refold.studies.active_learning.learner import Learner, learning_rate, vit_learner
from refold.studies.active_learning.task import Pool, make_pool
from refold.studies.shared.images import load_images
from refold.trials.trial import PREFIX_EPOCHS, Context, Metrics, rounded

# From the learner, the rows labelled so far and the epoch, to the rows that are labelled in it.
_Acquire = Callable[[Learner, Ints, int], Ints]


def run(config: WholeClassesConfig, seed: int, context: Context) -> Metrics:
    """Train one model with the strategy, and one with as many random images in every epoch.

    The strategy "random" takes one batch an epoch, as in the paper, and is its own control.
    """
    images = load_images(config.dataset, context)
    pool = make_pool(config, images.train.labels, images.n_classes, seed)
    pool = replace(pool, rows=pool.rows[: round(config.pool_share * len(pool.rows))])
    examples, test = (
        torch.from_numpy(split.pixels).to(context.device) for split in (images.train, images.test)
    )
    epochs = min(PREFIX_EPOCHS, config.epochs) if context.prefix_only else config.epochs

    def train(acquire: _Acquire) -> Metrics:
        learner = vit_learner(config, images.n_classes, seed, context.device)
        acquired, counts, losses = pool.rows[: config.batch_size], [], []
        for epoch in range(epochs):
            if epoch > 0 and len(acquired) < len(pool.rows):
                acquired = acquire(learner, acquired, epoch)
            counts.append(len(acquired))
            losses.append(_full_pass(config, seed, epoch, learner, pool, examples, acquired))
        _, accuracy = class_scores(learner.logits(test), images.test.labels)
        return {"labels": counts, "losses": rounded(losses), "class_accuracy": rounded(accuracy, 4)}

    def by_strategy(learner: Learner, acquired: Ints, epoch: int) -> Ints:
        if config.strategy == "random":
            return pool.rows[: len(acquired) + config.batch_size]
        free = pool.rows[~np.isin(pool.rows, acquired)]
        scores = class_scores(learner.logits(examples[pool.held_out]), pool.labels[pool.held_out])
        rng = np.random.default_rng([seed, epoch, 0])
        ranks = class_ranks(config, *scores, pool.labels[free], rng)[pool.labels[free]]
        return np.concatenate([acquired, free[ranks == ranks.min()]])

    chosen = train(by_strategy)
    metrics: Metrics = {"prefix": chosen["losses"][:PREFIX_EPOCHS]}
    if context.prefix_only:
        return metrics
    if config.strategy != "random":
        metrics["control"] = train(lambda _, __, epoch: pool.rows[: chosen["labels"][epoch]])
    return metrics | chosen


def _full_pass(
    config: WholeClassesConfig,
    seed: int,
    epoch: int,
    learner: Learner,
    pool: Pool,
    examples: Tensor,
    acquired: Ints,
) -> float:
    """Train on the acquired images once, in whole batches, and return the mean loss."""
    for group in learner.optimiser.param_groups:
        group["lr"] = learning_rate(config, epoch)
    rng, steps = np.random.default_rng([seed, epoch, 1]), len(acquired) // config.batch_size
    order = rng.permutation(acquired)[: steps * config.batch_size].reshape(steps, -1)
    batches = learner.batches(examples, pool.labels, order, rng)
    losses = [learner.step(learner.prepare(images), labels) for images, labels in batches]
    return torch.stack(losses).mean().item()
