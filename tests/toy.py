"""An experiment that takes no time, for tests of the trial store."""

import os
from dataclasses import dataclass

from refold.experiments.trial import Config, Experiment, over_seeds


@dataclass(frozen=True)
class ToyConfig(Config):
    scale: float = 1.0
    source: str | None = None
    failing_seed: int | None = None

    def sources(self):
        return (self.source,) if self.source else ()


def run(config, seed, context):
    if seed == config.failing_seed:
        raise RuntimeError("this seed fails")
    return {"value": config.scale * (seed + 1), "timings": {"process": os.getpid()}}


EXPERIMENT = Experiment("toy", 1, ToyConfig, run)


def trials(seeds=1, **config):
    return over_seeds(EXPERIMENT, [ToyConfig(**config)], seeds)
