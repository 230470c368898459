"""Models that released versions pickled, with what they predicted. Never write the files again."""

import pickle
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")


def written_by(version):
    return pickle.loads(Path(__file__).with_name(f"classifier_{version}.pickle").read_bytes())


@pytest.fixture
def stored():
    return written_by("0.1.0")


@pytest.mark.parametrize("name", ["average", "three sets"])
def test_it_loads_and_predicts_the_same(stored, name):
    then, X, y = stored[name], stored["X"], stored["y"]
    for model in (then["model"], pickle.loads(pickle.dumps(then["model"]))):
        assert model.expected_loss(X) == pytest.approx(then["expected_loss"], rel=1e-12)
        assert model.predict(X).tolist() == then["actions"]
        assert model.score(X, y) == stored["scorer"](model, X, y) == then["score"]
        assert model.summary().startswith("Folded") and "FoldedClassifier" in repr(model)


@pytest.mark.parametrize("name", ["average", "three sets"])
def test_it_prices_other_losses(stored, name):
    model, X, loss = stored[name]["model"], stored["X"], stored[name]["model"].loss.loss
    probabilities = model.outcome_probabilities(X)
    assert probabilities.min() == 0 and probabilities.sum(axis=1) == pytest.approx(1)
    assert model.expected_loss(X, 2 * loss) == pytest.approx(2 * stored[name]["expected_loss"])
    assert model.predict(X, np.ones((3, 10)) * [[2], [1], [3]]).tolist() == ["stock 5"] * len(X)
    # Demands 4, 5 and 6 are one set, and its mean losses fix their shares.
    if name == "three sets":
        within, counts = probabilities[0, 4:7], stored["outcome_counts"][4:7]
        assert within / within.sum() == pytest.approx(counts / counts.sum())


def test_it_can_be_trained_again_with_its_stored_loss_table(stored):
    model = stored["average"]["model"].set_params(n_sets=10).fit(stored["X"], stored["y"])
    assert model.actions_.tolist() == ["stock 2", "stock 5", "stock 9"]


@pytest.mark.parametrize(
    "name", ["average", "prior column", "prior column, two sets", "tied actions"]
)
def test_a_model_of_the_second_release_gives_all_that_it_gave(name):
    stored = written_by("0.2.0")
    then, X, y = stored[name], stored["X"], stored["y"]
    for model in (then["model"], pickle.loads(pickle.dumps(then["model"]))):
        assert model.expected_loss(X) == pytest.approx(then["expected_loss"], rel=1e-12)
        assert model.outcome_probabilities(X) == pytest.approx(then["probabilities"], rel=1e-12)
        assert model.predict(X).tolist() == then["actions"]
        assert model.score(X, y) == then["score"]
        assert model.summary() == then["summary"] and model.sets_ == then["sets"]
    assert stored["scorer"](stored["average"]["model"], X, y) == stored["average"]["score"]


@pytest.mark.parametrize(("version", "name"), [("0.1.0", "three sets"), ("0.2.0", "prior column")])
def test_a_stored_model_takes_priors_and_gives_a_report(version, name):
    stored = written_by(version)
    model, X, y = stored[name]["model"], stored["X"], stored["y"]
    only_the_second = np.eye(len(model.loss.loss.T))[1]
    assert model.expected_loss(X, priors=only_the_second)[0] == pytest.approx(model.loss.loss[:, 1])
    assert model.report(X, y).mean_loss == pytest.approx(-stored[name]["score"])
