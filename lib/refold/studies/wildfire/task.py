"""The decision task that all methods share."""

from dataclasses import dataclass, replace

import numpy as np

from refold.datasets.wildfire import builder
from refold.datasets.wildfire.grid import Grid
from refold.datasets.wildfire.record import FireRecord
from refold.files import UserError
from refold.folding.inputs import Floats, Ints
from refold.studies.wildfire.config import TaskConfig
from refold.studies.wildfire.loss import decision_loss
from refold.trials.trial import Context, Metrics, rounded

LOSS_DIGITS = 4  # of each week's stored loss
_UNIFORM_SHARE = 0.1  # of the prior, so that a cell with no training fire keeps some weight


@dataclass(frozen=True)
class Task:
    record: FireRecord
    loss: Floats  # (actions, cells)
    weeks: dict[str, Ints]  # the target weeks of each split

    def targets(self, split: str) -> Ints:
        """Return the cell of each week's largest fire."""
        return self.record.fires.largest[self.weeks[split]]

    def prior(self) -> Floats:
        """Return how often each cell held the largest fire in training, smoothed."""
        counts = np.bincount(self.targets("train"), minlength=self.loss.shape[1])
        return (1 - _UNIFORM_SHARE) * counts / counts.sum() + _UNIFORM_SHARE / len(counts)

    def observed(self, observed_only: bool) -> np.ndarray:
        """Return a mask of all cells, or of those that burned in training. A record may not cover
        a cell at all, and never having burned is our best sign of that."""
        burned = self.record.burned_in_training().ravel()
        return burned if observed_only else np.ones_like(burned)

    def losses(self, actions: Ints, split: str) -> Floats:
        """Return the loss of each week's action at that week's largest fire."""
        return self.loss[actions, self.targets(split)]

    def regret(self, actions: Ints, split: str) -> float | None:
        """Return the mean expected loss above the best action's, or None outside the simulator."""
        if self.record.truth is None:
            return None
        expected = self.record.truth[self.weeks[split]] @ self.loss.T
        return float((expected[np.arange(len(expected)), actions] - expected.min(axis=1)).mean())

    def scores(self, actions: Ints, split: str) -> Metrics:
        losses = rounded(self.losses(actions, split), LOSS_DIGITS)
        return {"loss": losses, "regret": self.regret(actions, split)}


def build_task(config: TaskConfig, context: Context) -> Task:
    record = builder.load(
        config.record, context.data_dir, config.world, config.predictability, config.box
    )
    if config.first_year is not None:
        record = record.two_years(config.first_year)
    if config.grid_size != Grid().size:
        record = _coarsened(record, config.grid_size)
    weeks = {split: record.target_weeks(split) for split in ("train", "validation", "test")}
    if config.train_weeks is not None:
        if config.train_weeks > len(weeks["train"]):
            raise UserError(
                f"the {config.record} record has {len(weeks['train'])} training weeks with a fire, "
                f"not {config.train_weeks}"
            )
        weeks["train"] = weeks["train"][-config.train_weeks :]
    return Task(record, decision_loss(record, config.loss, config.misalignment), weeks)


def _coarsened(record: FireRecord, size: int) -> FireRecord:
    """Return the record with square blocks of cells joined until `size` are left on a side."""
    fine, fires = Grid().size, record.fires
    block = fine // size

    def summed(maps: np.ndarray) -> np.ndarray:
        return maps.reshape(-1, size, block, size, block).sum(axis=(2, 4))

    row, column = np.divmod(fires.largest, fine)
    largest = np.where(fires.largest >= 0, row // block * size + column // block, -1)
    return replace(
        record,
        fires=replace(
            fires, count=summed(fires.count), magnitude=summed(fires.magnitude), largest=largest
        ),
        layers={name: Grid(size=size).coarsen(layer) for name, layer in record.layers.items()},
        weather={name: summed(maps) / block**2 for name, maps in record.weather.items()},
        truth=None if record.truth is None else summed(record.truth).reshape(len(largest), -1),
    )
