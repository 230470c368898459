"""Propositions 1 and 2, where every constant is known: the renderer is Z(z, β) = z + Aβ, and the
classifier is logistic. Each error that a proposition allows takes its most harmful direction."""

from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm
from pydantic import PositiveInt
from scipy.special import expit, log_expit

from refold.trials.config import Config
from refold.trials.trial import Context, Experiment, Labelled, Metrics, rounded

_FEATURES, _SETTING_COMPONENTS = 3, 2


@dataclass(frozen=True)
class PropositionsConfig(Config):
    cases: PositiveInt = 2_000


def recommendation_slack(rng: np.random.Generator, understated: float) -> float:
    """Draw a problem for Proposition 1, and return how far the retake's gain exceeds its bound, as
    a share of the best gain Δ. The Lipschitz constant is divided by `understated`."""
    weights, z = rng.normal(size=(2, _FEATURES))
    renderer = rng.normal(size=(_FEATURES, _SETTING_COMPONENTS))

    def log_f(setting: np.ndarray) -> float:
        return log_expit(weights @ (z + renderer @ setting))

    first, better = sorted(rng.normal(size=(2, _SETTING_COMPONENTS)), key=log_f)
    best_gain, t = log_f(better) - log_f(first), rng.uniform(1.1, 10)
    lipschitz = norm(weights) * norm(renderer, 2) / understated
    error, uphill = 0.99 * best_gain / (t * lipschitz), renderer.T @ weights
    gain = log_f(better - error * uphill / norm(uphill)) - log_f(first)
    return gain / best_gain - (1 - 1 / t)


def sibling_slack(rng: np.random.Generator, understated: float) -> float:
    """Draw a problem for Proposition 2, and return how far a view's gain under wrong weights
    exceeds its bound, as a share of its gain Δ₀ under the true weights."""
    true_weights, *views = rng.normal(size=(3, _FEATURES))
    first, sibling = sorted(views, key=lambda view: true_weights @ view)

    def gain(weights: np.ndarray) -> float:
        return log_expit(weights @ sibling) - log_expit(weights @ first)

    lipschitz = max(norm(first), norm(sibling)) / understated
    distance = rng.uniform(0.1, 1) * gain(true_weights) / (2 * lipschitz)
    uphill = expit(-true_weights @ sibling) * sibling - expit(-true_weights @ first) * first
    bound = gain(true_weights) - 2 * lipschitz * distance
    return (gain(true_weights - distance * uphill / norm(uphill)) - bound) / gain(true_weights)


def run(config: PropositionsConfig, seed: int, context: Context) -> Metrics:
    """Return the share of problems that violate each bound, with the true constants and with a
    quarter of them. The second share shows that the check can fail."""
    metrics: Metrics = {}
    for name, slack in (("proposition_1", recommendation_slack), ("proposition_2", sibling_slack)):
        rng = np.random.default_rng(seed)
        true, understated = (np.array([slack(rng, k) for _ in range(config.cases)]) for k in (1, 4))
        metrics[name] = {
            "broken": rounded(np.mean(true < 0)),
            "broken_if_understated": rounded(np.mean(understated < 0)),
        }
    return metrics


def labelled(config: PropositionsConfig, metrics: Metrics) -> Labelled:
    return [({"method": proposition}, found) for proposition, found in metrics.items()]


EXPERIMENT = Experiment("recourse_propositions", 1, PropositionsConfig, run, labelled)
