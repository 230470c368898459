"""What the CPU can show of training on a GPU: memory, precision, copies, counts and reports."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.flop_counter import FlopCounterMode

from refold.files import UserError
from refold.reporting.frames import tidy
from refold.reporting.ledger import Chapter
from refold.reporting.page import Page
from refold.studies.active_learning import STUDY, learner, report, throughput, workload
from refold.studies.active_learning.config import ViTConfig
from refold.studies.active_learning.report import tables
from refold.trials import store
from refold.trials.identity import Identity

PAPER = ViTConfig("cifar100")
SMALL = ViTConfig("digits", image_size=16, patch=4, width=32, depth=2, heads=2, batch_size=10)
PIXELS = torch.from_numpy(np.random.default_rng(0).integers(256, size=(40, 8, 8, 3), dtype="u1"))
LABELS = np.arange(40) % 10


class Operations(TorchDispatchMode):
    """Notes each operation's name, and the devices of the tensors that it is given."""

    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        devices = {x.device.type for x in args if isinstance(x, torch.Tensor) and x.ndim}
        self.seen.append((str(operation), devices))
        return operation(*args, **kwargs or {})


@pytest.mark.parametrize("passes", [2, 3, 10])
def test_a_batch_in_parts_gives_the_whole_batchs_step(passes):
    def stepped(passes):
        ensemble = replace(learner.vit_learner(SMALL, 10, 0, "cpu"), passes=passes)
        ensemble.members.double()
        batch = ensemble.prepare(PIXELS[:10]).double()
        losses = [ensemble.step(batch, torch.arange(10)).item() for _ in range(2)]
        return losses, torch.cat([p.grad.ravel() for p in ensemble.members.parameters()])

    (whole_losses, whole), (losses, gradient) = stepped(1), stepped(passes)
    assert losses == pytest.approx(whole_losses, rel=1e-5) and losses[1] < losses[0]
    assert (gradient - whole).norm() < 1e-5 * whole.norm()


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_the_memory_estimate_is_a_close_upper_bound_on_what_autograd_keeps(precision):
    config = replace(SMALL, depth=12, members=1)
    ensemble = replace(learner.vit_learner(config, 10, 0, "cpu"), precision=precision)

    def kept_bytes(n_images):
        kept = {}

        def note(tensor):
            kept[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor

        with torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
            logits = ensemble.forward(ensemble.prepare(PIXELS[:n_images]))
        assert logits.dtype == torch.float32
        return sum(kept.values())

    measured = kept_bytes(3) - kept_bytes(2)
    assert measured <= workload.activation_bytes(config) < 1.1 * measured


@pytest.mark.parametrize(
    ("gigabytes", "capability", "passes", "precision"),
    [
        (80, (9, 0), 1, torch.bfloat16),
        (24, (8, 6), 2, torch.bfloat16),
        (16, (7, 5), 4, torch.float16),
    ],
)
def test_the_card_decides_the_precision_and_the_passes(
    gigabytes, capability, passes, precision, monkeypatch
):
    monkeypatch.setattr(torch.cuda.amp.common, "amp_definitely_not_available", lambda: False)
    card = SimpleNamespace(total_memory=gigabytes * 10**9)
    monkeypatch.setattr(torch.cuda, "get_device_properties", lambda device: card)
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda device: capability)
    monkeypatch.setattr(torch.nn.ModuleList, "to", lambda members, device: members)
    monkeypatch.setattr(learner, "vit_member", lambda config, n_classes: torch.nn.Linear(1, 1))
    ensemble = learner.vit_learner(PAPER, 100, 0, "cuda:1")
    assert (ensemble.passes, ensemble.precision) == (passes, precision)
    assert ensemble.scaler.is_enabled() == (precision == torch.float16)


def test_float16_keeps_gradients_that_it_would_lose_unscaled(monkeypatch):
    def first_gradient(precision, scale):
        monkeypatch.setattr(learner, "precision_on", lambda device: precision)
        monkeypatch.setattr(learner, "_INITIAL_LOSS_SCALE", scale)
        ensemble = replace(learner.vit_learner(replace(SMALL, members=1), 10, 0, "cpu"), passes=2)
        (member,) = ensemble.members
        member.head.weight.data *= 1e-4  # so that the gradients before it are tiny
        ensemble.step(ensemble.prepare(PIXELS[:10]), torch.arange(10))
        assert ensemble.scaler.get_scale() in (1, scale)  # no step was skipped
        return member.patch_embed.proj.weight.grad

    usual = learner._INITIAL_LOSS_SCALE
    exact = first_gradient(torch.float32, usual)
    scaled, unscaled = (first_gradient(torch.float16, scale) - exact for scale in (usual, 1.0))
    assert scaled.norm() < 0.02 * exact.norm() < 0.1 * unscaled.norm()


def test_a_card_that_cannot_hold_one_image_is_refused():
    with pytest.raises(UserError, match=r"need a GPU with 6\.0 GB, and this one has 4\.0 GB"):
        workload.passes_needed(PAPER, 4 * 10**9)


