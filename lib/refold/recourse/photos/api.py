"""`fit_photos` and `load`."""

from os import PathLike
from typing import Any, get_args

import pandas as pd
import torch
from torch import Tensor

from refold.messages import warn
from refold.recourse import model_file
from refold.recourse.devices import chosen_device
from refold.recourse.photos.backbone import Backbone, Cache, Network
from refold.recourse.photos.copies import distinct_objects
from refold.recourse.photos.head import assign_folds, fit_head
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.learning import learn_policy
from refold.recourse.photos.model import PhotoModel
from refold.recourse.photos.paper import PaperMethod
from refold.recourse.photos.policy import Combine, Recommend, Rule, Trigger
from refold.recourse.photos.replay import Replay, over_objects, require_retakes
from refold.recourse.photos.validated import ValidatedMethod
from refold.recourse.photos.validation import Validation
from refold.recourse.recoursenet.classifier import seeded
from refold.recourse.views import Name, as_count, as_names, as_number, distinct_settings
from refold.tables.photos import TableSource, read_photo_table

DEFAULT_NETWORK = "resnet18.a1_in1k"
LEAST_SIZE, LARGEST_SIZE = 16, 2_048


def fit_photos(
    table: TableSource,
    *,
    network: Network = DEFAULT_NETWORK,
    seed: int = 0,
    cost: float = 0.02,
    size: int | None = None,
    pretrained: bool = True,
    preprocessing: dict[str, Any] | None = None,
    combine: Combine | None = None,
    recommend: Recommend | None = None,
    trigger: Trigger | None = None,
    device: str = "auto",
    progress: bool | None = None,
    cache: Cache | None = None,
) -> PhotoModel:
    """Fit a classifier of photos that asks for a retake when one is worth its cost.

    The network stays frozen, and sees each photo once. A linear classifier is trained on its
    features. The model learns which settings to ask for, and what a retake gains, by
    cross-validation that holds out whole objects. Print `model.validation` to read what it found.
    If retakes did not help there, this function warns, and the model never asks for one.

    Args:
        table: The path of a table, or a pandas or Polars frame, with the columns `file`, `object`,
            `label` and `setting`. Paths start from the table's folder, or for a frame from the
            working folder. A frame's `file` may also hold images, arrays or bytes. Each class needs
            at least two objects, and some objects need photos under more than one setting.
        network: The name of a timm network, a folder that timm saved, or a torch module that maps
            (photos, 3, size, size) to a row of features or logits for each. A module is copied.
            It must not have been trained on these objects, or cross-validation would be misled.
        seed: The seed of the cross-validation splits, and of a network that is not pretrained.
        cost: The least rise in accuracy that is worth a retake. 0.02 is two points.
        size: The side of the network's input, in pixels. The default is the network's own.
        pretrained: Whether to download the published weights of a network that is given by name.
        preprocessing: Entries that replace those of timm's data config, such as
            `{"mean": (0, 0, 0), "std": (1, 1, 1), "crop_pct": 1.0}`. The default is the network's
            own, or for a module that is not timm's, ImageNet's at 224 pixels.
        combine: How an object's photos give one prediction. "add", the default, adds their logits.
            "fuse" averages their probabilities, and "replace" keeps the most confident photo.
        recommend: How the retake's setting is chosen. "complement", the default, asks for a
            setting that helped in cross-validation, and whose logits tend to differ from those of
            the settings already used. "constant" asks for the unused setting that helped most
            overall. "learnt" asks for the one that is predicted to help most, given the likely
            class and the settings already used.
        trigger: Which photos are retaken first. "margin", the default, picks those whose two
            likeliest classes are closest. "confidence" picks the least confident. "value" picks
            those for which a regression predicts the largest rise in accuracy.
        device: Where the network runs: "auto", "cpu", "cuda" or "cuda:N".
        progress: Whether to show a progress bar. The default shows one in a terminal.
        cache: A dictionary in which to keep features, by network and by the photo's contents.
            Pass the same one again, and those photos skip the network.

    Raises:
        ValueError: For a bad argument, row or photo. The message names it.
    """
    rule = _rule(combine=combine, recommend=recommend, trigger=trigger)
    seed, cost = as_count(seed, "seed", 0), as_number(cost, "cost", 1)
    if size is not None and (size := as_count(size, "size", LEAST_SIZE)) > LARGEST_SIZE:
        raise ValueError(f"size must be at most {LARGEST_SIZE:,}, not {size:,}")
    device, photos = chosen_device(device), read_photo_table(table)
    names = {name: as_names(photos.columns[name], name) for name in ("label", "setting")}
    classes = tuple(sorted(set(names["label"]), key=lambda label: (isinstance(label, str), label)))
    known = distinct_settings(names["setting"])
    labels = torch.tensor(photos.numbered("label", classes))
    settings = torch.tensor(photos.numbered("setting", known))
    # Names show most faults before any photo is read, and the photos' contents show the rest.
    _require_enough(
        torch.tensor(photos.text.cells["object"].factorize()[0]), labels, settings, classes
    )
    with seeded(seed):
        backbone = Backbone.create(network, pretrained, size, preprocessing).to(device)
    features, prints = backbone.features(PhotoStream(photos.photos, photos.place, progress), cache)
    objects, trained_on = distinct_objects(photos, prints)
    _require_enough(objects, labels, settings, classes)

    folds = assign_folds(objects, labels, seed)
    fitted = fit_head(features, labels, folds)
    replay = Replay(fitted.held_out, labels, objects, settings, len(known))
    learnt = learn_policy(replay, folds, rule, seed)
    right = fitted.held_out.argmax(dim=1) == labels
    validation = Validation(
        n_objects=len(objects.unique()),
        n_folds=len(folds.unique()),
        head=fitted.kind,
        accuracy=over_objects(right, objects).as_share(),
        rises={rule: learnt.rise},
        at_random=learnt.at_random,
        rule=rule,
        by_setting=_by_setting(right, **names),
    )
    if not validation.retakes_help:
        warn(validation.conclusion)
    parts = backbone, fitted.head, learnt.policy, learnt.constants
    method = ValidatedMethod(classes, known, cost, *parts, validation, trained_on)
    return PhotoModel(method, set(photos.columns["object"]))


