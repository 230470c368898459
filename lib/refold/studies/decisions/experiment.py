"""One trial: tune each method on validation rows, train it, and measure its regret on test rows.

A decision's regret is its loss above that of the best action for the outcome that came.
"""

import warnings
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from refold.files import UserError
from refold.studies.decisions import methods, tasks
from refold.studies.decisions.config import DecisionConfig, Method
from refold.studies.decisions.methods import Rule, Setting
from refold.studies.decisions.tasks import Task
from refold.trials.trial import Context, Experiment, Labelled, Metrics, rounded

BLOCKS = 10  # of the scored rows, so that intervals can allow for the luck of those rows
_PILOT_SEED = 1_000_003  # tuning draws its own training rows


def run(config: DecisionConfig, seed: int, context: Context) -> Metrics:
    task = tasks.load(config.task, context)
    metrics: Metrics = {}
    for method in config.methods:
        pilot = replace(config, n_train=config.n_pilot, methods=(method,))
        setting, on_validation = _tuned(method, task, pilot)
        rule = _trained(method, setting, task, config, seed)
        metrics[method] = rule.details | {
            "regret": rounded(_regret(rule, task, "test", config), 4),
            "pilot_regret": rounded(on_validation, 4),
            "strength": setting.strength,
        }
    return metrics


@lru_cache(maxsize=1_024)
def _tuned(method: Method, task: Task, config: DecisionConfig) -> tuple[Setting, np.ndarray]:
    """Return the hyperparameters that do best on the validation rows, and their regret there.

    All seeds and training sizes share them.
    """

    @cache
    def regret(setting: Setting) -> np.ndarray:
        rule = _trained(method, setting, task, config, _PILOT_SEED)
        return _regret(rule, task, "validation", config)

    def best_of(settings: list[Setting]) -> Setting:
        return min(settings, key=lambda setting: regret(setting).mean())

    best = Setting()
    if config.is_tuned and method in methods.HAS_VARIANTS:
        best = best_of([Setting(best.strength, variant) for variant in range(3)])
    while config.is_tuned:  # move to a better neighbour, until there is none
        neighbours = (replace(best, strength=best.strength + step) for step in (0, -1, 1))
        found = best_of([x for x in neighbours if x.strength in methods.strengths(config)])
        if found == best:
            break
        best = found
    return best, regret(best)


def _trained(
    method: Method, setting: Setting, task: Task, config: DecisionConfig, seed: int
) -> Rule:
    """Train a method on rows that the seed draws, and return its rule for picking an action.

    Every method gets the same rows, and a larger training set contains the smaller ones.
    """
    pool = task.rows("pool")
    if config.n_train > len(pool):
        raise UserError(f"{config.task} has {len(pool):,} rows to train on, not {config.n_train:,}")
    rows = np.random.default_rng(seed).permutation(pool)[: config.n_train]
    X, y, loss = task.features[rows], task.outcomes[rows], task.loss.to_numpy(dtype=np.float64)
    with warnings.catch_warnings():  # few rows for each outcome are the point of the study
        warnings.filterwarnings("ignore", "The number of unique classes is greater than 50%")
        warnings.filterwarnings("ignore", "'C' was deprecated")  # `alpha` needs scikit-learn 1.10
        return methods.train(method, setting, X, y, loss, config, seed)


def _regret(rule: Rule, task: Task, split: str, config: DecisionConfig) -> np.ndarray:
    """Return the rule's mean regret in each block of the split's rows."""
    rows = task.rows(split)[: config.n_scored]
    losses = task.loss.to_numpy()[:, task.outcomes[rows]]
    regret = losses[rule.act(task.features[rows]), np.arange(len(rows))] - losses.min(axis=0)
    return np.array([block.mean() for block in np.array_split(regret, BLOCKS)])


def _by_method(config: DecisionConfig, metrics: Metrics) -> Labelled:
    return [({"method": method}, measured) for method, measured in metrics.items()]


EXPERIMENT = Experiment(
    "decisions", 2, DecisionConfig, run, _by_method, trains=True, stops_early=False
)
