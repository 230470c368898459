from dataclasses import replace
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import timm
import torch

from refold.files import UserError
from refold.recourse import trigger
from refold.recourse.recoursenet import subsetting
from refold.recourse.views import Views
from refold.reporting.frames import as_csv
from refold.reporting.ledger import Chapter
from refold.reporting.verdicts import judge
from refold.studies import recourse, retakes
from refold.studies.recourse import propositions
from refold.studies.retakes.report import evidence, tables
from refold.studies.shared.recoursenet import baselines, curves, experiment, frozen, networks, task
from refold.studies.shared.recoursenet.report import examples, figures, selection
from refold.trials import store, verification
from refold.trials.settings import settings
from refold.trials.trial import Context

SYNTHETIC, PLANTED, DIGITS, PROPOSITIONS = recourse.STUDY.checks
FURNITURE = retakes.STUDY.checks[0]


def test_a_curve_retakes_by_falling_priority():
    before, after = (
        torch.tensor([[0, 1, 0, 1, 1], [1, 0, 0, 1, 1]]).float().repeat_interleave(10, 1)
    )
    retakes = curves.Retakes(before, after)
    assert retakes.curve(-torch.arange(50.0), 0)[::10] == [0.6, 0.8, 0.6, 0.6, 0.6, 0.6]
    assert retakes.curve(after - before, 0)[::10] == [0.6, 0.8, 0.8, 0.8, 0.8, 0.6]
    tied = np.mean([retakes.curve(torch.zeros(50), seed) for seed in range(200)], axis=0)
    assert tied == pytest.approx(retakes.at_random(), abs=0.01)


def test_a_retake_shows_the_same_object_and_can_be_combined_with_the_first_view():
    objects, settings = torch.tensor([[0, 0, 1, 1], [0, 1, 0, 1]])
    test = Views(torch.zeros(4, 1), objects, objects, settings, torch.arange(2)[:, None], 2)
    scores = torch.tensor([[0.9, 0.1], [0.4, 0.6], [0.8, 0.2], [0.35, 0.65]]).log()
    replaced, combined = (curves.retakes(test, scores, 1 - settings, c) for c in (False, True))
    assert (replaced.before.tolist(), replaced.after.tolist()) == ([1, 0, 0, 1], [0, 1, 1, 0])
    assert combined.after.tolist() == [1, 1, 0, 0]
    assert baselines.best_constant(test, scores) == 0  # both are half right, and it is surer


def test_the_irm_penalty_is_the_squared_slope_that_autograd_finds():
    logits, wanted, known = torch.randn(12, 3), torch.rand(12, 3), torch.rand(12, 3) < 0.6
    known[:, 0], environments = True, torch.arange(12) % 3 * 2

    def risk(rows, scale):
        errors = torch.nn.functional.binary_cross_entropy_with_logits(
            scale * logits, wanted, reduction="none"
        )
        return ((errors * known).sum(dim=1) / known.sum(dim=1))[rows].mean()

    one = torch.ones((), requires_grad=True)
    slopes = [torch.autograd.grad(risk(environments == e, one), one)[0] for e in (0, 2, 4)]
    expected = risk(slice(None), 1) + torch.stack(slopes).square().mean()
    torch.testing.assert_close(baselines.irm_loss(logits, wanted, known, environments), expected)


@pytest.mark.parametrize(("views", "share"), [(4, 0.8), (2, 0.6)])
def test_views_are_distinct_and_hold_the_good_setting_as_often_as_the_papers(views, share):
    good = np.arange(4000) % 9
    drawn = task.draw_settings(4000, 9, views, np.random.default_rng(0), good, share)
    assert (np.diff(drawn) > 0).all()
    assert (drawn == good[:, None]).any(axis=1).mean() == pytest.approx(share, abs=0.025)


def test_corruptions_spare_the_good_setting_and_the_control_has_no_class_cue():
    rng = np.random.default_rng(0)
    recognition = rng.random((500, 9))
    design = task.draw_design(recognition, True, rng)
    assert np.array_equal(design.good, recognition.argmax(axis=1))
    assert not design.corrupted[np.arange(500), design.good].any()
    assert design.corrupted.sum(axis=1).mean() == pytest.approx(3, abs=0.2)
    control = task.draw_design(recognition, False, rng)
    assert len(set(control.good)) == len(np.unique(control.corrupted, axis=0)) == 1


