"""The ledger, on the recorded results."""

import json
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from matplotlib.image import imread
from scipy import stats

from refold.project import DATA, ROOT
from refold.publishing import notebooks, pages, scorecard
from refold.reporting import ledger
from refold.reporting.claims import all_claims, ledgers
from refold.reporting.headlines import headlines
from refold.reporting.links import verdict_address
from refold.reporting.verdicts import as_record
from refold.studies import catalog
from refold.trials.settings import settings

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def chapters(tmp_path_factory):
    run = settings(out_dir=tmp_path_factory.mktemp("out"))
    return {study.name: ledger.Chapter.stored(study, run) for study in catalog.chosen()}


@pytest.fixture(scope="module")
def rows(chapters):
    return [as_record(row) for row in ledger.verdicts(list(chapters.values()))]


def metrics(chapter, part, **config):
    """Straight from the trials' files, with no frame between."""
    trials = [t for t in chapter.plan[part] if config.items() <= vars(t.config).items()]
    return [chapter.results[trial].metrics for trial in trials]


def test_every_claim_is_decided_from_the_recorded_trials(rows):
    assert {row["id"] for row in rows} == set(all_claims())
    for row in rows:
        assert row["low"] <= row["measured"] <= row["high"]
        trains_nothing = re.match(r"wildfire\.(persistence|.*known_sets)", row["id"])
        assert row["seeds"] >= 3 or (trains_nothing and row["seeds"] == 1)
        assert row["verdict"] != "not_run" and row["profile"] == "standard" and row["data"]


def test_the_published_verdicts_still_follow_from_the_results(rows):
    """After a deliberate change: refold claims --json > data/verdicts.json"""
    published = json.loads((DATA / "verdicts.json").read_text("utf-8"))
    assert rows == [pytest.approx(row) for row in published]


def test_each_finding_rests_on_verdicts_that_the_results_still_give(chapters):
    for name, stated in ledgers().items():
        assert [f.rests_on for f in chapters[name].findings] == [
            f.rests_on for f in stated.findings
        ]
        assert all(finding.rests_on for finding in stated.findings)
    assert 6 <= sum(len(stated.findings) for stated in ledgers().values()) <= 20


def test_every_verdict_names_a_section_of_its_chapter(chapters):
    for row in ledger.verdicts(list(chapters.values())):
        headings = pages.headings(notebooks.read(ROOT / "notebooks" / f"{row.chapter}.py"))
        anchors = [re.sub(r"[^\w -]", "", h).strip().lower().replace(" ", "-") for h in headings]
        assert verdict_address(row).partition("#")[2] in set(anchors) - {"verdicts"}, row.claim.id


def test_only_the_authors_claims_cite_the_papers_figures():
    for claim in all_claims().values():
        if claim.whose == "authors":
            assert claim.where, claim.id
        else:
            assert claim.reported is None and not claim.reported_on, claim.id


def test_a_recourse_verdict_is_a_paired_difference_with_its_data_sets_own_figure(chapters, rows):
    runs = metrics(chapters["retakes"], "commands")
    greedy, full = (
        [run["classifiers"][name]["after"] for run in runs] for name in ("greedy", "full")
    )
    of_claim = [r for r in rows if r["id"] == "recourse.greedy_beats_full"]
    (row,) = (r for r in of_claim if "text-to-speech" in r["data"] and "Adam" in r["data"])
    expected = stats.ttest_rel(greedy, full).confidence_interval()
    assert (row["low"], row["high"]) == pytest.approx(tuple(expected))
    assert row["reported"] == pytest.approx(0.6576 - 0.5185)
    (control,) = (r for r in of_claim if "Speech Commands" in r["data"])
    assert (control["whose"], control["reported"]) == ("refold", None)


def test_a_verdicts_number_is_the_difference_of_the_recorded_losses(chapters, rows):
    def loss(rule, **config):
        runs = metrics(chapters["wildfire"], "daily", **config)
        return np.mean([run["final"][rule]["loss"] for run in runs])

    by_claim_and_data = {(row["id"], row["data"]): row["measured"] for row in rows}
    expected = loss("expected", method="location") - loss("top", method="vertex", n_sets=10)
    found = by_claim_and_data["wildfire.beats_location_10", "Sierra Nevada, daily"]
    assert found == pytest.approx(expected)


def test_the_readmes_picture_shows_the_recorded_verdicts(chapters, tmp_path):
    """After a deliberate change: refold book && cp _build/html/_images/headlines.png book/"""
    scorecard.headline_picture(list(chapters.values()), tmp_path)
    drawn, committed = (imread(folder / "headlines.png") for folder in (tmp_path, ROOT / "book"))
    assert drawn.shape == committed.shape and (np.abs(drawn - committed) > 0.25).mean() < 1e-5


def test_the_readme_gives_the_front_pages_headlines_word_for_word(chapters):
    """After a deliberate change, paste in what `refold claims --headlines` prints."""
    readme = (ROOT / "README.md").read_text("utf-8")
    for paper in ("ORIGAMI", "RecourseNet"):
        lines = [one.line() for one in headlines(list(chapters.values()), paper)]
        assert len(lines) >= 3 and [line for line in lines if line not in readme] == []


def test_each_headline_claim_is_the_authors_and_says_why(rows):
    stated = [claim for claim in all_claims().values() if claim.headline]
    assert 8 <= len(stated) <= 14
    assert all(claim.whose == "authors" and claim.why for claim in stated)
    assert sum(row["headline"] for row in rows) == sum(len(claim.headline) for claim in stated)


def test_the_worst_classes_are_each_runs_own(chapters, rows):
    def on_worst_20(strategy):
        runs = metrics(chapters["active_learning"], "vits", strategy=strategy)
        return np.mean([sorted(run["class_accuracy"])[:20] for run in runs])

    row = next(r for r in rows if r["id"] == "active_learning.lifts_worst_20")
    assert row["measured"] == pytest.approx(on_worst_20("origami") - on_worst_20("random"))


def test_the_command_prints_unrun_claims_too_whatever_the_outputs_encoding(tmp_path):
    command = [sys.executable, "-m", "refold", "claims", "--profile", "paper", "--out", tmp_path]
    printed = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    lines = printed.decode("cp1252").splitlines()
    assert {line.split()[0] for line in lines if "wildfire.beats" in line} == {"not_run"}
    assert any("[-0." in line for line in lines)
