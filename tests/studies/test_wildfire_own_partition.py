"""A reader's partition in the wildfire study."""

import numpy as np
import pytest

from refold.files import UserError
from refold.reporting.frames import tidy
from refold.studies.wildfire import STUDY, report
from refold.studies.wildfire.partitions import own_partition
from refold.studies.wildfire.report import figures, tables
from refold.studies.wildfire.report.comparison import CONSTANT, Policy, on_records
from refold.trials.identity import Identity
from refold.trials.own_code import OwnCode
from refold.trials.runner import run_trials
from refold.trials.trial import trials_of

LOSS, PRIOR = np.random.default_rng(0).random((3, 16)), np.full(16, 1 / 16)
TINY = {"seeds": 1, "epochs": 1, "set_counts": [3], "grid_size": 8, "width": 2}


def source(body):
    return f"import numpy as np\ndef vertex(loss, prior, n_sets, seed):\n    {body}\n"


def saved(folder, body):
    (folder / "my_sets.py").write_text(source(body))
    return f"{folder / 'my_sets.py'}:vertex"


def labels_from(body):
    return own_partition(OwnCode("vertex", source(body)), LOSS, PRIOR, 4, 0)


def test_it_has_keys_of_its_own_that_follow_its_code(tmp_path):
    def keys(**values):
        return {Identity.of(t, None).key for t in trials_of(STUDY.plan("quick", values))}

    ours = keys()
    first = keys(partition=saved(tmp_path, "return loss.argmin(0)"))
    edited = keys(partition=saved(tmp_path, "return loss.argmax(0)"))
    assert ours < first and first & edited == ours


@pytest.mark.slow
def test_it_is_scored_as_ours_are_and_shown_beside_them(tmp_path, run, monkeypatch):
    monkeypatch.setattr("refold.trials.execution.local_workers", lambda device: 1)
    plan = STUDY.plan("quick", TINY | {"partition": saved(tmp_path, "return loss.argmin(0)")})
    compared = [t for t in plan["partitions"] if t.config.method in ("own", "best_action")]
    plan = {
        "partitions": compared,
        "controls": plan["controls"][:1],
        "test_weeks": plan["test_weeks"],
    }
    frame = tidy(plan, run_trials(trials_of(plan), run))

    (numbers,) = tables.partitions_table(frame).numbers
    assert numbers.pop("Partition").tolist() == ["by best action", "vertex (yours), 3 sets"]
    assert numbers["Loss, expected"].nunique() == numbers["Loss if set known"].nunique() == 1
    assert "vertex (yours), 3 sets" in set(figures.partitions_figure(frame).numbers["row"])
    same_sets, constant = report.own_method(frame)
    assert (same_sets.baseline, same_sets.interval.mean) == ("by best action", 0)
    (task,) = on_records(frame, "partitions")
    losses = [task.measured(policy).mean() for policy in (Policy("own:vertex", 3), CONSTANT)]
    assert constant.interval.mean == pytest.approx(losses[0] - losses[1]) != 0


@pytest.mark.parametrize(
    "body",
    [
        "return [7] * 8 + [-2] * 8",
        "return np.arange(16) < 8",
        "return np.repeat([5.0, 1.0], 8).reshape(4, 4)",
        "loss[:] = prior[:] = 0; return np.arange(16) // 8",
    ],
)
def test_any_whole_numbers_name_the_sets(body):
    assert labels_from(body).tolist() == [0] * 8 + [1] * 8
    assert LOSS.all() and PRIOR.all()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("pass", "each of the 16 cells, not None"),
        ("return np.zeros(3)", r"not the shape \(3,\)"),
        ("return loss[0]", "whole numbers"),
        ("return np.full(16, np.nan)", "whole numbers"),
        ("return ['a'] * 16", "whole numbers"),
        ("return np.arange(16)", "at most 4 sets, and made 16"),
        ("return 1 / 0", "failed: ZeroDivisionError"),
    ],
)
def test_a_bad_answer_is_explained(body, message):
    with pytest.raises(UserError, match=message):
        labels_from(body)
