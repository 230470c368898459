"""The settings of the wildfire trials."""

from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from refold.datasets.wildfire.builder import RECORDS, RecordName
from refold.datasets.wildfire.grid import TURKEY_BOXES, Grid
from refold.files import UserError
from refold.folding.objectives import OBJECTIVES
from refold.studies.wildfire.loss import Variant
from refold.studies.wildfire.partitions import PARTITIONS
from refold.trials.config import Config
from refold.trials.own_code import OwnCode

if TYPE_CHECKING:
    Method = str  # mypy cannot read names from a table
else:
    Method = Literal[("direct", "location", *PARTITIONS, "shifted_vertex", "own")]
Model = Literal["resnet18", "unet"]
Criterion = Literal["softmax", "binary"]
SetCount = Annotated[int, Field(ge=2, le=Grid().size ** 2)]


@dataclass(frozen=True)
class TaskConfig(Config):
    """A fire record and a loss, which are all that the untrained baselines depend on."""

    record: RecordName
    loss: Variant = "main"
    world: NonNegativeInt = 0  # the simulator's seed
    train_weeks: PositiveInt | None = None  # train on only the latest so many weeks with a fire
    grid_size: Literal[8, 40] = 40  # cells a side; the coarse grid keeps the tiny trials quick
    predictability: Annotated[float, Field(ge=0, le=4)] = 1.0  # of the simulator's fires
    misalignment: Annotated[float, Field(ge=0, le=1)] = 0.0  # of the loss "aligned"
    box: Annotated[int, Field(ge=0, lt=len(TURKEY_BOXES))] = 0  # of the record "turkey"
    first_year: Annotated[int, Field(ge=2000, le=2100)] | None = None  # keep two years from then

    def data_id(self) -> str:
        return self.record

    def sources(self) -> tuple[str, ...]:
        return (RECORDS[self.record].source,) if self.record in RECORDS else ()


TASK_FIELDS = [task_field.name for task_field in fields(TaskConfig)]


@dataclass(frozen=True)
class MapConfig(TaskConfig):
    """A task, and the numbers of sets into which each partition divides its cells."""

    set_counts: tuple[SetCount, ...] = (5, 10)
    observed_only: bool = False  # as in PolicyConfig

    def objectives(self) -> tuple[str, ...]:
        return tuple(method for method in PARTITIONS if method in OBJECTIVES)


@dataclass(frozen=True)
class KnownSetsConfig(TaskConfig):
    """A task, and the way in which each rewriting of its loss is folded into sets."""

    method: Method = "vertex"
    n_sets: SetCount = 5
    observed_only: bool = False  # as in PolicyConfig

    def objectives(self) -> tuple[str, ...]:
        return (self.method,) if self.method in OBJECTIVES else ()


@dataclass(frozen=True)
class PolicyConfig(TaskConfig):
    """One pipeline and its training. The defaults follow appendix B.1, except `criterion`."""

    method: Method = "vertex"
    n_sets: SetCount | None = None  # None where the method fixes it
    model: Model = "resnet18"
    width: PositiveInt = 64  # the number of channels in the network's first stage
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 1e-3  # the initial one of AdamW
    final_learning_rate: PositiveFloat = 1e-4  # where its cosine decay ends
    criterion: Criterion = "softmax"  # B.1 says "binary", for a target that is one of many
    scored_on: Literal["test", "validation", "both"] = "test"  # the validation weeks judge signal
    observed_only: bool = False  # fold and vote over the cells that burned in training alone
    stores_sets: bool = False  # store each cell's set, and the set predicted in each test week
    partition: OwnCode | None = field(default=None, repr=False)  # for the method "own"

    def __post_init__(self) -> None:
        super().__post_init__()
        if (self.method == "own") != (self.partition is not None):
            raise UserError("run your own sets with -p partition FILE.py:FUNCTION, and no method")

    @property
    def main_split(self) -> str:
        """Return the split of the main scores. Under "both" it is the test set."""
        return "validation" if self.scored_on == "validation" else "test"

    def objectives(self) -> tuple[str, ...]:
        objective = self.method.removeprefix("shifted_")
        return (objective,) if objective in OBJECTIVES else ()
