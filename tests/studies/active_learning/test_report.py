"""The chapter's tables and verdicts, on made-up results whose answers are known."""

import numpy as np
import pytest

from refold.reporting.frames import tidy
from refold.reporting.verdicts import judge
from refold.studies.active_learning import STUDY
from refold.studies.active_learning.report import evidence, figures, tables
from refold.trials.identity import Identity
from refold.trials.store import Result


def frame_of(part, metrics_of):
    trials = STUDY.plan("quick")[part]
    results = {t: Result(Identity.of(t, None), metrics_of(t.config, t.seed), {}) for t in trials}
    return tidy({part: trials}, results)


def test_each_gain_stands_beside_the_papers():
    worst_class = {"random": 0.1, "worst_1": 0.2, "worst_3": 0.3, "origami": 0.6}

    def metrics(config, seed):
        return {"class_accuracy": [worst_class[config.strategy]] + [0.7] * 9}

    frame = frame_of("vits", metrics)
    (numbers,) = tables.gains_table(judge(evidence(frame), "quick", STUDY.name), frame).numbers
    assert np.allclose(numbers["The paper"], [18.1, 5.4, 5.3, 12.9, 7.8])
    assert np.allclose([gain.mean for gain in numbers["Our small ViTs"]], [5, 4, 3, 10, 25])


def test_the_labels_are_drawn_from_the_hardest_class_to_the_easiest():
    def metrics(config, seed):
        return {"class_accuracy": [0.5, 0.9, 0.1], "acquired": [[1, 0, 2], [2, 1, 4 + seed]]}

    numbers = figures.labels_figure(frame_of("vits", metrics)).numbers
    assert numbers.to_numpy().tolist() == [["2", 6], ["0", 3], ["1", 1]]


def test_the_fully_trained_vit_is_one_run_that_decides_no_claim():
    frame = frame_of(
        "full_training", lambda *_: {"labels": [9, 1200], "class_accuracy": [0.2, 0.5]}
    )
    assert "35.0% with 1,200 labels" in tables.full_training_sentence(frame)
    assert frame["trial"].nunique() == 1 and evidence(frame) == []
    assert not STUDY.plan("paper").get("full_training")


def test_the_trade_between_hard_and_easy_classes():
    def metrics(config, seed):
        if config.strategy == "origami":
            return {"class_accuracy": [0.5, 0.2], "acquired": [[5, 10], [0, 5]]}
        return {"class_accuracy": [0.8, 0.1], "acquired": [[5, 5], [5, 5]]}

    (numbers,) = tables.trade_table(frame_of("vits", metrics)).numbers
    _, labels, on_hard, on_easy, starved = numbers.iloc[-1]
    assert np.allclose([labels, on_hard.mean, on_easy.mean, starved], [75, 10, -30, 1])


def test_a_failed_run_is_listed_and_refutes_no_claim():
    def metrics(config, seed):
        if config.strategy == "origami":
            return {"class_accuracy": [0.1] * 10, "failure": f"diverged in epoch {seed + 3}"}
        return {"class_accuracy": [0.5] * 10}

    frame = frame_of("vits", metrics)
    assert "| vits | origami | 1 | diverged in epoch 4 |" in tables.failures_table(frame)
    assert {row.reason for row in judge(evidence(frame), "quick", STUDY.name)} == {"no_signal"}


def test_whole_classes_are_compared_with_each_other_and_with_their_controls():
    accuracies = {"random": 0.1, "worst_1": 0.2, "worst_3": 0.27, "origami": 0.3}

    def metrics(config, seed):
        control = {"class_accuracy": [0.34, 0.34]}
        found = {"labels": [4, 41], "class_accuracy": [accuracies[config.strategy]] * 2}
        return found if config.strategy == "random" else found | {"control": control}

    frame = frame_of("whole_classes", metrics)
    measured = {(m.claim.split("sets_")[1], m.data_id): m.interval.mean for m in evidence(frame)}
    assert measured == pytest.approx(
        {
            ("give_the_gain", "origami"): 0.2,
            ("give_the_order", "worst_1"): 0.1,
            ("give_the_order", "worst_3"): 0.03,
            ("beat_as_many_labels", "origami"): -0.04,
        }
    )
    (numbers,) = tables.whole_classes_table(frame).numbers
    assert numbers["Training steps"].tolist() == ["11"] * 4  # in batches of 4
    assert np.allclose([lead.mean for lead in numbers.iloc[1:, -1]], [-14, -7, -4])
