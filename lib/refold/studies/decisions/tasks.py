"""Each task as features, outcomes, a loss and three fixed splits.

Features are learnt from the training pool without its labels, and every method gets the same ones.
"""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_matrix
from sklearn.datasets import load_digits
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.preprocessing import StandardScaler

from refold.datasets import bike_sharing, clinc150, sources
from refold.files import UserError
from refold.studies.decisions import costs
from refold.studies.shared.images import load_images
from refold.trials.trial import Context

TaskName = Literal["bikes", "requests", "pictures", "cards"]
SOURCES: dict[TaskName, tuple[str, ...]] = {
    "bikes": ("bike_sharing",),
    "requests": ("clinc150_requests", "clinc150_domains"),
    "pictures": ("cifar100_train", "cifar100_test"),
    "cards": (),
}
_HOUR_HARMONICS, _WORDS, _PICTURE_DIMENSIONS = 4, 1_000, 64
_PICTURES_FOR_VALIDATION = 5_000


@dataclass(frozen=True, eq=False)
class Task:
    loss: pd.DataFrame  # (actions, outcomes)
    features: np.ndarray | csr_matrix  # (rows, dimensions); a row's typical length is 1
    outcomes: np.ndarray  # (rows,): column numbers of the loss
    split: np.ndarray  # (rows,): "pool", "validation" or "test"
    is_in_time_order: bool = False

    def rows(self, split: str) -> np.ndarray:
        """Return the split's row numbers, in time order or else in a fixed shuffled order.

        Either way, rows that are far apart in the result are independent.
        """
        rows = np.flatnonzero(self.split == split)
        return rows if self.is_in_time_order else np.random.default_rng(0).permutation(rows)


def load(name: TaskName, context: Context) -> Task:
    """Return the named task. It is built once in each process, and again if its files change."""
    if name not in SOURCES:
        raise UserError(f"task must be one of {', '.join(SOURCES)}, not {name!r}")
    checksums = sources.identity(SOURCES[name], context.data_dir)
    return _load(name, context.data_dir, context.cache_dir, tuple(checksums.values()))


@lru_cache(maxsize=4)
def _load(name: TaskName, data_dir: Path | None, cache_dir: Path | None, checksums: tuple) -> Task:
    files = [paths[0] for paths in sources.locate(SOURCES[name], data_dir).values()]
    builders = {
        "bikes": lambda: _bikes(bike_sharing.read(*files)),
        "requests": lambda: _requests(clinc150.read(*files)),
        "pictures": lambda: _pictures(Context(data_dir, cache_dir=cache_dir)),
        "cards": _cards,
    }
    return builders[name]()


def _bikes(hours: bike_sharing.HourlyRentals) -> Task:
    """Build the bike task. Neighbouring hours are alike, so it is split by whole weeks."""
    week = (hours.days - hours.days.min()).astype(int) // 7
    split = np.array(["pool", "validation", "pool", "test"])[week % 4]
    given = hours.conditions
    daily = _waves(given["hr"] / 24, _HOUR_HARMONICS)
    working = given["workingday"][:, None]
    features = np.column_stack(
        [*given.values(), daily * working, daily * (1 - working), _waves(given["mnth"] / 12, 1)]
    )
    features = StandardScaler().fit(features[split == "pool"]).transform(features)
    outcomes = (hours.rentals.clip(1, costs.MOST_DEMAND) - 1) // costs.DEMAND_STEP
    loss = costs.bike_stocking()
    return Task(loss, _scaled(features, split), outcomes, split, is_in_time_order=True)


def _waves(share_of_cycle: np.ndarray, harmonics: int) -> np.ndarray:
    angles = 2 * np.pi * np.outer(share_of_cycle, np.arange(1, harmonics + 1))
    return np.hstack([np.sin(angles), np.cos(angles)])


def _requests(requests: clinc150.Requests) -> Task:
    """Build the routing task, with the provider's splits and TF-IDF of the commonest words."""
    parts = [requests.splits[name] for name in clinc150.SPLITS]
    texts, intents = zip(*(pair for part in parts for pair in part), strict=True)
    split = np.repeat(["pool", "validation", "test"], [len(part) for part in parts])
    counter = CountVectorizer().fit(pool := texts[: len(parts[0])])
    counts = np.asarray(counter.transform(pool).sum(axis=0)).ravel()
    # A stable sort, so that ties fall the same way on every machine.
    words = counter.get_feature_names_out()[np.argsort(-counts, kind="stable")[:_WORDS]]
    features = TfidfVectorizer(vocabulary=words, dtype=np.float32).fit(pool).transform(texts)
    loss = costs.routing(requests.domain_of)
    return Task(loss, features, loss.columns.get_indexer(intents), split)


def _pictures(context: Context) -> Task:
    """Build the filing task, on principal components of frozen ResNet-18 features."""
    from refold.studies.shared.features import standardised  # it needs torch

    images = load_images("cifar100", context)
    frozen = standardised("cifar100", "resnet18.a1_in1k", 64, context)
    train, test = (part.numpy() for part in frozen)
    held_out = np.random.default_rng(0).permutation(len(train)) < _PICTURES_FOR_VALIDATION
    split = np.concatenate([np.where(held_out, "validation", "pool"), np.full(len(test), "test")])
    encoder = PCA(_PICTURE_DIMENSIONS, svd_solver="covariance_eigh")
    components = encoder.fit(train[~held_out].astype(np.float64)).transform(
        np.vstack([train, test])
    )
    outcomes = np.concatenate([images.train.labels, images.test.labels])
    return Task(costs.filing(), _scaled(components, split), outcomes, split)


def _cards() -> Task:
    """Build a small task from the handwritten digits that come with scikit-learn."""
    pixels, digits = load_digits(return_X_y=True)
    split = np.array(["pool", "validation", "pool", "test"])[np.arange(len(digits)) % 4]
    return Task(costs.card_stocking(), _scaled(pixels, split), digits, split)


def _scaled(features: np.ndarray, split: np.ndarray) -> np.ndarray:
    """Return centred features whose rows have a typical length of 1, so one grid suits all."""
    pool = features[split == "pool"]
    return (features - pool.mean(axis=0)) / np.sqrt(pool.var(axis=0).sum())
