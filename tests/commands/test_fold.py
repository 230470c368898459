import csv
import io
import os
import re
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image
from typer.testing import CliRunner

import refold
from refold import cli
from refold.files import UserError
from refold.folding import progress
from refold.folding.objectives import OBJECTIVES
from refold.project import ROOT
from refold.tables.names import tidy_name

CLEAN = "outcome,walk,drive\n007,0,2.5\nNA,0.5,2\nrain,6,2\nhail,9,3.25\n"
FOLDED = "outcome,set,action\n007,0,walk\nNA,0,walk\nrain,1,drive\nhail,1,drive\n"


@pytest.fixture
def fold(command):
    def run(text, *options, sets=2):
        Path("loss.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return command("fold", "loss.csv", "--sets", sets, *options)

    return run


def as_csv(loss):
    header = ",".join(["outcome", *(f"a{a}" for a in range(len(loss)))])
    return "\n".join([header, *(f"z{z},{','.join(map(str, x))}" for z, x in enumerate(loss.T))])


def rows(result):
    return list(csv.reader(io.StringIO(result.stdout_bytes.decode(), newline="")))[1:]


def test_the_guides_example(fold):
    guide = (ROOT / "book" / "guide" / "own-data.md").read_text()
    table, printed = re.search(r"```text\n(.*?)```.*?--sets 3\n(.*?)```", guide, re.S).groups()
    result = fold(table, sets=3)
    assert result.stdout == printed
    assert "Set sizes: 2, 2, 1" in result.stderr and "Warning" not in result.stderr
    assert "the set: 0 on average, against 1.2 with one set" in result.stderr


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        re.sub(r"(\d)\.(\d+)", r'"\1,\2"', CLEAN),
        CLEAN.replace(",", " , ").replace("\n", " ,,\n\n,,,,\n"),
        "Losses, in euros\n\n" + CLEAN,
        "Losses,,\nExported,2026\n,,\n" + CLEAN,
        "Losses, in euros, by weather\n" + CLEAN,
        "Losses, in euros, by weather, 2026, draft\nExported,2026,10\n" + CLEAN,
        "Outcome, action, loss\n,Actions\n" + CLEAN,
        "No.,outcome,walk,drive\n1,007,0,2.5\n2,NA,0.5,2\n3,rain,6,2\n4,hail,9,3.25\n",
        re.sub(r",(\d)", r",$\1", CLEAN),
        CLEAN.replace("outcome", '"outcome\n(weather)"'),
        re.sub(r"(?m)^(?=.)", ",,", CLEAN),
        ",outcome,walk,drive\n0,007,0,2.5\n1,NA,0.5,2\n2,rain,6,2\n3,hail,9,3.25\n",
        "walk,drive,Outcome\n0,2.5,007\n0.5,2,NA\n6,2,rain\n9,3.25,hail\n",
        "action,007,NA,rain,hail\nwalk,0,0.5,6,9\ndrive,2.5,2,2,3.25\n",
        "\n" * 200 + CLEAN.rstrip(),
    ],
)
def test_files_as_spreadsheets_save_them(fold, text):
    assert fold(text).stdout == FOLDED


