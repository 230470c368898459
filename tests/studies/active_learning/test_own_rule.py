"""A reader's own acquisition rule, from its file to the chapter's tables."""

import re
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import refold
from refold.datasets import images
from refold.files import UserError
from refold.project import ROOT
from refold.reporting.frames import tidy
from refold.studies.active_learning import STUDY, learner, report
from refold.studies.active_learning.experiment import run_heads
from refold.studies.active_learning.report import figures, tables
from refold.trials.identity import Identity
from refold.trials.own_code import OwnCode
from refold.trials.runner import run_trials
from refold.trials.trial import Context, trials_of

HEADS = STUDY.plan("quick")["heads"][0].config
_, EXAMPLE, READING, CORE_SET, *_ = re.findall(
    r"```python\n(.*?)```", (ROOT / "book/guide/own-rule.md").read_text(encoding="utf-8"), re.DOTALL
)


def rule(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return OwnCode("mine", f"import numpy as np\ndef mine(state):\n{body}")


def acquired_by(strategy):
    return run_heads(replace(HEADS, strategy=strategy), 0, Context())["acquired"]


FIRST_BY = "return np.argsort({}, kind='stable')[: state.batch_size]".format


@pytest.mark.parametrize(
    ("ours", "lines"),
    [
        ("random", ["return range(state.batch_size)"]),
        (
            "margin",
            [
                "odds = np.exp(state.logits(range(len(state.labels))).sum(axis=0))",
                "p = np.sort(odds / odds.sum(axis=1, keepdims=True))",
                FIRST_BY("p[:, -1] - p[:, -2]"),
            ],
        ),
        (
            "origami",
            [
                "from refold.studies.active_learning.acquisition import origami_ranks",
                FIRST_BY("origami_ranks(state.class_losses, 3, 'vertex', state.rng)[state.labels]"),
            ],
        ),
        (
            "worst_1",
            [
                "ranks = np.lexsort((state.rng.random(10), state.class_accuracy)).argsort()",
                FIRST_BY("ranks[state.labels]"),
            ],
        ),
        (
            "balanced",
            [
                "seen = np.cumsum(np.eye(10)[state.labels], axis=0) + state.class_counts",
                FIRST_BY("seen[np.arange(len(seen)), state.labels]"),
            ],
        ),
    ],
)
def test_our_strategies_can_be_written_as_a_readers_rule(ours, lines):
    assert acquired_by(rule(*lines)) == acquired_by(ours)


def test_a_rule_is_given_nothing_of_the_test_split(monkeypatch):
    sensitive = rule(
        "logits = state.logits(range(len(state.labels)))",
        "total = logits.sum() + state.class_losses.sum() + state.class_accuracy.sum()",
        "rng = np.random.default_rng(int(abs(total) * 1e6))",
        "return rng.permutation(len(state.labels))[: state.batch_size]",
    )
    honest, digits = acquired_by(sensitive), images.digits()
    other = images.LabelledImages(255 - digits.test.pixels, digits.test.labels[::-1])
    monkeypatch.setattr(images, "digits", lambda: replace(digits, test=other))
    assert acquired_by(sensitive) == honest != acquired_by("random")


@pytest.mark.parametrize("part", ["heads", "vits"])
def test_an_embedding_is_the_input_of_the_last_layer(part):
    config = STUDY.plan("quick")[part][0].config
    if part == "heads":
        ensemble, examples = learner.heads_learner(config, 7, 10, 0, "cpu"), torch.randn(5, 7)
    else:
        ensemble = learner.vit_learner(config, 10, 0, "cpu")
        examples = torch.as_tensor(images.digits().test.pixels[:5])
    embeddings, logits = ensemble.embeddings(examples), ensemble.logits(examples)
    for member, embedded, expected in zip(ensemble.members, embeddings, logits, strict=True):
        last = member[-1] if part == "heads" else member.head
        np.testing.assert_allclose(last(torch.tensor(embedded)).detach(), expected, atol=1e-5)


def test_embeddings_are_computed_only_on_request_and_change_no_training(monkeypatch):
    asking = rule("state.embeddings([0]), state.acquired_embeddings()", "return range(16)")
    with_embeddings = run_heads(replace(HEADS, strategy=asking), 0, Context())
    monkeypatch.delattr(learner.Learner, "embeddings")
    without = run_heads(replace(HEADS, strategy=rule("return range(16)")), 0, Context())
    assert with_embeddings["final_training_loss"] == without["final_training_loss"]


def test_the_guides_core_set_takes_the_farthest_candidate_each_time():
    points = np.array([1.0, 10, 9, 4, 0, 0]).reshape(1, -1, 1)
    state = SimpleNamespace(
        batch_size=5,
        labels=np.zeros(6),
        embeddings=lambda positions: points[:, positions],
        acquired_embeddings=lambda: np.zeros((1, 1, 1)),
    )
    core_set = OwnCode("core_set", CORE_SET)
    assert core_set.function()(state) == [1, 3, 0, 2, 4]
    assert acquired_by(core_set) != acquired_by("random")


def test_a_rule_that_overwrites_its_arrays_harms_nothing():
    careless = rule(
        "state.labels[:] = state.class_counts[:] = state.class_losses[:] = 0",
        "return list(range(state.batch_size))",
    )
    assert acquired_by(careless) == acquired_by("random")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("pass", "positions of 16 different candidates.* but it returned None"),
        ("return set(range(16))", r"but it returned \{0, 1"),
        ("return state.labels == 3", r"an array of shape \(1232,\)"),
        ("return np.arange(16)[None]", r"an array of shape \(1, 16\)"),
        ("return np.arange(16.0)", "values of type float64"),
        ("return [[0], [1, 2]]", "a list that is not an array of numbers"),
        ("return np.arange(16) - 1", "from 0 to 1231, but it returned -1"),
        ("return np.arange(16) + 1217", "but it returned 1232"),
        ("return [5, *range(15)]", "5 more than once"),
        ("return state.logits([10**6])", "your rule mine raised IndexError at line 3"),
        ("raise SystemExit('no')", "raised SystemExit at line 3: no"),
    ],
)
def test_a_faulty_rule_is_told_what_is_wrong(line, message):
    with pytest.raises(UserError, match=message):
        acquired_by(rule(line))


