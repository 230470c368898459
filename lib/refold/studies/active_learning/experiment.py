"""The two experiments that run the protocol: ViTs from scratch, and heads on frozen features."""

import torch

from refold.studies.active_learning import protocol
from refold.studies.active_learning.config import HeadsConfig, ViTConfig
from refold.studies.active_learning.learner import heads_learner, vit_learner
from refold.studies.active_learning.task import make_pool
from refold.studies.shared import features
from refold.studies.shared.images import load_images
from refold.trials.trial import Context, Metrics


def run_vits(config: ViTConfig, seed: int, context: Context) -> Metrics:
    images = load_images(config.dataset, context)
    pool = make_pool(config, images.train.labels, images.n_classes, seed)
    train, test = (
        torch.from_numpy(split.pixels).to(context.device) for split in (images.train, images.test)
    )
    learner = vit_learner(config, images.n_classes, seed, context.device)
    return protocol.run(config, seed, context, learner, pool, train, (test, images.test.labels))


def run_heads(config: HeadsConfig, seed: int, context: Context) -> Metrics:
    images = load_images(config.dataset, context)
    pool = make_pool(config, images.train.labels, images.n_classes, seed)
    train, test = features.standardised(config.dataset, config.backbone, config.image_size, context)
    learner = heads_learner(config, train.shape[1], images.n_classes, seed, context.device)
    return protocol.run(config, seed, context, learner, pool, train, (test, images.test.labels))
