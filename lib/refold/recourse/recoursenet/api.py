"""`fit`: check the request, then train the classifier and the recommender in turn."""

import copy
from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Literal

import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from refold.recourse import views as checks
from refold.recourse.devices import chosen_device
from refold.recourse.recoursenet import subsetting, targets
from refold.recourse.recoursenet.classifier import Optimiser, score, seeded, trainer
from refold.recourse.recoursenet.model import RecourseNet
from refold.recourse.recoursenet.recommender import enough_epochs, train_recommender
from refold.recourse.views import Name, Setting, Views


def fit(
    classifier: nn.Module,
    views: ArrayLike | Tensor | Sequence[ArrayLike | Tensor],
    *,
    objects: Sequence[Name] | ArrayLike,
    labels: Sequence[Name] | ArrayLike,
    settings: Sequence[Setting] | ArrayLike,
    classes: Sequence[Name] | ArrayLike | None = None,
    all_settings: Sequence[Setting] | ArrayLike | None = None,
    method: Literal["greedy", "one_shot", "full"] = "greedy",
    epochs: int = 20,
    rounds: int = 20,
    budget: int | float = 0.1,
    margin: float = 0.0,
    delta: float | None = None,
    recommender_epochs: int | None = None,
    batch_size: int = 64,
    scoring_batch_size: int | None = None,
    learning_rate: float = 1e-3,
    anneal: bool = True,
    optimiser: Literal["adam", "sgd"] = "adam",
    after_epoch: Callable[[float], object] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> RecourseNet:
    """Train a classifier, a recommender and a trigger (Nagalapatti et al. 2022).

    The default schedule is shorter than the paper's, which has `rounds=100` and `anneal=False`.

    Args:
        classifier: This may be any torch or timm model that maps a batch of views to logits. A
            copy is trained, and yours is left as it is.
        views: The views have the shape (views, ...) and are given to the classifier as they are,
            except that uint8 values are divided by 255.
        objects: These name the object that each view shows. An object may have any number of
            views.
        labels: These give each view's class, as text or as the number of the classifier's output.
        settings: These say how each view was taken. A setting is a name or a number, or a row of
            them, such as `(angle, zoom, light)`. At most 1,000 may be distinct.
        classes: These are the labels of the classifier's outputs, in order. If they are left out,
            text labels are taken in sorted order.
        all_settings: These are all the settings that the model is to know, even those with no
            training view. Where two are equally good, the earlier is preferred. If they are left
            out, those in `settings` are taken in sorted order.
        method: Every method first trains for `epochs` on all views. "full" stops there, so with
            `epochs=0` it leaves a trained classifier as it is. "greedy" (the paper's Algorithm 1)
            and "one_shot" then train for `rounds` more epochs. In those, some views of high loss
            are replaced by the view of the same object that has the lowest loss.
        epochs: The classifier first trains on all views for this many epochs.
        rounds: It then trains for this many rounds of one epoch each. "greedy" replaces more views
            before each round, and "one_shot" replaces them all before the first.
        budget: At most this many views are replaced. An integer is a count, and a float is a share
            of all views.
        margin: A view is replaced only if another view of its object has a loss that is lower by
            more than this (the paper's capital Delta).
        delta: This decides which setting the recommender learns to name for each object. If some
            view of the object gives its true class a probability above `1 - delta`, it learns the
            setting of the best view. Otherwise it learns the one that is best for the object's
            class. If `delta` is left out, it splits the objects into the two groups whose best
            views differ most in that probability.
        recommender_epochs: The recommender trains for this many epochs. If it is left out, it
            trains for 20, or for more on a small data set.
        batch_size: The classifier trains on this many views at a time.
        scoring_batch_size: It scores this many views at a time, which needs less memory than
            training does. If it is left out, `batch_size` is used.
        learning_rate: This is the classifier's initial learning rate.
        anneal: If this is true, Adam's rate falls to zero along a cosine during the epochs, and
            again during the rounds. Otherwise it stays flat.
        optimiser: "adam" is the paper's. "sgd" follows the authors' code: momentum 0.9 and a rate
            that is divided by the epoch's number, then a flat rate and no momentum in the rounds.
        after_epoch: This function is called with the classifier's mean training loss after each
            epoch and each round. Pass `print` to watch the training.
        seed: This seeds every random draw. Torch's global generators are left as they were.
        device: The classifier trains on "cpu", "cuda" or "cuda:N". "auto" is the first GPU that
            works, or else the CPU.

    Returns:
        The trained model, which gives advice on new views.

    Raises:
        ValueError: If the objects, labels or settings are inconsistent, or other input is bad.
    """
    if method not in ("full", *subsetting.METHODS):
        raise ValueError(f"method must be 'greedy', 'one_shot' or 'full', not {method!r}")
    if not isinstance(classifier, nn.Module):
        raise ValueError(f"classifier must be a torch module, not a {type(classifier).__name__}")
    if optimiser not in ("adam", "sgd"):
        raise ValueError(f"optimiser must be 'adam' or 'sgd', not {optimiser!r}")
    if not isinstance(anneal, bool):
        raise ValueError(f"anneal must be True or False, not {anneal!r}")
    if not (after_epoch is None or callable(after_epoch)):
        raise ValueError(f"after_epoch must be a function, not {after_epoch!r:.40}")
    epochs, rounds = checks.as_count(epochs, "epochs", 0), checks.as_count(rounds, "rounds", 1)
    seed, margin = checks.as_count(seed, "seed", 0), checks.as_number(margin, "margin")
    delta = None if delta is None else checks.as_number(delta, "delta", 1)
    batch_size = checks.as_count(batch_size, "batch_size", 1)
    scoring_batch_size = _count_or(batch_size, scoring_batch_size, "scoring_batch_size")
    rate = checks.as_number(learning_rate, "learning_rate")
    if optimiser == "adam":
        in_epochs = in_rounds = Optimiser(batch_size, rate, "cosine" if anneal else "flat")
    else:
        in_epochs = Optimiser(batch_size, rate, "inverse", momentum=0.9)
        in_rounds = Optimiser(batch_size, rate, "flat", momentum=0.0)
    inputs, device = checks.as_inputs(views), chosen_device(device)
    object_names, label_names, setting_names = (
        checks.as_names(values, name, len(inputs))
        for name, values in (("objects", objects), ("labels", labels), ("settings", settings))
    )
    object_numbers = checks.number_objects(object_names, label_names)
    known = checks.known_settings(setting_names, all_settings)
    budget = _budget_count(budget, len(inputs))
    recommender_epochs = _count_or(
        enough_epochs(len(inputs)), recommender_epochs, "recommender_epochs"
    )

    with seeded(seed, device):
        classifier = copy.deepcopy(classifier).to(device)
        names = checks.class_names(label_names, classes, _n_outputs(classifier, inputs))
        data = Views(
            inputs,
            object_numbers,
            _places(label_names, names),
            _places(setting_names, known),
            checks.levels_of(known, known),
            len(names),
        )
        is_trainable = any(p.requires_grad for p in classifier.parameters())
        if (epochs or method != "full") and not is_trainable:
            raise ValueError("the classifier has nothing to train; pass method='full', epochs=0")
        if epochs:
            train = trainer(classifier, data, epochs, in_epochs, seed, after_epoch)
            for _ in range(epochs):
                train(torch.ones(len(data)))
        replaced = []
        if method != "full":
            replaced = subsetting.METHODS[method](
                lambda: score(classifier, inputs, scoring_batch_size).losses(data.labels),
                trainer(classifier, data, rounds, in_rounds, seed + 1, after_epoch),
                data.objects,
                budget,
                rounds,
                margin,
            ).tolist()
        scores = score(classifier, inputs, scoring_batch_size)

    supervision = targets.supervision(data, scores.losses(data.labels), delta)
    recommender = train_recommender(
        scores.features, data.settings, data.levels, supervision.targets(), seed, recommender_epochs
    )
    table, shape = supervision.counterfactuals.table.numpy(), tuple(inputs.shape[1:])
    return RecourseNet(
        classifier, names, known, table, supervision.delta, tuple(replaced), shape, recommender
    )


def _places(values: list[Setting], distinct: tuple[Setting, ...]) -> Tensor:
    place = {value: k for k, value in enumerate(distinct)}
    return torch.tensor([place[value] for value in values])


def _count_or(default: int, count: int | None, argument: str) -> int:
    return default if count is None else checks.as_count(count, argument, 1)


def _budget_count(budget: int | float, n_views: int) -> int:
    if isinstance(budget, Integral):
        return min(checks.as_count(budget, "budget", 0), n_views)
    return round(checks.as_number(budget, "budget, as a share,", 1) * n_views)


def _n_outputs(classifier: nn.Module, inputs: Tensor) -> int:
    try:
        return score(classifier, inputs[:2]).log_probabilities.shape[1]
    except (RuntimeError, AssertionError) as error:  # timm asserts on an image's size
        raise ValueError(
            f"the classifier does not take float32 views of shape {tuple(inputs.shape[1:])} "
            f"(images are channels first): {error}"
        ) from None
