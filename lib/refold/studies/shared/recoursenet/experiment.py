"""Run one seed on one data set: train four classifiers, and measure every method on them."""

import time
from functools import partial
from typing import Any

import numpy as np
from torch import nn

from refold import recourse
from refold.datasets.recourse.corruptions import with_corruptions
from refold.recourse import RecourseNet
from refold.recourse.recoursenet import subsetting
from refold.recourse.views import Views
from refold.studies.shared.recoursenet import controls, evaluation, networks, task
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.datasets import DATASETS
from refold.studies.shared.recoursenet.frozen import as_features
from refold.studies.shared.recoursenet.scored import Scored
from refold.trials import memory
from refold.trials.trial import PREFIX_EPOCHS, Context, Metrics, rounded


class _PrefixKnown(Exception):
    """Ends a run of which only the first losses are wanted."""


def run(config: RecourseConfig, seed: int, context: Context) -> Metrics:
    rng = np.random.default_rng(seed)
    objects = task.load(config, seed, context)
    split = task.split_of(objects, config, rng)

    def views_of(chosen: np.ndarray, settings: np.ndarray | None = None) -> Views:
        return as_features(
            task.views_of(objects, chosen, settings), config.backbone, context.device
        )

    shape = len(split.train), len(objects.levels), config.views
    train = views_of(split.train, task.draw_settings(*shape, rng))
    untrained = networks.classifier(config, train.inputs.shape[1:], train.n_classes, seed)
    budget = round(config.budget_share * len(train))

    def fit(start: nn.Module, views: Views, **options: Any) -> RecourseNet:
        shared: dict[str, Any] = {
            "objects": views.objects,
            "labels": views.labels,
            "settings": views.levels[views.settings],
            "all_settings": views.levels,
            "rounds": config.rounds,
            "budget": budget,
            "margin": config.margin,
            "recommender_epochs": config.head_epochs,
            "batch_size": config.batch_size,
            "scoring_batch_size": 256,
            "learning_rate": config.learning_rate,
            "anneal": config.anneal,
            "seed": seed,
            "device": context.device,
        }
        return recourse.fit(start, views.inputs, **shared | options)

    training: dict[str, Any] = {}
    if config.optimiser == "sgd":
        training = {
            "optimiser": "sgd",
            "learning_rate": config.sgd_rate,
            "batch_size": config.sgd_batch_size,
        }

    # 1. Train on all views. For meshes, this first model is only a pilot.
    is_meshes = DATASETS[config.dataset].is_meshes
    epochs = config.pilot_epochs if is_meshes else config.epochs
    losses: list[float] = []

    def keep_loss(loss: float) -> None:
        losses.append(loss)
        if context.prefix_only and len(losses) == min(epochs, PREFIX_EPOCHS):
            raise _PrefixKnown

    try:
        first = {} if is_meshes else training
        full = fit(untrained, train, method="full", epochs=epochs, after_epoch=keep_loss, **first)
    except _PrefixKnown:
        return {"prefix": rounded(losses)}
    metrics: Metrics = {"prefix": rounded(losses[:PREFIX_EPOCHS])}

    # 2. Give each class of meshes the good setting that the pilot finds, and corrupted ones.
    if is_meshes:
        recognition = task.recognition_by(full.classifier, views_of(split.validation))
        design = task.draw_design(recognition, config.class_cues, rng)
        objects = with_corruptions(objects, design.corrupted, seed)
        good = design.good[objects.labels[split.train]]
        settings = task.draw_settings(*shape, rng, good, config.good_share)
        train = views_of(split.train, settings)
        full = fit(untrained, train, method="full", epochs=config.epochs, **training)
        metrics |= {"good": design.good.tolist(), "spoilt": design.corrupted.astype(int).tolist()}

    # 3. Continue training copies on the same batches. A budget of 0 drops no view.
    train_on = partial(fit, full.classifier, train, epochs=0, **training)
    models = {"full": full}
    if config.all_classifiers:
        models["full_longer"] = train_on(method="one_shot", budget=0)
        models["one_shot"] = train_on(method="one_shot")
    round_losses, clock = [], [time.perf_counter()]

    def keep_round(loss: float) -> None:
        round_losses.append(loss)
        clock.append(time.perf_counter())

    models["greedy"] = train_on(method="greedy", after_epoch=keep_round)

    # 4. Score each model on the test objects.
    tested = getattr(split, config.scored_on)
    shown = task.Task(
        config, seed, context.device, train, views_of(split.validation), views_of(tested)
    )
    scored = {name: Scored.of(model, shown) for name, model in models.items()}
    choosing = _seconds_of_choosing(scored["greedy"], budget)

    # 5. Choose each model's δ on the validation objects, and keep the paper's δ as a baseline.
    rivals = {}
    if config.validated:
        cut = scored["greedy"]
        rivals["papers_cut"] = cut.retakes(cut.recommended).curve(cut.gains, seed)
        scored = {name: controls.with_validated_delta(one, fit) for name, one in scored.items()}
        if config.out_of_fold:
            refit = partial(fit, **training)
            held_out = controls.out_of_fold_losses(untrained, train, refit, config.epochs)
            rivals["out_of_fold"] = controls.out_of_fold_curve(scored["greedy"], held_out)
        metrics["validation"] = controls.validation_accuracies(scored["greedy"])
        metrics["one_recommender"] = {
            whose: controls.with_one_recommender(scored, whose) for whose in ("full", "greedy")
        }

    # 6. Measure the rival triggers and recommenders.
    greedy = scored["greedy"]
    recommended = evaluation.recommendations(greedy)
    rivals["irm"] = evaluation.irm_curve(scored[config.irm_classifier])
    if config.by_class_and_epoch:
        metrics |= evaluation.by_class(greedy, recommended)
        metrics["joint_objective"] = {
            "by_round": rounded(np.negative(round_losses), 4),
            "by_recommender_epoch": evaluation.objective_by_recommender_epoch(greedy),
        }
    return metrics | {
        "classifiers": {name: evaluation.accuracies(scored[name]) for name in models},
        "triggers": {name: evaluation.trigger_curves(scored[name]) for name in ("full", "greedy")},
        "recommenders": evaluation.recommender_curves(greedy, recommended) | rivals,
        **evaluation.behaviour(greedy, tested),
        "classes": list(objects.classes),
        "settings": list(objects.setting_names),
        "train_objects": len(split.train),
        "budget": budget,
        "timings": {
            "choosing": rounded(choosing),
            "training_and_scoring": rounded(clock[-1] - clock[0] - choosing),
            "peak_bytes": memory.peak_bytes(),
        },
    }


def _seconds_of_choosing(scored: Scored, budget: int) -> float:
    """Return the seconds that the greedy rounds take, without their training and scoring."""
    views, config, start = scored.task.train, scored.task.config, time.perf_counter()
    subsetting.greedy(
        lambda: scored.losses, lambda _: None, views.objects, budget, config.rounds, config.margin
    )
    return time.perf_counter() - start
