import base64
import csv
import io
import re
from dataclasses import replace

import pytest

from refold.reporting import numbers, style
from refold.reporting.page import Page, provenance
from refold.reporting.statistics import Interval
from refold.reporting.text import span, table
from refold.trials.store import Identity, Result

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


def test_a_table_carries_its_origin_its_command_and_its_numbers(run):
    result = Result(Identity("toy", 1, {}, {"modis": "abc"}, 0), {}, MADE)
    rows = [["**a, b**", span(Interval(-0.5, -1200.0, 0.25, 3))], ["c", "–"]]
    parameters = {"model": "resnet18", "epochs": None, "set_counts": [3, 20]}
    shown = Page("wildfire", run, parameters).text(table(["Method", "Gain"], rows, [result]))
    for part in ("Profile: `quick`", "Data: `modis`", "Seeds: 1", "Commit: `c0ffee00`"):
        assert part in shown
    assert "`refold book wildfire --profile quick --fresh -p set_counts '[3, 20]'`" in shown
    content = base64.b64decode(re.search('base64,(.*?)"', shown)[1]).decode("utf-8-sig")
    assert content == 'Method,Gain,"Gain, low","Gain, high"\n"a, b",-0.500,-1200.000,0.250\nc,,,\n'
    real = replace(run, profile="standard")
    assert Page(None, real).command(fresh=True) == "refold book --data DIR --fresh"
    assert Page("wildfire", real).command(fresh=False) == "refold book wildfire"
    with_data = replace(real, data_dir=real.cache_dir)
    assert Page("retakes", with_data).command(fresh=False) == "refold book retakes --data DIR"


def test_a_figures_csv_holds_what_it_draws():
    picture, (left, middle, right) = style.figure(1, 3, 2)
    style.curve(left, [1, 2], [Interval(5, 4, 6, 3), Interval(7, 6, 9, 3)], label="ours")
    left.axhline(0)
    left.set_title("curve")
    style.whisker(middle, 1.2, Interval(0.5, 0.25, 0.75, 3), "filled")
    middle.set_yticks([0, 1], ["first", "second"])
    picture.colorbar(right.imshow([[1.5, 2.5]]))
    assert list(csv.reader(io.StringIO(numbers.of_figure(picture))))[1:] == [
        ["curve", "ours", "1", "5", "4", "6"],
        ["curve", "ours", "2", "7", "6", "9"],
        ["", "filled", "second", "0.5", "0.25", "0.75"],
        ["", "row 0", "0", "1.5", "", ""],
        ["", "row 0", "1", "2.5", "", ""],
    ]
