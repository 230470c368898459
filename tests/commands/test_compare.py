"""`refold compare`, on a toy study whose measurements are known."""

import json
import re
from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import toy
from refold.project import ROOT
from refold.reporting import ledger, verdicts
from refold.reporting.claims import Claim, Ledger
from refold.reporting.frames import by_seed
from refold.reporting.page import Page
from refold.reporting.statistics import interval
from refold.trials import execution, settings
from refold.trials.runner import run_trials
from refold.trials.study import Study
from refold.trials.trial import Experiment, over_seeds

NOISE = np.array([0.3, -0.2, 0.1, -0.4, 0.2])  # by seed


@dataclass(frozen=True)
class Parameters(toy.Config):
    seeds: int = 5


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Records a study of three parts. What is then set on `machine` is added to each rerun."""
    machine = SimpleNamespace(exact=0, trained=np.zeros(5), timed=0, prefix=1.0)

    def run_exact(config, seed, context):
        return {"value": 1 + NOISE[seed] + machine.exact}

    def run_trained(config, seed, context):
        value = config.scale * (seed + 1) + machine.trained[seed]
        return {"value": value, "prefix": [machine.prefix]}

    def run_timed(config, seed, context):
        return {"timings": {"value": 1 + NOISE[seed] + machine.timed}}

    experiments = [
        Experiment("exact", 1, toy.Config, run_exact),
        Experiment("trained", 1, toy.ToyConfig, run_trained, trains=True),
        Experiment("timed", 1, toy.Config, run_timed, timed=True),
    ]

    def parts(profile, chosen):
        return {e.name: over_seeds(e, [e.config()], chosen.seeds) for e in experiments}

    def evidence(frame):
        measured = frame[frame["metric"].str.endswith("value")].groupby("part")
        return [
            verdicts.Measurement(f"toy.{part}", "toy", "toy data", interval(by_seed(rows)))
            for part, rows in measured
        ]

    claims = [Claim(f"toy.{e.name}", "refold", "It is positive", "", "above") for e in experiments]
    monkeypatch.setattr(ledger, "ledgers", lambda: {"toy": Ledger("ORIGAMI", claims)})
    monkeypatch.setattr(verdicts, "ledgers", ledger.ledgers)
    monkeypatch.setattr(Study, "report", lambda self: SimpleNamespace(evidence=evidence))
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    monkeypatch.setattr(settings, "RECORDED", tmp_path / "record" / "trials")
    machine.study = Study("toy", Parameters, parts, toy.trials(), compared=("source",))
    toy.install(monkeypatch, machine.study)
    trials = [trial for part in machine.study.plan("standard").values() for trial in part]
    run_trials(trials, settings.settings(out_dir=tmp_path / "record", device="cpu"))
    return machine


@pytest.fixture
def compare(command, machine):
    def compare(words):
        result = command("compare", "toy", "--out", "o", "--json", "--check", *words.split())
        found = json.loads(result.stdout)
        assert result.exit_code == (0 if found["agrees"] else 1)
        return found | {row["id"].removeprefix("toy."): row for row in found["claims"]}

    return compare


@pytest.mark.parametrize("seeds", [5, 3])
def test_the_difference_is_paired_over_the_shared_seeds(compare, seeds):
    row = compare(f"-p scale 3 -p seeds {seeds}")["trained"]
    default = np.arange(1.0, seeds + 1)
    expected = stats.ttest_rel(3 * default, default).confidence_interval()
    assert (row["difference"]["low"], row["difference"]["high"]) == pytest.approx(expected)
    assert row["default"]["measured"] == 3 and row["yours"]["measured"] == 3 * default.mean()


def test_the_table_and_the_page_show_the_claims_that_a_parameter_touches(command, machine):
    printed = command("compare", "toy", "--out", "o", "-p", "scale", "-1").stdout
    shared = {"data_dir": None, "fresh": False, "device": "cpu", "scheduler": None}
    notebook = shared | {"profile": "standard", "out_dir": "o"}
    page = Page.open(machine.study, notebook | {"scale": -1.0}).opening()
    for table in (printed, page.replace("−", "-").replace("\u00a0", " ")):
        assert "holds: 3.000 [1.037, 4.963] | fails: -3.000 [-4.963, -1.037] | -6.000 [" in table
        assert "exact" not in table and "1 of 1 claims differ" in table
    assert "Difference" not in Page.open(machine.study, notebook).opening()


@pytest.mark.parametrize(
    ("change", "agrees"),
    [
        ({}, True),
        ({"exact": 1e-7}, True),  # rounding
        ({"trained": NOISE, "prefix": 1.02}, True),  # chance
        ({"timed": 9}, True),  # another machine
        ({"exact": 0.01}, False),
        ({"trained": 0.5 + NOISE / 100}, False),  # far less than the spread over seeds
        ({"prefix": 1.2}, False),
        ({"trained": np.array([np.nan, 0, 0, 0, 0])}, False),
    ],
)
def test_a_rerun_is_held_to_the_record(compare, machine, change, agrees):
    vars(machine).update(change)
    assert compare("--fresh")["agrees"] is agrees
    if not agrees:  # the rerun is stored now, and is still compared with the record
        assert compare("")["agrees"] is False


def test_a_sample_of_the_trials_can_be_checked(compare, machine):
    found = compare("--fresh --part exact --seed 2")
    assert found["agrees"] and found["trials"]["compared"] == 1 and "trained" not in found
    machine.exact = 0.01
    (line,) = compare("--fresh --part exact --seed 2")["trials"]["unreproduced"]
    assert "value was recorded as 1.1 and is now 1.11" in line


@pytest.mark.parametrize("words", ["", "--fresh --minutes 0.001"])
def test_a_check_that_compared_nothing_does_not_pass(compare, words):
    assert compare(words)["agrees"] is None


@pytest.mark.parametrize(
    ("words", "message"),
    [("toy toy", "name one chapter"), ("toy -p source x", "need all values of source")],
)
def test_a_bad_request_is_refused(command, machine, words, message):
    result = command("compare", *words.split())
    assert result.exit_code == 1 and message in result.stderr


def test_a_run_prints_its_verdicts_or_else_its_metrics(command, machine):
    run = ["run", "--out", "o", "-p", "scale", "-1"]
    assert "fails toy.trained -3.000" in " ".join(command(*run).stdout.split())
    assert "trained value -2.0" in " ".join(command(*run, "--seed", 1).stdout.split())


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_divergence_is_stored_once_and_decides_no_claim(command, machine, value):
    machine.trained[0] = value
    first, second = (command("run", "--out", "o", "-p", "scale", "2") for _ in range(2))
    assert first.exit_code == 0 and "15 of 15 trials are done; 5 are new" in first.stderr
    assert "0 are new" in second.stderr and "1 of 15 trials, such as" in second.stderr
    assert "inconclusive toy.trained" in second.stdout
    for path in settings.settings(out_dir="o").results_dir.glob("*/*.json"):
        json.loads(path.read_text(), parse_constant=pytest.fail)  # strict JSON


@pytest.mark.slow
def test_the_guides_lines_run(command, monkeypatch):
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    guide = (ROOT / "book" / "guide" / "trials.md").read_text("utf-8")
    lines = re.search(r"## Change one thing.*?```bash\n(.*?)```", guide, re.S)[1].splitlines()
    changed, rerun = (command(*line.split()[1:], "--out", "o") for line in lines)
    assert changed.exit_code == 0 and re.search(r"\d of [1-9] claims differ", changed.stdout)
    assert rerun.exit_code == 0 and "0 of 5 trials differ" in rerun.stdout
