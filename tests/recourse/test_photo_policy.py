"""The rules of `fit_photos`, on cases small enough to work out by hand."""

import pytest
import torch
from torch.nn.functional import pad

from refold.recourse.photos.policy import (
    UNKNOWN,
    Calibration,
    Policy,
    Rule,
    Values,
    combined,
    propose,
)
from refold.recourse.photos.replay import Estimate
from refold.recourse.photos.validation import is_shown_to_help

THREE_PHOTOS = torch.tensor([[[0.5, 0.5], [0.9, 0.1], [0.2, 0.8]]]).log()
VALUES = Values(
    by_setting=torch.tensor([0.9, 0.5, 0.4, 0.1]),
    by_class=torch.tensor([[0, 0, 0.5, 0], [0, 0, 0, 0], [0, 0, 0, 0]]),
    by_used_setting=torch.zeros(5, 4),
    complements=torch.tensor([[3.0, 2, 1, 0], *[[3, 0, 1, 2]] * 4]),
)


@pytest.mark.parametrize(
    ("combine", "of_all", "of_the_ends"),
    [
        ("add", 1 / (1 + (4 / 9) ** (1 / 3)), 1 / 3),  # by the geometric mean of the odds
        ("fuse", 1.6 / 3, 0.35),
        ("replace", 0.9, 0.2),
        ("last", 0.2, 0.2),
    ],
)
def test_each_way_to_combine_photos(combine, of_all, of_the_ends):
    assert combined(THREE_PHOTOS, combine)[0].tolist() == pytest.approx([of_all, 1 - of_all])
    without_the_second = combined(THREE_PHOTOS, combine, torch.tensor([[1.0, 0, 1]]))
    assert without_the_second[0, 0] == pytest.approx(of_the_ends)


@pytest.mark.parametrize(
    ("rule", "setting", "urgency"),
    [
        (Rule(), 3, 0.3 / 0.6),
        (Rule(recommend="constant", trigger="confidence"), 1, 0.4),
        (Rule(recommend="learnt", trigger="value"), 2, 0.4 * (0.4 + 0.6 * 0.5)),
    ],
)
def test_each_way_to_recommend_and_to_trigger(rule, setting, urgency):
    found = propose(rule, VALUES, torch.tensor([[0.6, 0.3, 0.1]]), torch.tensor([[0]]), None)
    assert [float(x) for x in found] == pytest.approx([setting, urgency])


def test_each_situation_has_its_own_gain_and_several_photos_their_own_calibration():
    flat = torch.tensor([[0.1, 0.1], [0.2, 0.2], [0.9, 0.9]])
    calibration = Calibration(torch.tensor([[0.0, 1]] * 3), flat, sharpness=torch.tensor(2.0))
    policy = Policy(Rule(), VALUES, calibration)
    photo = pad(torch.tensor([[[0.6, 0.3, 0.1]]]).log(), (0, 1), value=1.0)
    known, unknown = (policy.assess(photo, torch.tensor([[used]])) for used in (0, UNKNOWN))
    assert [float(known.gain), float(unknown.gain)] == pytest.approx([0.1, 0.2])
    assert known.probabilities[0].tolist() == pytest.approx([0.6, 0.3, 0.1])

    twice = policy.assess(photo.repeat(1, 2, 1), torch.tensor([[0, 1]]))
    assert twice.probabilities[0].tolist() == pytest.approx([36 / 46, 9 / 46, 1 / 46])
    assert float(twice.gain) == pytest.approx(10 / 46)  # no more than the chance of being wrong


def test_retakes_help_if_the_rule_is_shown_to_gain_or_it_gains_and_a_random_setting_is_shown_to():
    shown, unclear, harmful = (
        Estimate(mean, mean - 0.1, mean + 0.1) for mean in (0.2, 0.05, -0.05)
    )
    assert is_shown_to_help(shown, harmful) and is_shown_to_help(unclear, shown)
    assert not is_shown_to_help(unclear, unclear) and not is_shown_to_help(harmful, shown)
