"""`refold.read_loss`: which way a table lies, its numbers, and its totals and priors."""

import warnings

import pytest

import refold

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

HEADER = "outcome,walk,drive,stay in"
ROWS = ["sun,0,2,5", "cloud,1,2,5", "rain,6,2,5", "hail,9,3,5", "ice,9,8,5"]
LOSS = [[0, 1, 6, 9, 9], [2, 2, 2, 3, 8], [5, 5, 5, 5, 5]]


@pytest.fixture
def read(tmp_path):
    def run(*lines, **options):
        (path := tmp_path / "loss.csv").write_text("\n".join(lines), encoding="utf-8")
        return refold.read_loss(path, **options)

    return run


def turned(*lines):
    """The same table with a row for each action."""
    columns = zip(*(line.split(",") for line in lines), strict=True)
    return "\n".join(map(",".join, columns)).replace("outcome", "Action")


def test_either_layout_goes_straight_into_fold_with_its_names(read):
    for table in (read(HEADER, *ROWS), read(turned(HEADER, *ROWS))):
        tree = refold.fold(table, "regret", n_sets=3)
        assert tree.loss.tolist() == LOSS and tree.actions == ("walk", "drive", "stay in")
        assert tree.sets() == [["sun", "cloud"], ["rain", "hail"], ["ice"]]


def test_the_names_follow_the_row_numbers_under_any_heading(read):
    lines = (f"{k},{row}" for k, row in enumerate(ROWS))
    table = read("No.,weather,walk,drive,stay in", *lines, rows="outcomes")
    assert table.loss.tolist() == LOSS and "outcomes ('sun', 'cloud'" in repr(table)


def test_a_summary_with_an_empty_cell_is_named_as_one(read):
    with pytest.raises(ValueError, match="--ignore 'Expected loss'"):
        read("outcome,prior,a,b", "x,0.5,0,1", "y,0.5,3,1", "Expected loss,,1.5,1")


@pytest.mark.parametrize(
    "cells",
    [
        ("$0.50", "$1,200.00", "-$3", "$0"),
        ("$ 0.50", "$ 1,200.00", "$ (3.00)", "$ -"),
        ("US$0.5", "US$1200", "(US$3)", "0"),
        ("0,50 €", "1.200,00\u00a0€", "-3 €", "- €"),
        ("£.5", "£1200", "£-3", "0.00"),
        ("CHF 0.50", "CHF 1'200", "CHF -3", "CHF 0"),
        ("0,5 kr.", "1 200 kr.", "−3 kr.", "0 kr."),
    ],
)
def test_losses_may_all_carry_one_currency_sign(read, cells):
    by_outcome = "Costs, May\noutcome;a;b;prior\nx;{0};{1};70%\ny;{3};{2};30%"
    by_action = "action;x;y\nprobability;7;3\na;{0};{3}\nb;{1};{2}"
    for text in (by_outcome, by_action):
        table = read(text.format(*cells))
        assert table.loss.tolist() == [[0.5, 0], [1200, -3]]
        assert table.priors == pytest.approx([0.7, 0.3])


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("€5", "is not in \\$"),
        ("50¢", "is not in \\$"),
        ("5", "is not in \\$"),
        ("$5k", "is not a finite number"),
        ("5$50", "is not a finite number"),
        ("$1,200", "--decimal point"),
    ],
)
def test_an_amount_in_doubt_is_refused(read, cell, message):
    with pytest.raises(ValueError, match=f"row 3, column 2.*{message}"):
        read("outcome;a;b", "x;$1;$2", f"y;{cell};$0")


def test_actions_may_be_named_by_prices(read):
    assert read("outcome,$5,$10", "x,0,1", "y,5,2").actions == ("$5", "$10")


@pytest.mark.parametrize("separator", ",;")
@pytest.mark.parametrize("group", [",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019", "_"])
def test_grouped_thousands_are_read_where_the_file_shows_its_mark(read, separator, group):
    mark = "," if group == "." else "."
    for cell, value in (
        (f"2{group}500{group}000", 2.5e6),
        (f"12{group}34{group}567{mark}5", 1234567.5),
    ):
        cells = [["outcome", "a", "b"], ["x", f"-1{group}001", "900"], ["y", cell, "7"]]
        lines = (separator.join(f'"{x}"' if separator in x else x for x in row) for row in cells)
        assert read(*lines).loss.tolist() == [[-1001, value], [900, 7]]


@pytest.mark.parametrize(
    ("separator", "cell", "large", "small"),
    [(x, "1.200", "comma", "point") for x in ";\t|"]
    + [(x, '"1,200"', "point", "comma") for x in ",;"],
)
def test_a_mark_in_doubt_is_refused_and_either_reading_can_be_had(
    read, separator, cell, large, small
):
    text = f"outcome~a~b\nx~{cell}~900\ny~0~5\nz~7~2".replace("~", separator)
    with pytest.raises(ValueError, match=f"read 1200, pass --decimal {large}"):
        read(text)
    assert read(text, decimal=large).loss[0, 0] == 1200
    assert read(text, decimal=small).loss[0, 0] == 1.2