@pytest.mark.parametrize(("augmentation", "size"), [("none", 16), ("crop_and_flip", 8)])
def test_an_epoch_copies_two_arrays_to_the_device_and_reads_nothing_back(
    augmentation, size, monkeypatch
):
    """Torch's "meta" device holds no values, so reading one raises. It lacks autocast and the
    fused optimiser."""
    ensemble = learner.vit_learner(
        replace(SMALL, augmentation=augmentation, image_size=size, members=1, depth=1), 10, 0, "cpu"
    )
    optimiser = torch.optim.SGD(ensemble.members.to("meta").parameters())
    ensemble, pixels = replace(ensemble, optimiser=optimiser, passes=2), PIXELS.to("meta")
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: torch.enable_grad())
    with Operations() as operations:
        order, rng = np.arange(30).reshape(3, 10), np.random.default_rng(0)
        for images, labels in ensemble.batches(pixels, LABELS, order, rng):
            loss = ensemble.step(ensemble.prepare(images), labels)
    from_host = [name for name, on in operations.seen if "cpu" in on and "lift_fresh" not in name]
    assert loss.is_meta and from_host == ["aten._to_copy.default"] * 2


def test_attention_and_the_optimiser_are_fused():
    ensemble = learner.vit_learner(SMALL, 10, 0, "cpu")
    with Operations() as operations:
        ensemble.step(ensemble.prepare(PIXELS[:10]), torch.arange(10))
    names = " ".join(name for name, _ in operations.seen)
    assert "flash_attention" in names and "_fused_adamw" in names


@pytest.mark.parametrize("config", [PAPER, STUDY.plan("standard")["vits"][0].config])
def test_the_flop_count_equals_torchs(config):
    with torch.device("meta"):
        member = learner.vit_member(config, 100)
        image = torch.empty(1, 3, config.image_size, config.image_size)
    with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as counter:
        member(image).sum().backward()
    assert workload.training_flops(config) == config.members * counter.get_total_flops()


def test_the_peak_counts_the_arithmetic_of_its_fastest_run(monkeypatch):
    seconds, counted = iter([4, 2, 3, 5, 6]), []

    def timed(job):
        with FlopCounterMode(display=False) as counter:
            job()
        counted.append(counter.get_total_flops())
        return next(seconds)

    monkeypatch.setattr(throughput, "_seconds", timed)
    assert throughput.bfloat16_peak("cpu", size=16) == counted[0] / 2


def fabricated(trial, metrics, card="Test card"):
    provenance = {
        "hardware": {"cpu": "x", "gpu": card},
        "commit": None,
        "clean": None,
        "seconds": 1,
    }
    return store.Result(Identity.of(trial, None), metrics, provenance)


@pytest.mark.parametrize(
    ("has_card", "verdicts"),
    [(False, ["missed", "not judged", "not judged"]), (True, ["missed", "met", "met"])],
)
def test_the_benchmark_judges_the_papers_model_only_on_a_card(has_card, verdicts, monkeypatch):
    precision = torch.bfloat16 if has_card else torch.float32
    monkeypatch.setattr(learner, "precision_on", lambda device: precision)
    plan = STUDY.benchmark()
    timings = {
        "throughput": {"loop": 84, "bare": 100},
        "full_size": {"loop": 900, "bare": 1000, "peak_flops": 750e12},
    }
    results = {
        trial: fabricated(trial, {"flops_per_image": 3e11, "timings": timings[part]})
        for part, (trial,) in plan.items()
    }
    rows = report.benchmarks(tidy(plan, results))
    assert [row.verdict for row in rows] == verdicts
    assert (rows[-1].measured == "270 TFLOP a second against 750: 36%") == has_card


def test_the_chapter_shows_whichever_runs_of_the_papers_model_are_stored_without_a_verdict(run):
    trials = {(t.config.strategy, t.seed): t for t in STUDY.plan("paper")["vits"]}

    def shown():
        page, frame = Page(Chapter(STUDY, "quick", {}, {}), run, {}).under_profile("paper")
        assert not page.chapter.verdicts
        return page.text(tables.full_size_table(frame, page.chapter.results.values()))

    assert "has not been run" in shown()

    def arrives(strategy, seed, easy, card="T4", **more):
        metrics = {"class_accuracy": [0.1] * 50 + [easy] * 50} | more
        store.write(fabricated(trials[strategy, seed], metrics, card), run.results_dir)
        return shown()

    text = arrives("random", 1, 0.3)
    assert "| random | 1 | 20.0 | 17.6 | 10.0 | 6.5 | 10.0 | 2.8 |" in text
    assert "**Run on T4:** random (seed 1)." in text
    assert "| ORIGAMI | not run | – | 35.7 | – | 19.4 | – | 10.6 |" in text
    assert "share no seed yet" in arrives("origami", 2, 0.9, "A100")
    text = arrives("origami", 1, 0.1, failure="diverged in epoch 7")
    assert "both have (1), ORIGAMI's accuracy minus that of random acquisition is −10.0 " in text
    assert "| ORIGAMI | 1, 2 | 30.0 [" in text and "**Run on A100:** ORIGAMI (seed 2)." in text
    assert "Seed 1 of ORIGAMI diverged in epoch 7." in text
    # The gains are -10 and 10 points, and Student's t with one degree of freedom is 12.706.
    assert "is 0.0\u00a0[−127.1,\u00a0127.1] points" in arrives("random", 2, 0.7)
