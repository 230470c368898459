"""A reader's own folding objective, from its file to its differences from ours."""

import re
from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from refold.files import UserError
from refold.project import ROOT
from refold.reporting.frames import tidy
from refold.studies.objectives import STUDY, experiment, report
from refold.trials.own_code import OwnCode
from refold.trials.runner import run_trials
from refold.trials.trial import Context

GUIDE = (ROOT / "book/guide/own-rule.md").read_text(encoding="utf-8")
EXAMPLE = re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)[0]
SMALL = experiment.QualityConfig(3, 0.05, "uniform", 12, (3, 5), 50, 200, matrices=2)


def scores_of(source, name="mine"):
    return experiment.run(replace(SMALL, objective=OwnCode(name, source)), 0, Context())


def test_wards_criterion_as_a_readers_objective_scores_as_scipys_ward_does():
    own = scores_of(EXAMPLE.replace("loss - loss.min(axis=0)", "loss"), "excess_ward")
    ours = experiment.run(SMALL, 0, Context())
    for metric in ("regret", "gap"):
        for size in ("3", "5"):
            assert own[metric][size] == {"own:excess_ward": ours[metric][size]["ward"]}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("return weights", r"the objective mine must return a \(12, 12\) array"),
        ("return loss[99]", "your objective mine raised IndexError at line 2"),
        ("raise ValueError('no')", "your objective mine raised ValueError at line 2: no"),
    ],
)
def test_a_faulty_objective_is_told_what_is_wrong(line, message):
    with pytest.raises(UserError, match=message):
        scores_of(f"def mine(loss, weights):\n    {line}\n")


def test_the_guides_objective_shows_beside_ours_and_changes_none_of_them(run, tmp_path):
    (tmp_path / "my_objective.py").write_text(EXAMPLE)
    values = {"objective": f"{tmp_path}/my_objective.py:excess_ward", "set_counts": [3], "seeds": 3}
    trials = [
        trial
        for trial in STUDY.plan("quick", values | {"n_outcomes": 12})["quality"]
        if (trial.config.concentration, trial.config.losses) == (1, "uniform")
    ]
    frame = tidy({"quality": trials}, run_trials(trials, replace(run, device="cpu")))
    ours = frame[frame["method"] != "own:excess_ward"]
    assert report.evidence(frame) == report.evidence(ours)
    assert set(report.quality_table(ours).splitlines()) < {*report.quality_table(frame).split("\n")}

    regret = frame.query("metric == 'regret'").pivot(index="seed", columns="method", values="value")
    paired = (regret["own:excess_ward"] - regret["random"]) / regret["single_set"]
    differences = report.own_method(frame)
    row = next(row for row in differences if row.baseline == "random")
    assert (row.method, row.better, len(differences)) == ("excess_ward (yours)", "lower", 24)
    expected = stats.ttest_1samp(paired, 0).confidence_interval()
    np.testing.assert_allclose([row.interval.low, row.interval.high], expected)
