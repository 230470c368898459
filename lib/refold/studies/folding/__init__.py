"""The idea of a fold: Figures 2.1 and 3.1, and propositions 1 and 3."""

from dataclasses import dataclass

from pydantic import PositiveInt

from refold.studies.folding.experiment import EXPERIMENT, PropositionsConfig
from refold.trials.config import Config
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, over_seeds


@dataclass(frozen=True)
class Parameters(Config):
    loss: tuple[tuple[float, ...], ...] = ((1, 0, 0), (0, 0, 1))  # of Figure 2.1: three outcomes
    seeds: PositiveInt = 5


def parts(profile: Profile, chosen: Parameters) -> Plan:
    """Return the checks of the propositions. They take a second, so no profile shrinks them."""
    return {"propositions": over_seeds(EXPERIMENT, [PropositionsConfig()], chosen.seeds)}


STUDY = Study(
    __name__, Parameters, parts, checks=over_seeds(EXPERIMENT, [PropositionsConfig(10)], 1)
)
