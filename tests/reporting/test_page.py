import base64
import csv
import html
import io
import re

import pandas as pd
import pytest
from markdown_it import MarkdownIt

import toy
from refold.files import UserError
from refold.reporting.footer import Footer, provenance
from refold.reporting.ledger import Chapter
from refold.reporting.page import Page
from refold.reporting.statistics import Interval
from refold.reporting.tables import table
from refold.studies import catalog
from refold.trials.identity import Identity
from refold.trials.store import Result

MADE = {"commit": "c0ffee00", "clean": True, "hardware": {"cpu": "a CPU"}, "seconds": 1.0}


@pytest.mark.parametrize(
    ("trials", "expected"),
    [
        ([({"sets": sets}, seed) for sets in (5, 10) for seed in range(3)], "Seeds: 3."),
        ([({"world": seed}, seed) for seed in range(5)], "Seeds: 5."),
        ([({"sets": 5}, 0), ({"sets": 5}, 1), ({"sets": 10}, 0)], "Seeds: up to 2."),
    ],
)
def test_provenance_counts_the_seeds(trials, expected):
    results = [Result(Identity("toy", 1, config, {}, seed), {}, MADE) for config, seed in trials]
    assert expected in provenance(results)


@pytest.fixture
def notebook(tmp_path, monkeypatch):
    """The globals of a notebook whose parameters cell has just run."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shared = {"profile": "quick", "data_dir": None, "out_dir": str(tmp_path), "fresh": False}
    return shared | {
        "device": "cpu",
        "scheduler": None,
        "seeds": None,
        "In": [""],
        "_i1": "",
        "pd": pd,
    }


def test_a_table_carries_its_origin_its_command_and_its_unrounded_numbers(notebook):
    page = Page.open(toy.STUDY, notebook | {"scale": 0.25})
    numbers = pd.DataFrame(
        {"Method": ["a, b", "c"], "Gain": [Interval(1 / 3, -1200, 0.5, 3), None]}
    )
    shown = page.text(table(numbers, page.frame.query("seed == 1"), {"Method": "*{}*".format}))
    assert "| *a, b* | 0.333 [−1,200.000, 0.500] |\n| *c* | – |" in shown.replace("\u00a0", " ")
    assert "Profile: `quick`" in shown and "Trials: 1 just computed" in shown
    assert "`refold book toy --profile quick --fresh -p scale 0.25`" in shown
    content = base64.b64decode(re.search('base64,(.*?)"', shown)[1]).decode("utf-8-sig")
    header, first, second = csv.reader(io.StringIO(content))
    assert header == ["Method", "Gain", "Gain, low", "Gain, high", "About these results"]
    assert first[0] == "a, b" and list(map(float, first[1:4])) == [1 / 3, -1200, 0.5]
    assert first[4].startswith("This result uses simulated or built-in data. Demonstr")
    assert first[4].endswith("Parameters set: scale = 0.25.") and second == ["c", "", "", "", ""]
    assert 'download="toy-method-gain.csv"' in shown


def test_many_commits_are_listed_under_their_count():
    made = [MADE | {"commit": f"{k:08x}"} for k in range(33)]
    results = [Result(Identity("toy", 1, {}, {}, k), {}, one) for k, one in enumerate(made)]
    shown, folded = provenance(results).split("<details>")
    assert "0000" not in shown and "Commits: 33" in folded and folded.count("`0000") == 33
    assert provenance(results[:1]).endswith("Commit: `00000000`.")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        ("/home/alice/rule.py:pick", "rule.py:pick"),
        ("~alice/rule.py:pick", "rule.py:pick"),
        ("../alice/rule.py:pick", "rule.py:pick"),
        ("C:\\Users\\alice\\rule.py:pick", "rule.py:pick"),
        ("local-dir:/home/alice/network/", "local-dir:network"),
        (["/home/alice/rule.py:pick", 3], """'["rule.py:pick", 3]'"""),
        ("rules/mine.py:pick", "rules/mine.py:pick"),
        ("`<b>\n\n$x$", "'`<b>  $x$'"),
    ],
)
def test_a_rerun_command_shows_a_value_as_text_and_without_its_local_folder(value, shown):
    footer = Footer([Chapter(toy.STUDY, "quick", {}, {})], values={"rule": value})
    page = MarkdownIt().render(footer.line([], []))
    command = html.unescape(re.search("Rerun: <code>(.*)</code>", page)[1])
    assert command == f"refold book toy --profile quick -p rule {shown}"
    assert "alice" not in page and "<b>" not in page


def test_a_notebook_parameter_that_the_study_lacks_is_an_error(notebook):
    with pytest.raises(UserError, match="no parameter 'seed' in toy"):
        Page.open(toy.STUDY, notebook | {"seed": 3})
    later_cells = {"page": Page.open(toy.STUDY, notebook), "a_result": [1, 2], "seeds": 1}
    assert Page.open(toy.STUDY, notebook | later_cells).values == {"seeds": 1}


def test_a_rerun_command_names_the_data_only_where_it_is_needed():
    studies = catalog.chosen(["decisions", "wildfire", "folding"])
    real, shipped, generated = (Chapter(s, "standard", s.plan("standard"), {}) for s in studies)
    assert Footer([real, generated]).command(fresh=True) == "refold book --data DIR --fresh"
    assert Footer([real]).command(fresh=False) == "refold book decisions"
    assert Footer([real], has_data=True).command(False) == "refold book decisions --data DIR"
    assert Footer([shipped]).command(fresh=True) == "refold book wildfire --fresh"
    assert Footer([generated]).command(fresh=True) == "refold book folding --fresh"


def test_a_recorded_result_on_real_data_says_how_closely_it_repeats():
    def described(*names, origin="recorded"):
        identity = Identity("toy", 1, {}, dict.fromkeys(names), 0)
        return provenance([Result(identity, {}, MADE, origin=origin)])

    assert "repeats exactly from public files" in described("bike_sharing")
    lossy = described("bike_sharing", "eth80")
    assert "only within its confidence intervals" in lossy
    assert "a compressed or resized copy of `eth80`." in lossy
    assert "exactly" not in lossy
    assert "repeats" not in described("objectives/vertex") + described("eth80", origin="computed")


def test_a_notebook_is_told_of_its_parameters_and_not_of_options(notebook):
    with pytest.raises(UserError, match="name it with `data_dir` in the first code cell") as error:
        Page.open(toy.STUDY, notebook | {"source": "road_nodes"})
    assert "--data" not in str(error.value)
