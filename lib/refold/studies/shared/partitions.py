"""The ways to partition outcomes that studies share: the objectives, and their baselines."""

from typing import TYPE_CHECKING, Literal

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans

from refold.folding.inputs import Floats, Ints
from refold.folding.objectives import OBJECTIVES
from refold.folding.simplex import centred, in_order_of_appearance

if TYPE_CHECKING:
    Objective = Literal["vertex"]  # stands for any, since mypy cannot read names from a table
else:
    Objective = Literal[tuple(OBJECTIVES)]


def baseline_partition(name: str, loss: Floats, n_sets: int, seed: int) -> Ints:
    """Return a baseline's labels for at most `n_sets` sets.

    "best_action" ignores `n_sets`, and has one set for each action that is ever best.
    """
    if name == "random":
        labels = np.random.default_rng(seed).permutation(loss.shape[1]) % n_sets
    elif name == "best_action":
        labels = loss.argmin(axis=0)
    elif name == "k_means":
        labels = KMeans(n_sets, n_init=10, random_state=seed).fit_predict(centred(loss).T)
    else:
        points = {"ward": loss, "centred_ward": centred(loss)}[name].T
        labels = fcluster(linkage(points, "ward"), n_sets, "maxclust")
    return in_order_of_appearance(labels)
