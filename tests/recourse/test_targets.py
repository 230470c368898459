import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from refold.recourse.recoursenet import targets
from refold.recourse.recoursenet.recommender import Recommender, train_recommender
from refold.recourse.views import Views

# object, class, setting, true-class probability
ROWS = [
    (0, 0, 0, 0.9),
    (0, 0, 1, 0.5),
    (1, 0, 1, 0.3),
    (1, 0, 2, 0.2),
    (2, 1, 1, 0.1),
    (2, 1, 2, 0.8),
]
OBJECTS, LABELS, SETTINGS, CONFIDENCE = map(torch.tensor, zip(*ROWS, strict=True))
VIEWS = Views(torch.zeros(6, 1), OBJECTS, LABELS, SETTINGS, torch.arange(3)[:, None], 3)


def test_the_table_averages_by_class_and_setting_and_fills_unseen_pairs():
    found = targets.counterfactuals(VIEWS, -CONFIDENCE.log())
    expected = [[0.9, 0.4, 0.2], [0.9, 0.1, 0.8], [0.9, 0.3, 0.5]]
    np.testing.assert_allclose(found.table, expected, rtol=1e-6)
    assert found.best_settings().tolist() == [0, 2, 0]  # class 1 was never seen under setting 0


@pytest.mark.parametrize(
    ("delta", "expected"),
    [(None, [0, 0, 0, 0, 2, 2]), (1.0, [0, 0, 1, 1, 2, 2]), (0.0, [0, 0, 0, 0, 2, 2])],
)
def test_an_object_with_no_good_view_has_its_classes_best_setting_as_target(delta, expected):
    supervision = targets.supervision(VIEWS, -CONFIDENCE.log(), delta)
    assert supervision.targets().argmax(dim=1).tolist() == expected
    assert supervision.targets().isfinite().sum(dim=1).tolist() == [1] * 6


@given(st.lists(st.integers(1, 20), min_size=1, max_size=12))
def test_the_automatic_delta_makes_the_widest_cut(twentieths):
    confidence = np.array(twentieths) / 20

    def width(above):
        return confidence[above].mean() - confidence[~above].mean()

    inside = confidence > 1 - targets.automatic_delta(torch.from_numpy(confidence))
    cuts = [confidence > value for value in set(confidence) - {confidence.max()}]
    assert width(inside) == pytest.approx(max(map(width, cuts))) if cuts else inside.all()


def test_an_object_with_two_views_under_one_setting_is_scored_by_the_better():
    views = Views(torch.zeros(2, 1), *torch.zeros(3, 2, dtype=torch.long), torch.zeros(1, 1), 1)
    assert targets.sibling_scores(views, torch.tensor([2.0, 0.5])).tolist() == [[-0.5]]


def test_the_recommender_reads_both_the_setting_and_features_of_any_scale():
    kinds, settings, levels = torch.arange(64) % 2, torch.arange(64) // 32, torch.arange(4)[:, None]
    features, wanted = 1000 + kinds[:, None] / 100, 2 * settings + kinds
    one_each = targets.one_target_each(wanted, 4)
    model = train_recommender(features, settings, levels, one_each, seed=0, epochs=100)
    assert torch.equal(model.recommend(features, levels[settings]), wanted)


def test_a_settings_probability_is_the_product_of_its_components():
    levels = torch.cartesian_prod(torch.arange(2), torch.arange(3))
    features = torch.randn(4, 5)
    joint = Recommender(features, levels)(features, levels[:4]).exp().view(4, 2, 3).detach()
    np.testing.assert_allclose(joint.sum(dim=(1, 2)), 1, rtol=1e-5)
    product = joint.sum(dim=2, keepdim=True) * joint.sum(dim=1, keepdim=True)
    np.testing.assert_allclose(joint, product, rtol=1e-5)
