"""Derive a record's arrays on the grid from providers' files: all that a trial reads of them.

The arrays of box 0 are named "0/fires/count", "0/layers/slope", "0/weather/t2m" and so on. Fires
are listed by week and cell, for those that have any. `data/fires` holds the same arrays.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from refold.datasets.wildfire import fires
from refold.datasets.wildfire.grid import TURKEY_BOXES, Grid
from refold.datasets.wildfire.roads import read_road_distance
from refold.files import UserError

Arrays = dict[str, np.ndarray]
Files = list[Path]


def modis(weeks: np.ndarray, detections: Files, *landscape: Files) -> Arrays:
    weekly = fires.by_week(_events(fires.read_firms, detections), weeks, Grid(), np.add)
    return _named(0, weekly, _california(*landscape))


def ignitions(weeks: np.ndarray, starts: Files, *landscape: Files) -> Arrays:
    weekly = fires.by_week(_events(fires.read_ignitions, starts), weeks, Grid(), np.maximum)
    return _named(0, weekly, _california(*landscape))


def turkey(weeks: np.ndarray, detections: Files, elevation: Files, land_cover: Files) -> Arrays:
    from refold.datasets.wildfire import rasters  # here, since the shipped arrays need no rasterio

    events = _events(fires.read_firms, detections)
    arrays: Arrays = {}
    for box, grid in enumerate(TURKEY_BOXES):
        layers = rasters.read_terrain(elevation, grid, has_sea=True)
        layers |= rasters.read_land_cover(land_cover, grid)
        arrays |= _named(box, fires.by_week(events, weeks, grid, np.add), layers)
    return arrays


def viirs(weeks: np.ndarray, detections: Files, reanalysis: Files, landscape: Files) -> Arrays:
    from refold.datasets.wildfire import era5, landfire

    weekly = fires.by_week(_events(fires.read_firms, detections), weeks, Grid(), np.add)
    weather = era5.read_era5(reanalysis, weeks, Grid())
    if "t2m" not in weather:
        raise UserError("the ERA5 files lack t2m, which the decision loss needs")
    arrays = _named(0, weekly, landfire.read_landfire(landscape, Grid()))
    return arrays | {f"0/weather/{name}": maps for name, maps in weather.items()}


def _california(elevation: Files, land_cover: Files, nodes: Files, edges: Files) -> Arrays:
    from refold.datasets.wildfire import rasters

    layers = rasters.read_terrain(elevation, Grid()) | rasters.read_land_cover(land_cover, Grid())
    return layers | {"road_distance": read_road_distance(nodes[0], edges[0], Grid())}


def _events(read: Callable[[Path], pd.DataFrame], paths: Sequence[Path]) -> pd.DataFrame:
    """Return the events of all files. One that several files hold counts once."""
    tables = [read(path) for path in paths]
    numbered = [table.assign(repeat=table.groupby(list(table)).cumcount()) for table in tables]
    return pd.concat(numbered).drop_duplicates()


def _named(box: int, weekly: fires.WeeklyFires, layers: Arrays) -> Arrays:
    count, magnitude = (maps.reshape(len(maps), -1) for maps in (weekly.count, weekly.magnitude))
    week, cell = np.nonzero(count)
    listed: Arrays = {
        "week": week.astype(np.uint16),
        "cell": cell.astype(np.uint16),
        "count": count[week, cell].astype(np.uint32),
        "magnitude": magnitude[week, cell],
    }
    arrays = {f"{box}/fires/{name}": column for name, column in listed.items()}
    return arrays | {f"{box}/layers/{name}": layer for name, layer in layers.items()}
