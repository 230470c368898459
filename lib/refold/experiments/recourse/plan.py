"""The trials of the two recourse chapters, under each profile."""

from dataclasses import replace
from typing import Any

from refold.experiments.recourse.config import Meshes, RecourseConfig
from refold.experiments.recourse.study import EXPERIMENT
from refold.experiments.trial import Plan, Profile, checked, given, over_seeds

_BUDGET = 1_000  # the paper's b


def _sized(objects: int, views: int, test: int, **others: Any) -> RecourseConfig:
    share = _BUDGET / (objects * views)
    return RecourseConfig(
        train_objects=objects, views=views, test_objects=test, budget_share=share, **others
    )


# The paper's counts, but for more test objects than its 200 words and 70 lesions.
_LARGE, _SMALL = _sized(2_500, 4, 800), _sized(2_500, 2, 800, good_share=0.6)
_SPEECH = _sized(2_000, 5, 400, dataset="speech", validation_objects=100)
_SKIN = _sized(1_400, 4, 600, dataset="skin")

_REDUCED: dict[str, Any] = {
    "network": "small",
    "width": 16,
    "image_size": 48,
    "batch_size": 64,
    "anneal": True,
    "epochs": 20,
    "rounds": 20,
    "irm_backbone": "classifier",
}
_TINY: dict[str, Any] = _REDUCED | {
    "width": 8,
    "image_size": 16,
    "learning_rate": 0.01,
    "epochs": 4,
    "rounds": 4,
}
_TINY |= {"validation_objects": 20, "test_objects": 40, "pilot_epochs": 2, "head_epochs": 8}
_LINEAR = _REDUCED | {"network": "linear", "learning_rate": 0.01}

SYNTHETIC = _sized(1_200, 8, 200, dataset="synthetic", **_LINEAR)
_PLANTED = replace(SYNTHETIC, dataset="planted", views=3, test_objects=700, budget_share=0.5)
_DIGITS = replace(
    replace(_SKIN, **_REDUCED),
    dataset="digits",
    image_size=16,
    train_objects=1_200,
    test_objects=397,
)
_SEEDS = {"quick": 2, "standard": 5, "paper": 5}


def _parts(configs: dict[str, RecourseConfig], seeds: int, changes: dict[str, Any]) -> Plan:
    return {
        part: over_seeds(EXPERIMENT, [replace(config, **changes)], seeds)
        for part, config in configs.items()
    }


def embedded_plan(
    profile: Profile,
    seeds: int | None = None,
    epochs: int | None = None,
    rounds: int | None = None,
    budget_share: float | None = None,
) -> Plan:
    configs = {"synthetic": SYNTHETIC, "planted": _PLANTED, "digits": _DIGITS}
    if profile == "quick":
        configs = {
            part: replace(replace(config, **_TINY), network=config.network, train_objects=200)
            for part, config in configs.items()
        }
    changes = given(epochs=epochs, rounds=rounds, budget_share=budget_share)
    return _parts(configs, _SEEDS[profile] if seeds is None else seeds, changes)


def plan(
    profile: Profile,
    seeds: int | None = None,
    epochs: int | None = None,
    rounds: int | None = None,
    budget_share: float | None = None,
    image_size: int | None = None,
    width: int | None = None,
    meshes: str | None = None,
) -> Plan:
    """Under `quick`, generated furniture stands in for the shapes, and digits for the rest."""
    shapes = {"large": _LARGE, "small": _SMALL}
    others = {"speech": _SPEECH, "skin": _SKIN}
    scale: dict[str, Any] = {"paper": {}, "standard": _REDUCED, "quick": _TINY}[profile]
    source: dict[str, Any] = {
        "paper": {},
        "standard": {"dataset": "modelnet10", "test_objects": 400},
        "quick": {"dataset": "furniture", "train_objects": 60},
    }[profile] | given(dataset=checked("meshes", meshes, Meshes | None))
    if profile == "quick":
        others = {"digits": replace(_DIGITS, train_objects=200)}
    shapes = {part: replace(config, **source) for part, config in shapes.items()}
    uncued = {f"{part}_uncued": replace(own, class_cues=False) for part, own in shapes.items()}
    changes = given(
        epochs=epochs, rounds=rounds, budget_share=budget_share, image_size=image_size, width=width
    )
    count = _SEEDS[profile] if seeds is None else seeds
    return _parts(shapes | others | uncued, count, scale | changes)