@pytest.mark.parametrize("title", ["", "Losses, in euros, by weather\n"])
@pytest.mark.parametrize("corner", ["", "weather", "Predicted outcome"])
def test_a_header_that_does_not_say_what_the_rows_are(fold, title, corner):
    text = title + CLEAN.replace("outcome", corner)
    result = fold(text)
    assert (result.exit_code, result.stdout) == (1, "") and "--rows actions" in result.stderr
    assert fold(text, "--rows", "outcomes").stdout == FOLDED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("6,2", ",2"), "row 4, column 2 ('walk'): the cell is empty"),
        (CLEAN.replace("6,2", "6,"), "row 4, column 3 ('drive'): the cell is empty"),
        (CLEAN.replace("0,2.5", "0,"), "row 2, column 3 ('drive'): the cell is empty"),
        (CLEAN.replace("6,2", "high,2"), "row 4, column 2 ('walk'): 'high' is not a finite number"),
        (CLEAN.replace("6,2", "NaN,2"), "row 4, column 2 ('walk'): 'NaN' is not a finite number"),
        (CLEAN.replace("6,2", "6,-inf"), "row 4, column 3 ('drive'): '-inf' is not a finite"),
        (CLEAN.replace("6,2", "1e999,2"), "row 4, column 2 ('walk'): '1e999' is not a finite"),
        (CLEAN.replace("6,2", "6%,2"), "without units"),
        (CLEAN.replace("6,2", '"1,2",2'), "row 4, column 2 ('walk'): '1,2' does not fit"),
        (CLEAN.replace("6,2", "6,5,2"), "row 4, column 4: '2' has no heading above it"),
        (CLEAN.replace("hail", "007"), "row 5: '007' is a duplicate of row 2"),
        (CLEAN.replace("hail", ""), "row 5: it has no name"),
        (CLEAN.replace("drive", "walk"), "row 1, column 3: 'walk' is a duplicate of column 2"),
        (CLEAN.replace("walk", ""), "row 1, column 2: no heading"),
        (CLEAN.replace("outcome,", ""), "row 2: the header is missing or too short"),
        (CLEAN.partition("\n")[2], "row 1: the header is missing"),
        (CLEAN.replace("rain", '"rain'), "cannot be read below row 3"),
        ("outcome;a;b\nx;1.200;3\ny;4;5\n", "row 2, column 2 ('a'): '1.200' could have a decimal"),
        (CLEAN + "Total,15.5,9.75", "'Total' adds up the other outcomes"),
        (
            CLEAN.replace("0,2.5", "low,high"),
            "row 2, column 2 ('walk'): 'low' is not a finite number",
        ),
        (CLEAN + "\n" + CLEAN, "row 8: '007' is a duplicate of row 2"),
        ("outcome,a,remark\nx,1,checked\n", "leave it out, pass --ignore remark"),
        (CLEAN + "Source: ours", "pass --ignore 'Source: ours'"),
        ("outcome,walk\n", "has no outcomes"),
        ("", "no table"),
        (CLEAN.replace("rain", "grêle").encode("cp1252"), "not UTF-8"),
        ("outcome,a\nx,1\n", "at most the 1 outcomes"),
    ],
)
def test_a_fault_is_placed(fold, text, message):
    result = fold(text)
    assert (result.exit_code, result.stdout) == (1, "") and message in result.stderr


def test_an_unclear_mark_can_be_settled_and_numbers_can_name_actions(fold):
    text = "outcome;1;2\nx;1,200;3\ny;4;2\n"
    assert rows(fold(text, "--decimal", "comma")) == [["x", "0", "1"], ["y", "1", "2"]]
    assert [row[2] for row in rows(fold(text, "--decimal", "point"))] == ["2", "2"]


def test_formulas_are_written_as_text(fold):
    result = fold('outcome,=cmd(),b\n=1+1,0,1\n@sum,0,1\n-5,1,0\n"a;=b, ""c""",1,0\n+x,1,0\n')
    assert [row[0] for row in rows(result)] == ["'=1+1", "'@sum", "-5", 'a;=b, "c"', "'+x"]
    assert rows(result)[0][2] == "'=cmd()"


names = st.text('ab 07,;\t"|\nñ', min_size=1, max_size=6).filter(lambda x: x == x.strip())


@pytest.mark.filterwarnings("ignore:.*best for every outcome")
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(names, min_size=1, max_size=6, unique_by=tidy_name),
    st.sampled_from(",;\t"),
    st.integers(1, 3),
)
def test_any_names_survive_a_csv_writer(tmp_path, outcomes, separator, n_actions):
    loss = np.random.default_rng(0).normal(size=(len(outcomes), n_actions))
    cells = [[str(x).replace(".", "," if separator == ";" else ".") for x in row] for row in loss]
    with (tmp_path / "loss.csv").open("w", newline="") as file:
        body = ([name, *row] for name, row in zip(outcomes, cells, strict=True))
        csv.writer(file, delimiter=separator).writerows([["outcome", *"xyz"[:n_actions]], *body])
    table = refold.read_loss(tmp_path / "loss.csv", keep=[*outcomes, *"xyz"])
    assert table.outcomes == tuple(outcomes) and np.array_equal(table.loss, loss.T)


@pytest.mark.parametrize("objective", ["vertex", "integral", "max_increase", "amortized"])
def test_the_command_gives_the_librarys_sets_and_saves_its_tree(fold, objective):
    loss = np.random.default_rng(0).random((3, 12))
    result = fold(
        as_csv(loss), "--objective", objective, "--tree", "t.npz", "--plot", "t.svg", sets=4
    )
    labels = refold.fold(loss, objective, n_sets=4).labels()
    best = [loss[:, labels == k].mean(axis=1).argmin() for k in labels]
    assert rows(result) == [[f"z{z}", str(labels[z]), f"a{best[z]}"] for z in range(12)]
    tree = refold.FoldTree.load("t.npz")
    assert np.array_equal(tree.labels(), labels) and tree.outcomes[0] == "z0"
    assert "z11" in Path("t.svg").read_text()


