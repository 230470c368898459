"""The settings of the paper's dense network, and its experiment."""

from dataclasses import dataclass
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from refold.trials.config import Config
from refold.trials.trial import Deferred, Experiment, Labelled, Metrics


@dataclass(frozen=True)
class DenseConfig(Config):
    n_outcomes: PositiveInt
    # The paper's "relative mean-square error" may divide by each matrix's size or by each entry.
    relative_to: tuple[Literal["matrix", "entry"], ...] = ("matrix", "entry")
    n_actions: PositiveInt = 2
    n_train: PositiveInt = 10_000
    n_test: PositiveInt = 1_000
    samples: PositiveInt = 1_000  # Monte Carlo draws behind each label
    layers: PositiveInt = 4
    width: PositiveInt = 64
    epochs: PositiveInt = 500
    batch_size: PositiveInt = 250  # the paper states neither this nor the optimiser
    learning_rate: PositiveFloat = 2e-3  # Adam starts here, and decays to zero along a cosine


def _by_reading(config: DenseConfig, metrics: Metrics) -> Labelled:
    for reading in config.relative_to:
        yield {"method": "dense_network", "reading": reading}, metrics[reading]
    yield {"method": "second_label"}, {"accuracy": metrics["label_agreement"]}


_RUN = Deferred("refold.studies.amortization.experiment")
EXPERIMENT = Experiment("amortized_dense", 1, DenseConfig, _RUN, _by_reading, trains=True)
