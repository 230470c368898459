"""`refold benchmark`: every target of speed and memory. A time is a ratio within one run."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from refold.experiments.catalog import PLANS
from refold.experiments.speed.plan import MEMORY_LIMIT
from refold.reporting.active_learning.tables import judged_throughput
from refold.reporting.recourse.tables import judged_choosing
from refold.reporting.speed import Judged, judged_targets
from refold.trials import scaling
from refold.trials.runner import run_plan
from refold.trials.settings import Settings, settings

# The command in a process of its own, which then reports its peak memory.
_MEASURED = """
import sys
from refold.cli import app
from refold.experiments.memory import peak_bytes
app(standalone_mode=False)
print(peak_bytes() or 0, file=sys.stderr)
"""


def judged(out: Path | None) -> list[Judged]:
    run = settings(out_dir=out, fresh=True)
    timed = {
        "folding": PLANS["speed"]("standard")["targets"],
        "loop": PLANS["active_learning"]("standard")["throughput"],
        "rounds": PLANS["recourse"]("standard", seeds=1, epochs=1, rounds=5)["digits"],
    }
    study = run_plan(timed, run)
    trained = judged_throughput(study["loop"]), judged_choosing(study["rounds"])
    return [*judged_targets(study["folding"]), *trained, _million_rows(), _two_workers(run)]


def _million_rows() -> Judged:
    with TemporaryDirectory() as folder:
        path, loss = Path(folder) / "loss.csv", np.random.default_rng(0).random((10**6, 3))
        rows = np.column_stack((np.arange(len(loss)), loss))
        np.savetxt(path, rows, "cell %d,%.6f,%.6f,%.6f", header="outcome,a,b,c", comments="")
        command = [sys.executable, "-c", _MEASURED, "fold", str(path), "--sets", "5"]
        report = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    peak = int(report.split()[-1])
    verdict = "not judged" if not peak else "met" if peak < MEMORY_LIMIT else "missed"
    goal = f"under {MEMORY_LIMIT / 1e9:g} GB"
    return Judged("refold fold, a million rows", f"{peak / 1e6:.0f} MB", goal, verdict)


def _two_workers(run: Settings) -> Judged:
    sweep = PLANS["recourse"]("quick", seeds=16)["digits"]
    one, two = scaling.seconds_by_workers(sweep, run)
    return Judged(
        f"{len(sweep)} trials on two Dask workers, against one",
        f"{two:.1f} s against {one:.1f} s: {one / two:.2f} times faster",
        f"at least {scaling.TARGET} times faster",
        "met" if one / two >= scaling.TARGET else "missed",
    )
