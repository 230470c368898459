"""What the chapter's maps draw: the landscape, the partitions, and the fires of the test weeks."""

from refold.studies.wildfire.config import MapConfig, TaskConfig
from refold.studies.wildfire.experiment import set_actions
from refold.studies.wildfire.loss import factors
from refold.studies.wildfire.partitions import partition
from refold.studies.wildfire.task import LOSS_DIGITS, build_task
from refold.trials.trial import Context, Experiment, Labelled, Metrics, rounded

MAPPED_PARTITIONS = ("vertex", "integral", "regret", "k_means")


def run_maps(config: MapConfig, seed: int, context: Context) -> Metrics:
    """Return the landscape, the loss, and each partition's sets at each number of sets."""
    task = build_task(config, context)
    observed = task.observed(config.observed_only)

    def sets(method: str, n_sets: int) -> Metrics:
        labels = partition(method, task.loss, task.prior(), n_sets, seed, observed)
        actions = set_actions(task.loss, labels, observed)
        return {"set_of_cell": labels.tolist(), "action_of_set": actions.tolist()}

    layers = factors(task.record)
    return {
        "vegetation_height": rounded(layers["vegetation_height"].ravel(), 2),
        "slope": rounded(layers["slope"].ravel(), 2),
        "loss": rounded(task.loss),
        "observed": observed.astype(int).tolist(),
        "training_targets": task.targets("train").tolist(),
        "partitions": {
            method: {str(n_sets): sets(method, n_sets) for n_sets in config.set_counts}
            for method in MAPPED_PARTITIONS
        },
    }


def labelled_maps(config: MapConfig, metrics: Metrics) -> Labelled:
    yield {}, {name: value for name, value in metrics.items() if name != "partitions"}
    for method, by_count in metrics["partitions"].items():
        for n_sets, sets in by_count.items():
            yield {"method": method, "n_sets": int(n_sets)}, sets


def run_test_weeks(config: TaskConfig, seed: int, context: Context) -> Metrics:
    """Return each test week's date, its fire's cell, and every action's loss there.

    A policy's stored loss is one of those `action_losses`, which tells the action that it took.
    """
    task = build_task(config, context)
    return {
        "date": task.record.weeks[task.weeks["test"]].astype(str).tolist(),
        "fire_cell": task.targets("test").tolist(),
        "action_losses": rounded(task.loss[:, task.targets("test")], LOSS_DIGITS),
        "best_action": task.loss.argmin(axis=0).tolist(),
        "burned": task.observed(observed_only=True).astype(int).tolist(),
    }


MAPS = Experiment("wildfire_maps", 2, MapConfig, run_maps, labelled_maps)
TEST_WEEKS = Experiment("wildfire_test_weeks", 2, TaskConfig, run_test_weeks)
