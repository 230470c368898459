"""The hyperparameters of a recourse trial. Default sizes are the paper's, for ShapeNet-Large."""

from dataclasses import dataclass
from typing import Literal

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from refold.files import UserError
from refold.studies.shared.recoursenet.datasets import DATASETS
from refold.trials.config import Config
from refold.trials.trial import Deferred, Experiment, Labelled, Metrics

STEPS = 50  # the steps of an accuracy curve, 0.02 each, as in the paper
STREAM_SHARE = 0.2  # the share of views that may be retaken when they arrive one at a time
_SIZES = range(16, 513)  # pixels


@dataclass(frozen=True)
class RecourseConfig(Config):
    dataset: str = "shapenet"  # one of DATASETS
    train_objects: PositiveInt = 2_500  # an upper limit
    validation_objects: PositiveInt = 200
    test_objects: PositiveInt = 800
    views: PositiveInt = 4  # the number of views of each training object
    image_size: PositiveInt = 224
    severity: PositiveFloat = 1.0  # the power of each setting's factors, for skin and digits

    # The next three apply only to meshes.
    good_share: PositiveFloat = 0.8  # the share of objects seen under their class's good setting
    class_cues: bool = True  # if not, all classes share their good and corrupted settings
    pilot_epochs: PositiveInt = 10  # for the pilot classifier, which finds the good settings

    network: Literal["resnet18", "small", "linear"] = "resnet18"
    backbone: Literal["resnet18.a1_in1k"] | None = None  # frozen, under a linear network
    width: PositiveInt = 64
    # The paper says Adam, and the authors' code runs SGD. The pilot takes Adam in either case, so
    # that both are tested on the same task.
    optimiser: Literal["adam", "sgd"] = "adam"
    batch_size: PositiveInt = 32  # this and the next two apply under Adam
    learning_rate: PositiveFloat = 1e-3
    anneal: bool = False
    sgd_batch_size: PositiveInt = 32
    sgd_rate: PositiveFloat = 1e-3
    epochs: PositiveInt = 30  # the epochs of training on all views
    rounds: PositiveInt = 100  # greedy rounds; each trains for one epoch
    budget_share: PositiveFloat = 0.1  # the paper's budget b, as a share of the training views
    margin: NonNegativeFloat = 0.0

    head_epochs: PositiveInt = 20  # for each recommender and each baseline's regressor
    irm_backbone: Literal["resnet18.a1_in1k", "classifier"] = "resnet18.a1_in1k"
    irm_classifier: Literal["full", "greedy"] = "greedy"  # the paper takes "full"
    validated: bool = False  # choose δ on validation objects
    out_of_fold: bool = True  # if validated, also try targets from held-out objects
    all_classifiers: bool = True  # if not, leave out one-shot and the longer full-data training
    by_class_and_epoch: bool = False  # keep what the paper's Figures 6 to 8 show
    scored_on: Literal["test", "validation"] = "test"
    example_retakes: NonNegativeInt = 6  # how many to store for the chapter to show

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.dataset not in DATASETS:
            raise UserError(f"dataset must be one of {', '.join(DATASETS)}, not {self.dataset!r}")
        if self.image_size not in _SIZES:
            raise UserError(
                f"image_size must be from {_SIZES[0]} to {_SIZES[-1]}, not {self.image_size}"
            )
        if self.backbone and (self.network, self.irm_backbone) != ("linear", "classifier"):
            raise UserError("a frozen backbone needs network linear and irm_backbone classifier")
        if self.budget_share > 1:
            raise UserError(f"budget_share must be at most 1, not {self.budget_share}")

    def data_id(self) -> str:
        return self.dataset

    def sources(self) -> tuple[str, ...]:
        return DATASETS[self.dataset].sources


def labelled(config: RecourseConfig, metrics: Metrics) -> Labelled:
    """Yield a trial's metrics in groups, each with the columns that label it.

    `module` says whether a method is a classifier, a trigger or a recommender, and `classifier`
    which one it ran with. The other metrics describe the task, or the whole method.
    """
    others = dict(metrics)

    def label(module: str, method: str, classifier: str = "greedy") -> dict[str, str]:
        return {"module": module, "method": method, "classifier": classifier}

    for name, accuracies in others.pop("classifiers").items():
        renamed = {_METRIC_IDS[key]: value for key, value in accuracies.items()}
        yield label("classifier", name, name), renamed
    for whose, accuracies in others.pop("one_recommender", {}).items():
        for name, accuracy in accuracies.items():
            yield label("classifier", name, name), {f"accuracy_with_{whose}_recommender": accuracy}
    for classifier, curves in others.pop("triggers").items():
        for name, curve in curves.items():
            yield label("trigger", name, classifier), {"accuracy_curve": curve}
    for name in ("rule", "ranked", "streamed"):
        yield label("trigger", name), others.pop(name)
    for name, accuracies in others.pop("accuracy_by_class", {}).items():
        yield label("recommender", name), {"accuracy_by_class": accuracies}
    for name, curve in others.pop("recommenders").items():
        classifier = config.irm_classifier if name == "irm" else "greedy"
        yield label("recommender", name, classifier), {"accuracy_curve": curve}
    yield {}, {_METRIC_IDS.get(key, key): value for key, value in others.items()}


# Where a metric's id in the results differs from its stored name.
_METRIC_IDS = {
    "train": "training_accuracy",
    "before": "accuracy_no_retake",
    "after": "accuracy_all_retaken",
    "good": "good_setting",
    "spoilt": "corrupted",
    "table": "counterfactual_table",
}

_RUN = Deferred("refold.studies.shared.recoursenet.experiment")
EXPERIMENT = Experiment("recourse", 1, RecourseConfig, _RUN, labelled, trains=True)