def test_three_decimals_are_ordinary_between_commas(read):
    assert read("outcome,a,b", "x,1.125,2", "y,7,1").loss[0, 0] == 1.125
    assert read("outcome,a,b", "x,1.500,2", "y,7,1").loss[0, 0] == 1.5


def test_a_late_cell_settles_the_mark_of_an_early_one(read, monkeypatch):
    monkeypatch.setattr("refold.tables.numerals._BLOCK_CELLS", 1)
    assert read("outcome;a;b", "x;1.500;2", "y;0;9", "z;7,5;1").loss[0].tolist() == [1500, 0, 7.5]


@pytest.mark.parametrize("cell", ["1 2", "12 00", "1,20,0", "1.200.5", "0 200", "1 200,300.5"])
def test_marks_in_the_wrong_places_are_no_number(read, cell):
    with pytest.raises(ValueError, match="is not a finite number"):
        read("outcome;a;b", f"x;{cell};2", "y;3;4")


@pytest.mark.parametrize("place", [0, 2, 5])
def test_a_sum_is_refused_only_if_it_is_called_a_total(read, place):
    lines = (HEADER, *ROWS[:place], "Grand total,25,17,25", *ROWS[place:])
    for text in ("\n".join(lines), turned(*lines)):
        with pytest.raises(ValueError, match="'Grand total' adds up the other outcomes"):
            read(text)
        assert read(text, ignore="grand total").loss.tolist() == LOSS
        assert read(text, keep="Grand total").outcomes[place] == "Grand total"
        with pytest.warns(UserWarning, match="'Σ' may be a total"):
            assert read(text.replace("Grand total", "Σ")).outcomes[place] == "Σ"


def test_a_rounded_subtotal_is_refused(read):
    with pytest.raises(ValueError, match="'Subtotal' adds up"):
        read("outcome,a,b", "x,11.26,7.1", "y,4.42,2.2", "Subtotal,16,9", "z,9.9,3.35")


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("outcome,a,b,c\nfire,900,120,300\nflood,400,380,350\nboth,1300,500,650", "may be a total"),
        ("outcome,small,large,medium\nx,0,10,5\ny,8,2,5\nz,20,4,12", None),
        ("outcome,rest,lose weight,operate\nx,0,20,70\ny,60,30,70\nz,99,50,9", "sums to 100"),
        ("outcome,q,a,b\nx,0.7,0,2\ny,0.3,6,0", "--priors q"),
        ("outcome,a,b\ngood,0,4\naverage,2,2\nbad,4,0", "may be a total or a mean"),
        ("outcome,a,b\nx,0,4\ny,4,0\ntotal loss,90,5", None),
    ],
)
def test_arithmetic_changes_no_table(read, text, warning):
    with warnings.catch_warnings(record=True, action="always") as caught:
        table = read(text)
    expected = [list(map(float, line.split(",")[1:])) for line in text.splitlines()[1:]]
    assert table.loss.T.tolist() == expected and table.priors is None
    assert [warning in str(x.message) for x in caught] == [True] * bool(warning)


@pytest.mark.parametrize("cells", [("0.7", "0.3"), ("14", "6"), ("70%", "0.3")])
def test_priors_come_from_their_name_or_from_the_option(read, cells):
    lines = ("outcome,Probability,walk,drive", f"sun,{cells[0]},1,2", f"rain,{cells[1]},6,2")
    renamed = "\n".join(lines).replace("Probability", "days")
    for table in (read(*lines), read(turned(*lines)), read(renamed, priors="Days")):
        assert table.actions == ("walk", "drive") and table.priors == pytest.approx([0.7, 0.3])


def test_an_action_may_be_called_prior_or_action(read):
    assert read("outcome,prior,b", "x,0,1", "y,5,2", keep="prior").actions == ("prior", "b")
    assert read(",action,wait", "x,0,1", "y,5,2", rows="outcomes").actions == ("action", "wait")


def test_names_differ_by_case_but_not_by_how_an_accent_is_stored(read):
    assert read("outcome,a,A", "x,0,1", "X,5,2").outcomes == ("x", "X")
    with pytest.raises(ValueError, match=r"row 3: .* is a duplicate of row 2"):
        read("outcome,a,b", "ros\u00e9,0,1", "rose\u0301,5,2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": "odds"}, "no priors named 'odds'"),
        ({"priors": "b"}, "'b', must be at least 0"),
        ({"ignore": ["x", "note"]}, "no row or column 'note'"),
        ({"rows": "columns"}, "must be outcomes or actions"),
        ({"sheet": "Costs"}, "not an .xlsx workbook"),
    ],
)
def test_an_option_that_does_not_fit_is_refused(read, options, message):
    with pytest.raises(ValueError, match=message):
        read("outcome,a,b", "x,0,1", "y,5,-2", **options)
