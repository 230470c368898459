"""`refold compare`, on a toy study whose measurements are known."""

import json
import re
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats

import toy
from refold.project import ROOT
from refold.reporting import ledger, verdicts
from refold.reporting.claims import Claim, Ledger
from refold.reporting.frames import by_seed, values
from refold.reporting.own_method import Difference
from refold.reporting.page import Page
from refold.reporting.statistics import interval
from refold.trials import execution, provenance, settings
from refold.trials.identity import Identity
from refold.trials.own_code import OwnCode
from refold.trials.runner import run_trials
from refold.trials.study import Study
from refold.trials.trial import Experiment, OutOfTime, over_seeds, trials_of

NOISE = np.array([0.3, -0.2, 0.1, -0.4, 0.2])  # by seed


@dataclass(frozen=True)
class Parameters(toy.Config):
    seeds: int = 5


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Records a study of three parts. What is then set on `machine` is added to each rerun."""
    machine = SimpleNamespace(exact=0, trained=np.zeros(5), timed=0, prefix=1.0)
    machine.extra, machine.last_seed = {"extra": 7}, 4

    def run_exact(config, seed, context):
        if seed > machine.last_seed:
            raise OutOfTime
        return {"value": 1 + NOISE[seed] + machine.exact} | machine.extra

    def run_trained(config, seed, context):
        value = config.scale * (seed + 1) + machine.trained[seed]
        return {"value": value, "prefix": [machine.prefix]} | machine.extra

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

    claims = [
        Claim(f"toy.{e.name}", "refold", f"The {e.name} value is positive", "", "above")
        for e in experiments
    ]
    monkeypatch.setattr(ledger, "ledgers", lambda: {"toy": Ledger("ORIGAMI", claims)})
    monkeypatch.setattr(verdicts, "ledgers", ledger.ledgers)
    monkeypatch.setattr(Study, "report", lambda self: SimpleNamespace(evidence=evidence))
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)
    monkeypatch.setattr(settings, "RECORDED", tmp_path / "record" / "trials")
    machine.study = Study("toy", Parameters, parts, toy.trials(), compared=("source",))
    toy.install(monkeypatch, machine.study)
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "recorded", "clean": True})
    trials = trials_of(machine.study.plan("standard"))
    run_trials(trials, settings.settings(out_dir=tmp_path / "record", device="cpu"))
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "later", "clean": True})
    return machine


@pytest.fixture(params=["recorded", "unrecorded"])
def either_baseline(request, machine):
    """Nothing is recorded under `quick`, where the baseline is the user's first run."""
    if request.param == "unrecorded":
        shutil.rmtree(settings.RECORDED)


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
        assert "The trained value is positive" in table and "toy.trained" not in table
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


def test_an_interrupted_rerun_passes_only_once_it_is_resumed(
    command, compare, machine, either_baseline
):
    command("run", "--out", "o")
    machine.last_seed = 1
    found = compare("--fresh")
    assert found["agrees"] is None and found["exact"]["yours"]["measured"] is None
    assert compare("")["agrees"] is None  # the time ran out again
    machine.last_seed, machine.exact = 4, 0.01
    found = compare("")
    assert found["agrees"] is False and len(found["trials"]["unreproduced"]) == 3
    machine.exact = 0
    assert compare("--fresh --minutes 0.001")["agrees"] is None
    found = compare("")
    assert found["agrees"] and found["trials"]["compared"] == 10


def test_a_rerun_that_is_interrupted_before_it_has_a_baseline_is_resumed(compare, machine):
    shutil.rmtree(settings.RECORDED)
    machine.last_seed = 1
    assert compare("--fresh")["agrees"] is None
    machine.last_seed = 4
    found = compare("")
    assert found["agrees"] and found["trials"]["compared"] == 10


def test_the_record_never_stands_in_for_a_result_of_yours(compare):
    assert compare("--fresh")["agrees"] and compare("")["agrees"]
    for path in sorted(Path("o/trials/exact").glob("*.json"))[:4]:
        path.write_text("")
    found = compare("")
    assert found["agrees"] is None and found["exact"]["yours"]["measured"] is None
    assert "4 of the 15 trials" in found["incomplete"][0]
    shutil.copytree(settings.RECORDED, "o/trials", dirs_exist_ok=True)
    assert compare("")["agrees"] is None


@pytest.mark.parametrize("words", ["", "-p seeds 4"])
def test_a_failure_fails_again(compare, machine, either_baseline, words):
    assert compare(f"--fresh {words}")["agrees"]
    machine.exact = 0.01
    tries = [compare(f"{fresh} {words}")["agrees"] for fresh in ("--fresh", "--fresh", "")]
    assert tries == [False] * 3
    machine.exact = 0
    assert compare(f"--fresh {words}")["agrees"]


@pytest.mark.parametrize(
    ("words", "extra"),
    [
        ("--part exact", {}),
        ("--part trained", {"extra": None}),
        ("--part trained --seed 0", {"extra": []}),
        ("--part trained --seed 0", {"extra": np.nan}),
    ],
)
def test_a_metric_that_the_code_no_longer_gives_fails(compare, machine, words, extra):
    machine.extra = extra
    found = compare(f"--fresh {words}")
    assert found["agrees"] is False and "extra" in found["trials"]["unreproduced"][0]


