"""The recommender g: from a view's features and setting to a better setting."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn

from refold.recourse.recoursenet.classifier import Optimiser, descent, device_of, seeded

OPTIMISER = Optimiser(batch_size=128)
_LAYERS = (128, 64, 16)
_EMBEDDING = 64
_LEAST_EPOCHS, _LEAST_STEPS = 20, 600  # a small training set gets more epochs


class Standardise(nn.Module):
    """Centre and scale features by the training views' moments."""

    mean: Tensor
    spread: Tensor

    def __init__(self, features: Tensor) -> None:
        super().__init__()
        spread, mean = torch.std_mean(features, dim=0, correction=0)
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread + spread.mean() / 10 + 1e-12)

    def forward(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.spread


def perceptron(*widths: int) -> nn.Sequential:
    layers = [layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class Recommender(nn.Module):
    """The features, beside the mean embedding of the setting's components, feed one softmax head
    for each component. A setting's probability is the product of its components'."""

    levels: Tensor
    offsets: Tensor

    def __init__(self, features: Tensor, levels: Tensor) -> None:
        super().__init__()
        sizes = levels.amax(dim=0) + 1
        self.sizes = sizes.tolist()
        self.register_buffer("levels", levels, persistent=False)
        self.register_buffer("offsets", sizes.cumsum(dim=0) - sizes, persistent=False)
        self.standardise = Standardise(features)
        self.embedding = nn.Embedding(sum(self.sizes), _EMBEDDING)
        self.layers = perceptron(features.shape[1] + _EMBEDDING, *_LAYERS, sum(self.sizes))

    def forward(self, features: Tensor, levels: Tensor) -> Tensor:
        """Return the log-probability, log g, of each existing setting, (views, settings)."""
        setting = self.embedding(levels + self.offsets).mean(dim=1)
        logits = self.layers(torch.cat((self.standardise(features), setting), dim=1))
        heads = [head.log_softmax(dim=1) for head in logits.split(self.sizes, dim=1)]
        return torch.cat(heads, dim=1)[:, self.levels + self.offsets].sum(dim=2)

    @torch.no_grad()
    def recommend(self, features: Tensor, levels: Tensor) -> Tensor:
        device = device_of(self)
        batches = zip(features.split(4096), levels.split(4096), strict=True)
        return torch.cat([self(x.to(device), z.to(device)).argmax(dim=1).cpu() for x, z in batches])


def train_recommender(
    features: Tensor,
    settings: Tensor,
    levels: Tensor,
    targets: Tensor,
    seed: int,
    epochs: int,
    after_epoch: Callable[[Recommender], object] = lambda _: None,
) -> Recommender:
    """Maximise, over the views, the largest `targets[view, setting] + log g(setting | view)`.

    Where a view allows just one setting, that is the usual log-likelihood.
    """
    with seeded(seed):
        model = Recommender(features, levels)
    current = levels[settings]
    epoch = descent(model, len(features), epochs, OPTIMISER, seed)
    for _ in range(epochs):
        epoch(
            lambda rows: -(model(features[rows], current[rows]) + targets[rows]).amax(dim=1).mean()
        )
        after_epoch(model)
    return model


def enough_epochs(n_views: int) -> int:
    return max(_LEAST_EPOCHS, _LEAST_STEPS // -(-n_views // OPTIMISER.batch_size))
