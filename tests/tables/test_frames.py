"""Frames follow the rules of files: named axes, priors and payoffs."""

import io

import numpy as np
import pandas as pd
import pytest

import refold

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CSV = """outcome,ship,inspect,recall,probability
ok,0,5,9,0.6
scratch,3,1,9,0.3998
fire,1e6,1e6,0,0.0001
shock,1e6,0,1e6,0.0001
"""
FLAT = pd.read_csv(io.StringIO(CSV))
INDEXED = FLAT.set_index("outcome")
SETS = [["ok", "scratch", "shock"], ["fire"]]


@pytest.mark.parametrize(
    "frame",
    [
        INDEXED,
        INDEXED.T,
        INDEXED.T.rename_axis(columns=None),
        INDEXED.rename_axis(index="True outcome"),
        INDEXED.rename_axis(index=None, columns="Decision"),
        INDEXED.T.rename_axis(index="action", columns=None).reset_index(),
        FLAT,
        FLAT.iloc[:, ::-1].rename(columns={"probability": "Prior"}),
    ],
)
def test_named_axes_decide_and_priors_go_along(frame):
    for loss in (frame, refold.read_loss(frame)):
        tree = refold.fold(loss, n_sets=2)
        assert tree.sets() == SETS and tree.regret() == pytest.approx(3)
        assert set(tree.actions) == {"ship", "inspect", "recall"}
    assert refold.h_entropy(frame, pd.Series({"scratch": 1, "ok": 0, "fire": 0, "shock": 0})) == 1


def test_axes_whose_names_do_not_decide():
    with pytest.raises(ValueError, match="both named as outcomes"):
        refold.fold(INDEXED.rename_axis(columns="outcome"))
    table = refold.read_loss(INDEXED.rename_axis(index="defect"), rows="outcomes", ignore="Fire")
    assert table.outcomes == ("ok", "scratch", "shock")


def test_polars_columns_match_by_name():
    pl = pytest.importorskip("polars")
    tree = refold.fold(pl.read_csv(CSV.encode()), n_sets=2)
    forecasts = pl.DataFrame({"fire": [0.5], "shock": [0.0], "ok": [0.25], "scratch": [0.25]})
    assert tree.sets() == SETS and tree.map_probabilities(forecasts).tolist() == [[0.5, 0.5]]
    wide = pl.DataFrame({"sun": [0, 2], "rain": [6, 2]})
    assert refold.h_entropy(wide, pl.DataFrame({"rain": [0.0], "sun": [1.0]})).tolist() == [0]
    assert refold.fold(pl.DataFrame(np.eye(2)), n_sets=2).sets() == [[0], [1]]


def test_forecasts_match_in_any_spelling_and_give_the_priors():
    loss = pd.DataFrame([[0, 6], [2, 2]], columns=["ros\u00e9", "red wine"])
    forecasts = pd.DataFrame({"Red\u00a0wine": [0.1], "rose\u0301": [0.9]})
    assert refold.fold(loss, samples=forecasts).set_actions().tolist() == [0]
    assert refold.fold(loss).set_actions().tolist() == [1]


@pytest.mark.parametrize("actions", [["cat", "dog"], ["Dog", "ask", "Cat"]])
def test_rewards_are_refused_until_they_are_named(actions):
    rewards = pd.DataFrame({"cat": [9, 0, 5], "dog": [-3, 7, 5]}, ["cat", "dog", "ask"])
    rewards = rewards.loc[[name.lower() for name in actions]].set_axis(actions)
    with pytest.raises(ValueError, match=r"look like payoffs.*payoffs=True"):
        refold.fold(rewards, n_sets=2)
    for loss, expected in (
        (refold.read_loss(rewards, payoffs=True), ["cat", "dog"]),
        (-rewards, ["cat", "dog"]),
        (refold.read_loss(rewards, payoffs=False), ["dog", "cat"]),
    ):
        assert [actions[a].lower() for a in refold.fold(loss, n_sets=2).set_actions()] == expected
