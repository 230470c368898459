"""Train a pipeline's network, and forecast the test weeks with it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from refold.files import UserError
from refold.folding.inputs import Floats, Ints
from refold.studies.shared.resnet import resnet18
from refold.studies.wildfire.config import PolicyConfig
from refold.studies.wildfire.task import Task
from refold.studies.wildfire.unet import UNet
from refold.trials.trial import PREFIX_EPOCHS, Context

TrainingLoss = Callable[[Tensor, Tensor], Tensor]  # of a batch's outputs and target cells


def train(
    config: PolicyConfig, task: Task, labels: Ints, seed: int, context: Context
) -> tuple[list[float], dict[str, Floats]]:
    """Train one network, and return each epoch's training loss and three forecasts.

    "final" forecasts the scored weeks after the last epoch, as in the paper, and "early" after the
    epoch with the lowest validation loss. "validation" forecasts those weeks after the last epoch.
    """
    last_batch = len(task.weeks["train"]) % config.batch_size or config.batch_size
    if config.grid_size == 8 and last_batch == 1:  # it shrinks to one value, with no variance
        raise UserError("the coarse grid cannot train on a batch of one; set another batch_size")
    device, layout = context.device, torch.channels_last
    inputs = {
        split: torch.from_numpy(task.record.inputs(weeks)).to(device, memory_format=layout)
        for split, weeks in task.weeks.items()
    }
    cells = {split: torch.tensor(task.targets(split), device=device) for split in task.weeks}
    sets = torch.tensor(labels, device=device)
    criterion = _criterion(config, torch.tensor(task.loss, device=device).float(), sets)
    torch.manual_seed(seed)
    order = torch.Generator().manual_seed(seed)  # the same batches for every method
    model = _model(config, inputs["train"].shape[1], len(task.loss), sets).to(device)
    optimiser = torch.optim.AdamW(model.parameters(), config.learning_rate, fused=True)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(
        optimiser, max(config.epochs - 1, 1), config.final_learning_rate
    )

    @torch.no_grad()
    def outputs(split: str) -> Tensor:
        return torch.cat([model.eval()(batch) for batch in inputs[split].split(64)])

    def forecast(split: str = config.main_split) -> Floats:
        scores = outputs(split).double()
        if config.criterion == "binary" and config.method != "direct":
            scores = nn.functional.logsigmoid(scores)
        return scores.softmax(dim=1).cpu().numpy()

    history, forecasts, lowest = [], {}, np.inf
    for _ in range(min(PREFIX_EPOCHS, config.epochs) if context.prefix_only else config.epochs):
        model.train()
        total = torch.zeros((), device=device)
        shuffled = torch.randperm(len(cells["train"]), generator=order)
        for batch in shuffled.to(device).split(config.batch_size):
            error = criterion(model(inputs["train"][batch]), cells["train"][batch])
            optimiser.zero_grad()
            error.backward()
            optimiser.step()
            total += error.detach() * len(batch)
        schedule.step()
        history.append(total.item() / len(shuffled))
        if (validation := criterion(outputs("validation"), cells["validation"]).item()) < lowest:
            lowest, forecasts["early"] = validation, forecast()
    return history, forecasts | {"final": forecast(), "validation": forecast("validation")}


def _criterion(config: PolicyConfig, loss: Tensor, labels: Tensor) -> TrainingLoss:
    def expected_decision_loss(outputs: Tensor, cells: Tensor) -> Tensor:
        return (outputs.softmax(dim=1) * loss.T[cells]).sum(dim=1).mean()

    def cross_entropy(outputs: Tensor, cells: Tensor) -> Tensor:
        if config.criterion == "softmax":
            return nn.functional.cross_entropy(outputs, labels[cells])
        one_hot = nn.functional.one_hot(labels[cells], outputs.shape[1]).float()
        return nn.functional.binary_cross_entropy_with_logits(outputs, one_hot)

    return expected_decision_loss if config.method == "direct" else cross_entropy


def _model(config: PolicyConfig, n_channels: int, n_actions: int, labels: Tensor) -> nn.Module:
    direct = config.method == "direct"
    n_outputs = n_actions if direct else int(labels.max()) + 1
    if config.model == "unet":
        return UNet(n_channels, n_outputs, config.width, None if direct else labels)
    return resnet18(n_channels, n_outputs, config.width)
