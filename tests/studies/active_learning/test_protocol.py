"""The protocol on the embedded digits, and the paper's model."""

from dataclasses import replace

import numpy as np
import pytest
import timm
import torch

from refold.datasets import images
from refold.studies.active_learning import (
    STUDY,
    checkpoint,
    experiment,
    inputs,
    learner,
    protocol,
)
from refold.studies.active_learning.task import make_pool
from refold.trials.runner import stored
from refold.trials.settings import settings
from refold.trials.trial import Context

QUICK = STUDY.plan("quick")
VITS = replace(QUICK["vits"][-1].config, augmentation="crop_and_flip")
HEADS = replace(QUICK["heads"][0].config, strategy="origami")
PAPER = STUDY.plan("paper")["vits"][-1].config
BOTH = pytest.mark.parametrize(
    ("study", "config"), [(experiment.run_vits, VITS), (experiment.run_heads, HEADS)]
)


def untimed(metrics):
    return {name: value for name, value in metrics.items() if name != "timings"}


def test_the_schedule_is_that_of_appendix_b2():
    rates = np.array([learner.learning_rate(PAPER, epoch) for epoch in range(100)])
    assert rates[:21] == pytest.approx(np.linspace(1e-4, 1e-3, 21))
    optimiser = torch.optim.SGD([torch.zeros(1)], 1e-3)
    cosine = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, 79, 1e-4)
    for rate in rates[20:]:
        assert rate == pytest.approx(cosine.get_last_lr()[0])
        optimiser.step()
        cosine.step()


def test_logits_are_summed_before_the_cross_entropy():
    ensemble = learner.heads_learner(HEADS, 5, 10, 0, "cpu")
    batch, labels = torch.randn(8, 5), torch.arange(8)
    first, second, third = (member(batch) for member in ensemble.members)
    expected = torch.nn.functional.cross_entropy(first + second + third, labels)
    assert not torch.equal(first, second)
    assert ensemble.step(batch, labels).item() == pytest.approx(expected.item())


def test_an_augmented_image_is_a_crop_of_the_padded_image_or_its_mirror():
    pixels = np.random.default_rng(0).integers(256, size=(300, 8, 8, 3), dtype=np.uint8)
    order = np.arange(300)[::-1].reshape(3, 100)
    batches = inputs.augmented_batches(torch.from_numpy(pixels), order, np.random.default_rng(0))
    augmented = torch.cat(list(batches)).numpy()
    padded = np.pad(pixels[order.ravel()], [(0, 0), (1, 1), (1, 1), (0, 0)], "edge")
    crops = [padded[:, y : y + 8, x : x + 8] for y in range(3) for x in range(3)]
    options = np.array(crops + [crop[:, :, ::-1] for crop in crops])
    matches = (options == augmented).all(axis=(2, 3, 4))  # (options, images)
    assert matches.any(axis=0).all() and matches.any(axis=1).all()


@pytest.mark.slow
def test_strategies_share_their_start_and_get_equal_labels():
    runs = [experiment.run_vits(t.config, 0, Context()) for t in QUICK["vits"] if t.seed == 0]
    assert len({(r["first_batch"], r["prefix"][0], *r["first_scores"]) for r in runs}) == 1
    assert {np.sum(r["acquired"]) for r in runs} == {VITS.epochs * VITS.batch_size}
    assert len({str(r["acquired"]) for r in runs}) == 4
    assert experiment.run_vits(VITS, 1, Context())["first_batch"] != runs[0]["first_batch"]


@pytest.mark.slow
@BOTH
def test_nothing_but_the_scores_depends_on_the_test_set(study, config, monkeypatch):
    honest, digits = study(config, 0, Context()), images.digits()
    other = images.LabelledImages(255 - digits.test.pixels, digits.test.labels[::-1])
    monkeypatch.setattr(images, "digits", lambda: replace(digits, test=other))
    changed = study(config, 0, Context())
    differing = {name for name in untimed(honest) if honest[name] != changed[name]}
    assert differing == {"accuracy", "class_accuracy"}


@pytest.mark.slow
def test_origami_lifts_rare_classes():
    def on_rare(strategy, seed):
        config = replace(HEADS, strategy=strategy, rare_classes=2)
        metrics = experiment.run_heads(config, seed, Context())
        return np.mean(np.array(metrics["class_accuracy"])[metrics["rare"]])

    assert np.mean([on_rare("origami", s) - on_rare("random", s) for s in range(3)]) > 0.15


@pytest.mark.slow
def test_the_papers_member_is_vit_b_16_and_a_narrow_one_trains_on_its_images():
    assert (PAPER.members, PAPER.epochs, PAPER.batch_size, PAPER.n_sets) == (3, 100, 128, 10)
    with torch.device("meta"):
        stock = timm.create_model("vit_base_patch16_224", num_classes=10)
        ours = learner.vit_member(PAPER, 10)
    assert [p.shape for p in ours.parameters()] == [p.shape for p in stock.parameters()]

    config = replace(PAPER, dataset="digits", batch_size=2, held_out=1, n_sets=2, depth=1, width=96)
    ensemble = learner.vit_learner(config, 10, 0, "cpu")
    train = images.digits().train
    pixels, pool = torch.from_numpy(train.pixels), make_pool(config, train.labels, 10, 0)
    before = [member.patch_embed.proj.weight.clone() for member in ensemble.members]
    progress = checkpoint.Progress(pool.rows[:2].tolist())
    for _ in range(2):  # three steps, around one acquisition
        saver = checkpoint.Saver(Context(), ensemble, progress)
        loss = protocol.train_epoch(config, 0, ensemble, pool, pixels, progress, saver)
        progress = checkpoint.Progress(progress.acquired, [*progress.losses, loss])
    assert np.isfinite(progress.losses).all() and len(set(progress.acquired)) == 4
    for member, weights in zip(ensemble.members, before, strict=True):
        assert not torch.equal(member.patch_embed.proj.weight, weights)


def test_the_standard_vit_is_the_best_on_held_out_images(tmp_path):
    plan = STUDY.plan("standard")
    results = stored(plan["selection"], settings(out_dir=tmp_path))
    assert len(results) == 6
    assert {(t.config.strategy, t.config.scored_on) for t in results} == {("random", "held_out")}
    best = max(results, key=lambda trial: results[trial].metrics["accuracy"][-1])
    assert plan["vits"][0].config == replace(best.config, members=3, scored_on="test")
