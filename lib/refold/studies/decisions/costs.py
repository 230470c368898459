"""The costs of each task. They are ours: no provider or operator supplied them.

Each table has a row for each action and a column for each outcome.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from refold.datasets.cifar100 import CLASS_NAMES

DEMAND_STEP, MOST_DEMAND = 10, 1_000  # bikes; demand is rounded up to the step
_BIKE_STOCKS = (20, 50, 100, 200, 300, 400, 600, 800)
_CARD_STOCKS = (2, 5, 9)
_IDLE, _MISSED = 1, 3
BEST_QUANTILE = _MISSED / (_IDLE + _MISSED)  # of the demand, if any stock could be chosen

_PERSON, _WRONG_DESK, _WRONG_DESK_ON_MONEY, _URGENT_DELAY = 1, 4, 8, 6
_MONEY = ("banking", "credit_cards")
_URGENT = (
    "account_blocked",
    "card_declined",
    "freeze_account",
    "jump_start",
    "lost_luggage",
    "report_fraud",
    "report_lost_card",
    "travel_alert",
)

_WRONG_SUPERCLASS, _WRONG_REALM, _MISFILED_PERSON = 1, 3, 5
# CIFAR-100's superclasses, with the provider's numbers of their classes, in realms of our own.
_REALMS = {
    "animals": {
        "aquatic mammals": (4, 30, 55, 72, 95),
        "fish": (1, 32, 67, 73, 91),
        "insects": (6, 7, 14, 18, 24),
        "large carnivores": (3, 42, 43, 88, 97),
        "large omnivores and herbivores": (15, 19, 21, 31, 38),
        "medium mammals": (34, 63, 64, 66, 75),
        "non-insect invertebrates": (26, 45, 77, 79, 99),
        "reptiles": (27, 29, 44, 78, 93),
        "small mammals": (36, 50, 65, 74, 80),
    },
    "people": {"people": (2, 11, 35, 46, 98)},
    "plants": {
        "flowers": (54, 62, 70, 82, 92),
        "fruit and vegetables": (0, 51, 53, 57, 83),
        "trees": (47, 52, 56, 59, 96),
    },
    "household": {
        "food containers": (9, 10, 16, 28, 61),
        "household electrical devices": (22, 39, 40, 86, 87),
        "household furniture": (5, 20, 25, 84, 94),
    },
    "outdoors": {
        "large man-made outdoor things": (12, 17, 37, 68, 76),
        "large natural outdoor scenes": (23, 33, 49, 60, 71),
    },
    "vehicles": {"vehicles 1": (8, 13, 48, 58, 90), "vehicles 2": (41, 69, 81, 85, 89)},
}


def bike_stocking() -> pd.DataFrame:
    """Put out bikes for the next hour. An idle bike costs 1, and a rider turned away costs 3."""
    return _stocking(_BIKE_STOCKS, range(DEMAND_STEP, MOST_DEMAND + 1, DEMAND_STEP))


def card_stocking() -> pd.DataFrame:
    """Return the bikes' costs for a made-up demand that is written on a card as one digit."""
    return _stocking(_CARD_STOCKS, range(10))


def _stocking(stocks: Sequence[int], demands: Sequence[int]) -> pd.DataFrame:
    surplus = np.subtract.outer(stocks, demands)
    loss = np.where(surplus > 0, _IDLE * surplus, -_MISSED * surplus)
    return pd.DataFrame(loss, [f"stock {stock}" for stock in stocks], list(demands))


def routing(domain_of: dict[str, str]) -> pd.DataFrame:
    """Send a request to the automatic desk of one domain, or to a person, who costs 1.

    The right desk is free. A wrong one costs 4, or 8 if the request is about money. An urgent
    request costs 6 more at any desk.
    """
    desks, columns = sorted(set(domain_of.values())), {}
    for intent, domain in sorted(domain_of.items()):
        wrong = _WRONG_DESK_ON_MONEY if domain in _MONEY else _WRONG_DESK
        delay = _URGENT_DELAY if intent in _URGENT else 0
        columns[intent] = [delay + wrong * (desk != domain) for desk in desks] + [_PERSON]
    return pd.DataFrame(columns, [*desks, "a person"])


def filing() -> pd.DataFrame:
    """File a picture under one of CIFAR-100's superclasses.

    A wrong one costs 1 within the picture's realm, such as animals, and 3 outside it. A picture of
    a person that is filed anywhere else costs 5.
    """
    loss = pd.DataFrame(0, [name for realm in _REALMS.values() for name in realm], CLASS_NAMES)
    for realm in _REALMS.values():
        for superclass, numbers in realm.items():
            classes = [CLASS_NAMES[number] for number in numbers]
            loss[classes] = _MISFILED_PERSON if superclass == "people" else _WRONG_REALM
            loss.loc[list(realm), classes] = _WRONG_SUPERCLASS
            loss.loc[superclass, classes] = 0
    return loss
