from functools import cache
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from safetensors.torch import save_file
from torch import nn

from refold import recourse
from refold.recourse import RecourseNet, RetakeBudget, devices, model_file

CLASSES = ["ant", "bee", "cat", "dog"]
SETTINGS = [("near", 1), ("far", 1), ("far", 2)]


def task(n_objects=120, seed=0):
    """Insects can be told apart only from near, and pets only from far under light 2."""
    rng, rows = np.random.default_rng(seed), []
    for k in range(n_objects):
        pet, sign = k % 4 // 2, 2 * (k % 2) - 1
        for setting in SETTINGS:
            shown = setting == SETTINGS[2 * pet]
            x = np.array([2 * pet - 1, sign * shown * (1 - pet), sign * shown * pet])
            rows.append((x + rng.normal(0, 0.1, 3), f"object {k}", CLASSES[k % 4], setting))
    views, objects, labels, settings = map(list, zip(*rows, strict=True))
    return {"views": np.array(views), "objects": objects, "labels": labels, "settings": settings}


def linear(n_outputs=4):
    torch.manual_seed(0)
    return nn.Linear(3, n_outputs)


def fitted(classifier=None, **changes):
    options = task() | {"epochs": 10, "rounds": 5, "learning_rate": 0.1, "recommender_epochs": 30}
    return recourse.fit(classifier or linear(), **options | changes)


@pytest.fixture(scope="module")
def model():
    return fitted(recommender_epochs=None)


def advice_of(model):
    test = task(20, seed=1)
    return model.advise_all(test["views"], test["settings"])


def test_it_asks_for_the_setting_that_shows_the_class(model):
    test = task(20, seed=1)
    for advice, label, setting in zip(
        advice_of(model), test["labels"], test["settings"], strict=True
    ):
        best = SETTINGS[2 * (label in ("cat", "dog"))]
        assert advice.setting == best
        assert advice.prediction == label if setting == best else advice.retake
        assert advice.retake == (advice.gain > 0)
        assert advice.confidence == advice.probabilities[CLASSES.index(advice.prediction)]


def test_one_view_a_share_and_a_running_budget(model):
    test, budget = task(20, seed=1), RetakeBudget(0.25)
    pairs = list(zip(test["views"], test["settings"], strict=True))
    assert model.advise(*pairs[1]).gain == pytest.approx(advice_of(model)[1].gain, abs=1e-5)
    ranked = model.advise_all(test["views"], test["settings"], share=0.25)
    assert sum(a.retake for a in ranked) == 15
    assert min(a.gain for a in ranked if a.retake) >= max(a.gain for a in ranked if not a.retake)
    streamed = [model.advise(*pair, budget=budget).retake for pair in pairs]
    assert 5 < sum(streamed) == budget.retaken <= 15


def test_fitting_is_seeded_and_leaves_the_callers_things_alone():
    classifier = nn.Sequential(linear(), nn.Dropout(0.1))
    weights, state = classifier[0].weight.clone(), torch.get_rng_state()
    first = fitted(classifier)
    assert torch.equal(classifier[0].weight, weights) and torch.equal(torch.get_rng_state(), state)
    torch.manual_seed(5)
    assert advice_of(first) == advice_of(fitted(classifier))


def test_a_trained_classifier_can_be_left_as_it_is(model):
    frozen = fitted(model.classifier, method="full", epochs=0, recommender_epochs=1)
    assert torch.equal(frozen.classifier.weight, model.classifier.weight)
    assert frozen.replaced == () and len(model.replaced) == 36


@pytest.mark.parametrize("anneal", [False, True])
def test_the_schedule_and_the_losses_are_those_of_a_plain_loop(anneal):
    data, classifier, expected, losses = task(), linear(), [], []
    views = torch.tensor(data["views"]).float()
    labels = torch.tensor([CLASSES.index(label) for label in data["labels"]])
    for phase in (4, 3):  # the epochs, then the rounds
        adam = torch.optim.Adam(classifier.parameters())
        for step in range(phase):
            adam.param_groups[0]["lr"] = 0.05 * (1 + np.cos(np.pi * anneal * step / phase))
            adam.zero_grad()
            (loss := nn.functional.cross_entropy(classifier(views), labels)).backward()
            adam.step()
            expected.append(loss.item())
    whole = {"budget": 0, "batch_size": 360, "recommender_epochs": 1}
    fitted(epochs=4, rounds=3, anneal=anneal, after_epoch=losses.append, **whole)
    assert losses == pytest.approx(expected, rel=1e-4)


def test_a_replaced_view_is_trained_on_as_its_better_sibling():
    classifier, losses = nn.Linear(1, 2, bias=False), []
    classifier.weight.data = torch.tensor([[1.0], [0.0]])
    one_object = {"objects": [0, 0], "labels": [0, 0], "settings": ["good", "bad"]}
    schedule = {"epochs": 0, "rounds": 1, "budget": 1, "recommender_epochs": 1}
    views = np.array([[2.0], [-1.0]])
    recourse.fit(classifier, views, after_epoch=losses.append, **one_object, **schedule)
    assert losses == pytest.approx([np.log1p(np.exp(-2))])