@pytest.mark.slow
def test_every_module_wins_the_task_that_is_built_for_it():
    config = recourse.STUDY.plan("standard")["planted"][0].config
    found = experiment.run(replace(config, head_epochs=5, test_objects=2000), 7, Context())
    after = {name: accuracies["after"] for name, accuracies in found["classifiers"].items()}
    assert after["greedy"] > after["full_longer"] + 0.03
    assert found["recommenders"]["recoursenet"][-1] > found["recommenders"]["constant"][-1] + 0.05
    triggers = found["triggers"]["greedy"]
    assert triggers["gain"][15] > triggers["confidence"][15] + 0.05
    assert (np.array(triggers["oracle"]) >= np.max(list(triggers.values()), axis=0)).all()
    assert found["streamed"]["share"] <= 0.2


def test_the_propositions_hold_with_the_true_constants_and_break_with_smaller_ones():
    found = propositions.run(replace(PROPOSITIONS.config, cases=300), 11, Context())
    assert [shares["broken"] for shares in found.values()] == [0, 0]
    assert all(shares["broken_if_understated"] > 0.05 for shares in found.values())


def test_with_no_budget_the_three_longer_classifiers_are_one():
    found = experiment.run(replace(DIGITS.config, budget_share=1e-9), 0, Context())["classifiers"]
    assert found["greedy"] == found["one_shot"] == found["full_longer"] != found["full"]


@pytest.mark.parametrize("trial", [DIGITS, FURNITURE], ids=["digits", "meshes"])
@pytest.mark.slow
def test_a_run_that_stops_early_gives_the_losses_that_the_whole_run_began_with(trial, tmp_path):
    config = replace(trial.config, epochs=4, pilot_epochs=4)
    whole = experiment.run(config, 0, Context(cache_dir=tmp_path))
    stopped = Context(cache_dir=tmp_path, prefix_only=True)
    assert experiment.run(config, 0, stopped) == {"prefix": whole["prefix"]}
    shorter = replace(config, epochs=2, pilot_epochs=2)  # its rate falls faster
    assert experiment.run(shorter, 0, stopped)["prefix"] != whole["prefix"]


@pytest.mark.parametrize("sabotaged", [None, "gains", "greedy"])
def test_verification_catches_a_broken_module_with_no_real_data(sabotaged, monkeypatch):
    def broken(*_):
        raise RuntimeError("sabotaged")

    if sabotaged == "gains":
        monkeypatch.setattr(trigger, "gains", broken)
    if sabotaged == "greedy":
        monkeypatch.setitem(subsetting.METHODS, "greedy", broken)
    (found,) = verification.rerun_checks([SYNTHETIC], settings())  # one trial runs in this process
    assert found.status == ("failed" if sabotaged else "ok")
    assert ("sabotaged" in found.detail) == bool(sabotaged)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    return Chapter.stored(retakes.STUDY, settings(out_dir=tmp_path_factory.mktemp("out"))).frame


@pytest.mark.slow
def test_a_verdict_and_a_download_hold_the_numbers_of_the_stored_files(recorded):
    stored = [store.read(p, "recorded") for p in (settings().recorded_dir / "recourse").iterdir()]
    speech = [r.metrics["classifiers"] for r in stored if r.identity.config["dataset"] == "speech"]
    full, greedy = (
        np.mean([seed[name]["after"] for seed in speech]) for name in ("full", "greedy")
    )
    rows = recorded.query("part == 'speech'")
    found = {m.claim: m.interval for m in evidence(rows)}["recourse.greedy_beats_full"]
    assert (found.mean, found.seeds) == (pytest.approx(greedy - full), 5)
    download = pd.read_csv(StringIO(as_csv(tables.classifier_table(rows).numbers[0])))
    assert download["Greedy"][1] == pytest.approx(100 * greedy, abs=1e-9)
    curve = figures.trigger_figure(rows).numbers.query("method == 'recoursenet' and retaken == 100")
    assert curve.query("origin == 'ours'")["estimate"].item().mean == pytest.approx(100 * greedy)


@pytest.mark.slow
def test_no_claim_fails_without_signal_and_no_control_carries_the_papers_figure(recorded):
    rows = judge(evidence(recorded), "standard", "retakes")
    assert {row.measurement.data_id for row in rows if row.reason == "no_signal"} == {"skin"}
    assert "fails" not in {row.verdict for row in rows if row.measurement.data_id == "skin"}
    for row in rows:
        assert (row.reported is not None) == bool(row.whose == "authors" and row.claim.reported_on)


@pytest.mark.slow
def test_the_recommenders_verdicts_are_paired_differences_of_the_stored_curves():
    chapter = Chapter.stored(retakes.STUDY, settings())
    runs = [chapter.results[trial].metrics["recommenders"] for trial in chapter.plan["large"]]
    rows = {row.claim.id: row for row in chapter.verdicts if row.data_id == "large"}
    for claim, ours, rival in [
        ("recommender_with_papers_delta_beats_constant", "papers_cut", "constant"),
        ("validated_recommender_beats_constant", "validated_delta", "validated_constant"),
        ("recommender_beats_only_phi", "recoursenet", "only_phi"),
    ]:
        row = rows[f"recourse.{claim}"]
        expected = np.mean([run[ours][-1] - run[rival][-1] for run in runs])
        assert row.measured.mean == pytest.approx(expected, abs=1e-4) and row.claim.post_hoc