def test_a_rule_has_its_own_keys_which_change_with_its_file(tmp_path):
    def keys(source=None):
        (tmp_path / "rule.py").write_text(source or "")
        values = {"rule": f"{tmp_path / 'rule.py'}:origami"} if source else {}
        return {Identity.of(trial, None).key for trial in trials_of(STUDY.plan("quick", values))}

    ours, first, edited = keys(), keys("origami = len"), keys("origami = list")
    assert ours < first and first & edited == ours


@pytest.mark.slow
def test_the_guides_rule_runs_and_shows_beside_ours(run, tmp_path, monkeypatch):
    assert len(EXAMPLE.splitlines()) < 20
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my_rule.py").write_text(EXAMPLE)
    values = {"rule": "my_rule.py:by_error", "seeds": 1, "epochs": 2}
    plan = {p: t for p, t in STUDY.plan("quick", values).items() if p in ("vits", "heads", "rare")}
    frame = tidy(plan, run_trials(trials_of(plan), replace(run, device="cpu")))

    for text in (
        tables.table_5_2(frame),
        tables.trade_table(frame),
        tables.strategies_table(frame, "heads"),
        tables.rare_table(frame),
    ):
        assert "by_error (yours)" in text and "ORIGAMI" in text
    assert {"own:by_error", "origami"} < set(figures.learning_figure(frame).numbers["method"])
    assert report.evidence(frame) == report.evidence(frame[frame["method"] != "own:by_error"])

    by_class = frame.query("part == 'vits' and metric == 'class_accuracy'")
    points = 100 * by_class.groupby("method")["value"].mean()
    first, *others = report.own_method(frame)
    assert (first.method, first.baseline, len(others)) == ("by_error (yours)", "random", 16)
    assert first.interval.mean == pytest.approx(points["own:by_error"] - points["random"])

    results, names = refold.results, {}
    monkeypatch.setattr(
        refold, "results", lambda *a, **given: results(*a, tmp_path / "out", **values | given)
    )
    exec(READING, names)
    assert "own:by_error" in set(names["by_class"]["method"])
