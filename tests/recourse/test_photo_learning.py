"""The parts of `fit_photos`, on features and probabilities whose right answers are known."""

import numpy as np
import pytest
import torch
from scipy import stats
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from torch.nn.functional import pad

from refold.recourse.photos import head
from refold.recourse.photos.learning import learn_policy
from refold.recourse.photos.policy import UNKNOWN, Rule
from refold.recourse.photos.replay import Replay, over_objects


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def test_the_heads_agree_with_scikit_learn():
    labels, included = torch.arange(600) % 3, torch.rand(600) < 0.7
    features = torch.randn(600, 8) @ torch.rand(8, 8) + torch.eye(8)[labels]
    oracles = {
        head.logistic: LogisticRegression(C=1 / 50, tol=1e-8),
        head.discriminant: LinearDiscriminantAnalysis(solver="lsqr", shrinkage=0.1),
    }
    for fit, oracle in oracles.items():
        weights, bias = fit(features, labels, included)
        expected = oracle.fit(features[included].double(), labels[included]).predict_proba(features)
        np.testing.assert_allclose((features @ weights + bias).softmax(dim=1), expected, atol=0.01)


def test_a_head_that_only_memorises_objects_is_found_out():
    objects = torch.arange(240) // 4
    labels, features = objects % 2, torch.randn(60, 100)[objects] + torch.randn(240, 100) / 100
    folds = head.assign_folds(objects, labels, 0)
    assert (folds.view(60, 4) == folds[::4, None]).all()
    assert torch.bincount(2 * folds + labels).tolist() == [12] * 20
    fitted = head.fit_head(features.clone(), labels, folds)
    seen = fitted.head.encode(features, torch.tensor(False))[:, :-1].softmax(dim=1)
    assert (fitted.held_out.argmax(dim=1) == labels).float().mean() < 0.7
    assert seen.amax(dim=1).mean() < 0.75


def test_the_head_of_lower_loss_is_chosen_and_it_sets_strange_photos_aside():
    """The classes differ along a direction of little noise, which only the discriminant finds."""
    objects = torch.arange(120)
    labels, features = objects % 2, 5 + torch.randn(120, 1) + torch.randn(120, 4) / 50
    features[:, 0] += labels / 4
    fitted = head.fit_head(features.clone(), labels, head.assign_folds(objects, labels, 0))
    assert fitted.kind == "linear discriminant"
    usual_and_strange = torch.stack((features.mean(dim=0), torch.tensor([5.0, -5, 5, -5])))
    assert fitted.head.encode(usual_and_strange, torch.tensor(False))[:, -1].tolist() == [1, 0]


