"""A fire record on the grid, and the examples that a model learns from it."""

from dataclasses import dataclass, field, replace

import numpy as np

from refold.datasets.wildfire.fires import WeeklyFires, whole_weeks
from refold.files import UserError

# The ERA5 variables in use, each with a typical value and spread. Inputs are scaled by these
# constants, because statistics of the record would carry later weeks into earlier inputs.
WEATHER_SCALES = {
    "wind": (2.0, 2.0),  # speed, from u10 and v10 before any averaging
    "u10": (0.0, 2.0),
    "v10": (0.0, 2.0),
    "t2m": (285.0, 10.0),
    "d2m": (275.0, 10.0),
    "skt": (285.0, 10.0),
    "sp": (90_000.0, 10_000.0),
    "tp": (0.0, 2e-4),
    "swvl1": (0.2, 0.1),
    "tcc": (0.3, 0.3),
}


@dataclass(frozen=True)
class FireRecord:
    """Fires by time step and cell, with the landscape. A step is called a week throughout, but in
    a daily record it is a day."""

    weeks: np.ndarray  # (weeks,): the first day of each step
    fires: WeeklyFires
    layers: dict[str, np.ndarray]  # (rows, columns): the landscape
    validation_start: str
    test_start: str
    weather: dict[str, np.ndarray] = field(default_factory=dict)  # (weeks, rows, columns)
    # What is known only in hindsight, and so is never an input: "magnitude", or a layer's name.
    hindsight: tuple[str, ...] = ()
    truth: np.ndarray | None = None  # (weeks, cells): a simulator's p(this week's largest fire)

    def in_split(self, split: str) -> np.ndarray:
        """Which weeks are "train", "validation" or "test"."""
        starts = np.array([self.validation_start, self.test_start], dtype="datetime64[D]")
        position = np.searchsorted(starts, self.weeks, side="right")
        return position == ("train", "validation", "test").index(split)

    def target_weeks(self, split: str) -> np.ndarray:
        """The split's weeks that have a fire, and a week before them to predict it from."""
        weeks = np.flatnonzero(self.in_split(split) & (self.fires.largest >= 0))
        if not len(weeks := weeks[weeks > 0]):
            first, last = self.weeks[self.in_split(split)][[0, -1]]
            raise UserError(f"no fire lies inside the grid in the {split} weeks, {first} to {last}")
        return weeks

    def burned_in_training(self) -> np.ndarray:
        """(rows, columns): which cells had a fire in the training weeks."""
        return self.fires.count[self.in_split("train")].any(axis=0)

    def two_years(self, first_year: int) -> "FireRecord":
        """A record of the paper's length: 15 months to train on, 3 to validate and 6 to test."""
        last_year = first_year + 1
        weeks = whole_weeks(f"{first_year}-01-01", f"{last_year}-12-31")
        if (kept := np.isin(self.weeks, weeks)).sum() < len(weeks):
            raise UserError(
                f"the record runs from {self.weeks[0]} to {self.weeks[-1]}, so it does not hold "
                f"{first_year} and {last_year}"
            )
        return replace(
            self,
            weeks=weeks,
            fires=WeeklyFires(**{name: array[kept] for name, array in vars(self.fires).items()}),
            validation_start=f"{last_year}-04-01",
            test_start=f"{last_year}-07-01",
            weather={name: maps[kept] for name, maps in self.weather.items()},
            truth=None if self.truth is None else self.truth[kept],
        )

    def inputs(self, target_weeks: np.ndarray) -> np.ndarray:
        """What is known at the end of the week before each: (examples, channels, rows, columns)."""
        before = target_weeks - 1
        days = self.weeks[before].astype(np.int64)[:, None, None]
        channels = [np.log1p(self.fires.count[before])]
        if "magnitude" not in self.hindsight:
            channels.append(np.log1p(self.fires.magnitude[before]) / 2)
        channels += [wave(2 * np.pi * days / 365.25) for wave in (np.sin, np.cos)]
        for name, values in self.weather.items():
            typical, spread = WEATHER_SCALES.get(name, (0.0, 1.0))
            channels.append((values[before] - typical) / spread)
        for name, layer in self.layers.items():
            if name not in self.hindsight:
                channels.append((layer - layer.mean()) / (layer.std() or 1.0))
        return np.stack(np.broadcast_arrays(*channels), axis=1, dtype=np.float32)
