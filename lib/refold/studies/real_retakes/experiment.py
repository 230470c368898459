"""Test every object once, with `fit_photos`, its baselines and RecourseNet on one backbone."""

import hashlib
import warnings
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from filelock import FileLock
from torch import Tensor

from refold import recourse
from refold.datasets import sources
from refold.datasets.recourse import multiview
from refold.datasets.recourse.leaves import leaves
from refold.files import UserError, replacing
from refold.recourse.devices import device_model
from refold.recourse.photos.backbone import Backbone, Cache
from refold.recourse.photos.images import PhotoStream
from refold.recourse.photos.replay import most_urgent
from refold.recourse.recoursenet.classifier import seeded
from refold.studies.real_retakes.config import SHARE, SHARES, RetakesConfig
from refold.studies.shared.resnet import pretrained
from refold.trials.trial import Context, Metrics, rounded

_PROBED = 16  # photos

_pretrained = lru_cache(1)(pretrained)  # trials share it, and a backbone takes a copy


def run(config: RetakesConfig, seed: int, context: Context) -> Metrics:
    if config.dataset == "leaves":
        photos = leaves(config.n_leaves)
    else:
        photos = real_photos(config.dataset, context.data_dir)
    photos = _with_some_settings(photos, config.n_settings, seed)
    with seeded(seed):
        network = _pretrained(config.network) if config.pretrained else config.network
        backbone = Backbone.create(network, False, config.image_size).to(context.device)
    # `refold verify` repeats only these few features, which cover the reader and the network.
    probed, _ = backbone.features(_stream(photos.iloc[:: len(photos) // _PROBED]))
    probe = {"feature_norms": rounded(probed.norm(dim=1))}
    if context.prefix_only:
        return probe

    features, cache = _features(backbone, photos, config, context)
    folds, tested, validations = _folds(photos, config.folds, seed), [], []
    for fold in range(config.folds):
        train, test = photos[folds != fold], photos[folds == fold]
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Retakes did not help")  # it is recorded below
            model = recourse.fit_photos(
                train,
                network=backbone.network,
                size=config.image_size,
                seed=seed,
                device=context.device,
                progress=False,
                cache=cache,
            )
        found = model.evaluate(test, progress=False, cache=cache).by_object
        if config.n_settings is None and seed < config.recoursenet_seeds:
            found = found.join(_recoursenet(features, train, test, config, seed, context))
        tested.append(found)
        validations.append(model.validation)

    by_object = pd.concat(tested).reindex(sorted(photos["object"].unique()))
    if by_object.isna().any(axis=None):
        raise UserError(f"some objects of {config.dataset} share a photo, and were not tested")
    methods = {
        method: {
            "curve": rounded(by_object[method].mean(), 4),
            "before": rounded(by_object[method, 0.0], 4),
            "after": rounded(by_object[method, SHARE], 4),
        }
        for method in by_object.columns.unique(0)
    }
    helps = [int(validation.retakes_help) for validation in validations if validation]
    return probe | {"methods": methods, "retakes_help": helps}


@lru_cache(1)
def real_photos(dataset: str, data_dir: Path | None) -> pd.DataFrame:
    read = {"kth_tips2": multiview.kth_tips2, "eth80": multiview.eth80}[dataset]
    return read(sources.locate((dataset,), data_dir)[dataset])


def _with_some_settings(photos: pd.DataFrame, count: int | None, seed: int) -> pd.DataFrame:
    kept = photos["setting"].drop_duplicates().sample(frac=1, random_state=seed)[:count]
    return photos[photos["setting"].isin(kept)].reset_index(drop=True)


def _folds(photos: pd.DataFrame, n_folds: int, seed: int) -> pd.Series:
    """Return each photo's cross-validation fold. A class's objects are spread evenly over them."""
    objects = photos.drop_duplicates("object").sample(frac=1, random_state=seed)
    in_turn = objects.sort_values("label", kind="stable")["object"]
    return photos["object"].map({name: k % n_folds for k, name in enumerate(in_turn)})


def _stream(photos: pd.DataFrame, progress: bool = False) -> PhotoStream:
    return PhotoStream(photos["file"].tolist(), lambda k: f"{photos['name'].iloc[k]}: ", progress)


def _features(
    backbone: Backbone, photos: pd.DataFrame, config: RetakesConfig, context: Context
) -> tuple[Tensor, Cache]:
    """Return the photos' features, and a `cache` for `fit_photos` that trials share on disk.

    Each device has its own file, whose keys depend on the network's weights and on the photos.
    """
    cache: Cache = {}
    stream = _stream(photos, context.show_progress)
    if context.cache_dir is None or not config.pretrained:
        return backbone.features(stream, cache)[0], cache
    key = config.dataset, config.network, config.image_size, device_model(context.device)
    name = hashlib.sha256(repr(key).encode())
    path = context.cache_dir / f"photo-cache-{name.hexdigest()[:16]}.npz"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_suffix(".lock")):  # other trials wait for the first
        if path.exists():
            with np.load(path, allow_pickle=False) as stored:
                cache.update(zip(stored["keys"].tolist(), stored["rows"], strict=True))
        n_known = len(cache)
        features, _ = backbone.features(stream, cache)
        if len(cache) > n_known:
            with replacing(path) as partial, partial.open("wb") as file:
                np.savez(file, keys=list(cache), rows=list(cache.values()))
    return features, cache


def _recoursenet(
    features: Tensor,
    train: pd.DataFrame,
    test: pd.DataFrame,
    config: RetakesConfig,
    seed: int,
    context: Context,
) -> pd.DataFrame:
    """Train RecourseNet on the frozen features, and return its accuracy on each test object."""
    seen, unseen = (features[part.index.tolist()] for part in (train, test))
    centre = seen.mean(dim=0)
    scale = (seen - centre).std()
    with seeded(seed):
        classifier = torch.nn.Linear(features.shape[1], train["label"].nunique())
    fit = partial(
        recourse.fit,
        views=(seen - centre) / scale,
        objects=train["object"],
        labels=train["label"],
        settings=train["setting"],
        seed=seed,
        device=context.device,
    )
    automatic = fit(
        classifier, epochs=config.epochs, rounds=config.epochs, learning_rate=config.learning_rate
    )
    # Delta changes only the recommender, so the trained classifier serves both.
    by_class = fit(automatic.classifier, method="full", epochs=0, delta=0)
    accuracies = {
        method: _replaced(model.advise_all((unseen - centre) / scale, test["setting"]), test)
        for method, model in {"recoursenet": automatic, "recoursenet_delta_0": by_class}.items()
    }
    return pd.concat(accuracies, axis=1)


def _replaced(advice: list[recourse.Advice], test: pd.DataFrame) -> pd.DataFrame:
    """Return each object's accuracy at each share of retakes, when the advice is followed.

    As in the paper, photos are retaken in order of gain, and the new answer replaces the old.
    """
    right = test["label"].to_numpy() == [one.prediction for one in advice]
    right_under = dict(zip(zip(test["object"], test["setting"], strict=True), right, strict=True))
    asked = zip(test["object"], (one.setting for one in advice), strict=True)
    after = np.array([right_under[cell] for cell in asked])
    gains = torch.tensor([one.gain for one in advice])
    by_share = {share: np.where(most_urgent(gains, share), after, right) for share in SHARES}
    return pd.DataFrame(by_share, test["object"]).groupby(level=0).mean()
