"""Train the equivariant network behind `objective="amortized"`.

Each example is a state part-way through a run: a random loss, folded some number of times. Its
labels are Monte Carlo costs of the pairs that the first-order rule finds cheapest, and a few more.
Five actions and more than 64 sets never occur, so that the book can test on them.
"""

from dataclasses import dataclass

import numpy as np
import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor
from tqdm import tqdm

from refold.folding.api import fold
from refold.folding.inputs import Floats, Ints
from refold.folding.objectives import amortized
from refold.folding.objectives.amortized import Encoded
from refold.folding.objectives.integral_torch import dirichlet, integral_costs
from refold.trials.config import Config
from refold.trials.trial import rounded

_CHEAP_PAIRS, _RANDOM_PAIRS = 8, 4


@dataclass(frozen=True)
class TrainingConfig(Config):
    action_counts: tuple[PositiveInt, ...] = (2, 3, 4, 6, 8)
    most_sets: PositiveInt = 64
    states: PositiveInt = 4_000  # for each count of actions
    samples: PositiveInt = 20_000
    width: PositiveInt = 24
    steps: PositiveInt = 12_000
    batch_size: PositiveInt = 48  # pairs for each count of actions
    learning_rate: PositiveFloat = 5e-3
    seed: NonNegativeInt = 0


def train(config: TrainingConfig, device: str) -> dict[str, list]:
    """Train the network, and return its weights by name as nested lists."""
    torch.set_num_threads(1)  # the fastest for a network this small
    examples = [_examples(config, n_actions, device) for n_actions in config.action_counts]
    generator = torch.Generator().manual_seed(config.seed)
    weights = _initial_weights(config.width, generator, device)
    optimiser = torch.optim.Adam(weights.values(), config.learning_rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, config.steps)
    for _ in tqdm(range(config.steps), desc="training", mininterval=2):
        optimiser.zero_grad()
        for encoded, costs in examples:
            batch = torch.randint(len(costs), (config.batch_size,), generator=generator)
            inputs = Encoded(*(part[batch] for part in encoded))
            predicted = amortized.predict(weights, inputs, torch.sigmoid)
            floor = 0.02 * inputs.reach.sum(dim=1)  # costs far below this are mostly noise
            error = ((predicted + floor) / (costs[batch] + floor)).log()
            torch.nn.functional.smooth_l1_loss(error, torch.zeros_like(error), beta=0.02).backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0)
        optimiser.step()
        schedule.step()
    return {name: rounded(values.detach().cpu(), 6) for name, values in weights.items()}


def _initial_weights(width: int, generator: torch.Generator, device: str) -> dict[str, Tensor]:
    shapes = {
        "rival1": (amortized.N_FEATURES, width),
        "rival2": (width, width),
        "action1": (width, width),
        "action2": (width, 1),
    }
    weights = {}
    for name, (n_in, n_out) in shapes.items():
        weights[f"{name}.weight"] = torch.randn(n_in, n_out, generator=generator) / n_in**0.5
        weights[f"{name}.bias"] = torch.zeros(n_out)
    weights["action2.weight"].zero_()  # start from the Gaussian approximation
    return {name: values.to(device).requires_grad_() for name, values in weights.items()}


def _examples(config: TrainingConfig, n_actions: int, device: str) -> tuple[Encoded, Tensor]:
    rng = np.random.default_rng([config.seed, n_actions, config.states])
    generator = torch.Generator().manual_seed(int(rng.integers(2**32)))  # the same on any device
    inputs, labels = [], []
    for _ in tqdm(range(config.states), desc=f"labels, {n_actions} actions", mininterval=2):
        columns, sizes = _random_state(n_actions, config.most_sets, rng)
        pairs = _pairs_to_label(columns, sizes, rng)
        inputs.append(amortized.encode(columns, sizes, *pairs))
        p = dirichlet(torch.tensor(sizes[None]).long(), config.samples, generator).to(device)
        loss = torch.tensor(columns[None], dtype=torch.float32, device=device)
        labels.append(integral_costs(loss, p, torch.tensor(pairs, device=device))[0])
    parts = [np.concatenate(part, dtype=np.float32) for part in zip(*inputs, strict=True)]
    return Encoded(*(torch.tensor(part, device=device) for part in parts)), torch.cat(labels)


def _random_state(
    n_actions: int, most_sets: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    n_sets = round(np.exp(rng.uniform(np.log(2.5), np.log(most_sets))))
    n_outcomes = n_sets if rng.random() < 0.7 else int(rng.integers(n_sets, 2 * most_sets))
    draw = (rng.uniform, rng.uniform, rng.normal, rng.lognormal)[rng.integers(4)]
    tree = fold(draw(size=(n_actions, n_outcomes)), "integral", n_sets=n_sets, samples=100)
    return tree.set_loss(), np.bincount(tree.labels()).astype(np.float64)


def _pairs_to_label(columns: Floats, sizes: Floats, rng: np.random.Generator) -> Ints:
    i, j = pairs = np.array(np.triu_indices(len(sizes), 1))
    rates, step = amortized.first_order_rates(columns, sizes), columns[:, i] - columns[:, j]
    order = np.maximum(step * rates[:, j], -step * rates[:, i]).sum(axis=0).argsort()
    others = rng.permutation(order[_CHEAP_PAIRS:])[:_RANDOM_PAIRS]
    return pairs[:, np.concatenate((order[:_CHEAP_PAIRS], others))]
