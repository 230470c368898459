"""`refold benchmark`: every speed target, as a ratio to a baseline in the same run."""

from pathlib import Path

from refold.experiments.catalog import PLANS
from refold.reporting.active_learning.tables import judged_throughput
from refold.reporting.recourse.tables import judged_choosing
from refold.reporting.speed import Judged, judged_targets
from refold.trials import scaling
from refold.trials.runner import run_plan
from refold.trials.settings import settings


def judged(out: Path | None) -> list[Judged]:
    run = settings(out_dir=out, fresh=True)
    timed = {
        "folding": PLANS["speed"]("standard")["targets"],
        "loop": PLANS["active_learning"]("standard")["throughput"],
        "rounds": PLANS["recourse"]("standard", seeds=1, epochs=1, rounds=5)["digits"],
    }
    study = run_plan(timed, run)
    sweep = PLANS["recourse"]("quick", seeds=16)["digits"]
    one, two = scaling.seconds_by_workers(sweep, run)
    cluster = Judged(
        f"{len(sweep)} trials on two Dask workers, against one",
        f"{two:.1f} s against {one:.1f} s: {one / two:.2f} times faster",
        f"at least {scaling.TARGET} times faster",
        "met" if one / two >= scaling.TARGET else "missed",
    )
    trained = judged_throughput(study["loop"]), judged_choosing(study["rounds"])
    return [*judged_targets(study["folding"]), *trained, cluster]
