"""What the wildfire chapter's two interactive maps show, against the library and the trials."""

import numpy as np
import pytest

from refold.folding import simplex
from refold.studies.wildfire import STUDY
from refold.studies.wildfire.loss import ACTIONS
from refold.studies.wildfire.partitions import partition
from refold.studies.wildfire.task import build_task
from refold.trials.runner import stored
from refold.trials.settings import settings
from refold.trials.trial import Context

PLAN = STUDY.plan("standard")
(MAPS,) = PLAN["maps"]


@pytest.fixture
def recorded(tmp_path):
    return lambda trial: stored([trial], settings(out_dir=tmp_path))[trial].metrics


@pytest.fixture
def chapter(page):
    page.goto("notebooks/wildfire.html")
    return page


def painted(page, name):
    squares = page.locator(f"[data-map={name}] rect")
    return np.array(squares.evaluate_all("x => x.map(e => JSON.parse(e.dataset.value) ?? -1)"))


def choose(page, objective, n_sets):
    widget = page.locator("[data-widget=fire-map]")
    widget.get_by_label("Objective").select_option(objective)
    widget.get_by_role("slider").fill(str(MAPS.config.set_counts.index(n_sets)))
    return painted(page, "sets")


def first_seed(part, record, method, n_sets):
    wanted = (record, method, n_sets)
    return next(
        t for t in PLAN[part] if (t.config.record, t.config.method, t.config.n_sets) == wanted
    )


def test_each_set_takes_the_papers_action(chapter, recorded):
    maps = recorded(MAPS)
    loss, observed = np.array(maps["loss"]), np.array(maps["observed"], dtype=bool)
    assert np.array_equal(painted(chapter, "best"), loss.argmin(axis=0))
    for objective, n_sets in (("vertex", 2), ("integral", 10), ("regret", 4), ("k_means", 7)):
        labels = choose(chapter, objective, n_sets)
        assert labels.tolist() == maps["partitions"][objective][str(n_sets)]["set_of_cell"]
        actions = simplex.most_often_optimal(loss[:, observed], labels[observed])[labels]
        assert np.array_equal(painted(chapter, "chosen"), actions)
        excess = (loss[actions, range(len(labels))] - loss.min(axis=0))[observed].mean()
        shown = float(chapter.locator("[data-regret]").inner_text())
        assert shown == pytest.approx(excess, abs=6e-5)
    scored = recorded(first_seed("table", "modis", "vertex", 5))
    assert choose(chapter, "vertex", 5).tolist() == scored["set_of_cell"]


def test_the_sets_are_those_that_the_library_makes_today(chapter, real_data):
    task = build_task(MAPS.config, Context(real_data))
    for objective in ("vertex", "integral"):
        labels = partition(objective, task.loss, task.prior(), 6, 0, task.observed(True))
        assert np.array_equal(choose(chapter, objective, 6), labels)


@pytest.mark.parametrize(
    ("label", "part", "method"),
    [("ORIGAMI (10)", "table", "vertex"), ("regret (ours), 10 sets", "weekly_map", "regret")],
)
def test_a_week_shows_the_predicted_set_and_its_action(chapter, recorded, label, part, method):
    widget = chapter.locator("[data-widget=fire-weeks]")
    previous, following = (widget.get_by_role("button", name=x) for x in ("Previous", "Next"))
    assert previous.is_disabled()
    widget.get_by_role("slider").fill("100")  # past the end of the next record
    widget.get_by_label("Data set").select_option(label="California ignitions, weekly")
    assert following.is_disabled()
    widget.get_by_label("Policy").first.select_option(label=label)
    widget.get_by_role("slider").fill("30")

    weeks, trial = (
        recorded(PLAN["test_weeks"][1]),
        recorded(first_seed(part, "ignitions", method, 10)),
    )
    for button, week in ((following, 31), (following, 32), (previous, 31), (previous, 30)):
        button.click()
        predicted = trial["predicted_set"][week]
        action = trial["action_of_set"][predicted]
        expected = np.where(np.equal(trial["set_of_cell"], predicted), action, -1)
        assert np.array_equal(painted(chapter, "predicted"), expected)
        assert widget.locator("[data-chosen]").inner_text() == ACTIONS[action]
        assert (
            float(widget.locator("[data-loss]").inner_text()) == trial["final"]["top"]["loss"][week]
        )
        fire = widget.locator("circle[data-cell]").first.get_attribute("data-cell")
        assert int(fire) == weeks["fire_cell"][week]


def test_no_action_is_too_dark_for_a_dark_page(chapter):
    squares = chapter.locator("[data-map=best] rect")
    fills = set(squares.evaluate_all("x => x.map(e => e.getAttribute('fill'))"))
    assert len(fills) == len(ACTIONS)
    assert all(max(bytes.fromhex(fill[1:])) > 160 for fill in fills)


@pytest.mark.parametrize("kind", ["fire-map", "fire-weeks"])
def test_controls_and_maps_share_a_phones_screen(chapter, kind):
    chapter.set_viewport_size({"width": 390, "height": 664})
    assert chapter.locator(f"[data-widget={kind}]").bounding_box()["height"] < 600
