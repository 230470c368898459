"""This module holds the parts that `fit_photos` fits, and saves and loads them as one file."""

from dataclasses import asdict, dataclass
from os import PathLike
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from refold.recourse import model_file
from refold.recourse.photos import validation
from refold.recourse.photos.backbone import (
    Backbone,
    Cache,
    Network,
    create_network,
    feature_network,
)
from refold.recourse.photos.copies import KnownPhotos
from refold.recourse.photos.head import Head
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.policy import Assessment, Calibration, Policy, Rule, Values
from refold.recourse.photos.validation import Validation
from refold.recourse.recoursenet.classifier import seeded
from refold.recourse.views import Name, Setting, stored_names


@dataclass(eq=False)
class ValidatedMethod:
    """A model of `fit_photos` has three parts, which a photo passes through in turn.

    The frozen `backbone` turns the photo into features, the `head` turns those into calibrated
    logits, and the `policy` decides from the logits whether and how to retake it.
    """

    classes: tuple[Name, ...]
    settings: tuple[Setting, ...]
    cost: float
    backbone: Backbone
    head: Head
    policy: Policy
    constants: dict[str, Tensor]
    """The baselines of `evaluate` choose their constant setting by these scores. Each way of
    combining photos has one score for each setting."""
    validation: Validation
    trained_on: KnownPhotos | None
    """These are the fingerprints of the training photos. A file of version 1 has none."""

    def __post_init__(self) -> None:
        self.network, self.size = self.backbone.name, self.backbone.size

    def pixels(self, image: Image.Image) -> Tensor:
        """Resize and crop an image for the network, and return it as (3, size, size) of uint8."""
        return self.backbone.pixels(image)

    def encode(self, photos: PhotoStream, cache: Cache | None = None) -> tuple[Tensor, Tensor]:
        """Run the network and the head on the photos, and return two tensors with a row for each.

        The first holds the photo's logits, followed by 1 if the photo is usable and 0 if it is
        blank or unlike the training photos. The second holds its fingerprint.
        """
        features, prints = self.backbone.features(photos, cache)
        return self.head.encode(features, ~prints.any(dim=1)), prints

    def assess(self, encoded: Tensor, used: Tensor, available: Tensor | None = None) -> Assessment:
        """Return each object's class probabilities, the setting to ask for, and the gain.

        `encoded` holds the rows that `encode` gave for each object's photos so far, and `used`
        holds their settings. If `available` is given, only the settings that it marks are chosen.
        """
        return self.policy.assess(encoded, used, available)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole model, with the network's weights but not its code, to one file."""
        header = {
            "classes": self.classes,
            "settings": self.settings,
            "cost": self.cost,
            "network": self.network,
            "is_standard": self.backbone.is_standard(),
            "preprocessing": self.backbone.preprocessing,
            "rule": asdict(self.policy.rule),
            "validation": validation.to_header(self.validation),
            "trained_on": self.trained_on and self.trained_on.as_text(),
        }
        groups = {
            "backbone": self.backbone.network.state_dict(),
            "head": vars(self.head),
            "values": vars(self.policy.values),
            "calibration": vars(self.policy.calibration),
            "constants": self.constants,
        }
        model_file.write(path, header, groups, model_file.PHOTOS_FORMAT)

    @classmethod
    def load(
        cls, path: str | PathLike[str], network: Network | None, device: str
    ) -> "ValidatedMethod":
        """Read a file that `save` wrote, in this or any earlier version of the format.

        The weights go into a copy of `network`. If that is None, timm builds the network from the
        name in the file.
        """
        header, groups = model_file.read(path)
        with model_file.parsing(path):
            if "rule" not in header:
                _migrate_version_1(header, groups)
            name, preprocessing = header["network"], header["preprocessing"]
            size, is_standard = preprocessing["input_size"][-1], header["is_standard"]
        if network is None and not is_standard:
            raise ValueError(
                f"{path} holds the weights of a network of your own, but not its code; open it "
                f"in Python with refold.recourse.load(path, network=...)"
            )
        with seeded(0):
            if network is None:
                module = create_network(name, False, 0, size)
            else:
                module = feature_network(network, False, size)
        try:
            module.load_state_dict(groups["backbone"])
        except RuntimeError as error:
            raise ValueError(f"{path} holds another network's weights: {error}") from None
        with model_file.parsing(path):
            values, calibration = Values(**groups["values"]), Calibration(**groups["calibration"])
            return cls(
                stored_names(header["classes"]),
                stored_names(header["settings"]),
                float(header["cost"]),
                Backbone(name, module, preprocessing).to(device),
                Head(**groups["head"]),
                Policy(Rule(**header["rule"]), values, calibration),
                groups["constants"],
                validation.from_header(header["validation"]),
                KnownPhotos.from_text(header["trained_on"]),
            )


def _migrate_version_1(header: dict[str, Any], groups: model_file.Groups) -> None:
    """Add, in place, what a file of version 1 lacks, so that its model advises as it did.

    That version stored no fingerprints, and never left out a photo for being unlike the training
    photos. Its rule "replace" always kept the last photo, which is now the rule "last".
    """
    rule = header["validation"]["rule"]
    combine = "last" if rule["combine"] == "replace" else rule["combine"]
    header |= {"rule": rule | {"combine": combine}, "is_standard": True, "trained_on": None}
    groups["values"]["complements"] = torch.zeros_like(groups["values"]["by_used_setting"])
    directions = torch.zeros_like(groups["head"]["weights"])
    groups["head"] |= {"directions": directions, "least_similarity": torch.tensor(-1.0)}