def test_the_default_keeps_opposite_actions_apart_and_vertex_is_warned_of(fold):
    opposed = as_csv(np.array([[0.0, 1.0, 0.1, 0.9], [1.0, 0.0, 0.9, 0.2]]))
    default, vertex = fold(opposed), fold(opposed, "--objective", "vertex")
    assert [row[1] for row in rows(default)] == list("0101") and "Warning" not in default.stderr
    assert "different best actions" in vertex.stderr and "--objective regret" in vertex.stderr


def test_one_huge_loss_does_not_hide_the_cost_to_the_others(fold):
    result = fold("outcome,a,b\nx,0,2\ny,3,0\nz,5000,0\n", sets=1)
    assert "The worst is 'x', which gets 'b' and loses 2 more" in result.stderr


def test_forecasts_are_matched_by_name_and_decide_the_sets(fold):
    table = "outcome,a,b,c\nx,0,5,9\ny,5,0,9\nz,9,9,0\n"
    Path("p.csv").write_text("id;z;y;x\n1;0;0,9;0,1\n2;0;0,2;0,8\n")  # z never happens
    result = fold(table, "--forecasts", "p.csv")
    assert [row[2] for row in rows(result)[:2]] == ["a", "b"]
    assert "Regret on your 2 forecasts: 0." in result.stderr
    for text, message in (
        ("x,y\n1,0\n", "no column z"),
        ("x,y,z\n50,30,20\n", "row 2: probabilities must"),
        ("x,y,z,x\n1,0,0,0\n", "row 1: column x occurs twice"),
        ("x,y,z\n1,,0\n", "row 2, column 2 ('y'): the cell is empty"),
    ):
        Path("p.csv").write_text(text)
        assert message in fold(table, "--forecasts", "p.csv").stderr


def test_past_its_limit_an_objective_stops_reading_and_names_vertex(fold, monkeypatch):
    monkeypatch.setitem(OBJECTIVES, "regret", replace(OBJECTIVES["regret"], max_outcomes=50))
    text = as_csv(np.random.default_rng(0).random((2, 51)))
    said = fold(text + "\nbad,row").stderr
    assert "over 50 outcomes" in said and "vertex" in said
    assert len(rows(fold(text, "--objective", "vertex"))) == 51


def test_a_large_table_is_folded_by_regret_and_shows_progress(fold, monkeypatch):
    monkeypatch.setattr(progress, "_DELAY", 0)
    loss = np.random.default_rng(0).random((3, 5001))
    result = fold(as_csv(loss), sets=4)
    assert [row[2] for row in rows(result)] == [f"a{a}" for a in loss.argmin(axis=0)]
    assert "Folding: " in result.stderr and "by regret" in result.stderr


@pytest.mark.parametrize("objective", ["regret", "integral"])
@pytest.mark.parametrize("evidence", ["none", "priors", "forecasts"])
def test_the_command_and_python_give_one_answer(fold, objective, evidence):
    lines = ["outcome,ship,rework,scrap", "ok,0,3,10", "scratch,2,3,9", "dent,5,4,8"]
    lines += ["crack,20,6,7", "leak,40,9,5", "burnt,45,20,4", "label,1,3,10"]
    if evidence == "priors":
        lines = map(",".join, zip(lines, ["probability", "900", *"123456"], strict=True))
    options, samples = [], None
    if evidence == "forecasts":
        draws = np.random.default_rng(0).dirichlet(np.arange(7, 0, -1) / 9, 50)
        names = ["label", "ok", "leak", "dent", "crack", "burnt", "scratch"]
        options, samples = ["--forecasts", "p.csv"], pd.DataFrame(draws, columns=names)
        samples.to_csv("p.csv")
    result = fold("\n".join(lines), "--objective", objective, *options, sets=3)
    for loss in (refold.read_loss("loss.csv"), pd.read_csv("loss.csv", index_col=0)):
        tree = refold.fold(loss, objective, n_sets=3, samples=samples)
        actions = np.array(tree.actions)[tree.set_actions()]
        assert [row[1:] for row in rows(result)] == [[str(k), actions[k]] for k in tree.labels()]
    if objective == "regret" and samples is None:
        assert tree.regret() == 0 and rows(result)[0] == ["ok", "0", "ship"]


def test_payoffs_must_be_named(fold):
    text = "outcome,cat,dog\ncat,9,0\ndog,-3,7\n"
    assert "pass --payoffs" in fold(text).stderr
    assert [row[2] for row in rows(fold(text, "--payoffs"))] == ["cat", "dog"]
    assert [row[2] for row in rows(fold(text, "--losses"))] == ["dog", "cat"]


def test_a_prior_of_zero_counts_for_nothing(fold):
    text = "outcome,days,a,b\nx,1,0,5\ny,1,0,5\nz,0,1e18,5\n"
    assert rows(fold(text, "--priors", "days", sets=1))[0][2] == "a"


