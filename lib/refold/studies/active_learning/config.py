"""The settings of the active-learning trials. The defaults are those of appendix B.2."""

from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeInt, PositiveFloat, PositiveInt

from refold.files import UserError
from refold.studies.shared.images import SOURCES, Dataset
from refold.studies.shared.partitions import Objective
from refold.trials.config import Config
from refold.trials.own_code import OwnCode
from refold.trials.trial import Deferred, Experiment, Labelled, Metrics

PaperStrategy = Literal["random", "worst_1", "worst_3", "origami"]
Strategy = Literal[PaperStrategy, "balanced", "entropy", "margin", "bald"]
Augmentation = Literal["none", "crop_and_flip"]
Budget = Literal["paper", "twice", "whole_pool"]

N_CLASSES = {"cifar100": 100, "digits": 10}
# In the mix of classes of tilt t, the hardest gets exp(2 t) times as many images as the easiest.
TILTS = (-3.0, -2.0, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, 3.0)


@dataclass(frozen=True)
class ProtocolConfig(Config):
    dataset: Dataset
    strategy: Strategy | OwnCode = "random"
    members: PositiveInt = 3  # the models in the ensemble
    epochs: PositiveInt = 100
    batch_size: PositiveInt = 128  # the images in one step, and in one acquisition
    learning_rate: PositiveFloat = 1e-3  # AdamW's highest learning rate
    least_learning_rate: PositiveFloat = 1e-4  # where the warm-up starts and the cosine ends
    warm_up: PositiveFloat = 0.2  # the share of the epochs in which the learning rate rises

    # The paper leaves these open.
    n_sets: PositiveInt = 10
    objective: Objective = "vertex"
    held_out: PositiveInt = 50  # training images of each class that no strategy may acquire
    losses_on: Literal["held_out", "acquired"] = "held_out"  # where classes are measured

    candidates: PositiveInt = 5_000  # pool images that entropy, margin and BALD choose among
    rare_classes: NonNegativeInt = 0  # so many classes keep a tenth of their pool
    scored_on: Literal["test", "held_out"] = "test"
    budget: Budget = "paper"  # an acquisition is one batch, two, or enough to use up the pool
    full_passes: bool = False  # if False, a larger budget gets no more steps than the paper's

    def __post_init__(self) -> None:
        super().__post_init__()
        most = N_CLASSES[self.dataset]
        if self.strategy == "origami" and self.n_sets > most:
            raise UserError(f"n_sets must be at most the {most} classes, not {self.n_sets}")

    def data_id(self) -> str:
        return self.dataset

    def objectives(self) -> tuple[str, ...]:
        return (self.objective,) if self.strategy == "origami" else ()

    def sources(self) -> tuple[str, ...]:
        return SOURCES[self.dataset]


@dataclass(frozen=True)
class ViTConfig(ProtocolConfig):
    """Vision transformers from scratch. The defaults make timm's vit_base_patch16_224."""

    image_size: PositiveInt = 224
    patch: PositiveInt = 16
    width: PositiveInt = 768
    depth: PositiveInt = 12
    heads: PositiveInt = 12
    mlp_ratio: PositiveInt = 4
    pooling: Literal["token", "avg"] = "token"
    augmentation: Augmentation = "none"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.width % self.heads:
            raise UserError(f"width must be a multiple of the {self.heads} heads, not {self.width}")
        if self.patch > self.image_size:
            raise UserError(
                f"patch must be at most the image's {self.image_size} px, not {self.patch}"
            )


@dataclass(frozen=True)
class HeadsConfig(ProtocolConfig):
    """Heads on frozen features. Linear ones would share every gradient, so each has a layer."""

    backbone: Literal["resnet18.a1_in1k", "pixels"] = "resnet18.a1_in1k"
    image_size: PositiveInt = 224
    hidden: PositiveInt = 64


@dataclass(frozen=True)
class MixConfig(HeadsConfig):
    """Heads that acquire the mix of classes that a search on held-out images found best."""

    moves: PositiveInt = 4_000  # that the search tries


@dataclass(frozen=True)
class WholeClassesConfig(ViTConfig):
    """ViTs whose strategy takes every image of the classes that it chooses."""

    strategy: PaperStrategy = "random"
    pool_share: PositiveFloat = 1.0  # the share of the pool that may be acquired


@dataclass(frozen=True)
class ThroughputConfig(ViTConfig):
    repeats: PositiveInt = 5

    def sources(self) -> tuple[str, ...]:
        return ()


def labelled(config: ProtocolConfig, metrics: Metrics) -> Labelled:
    strategy = config.strategy
    return [({"method": strategy.method if isinstance(strategy, OwnCode) else strategy}, metrics)]


_RUN_VITS = Deferred("refold.studies.active_learning.experiment", "run_vits")
_RUN_HEADS = Deferred("refold.studies.active_learning.experiment", "run_heads")
_RUN_MIXES = Deferred("refold.studies.active_learning.mixes")
_RUN_WHOLE_CLASSES = Deferred("refold.studies.active_learning.whole_classes")
_RUN_THROUGHPUT = Deferred("refold.studies.active_learning.throughput")
VITS = Experiment("active_vits", 1, ViTConfig, _RUN_VITS, labelled, trains=True)
HEADS = Experiment("active_heads", 1, HeadsConfig, _RUN_HEADS, labelled, trains=True)
MIXES = Experiment("active_mixes", 1, MixConfig, _RUN_MIXES, labelled, trains=True)
WHOLE_CLASSES = Experiment(
    "active_whole_classes", 1, WholeClassesConfig, _RUN_WHOLE_CLASSES, labelled, trains=True
)
THROUGHPUT = Experiment("active_throughput", 2, ThroughputConfig, _RUN_THROUGHPUT, timed=True)
