"""The paper's baselines for the trigger and the recommender."""

import torch
from torch import Tensor, nn

from refold.recourse.recoursenet.classifier import as_batch, descent, seeded
from refold.recourse.recoursenet.recommender import OPTIMISER, Standardise, perceptron
from refold.recourse.views import Views
from refold.studies.shared.recoursenet.frozen import ImageNetFeatures

IRM_PENALTY = 1.0


def uncertainties(log_probabilities: Tensor) -> dict[str, Tensor]:
    """Return each view's priority for a retake by confidence, by margin and by entropy."""
    top = log_probabilities.topk(2, dim=1).values.double()
    return {
        "confidence": -top[:, 0],
        "margin": top[:, 1].exp() - top[:, 0].exp(),
        "entropy": -(log_probabilities.exp() * log_probabilities).sum(dim=1),
    }


def predicted_losses(train: Tensor, losses: Tensor, test: Tensor, epochs: int, seed: int) -> Tensor:
    """Predict each test view's loss from its features: the "full automation" baseline."""
    with seeded(seed):
        model = nn.Sequential(Standardise(train), perceptron(train.shape[1], 128, 64, 1))
    epoch = descent(model, len(train), epochs, OPTIMISER, seed)
    for _ in range(epochs):
        epoch(lambda rows: (model(train[rows])[:, 0] - losses[rows]).square().mean())
    return model(test)[:, 0].detach()


def best_constant(views: Views, log_probabilities: Tensor) -> int:
    """Return the setting with the highest accuracy on these views. Confidence breaks ties."""
    right = (log_probabilities.argmax(dim=1) == views.labels).double()
    confidence = log_probabilities.gather(1, views.labels[:, None])[:, 0].double().exp()
    totals = views.settings.bincount(right + 1e-6 * confidence, len(views.levels))
    return int((totals / views.settings.bincount(minlength=len(totals)).clamp(min=1)).argmax())


def irm_loss(logits: Tensor, targets: Tensor, known: Tensor, environments: Tensor) -> Tensor:
    """Return the IRMv1 loss (Arjovsky et al. 2019) over the `known` cells.

    It is the cross-entropy plus a penalty: the mean square, over environments, of its gradient with
    respect to a scale on the logits.
    """
    cells = known / known.sum(dim=1, keepdim=True)
    errors = nn.functional.binary_cross_entropy_with_logits(logits, targets, cells, reduction="sum")
    slopes = (cells * (logits.sigmoid() - targets) * logits).sum(dim=1)
    members = nn.functional.one_hot(environments.unique(return_inverse=True)[1]).float()
    penalty = (slopes @ members / members.sum(dim=0)).square().mean()
    return errors / len(logits) + IRM_PENALTY * penalty


def irm_confidences(
    views: Views,
    siblings: Tensor,
    inputs: tuple[Tensor, Tensor],
    backbone: str | None,
    epochs: int,
    seed: int,
    device: str,
) -> list[Tensor]:
    """Train IRM to predict, from one view, the classifier's confidence under every setting.

    A view's own setting is its environment. `inputs` are the training and the test views, as images
    for a `backbone` to fine-tune, or else as features. Returns (views, settings) for each.
    """
    where = torch.device(device if backbone else "cpu")
    with seeded(seed):
        encoder = ImageNetFeatures(backbone) if backbone else Standardise(inputs[0])
        width = encoder.eval()(as_batch(inputs[0][:1], torch.device("cpu"))).shape[1]
        model = nn.Sequential(encoder, perceptron(width, 128, 64, len(views.levels))).to(where)

    def loss(rows: Tensor) -> Tensor:
        scores = siblings[rows].to(where)
        logits = model(as_batch(inputs[0][rows], where))
        return irm_loss(logits, scores.exp(), scores.isfinite(), views.settings[rows].to(where))

    epoch = descent(model, len(views), epochs, OPTIMISER, seed)
    for _ in range(epochs):
        epoch(loss)
    with torch.no_grad():
        return [
            torch.cat(
                [model(as_batch(batch, where)).sigmoid().cpu() for batch in source.split(256)]
            )
            for source in inputs
        ]
