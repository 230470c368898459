"""The code, libraries and hardware behind a result."""

import hashlib
import os
import platform
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from refold.project import INSTALLED, PACKAGE, ROOT, install_record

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
    if INSTALLED:
        commit = install_record().get("vcs_info", {}).get("commit_id")
        return {"commit": commit, "clean": commit is not None}
    try:
        commit = _git("rev-parse", "HEAD")
        changes = _git("status", "--porcelain", "--", ".", ":!data/results")
    except (OSError, subprocess.CalledProcessError):
        return {"commit": None, "clean": False}
    return {"commit": commit, "clean": not changes}


@cache
def code_digest() -> str:
    """Tells whether two machines run the same library."""
    paths = [
        path
        for path in sorted(PACKAGE.rglob("*.py"))
        if "_files" not in path.relative_to(PACKAGE).parts
    ]
    return hashlib.sha256("".join(path.read_text("utf-8") for path in paths).encode()).hexdigest()


def origin(device: str) -> dict[str, Any]:
    return code_state() | _environment(device)


def _environment(device: str) -> dict[str, Any]:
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