def test_all_settings_break_ties_and_may_hold_one_with_no_view(tmp_path):
    alike = {"views": np.ones((40, 3)), "objects": np.arange(40) // 2, "labels": [0] * 40}
    alike |= {"settings": ["a", "b"] * 20, "method": "full", "epochs": 0, "recommender_epochs": 60}
    assert fitted(**alike).advise(np.ones(3), "b").setting == "a"
    fitted(**alike, all_settings=["c", "b", "a"]).save(tmp_path / "model")
    loaded = RecourseNet.load(tmp_path / "model", linear())
    assert {loaded.advise(np.ones(3), setting).setting for setting in "abc"} == {"b"}


def test_views_are_scored_in_batches_of_their_own_size():
    classifier, sizes = linear(), {True: set(), False: set()}
    classifier.register_forward_pre_hook(lambda layer, x: sizes[layer.training].add(len(x[0])))
    fitted(classifier, batch_size=60, scoring_batch_size=180, recommender_epochs=1)
    assert (max(sizes[True]), max(sizes[False])) == (60, 180)


@pytest.mark.slow
def test_uneven_groups_single_views_and_unseen_pairs():
    whole = task()
    kept = [
        k
        for k, (label, setting) in enumerate(zip(whole["labels"], whole["settings"], strict=True))
        if k % 7 > 1 and (label, setting) != ("dog", ("near", 1))
    ]
    uneven = {name: [values[k] for k in kept] for name, values in whole.items()}
    model = fitted(method="one_shot", recommender_epochs=None, **uneven)
    assert np.isfinite(model.counterfactuals).all()
    assert model.advise([1.0, 0, 0], ("near", 1)).setting == ("far", 2)

    alone = fitted(objects=range(360), delta=0)
    assert alone.replaced == ()
    assert {advice.setting for advice in advice_of(alone)} == {("near", 1), ("far", 2)}

    one = fitted(views=whole["views"][:1], objects=[0], labels=[2], settings=["only"], epochs=50)
    advice = one.advise(whole["views"][0], "only")
    assert (advice.prediction, advice.setting) == (2, "only")


def test_the_margin_and_delta_reach_their_modules():
    model = fitted(margin=100, delta=0.25, epochs=1, rounds=1, recommender_epochs=1)
    assert (model.replaced, model.delta) == ((), 0.25)


def test_pandas_and_tensors_give_the_same_model():
    data = task()
    same = fitted(
        views=torch.tensor(data["views"]),
        objects=pd.Series(data["objects"]),
        labels=np.array(data["labels"]),
        settings=pd.DataFrame(data["settings"]),
    )
    assert advice_of(same) == advice_of(fitted())


@pytest.mark.parametrize("name", ["test_resnet", "test_vit"])
@pytest.mark.slow
def test_timm_models_on_bytes(name, tmp_path):
    def network():
        return timm.create_model(name, num_classes=2, **({"img_size": 32} if "vit" in name else {}))

    torch.manual_seed(0)
    labels = torch.arange(33) // 3 % 2
    images = torch.randint(0, 60, (33, 3, 32, 32), dtype=torch.uint8)
    images[labels == 1, 0] += 190
    groups = {"objects": torch.arange(33) // 3, "settings": torch.arange(33) % 3}
    schedule = {"epochs": 8, "rounds": 2, "batch_size": 8, "recommender_epochs": 5}
    model = recourse.fit(network(), images, labels=labels, **schedule, **groups)
    model.save(tmp_path / "model")
    advice = RecourseNet.load(tmp_path / "model", network()).advise_all(images, groups["settings"])
    assert [one.prediction for one in advice] == labels.tolist()
    assert advice == model.advise_all(images / 255, groups["settings"])


def changed(name, index, value):
    values = list(task()[name])
    values[index] = value
    return {name: values}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (changed("labels", 1, "dog"), "object 'object 0' has the label 'ant' in view 0 and 'dog'"),
        (changed("labels", 4, None), r"labels\[4\] must be text or a finite number"),
        (changed("objects", 2, float("nan")), r"objects\[2\] must be"),
        (changed("settings", 3, "near"), r"settings\[3\] is 'near' and settings\[0\] is"),
        (changed("settings", 3, ("near", "1")), "each always text or always a number"),
        (changed("views", 5, np.full(3, np.inf)), "view 5 holds a value that is not finite"),
        (changed("views", 5, np.zeros(2)), "arrays of one shape"),
        ({"labels": ["ant"]}, "360 views, but 1 entries in labels"),
        ({"labels": [4] * 360}, "the label 4 is not among the classifier's 4 classes"),
        ({"classes": CLASSES[:3]}, "has 4 outputs"),
        ({"views": np.zeros((360, 5))}, r"does not take float32 views of shape \(5,\)"),
        ({"views": np.zeros((0, 3))}, "must have the shape"),
        ({"classifier": linear(1)}, "at least two classes"),
        ({"classifier": linear().requires_grad_(False)}, "nothing to train"),
        ({"classifier": "resnet18"}, "must be a torch module"),
        ({"method": "best"}, "method must be"),
        ({"budget": 1.5}, "from 0 to 1"),
        ({"budget": -1}, "at least 0"),
        ({"all_settings": SETTINGS[1:]}, r"all_settings lacks \('near', 1\)"),
        ({"all_settings": SETTINGS * 2}, "each setting once"),
        ({"all_settings": [*SETTINGS, "near"]}, r"all_settings\[3\] is 'near'"),
        ({"anneal": "no"}, "anneal must be True or False"),
        ({"after_epoch": True}, "after_epoch must be a function"),
        ({"recommender_epochs": 0}, "recommender_epochs must be"),
        ({"scoring_batch_size": 0}, "scoring_batch_size must be"),
        ({"rounds": 0}, "rounds must be"),
        ({"device": "cuda:99"}, "not available"),
    ],
)
def test_bad_input_is_named(changes, message):
    with pytest.raises(ValueError, match=message):
        fitted(**changes)


