"""The training loop's speed and memory, against their targets."""

import pandas as pd

from refold.reporting.frames import parts, values, where
from refold.reporting.targets import Judged, judged_memory, judged_table
from refold.reporting.text import Text

STEP_RATE_TARGET = 0.85  # the loop's images a second, as a share of the bare steps'
PEAK_TARGET = 0.35  # the loop's FLOP a second with the paper's ViTs, as a share of the card's peak
MEMORY_LIMIT = 4 * 10**9  # bytes, for a trial of the standard profile
_LOOP = "active-learning loop, against bare steps"
_FULL_SIZE_LOOP = "the same with ViT-B/16 and random acquisition"
_FULL_SIZE_PEAK = "that ViT-B/16 loop, against the card's bfloat16 peak"


def benchmarks(frame: pd.DataFrame) -> list[Judged]:
    small = _against_bare_steps(_LOOP, where(frame, part="throughput"))
    if "full_size" not in parts(frame):
        return [small] + [
            Judged(run, "needs a GPU with bfloat16", f"at least {target:.0%}", None)
            for run, target in ((_FULL_SIZE_LOOP, STEP_RATE_TARGET), (_FULL_SIZE_PEAK, PEAK_TARGET))
        ]
    rows = where(frame, part="full_size")
    return [small, _against_bare_steps(_FULL_SIZE_LOOP, rows), _against_peak(rows)]


def costs_table(frame: pd.DataFrame, profile: str) -> Text:
    """Return the loop's speed and a trial's peak memory, each beside its target."""
    timed = where(frame, part="throughput")
    rows = [_against_bare_steps(_LOOP, timed), *judged_memory(frame, MEMORY_LIMIT)]
    return judged_table(rows, timed, judged=profile == "standard")


def _against_bare_steps(run: str, rows: pd.DataFrame) -> Judged:
    loop, bare = (values(rows, f"timings.{name}").mean() for name in ("loop", "bare"))
    measured = f"{loop:,.0f} images a second against {bare:,.0f}"
    return _judged_share(run, measured, loop / bare, STEP_RATE_TARGET)


def _against_peak(rows: pd.DataFrame) -> Judged:
    reached = (values(rows, "timings.loop") * values(rows, "flops_per_image")).mean()
    peak = values(rows, "timings.peak_flops").mean()
    measured = f"{reached / 1e12:,.0f} TFLOP a second against {peak / 1e12:,.0f}"
    return _judged_share(_FULL_SIZE_PEAK, measured, reached / peak, PEAK_TARGET)


def _judged_share(run: str, measured: str, share: float, target: float) -> Judged:
    return Judged(run, f"{measured}: {share:.0%}", f"at least {target:.0%}", share >= target)