def test_a_rerun_by_other_code_does_not_pass(compare, monkeypatch):
    assert compare("--fresh")["agrees"]
    monkeypatch.setattr(provenance, "code_digest", lambda: "edited since")
    assert compare("")["agrees"] is None


@pytest.fixture
def other_copy(machine, monkeypatch):
    """The user's data for the trained part is another copy than the record's."""
    on_the_books_copy = Identity.of

    def of(trial, data_dir):
        identity = on_the_books_copy(trial, None)
        is_other = data_dir and trial.experiment.trains
        return replace(identity, data={"photos": "lossy"}) if is_other else identity

    monkeypatch.setattr(Identity, "of", of)
    machine.prefix = 1.5


@pytest.mark.parametrize(("shift", "agrees"), [(0.5, True), (5, False)])
def test_another_copy_of_the_data_is_held_to_the_intervals(
    command, compare, machine, other_copy, shift, agrees
):
    machine.trained += shift  # the record's interval is [1.04, 4.96]
    found = compare("--fresh --data .")
    assert found["agrees"] is agrees and found["trials"]["compared"] == 5
    asked = [found[claim]["agreement"] for claim in ("exact", "trained")]
    assert asked == ["same result", "overlapping intervals"]
    printed = command("compare", "toy", "--out", "o", "--data", ".").stdout
    assert re.search(r"exact value.*same result.*\n.*trained value.*overlapping intervals", printed)


def test_another_copy_does_not_pass_unless_a_claim_judges_it(compare, other_copy):
    found = compare("--fresh --data . --seed 0")
    assert found["agrees"] is None and found["trials"]["compared"] == 1
    assert "No claim could judge" in found["incomplete"][0]


@pytest.mark.parametrize(
    ("trained", "differs", "reason"),
    [
        (0 * NOISE, False, "identical"),
        (0.01 + 0 * NOISE, False, "within rounding"),
        (0.1 + NOISE, False, "the difference's interval includes 0"),
        (0.4 + NOISE, False, "p = 0.037 could be chance, at 1% over 2 claims"),
        (1 + NOISE, True, "beyond chance and rounding"),
    ],
)
def test_each_row_says_why_it_differs_or_not(compare, machine, trained, differs, reason):
    assert stats.ttest_1samp(0.4 + NOISE, 0).pvalue == pytest.approx(0.037, abs=5e-4)
    machine.trained = trained
    found = compare("--fresh")
    assert (found["trained"]["differs"], found["trained"]["reason"]) == (differs, reason)
    assert "timings" in found["timed"]["reason"]


def test_a_readers_method_comes_first_and_touches_no_claim(command, machine, monkeypatch):
    @dataclass(frozen=True)
    class WithRule(Parameters):
        rule: str | None = None

    @dataclass(frozen=True)
    class Ruled(toy.Config):
        rule: OwnCode | None

    def parts(profile, chosen):
        plan = machine.study.parts(profile, chosen)
        if chosen.rule:
            plan["exact"] += over_seeds(ruled, [Ruled(OwnCode.read(chosen.rule))], 5)
        return plan

    def own_method(frame):
        gain = interval(values(frame, "own") - values(frame, "value", part="exact"))
        return [Difference("mine", "ours", "toy data", "loss", "lower", gain)]

    ruled = Experiment("ruled", 1, Ruled, lambda c, seed, _: {"own": c.rule.function()(seed)})
    report = SimpleNamespace(evidence=machine.study.report().evidence, own_method=own_method)
    monkeypatch.setattr(Study, "report", lambda self: report)
    toy.install(monkeypatch, study := replace(machine.study, parameters=WithRule, parts=parts))
    Path("mine.py").write_text("def mine(seed): return 3 + seed")
    words = ["compare", "toy", "--out", "o", "-p", "rule", "mine.py:mine"]
    assert "once a part has all its seeds" in command(*words, "--seed", 0).stderr

    found = json.loads(command(*words, "--json").stdout)
    (row,) = found["own_method"]
    expected = stats.ttest_rel(3 + np.arange(5), 1 + NOISE).confidence_interval()
    assert (row["difference"]["low"], row["difference"]["high"]) == pytest.approx(expected)
    assert row["outcome"] == "worse" and found["claims"] == []
    shared = {"data_dir": None, "fresh": False, "device": "cpu", "scheduler": None}
    notebook = shared | {"profile": "standard", "out_dir": "o", "rule": "mine.py:mine"}
    page = Page.open(study, notebook).opening().replace("\u00a0", " ")
    for text in (command(*words).stdout, page):
        assert f"4.000 [{expected.low:.3f}, {expected.high:.3f}]" in text
        assert "worse in 1" in text and "claims differ" not in text
    both = command(*words, "-p", "scale", -1).stdout
    assert both.index("Yours minus baseline") < both.index("1 of 1 claims differ")


@pytest.mark.parametrize(("words", "total"), [("--fresh", 30), ("-p scale 3", 20)])
def test_all_trials_are_counted_before_any_runs(command, machine, words, total):
    shutil.rmtree(settings.RECORDED)
    told = command("compare", "toy", "--out", "o", *words.split()).stderr
    assert re.findall(r"To run: (\d+)", told) == [str(total)]
    assert f"1 of {total} trials are done; about" in told


@pytest.mark.parametrize("words", ["", "--fresh --minutes 0.001", "--fresh --part timed"])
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
