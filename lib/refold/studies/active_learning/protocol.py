"""The loop of section 5.2: acquire a batch, train for an epoch on all that is acquired, repeat."""

from contextlib import suppress
from itertools import islice

import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

from refold.folding.inputs import Ints
from refold.studies.active_learning import acquisition, checkpoint
from refold.studies.active_learning.checkpoint import Progress, Saver
from refold.studies.active_learning.config import ProtocolConfig
from refold.studies.active_learning.learner import Diverged, Learner, learning_rate
from refold.studies.active_learning.task import Pool
from refold.trials.memory import peak_bytes
from refold.trials.trial import PREFIX_EPOCHS, Context, Metrics, rounded

_SCORINGS = 10  # the points of a learning curve
_COLLAPSED_UNDER = 1.5  # times the accuracy of guessing
_BAR_DELAY = 2  # seconds; a shorter trial draws no progress bar


def run(
    config: ProtocolConfig,
    seed: int,
    context: Context,
    learner: Learner,
    pool: Pool,
    examples: Tensor,
    test: tuple[Tensor, Ints],
) -> Metrics:
    """Train the learner while it acquires images from the pool, and return the trial's metrics.

    `examples` is the training split, and `test` is the test split with its labels.
    """
    held_out = examples[pool.held_out], pool.labels[pool.held_out]
    scored, scored_labels = test if config.scored_on == "test" else held_out
    resumed = context.checkpoint and checkpoint.restore(context.checkpoint, learner)
    progress = resumed or Progress(pool.rows[: config.batch_size].tolist())
    saver = Saver(context, learner, progress)
    last = min(PREFIX_EPOCHS, config.epochs) if context.prefix_only else config.epochs
    scored_after = [] if context.prefix_only else _scoring_epochs(config).tolist()
    epochs = tqdm(
        range(len(progress.losses) + 1, last + 1),
        desc="epochs",
        unit="epoch",
        initial=len(progress.losses),
        total=last,
        disable=not context.show_progress,
        leave=False,
        delay=_BAR_DELAY,
        mininterval=2,
    )
    with epochs, suppress(Diverged):
        for epoch in epochs:
            loss = train_epoch(config, seed, learner, pool, examples, progress, saver)
            n_scored = len(pool.held_out) * (epoch == 1) + len(scored) * (epoch in scored_after)
            if n_scored:
                saver.before("scoring", _in_steps(config, n_scored))
            if epoch == 1:
                losses, _ = acquisition.class_scores(learner.logits(held_out[0]), held_out[1])
                progress.first_scores = losses.max(axis=1).tolist()
            if epoch in scored_after:
                _, accuracy = acquisition.class_scores(learner.logits(scored), scored_labels)
                progress.accuracies.append(rounded(accuracy, 4))
            progress.losses.append(loss)
            progress.step_losses.clear()

    metrics: Metrics = {
        "prefix": progress.losses[:PREFIX_EPOCHS],
        # Early losses are all near log C. These pin the data, the weights and the first step.
        "first_batch": int(sum(progress.acquired[: config.batch_size])),
        "first_scores": progress.first_scores,
    }
    if context.prefix_only:
        return metrics
    timings = {"peak_bytes": peak_bytes(), "earlier_seconds": round(saver.earlier_seconds, 2)}
    if examples.is_cuda:
        timings["peak_gpu_bytes"] = torch.cuda.max_memory_allocated(examples.device)
    return metrics | _results(config, pool, progress) | {"timings": timings}


def train_epoch(
    config: ProtocolConfig,
    seed: int,
    learner: Learner,
    pool: Pool,
    examples: Tensor,
    progress: Progress,
    saver: Saver,
) -> float:
    """Do what is left of the current epoch's acquisition and steps, and return its mean loss."""
    epoch = len(progress.losses)
    choosing, training = np.random.default_rng([seed, epoch]).spawn(2)
    if len(progress.acquired) < _labels_by_epoch(config, pool)[epoch]:
        saver.before("acquisition", _in_steps(config, len(pool.held_out)))
        acquired = np.array(progress.acquired)
        progress.acquired += acquisition.next_batch(
            config,
            pool,
            acquired,
            lambda rows: learner.logits(examples[rows]),
            lambda rows: learner.embeddings(examples[rows]),
            choosing,
        ).tolist()

    for group in learner.optimiser.param_groups:
        group["lr"] = learning_rate(config, epoch)
    steps = len(progress.acquired) // config.batch_size if config.full_passes else epoch + 1
    order = training.permutation(progress.acquired)[: steps * config.batch_size].reshape(steps, -1)
    batches = learner.batches(examples, pool.labels, order, training)
    for images, labels in islice(batches, len(progress.step_losses), None):
        saver.before("step")
        progress.step_losses.append(learner.step(learner.prepare(images), labels))
    learner.require_finite(progress.step_losses)
    return torch.tensor([float(loss) for loss in progress.step_losses]).mean().item()


def _results(config: ProtocolConfig, pool: Pool, progress: Progress) -> Metrics:
    """Return the run's curves and counts. Once a run has diverged, it scores as guessing would."""
    classes, labelled = pool.labels[progress.acquired], _labels_by_epoch(config, pool)
    at_scorings = labelled[_scoring_epochs(config) - 1]
    chance = 1 / pool.n_classes
    accuracies = np.full((len(at_scorings), pool.n_classes), chance)
    accuracies[: len(progress.accuracies)] = np.reshape(progress.accuracies, (-1, pool.n_classes))
    periods = np.split(classes, at_scorings[:-1])
    results: Metrics = {
        "labels": at_scorings.tolist(),
        "accuracy": rounded(accuracies.mean(axis=1), 4),
        "class_accuracy": accuracies[-1].tolist(),
        "acquired": [np.bincount(period, minlength=pool.n_classes).tolist() for period in periods],
        "classes_in_batch": [len(set(batch)) for batch in np.split(classes, labelled[:-1])],
        "rare": pool.rare.tolist(),
    }
    if len(progress.losses) < config.epochs:
        return results | {"failure": f"diverged in epoch {len(progress.losses) + 1}"}
    # A run too short for a whole learning curve may not have begun to learn.
    if config.epochs >= _SCORINGS and accuracies[-1].mean() < _COLLAPSED_UNDER * chance:
        results["failure"] = "collapsed to chance"
    return results | {"final_training_loss": progress.losses[-1]}


def _labels_by_epoch(config: ProtocolConfig, pool: Pool) -> Ints:
    return config.batch_size + pool.acquisition_size * np.arange(config.epochs)


def _scoring_epochs(config: ProtocolConfig) -> Ints:
    return np.unique(np.ceil(np.arange(1, _SCORINGS + 1) * config.epochs / _SCORINGS)).astype(int)


def _in_steps(config: ProtocolConfig, images: int) -> float:
    """Return the cost of scoring the images in training steps, at a third of training on them."""
    return images / (3 * config.batch_size)
