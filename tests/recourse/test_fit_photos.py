import functools
import gzip
import json
import subprocess
import sys
from importlib import import_module
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import timm
import torch
from PIL import Image
from scipy import stats
from torch import nn

from refold import recourse
from refold.datasets.recourse.leaves import DISEASES, leaves
from refold.recourse import RecourseNet, RetakeBudget, model_file
from refold.recourse.photos.backbone import Backbone
from refold.recourse.photos.images import PhotoStream

TINY = {"network": "test_resnet", "pretrained": False, "size": 32}
LEAVES = leaves(75)
TRAIN, TEST = LEAVES[:240], LEAVES[240:]
NO_HELP = pytest.mark.filterwarnings("ignore:Retakes did not help")


@functools.cache
def fitted(**choices):
    return recourse.fit_photos(TRAIN, **TINY, **choices)


@pytest.fixture
def model():
    return fitted()


def advice_of(model, **options):
    return model.advise_all(TEST["file"], TEST["setting"], **options)


def test_it_says_which_settings_are_good_and_asks_only_for_what_is_new_and_worth_it(model):
    assert model.validation.retakes_help and "Retakes help" in str(model.validation)
    by_setting = model.validation.by_setting
    assert by_setting.index[-1] == "from afar"
    for disease, (_, shown_under) in DISEASES.items():
        assert by_setting.loc[shown_under, disease] == 1
    names = model.plot_settings().axes[0].get_yticklabels()
    assert [name.get_text() for name in names] == list(by_setting.index)
    advice = advice_of(model)
    assert 0 < sum(one.retake for one in advice) < len(advice)
    for one, used in zip(advice, TEST["setting"], strict=True):
        assert one.setting != used and one.gain <= 1 - one.confidence + 1e-6
        assert one.retake == (one.gain >= model.cost) == (not one.reason)


def test_advice_from_several_photos_until_no_setting_is_left(model):
    photo_under = dict(zip(TEST["setting"][:4], TEST["file"][:4], strict=True))
    used = ["from afar"]
    while (advice := model.advise_after([photo_under[s] for s in used], used)).setting:
        used.append(advice.setting)
    assert sorted(used) == list(model.settings)
    assert (advice.retake, advice.gain, advice.reason) == (False, 0, "Every setting has been used.")
    assert sum(advice.probabilities) == pytest.approx(1)

    known, unknown = (model.advise(photo_under["tip"], setting) for setting in ("tip", None))
    assert unknown.probabilities == known.probabilities and unknown.setting in model.settings


def test_a_share_and_a_budget_say_why_they_refuse(model):
    wanted = TEST[[one.retake for one in advice_of(model)]][:5]
    four = model.advise_all(wanted["file"][:4], wanted["setting"][:4], share=0.2)
    assert {one.reason for one in four} == {
        "A share of 0.2 allows no retake until there are 5 views, not 4."
    }
    budget, first = RetakeBudget(0.2), wanted.iloc[0]
    streamed = [model.advise(first["file"], first["setting"], budget=budget) for _ in range(5)]
    assert [one.retake for one in streamed] == [False] * 4 + [True]
    assert all("until there are 5 views" in one.reason for one in streamed[:4])


def test_evaluate_agrees_with_playing_the_advice_one_photo_at_a_time(model):
    advice, evaluation = advice_of(model, share=0.3), model.evaluate(TEST)
    photos, right = TEST.set_index(["object", "setting"])["file"], []
    for row, one in zip(TEST.itertuples(), advice, strict=True):
        if one.retake:
            both = [row.file, photos[row.object, one.setting]]
            one = model.advise_after(both, [row.setting, one.setting])
        right.append(one.prediction == row.label)
    curves = evaluation.curves.set_index(["method", "share"])["accuracy"]
    assert curves["model", 0.3] == pytest.approx(np.mean(right))
    assert curves["none", 1] == pytest.approx(
        (TEST["label"] == [a.prediction for a in advice]).mean()
    )
    assert (curves.unstack().max() == curves["oracle"]).all()
    promised = evaluation.gains.query("chosen_by == 'share' and share == 0.3")["gain"].item()
    assert promised == pytest.approx(np.mean([one.gain for one in advice if one.retake]), abs=1e-5)
    assert json.loads(evaluation.to_json())["n_objects"] == 15 and evaluation.substituted == 0

    # A random setting that replaces every photo is right as often as a first photo is.
    assert curves["random_replace", 1] == pytest.approx(curves["none", 0])


