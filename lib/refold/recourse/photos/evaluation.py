"""Accuracy against the share of photos retaken, for a model and for simpler ways to retake."""

import json
from dataclasses import astuple, dataclass
from typing import NamedTuple

import pandas as pd
import torch
from torch import Tensor

from refold.messages import warn
from refold.recourse.photos import copies
from refold.recourse.photos.backbone import Cache
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.paper import PaperMethod
from refold.recourse.photos.policy import (
    UNKNOWN,
    Assessment,
    best_allowed,
    doubt_of,
    unused,
    urgency_of,
)
from refold.recourse.photos.replay import (
    MISSING,
    Estimate,
    Replay,
    most_urgent,
    over_objects,
    require_retakes,
    under,
)
from refold.recourse.photos.validated import ValidatedMethod
from refold.tables.photos import PhotoTable

Method = ValidatedMethod | PaperMethod

FORMAT, VERSION = "refold.recourse.evaluation", 1
SHARES = (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0)
METHOD_NAMES = {
    "model": "this model",
    "none": "no retake",
    "constant_add": "constant setting, added",
    "random_add": "random setting, added",
    "constant_fuse": "constant setting, fused",
    "random_fuse": "random setting, fused",
    "constant_replace": "constant setting, replacing",
    "random_replace": "random setting, replacing",
    "oracle": "oracle",
}
_PRINTED_SHARES, _COMPARED_SHARE = (0.1, 0.3, 1.0), 0.3
_ASSESSED_AT_ONCE = 1_024  # objects, each of which takes a row as long as the settings


@dataclass(frozen=True, repr=False, eq=False)
class Evaluation:
    """Accuracy against the share of photos retaken. Print it to read it.

    At each share the model retakes the photos of highest gain, even if the gain is below the
    model's `cost`. A baseline asks for the best unused setting ("constant") or a random one. It
    then sums the two photos' logits ("add"), averages their probabilities ("fuse"), or always keeps
    only the new photo ("replace", which differs from the option of `fit_photos` with that name).
    The "add" baselines retake the photos whose two likeliest classes are closest, and the others
    retake the least confident. The oracle knows the labels, and retakes the photos whose prediction
    some retake would correct. Intervals are 95% t intervals that treat objects, not photos, as
    independent.
    """

    n_photos: int
    """The number of photos, each of which was tried as the first photo of its object."""
    n_objects: int
    """The number of objects. Objects that have a photo in common count as one."""
    curves: pd.DataFrame
    """A table of the `accuracy` of each `method` at each `share`, with its interval from `low` to
    `high`. `lead` is the model's accuracy minus that method's on the same photos, and its interval
    is from `lead_low` to `lead_high`."""
    gains: pd.DataFrame
    """A table that compares predicted and real gains. Each row gives the number of photos
    `retaken`, their mean predicted `gain`, and their real `change` in accuracy, with its interval
    from `low` to `high`. `chosen_by` is "share" if a fixed share of the photos was retaken, and
    "advised" if those whose gain reaches the model's `cost` were."""
    by_object: pd.DataFrame
    """Each object's accuracy, with a column for each method and share. The columns named "promised"
    hold the accuracy that the model's gains predicted."""
    substituted: float
    """The share of photos for which the model asked for a setting under which the table has no
    photo of that object. The model then chose among the settings that the object has."""

    def to_json(self) -> str:
        """Return every field but `by_object` as JSON, unrounded."""
        counts = {"n_photos": self.n_photos, "n_objects": self.n_objects}
        frames = {name: getattr(self, name).to_dict("records") for name in ("curves", "gains")}
        head = {"format": FORMAT, "version": VERSION}
        return json.dumps(head | counts | {"substituted": self.substituted} | frames, indent=1)

    def __repr__(self) -> str:
        cells: dict[str, dict[str, str]] = {}
        for row in self.curves[self.curves["share"].isin(_PRINTED_SHARES)].itertuples():
            columns = cells.setdefault(METHOD_NAMES[row.method], {})
            columns[f"{row.share:.0%}"] = f"{100 * row.accuracy:.1f}"
            if row.share == _COMPARED_SHARE:
                lead = Estimate(row.lead, row.lead_low, row.lead_high)
                shown = f"{Estimate(row.accuracy, row.low, row.high):.1f}"
                columns |= {f"{row.share:.0%}": shown, "model's lead there": f"{lead:+.1f}"}
        lines = [
            f"Accuracy (%) by the share retaken: {self.n_photos:,} photos, {self.n_objects:,} "
            f"objects, 95% intervals",
            pd.DataFrame(cells).T.to_string(),
            f"\nPhotos whose object lacks the setting asked for: {self.substituted:.0%}",
        ]
        advised = self.gains[self.gains["chosen_by"] == "advised"]
        lines.append(f"Retakes asked for at the model's cost: {int(advised['retaken'].sum()):,}")
        for row in advised.itertuples():
            lines.append(f"  gain promised on those, in points: {100 * row.gain:+.1f}")
            lines.append(f"  real change: {Estimate(row.change, row.low, row.high):+.1f}")
        return "\n".join(lines)


