"""A fitted classifier, recommender and trigger."""

import copy
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import torch
from torch import nn

from refold.recourse import model_file, trigger
from refold.recourse.classifier import score, seeded
from refold.recourse.recommender import Recommender
from refold.recourse.trigger import RetakeBudget
from refold.recourse.views import Setting, as_inputs, as_names, levels_of


@dataclass(frozen=True)
class Advice:
    """What to make of one view."""

    prediction: Any
    """The most probable class."""
    confidence: float
    """Its probability."""
    retake: bool
    """Whether to ask for another view."""
    setting: Setting
    """The setting for that view. It can be the one just used."""
    gain: float
    """The confidence expected of the retake, less `confidence`. Rank views by this."""
    probabilities: tuple[float, ...] = field(repr=False)
    """In the order of `RecourseNet.classes`."""


@dataclass(frozen=True, eq=False)
class RecourseNet:
    """Made by `refold.recourse.fit` or `RecourseNet.load`."""

    classifier: nn.Module = field(repr=False)
    """The trained copy of your classifier."""
    classes: tuple[Any, ...]
    """The label of each of its outputs."""
    settings: tuple[Setting, ...]
    """Those seen in training, sorted. Only these are recommended."""
    counterfactuals: np.ndarray = field(repr=False)
    """The mean probability of the true class over the training views, by class and setting. A
    pair that was never seen has its setting's mean."""
    delta: float
    """Objects with no view above `1 - delta` were taught their class's best setting."""
    replaced: tuple[int, ...] = field(repr=False)
    """The training views that gave their weight to a better sibling."""
    view_shape: tuple[int, ...]
    """The shape of one view."""
    _recommender: Recommender = field(repr=False)
    notes: dict[str, Any] = field(default_factory=dict, repr=False)
    """Any JSON values of yours, saved with the model."""

    def advise(self, view: Any, setting: Setting, *, budget: RetakeBudget | None = None) -> Advice:
        """Classify one view, taken under `setting`, and say whether and how to retake it.

        A retake is advised when its gain is positive and `budget`, if given, allows it.
        """
        if budget is not None and not isinstance(budget, RetakeBudget):
            raise ValueError(f"budget must be a RetakeBudget, not {budget!r}")
        (advice,) = self.advise_all([view], [setting])
        return advice if budget is None else replace(advice, retake=budget.allows(advice.gain))

    def advise_all(self, views: Any, settings: Any, *, share: float = 1.0) -> list[Advice]:
        """Advice for each of many views. At most `share` of them are to be retaken: those of the
        highest positive gain."""
        inputs = as_inputs(views, self.view_shape)
        levels = levels_of(as_names(settings, "settings", len(inputs)), self.settings)
        scores = score(self.classifier, inputs)
        recommended = self._recommender.recommend(scores.features, levels)
        table = torch.from_numpy(self.counterfactuals)
        gains = trigger.gains(table, scores.log_probabilities, recommended)
        columns = scores.log_probabilities.exp(), trigger.highest(gains, share), recommended, gains
        return [
            Advice(self.classes[p.index(max(p))], max(p), retake, self.settings[k], gain, tuple(p))
            for p, retake, k, gain in zip(*(column.tolist() for column in columns), strict=True)
        ]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the weights of all three modules to one safetensors file."""
        names = ("classes", "settings", "delta", "replaced", "view_shape", "notes")
        groups = {
            "classifier": self.classifier.state_dict(),
            "recommender": self._recommender.state_dict(),
            "trigger": {"counterfactuals": torch.from_numpy(self.counterfactuals)},
        }
        model_file.write(path, {name: getattr(self, name) for name in names}, groups)

    @classmethod
    def load(cls, path: str | PathLike[str], classifier: nn.Module) -> "RecourseNet":
        """Read a file that `save` wrote. It holds no code, so pass a `classifier` of the same
        architecture, on the device that you want; a copy of it takes the stored weights."""
        header, groups = model_file.read(path)
        classifier = copy.deepcopy(classifier).eval()
        try:
            classifier.load_state_dict(groups["classifier"])
        except RuntimeError as error:
            raise ValueError(f"{path} holds another classifier's weights: {error}") from None
        try:
            settings = tuple(as_names(header["settings"], "settings"))
            with seeded(0):
                features = groups["recommender"]["standardise.mean"][None]
                recommender = Recommender(features, levels_of(settings, settings))
            recommender.load_state_dict(groups["recommender"])
            return cls(
                classifier,
                tuple(as_names(header["classes"], "classes")),
                settings,
                groups["trigger"]["counterfactuals"].numpy(),
                header["delta"],
                tuple(header["replaced"]),
                tuple(header["view_shape"]),
                recommender,
                header["notes"],
            )
        except (KeyError, TypeError, RuntimeError) as error:
            raise ValueError(f"{path} is not a whole RecourseNet file: {error}") from None
