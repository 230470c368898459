"""The model that an app holds: it takes photos, and returns advice."""

from collections.abc import Iterable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch import Tensor

from refold.messages import warn
from refold.recourse import trigger
from refold.recourse.photos.backbone import Cache
from refold.recourse.photos.evaluation import Evaluation, Method, assess_in_batches, evaluate
from refold.recourse.photos.images import Photo, PhotoStream, read_photo
from refold.recourse.photos.policy import UNKNOWN, Assessment, counted
from refold.recourse.photos.validated import ValidatedMethod
from refold.recourse.photos.validation import Validation
from refold.recourse.recoursenet.model import Advice
from refold.recourse.trigger import RetakeBudget
from refold.recourse.views import Name, Setting, as_number
from refold.tables.photos import TableSource, key_of, places, read_photo_table

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class PhotoModel:
    """A classifier of photos that also asks for retakes. `fit_photos` and `load` make one.

    A photo is a path, the bytes of an image file, a PIL image, or an array of pixels before any
    normalisation. A setting is one of `settings`, or None if it is unknown.
    """

    classes: tuple[Name, ...]
    """The labels, in the order of `Advice.probabilities`."""
    settings: tuple[Setting, ...]
    """The settings seen in training, sorted. Only these are asked for."""
    network: str
    """The name of the network."""
    size: int
    """The side, in pixels, of the images that the network sees."""
    validation: Validation | None
    """What `fit_photos` measured. It is None if `load` opened a model of the paper's method."""

    def __init__(self, method: Method, objects: Iterable[Name] = ()) -> None:
        self._method, self.validation = method, method.validation
        self.classes, self.settings = method.classes, method.settings
        self.network, self.size = method.network, method.size
        self._training_objects = set(map(key_of, objects))  # never saved

    def __repr__(self) -> str:
        counts = f"{len(self.classes)} classes, {len(self.settings)} settings"
        return f"<PhotoModel: {self.network} at {self.size} px, {counts}>"

    @property
    def cost(self) -> float:
        """No retake is asked for whose gain is below this. You may set it without fitting again."""
        return self._method.cost

    @cost.setter
    def cost(self, cost: float) -> None:
        self._method.cost = as_number(cost, "cost", 1)

    def advise(
        self, photo: Photo, setting: Setting | None = None, *, budget: RetakeBudget | None = None
    ) -> Advice:
        """Classify one photo, taken under `setting`, and say whether and how to retake it.

        A retake is advised when its gain reaches `cost`, and `budget` (a `RetakeBudget`), if given,
        allows it. Give that retake to `advise_after`, with the first photo.
        """
        return self.advise_after([photo], [setting], budget=budget)

    def advise_after(
        self,
        photos: Sequence[Photo],
        settings: Sequence[Setting | None] | None = None,
        *,
        budget: RetakeBudget | None = None,
    ) -> Advice:
        """Advise from all photos of one object so far, in the order in which they were taken.

        A photo that is blank, or unlike all training photos, is left out with a warning, unless
        there is no other.
        """
        trigger.require_budget(budget)
        stream, used = self._checked(photos, settings)
        assessed = self._assessed(stream, used, [list(range(len(stream)))])
        (reason,) = self._refusals(assessed)
        if budget is not None:
            budget.allows(0.0 if reason else float(assessed.gain))
            reason = reason or budget.reason
        return self._as_advice(assessed, [reason])[0]

    def advise_all(
        self,
        photos: Iterable[Photo],
        settings: Iterable[Setting | None] | None = None,
        *,
        share: float = 1.0,
        objects: Iterable[Name] | None = None,
    ) -> list[Advice]:
        """Advise on one photo of each of many objects. At most `share` of them get a retake.

        If `objects` names each photo's object, each object gets one advice from all its photos, in
        the order in which the objects first appear.
        """
        share, (stream, used) = as_number(share, "share", 1), self._checked(photos, settings)
        names = range(len(stream)) if objects is None else _as_list(objects, "objects", len(stream))
        groups: dict[str, list[int]] = {}
        for k, name in enumerate(names):
            groups.setdefault(key_of(name), []).append(k)
        assessed = self._assessed(stream, used, list(groups.values()))
        reasons = self._refusals(assessed)
        wanted = assessed.gain.where(torch.tensor([not reason for reason in reasons]), 0)
        both = zip(reasons, trigger.refusals(wanted, share), strict=True)
        return self._as_advice(assessed, [reason or over_share for reason, over_share in both])

    def evaluate(
        self,
        table: TableSource,
        *,
        hide_settings: bool = False,
        progress: bool | None = None,
        cache: Cache | None = None,
    ) -> Evaluation:
        """Measure accuracy as more photos are retaken, for this model and for simple baselines.

        `table` is as for `fit_photos`, and so are `progress` and `cache`. An object that has a
        copy of a training photo is left out, with a warning. With `hide_settings`, the model is not
        told a first photo's setting.
        """
        photos = read_photo_table(table)
        evaluation = evaluate(self._method, photos, hide_settings, progress, cache)
        if repeated := self._training_objects & set(map(key_of, evaluation.by_object.index)):
            warn(
                f"{len(repeated):,} of these objects have the names of training objects. If they "
                f"are the same objects, these results are too good."
            )
        return evaluation

    def plot_settings(self) -> "Figure":
        """Draw `validation.by_setting`: which settings are good, and for which classes. This
        needs Refold's optional `plot` dependencies."""
        from refold.recourse.photos.figures import settings_figure

        if self.validation is None or self.validation.by_setting is None:
            raise ValueError("this model holds no accuracy by setting; fit it with fit_photos")
        return settings_figure(self.validation.by_setting)

    def save(self, path: str | PathLike[str]) -> None:
        """Write the whole model, its network included, to one file that `load` opens."""
        self._method.save(path)

    def export_onnx(self, path: str | PathLike[str]) -> None:
        """Write the model as one ONNX graph that computes what `advise_after` does.

        This needs Refold's optional `onnx` dependencies.
        """
        from refold.recourse.photos.export import export_onnx

        if not isinstance(self._method, ValidatedMethod):
            raise ValueError("only a model of fit_photos, or --method validated, can be exported")
        export_onnx(self._method, path)

    def pixels(self, photo: Photo) -> np.ndarray:
        """Return a photo as the network and the ONNX graph take it, (3, size, size) of uint8."""
        return self._method.pixels(read_photo(photo, self.size)).numpy()

    def _checked(self, photos: Any, settings: Any) -> tuple[PhotoStream, Tensor]:
        if not isinstance(photos, PhotoStream):  # the command passes one, to place a fault by row
            listed = _as_list(photos, "photos")
            photos = PhotoStream(listed, lambda k: f"photos[{k}]: " if len(listed) > 1 else "")
        count = len(photos)
        settings = [None] * count if settings is None else _as_list(settings, "settings", count)
        if None in (numbers := places(settings, self.settings)):
            raise ValueError(
                f"the setting {settings[numbers.index(None)]!r} is not one of "
                f"{list(self.settings)!r:.300}; pass None if the setting is unknown or another"
            )
        return photos, torch.tensor(numbers)

    def _assessed(self, photos: PhotoStream, used: Tensor, groups: list[list[int]]) -> Assessment:
        """Return an assessment of each group of photos. Groups of one size share a batch."""
        encoded, _ = self._method.encode(photos)
        parts, order = [], []
        for size in set(map(len, groups)):
            numbers = [k for k, group in enumerate(groups) if len(group) == size]
            views = torch.tensor([groups[k] for k in numbers])
            parts.append(assess_in_batches(self._method, encoded[views], used[views]))
            order += numbers
            for k in views[counted(encoded[views, -1]) == 0].tolist():
                warn(f"{photos.place(k)}left out, as it is blank or unlike the training photos")
        rows = torch.tensor(order).argsort()
        return Assessment(*(torch.cat(column)[rows] for column in zip(*parts, strict=True)))

    def _refusals(self, assessed: Assessment) -> list[str]:
        def refusal(setting: int, gain: float) -> str:
            if self.validation is not None and not self.validation.retakes_help:
                return "Retakes did not help on held-out objects."
            if setting == UNKNOWN:
                return "Every setting has been used."
            if gain < self.cost or gain <= 0:
                return f"The gain does not pass the cost of a retake, {self.cost:g}."
            return ""

        return list(map(refusal, assessed.setting.tolist(), assessed.gain.tolist()))

    def _as_advice(self, assessed: Assessment, reasons: list[str]) -> list[Advice]:
        settings = (*self.settings, None)  # UNKNOWN, which is -1, picks the last
        return [
            Advice(self.classes[p.index(max(p))], max(p), not why, settings[k], gain, tuple(p), why)
            for p, k, gain, why in zip(*(x.tolist() for x in assessed), reasons, strict=True)
        ]


def _as_list(values: Any, argument: str, count: int | None = None) -> list[Any]:
    is_one_array = getattr(values, "ndim", 1) in (2, 3) and argument == "photos"
    if isinstance(values, str | bytes) or not isinstance(values, Iterable) or is_one_array:
        raise ValueError(f"{argument} must be a list, not one {type(values).__name__}")
    if not (listed := list(values)):
        raise ValueError(f"{argument} must not be empty")
    if count not in (None, len(listed)):
        raise ValueError(f"there are {count} photos, but {len(listed)} {argument}")
    return listed
