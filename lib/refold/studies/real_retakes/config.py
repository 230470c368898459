"""The settings of the two experiments."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from refold.trials.config import Config
from refold.trials.trial import Deferred, Experiment, Labelled, Metrics

SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0)  # of the photos retaken, in a stored curve
SHARE = 0.3  # in every claim


@dataclass(frozen=True)
class RetakesConfig(Config):
    dataset: Literal["kth_tips2", "eth80", "leaves"]
    n_settings: Annotated[int, Field(ge=2)] | None = None
    """Keep only this many settings, drawn at random. None keeps all."""
    network: str = "resnet18.a1_in1k"
    """The name of the frozen timm network, which every method shares."""
    pretrained: bool = True
    image_size: Annotated[int, Field(ge=16)] = 112
    """The side of the network's input, in pixels."""
    folds: Annotated[int, Field(ge=2, le=4)] = 4
    """The objects are split into this many groups, and each group is tested on in turn."""
    n_leaves: Annotated[int, Field(ge=12)] = 120
    """The number of objects, if they are the generated leaves."""
    recoursenet_seeds: NonNegativeInt = 3
    """RecourseNet is slow, so it runs only under this many of the seeds, and with all settings."""
    epochs: PositiveInt = 20
    """RecourseNet trains for this many epochs on all views, and then as many greedy rounds."""
    learning_rate: Annotated[float, Field(gt=0)] = 1e-3
    """The initial learning rate of RecourseNet's classifier."""

    def data_id(self) -> str:
        return f"{self.dataset}_{self.n_settings}" if self.n_settings else self.dataset

    def sources(self) -> tuple[str, ...]:
        return () if self.dataset == "leaves" else (self.dataset,)


@dataclass(frozen=True)
class SpeedConfig(Config):
    """Weights do not change a network's speed, so these networks are left untrained."""

    network: str = "resnet18.a1_in1k"
    image_size: PositiveInt = 112
    n_leaves: PositiveInt = 60
    """The number of objects, each of which has four photos."""
    memory_network: str = "mobilenetv3_small_050"
    """A quicker network for the test of memory, which takes eleven times the photos."""
    memory_image_size: PositiveInt = 64


def labelled(config: RetakesConfig, metrics: Metrics) -> Labelled:
    """Yield each method's metrics, labelled with its name.

    `curve` has a value for each share of retakes. `before` and `after` have one for each object.
    """
    yield from (({"method": method}, found) for method, found in metrics["methods"].items())
    yield {"method": "model"}, {"retakes_help": metrics["retakes_help"]}


_RUN = Deferred("refold.studies.real_retakes.experiment")
_RUN_SPEED = Deferred("refold.studies.real_retakes.speed")
EXPERIMENT = Experiment("real_retakes", 2, RetakesConfig, _RUN, labelled, trains=True)
SPEED = Experiment("photo_speed", 1, SpeedConfig, _RUN_SPEED, timed=True)