@pytest.mark.slow
def test_the_classifier_table_has_the_seeds_of_greedy_trainings_verdict(recorded):
    rows = recorded.query("part == 'large_sgd'")
    found = {m.claim: m.interval for m in evidence(rows)}["recourse.greedy_beats_full"]
    ours = tables.classifier_table(rows).numbers[0].iloc[1]
    assert ours["Greedy"].mean - ours["Full data"].mean == pytest.approx(100 * found.mean)


@pytest.mark.slow
def test_settings_are_named_in_words_and_no_stand_in_carries_a_real_objects_label(
    recorded, tmp_path
):
    rows = recorded.query("part == 'large_sgd'")
    assert selection.settings_in_words(rows)[3] == "top\nnear\ncyan light"  # the paper's 101
    with pytest.raises(UserError, match="ModelNet10"):
        examples.retakes_figure(rows, settings(data_dir=tmp_path, out_dir=tmp_path))


@pytest.mark.slow
def test_the_skin_settings_have_the_mildest_severity_that_leaves_room_for_a_retake(recorded):
    found = recorded.query("part == 'severity'").pivot_table("value", "severity", "metric")
    roomy = found.index[found["best_setting"] - found["no_retake"] >= retakes.LEAST_ROOM]
    assert list(found.index) == list(retakes.SEVERITIES) and roomy.min() == retakes.SKIN_SEVERITY


@pytest.mark.slow
def test_one_recommender_for_all_leaves_each_model_its_own_retakes():
    trial = next(trial for trial in retakes.STUDY.checks if trial.config.validated)
    found = experiment.run(replace(trial.config, budget_share=1e-9), 0, Context())
    for whose, accuracies in found["one_recommender"].items():
        assert accuracies[whose] == found["classifiers"][whose]["after"]
        assert accuracies["greedy"] == accuracies["full_longer"]  # with no budget they are one


class Stopped(Exception):
    pass


@pytest.mark.parametrize(
    ("part", "n_views"), [("large", 10_000), ("small", 5_000), ("speech", 10_000), ("skin", 5_600)]
)
def test_the_paper_profile_replaces_ten_of_the_papers_views_in_each_of_100_rounds(
    part, n_views, monkeypatch
):
    """The experiment runs at the profile's counts, on generated data, as far as Algorithm 1."""
    replaced = []

    def greedy_without_training(current_losses, train, objects, *schedule):
        losses = current_losses()
        assert len(losses) == n_views
        subsetting.greedy(
            lambda: losses,
            lambda weights: replaced.append(int((weights == 0).sum())),
            objects,
            *schedule,
        )
        raise Stopped

    monkeypatch.setitem(subsetting.METHODS, "greedy", greedy_without_training)
    config = retakes.STUDY.plan("paper")[part][0].config
    cheap = {"dataset": "synthetic", "network": "linear", "all_classifiers": False}
    with pytest.raises(Stopped):
        experiment.run(
            replace(config, **cheap, epochs=1, head_epochs=1, batch_size=1000), 0, Context()
        )
    assert replaced == list(range(10, 1001, 10))


@pytest.mark.slow
def test_the_paper_profile_has_the_papers_network_and_runs(monkeypatch):
    configs = {part: trials[0].config for part, trials in retakes.STUDY.plan("paper").items()}
    assert {c.image_size for c in configs.values() if c.backbone is None} == {224}
    model = networks.classifier(configs["large"], (3, 224, 224), 10, 0)
    assert sum(p.numel() for p in model.parameters()) == 11_181_642  # timm's resnet18

    monkeypatch.setattr(
        frozen, "pretrained", lambda _: timm.create_model("test_resnet", num_classes=0)
    )
    sizes = {"train_objects": 6, "validation_objects": 2, "test_objects": 2, "image_size": 32}
    once = {"epochs": 1, "rounds": 1, "head_epochs": 1}
    found = experiment.run(
        replace(configs["skin"], dataset="digits", **sizes, **once), 0, Context()
    )
    assert len(found["recommenders"]["irm"]) == 51 and found["budget"] == 4


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"budget_share": 2}, "at most 1"),
        ({"image_size": 4}, "from 16 to 512"),
        ({"meshes": "teapots"}, "one of shapenet"),
        ({"dataset": "teapots"}, "one of shapenet"),
        ({"seeds": 0}, "greater than 0"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(UserError, match=message):
        retakes.STUDY.plan("quick", parameters)
