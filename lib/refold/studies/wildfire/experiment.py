"""One pipeline of Figure 4.1: train a model, act on its predictions, and score the test weeks."""

import numpy as np

from refold.folding import simplex
from refold.folding.inputs import Floats, Ints
from refold.studies.wildfire.config import PolicyConfig
from refold.studies.wildfire.partitions import own_partition, partition
from refold.studies.wildfire.rewritten_losses import shifted
from refold.studies.wildfire.task import Task, build_task
from refold.trials.trial import PREFIX_EPOCHS, Context, Experiment, Labelled, Metrics

RULES = ("top", "expected")  # the ways to act on a forecast, which `decisions` describes
STOPPINGS = ("final", "early")  # the last epoch, and the one with the lowest validation loss


def run(config: PolicyConfig, seed: int, context: Context) -> Metrics:
    """Make the sets, train one network, and return its scores under both rules for acting."""
    task, main_split = build_task(config, context), config.main_split
    observed = task.observed(config.observed_only)
    labels = _set_of_each_cell(config, task, seed, observed)
    is_direct = config.method == "direct"  # its network forecasts actions, not sets
    metrics = {} if is_direct else _without_a_model(task, labels, observed, main_split)

    from refold.studies.wildfire.training import train  # here, so that reading needs no torch

    history, forecasts = train(config, task, labels, seed, context)
    metrics["prefix"] = history[:PREFIX_EPOCHS]
    if context.prefix_only:
        return metrics
    metrics["final_training_loss"] = history[-1]

    def scores(forecast: Floats, split: str) -> Metrics:
        if is_direct:
            return dict.fromkeys(RULES, task.scores(forecast.argmax(axis=1), split))
        actions = decisions(task, labels, observed, forecast)
        hits = forecast.argmax(axis=1) == labels[task.targets(split)]
        by_rule = {rule: task.scores(actions[rule], split) for rule in RULES}
        return by_rule | {"hit": hits.astype(int).tolist()}

    metrics |= {stopping: scores(forecasts[stopping], main_split) for stopping in STOPPINGS}
    if config.scored_on == "both":
        metrics["validation"] = scores(forecasts["validation"], "validation")
    if config.stores_sets and not is_direct:
        metrics["set_of_cell"] = labels.tolist()
        metrics["action_of_set"] = set_actions(task.loss, labels, observed).tolist()
        metrics["predicted_set"] = forecasts["final"].argmax(axis=1).tolist()
    return metrics


def _set_of_each_cell(config: PolicyConfig, task: Task, seed: int, observed: np.ndarray) -> Ints:
    n_actions, n_cells = task.loss.shape
    if config.method in ("direct", "location"):
        return np.arange(n_cells)
    arguments = task.loss, task.prior(), config.n_sets or n_actions, seed
    if config.partition is not None:
        return own_partition(config.partition, *arguments)
    if config.method == "shifted_vertex":
        return partition("vertex", *arguments, observed, shifted)
    return partition(config.method, *arguments, observed)


def _without_a_model(task: Task, labels: Ints, observed: np.ndarray, split: str) -> Metrics:
    """Return the scores of always naming the most frequent set, and of knowing the true set."""
    true_sets = labels[task.targets(split)]
    frequent = np.bincount(labels[task.targets("train")]).argmax()
    known = decisions(task, labels, observed, np.eye(labels.max() + 1)[true_sets])["expected"]
    return {
        "largest_set": int(np.bincount(labels).max()),
        "frequent_hit": (true_sets == frequent).astype(int).tolist(),
        "loss_if_set_known": float(task.losses(known, split).mean()),
    }


def decisions(task: Task, labels: Ints, observed: np.ndarray, forecasts: Floats) -> dict[str, Ints]:
    """Return the action for each forecast over sets or cells, under both rules.

    "top" takes the action of the likeliest one: the paper's rule for sets, and appendix B.1's for
    cells. "expected" takes the least expected loss: section 5.1's rule for cells, here with each
    set's mean loss under the prior.
    """
    means = simplex.set_loss(task.loss, labels, "mean", task.prior() * observed)
    return {
        "top": set_actions(task.loss, labels, observed)[forecasts.argmax(axis=1)],
        "expected": (forecasts @ means.T).argmin(axis=1),
    }


def set_actions(loss: Floats, labels: Ints, observed: np.ndarray) -> Ints:
    """Return each set's action, by a vote of its observed cells, or of all if none is observed."""
    votes = observed | ~np.isin(labels, labels[observed])
    return simplex.most_often_optimal(loss[:, votes], labels[votes])


def labelled(config: PolicyConfig, metrics: Metrics) -> Labelled:
    """Label each of a trial's scores with its `split`, `stopping` and `rule`."""
    method = config.partition.method if config.partition else config.method
    main = {"method": method, "split": config.main_split}
    scored = {stopping: main | {"stopping": stopping} for stopping in STOPPINGS}
    if "validation" in metrics:
        scored["validation"] = main | {"split": "validation", "stopping": "final"}
    yield main, {name: value for name, value in metrics.items() if name not in scored}
    for name, labels in scored.items():
        yield labels, {"hit": metrics[name].get("hit")}
        for rule in RULES:
            yield labels | {"rule": rule}, metrics[name][rule]


EXPERIMENT = Experiment("wildfire_policy", 1, PolicyConfig, run, labelled, trains=True)
