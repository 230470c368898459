"""The code, libraries and hardware behind a result."""

import os
import platform
import subprocess
from contextlib import suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from refold.project import ROOT

_LIBRARIES = (
    "refold",
    "numpy",
    "scipy",
    "numba",
    "scikit-learn",
    "torch",
    "timm",
    "rasterio",
    "cvxpy",
    "mitsuba",
)


def code_state() -> dict[str, Any]:
    """The commit, and whether anything but recorded results differs from it."""
    try:
        commit = _git("rev-parse", "HEAD")
        changes = _git("status", "--porcelain", "--", ".", ":!data/results")
    except (OSError, subprocess.CalledProcessError):
        return {"commit": None, "clean": False}
    return {"commit": commit, "clean": not changes}


def environment(device: str) -> dict[str, Any]:
    versions = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    hardware = {"cpu": _processor(), "cores": os.cpu_count(), "device": device}
    if device.startswith("cuda"):
        import torch

        hardware["gpu"] = torch.cuda.get_device_name(device)
    return {"versions": versions, "hardware": hardware}


def _git(*arguments: str) -> str:
    command = ["git", f"--git-dir={ROOT / '.git'}", *arguments]
    return subprocess.run(
        command, cwd=ROOT, capture_output=True, check=True, text=True
    ).stdout.strip()


def _processor() -> str:
    with suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
