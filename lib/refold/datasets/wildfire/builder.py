"""Load each named fire record: from `data/fires`, from the user's own files, or simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import numpy as np

from refold.datasets import sources
from refold.datasets.content import checksum_of_rows, row_digest
from refold.datasets.wildfire import fires, gridding
from refold.datasets.wildfire.grid import Grid
from refold.datasets.wildfire.gridding import Arrays
from refold.datasets.wildfire.record import FireRecord
from refold.datasets.wildfire.simulator import simulate
from refold.files import UserError
from refold.project import DATA

SHIPPED = DATA / "fires"
_LAND_COVER = ("vegetation_height", "vegetation_density")  # mapped in 2019, after most fires


@dataclass(frozen=True)
class Recipe:
    title: str
    source: str  # its name in data/sources, which lists the files that it is derived from
    derive: Callable[..., Arrays]  # from the weeks and those files
    period: tuple[str, str, str, str]  # first day, starts of validation and test, last day
    hindsight: tuple[str, ...] = _LAND_COVER  # as in FireRecord
    daily: bool = False

    def weeks(self) -> np.ndarray:
        """Return the first day of each time step: every Monday, or in a daily record every day."""
        if self.daily:
            return np.arange(self.period[0], np.datetime64(self.period[-1]) + 1)
        return fires.whole_weeks(self.period[0], self.period[-1])


RECORDS = {
    "modis": Recipe(
        "Sierra Nevada, weekly",
        "fires_modis",
        gridding.modis,
        ("2003-01-01", "2013-01-01", "2015-01-01", "2018-12-31"),
    ),
    "modis_daily": Recipe(
        "Sierra Nevada, daily",
        "fires_modis_daily",
        gridding.modis,
        ("2003-01-01", "2013-01-01", "2015-01-01", "2018-12-31"),
        daily=True,
    ),
    "ignitions": Recipe(
        "California ignitions, weekly",
        "fires_ignitions",
        gridding.ignitions,
        ("2011-01-01", "2014-01-01", "2015-01-01", "2015-12-31"),
        (*_LAND_COVER, "magnitude"),  # a fire's final size is known only once it is out
    ),
    "turkey": Recipe(
        "Turkey, weekly",
        "fires_turkey",
        gridding.turkey,
        ("2003-01-01", "2012-01-01", "2015-01-01", "2020-12-31"),
    ),
    "viirs": Recipe(
        "VIIRS detections",
        "fires_viirs",
        gridding.viirs,
        ("2020-01-01", "2021-04-01", "2021-07-01", "2021-12-31"),
        hindsight=(),
    ),
}
TITLES = {name: recipe.title for name, recipe in RECORDS.items()} | {"simulated": "simulated fires"}
if TYPE_CHECKING:
    RecordName = str
else:
    RecordName = Literal[tuple(TITLES)]


def load(
    name: RecordName,
    data_dir: Path | None,
    world: int = 0,
    predictability: float = 1.0,
    box: int = 0,
) -> FireRecord:
    """Return a record. It is the shipped one, unless `data_dir` holds other files for all of it.

    `world` and `predictability` are the simulator's, and `box` is one of Turkey's.
    """
    if name == "simulated":
        return _simulated(world, predictability)
    source = RECORDS[name].source
    content = sources.identity([source], data_dir)[source]
    return _record(name, data_dir, content, box if name == "turkey" else 0)


_simulated = lru_cache(maxsize=5)(simulate)


@lru_cache(maxsize=3)
def _record(name: str, data_dir: Path | None, content: str | None, box: int) -> FireRecord:
    recipe, arrays = RECORDS[name], _arrays(name, data_dir, content)

    def group(kind: str) -> Arrays:
        prefix = f"{box}/{kind}/"
        return {key.removeprefix(prefix): arrays[key] for key in arrays if key.startswith(prefix)}

    weeks, listed = recipe.weeks(), group("fires")
    count, magnitude = np.zeros((2, len(weeks), Grid().size ** 2))
    count[listed["week"], listed["cell"]] = listed["count"]
    magnitude[listed["week"], listed["cell"]] = listed["magnitude"]
    weekly = fires.weekly_fires(count, magnitude, Grid())
    _, validation_start, test_start, _ = recipe.period
    return FireRecord(
        weeks,
        weekly,
        group("layers"),
        validation_start,
        test_start,
        group("weather"),
        recipe.hindsight,
    )


@lru_cache(maxsize=3)
def _arrays(name: str, data_dir: Path | None, content: str | None) -> Arrays:
    source = sources.manifest()[RECORDS[name].source]
    if not (source.shipped and content == source.content):
        return derived(name, data_dir)
    with np.load(SHIPPED / f"{name}.npz", allow_pickle=False) as file:
        arrays = dict(file)
    if checksum_of_rows(digests(arrays)) != content:
        raise UserError(f"{SHIPPED / name}.npz is not the record that data/sources describes")
    return arrays


def derived(name: str, data_dir: Path | None) -> Arrays:
    """Return a record's arrays, derived from the providers' files in `data_dir`."""
    recipe = RECORDS[name]
    files = sources.locate(tuple(sources.originals([recipe.source])), data_dir)
    return recipe.derive(recipe.weeks(), *files.values())


def digests(arrays: Arrays) -> list[bytes]:
    """Return a digest of each array in single precision, since the order in which the fires of a
    cell are summed changes the last digits of a double."""
    return [row_digest(key, array.astype(np.float32)) for key, array in arrays.items()]


def _content(name: str, *files: list[Path]) -> list[bytes]:
    return digests(RECORDS[name].derive(RECORDS[name].weeks(), *files))


modis_content = partial(_content, "modis")
modis_daily_content = partial(_content, "modis_daily")
ignitions_content = partial(_content, "ignitions")
turkey_content = partial(_content, "turkey")
viirs_content = partial(_content, "viirs")