class Retakes(NamedTuple):
    """What one way of retaking would do with each photo."""

    urgency: Tensor  # the highest is retaken first; minus infinity where there is no retake
    change: Tensor  # 1 if the retake corrects the prediction, and -1 if it breaks it


def evaluate(
    method: Method,
    table: PhotoTable,
    hide_settings: bool,
    progress: bool | None,
    cache: Cache | None,
) -> Evaluation:
    """Evaluate a model by trying each photo first, with its object's other photos as retakes."""
    labels = torch.tensor(table.numbered("label", method.classes))
    settings = torch.tensor(table.numbered("setting", method.settings))
    encoded, prints = method.encode(PhotoStream(table.photos, table.place, progress), cache)
    objects, _ = copies.distinct_objects(table, prints)
    new = _of_new_objects(method, prints, objects)
    encoded, labels, objects, settings = (x[new] for x in (encoded, labels, objects, settings))
    require_retakes(objects, settings)
    told = torch.full_like(settings, UNKNOWN) if hide_settings else settings
    first = assess_in_batches(method, encoded[:, None], told[:, None])

    # The least confident photos come first, and so win any tie in urgency.
    order = doubt_of(first.probabilities).argsort(descending=True, stable=True)
    replay = Replay(
        encoded[:, : len(method.classes)], labels, objects, settings, len(method.settings)
    )
    batches = [
        _baselines(method, replay, photos)
        | {"model": _model(method, replay, photos, encoded, told)}
        for photos in order.split(_ASSESSED_AT_ONCE)
    ]
    ways = {
        name: Retakes(*map(torch.cat, zip(*(batch[name] for batch in batches), strict=True)))
        for name in ("model", *batches[0])
    }
    right, objects = replay.is_right(order[:, None]), objects[order]
    after = {
        (name, share): right + way.change * most_urgent(way.urgency, share)
        for name, way in ways.items()
        for share in SHARES
    }
    gain = ways["model"].urgency.nan_to_num(neginf=0)
    promised = {
        ("promised", share): right + gain * most_urgent(ways["model"].urgency, share)
        for share in SHARES
    }
    names = table.text.cells["object"][new.numpy()]
    return Evaluation(
        n_photos=len(order),
        n_objects=len(objects.unique()),
        curves=_curves(after, objects),
        gains=_gains(ways["model"], objects, method.cost),
        by_object=_by_object(after | promised, names.iloc[order.numpy()]),
        substituted=float(replay.lacks(first.setting).double().mean()),
    )


def assess_in_batches(method: Method, encoded: Tensor, used: Tensor) -> Assessment:
    batches = zip(encoded.split(_ASSESSED_AT_ONCE), used.split(_ASSESSED_AT_ONCE), strict=True)
    return Assessment(*map(torch.cat, zip(*(method.assess(*b) for b in batches), strict=True)))