def load(
    path: str | PathLike[str], *, network: Network | None = None, device: str = "auto"
) -> PhotoModel:
    """Open a model that was saved from `fit_photos` or by the command `refold recourse fit`.

    The command may have used Refold's method or the paper's. The file holds the network's weights
    and no code, so nothing is downloaded or unpickled. If you fitted with a module of your own, or
    with a timm network whose architecture you changed, pass a `network` of the same architecture.

    Raises:
        ValueError: If the file is damaged or is no such model.
    """
    device = chosen_device(device)
    if model_file.format_of(path) == model_file.PHOTOS_FORMAT:
        return PhotoModel(ValidatedMethod.load(path, network, device))
    return PhotoModel(PaperMethod.load(path, device))


def _rule(**choices: Any) -> Rule:
    for (name, value), kind in zip(choices.items(), (Combine, Recommend, Trigger), strict=True):
        if value is not None and value not in get_args(kind):
            raise ValueError(f"{name} must be one of {get_args(kind)}, not {value!r}")
    return Rule(**{name: value for name, value in choices.items() if value is not None})


def _require_enough(
    objects: Tensor, labels: Tensor, settings: Tensor, classes: tuple[Name, ...]
) -> None:
    if len(classes) < 2:
        raise ValueError("the table needs at least two labels")
    for k, label in enumerate(classes):
        if len(objects[labels == k].unique()) < 2:
            raise ValueError(
                f"the label {label!r} has only one object, where those that share a photo count as "
                f"one. Objects are held out in turn, so photograph another, or leave that label out"
            )
    require_retakes(objects, settings)


def _by_setting(right: Tensor, label: list[Any], setting: list[Any]) -> pd.DataFrame:
    rows, columns = (
        [", ".join(map(str, name)) if isinstance(name, tuple) else name for name in names]
        for names in (setting, label)
    )
    table = pd.Series(right.numpy()).groupby([rows, columns]).mean().unstack()
    return table.loc[table.mean(axis=1).sort_values(ascending=False, kind="stable").index]
