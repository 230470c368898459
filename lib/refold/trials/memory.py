"""How much memory a process has needed."""

import subprocess
import sys
from pathlib import Path


def peak_bytes() -> int | None:
    """Return this process's peak resident size, interpreter included, or None except on Linux."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), None)


def peaks_after(*steps: str) -> list[int]:
    """Run pieces of Python code in turn, and return the peak bytes after each, or 0 if unknown.

    They run in a new process, because a process's peak never falls.
    """
    if peak_bytes() is None:
        return [0] * len(steps)
    report = "from refold.trials.memory import peak_bytes; print('peak', peak_bytes())"
    script = "\n".join(f"{step}\n{report}" for step in steps)
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True)
    return [int(line.split()[1]) for line in run.stdout.splitlines() if line.startswith("peak ")]