def test_evaluate_takes_its_intervals_over_objects_and_pairs_the_lead(model):
    evaluation = model.evaluate(TEST)
    by_object = evaluation.by_object.xs(0.3, axis=1, level="share")
    row = evaluation.curves.query("method == 'none' and share == 0.3").iloc[0]
    for found, values in [
        (row[["accuracy", "low", "high"]], by_object["none"]),
        (row[["lead", "lead_low", "lead_high"]], by_object["model"] - by_object["none"]),
    ]:
        interval = stats.ttest_1samp(values, 0).confidence_interval()
        assert found.tolist() == pytest.approx([values.mean(), *interval], abs=1e-6)

    retaken = evaluation.gains.query("chosen_by == 'share' and share == 0.3").iloc[0]
    assert retaken["retaken"] == 18 and 0.3 * retaken["change"] == pytest.approx(row["lead"])
    promised = (by_object["promised"] - by_object["none"]).mean()
    assert promised == pytest.approx(0.3 * retaken["gain"], abs=1e-6)


def test_evaluate_can_hide_the_first_photos_setting(model):
    told, hidden = (model.evaluate(TEST, hide_settings=hide).gains for hide in (False, True))
    expected = np.mean([one.gain for one in model.advise_all(TEST["file"])])
    found = [gains.query("chosen_by == 'share'")["gain"].iloc[-1] for gains in (told, hidden)]
    assert found[0] != found[1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("combine", "after"),
    [("add", np.multiply), ("fuse", np.add), ("replace", lambda first, retake: retake)],
)
def test_evaluate_gives_a_constant_baseline_the_best_setting_not_yet_used(model, combine, after):
    cells = zip(TEST["object"], TEST["setting"], strict=True)
    belief = dict(zip(cells, (one.probabilities for one in advice_of(model)), strict=True))
    ranked = [model.settings[k] for k in model._method.constants[combine].argsort(descending=True)]
    assert ranked[-1] == "from afar"
    right = []
    for row in TEST.itertuples():
        retake = next(setting for setting in ranked if setting != row.setting)
        both = after(belief[row.object, row.setting], belief[row.object, retake])
        right.append(model.classes[np.argmax(both)] == row.label)
    curves = model.evaluate(TEST).curves.set_index(["method", "share"])["accuracy"]
    assert curves[f"constant_{combine}", 1] == pytest.approx(np.mean(right))


def test_the_learnt_rule_sends_each_disease_of_the_tutorial_to_the_setting_that_shows_it():
    photos = leaves(180, tinted=True)
    model = recourse.fit_photos(photos[:480], **TINY, cost=0.1, recommend="learnt")
    far = photos[480:].query("setting == 'from afar' and label != 'healthy'")
    advice = model.advise_all(far["file"], far["setting"])
    assert all(one.retake for one in advice)
    assert [one.setting for one in advice] == [DISEASES[label][1] for label in far["label"]]


def resaved(file, turn=None):
    image, copy = Image.open(BytesIO(file)), BytesIO()
    (image if turn is None else image.transpose(turn)).resize((96, 96)).save(copy, "PNG")
    return copy.getvalue()


@pytest.mark.parametrize("turn", [None, Image.Transpose.FLIP_LEFT_RIGHT])
def test_a_saved_model_knows_its_training_photos_under_any_name(model, tmp_path, turn):
    model.save(tmp_path / "model")
    loaded = recourse.load(tmp_path / "model")
    copies = TRAIN[:12].assign(
        object="new " + TRAIN["object"], file=[resaved(file, turn) for file in TRAIN["file"][:12]]
    )
    with pytest.raises(ValueError, match="3 of these 3 objects have a photo that the model was"):
        loaded.evaluate(copies)
    with pytest.warns(UserWarning, match="3 of these 18 objects .* are left out"):
        mixed = loaded.evaluate(pd.concat([copies, TEST]))
    pd.testing.assert_frame_equal(mixed.curves, model.evaluate(TEST).curves)