def _of_new_objects(method: Method, prints: Tensor, objects: Tensor) -> Tensor:
    """Return for each photo whether its object is new, and no copy of a training object."""
    if method.trained_on is None:
        warn("This model's file does not know its training photos. Make sure that these are new.")
        return torch.ones(len(objects), dtype=torch.bool)
    seen = method.trained_on.copied_objects(prints, objects)
    count = len(objects.unique())
    found = f"{len(seen):,} of these {count:,} objects have a photo that the model was trained on"
    if len(seen) and count - len(seen) < 2:
        raise ValueError(f"{found}; evaluate it on objects that were kept back")
    if len(seen):
        warn(f"{found}, and are left out.")
    return ~torch.isin(objects, seen)


def _model(
    method: Method, replay: Replay, photos: Tensor, encoded: Tensor, told: Tensor
) -> Retakes:
    """Replay the model's retakes, among the settings that each object has. Urgency is gain."""
    retakes = replay.retakes_of(photos)
    asked = method.assess(encoded[photos, None], told[photos, None], retakes != MISSING)
    retake = under(retakes, asked.setting, MISSING)
    both = torch.column_stack((photos, retake))
    final = method.assess(encoded[both], replay.settings[both]).probabilities.argmax(dim=1)
    change = (final == replay.labels[photos]).float() - replay.is_right(photos[:, None])
    possible = retake != MISSING
    return Retakes(asked.gain.where(possible, -torch.inf), change * possible)


def _baselines(method: Method, replay: Replay, photos: Tensor) -> dict[str, Retakes]:
    """Replay each baseline. Random settings are averaged exactly, and the oracle knows labels."""
    retakes = replay.retakes_of(photos)
    possible = (retakes != MISSING) & unused(replay.settings[photos, None], replay.n_settings)
    belief, nothing = replay.belief(photos[:, None]), torch.zeros(len(photos))
    ways, best = {"none": Retakes(nothing, nothing)}, nothing
    for combine in sorted(method.constants):
        urgency = urgency_of(belief, "margin" if combine == "add" else "confidence")
        urgency = urgency.where(possible.any(dim=1), -torch.inf)
        as_in_paper = "last" if combine == "replace" else combine
        changes = replay.changes(photos[:, None], retakes, as_in_paper) * possible
        constant = best_allowed(method.constants[combine], possible)
        ways[f"constant_{combine}"] = Retakes(urgency, under(changes, constant, 0))
        mean = changes.sum(dim=1) / possible.sum(dim=1).clamp(min=1)
        ways[f"random_{combine}"] = Retakes(urgency, mean)
        best = best.maximum(changes.amax(dim=1))
    return ways | {"oracle": Retakes(best, best)}


def _curves(after: dict[tuple[str, float], Tensor], objects: Tensor) -> pd.DataFrame:
    rows = [
        (
            name,
            share,
            *astuple(over_objects(right, objects).as_share()),
            *astuple(over_objects(after["model", share] - right, objects)),
        )
        for (name, share), right in after.items()
    ]
    columns = ["method", "share", "accuracy", "low", "high", "lead", "lead_low", "lead_high"]
    return pd.DataFrame(rows, columns=columns)


def _gains(model: Retakes, objects: Tensor, cost: float) -> pd.DataFrame:
    gain = model.urgency
    groups = [("share", share, most_urgent(gain, share) & gain.isfinite()) for share in SHARES]
    advised = (gain >= cost) & (gain > 0)
    groups.append(("advised", float(advised.double().mean()), advised))
    rows = [
        (
            photos,
            share,
            int(retaken.sum()),
            float(gain[retaken].mean()),
            *astuple(over_objects(model.change[retaken], objects[retaken])),
        )
        for photos, share, retaken in groups
        if retaken.any()
    ]
    columns = ["chosen_by", "share", "retaken", "gain", "change", "low", "high"]
    return pd.DataFrame(rows, columns=columns)


def _by_object(after: dict[tuple[str, float], Tensor], objects: pd.Series) -> pd.DataFrame:
    right = pd.DataFrame({key: values.numpy() for key, values in after.items()}, index=objects)
    return right.rename_axis(columns=["method", "share"]).groupby(level="object").mean()
