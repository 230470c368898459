"""A study's stored trials as one tidy DataFrame, and the usual ways to summarise it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting.statistics import Interval, interval
from refold.trials.own_code import OwnCode
from refold.trials.store import Result
from refold.trials.trial import Plan, Trial, flattened

COLUMNS = [
    "part",
    "data",
    "seed",
    "method",
    "metric",
    "value",
    "position",  # the index within a metric that is a list, such as a curve
    "subposition",  # the second index, within a list of lists
    "text",  # in place of the value, for a metric that is a name
    "trial",  # the trial's key
]
_PLACE = ["seed", "position", "subposition"]


def tidy(plan: Plan, results: Mapping[Trial, Result]) -> pd.DataFrame:
    """Return a row for each number that the plan's stored trials measured, with their configs."""
    measured = [
        entry
        for part, trials in plan.items()
        for trial in trials
        if trial in results
        for entry in _measured(part, trial, results[trial])
    ]
    if not measured:
        return pd.DataFrame(columns=COLUMNS)
    labels, arrays = zip(*measured, strict=True)
    names = dict.fromkeys(name for row in labels for name in row)
    described = pd.DataFrame({name: _column([row.get(name) for row in labels]) for name in names})
    frame = described.take(np.repeat(np.arange(len(arrays)), [array.size for array in arrays]))
    frame = frame.reset_index(drop=True).assign(**_entries(arrays))
    return frame[[*COLUMNS, *(name for name in names if name not in COLUMNS)]]


def _measured(part: str, trial: Trial, result: Result) -> Iterator[tuple[dict, np.ndarray]]:
    config = {field.name: getattr(trial.config, field.name) for field in fields(trial.config)}
    shared = {name: x.name if isinstance(x, OwnCode) else x for name, x in config.items()}
    shared |= {"part": part, "data": trial.config.data_id(), "seed": trial.seed}
    shared |= {"method": config.get("method", ""), "trial": result.identity.key}
    for labels, metrics in trial.experiment.labelled(trial.config, result.metrics):
        for name, array in flattened(metrics):
            yield shared | labels | {"metric": name}, array


def _column(cells: list[Any]) -> pd.Series:
    """Return the cells as a column, in which integers stay integers even if some are missing."""
    present = [value for value in cells if value is not None]
    has_gaps = 0 < len(present) < len(cells)
    is_whole = all(type(value) is int for value in present)
    return pd.Series(cells, dtype="Int64" if has_gaps and is_whole else None)


def _entries(arrays: tuple[np.ndarray, ...]) -> dict[str, Any]:
    numbers, texts, places = [], [], []
    for array in arrays:
        if array.ndim > 2:
            raise ValueError(f"a metric may have two dimensions, not the shape {array.shape}")
        is_text, blank = array.dtype.kind == "U", np.full(array.size, np.nan)
        numbers.append(blank if is_text else array.ravel())
        texts.append(array.ravel().astype(object) if is_text else np.full(array.size, None))
        indices = np.indices(array.shape).reshape(array.ndim, array.size)
        places.append(np.array([*indices, blank, blank][:2], dtype=np.float64))
    position, subposition = (pd.array(axis, dtype="Int64") for axis in np.hstack(places))
    return {
        "value": np.concatenate(numbers),
        "text": np.concatenate(texts),
        "position": position,
        "subposition": subposition,
    }


def where(rows: pd.DataFrame, **labels: Any) -> pd.DataFrame:
    """Return the rows whose columns have the given values. None selects a missing value."""
    for column, label in labels.items():
        rows = rows[rows[column].isna() if pd.isna(label) else rows[column].isin([label])]
    return rows


def values(rows: pd.DataFrame, metric: str, **labels: Any) -> np.ndarray:
    """Return one metric of the rows with those labels, as the array that `by_seed` makes."""
    return by_seed(where(rows, metric=metric, **labels))


def by_seed(rows: pd.DataFrame) -> np.ndarray:
    """Return the rows of one metric and one method as an array, sorted by seed.

    Its shape is (seeds,), (seeds, positions) or, for a list of lists, (seeds, positions,
    subpositions). Two such arrays are paired by seed.
    """
    if rows.empty:
        raise ValueError("no result matches the selection")
    axes = [name for name in _PLACE if rows[name].notna().any()]
    found = rows.set_index(axes)["value"].sort_index()
    shape = [rows[name].nunique() for name in axes]
    if not found.index.is_unique or len(found) != np.prod(shape):
        raise ValueError(f"select one value for each {' and '.join(axes)}, not {len(rows):,} rows")
    return found.to_numpy().reshape(shape)


def estimates(
    rows: pd.DataFrame, by: list[str], summarise: Callable[[np.ndarray], Interval] = interval
) -> pd.DataFrame:
    """Group the rows by the columns `by`, in order, and return each `estimate` over the seeds."""
    groups = rows.groupby(by, sort=False, dropna=False)
    found = [(*key, summarise(_squeezed(group, by))) for key, group in groups]
    return pd.DataFrame(found, columns=[*by, "estimate"])


def _squeezed(group: pd.DataFrame, by: list[str]) -> np.ndarray:
    return by_seed(group.assign(**dict.fromkeys(set(by) & set(_PLACE), pd.NA)))


def setting(rows: pd.DataFrame, name: str) -> Any:
    """Return the first value that is present in a column, such as a config's field."""
    return rows[name].dropna().iloc[0]


def parts(frame: pd.DataFrame) -> set[str]:
    return set(frame["part"].unique())


def peak_bytes(frame: pd.DataFrame) -> float:
    """Return the most memory that any of the trials recorded, or 0 if none did."""
    return max(frame.query("metric == 'timings.peak_bytes'")["value"], default=0)


def trial_keys(frame: pd.DataFrame | None) -> list[str]:
    return [] if frame is None else frame["trial"].unique().tolist()


def as_csv(numbers: pd.DataFrame) -> str:
    """Return the table as unrounded CSV. An interval takes three columns: mean, low and high."""
    columns = []
    for name, column in numbers.items():
        cells = column.tolist()
        means = [cell.mean if isinstance(cell, Interval) else cell for cell in cells]
        columns.append(pd.Series(means, name=name, dtype=object))
        for end in ("low", "high") if any(isinstance(c, Interval) for c in cells) else ():
            columns.append(pd.Series([getattr(c, end, None) for c in cells], name=f"{name}, {end}"))
    return pd.concat(columns, axis=1).to_csv(index=False, lineterminator="\n")
