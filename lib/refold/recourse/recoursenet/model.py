"""A fitted classifier, recommender and trigger."""

import copy
import operator
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from refold.recourse import model_file, trigger
from refold.recourse.recoursenet.classifier import device_of, score, seeded
from refold.recourse.recoursenet.recommender import Recommender
from refold.recourse.trigger import RetakeBudget
from refold.recourse.views import Name, Setting, as_inputs, as_names, levels_of, stored_names

_LARGEST_BATCH, _VALUES_IN_A_BATCH = 256, 64 * 3 * 224**2  # large views are scored fewer at a time


@dataclass(frozen=True)
class Advice:
    """A prediction for one view, and whether and how to retake it."""

    prediction: Name
    """The most probable class."""
    confidence: float
    """The probability of that class."""
    retake: bool
    """Whether to ask for another view."""
    setting: Setting | None
    """The setting under which to take that view. With the paper's method, it can be the one just
    used. With `fit_photos` it is always a new one, and None once all have been used."""
    gain: float
    """What a retake is expected to add. Rank views by this. With `fit_photos` it is the rise in
    accuracy. With the paper's method it is a rise in confidence, and is not calibrated."""
    probabilities: tuple[float, ...] = field(repr=False)
    """The probability of each class, in the order of the model's `classes`."""
    reason: str = field(default="", compare=False)
    """A sentence that says why no retake is asked for. It is empty if one is."""


@dataclass(frozen=True, eq=False)
class RecourseNet:
    """The paper's classifier, recommender and trigger, as `fit` or `RecourseNet.load` made them."""

    classifier: nn.Module = field(repr=False)
    """The trained copy of your classifier."""
    classes: tuple[Name, ...]
    """The label of each of the classifier's outputs."""
    settings: tuple[Setting, ...]
    """The `all_settings` that were given to `fit`, or by default the settings seen in training,
    sorted. Only these are recommended."""
    counterfactuals: np.ndarray = field(repr=False)
    """The mean probability of the true class over the training views, by class and setting. A
    pair of class and setting that was never seen has that setting's mean over all classes."""
    delta: float
    """The `delta` of `fit`, as you gave it or as it was chosen from the training losses."""
    replaced: tuple[int, ...] = field(repr=False)
    """The indices of the training views that were replaced by a better view of the same object."""
    view_shape: tuple[int, ...]
    """The shape of one view."""
    _recommender: Recommender = field(repr=False)
    notes: dict[str, Any] = field(default_factory=dict, repr=False)
    """You may put any JSON values here, and they are saved with the model."""

    def advise(
        self, view: ArrayLike | Tensor, setting: Setting, *, budget: RetakeBudget | None = None
    ) -> Advice:
        """Classify one view, taken under `setting`, and say whether and how to retake it.

        A retake is advised when its gain is positive and `budget` (a `RetakeBudget`), if given,
        allows it.
        """
        trigger.require_budget(budget)
        (advice,) = self.advise_all([view], [setting])
        if budget is None:
            return advice
        return replace(advice, retake=budget.allows(advice.gain), reason=budget.reason)

    def advise_all(
        self,
        views: ArrayLike | Tensor | Sequence[ArrayLike | Tensor],
        settings: Sequence[Setting] | ArrayLike,
        *,
        share: float = 1.0,
    ) -> list[Advice]:
        """Advise on each of many views.

        The views of the highest positive gain are to be retaken, up to `share` of all.
        """
        inputs = as_inputs(views, self.view_shape)
        levels = levels_of(as_names(settings, "settings", len(inputs)), self.settings)
        batch_size = min(max(_VALUES_IN_A_BATCH // inputs[0].numel(), 1), _LARGEST_BATCH)
        scores = score(self.classifier, inputs, batch_size)
        recommended = self._recommender.recommend(scores.features, levels)
        table = torch.from_numpy(self.counterfactuals)
        gains = trigger.gains(table, scores.log_probabilities, recommended)
        columns = (
            values.tolist() for values in (scores.log_probabilities.exp(), recommended, gains)
        )
        return [
            Advice(
                self.classes[p.index(max(p))],
                max(p),
                not why,
                self.settings[k],
                gain,
                tuple(p),
                why,
            )
            for p, k, gain, why in zip(*columns, trigger.refusals(gains, share), strict=True)
        ]

    def save(self, path: str | PathLike[str]) -> None:
        """Write the classifier, the recommender and the trigger to one safetensors file."""
        names = ("classes", "settings", "delta", "replaced", "view_shape", "notes")
        groups = {
            "classifier": self.classifier.state_dict(),
            "recommender": self._recommender.state_dict(),
            "trigger": {"counterfactuals": torch.from_numpy(self.counterfactuals)},
        }
        model_file.write(path, {name: getattr(self, name) for name in names}, groups)

    @classmethod
    def load(cls, path: str | PathLike[str], classifier: nn.Module) -> "RecourseNet":
        """Read a file that `save` wrote.

        The file holds no code, so pass a `classifier` of the same architecture, on the device
        that you want. A copy of it takes the stored weights. If the command `refold recourse fit`
        wrote the file, pass the timm network that the command used. Or open that file with
        `refold.recourse.load`, which needs no classifier.

        Raises:
            ValueError: If the file is damaged, is no model, or is that of another classifier.
        """
        if model_file.format_of(path) == model_file.PHOTOS_FORMAT:
            raise ValueError(f"{path} is a model of fit_photos; open it with refold.recourse.load")
        header, groups = model_file.read(path)
        if _is_normalised(groups["classifier"]) and not _is_normalised(classifier.state_dict()):
            classifier = Normalised(classifier)
        classifier = copy.deepcopy(classifier).eval()
        try:
            classifier.load_state_dict(groups["classifier"])
        except RuntimeError as error:
            raise ValueError(f"{path} holds another classifier's weights: {error}") from None
        with model_file.parsing(path):
            classes, settings = stored_names(header["classes"]), stored_names(header["settings"])
            with seeded(0):
                features = groups["recommender"]["standardise.mean"][None]
                recommender = Recommender(features, levels_of(settings, settings))
            recommender.load_state_dict(groups["recommender"])
            table = groups["trigger"]["counterfactuals"].numpy()
            # A file from before checksums shows its damage only by what it holds.
            if table.shape != (len(classes), len(settings)) or not 0 < table.max() <= 1:
                raise ValueError("its counterfactual table is not one of probabilities")
            if not all(weights.isfinite().all() for weights in groups["recommender"].values()):
                raise ValueError("its recommender has a weight that is not finite")
            return cls(
                classifier,
                classes,
                settings,
                table,
                float(header["delta"]),
                tuple(header["replaced"]),
                tuple(map(operator.index, header["view_shape"])),
                recommender,
                dict(header["notes"]),
            )


class Normalised(nn.Module):
    """A timm network behind the scaling that it was designed for. It takes pixels from 0 to 1."""

    mean: Tensor
    spread: Tensor

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network
        config = getattr(network, "pretrained_cfg", {"mean": (0.0,) * 3, "std": (1.0,) * 3})
        for name, key in (("mean", "mean"), ("spread", "std")):
            values = torch.tensor(config[key], device=device_of(network))
            self.register_buffer(name, values[:, None, None])

    def forward(self, images: Tensor) -> Tensor:
        return self.network((images - self.mean) / self.spread)


def _is_normalised(weight_names: Collection[str]) -> bool:
    return {name.partition(".")[0] for name in weight_names} == {"mean", "spread", "network"}
