"""Figure 5.2, left: the paper's dense network from a flattened loss to all its fold costs."""

import torch
from torch import Tensor, nn

from refold.studies.amortization.config import DenseConfig
from refold.studies.shared.dense_network import monte_carlo_costs, network
from refold.trials.trial import PREFIX_EPOCHS, Context, Metrics


def run(config: DenseConfig, seed: int, context: Context) -> Metrics:
    """Train a network on each reading of the relative error, and return their test scores."""
    generator = torch.Generator().manual_seed(seed)  # the CPU's, so that any device gets these data
    shape = (config.n_train + config.n_test, config.n_actions, config.n_outcomes)
    losses = torch.rand(shape, generator=generator).to(context.device)
    costs = monte_carlo_costs(losses, config.samples, generator)
    train, test = slice(config.n_train), slice(config.n_train, None)
    best = costs[test].argmin(dim=1)

    # Standardised inputs and targets: a change of units that only helps the optimiser.
    inputs, unit = (losses - 0.5) * 12**0.5, costs[train].mean()
    targets = costs[train] / unit
    metrics: Metrics = {"prefix": []}
    for reading in config.relative_to:
        model, history = _train(config, reading, inputs[train], targets, seed, context)
        metrics["prefix"] += history[:PREFIX_EPOCHS]
        if not context.prefix_only:
            with torch.no_grad():
                predicted = model(inputs[test]) * unit
            squared = (predicted - costs[test]).square()
            metrics[reading] = {
                "rmse": squared.mean().sqrt().item(),
                "relative_mse": (squared.sum(1) / costs[test].square().sum(1)).mean().item(),
                "accuracy": (predicted.argmin(dim=1) == best).double().mean().item(),
            }
    if not context.prefix_only:
        again = monte_carlo_costs(losses[test], config.samples, generator).argmin(dim=1)
        metrics["label_agreement"] = (again == best).double().mean().item()
    return metrics


def _train(
    config: DenseConfig, reading: str, inputs: Tensor, targets: Tensor, seed: int, context: Context
) -> tuple[nn.Module, list[float]]:
    """Return the trained network, and its mean training error in each epoch."""
    torch.manual_seed(seed)
    model = network(config.n_actions, config.n_outcomes, config.layers, config.width).to(
        context.device
    )
    optimiser = torch.optim.Adam(model.parameters(), config.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, config.epochs)
    if reading == "matrix":
        sizes = targets.square().mean(dim=1, keepdim=True).sqrt()
    else:  # a cost can be zero, so a twentieth of the mean cost is added to the divisor
        sizes = targets + 0.05
    history = []
    for _ in range(min(PREFIX_EPOCHS, config.epochs) if context.prefix_only else config.epochs):
        total = torch.zeros((), device=context.device)
        for batch in torch.randperm(len(inputs)).to(context.device).split(config.batch_size):
            size = sizes.index_select(0, batch)
            error = nn.functional.mse_loss(
                model(inputs[batch]) / size, targets.index_select(0, batch).div_(size)
            )
            optimiser.zero_grad()
            error.backward()
            optimiser.step()
            total += error.detach() * len(batch)
        schedule.step()
        history.append(total.item() / len(inputs))
    return model, history
