"""Where the metrics of a rerun differ from the recorded ones by more than rounding explains."""

from collections.abc import Callable

import numpy as np

from refold.trials.trial import Experiment, Metrics, flattened

TOLERANCE = 1e-4  # relative, for whatever is not a training run
PREFIX_TOLERANCE = 0.05  # relative, for the first epochs of a real training run
TRAINING_TOLERANCE = 0.01  # on a metric's mean error, at the end of a tiny training run
NEGLIGIBLE = 1e-9

# A function of a metric's name, recorded values and new values, that says whether they agree.
Agreement = Callable[[str, np.ndarray, np.ndarray], bool]


def differences(recorded: Metrics, rerun: Metrics) -> list[str]:
    """Return a line for each metric that differs. The rerun may stop early and lack some."""
    return _differences(recorded, rerun, _agree_one_by_one)


def lost_metrics(recorded: Metrics, rerun: Metrics) -> list[str]:
    """Return a line for each recorded metric that the rerun lacks, or gives as NaN or infinite."""
    found, lost = comparable(rerun), []
    for name, old in comparable(recorded).items():
        if (new := found.get(name)) is None or (old.size and not new.size):
            lost.append(f"{name} is gone")
        elif _is_finite(old) and not _is_finite(new):
            lost.append(f"{name} is no longer finite")
    return lost


def _is_finite(values: np.ndarray) -> bool:
    return values.dtype.kind == "U" or bool(np.isfinite(values).all())


def whole_trial_differences(
    experiment: Experiment, recorded: Metrics, rerun: Metrics, tolerance: float = TRAINING_TOLERANCE
) -> list[str]:
    """Return a line for each metric that differs or is lost in a tiny trial that ran to its end.

    In training, rounding can flip a few predictions. So there a metric's mean error may reach
    `tolerance`, which is relative for values above 1.
    """

    def agree_on_average(name: str, old: np.ndarray, new: np.ndarray) -> bool:
        return bool(np.abs(new - old).mean() <= tolerance * max(1, np.abs(old).mean()))

    agree = agree_on_average if experiment.trains else _agree_one_by_one
    return lost_metrics(recorded, rerun) + _differences(recorded, rerun, agree)


def _agree_one_by_one(name: str, old: np.ndarray, new: np.ndarray) -> bool:
    tolerance = PREFIX_TOLERANCE if name == "prefix" else TOLERANCE
    are_counts = name != "prefix" and np.all(old == old.round()) and np.all(new == new.round())
    return np.allclose(
        new, old, rtol=0 if are_counts else tolerance, atol=NEGLIGIBLE, equal_nan=True
    )


def comparable(metrics: Metrics) -> dict[str, np.ndarray]:
    """Return the metrics that a rerun must repeat, which are all but the timings, by name."""
    return {name: array for name, array in flattened(metrics) if "timings" not in name.split(".")}


def _differences(recorded: Metrics, rerun: Metrics, agree: Agreement) -> list[str]:
    known, found = comparable(recorded), []
    for name, new in comparable(rerun).items():
        if (old := known.get(name)) is None:
            found.append(f"{name} was not recorded")
        elif np.array_equal(old, new, equal_nan="U" not in (old.dtype.kind, new.dtype.kind)):
            continue
        elif old.shape != new.shape or "U" in (old.dtype.kind, new.dtype.kind):
            found.append(f"{name} was recorded as {old.tolist()!r:.40}, not {new.tolist()!r:.40}")
        elif not agree(name, old, new):
            worst = np.unravel_index(np.abs(new - old).argmax(), old.shape)
            place = "".join(f"[{k}]" for k in worst)
            found.append(f"{name}{place} was recorded as {old[worst]:g} and is now {new[worst]:g}")
    return found
