"""Strategies that take every image of their classes, and their controls."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from refold.studies.active_learning import STUDY, whole_classes
from refold.studies.active_learning.learner import Learner
from refold.trials.trial import Context

CONFIG = replace(STUDY.plan("quick")["whole_classes"][0].config, epochs=4, batch_size=8)


def run_and_watch(monkeypatch, **changes):
    """Return the metrics, and the pool, the labelled rows and the steps of each epoch trained."""
    full_pass, step, epochs = whole_classes._full_pass, Learner.step, []

    def watched(*given):
        epochs.append({"pool": given[4], "rows": given[6], "steps": 0})
        return full_pass(*given)

    def counted(*given):
        epochs[-1]["steps"] += 1
        return step(*given)

    monkeypatch.setattr(whole_classes, "_full_pass", watched)
    monkeypatch.setattr(Learner, "step", counted)
    return whole_classes.run(replace(CONFIG, **changes), 0, Context()), epochs


@pytest.mark.parametrize(
    ("changes", "classes_a_round"),
    [
        ({"strategy": "worst_1"}, 1),
        ({"strategy": "worst_3"}, 3),
        ({"strategy": "origami", "n_sets": 10}, 1),
    ],
)
def test_each_round_takes_all_of_its_classes(changes, classes_a_round, monkeypatch):
    _, epochs = run_and_watch(monkeypatch, **changes)
    pool = epochs[0]["pool"]
    for before, after in pairwise(epochs[:4]):
        taken = set(pool.labels[np.setdiff1d(after["rows"], before["rows"])])
        left = set(pool.labels[np.setdiff1d(pool.rows, after["rows"])])
        assert len(taken) == classes_a_round and not taken & left
        assert len(set(after["rows"])) == len(after["rows"])
        assert not set(after["rows"]) & set(pool.held_out)


def test_the_control_has_as_many_labels_and_steps_but_random_images(monkeypatch):
    metrics, epochs = run_and_watch(monkeypatch, strategy="worst_1")
    chosen, control = epochs[:4], epochs[4:]
    assert metrics["labels"] == metrics["control"]["labels"] == [len(e["rows"]) for e in control]
    assert [e["steps"] for e in chosen] == [e["steps"] for e in control]
    assert [e["steps"] for e in chosen] == [count // 8 for count in metrics["labels"]]
    assert len(set(control[1]["pool"].labels[control[1]["rows"]])) > 7


def test_one_set_uses_up_the_pool_at_once(monkeypatch):
    metrics, _ = run_and_watch(monkeypatch, strategy="origami", n_sets=1)
    assert metrics["labels"] == [8, 312, 312, 312]  # a quarter of the digits' pool of 1,248


def test_random_acquisition_takes_one_batch_an_epoch_and_has_no_control(monkeypatch):
    metrics, epochs = run_and_watch(monkeypatch, strategy="random")
    assert metrics["labels"] == [8, 16, 24, 32] and len(epochs) == 4
