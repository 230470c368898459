"""What sets can save when no forecast is needed, because an oracle names the fire's set."""

import numpy as np

from refold.folding.inputs import Floats, Ints
from refold.studies.wildfire.config import KnownSetsConfig
from refold.studies.wildfire.experiment import RULES, decisions
from refold.studies.wildfire.loss import factors
from refold.studies.wildfire.partitions import partition
from refold.studies.wildfire.rewritten_losses import REWRITES
from refold.studies.wildfire.task import LOSS_DIGITS, build_task
from refold.trials.trial import Context, Experiment, Labelled, Metrics, rounded

MAPPED_FEATURES = ("slope", "vegetation_height")  # those of the paper's Figure 5.1


def run(config: KnownSetsConfig, seed: int, context: Context) -> Metrics:
    """Fold each rewritten loss, and return the test loss of acting on the fire's true set.

    Actions are chosen and scored on the original loss, so only the sets differ between rewrites.
    """
    task = build_task(config, context)
    observed, prior = task.observed(config.observed_only), task.prior()
    layers, metrics = factors(task.record), {}
    for name, rewrite in REWRITES.items():
        labels = partition(config.method, task.loss, prior, config.n_sets, seed, observed, rewrite)
        certain = np.eye(labels.max() + 1)[labels[task.targets("test")]]
        found: Metrics = {}
        for rule, actions in decisions(task, labels, observed, certain).items():
            losses = rounded(task.losses(actions, "test"), LOSS_DIGITS)
            # Turkey's intervals are over its boxes, so a box needs only its mean.
            found[rule] = rounded(np.mean(losses), 6) if config.record == "turkey" else losses
        found["explained"] = {
            feature: rounded(explained(layers[feature].ravel()[observed], labels[observed]))
            for feature in MAPPED_FEATURES
        }
        metrics[name] = found
    return metrics


def explained(feature: Floats, labels: Ints) -> float:
    """Return the share of a feature's variance over cells that lies between the sets."""
    _, sets, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    return float((np.bincount(sets, feature) / sizes)[sets].var() / feature.var())


def labelled(config: KnownSetsConfig, metrics: Metrics) -> Labelled:
    """Label each score with the `rewrite` that was folded and the `rule` for acting."""
    for name, found in metrics.items():
        labels = {"rewrite": name, "split": "test"}
        yield labels, {"explained": found["explained"]}
        for rule in RULES:
            yield labels | {"rule": rule}, {"loss": found[rule]}


KNOWN_SETS = Experiment("wildfire_known_sets", 1, KnownSetsConfig, run, labelled)
