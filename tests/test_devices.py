"""Every study on an emulated GPU, and the command that checks a real one."""

from dataclasses import replace

import pytest
import torch
from typer.testing import CliRunner

import toy
from emulated_card import emulated_card
from refold import cli
from refold.commands import check_gpu
from refold.studies import catalog
from refold.trials.comparison import whole_trial_differences
from refold.trials.trial import Context

pytestmark = pytest.mark.filterwarnings("ignore:.*CUDA is not available")


def _kind(trial):
    """What decides the code that a trial runs on its device."""
    fields = ("model", "criterion", "augmentation", "dataset")
    return trial.experiment.name, *(getattr(trial.config, name, None) for name in fields)


CHECKS = [trial for study in catalog.chosen() for trial in study.checks]
ON_A_DEVICE = {_kind(t): t for t in CHECKS if t.experiment.trains and not t.experiment.timed}


@pytest.mark.parametrize(
    "mistake",
    [
        lambda x: x + torch.ones(3),
        lambda x: x.numpy(),
        lambda x: torch.ones(3)[x.long()],
        lambda x: torch.nn.Linear(3, 1)(x),
        lambda x: torch.rand(3, device=x.device, generator=torch.Generator()),
        lambda x: torch.cat([x.cpu(), x.relu()]),
    ],
)
def test_the_emulation_refuses_what_cuda_refuses(mistake):
    mistake(torch.ones(3))
    with emulated_card() as card, pytest.raises((RuntimeError, TypeError), match=r"cuda|device"):
        mistake(torch.ones(3, device=card))


@pytest.mark.parametrize("kind", ON_A_DEVICE, ids=lambda kind: "-".join(filter(None, kind)))
@pytest.mark.slow
def test_a_trial_keeps_its_tensors_on_one_device_and_draws_the_cpus_data(kind):
    trial = ON_A_DEVICE[kind]
    on_cpu = trial.experiment.run(trial.config, trial.seed, Context())
    with emulated_card() as card:
        on_card = trial.experiment.run(trial.config, trial.seed, Context(device=card))
    assert whole_trial_differences(trial.experiment, on_cpu, on_card) == []


def _needing_a_package(config, seed, context):
    import a_package_that_is_not_there  # noqa: F401


def _needing_a_solver(config, seed, context):
    raise ImportError("this solver needs cvxpy")


@pytest.mark.parametrize(
    ("run", "line", "exit_code"),
    [
        (toy.run, "ok      toy: toy agrees with the CPU", 0),
        (lambda c, s, context: {"value": len(context.device)}, "failed  toy: value was", 1),
        (lambda c, s, context: {"x": torch.ones(2, device=context.device).numpy()}, "NumPy", 1),
        (_needing_a_package, "skipped toy: it needs a_package_that_is_not_there", 1),
        (_needing_a_solver, "skipped toy: this solver needs cvxpy", 1),
    ],
)
def test_the_check_of_a_gpu_reports_each_study(monkeypatch, run, line, exit_code):
    trial = replace(toy.trials()[0], experiment=replace(toy.EXPERIMENT, run=run))
    toy.install(monkeypatch, replace(toy.STUDY, checks=[trial]))
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)  # so that the CUDA tests do not run
    with emulated_card():
        result = CliRunner().invoke(cli.app, ["check-gpu"], catch_exceptions=False)
    assert "Checking emulated card" in result.stdout and line in result.stdout
    assert result.exit_code == exit_code


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("assert os.environ['CUDA_VISIBLE_DEVICES'] == '5'", "ok      CUDA tests: 1 ran, and 1"),
        ("pytest.skip()", "failed  CUDA tests: 0 ran, and 2 were skipped"),
    ],
)
def test_the_cuda_tests_run_on_the_named_card_before_it_is_opened(
    monkeypatch, tmp_path, body, line
):
    ran = tmp_path / "ran"
    (tmp_path / "test_other_chapter.py").write_text("def test_left_out(): assert False")
    (tmp_path / "test_toy.py").write_text(
        f"import os, pytest\nopen({str(ran)!r}, 'w').close()\n"
        f"def test_first(): {body}\ndef test_second(): pytest.skip()\n"
    )
    toy.install(monkeypatch, toy.STUDY)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,5")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.setattr(check_gpu, "_TESTS", tmp_path)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(check_gpu, "available_device", lambda name, **_: ran.unlink() or "cpu")
    result = CliRunner().invoke(
        cli.app, ["check-gpu", "toy", "--device", "cuda:1"], catch_exceptions=False
    )
    assert line in result.stdout and result.exit_code == line.startswith("failed")
