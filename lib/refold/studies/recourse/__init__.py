"""RecourseNet on the paper's synthetic task, on a planted control and on digits, and its
two propositions."""

from dataclasses import replace

from refold.studies.recourse import propositions
from refold.studies.shared.recoursenet.scales import (
    DIGITS,
    PLANTED,
    SEEDS,
    SYNTHETIC,
    TINY,
    Parameters,
    check,
    seeded_parts,
)
from refold.trials.config import given
from refold.trials.study import Study
from refold.trials.trial import Plan, Profile, Trial, over_seeds


def parts(profile: Profile, chosen: Parameters) -> Plan:
    configs = {"synthetic": SYNTHETIC, "planted": PLANTED, "digits": DIGITS}
    if profile == "quick":
        configs = {
            part: replace(replace(config, **TINY), network=config.network, train_objects=200)
            for part, config in configs.items()
        }
    changes = given(epochs=chosen.epochs, rounds=chosen.rounds, budget_share=chosen.budget_share)
    seeds = chosen.seeds or SEEDS[profile]
    checked = over_seeds(propositions.EXPERIMENT, [propositions.PropositionsConfig()], seeds)
    return seeded_parts(configs, seeds, changes) | {"propositions": checked}


STUDY = Study(
    __name__,
    Parameters,
    parts,
    checks=[
        check(SYNTHETIC, learning_rate=0.1),
        check(PLANTED, learning_rate=0.1, test_objects=200, head_epochs=16),
        check(DIGITS, network="linear", learning_rate=0.01),
        Trial(propositions.EXPERIMENT, propositions.PropositionsConfig(cases=50), seed=0),
    ],
    is_headline=lambda part, config: part == "synthetic",
    benchmark=lambda: {"digits": parts("standard", Parameters(1, epochs=1, rounds=5))["digits"]},
)
