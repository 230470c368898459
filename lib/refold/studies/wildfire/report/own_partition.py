"""A reader's own partition minus each of ours, and minus the policies that use no partition."""

import pandas as pd

from refold.reporting.frames import parts
from refold.reporting.own_method import Difference
from refold.studies.wildfire.report.comparison import CONSTANT, LIKELIEST_CELL, on_records
from refold.trials.own_code import own_name

_MEASURE = "test loss, acting on the likeliest set"


def own_method(frame: pd.DataFrame) -> list[Difference]:
    """Return the loss with the reader's sets minus that of each baseline, paired by seed and week.

    Another partition is a baseline if it has the same number of sets, or chooses its own number.
    """
    without_sets = frame["part"].eq("table") & frame["method"].isin(["direct", "location"])
    frame = frame.assign(part=frame["part"].mask(without_sets, "partitions"))
    found = []
    for task in on_records(frame, "partitions"):
        policies = task.policies() + [CONSTANT] * ("controls" in parts(frame))
        for own in (policy for policy in policies if own_name(policy.method)):
            for rival in policies:
                if rival != own and rival.n_sets in (None, own.n_sets):
                    name = rival.name if rival == LIKELIEST_CELL else rival.partition_name
                    excess = task.gain(rival, over=own)
                    found.append(Difference(own.name, name, task.title, _MEASURE, "lower", excess))
    return found
