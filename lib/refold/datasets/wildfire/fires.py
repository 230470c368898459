"""Fire events from FIRMS and Forest Service tables, and their weekly totals on the grid."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from refold.datasets.wildfire.grid import Grid
from refold.tables.columns import Table, read_table


def read_firms(path: Path) -> pd.DataFrame:
    """MODIS or VIIRS detections; the magnitude is radiative power in megawatts.

    Volcanoes, other static sources and offshore detections (`type` 1 to 3) are dropped. Recent
    detections have no type yet, and are kept.
    """
    table = read_table(path, ("latitude", "longitude", "acq_date", "frp"), optional=("type",))
    events = _events(table, "acq_date", "frp")
    if "type" in table.cells:
        events = events[~table.cells["type"].str.fullmatch(r"[123]([.,]0+)?").to_numpy()]
    return events


def read_ignitions(path: Path) -> pd.DataFrame:
    """Forest Service ignitions; the magnitude is the fire's final size in acres."""
    table = read_table(path, ("latitude", "longitude", "discovery_date", "fire_size"))
    # The edition of 2017 gives Julian dates: 2453403.5 is the start of 2 February 2005.
    if (dates := table.cells["discovery_date"]).str.fullmatch(r"24\d{5}[.,]50*").all():
        days = pd.to_datetime(dates.str[:7].astype(int) + 0.5, unit="D", origin="julian")
        table = replace(table, cells=table.cells.assign(discovery_date=days.astype(str)))
    return _events(table, "discovery_date", "fire_size")


def _has_decimal_comma(table: Table) -> bool:
    return bool(table.cells["latitude"].str.contains(",").mean() > 0.5)


def _events(table: Table, date: str, magnitude: str) -> pd.DataFrame:
    comma = _has_decimal_comma(table)
    return pd.DataFrame(
        {
            "date": table.dates(date),
            "latitude": table.numbers("latitude", comma, -90, 90),
            "longitude": table.numbers("longitude", comma, -180, 180),
            # FIRMS holds a few slightly negative powers, which are measurement noise.
            "magnitude": np.maximum(table.numbers(magnitude, comma), 0),
        }
    )


def whole_weeks(first_day: str, last_day: str) -> np.ndarray:
    """The Mondays of the weeks that lie wholly between two days."""
    start = np.busday_offset(first_day, 0, roll="forward", weekmask="Mon")
    return np.arange(start, np.datetime64(last_day) - 5, 7)


def week_numbers(dates: np.ndarray, weeks: np.ndarray) -> np.ndarray:
    """Return the position in `weeks` of each date, or -1 for a date outside them.

    `weeks` holds evenly spaced first days, so a daily record passes every day.
    """
    step = weeks[1] - weeks[0] if len(weeks) > 1 else np.timedelta64(7, "D")
    number = (dates.astype("datetime64[D]") - weeks[0]) // step
    return np.where((number >= 0) & (number < len(weeks)), number, -1)


@dataclass(frozen=True)
class WeeklyFires:
    count: np.ndarray  # (weeks, rows, columns)
    magnitude: np.ndarray  # (weeks, rows, columns)
    largest: np.ndarray  # (weeks,): the cell of greatest magnitude; -1 for a week with no fire


def by_week(events: pd.DataFrame, weeks: np.ndarray, grid: Grid, combine: np.ufunc) -> WeeklyFires:
    """`combine` makes a cell's magnitude: `np.add` for detections, which are many to one fire,
    and `np.maximum` for ignitions. Of cells that tie, the lowest-numbered is the largest."""
    week = week_numbers(events["date"].to_numpy(), weeks)
    cell = grid.cells(events["latitude"].to_numpy(), events["longitude"].to_numpy())
    inside = (week >= 0) & (cell >= 0)
    count, magnitude = np.zeros((2, len(weeks), grid.size**2))
    np.add.at(count, (week[inside], cell[inside]), 1)
    combine.at(magnitude, (week[inside], cell[inside]), events["magnitude"].to_numpy()[inside])
    return weekly_fires(count, magnitude, grid)


def weekly_fires(count: np.ndarray, magnitude: np.ndarray, grid: Grid) -> WeeklyFires:
    """Lay two arrays of shape (weeks, cells) out on the grid, and find each week's largest fire."""
    largest = np.where(count.any(axis=1), np.where(count > 0, magnitude, -1).argmax(axis=1), -1)
    shape = (len(count), grid.size, grid.size)
    return WeeklyFires(count.reshape(shape), magnitude.reshape(shape), largest)