def test_an_objective_that_cannot_use_forecasts_says_so(fold):
    Path("p.csv").write_text("007,NA,rain,hail\n0.25,0.25,0.25,0.25\n")
    result = fold(CLEAN, "--forecasts", "p.csv", "--objective", "vertex")
    assert "vertex does not fold by forecasts" in result.stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--tree", "loss.csv"], "would be overwritten"),
        (["--plot", "nowhere/tree.png"], "a folder that exists"),
        (["--plot", "tree.doc"], "must end in"),
        (["--objective", "best"], "must be one of vertex"),
    ],
)
def test_bad_options_lose_nothing(fold, options, message):
    assert message in fold(CLEAN, *options).stderr
    assert Path("loss.csv").read_text() == CLEAN


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.csv cannot be read"):
        refold.read_loss(tmp_path / "absent.csv")


def test_the_summary_says_how_the_table_was_read_and_names_an_action_that_always_wins(fold):
    said = fold("outcome,a,b\nx,0,1\ny,2,5\n").stderr
    assert "2 outcomes ('x', 'y') from the rows, and 2 actions ('a', 'b') from the columns" in said
    assert "'a' is best for every outcome" in said
    turned = fold(",a,b\nx,0,1\ny,2,5\n", "--rows", "actions")
    assert rows(turned) == [["a", "0", "x"], ["b", "1", "x"]] and "--rows" not in turned.stderr


def test_priors_decide_a_sets_action(fold):
    text = "outcome,days,walk,drive\nsun,90,1,2\nrain,10,6,2\n"
    assert rows(fold(text, "--ignore", "days", sets=1))[0][2] == "drive"
    assert rows(fold(text, "--priors", "days", sets=1))[0][2] == "walk"


@pytest.mark.parametrize(
    "text",
    [
        "x,y,z\n0.34,0.34,0.33\n",
        "x,y,z\n0.33,0.33,0.32\n",
        "X,Y,Z\n33%,33 %,33%\n",
        'Forecasts, by day, 2026\n"day\nof year",x,y,z\n1,0.33,0.33,0.33\n',
    ],
)
def test_forecasts_as_people_save_them(fold, text):
    Path("p.csv").write_text(text)
    result = fold("outcome,a,b\nx,0,3\ny,3,0\nz,3,1\n", "--forecasts", "p.csv", sets=3)
    assert "Regret on your 1 forecasts: 0." in result.stderr


@pytest.mark.parametrize(
    ("option", "name"),
    [("--tree", "t.npz"), ("--plot", "t.png"), ("--plot", "t.svg"), ("--plot", "t.PDF")],
)
def test_an_output_replaces_only_its_own_kind(fold, option, name):
    assert [fold(CLEAN, option, name).exit_code for _ in range(2)] == [0, 0]
    with Path(name).open("wb") as file:
        if option == "--tree":
            np.savez(file, header=np.arange(3))
        else:
            Image.new("RGB", (9, 9)).save(file, "PDF" if name == "t.PDF" else "PNG")
    before = Path(name).read_bytes()
    assert "exists and is not a" in fold(CLEAN, option, name).stderr
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("plot", ["t.png", "t.svg", "t.pdf"])
def test_nothing_that_is_written_holds_a_path(command, tmp_path, plot):
    (folder := tmp_path / "private").mkdir()
    (loss := folder / "private.csv").write_text(CLEAN)
    tree, plot = folder / "private.npz", folder / plot
    result = command("fold", loss, "--sets", 2, "--tree", tree, "--plot", plot)
    for written in (result.stdout_bytes, tree.read_bytes(), plot.read_bytes()):
        assert not any(os.fsencode(x) in written for x in ("private", ROOT, sys.prefix))


def test_a_failed_plot_leaves_the_earlier_one_whole(fold, room, monkeypatch):
    fold(CLEAN, "--plot", "t.png")
    before = Path("t.png").read_bytes()
    with room(2000):
        assert "t.png cannot be written" in fold(CLEAN, "--plot", "t.png").stderr
        monkeypatch.setattr("refold.commands.plots._PLOT_BYTES", 1)  # The disk fills up later.
        assert fold(CLEAN, "--plot", "t.png").exit_code == 1
    assert Path("t.png").read_bytes() == before and len(list(Path().iterdir())) == 2


def test_any_name_is_printed_in_a_windows_code_page(tmp_path):
    (path := tmp_path / "loss.csv").write_text(CLEAN.replace("rain", "雨"), encoding="utf-8")
    result = CliRunner(charset="cp1252").invoke(cli.app, ["fold", str(path), "--sets", "2"])
    assert result.stdout_bytes.decode() == FOLDED.replace("rain", "雨")
