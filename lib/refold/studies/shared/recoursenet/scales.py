"""The sizes of the trials of the two recourse chapters."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import PositiveFloat, PositiveInt

from refold.studies.shared.recoursenet.config import EXPERIMENT, RecourseConfig
from refold.trials.config import Config
from refold.trials.trial import Plan, Trial, over_seeds

_BUDGET = 1_000  # the paper's b


@dataclass(frozen=True)
class Parameters(Config):
    """What a reader may set in both chapters. None leaves a value to the profile."""

    seeds: PositiveInt | None = None
    epochs: PositiveInt | None = None
    rounds: PositiveInt | None = None
    budget_share: PositiveFloat | None = None


def _sized(objects: int, views: int, test: int, **others: Any) -> RecourseConfig:
    share = _BUDGET / (objects * views)
    return RecourseConfig(
        train_objects=objects, views=views, test_objects=test, budget_share=share, **others
    )


# The paper's counts, except that it tests on 200 words and 70 lesions, and our real data on more.
LARGE, SMALL = _sized(2_500, 4, 800), _sized(2_500, 2, 800, good_share=0.6)
SPEECH = _sized(2_000, 5, 400, dataset="speech", validation_objects=100)
COMMANDS = replace(SPEECH, dataset="spoken_commands", test_objects=200)
SKIN = _sized(1_400, 4, 600, dataset="skin")

REDUCED: dict[str, Any] = {
    "network": "small",
    "width": 16,
    "image_size": 48,
    "batch_size": 64,
    "anneal": True,
    "epochs": 20,
    "rounds": 20,
    "irm_backbone": "classifier",
}
TINY: dict[str, Any] = REDUCED | {
    "width": 8,
    "image_size": 16,
    "learning_rate": 0.01,
    "epochs": 4,
    "rounds": 4,
}
TINY |= {"validation_objects": 20, "test_objects": 40, "pilot_epochs": 2, "head_epochs": 8}
# The reduced network on the paper's schedule, with δ chosen on validation objects. The schedule
# has four times the epochs, and smaller images halve the cost of each.
PAPERS_SCHEDULE = REDUCED | {"anneal": False, "epochs": 30, "rounds": 100, "validated": True}
PAPERS_SCHEDULE |= {"image_size": 32}
# The same schedule, for a linear classifier on frozen features.
FROZEN: dict[str, Any] = {
    "backbone": "resnet18.a1_in1k",
    "network": "linear",
    "image_size": 64,
    "batch_size": 64,
    "irm_backbone": "classifier",
    "validated": True,
}
_LINEAR = REDUCED | {"network": "linear", "learning_rate": 0.01}

SYNTHETIC = _sized(1_200, 8, 200, dataset="synthetic", **_LINEAR)
PLANTED = replace(SYNTHETIC, dataset="planted", views=3, test_objects=700, budget_share=0.5)
DIGITS = replace(
    replace(SKIN, **REDUCED),
    dataset="digits",
    image_size=16,
    train_objects=1_200,
    test_objects=397,
)
SEEDS = {"quick": 2, "standard": 5, "paper": 5}
FROZEN_SEEDS = 20


def check(config: RecourseConfig, **changes: Any) -> Trial:
    """Return a trial so short that another processor's rounding does not change its metrics.

    It keeps no examples, since one changed prediction would draw them all anew. Give it a linear
    network: on a flat background, rounding flips many of a convolution's ReLUs at once.
    """
    sizes: dict[str, Any] = {"train_objects": 120, "validation_objects": 20, "test_objects": 60}
    steps: dict[str, Any] = {"epochs": 3, "rounds": 2, "head_epochs": 4, "example_retakes": 0}
    return Trial(EXPERIMENT, replace(config, **sizes | steps | changes), seed=0)


def seeded_parts(configs: dict[str, RecourseConfig], seeds: int, changes: dict[str, Any]) -> Plan:
    return {
        part: over_seeds(EXPERIMENT, [replace(config, **changes)], seeds)
        for part, config in configs.items()
    }
