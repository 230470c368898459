"""RecourseNet's table and figures on shapes, speech and skin."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import PositiveInt

from refold.files import UserError
from refold.studies.shared.recoursenet import scales
from refold.studies.shared.recoursenet.config import EXPERIMENT, RecourseConfig
from refold.studies.shared.recoursenet.datasets import DATASETS
from refold.studies.shared.recoursenet.scales import (
    COMMANDS,
    DIGITS,
    FROZEN,
    FROZEN_SEEDS,
    LARGE,
    PAPERS_SCHEDULE,
    PLANTED,
    REDUCED,
    SEEDS,
    SKIN,
    SMALL,
    SPEECH,
    TINY,
    check,
    seeded_parts,
)
from refold.trials.config import given
from refold.trials.study import Study
from refold.trials.trial import Deferred, Experiment, Plan, Profile, Trial, over_seeds

SEVERITIES = (1.0, 1.5, 2.0, 3.0)
LEAST_ROOM = 0.05  # the mildest severity is taken at which the best setting gains this much
_RUN = Deferred("refold.studies.retakes.severity")
SEVERITY = Experiment("recourse_severity", 1, RecourseConfig, _RUN, trains=True, stops_early=False)
SKIN_SEVERITY = 1.5  # as the "severity" trials choose it; a test holds it to them
_RATES = [0.003, 0.01, 0.03]  # of SGD, beside the 0.001 of the authors' code
_ALL_FIGURES: dict[str, Any] = {
    "validated": True,
    "irm_classifier": "full",
    "by_class_and_epoch": True,
    "out_of_fold": False,
}
# Each standard part's seeds, and how many of them train all four classifiers, at twice the cost.
# On the shapes under Adam, those first seeds try targets from held-out objects in place of
# Figures 6 to 8. The counts follow from the spread of the first few seeds, and aim at an
# interval narrower than the paper's effect.
_SEEDS = {
    "large": (24, 5),
    "small": (12, 5),
    "commands": (5, 3),
    "large_sgd": (12, 3),
    "small_sgd": (8, 5),
    "commands_sgd": (5, 3),
}
# The paper's network, on Shapes-Small. We have half as many shapes as the paper, so batches of half
# its size give its number of steps. Adam has half the channels, which takes a third of the time.
_RESNET: dict[str, Any] = {"network": "resnet18", "batch_size": 16, "sgd_batch_size": 16}
_RESNETS: dict[str, dict[str, Any]] = {
    "small_resnet_sgd": _RESNET | {"optimiser": "sgd", "width": 64},
    "small_resnet": _RESNET | {"width": 32},
}
_RESNET_SEEDS = 3
# These parts run in full under `paper`, and as reduced controls under `standard`.
_REAL_DATA = {"speech": SPEECH, "skin": SKIN}
_MESHES: dict[Profile, dict[str, Any]] = {
    "paper": {},
    "standard": {"dataset": "modelnet10", "test_objects": 400},
    "quick": {"dataset": "furniture", "train_objects": 60},
}


@dataclass(frozen=True)
class Parameters(scales.Parameters):
    image_size: PositiveInt | None = None
    width: PositiveInt | None = None
    meshes: str | None = None  # the data set behind the shapes

    def __post_init__(self) -> None:
        super().__post_init__()
        known = [name for name, dataset in DATASETS.items() if dataset.is_meshes]
        if self.meshes not in (None, *known):
            raise UserError(f"meshes must be one of {', '.join(known)}, not {self.meshes!r}")


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the trials of each part. Those that tune δ test the paper's claims, and come first.
    The others are our controls. Under `quick`, furniture and digits stand in for the real data."""
    changes = given(
        epochs=chosen.epochs,
        rounds=chosen.rounds,
        budget_share=chosen.budget_share,
        image_size=chosen.image_size,
        width=chosen.width,
    )

    def planned(
        configs: dict[str, RecourseConfig], scale: dict[str, Any], seeds: int = SEEDS[profile]
    ) -> Plan:
        """A linear layer on frozen features has no width to change."""
        usable = {key: v for key, v in changes.items() if key != "width" or scale is not FROZEN}
        return seeded_parts(configs, chosen.seeds or seeds, scale | usable)

    def rate_sweep(small: RecourseConfig, scale: dict[str, Any], rates: list[float]) -> Plan:
        config = replace(small, **scale | changes, optimiser="sgd", all_classifiers=False)
        configs = [replace(config, sgd_rate=rate) for rate in rates]
        return {"rates": over_seeds(EXPERIMENT, configs, chosen.seeds or SEEDS[profile])}

    meshes = _MESHES[profile] | given(dataset=chosen.meshes)
    shapes = {"large": replace(LARGE, **meshes), "small": replace(SMALL, **meshes)}
    uncued = {f"{part}_uncued": replace(c, class_cues=False) for part, c in shapes.items()}
    if profile == "quick":
        digits, scale = replace(DIGITS, train_objects=200), TINY | _ALL_FIGURES
        main = planned(_under_both_optimisers({"small": shapes["small"]}), scale)
        main |= planned({"digits_validated": digits}, scale | {"out_of_fold": True})
        controls = planned({"small_uncued": uncued["small_uncued"]}, TINY)
        return main | rate_sweep(shapes["small"], scale, [0.03]) | controls

    skin = replace(SKIN, severity=SKIN_SEVERITY)
    frozen = planned({"skin_frozen": skin, "large_frozen": shapes["large"]}, FROZEN, FROZEN_SEEDS)
    if profile == "paper":
        scale = _ALL_FIGURES
        main = planned(_under_both_optimisers(shapes | {"commands": COMMANDS} | _REAL_DATA), scale)
        controls = planned(uncued, {})
    else:
        scale, main = PAPERS_SCHEDULE | _ALL_FIGURES, {}
        commands = replace(COMMANDS, train_objects=500)
        for part, config in _under_both_optimisers(shapes | {"commands": commands}).items():
            seeds, with_all_classifiers = _SEEDS[part]
            first = replace(config, **(PAPERS_SCHEDULE if part in shapes else scale) | changes)
            later = replace(config, **scale | changes, all_classifiers=False)
            main[part] = [
                Trial(EXPERIMENT, first if seed < with_all_classifiers else later, seed)
                for seed in range(chosen.seeds or seeds)
            ]
        for part, network in _RESNETS.items():
            main |= planned({part: shapes["small"]}, scale | network, _RESNET_SEEDS)
        controls = planned(_REAL_DATA | uncued, REDUCED)
    harshened = [replace(SKIN, **FROZEN, severity=level) for level in SEVERITIES]
    controls["severity"] = over_seeds(SEVERITY, harshened, 1)
    return main | rate_sweep(shapes["small"], scale, _RATES) | frozen | controls


def _under_both_optimisers(configs: dict[str, RecourseConfig]) -> dict[str, RecourseConfig]:
    return configs | {f"{part}_sgd": replace(c, optimiser="sgd") for part, c in configs.items()}


_FURNITURE = replace(replace(SMALL, **TINY), dataset="furniture", network="linear", batch_size=16)
_FEW_MESHES: dict[str, Any] = {"train_objects": 40, "validation_objects": 8, "test_objects": 32}

STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[
        *(check(_FURNITURE, **_FEW_MESHES, class_cues=cues) for cues in (True, False)),
        check(PLANTED, learning_rate=0.1, test_objects=200, head_epochs=16, validated=True),
        check(PLANTED, optimiser="sgd", sgd_rate=0.1, head_epochs=16, **_ALL_FIGURES),
        replace(check(DIGITS, width=4, severity=2.0, epochs=1), experiment=SEVERITY),
    ],
    is_headline=lambda part, config: config.class_cues,
)
