"""Retakes on real photographs: `fit_photos` beside RecourseNet and simpler ways to retake."""

from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveInt

from refold.studies.real_retakes.config import EXPERIMENT, SPEED, RetakesConfig, SpeedConfig
from refold.trials.config import Config
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds

# Generated drawings, under a tiny untrained network, so that it runs offline.
_QUICK = RetakesConfig(
    "leaves",
    network="test_resnet",
    pretrained=False,
    image_size=32,
    folds=2,
    n_leaves=90,
    epochs=5,
    learning_rate=0.01,
    recoursenet_seeds=1,
)


@dataclass(frozen=True)
class Parameters(Config):
    seeds: PositiveInt | None = None
    """Each seed draws the folds and the settings anew. None leaves it to the profile."""
    datasets: tuple[Literal["kth_tips2", "eth80"], ...] = ("kth_tips2", "eth80")


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the trials by part. "paper" uses images of 224 pixels, and "standard" of 112."""
    if profile == "quick":
        return {"leaves": over_seeds(EXPERIMENT, [_QUICK], chosen.seeds or 1)}
    size = 112 if profile == "standard" else 224
    configs = [
        RetakesConfig(dataset, n_settings, image_size=size)
        for dataset in chosen.datasets
        for n_settings in (None, 12, 6)
    ]
    return {c.data_id(): over_seeds(EXPERIMENT, [c], chosen.seeds or 20) for c in configs}


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[Trial(EXPERIMENT, _QUICK, 0)],
    is_headline=lambda part, config: config.n_settings is None,
    compared=("dataset", "n_settings"),
    benchmark=lambda: {"speed": [Trial(SPEED, SpeedConfig(), 0)]},
)
