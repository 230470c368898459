from dataclasses import replace

import numpy as np
import pytest
import torch

from refold.studies.active_learning import STUDY, checkpoint, inputs, learner, throughput
from refold.studies.active_learning.config import ViTConfig
from refold.studies.shared.features import resized
from refold.trials.trial import Context

QUICK = STUDY.plan("quick", {"augmentation": "crop_and_flip"})
BOTH = pytest.mark.parametrize(
    "trial", [QUICK["vits"][0], QUICK["heads"][0]], ids=["vits", "heads"]
)
PIXELS = torch.from_numpy(np.random.default_rng(0).integers(256, size=(128, 32, 32, 3), dtype="u1"))


@pytest.fixture(params=["the card's", "float16"])
def precision(request, monkeypatch):
    """A newer card rehearses the path of an older one too."""
    if request.param == "float16":
        on_card = {"cuda": torch.float16, "cpu": torch.float32}
        monkeypatch.setattr(learner, "precision_on", on_card.get)


@BOTH
def test_it_trains_as_the_cpu_does(trial, precision):
    cpu, gpu = (trial.experiment.run(trial.config, 0, Context(device=d)) for d in ("cpu", "cuda"))
    assert gpu["acquired"] == cpu["acquired"]
    assert gpu["prefix"] == pytest.approx(cpu["prefix"], rel=0.05)


@BOTH
def test_it_resumes_from_a_checkpoint(trial, precision, tmp_path, monkeypatch):
    monkeypatch.setenv(checkpoint.INTERVAL_VARIABLE, "0")
    context = Context(device="cuda", checkpoint=tmp_path / "state")
    whole, resumed = (trial.experiment.run(trial.config, 0, context) for _ in range(2))
    assert resumed["timings"]["earlier_seconds"] > 0
    assert resumed["final_training_loss"] == pytest.approx(whole["final_training_loss"], rel=0.05)


def test_it_augments_and_resizes_as_the_cpu_does():
    def batch(device):
        order, rng = np.arange(128)[None], np.random.default_rng(0)
        return resized(next(inputs.augmented_batches(PIXELS.to(device), order, rng)), 224)

    assert torch.allclose(batch("cuda").cpu(), batch("cpu"), atol=0.01)


def test_the_papers_step_fits_never_waits_and_is_the_same_in_more_passes(precision):
    """The learning rate is zero, so both steps start from the same weights."""
    ensemble = learner.vit_learner(ViTConfig("cifar100"), 100, 0, "cuda")
    ensemble.optimiser.param_groups[0]["lr"] = 0.0
    pixels, labels = PIXELS.cuda(), torch.arange(128, device="cuda") % 100

    def gradient(passes):
        replace(ensemble, passes=passes).step(ensemble.prepare(pixels), labels)
        return ensemble.members[0].blocks[0].attn.qkv.weight.grad.clone()

    first = gradient(ensemble.passes)
    torch.cuda.set_sync_debug_mode("error")
    try:
        second = gradient(2 * ensemble.passes)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert (second - first).norm() < 0.05 * first.norm()


def test_the_measured_peak_is_that_of_a_real_card():
    if learner.precision_on("cuda") != torch.bfloat16:
        pytest.skip("this card has no bfloat16")
    assert 1e12 < throughput.bfloat16_peak("cuda", products=2) < 1e16
