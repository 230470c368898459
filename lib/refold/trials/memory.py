"""How much memory a process has needed."""

import subprocess
import sys
from pathlib import Path


def peak_bytes() -> int | None:
    """This process's peak resident size, interpreter included. Known on Linux alone."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return next((1024 * int(line.split()[1]) for line in lines if line.startswith("VmHWM")), None)


def peaks_after(*steps: str) -> list[int]:
    """The peak after each piece of code, or 0 if it is unknown. A peak never falls, so they run in
    a new process."""
    if peak_bytes() is None:
        return [0] * len(steps)
    report = "from refold.trials.memory import peak_bytes; print('peak', peak_bytes())"
    script = "\n".join(f"{step}\n{report}" for step in steps)
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True)
    return [int(line.split()[1]) for line in run.stdout.splitlines() if line.startswith("peak ")]
