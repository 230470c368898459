"""A machine with a card that torch cannot use. The errors are worded as torch words them."""

import os
from dataclasses import replace
from unittest.mock import Mock

import pytest

import toy
from refold.files import UserError
from refold.recourse import devices
from refold.trials import cluster
from refold.trials.runner import run_trials

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device\nMore advice"
OLD_DRIVER = "The NVIDIA driver on your system is too old (found version 12020)."
BUSY = "CUDA error: CUDA-capable device(s) is/are busy or unavailable"


@pytest.fixture
def machine(monkeypatch):
    def make(error, capability=(7, 0), cards=1, cuda="13.0"):
        torch = Mock(__version__="2.14.1")
        torch.version.cuda = cuda
        torch.cuda.is_available.return_value = bool(cards) and error != OLD_DRIVER
        torch.cuda.device_count.return_value = cards
        torch.cuda.get_device_capability.return_value = capability
        torch.ones.side_effect = RuntimeError(error)
        monkeypatch.setattr(devices, "torch", torch)
        monkeypatch.setattr(devices, "_error_on", devices._error_on.__wrapped__)  # uncached

    return make


@pytest.mark.parametrize(
    ("error", "capability", "mend"),
    [
        (NO_KERNEL, (7, 0), "run: pip install --force-reinstall torch torchvision"),  # a V100
        (NO_KERNEL, (6, 0), "whl/cu126"),  # a P100
        (NO_KERNEL, (12, 0), "install a build for this card"),
        (OLD_DRIVER, (8, 0), "update NVIDIA's driver"),
        (BUSY, (8, 0), "another process"),
    ],
)
def test_the_cause_and_its_mend_are_named(machine, capsys, error, capability, mend):
    machine(error, capability)
    assert devices.chosen_device("auto") == "cpu"
    told = capsys.readouterr().err
    assert error[:40] in told and mend in told and told.endswith("Using the CPU instead.\n")
    with pytest.raises(ValueError, match=mend):
        devices.chosen_device("cuda")


def test_a_machine_with_no_card_takes_the_cpu_in_silence(machine, capsys):
    machine("Found no NVIDIA driver on your system", cards=0)
    assert devices.chosen_device("auto", require_card=True) == "cpu"
    assert not capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for nvidia-smi is a shell script")
def test_a_cpu_build_is_told_of_a_card_unless_it_is_hidden(machine, capsys, tmp_path, monkeypatch):
    machine("Torch not compiled with CUDA enabled", cards=0, cuda=None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    assert devices.chosen_device("auto", require_card=True) == "cpu"
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 'GPU 0: Tesla T4 (UUID: GPU-1)'\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    with pytest.raises(ValueError, match=r"not compiled with CUDA.*install a build"):
        devices.chosen_device("auto", require_card=True)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert devices.chosen_device("auto") == "cpu" and not capsys.readouterr().err


def test_the_papers_profile_stops_unless_the_cpu_is_asked_for(machine, run):
    machine(NO_KERNEL)
    paper = replace(run, profile="paper")
    with pytest.raises(UserError, match="cu126"):
        run_trials(toy.trials(), paper)
    with pytest.raises(UserError, match="cu126"), cluster.claimed("auto", paper.requires_card):
        pass
    assert not run.results_dir.exists()
    assert run_trials(toy.trials(), replace(paper, device="cpu"))
    assert replace(run, profile="standard").chosen_device == "cpu"
