"""The code, libraries and hardware behind a result."""

import hashlib
import os
import platform
import re
import subprocess
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path, PurePosixPath
from typing import Any

from refold.files import UserError
from refold.project import INSTALLED, PACKAGE, ROOT, install_record
from refold.trials.identity import digest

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
_ARCHIVED_COMMIT = ROOT / ".git_archival.txt"  # `git archive` fills it in
_CODE_SUFFIXES = (".py", ".json")


def code_state() -> dict[str, Any]:
    """Return the commit, and whether all but the recorded results match it (None if unknown)."""
    if INSTALLED:
        commit = install_record().get("vcs_info", {}).get("commit_id")
        return {"commit": commit, "clean": commit is not None}
    try:
        commit = _git("rev-parse", "HEAD")
        changes = _git("status", "--porcelain", "--", ".", ":!data/results", ":!data/checks")
    except (OSError, subprocess.CalledProcessError):
        return {"commit": _archived_commit(), "clean": None}
    return {"commit": commit, "clean": not changes}


def require_a_clone() -> None:
    if INSTALLED or code_state()["clean"] is None:
        raise UserError("results are recorded in a git clone of the repository, and this is none")


def _archived_commit() -> str | None:
    text = _ARCHIVED_COMMIT.read_text() if _ARCHIVED_COMMIT.exists() else ""
    return found[0] if (found := re.search(r"\b[0-9a-f]{40}\b", text)) else None


@cache
def code_digest() -> str:
    """Return a hash of the library's code, which shows whether two copies are the same."""
    names = (PurePosixPath(path.relative_to(PACKAGE)) for path in PACKAGE.rglob("*"))
    return digest({str(name): _blob_id(PACKAGE / name) for name in names if _is_code(name)})


def commit_with(code: str, claimed: str | None, revision: str = "HEAD") -> str | None:
    """Return the latest commit in the history of `revision` whose library has that digest.

    Only `claimed` is tried, if it is given.
    """
    history = _git("rev-list", revision).split()
    candidates = history if claimed is None else [c for c in history if c == claimed]
    return next((commit for commit in candidates if _digest_at(commit) == code), None)


@cache
def _digest_at(commit: str) -> str:
    folder = PACKAGE.relative_to(ROOT).as_posix()
    listing = _git("ls-tree", "-r", commit, "--", folder)
    blobs = re.findall(rf"blob (\w+)\t{re.escape(folder)}/(.*)", listing)
    return digest({name: blob for blob, name in blobs if _is_code(PurePosixPath(name))})


def _is_code(name: PurePosixPath) -> bool:
    hidden = any(part.startswith(".") for part in name.parts)
    return name.suffix in _CODE_SUFFIXES and name.parts[0] != "_files" and not hidden


def _blob_id(path: Path) -> str:
    """Return the hash that git gives the file's content."""
    content = path.read_text(encoding="utf-8").encode()  # with git's line ends on any system
    return hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest()


def of_the_code() -> dict[str, Any]:
    return code_state() | {"code": code_digest()}


@cache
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


def machine(provenance: dict[str, Any]) -> str:
    """Return the name of the card that computed a result, or else of the processor."""
    return provenance["hardware"].get("gpu", provenance["hardware"]["cpu"])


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
