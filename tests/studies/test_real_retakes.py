import tarfile
import zipfile
from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from refold import recourse
from refold.datasets.recourse import multiview
from refold.datasets.recourse.leaves import leaves
from refold.files import UserError
from refold.recourse.photos.backbone import Backbone
from refold.reporting.ledger import Chapter
from refold.studies.real_retakes import STUDY, example, experiment, report
from refold.trials.settings import settings
from refold.trials.trial import Context


def test_kth_tips2_is_read_from_the_providers_tar(tmp_path):
    with tarfile.open(tmp_path / "kth.tar", "w") as tar:
        for material, sample, scale, image in np.ndindex(11, 4, 9, 12):
            letter = "abcd"[sample]
            name = f"sample_{letter}/{material}{letter}-scale_{scale + 2}_im_{image + 1}_col.png"
            tar.addfile(tarfile.TarInfo(f"KTH-TIPS2-b/brown_bread{material}/{name}"), BytesIO())
    photos = multiview.kth_tips2([tmp_path / "kth.tar"]).set_index("name")
    assert photos[["object", "label", "setting"]].nunique().tolist() == [44, 11, 108]
    rows = photos.loc[[f"brown_bread0/sample_b/0b-scale_10_im_{k}_col" for k in (6, 12)]]
    assert rows["object"].tolist() == ["brown bread0 b"] * 2
    assert rows["setting"].tolist() == [
        ("scale 10", "turned right", "side light"),
        ("scale 10", "turned left", "ambient light"),
    ]


def test_eth80_skips_masks_and_refuses_a_part(tmp_path):
    with zipfile.ZipFile(tmp_path / "eth.zip", "w") as archive:
        archive.writestr("eth80/cow1/cow1-022-090.png", b"")
        archive.writestr("eth80/cow1/maps/cow1-022-090-map.png", b"")
    with pytest.raises(UserError, match="holds 1 photographs of ETH-80, not 3,280"):
        multiview.eth80([tmp_path / "eth.zip"])


def test_no_object_is_on_both_sides_and_each_fold_has_each_class():
    photos = leaves(12, size=8)
    first, second = (experiment._folds(photos, 4, seed) for seed in (0, 1))
    assert (first.groupby(photos["object"]).nunique() == 1).all()
    assert (pd.crosstab(first, photos["label"]) == 4).all(axis=None) and not first.equals(second)


def test_stored_features_are_computed_once(tmp_path, monkeypatch):
    config = replace(STUDY.checks[0].config, pretrained=True)
    backbone = Backbone.create("test_resnet", False, 32)
    arguments = backbone, leaves(3), config, Context(cache_dir=tmp_path)
    first, _ = experiment._features(*arguments)
    monkeypatch.setattr(Backbone, "forward", lambda *_: pytest.fail("the network ran"))
    np.testing.assert_array_equal(experiment._features(*arguments)[0], first)


@pytest.mark.slow
def test_retakes_help_on_the_leaves_that_are_drawn_to_need_them():
    """This is the positive control: an experiment that finds no gain here is broken."""
    found = experiment.run(STUDY.checks[0].config, 0, Context())
    assert found["retakes_help"] == [1, 1]
    methods = found["methods"]
    for name in ("model", "constant_fuse", "recoursenet"):
        rise = stats.ttest_rel(methods[name]["after"], methods[name]["before"])
        assert rise.confidence_interval().low > 0, name
    assert methods["none"]["after"] == methods["model"]["before"]


@pytest.fixture(scope="module")
def chapter(tmp_path_factory):
    return Chapter.stored(STUDY, settings(out_dir=tmp_path_factory.mktemp("out")))


def test_the_reported_shares_follow_from_the_trials_files(chapter):
    runs = [chapter.results[trial].metrics["methods"] for trial in chapter.plan["eth80"]]
    accuracy, promised = (
        np.mean([run[name]["curve"] for run in runs], axis=0) for name in ("model", "promised")
    )
    found = {m.claim: m.interval.mean for m in report.evidence(chapter.frame) if m.data == "ETH-80"}
    removed = (accuracy[3] - accuracy[0]) / (1 - accuracy[0])
    assert found["real.removes_65_percent_of_errors"] == pytest.approx(removed, abs=1e-3)
    assert found["real.gain_not_overstated"] == pytest.approx(
        (promised - accuracy)[3] / 0.3, abs=1e-3
    )


def test_the_real_backbone_tells_real_objects_apart(real_data):
    photos = experiment.real_photos("eth80", real_data)
    assert photos[["object", "label", "setting"]].nunique().tolist() == [80, 8, 41]
    chosen = photos[photos["name"].str.fullmatch(r"(car|cup|pear)[1-4]-090-(000|090)")]
    is_test = chosen["object"].str.endswith("4")
    with pytest.warns(UserWarning, match="Retakes did not help"):  # it makes no error to mend
        model = recourse.fit_photos(chosen[~is_test], size=112)
    advice = model.advise_all(chosen["file"][is_test])
    assert [one.prediction for one in advice] == chosen["label"][is_test].tolist()


def test_without_the_photographs_the_example_says_that_it_is_generated():
    picture = example.example_figure(None)
    assert "generated" in picture.get_suptitle()
    assert [ax.get_xlabel() for ax in picture.axes] == ["top", "underside", "tip", "from afar"]