def test_the_interval_is_that_of_the_objects_means():
    values = torch.rand(12, 5)
    found = over_objects(values.ravel(), torch.arange(60) // 5 * 3)
    expected = stats.ttest_1samp(values.mean(dim=1), 0).confidence_interval()
    assert (found.low, found.high) == pytest.approx(expected)


def replay_of(clarity, n_objects=600, shared=0.0):
    """Each photo shows its class with the `clarity` of that class and setting, under noise of
    which a part is `shared` by the object's photos."""
    n_classes, n_settings = clarity.shape
    objects = torch.arange(n_objects).repeat_interleave(n_settings)
    labels, settings = objects % n_classes, torch.arange(n_settings).repeat(n_objects)
    noise = torch.randn(len(objects), n_classes) * (1 - shared**2) ** 0.5
    noise += shared * torch.randn(n_objects, n_classes)[objects]
    strength = clarity.T[settings]
    logits = strength * (strength * torch.eye(n_classes)[labels] + noise) - strength**2 / 2
    return Replay(logits, labels, objects, settings, n_settings)


def policy_from(replay, **choices):
    folds = head.assign_folds(replay.objects, replay.labels, 0)
    return learn_policy(replay, folds, Rule(**choices), 0).policy


def usable(logits):
    return pad(logits, (0, 1), value=1.0)


@pytest.mark.parametrize("situation", ["first photo", "unknown setting", "second photo"])
def test_the_gain_is_the_real_change_on_new_objects(situation):
    clarity = torch.tensor([0.7, 1.0, 2.0, 1.0]).repeat(3, 1)
    policy, new = policy_from(replay_of(clarity, 1500)), replay_of(clarity, 3000)
    views = torch.arange(len(new.labels))[:, None]
    for _ in range(1 + (situation == "second photo")):
        so_far, used = views, new.settings[views]
        told = torch.full_like(used, UNKNOWN) if situation == "unknown setting" else used
        _, setting, gain = policy.assess(usable(new.logits[views]), told)
        assert (setting[:, None] != told).all()
        views = torch.column_stack((views, 4 * new.objects + setting))
    change = new.is_right(views, "add") - new.is_right(so_far, "add")
    for third in gain.argsort().tensor_split(3):
        assert abs((gain - change)[third].mean()) < 0.035


@pytest.mark.parametrize("recommend", ["complement", "constant", "learnt"])
def test_it_asks_for_the_one_clear_setting(recommend):
    policy = policy_from(replay_of(torch.tensor([0.5, 3.0, 0.5]).repeat(2, 1)), recommend=recommend)
    advice = policy.assess(usable(torch.zeros(1, 1, 2)), torch.tensor([[0]]))
    assert advice.setting == 1 and advice.gain > 0.3


def test_of_equally_good_settings_it_asks_for_the_one_unlike_the_first():
    """Settings 0 and 1 give the same picture, and so do 2 and 3."""
    pair, twice = replay_of(torch.ones(3, 2)), torch.arange(1200).repeat_interleave(2)
    replay = Replay(
        pair.logits[twice], pair.labels[twice], pair.objects[twice], torch.arange(2400) % 4, 4
    )
    asked = policy_from(replay).assess(usable(torch.zeros(4, 1, 3)), torch.arange(4)[:, None])
    assert (asked.setting // 2).tolist() == [1, 1, 0, 0]


def test_it_can_learn_a_setting_for_each_kind_of_object():
    """Any photo narrows six classes to a pair. Each pair is told apart under its own setting."""
    objects = torch.arange(300).repeat_interleave(4)
    labels, settings = objects % 6, torch.arange(4).repeat(300)
    logits = 9.0 * (torch.arange(6) // 2 == labels[:, None] // 2) + torch.randn(1200, 6) / 5
    logits += 4 * torch.eye(6)[labels] * (settings == 1 + labels // 2)[:, None]
    policy = policy_from(Replay(logits, labels, objects, settings, 4), recommend="learnt")
    asked = policy.assess(usable(logits[::4, None]), settings[::4, None]).setting
    assert torch.equal(asked, 1 + labels[::4] // 2)


def test_the_rise_is_the_mean_over_retaking_a_tenth_to_a_half_of_the_photos():
    """Half of the photos are unsure and wrong, and their retake is sure and right."""
    objects, settings = torch.arange(200) // 2, torch.arange(200) % 2
    logits = torch.eye(2)[objects % 2] * torch.where(settings == 0, -0.1, 5)[:, None]
    folds = head.assign_folds(objects, objects % 2, 0)
    learnt = learn_policy(Replay(logits, objects % 2, objects, settings, 2), folds, Rule(), 0)
    assert (learnt.rise.mean, learnt.at_random.mean) == pytest.approx((0.3, 0.3))


def test_a_setting_that_is_best_only_by_luck_shows_no_rise_and_gives_no_gain():
    """Of 200 settings that show nothing, some seem good on the 20 objects that chose them."""
    objects, settings = torch.arange(4000) // 200, torch.arange(4000) % 200
    replay = Replay(torch.randn(4000, 2), objects % 2, objects, settings, 200)
    folds = head.assign_folds(objects, objects % 2, 0)
    learnt = learn_policy(replay, folds, Rule(recommend="constant"), 0)
    assert learnt.rise.low < 0 and not learnt.policy.calibration.gains.any()


def test_a_retake_that_repeats_the_first_photo_gains_nothing():
    assert not policy_from(replay_of(torch.ones(2, 3), 60, shared=1.0)).calibration.gains.any()


@pytest.mark.slow
def test_on_noise_retakes_help_is_a_false_alarm_in_under_one_fit_in_ten():
    """The guide says one in twenty. A true rate of one in five would pass once in 1,000 runs."""
    objects, settings = torch.arange(90) // 3, torch.arange(90) % 3
    labels, alarms = objects % 2, 0
    folds = head.assign_folds(objects, labels, 0)
    for _ in range(150):
        logits = head.fit_head(torch.randn(90, 32), labels, folds).held_out
        alarms += policy_from(Replay(logits, labels, objects, settings, 3)).calibration.gains.any()
    assert alarms <= 15
