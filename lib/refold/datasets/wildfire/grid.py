"""The grid of cells whose numbers are the outcomes, and the terrain on it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

KM_PER_DEGREE = 111.2
_EXPOSURE_KM = 15.0


@dataclass(frozen=True)
class Grid:
    """Cells count row by row from the north-west corner. The defaults are the paper's (B.1)."""

    west: float = -121.6
    south: float = 36.0
    east: float = -118.6
    north: float = 39.0
    size: int = 40

    def finer(self, factor: int) -> "Grid":
        return Grid(self.west, self.south, self.east, self.north, self.size * factor)

    def cells(self, latitude: np.ndarray, longitude: np.ndarray) -> np.ndarray:
        """The cell of each point; -1 outside the grid."""
        row = np.floor((self.north - latitude) / (self.north - self.south) * self.size)
        column = np.floor((longitude - self.west) / (self.east - self.west) * self.size)
        inside = (row >= 0) & (row < self.size) & (column >= 0) & (column < self.size)
        return np.where(inside, row * self.size + column, -1).astype(np.int64)

    def centres(self) -> tuple[np.ndarray, np.ndarray]:
        """The latitude of each row and the longitude of each column."""
        along = (np.arange(self.size) + 0.5) / self.size
        latitudes = self.north - along * (self.north - self.south)
        return latitudes, self.west + along * (self.east - self.west)

    def spacing_km(self) -> tuple[float, float]:
        """The distance between rows, and between columns."""
        narrowing = float(np.cos(np.radians((self.north + self.south) / 2)))
        step = KM_PER_DEGREE / self.size
        return (self.north - self.south) * step, (self.east - self.west) * step * narrowing

    def coarsen(self, fine: np.ndarray) -> np.ndarray:
        """Each cell's mean over the pixels of a finer grid."""
        factor = len(fine) // self.size
        return fine.reshape(self.size, factor, self.size, factor).mean(axis=(1, 3))


# Twelve separate boxes of the paper's size, row by row from the north-west.
TURKEY_BOXES = tuple(
    Grid(west, south, west + 3, south + 3) for south in (39, 36) for west in range(26, 44, 3)
)


def terrain(elevation: np.ndarray, grid: Grid) -> dict[str, np.ndarray]:
    """Elevation, slope in degrees, and exposure (metres above the surroundings), on `grid`."""
    spacing = np.array(grid.finer(len(elevation) // grid.size).spacing_km())
    slope = np.degrees(np.arctan(np.hypot(*np.gradient(elevation, *(spacing * 1000)))))
    surroundings = ndimage.gaussian_filter(elevation, _EXPOSURE_KM / spacing, mode="nearest")
    layers = {"elevation": elevation, "slope": slope, "exposure": elevation - surroundings}
    return {name: grid.coarsen(layer) for name, layer in layers.items()}