def test_too_many_settings_are_refused():
    with pytest.raises(ValueError, match="1,001 distinct settings"):
        fitted(
            views=np.zeros((1001, 3)), objects=[0] * 1001, labels=[0] * 1001, settings=range(1001)
        )


def test_advice_needs_a_known_setting_and_the_trained_shape(model):
    assert (
        model.advise(np.zeros(3), ("near", 2)).setting in SETTINGS
    )  # known levels, newly combined
    with pytest.raises(ValueError, match=r"the setting \('above', 1\) is unknown"):
        model.advise(np.zeros(3), ("above", 1))
    with pytest.raises(ValueError, match=r"must have the shape \(3,\)"):
        model.advise(np.zeros((2, 3)), ("near", 1))


def test_a_saved_model_gives_the_same_advice(model, tmp_path):
    model.notes["made by"] = ["a test"]
    model.save(tmp_path / "model.safetensors")
    loaded = RecourseNet.load(tmp_path / "model.safetensors", nn.Linear(3, 4))
    assert advice_of(loaded) == advice_of(model)
    for name in ("classes", "settings", "delta", "replaced", "view_shape", "notes"):
        assert getattr(loaded, name) == getattr(model, name)
    with pytest.raises(ValueError, match="another classifier's weights"):
        RecourseNet.load(tmp_path / "model.safetensors", nn.Linear(3, 5))


def test_a_file_of_version_1_opens():
    stored = RecourseNet.load(Path(__file__).parent / "model_version_1.safetensors", linear())
    assert stored.classes == tuple(CLASSES) and len(stored.replaced) == 36
    assert stored.advise([1.0, 0, 1], ("far", 2)).prediction == "dog"
    blurred = stored.advise([-1.0, 0, 0], ("far", 2))
    assert (blurred.retake, blurred.setting) == (True, ("near", 1))


def test_other_files_are_refused(model, tmp_path, monkeypatch):
    path = tmp_path / "model"
    model.save(path)
    path.write_bytes(path.read_bytes()[:-9])
    save_file({"x": torch.zeros(1)}, tmp_path / "foreign")
    torch.save(linear(), tmp_path / "pickle")
    for name in ("model", "foreign", "pickle"):
        with pytest.raises(ValueError, match="not a whole RecourseNet file"):
            RecourseNet.load(tmp_path / name, linear())
    with monkeypatch.context() as patch:
        patch.setitem(model_file.VERSIONS, model_file.FORMAT, 2)
        model.save(path)
    with pytest.raises(ValueError, match="upgrade Refold"):
        RecourseNet.load(path, linear())


def test_auto_falls_back_to_the_cpu_for_a_listed_card_that_cannot_be_used(monkeypatch):
    listing = Mock(**{"cuda.is_available.return_value": True, "cuda.device_count.return_value": 1})
    listing.ones.side_effect = RuntimeError("CUDA error: no kernel image is available")
    listing.__version__, listing.cuda.get_device_capability.return_value = "2.14.1", (7, 0)
    monkeypatch.setattr(devices, "torch", listing)
    monkeypatch.setattr(devices, "_error_on", cache(devices._error_on.__wrapped__))  # a new cache
    assert fitted(device="auto", recommender_epochs=1).classifier.weight.device.type == "cpu"
    listing.ones.assert_called_once_with(2, device="cuda:0")
    with pytest.raises(ValueError, match=r"'cuda' is not available; use auto, cpu\n.*cu126"):
        fitted(device="cuda")
