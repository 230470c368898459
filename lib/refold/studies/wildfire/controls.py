"""The policies that need no model, scored on the test weeks and on the validation weeks."""

import numpy as np

from refold.folding.inputs import Floats, Ints
from refold.studies.wildfire.config import TaskConfig
from refold.studies.wildfire.task import LOSS_DIGITS, Task, build_task
from refold.trials.trial import Context, Experiment, Labelled, Metrics, rounded

# Each policy's id in the results, by its stored name. There, "random" is the random partition.
_POLICY_IDS = {x: x for x in ("constant", "last_week", "simple_forecast", "oracle")}
_POLICY_IDS["random"] = "random_action"
_SEASON_DAYS = 31  # a week's season reaches this far to either side


def run_controls(config: TaskConfig, seed: int, context: Context) -> Metrics:
    """Return the test scores of the untrained baselines and the oracle, and each split's size."""
    task = build_task(config, context)
    best, targets = task.loss.argmin(axis=0), task.targets("test")
    policies = _deployable_policies(task, "test") | {"oracle": best[targets]}
    metrics: Metrics = {name: task.scores(actions, "test") for name, actions in policies.items()}
    metrics["last_week"]["hit"] = (_last_weeks_cells(task, "test") == targets).astype(int).tolist()
    # The expectation over a uniformly random action, not one draw of it.
    metrics["random"] = {"loss": rounded(task.loss[:, targets].mean(axis=0), LOSS_DIGITS)}
    return metrics | {
        "constant_action": int(policies["constant"][0]),
        "weeks": {split: len(weeks) for split, weeks in task.weeks.items()},
        "best_in_training": np.bincount(best[task.targets("train")], minlength=3).tolist(),
    }


def run_validation(config: TaskConfig, seed: int, context: Context) -> Metrics:
    """Return the untrained baselines' validation scores, which help decide if there is signal."""
    task = build_task(config, context)
    policies = _deployable_policies(task, "validation")
    return {name: task.scores(actions, "validation") for name, actions in policies.items()}


def _deployable_policies(task: Task, split: str) -> dict[str, Ints]:
    """Return each week's action under three baselines: the action that is best on average in
    training, the best one for last week's largest fire, and the one a simple forecast favours."""
    constant = task.loss[:, task.targets("train")].mean(axis=1).argmin()
    cells = _last_weeks_cells(task, split)
    return {
        "constant": np.full(len(cells), constant),
        "last_week": np.where(cells >= 0, task.loss.argmin(axis=0)[cells], constant),
        "simple_forecast": _simple_forecast(task, split).argmin(axis=1),
    }


def _simple_forecast(task: Task, split: str) -> Floats:
    """Return a guess at each action's loss, with the shape (weeks, actions).

    It is the mean of the action's loss at the largest fires of the same season in training, and
    its loss at all cells that burned last week. Both count the training mean as one more fire.
    """
    weeks, days = task.weeks[split], task.record.weeks.astype(np.int64)
    training_losses = task.loss[:, task.targets("train")].T

    def mean_of(chosen: np.ndarray, losses: Floats) -> Floats:
        return (chosen @ losses + training_losses.mean(axis=0)) / (chosen.sum(axis=1)[:, None] + 1)

    days_apart = (days[weeks, None] - days[task.weeks["train"]]) % 365.25
    in_season = np.minimum(days_apart, 365.25 - days_apart) < _SEASON_DAYS
    burned = task.record.fires.count[weeks - 1].reshape(len(weeks), -1) > 0
    return (mean_of(in_season, training_losses) + mean_of(burned, task.loss.T)) / 2


def _last_weeks_cells(task: Task, split: str) -> Ints:
    return task.record.fires.largest[task.weeks[split] - 1]


def labelled(config: TaskConfig, metrics: Metrics, split: str = "test") -> Labelled:
    for name, value in metrics.items():
        if name in _POLICY_IDS:
            yield {"method": _POLICY_IDS[name], "split": split}, value
        else:
            yield {}, {name: value}


def labelled_validation(config: TaskConfig, metrics: Metrics) -> Labelled:
    return labelled(config, metrics, "validation")


CONTROLS = Experiment("wildfire_controls", 2, TaskConfig, run_controls, labelled)
VALIDATION = Experiment("wildfire_validation", 2, TaskConfig, run_validation, labelled_validation)