@NO_HELP
def test_copies_under_new_names_do_not_make_noise_look_learnable():
    noise = np.random.default_rng(0).integers(0, 256, (90, 32, 32, 3), dtype=np.uint8)
    rows = np.arange(90)
    once = pd.DataFrame({"object": rows // 3, "label": rows // 3 % 2, "setting": rows % 3})
    once["file"] = list(noise)
    twice = pd.concat([once, once.assign(object=once["object"] + 100)])
    validation = recourse.fit_photos(twice, **TINY).validation
    assert validation.n_objects == 30 and validation.accuracy.low < 0.5
    assert not validation.retakes_help


def test_nothing_of_the_objects_names_is_stored(model, tmp_path):
    renamed = recourse.fit_photos(TRAIN.assign(object="MRN-" + TRAIN["object"]), **TINY)
    model.save(tmp_path / "one")
    renamed.save(tmp_path / "other")
    (header, groups), other = model_file.read(tmp_path / "one"), model_file.read(tmp_path / "other")
    assert header == other[0]
    torch.testing.assert_close(groups, other[1], rtol=0, atol=0)


@pytest.mark.parametrize("choices", [{}, {"combine": "fuse"}, {"combine": "replace"}], ids=str)
def test_a_black_second_photo_changes_nothing(choices):
    model, photo = fitted(**choices), TEST["file"].iloc[0]
    with pytest.warns(UserWarning, match=r"photos\[1\]: left out"):
        both = model.advise_after([photo, np.zeros((64, 64, 3), np.uint8)], ["top", "tip"])
    assert both.probabilities == pytest.approx(model.advise(photo, "top").probabilities, abs=1e-4)


def test_under_replace_the_surer_photo_decides_whichever_came_first():
    model = fitted(combine="replace")
    advice = zip(advice_of(model), TEST["file"], strict=True)
    ranked = sorted(advice, key=lambda pair: pair[0].confidence)
    sure, photo = ranked[-1]
    unsure = [other for one, other in ranked if one.prediction != sure.prediction][:2]
    both = [model.advise_after(two) for two in ([photo, unsure[0]], [unsure[1], photo])]
    assert both[0].prediction == sure.prediction
    assert both[0].probabilities == pytest.approx(both[1].probabilities, abs=1e-5)


def test_spellings_of_one_name_are_one_class_setting_and_file(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rose\u0301.jpg").write_bytes(TRAIN["file"][0])
    table = TRAIN.assign(file=["ros\u00e9.jpg", *TRAIN["file"][1:]])
    table["label"] = table["label"].replace("rust", "rust\u00e9")
    table.loc[1::2, "label"] = table["label"].str.replace("\u00e9", "e\u0301")
    table.loc[100:, "setting"] = table["setting"].str.replace(" ", "\u00a0")
    respelt = recourse.fit_photos(table, **TINY)
    assert len(respelt.classes) == 3 and respelt.settings == model.settings
    assert respelt.validation.accuracy == model.validation.accuracy


@NO_HELP
def test_uneven_objects_and_names_that_are_not_text(model, tmp_path):
    uneven = TRAIN.sample(frac=0.5, random_state=0)
    assert model.evaluate(TEST.sample(frac=0.6, random_state=0)).substituted > 0
    numbered = uneven.assign(
        label=pd.factorize(uneven["label"])[0],
        setting=[(len(name), name) for name in uneven["setting"]],
    ).rename(columns=str.title)
    recourse.fit_photos(numbered, **TINY, combine="replace").save(tmp_path / "model")
    loaded = recourse.load(tmp_path / "model")
    assert loaded.classes == (0, 1, 2) and loaded.validation.rule.combine == "replace"
    assert loaded.advise(TEST["file"].iloc[0], [3, "top"]).setting in set(loaded.settings) - {
        (3, "top")
    }


def test_where_retakes_cannot_help_it_says_so_and_never_asks():
    copies = TRAIN.assign(file=TRAIN.groupby("object")["file"].transform("last"))
    with pytest.warns(UserWarning, match="Retakes did not help"):
        model = recourse.fit_photos(copies[:96], **TINY, cost=0)
    assert {(one.retake, one.gain) for one in advice_of(model)} == {(False, 0)}
    assert "Retakes asked for at the model's cost: 0" in str(model.evaluate(TEST))


def test_a_cache_spares_the_network_and_changes_nothing(model, monkeypatch):
    cache, state = {}, torch.get_rng_state()
    assert advice_of(recourse.fit_photos(TRAIN, **TINY, cache=cache)) == advice_of(model)
    assert len(cache) == TRAIN["file"].nunique() and torch.equal(torch.get_rng_state(), state)
    monkeypatch.setattr(Backbone, "forward", lambda *_: pytest.fail("the network ran"))
    assert recourse.fit_photos(TRAIN, **TINY, cache=cache).validation == model.validation
    with pytest.raises(pytest.fail.Exception):  # another seed is another network
        recourse.fit_photos(TRAIN, **TINY, cache=cache, seed=1)
    monkeypatch.setattr("refold.recourse.photos.backbone.device_model", lambda device: "a GPU")
    with pytest.raises(pytest.fail.Exception):  # and another device rounds otherwise
        recourse.fit_photos(TRAIN, **TINY, cache=cache)


def test_one_file_holds_all(model, tmp_path):
    model.save(path := tmp_path / "model")
    loaded = recourse.load(path)
    assert advice_of(loaded) == advice_of(model) and loaded.validation == model.validation
    loaded.cost = 0.9
    assert not any(one.retake for one in advice_of(loaded))
    with pytest.raises(ValueError, match=r"open it with refold\.recourse\.load"):
        RecourseNet.load(path, torch.nn.Linear(2, 2))
    path.write_bytes(path.read_bytes()[:-20] + bytes(20))
    with pytest.raises(ValueError, match="do not match its checksum"):
        recourse.load(path)


def test_a_file_of_version_1_gives_the_advice_that_it_gave(tmp_path):
    """The file and these numbers are from version 0.1.0."""
    packed = Path(__file__).with_name("photos_version_1.safetensors.gz").read_bytes()
    (tmp_path / "released").write_bytes(gzip.decompress(packed))
    recourse.load(tmp_path / "released").save(tmp_path / "saved again")
    files = leaves(2)["file"]
    for name in ("released", "saved again"):
        model = recourse.load(tmp_path / name)
        advice = [
            model.advise(files[3], "from afar"),
            model.advise(files[7]),
            model.advise_after([files[3], files[2]], ["from afar", "tip"]),
        ]
        assert {(one.prediction, one.setting) for one in advice} == {("rust", "top")}
        assert [one.confidence for one in advice] == pytest.approx([0.383, 0.437, 0.985], abs=0.01)
        assert [one.gain for one in advice] == pytest.approx([0.493, 0.411, 0.015], abs=0.01)
        assert len(model.validation.rises) == 8


def users_module():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(3, 32, 3), nn.ReLU(), nn.AdaptiveMaxPool2d(1), nn.Flatten())


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_file_gives_the_advice_that_it_gave_and_knows_its_photos(version, tmp_path):
    """The numbers, and the file of version 2, are from release 0.2.0. Both files hold one model."""
    stored = Path(__file__).with_name(f"photos_version_{version}.safetensors")
    recourse.load(stored, network=users_module()).save(tmp_path / "saved again")
    for path in (stored, tmp_path / "saved again"):
        model, files = recourse.load(path, network=users_module()), TEST["file"]
        advice = [
            model.advise(files[247]),
            model.advise_after([files[243], files[242]], ["from afar", "tip"]),
        ]
        assert [(one.prediction, one.retake, one.setting) for one in advice] == [
            ("rust", False, "underside"),
            ("mildew", True, "underside"),
        ]
        assert [one.confidence for one in advice] == pytest.approx([0.959, 0.877], abs=0.01)
        assert [one.gain for one in advice] == pytest.approx([0.001, 0.062], abs=0.01)
        assert (model.cost, model.validation.rule) == (0.05, recourse.Rule("fuse", "learnt"))
        assert model.validation.accuracy.mean == pytest.approx(92 / 120)
        assert model.validation.by_setting.shape == (4, 3)
        with pytest.warns(UserWarning, match="3 of these 6 objects have a photo that the model"):
            model.evaluate(TRAIN[108:132])


@NO_HELP
@pytest.mark.parametrize("name", ["test_convnext", "test_byobnet", "test_vit"])
def test_a_timm_network_with_a_users_head_gives_the_features_before_its_last_layer(name, tmp_path):
    torch.manual_seed(0)
    network = timm.create_model(name, **({"img_size": 32} if name == "test_vit" else {})).eval()
    pooling = [] if name == "test_vit" else [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    network.head = nn.Sequential(*pooling, nn.Dropout(), nn.Linear(network.num_features, 2)).eval()
    backbone, images = Backbone.create(network, False, 32), torch.randn(2, 3, 32, 32)
    torch.testing.assert_close(network.head[-1](backbone.network(images)), network(images))

    model = recourse.fit_photos(TRAIN[:24], network=network, size=32)
    model.save(tmp_path / "model")
    assert advice_of(recourse.load(tmp_path / "model", network=network)) == advice_of(model)


def test_a_polars_frame_gives_what_a_pandas_frame_gives(model):
    polars = pytest.importorskip("polars")
    train, test = (polars.DataFrame(table.to_dict("list")) for table in (TRAIN, TEST))
    same = recourse.fit_photos(train, **TINY)
    assert same.validation == model.validation
    assert same.evaluate(test).to_json() == model.evaluate(TEST).to_json()
    assert same.advise_all(test["file"], test["setting"]) == advice_of(model)
    with pytest.raises(ValueError, match="row 0, column setting"):
        recourse.fit_photos(train.with_columns(setting=None), **TINY)


def written(table, folder):
    """The same table as a file, which lists its photos by their absolute paths."""
    paths = [folder / f"{name}.jpg" for name in table["name"]]
    for path, photo in zip(paths, table["file"], strict=True):
        path.write_bytes(photo)
    table.assign(file=paths).to_csv(folder / "views.csv")
    return folder / "views.csv"


def assert_names_no_place(contents, tmp_path):
    """pytest's folder, "pytest-of-USER", stands for a path that holds the user's name."""
    folders = [Path(file).parent for file in (__file__, recourse.__file__, torch.__file__)]
    for place in (*folders, tmp_path.name, "pytest-of-", "site-packages", '.py", line'):
        assert str(place).encode() not in contents


@NO_HELP
def test_a_users_own_network_as_a_module_or_a_timm_folder(tmp_path):
    model = recourse.fit_photos(TRAIN, network=users_module(), size=32)
    model.save(path := tmp_path / "model")
    with pytest.raises(ValueError, match="a network of your own"):
        recourse.load(path)
    assert advice_of(recourse.load(path, network=users_module())) == advice_of(model)

    trained = timm.create_model("test_resnet", num_classes=7)
    timm.models._hub.save_for_hf(trained, tmp_path / "folder", safe_serialization=True)
    from_folder = recourse.fit_photos(TRAIN[:96], network=tmp_path / "folder", size=32)
    from_folder.save(path)
    assert_names_no_place(path.read_bytes(), tmp_path)
    assert_names_no_place(
        from_folder.evaluate(written(TEST, tmp_path)).to_json().encode(), tmp_path
    )
    from_module = recourse.fit_photos(TRAIN[:96], network=trained, size=32)
    assert advice_of(recourse.load(path)) == advice_of(from_module)


@pytest.mark.slow
def test_onnx_gives_the_same_advice_from_one_file_that_names_no_place(tmp_path):
    model = recourse.fit_photos(TRAIN, network=users_module(), size=32)
    onnxruntime = pytest.importorskip("onnxruntime")
    model.export_onnx(tmp_path / "model.onnx")
    (exported,) = tmp_path.iterdir()
    assert_names_no_place(exported.read_bytes(), tmp_path)
    assert import_module("refold.recourse.photos.export").is_export(tmp_path / "model.onnx")
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    names = json.loads(session.get_modelmeta().custom_metadata_map["settings"])
    for start, count, known in np.ndindex(12, 4, 2):
        rows = TEST[start : start + count + 1]
        settings = rows["setting"].tolist() if known else [None] * len(rows)
        inputs = {
            "pixels": np.stack([model.pixels(file) for file in rows["file"]]),
            "settings": np.array([names.index(name) if name else -1 for name in settings]),
        }
        probabilities, retake, setting, gain = session.run(None, inputs)
        advice = model.advise_after(rows["file"], settings)
        assert (retake, [*names, None][setting]) == (advice.retake, advice.setting)
        assert [*probabilities, gain] == pytest.approx(
            [*advice.probabilities, advice.gain], abs=2e-3
        )


@pytest.mark.parametrize("size", [None, 32])
def test_a_vit_gets_its_own_size_and_preprocessing_and_keeps_no_tokens(size):
    backbone = Backbone.create("test_vit", False, size)
    config = timm.data.resolve_model_data_config(backbone.network)
    config["input_size"] = (3, size or 160, size or 160)
    images = [Image.open(BytesIO(file)) for file in TEST["file"][:3]]
    inputs = torch.stack([timm.data.create_transform(**config)(image) for image in images])
    features, _ = backbone.features(PhotoStream(images, str))
    torch.testing.assert_close(features, backbone.network(inputs), atol=1e-4, rtol=0)
    assert features.untyped_storage().nbytes() == features.nbytes


def changed(column, row, value):
    return TRAIN[:24].assign(
        **{column: [*TRAIN[column][:row], value, *TRAIN[column][row + 1 : 24]]}
    )


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (changed("label", 1, "rust"), {}, "row 1, column label: 'rust' is not the label"),
        (changed("setting", 2, None), {}, "row 2, column setting"),
        (changed("file", 3, "absent.jpg"), {}, "row 3, column file: 'absent.jpg' is not a file"),
        (changed("file", 4, b"text"), {}, "row 4, column file: the photo cannot be read"),
        (TRAIN.drop(columns="object"), {}, "one column named object"),
        (TRAIN[:0], {}, "no rows"),
        (TRAIN[:20], {}, "'blight' has only one object"),
        (TRAIN.query("label == 'rust'"), {}, "at least two labels"),
        (TRAIN.assign(object=TRAIN["name"]), {}, "under more than one setting"),
        ([], {}, "a path or a DataFrame"),
        (TRAIN, {"network": "hf-hub:a/b"}, "not a network of timm's"),
        (TRAIN, {"network": "resnet18.other"}, "not a network of timm's"),
        (TRAIN, {"combine": "both"}, "combine must be one of"),
        (TRAIN, {"cost": 2}, "cost must be"),
        (TRAIN, {"size": 9000}, "at most 2,048"),
    ],
)
def test_bad_input_is_named(table, options, message):
    with pytest.raises(ValueError, match=message):
        recourse.fit_photos(table, **TINY | options)


def test_bad_requests_for_advice_are_named(model):
    photo = TEST["file"].iloc[0]
    for request, message in [
        (lambda: model.advise(photo, "side"), "'side' is not one of .* pass None"),
        (lambda: model.advise_after([photo], ["top", "tip"]), "1 photos, but 2 settings"),
        (lambda: model.advise_after([], []), "must not be empty"),
        (lambda: model.advise_after("a.jpg", "top"), "photos must be a list"),
        (lambda: model.advise_all([photo, b""]), r"photos\[1\]: the photo cannot be read"),
    ]:
        with pytest.raises(ValueError, match=message):
            request()


@pytest.mark.slow
def test_importing_recourse_loads_nothing_that_only_photos_need():
    code = "import sys, refold.recourse; print({'timm', 'pandas', 'onnx'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
