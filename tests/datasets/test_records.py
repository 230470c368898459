"""Weekly records: the right target, and no input from the week predicted or later."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from refold.datasets import sources
from refold.datasets.wildfire import builder
from refold.datasets.wildfire.fires import by_week, read_ignitions, whole_weeks
from refold.datasets.wildfire.grid import Grid
from refold.datasets.wildfire.record import FireRecord
from refold.files import UserError

WEEKS = whole_weeks("2020-01-01", "2020-02-04")
EVENTS = pd.DataFrame(
    [
        ("2020-01-05", 38.99, -121.59, 900.0),  # before the first whole week
        ("2020-01-06", 38.99, -121.59, 6.0),
        ("2020-01-12", 38.99, -121.59, 6.0),
        ("2020-01-12", 36.01, -118.61, 10.0),
        ("2020-01-13", 40.0, -120.0, 900.0),  # outside the grid
        ("2020-01-20", 38.99, -118.61, 0.0),
        ("2020-02-02", 36.01, -121.59, 1.0),
    ],
    columns=["date", "latitude", "longitude", "magnitude"],
).astype({"date": "datetime64[s]"})


def test_the_largest_fire_of_each_week():
    assert WEEKS.astype(str).tolist() == ["2020-01-06", "2020-01-13", "2020-01-20", "2020-01-27"]
    assert by_week(EVENTS, WEEKS, Grid(), np.add).largest.tolist() == [0, -1, 39, 1560]
    assert by_week(EVENTS, WEEKS, Grid(), np.maximum).largest.tolist() == [1599, -1, 39, 1560]


def test_a_week_with_no_fire_is_an_input_but_no_target():
    record = FireRecord(WEEKS, by_week(EVENTS, WEEKS, Grid(), np.add), {}, "2020-01-27", "2021")
    assert record.target_weeks("train").tolist() == [2]
    assert not record.inputs(np.array([2]))[0, :2].any()


def test_no_input_depends_on_the_week_predicted_or_later():
    record, week = builder.load("simulated", None), 500
    rng = np.random.default_rng(0)

    def scrambled(array, start):
        return np.concatenate((array[:start], rng.integers(9, size=array[start:].shape)))

    def inputs(start):
        fires = {name: scrambled(array, start) for name, array in vars(record.fires).items()}
        weather = {name: scrambled(array, start) for name, array in record.weather.items()}
        changed = replace(record, fires=replace(record.fires, **fires), weather=weather)
        return changed.inputs(np.arange(1, len(record.weeks)))[:week]

    before = record.inputs(np.arange(1, week + 1))
    assert np.array_equal(inputs(week), before)
    assert not np.array_equal(inputs(week - 1), before)


def test_final_sizes_and_later_land_cover_are_no_inputs():
    record = builder.load("ignitions", None)
    weeks = record.target_weeks("test")
    layers = {name: x[::-1] if "vegetation" in name else x for name, x in record.layers.items()}
    fires = replace(record.fires, magnitude=record.fires.magnitude + 5)
    changed = replace(record, layers=layers, fires=fires)
    assert np.array_equal(changed.inputs(weeks), record.inputs(weeks))


def test_the_real_record_shows_the_rim_fire_and_splits_by_time():
    record = builder.load("modis", None)
    week = record.fires.magnitude.sum(axis=(1, 2)).argmax()
    row, column = divmod(record.fires.largest[week], 40)
    latitudes, longitudes = Grid().centres()
    assert str(record.weeks[week]) == "2013-08-19"
    assert (latitudes[row], longitudes[column]) == pytest.approx((37.9, -120.0), abs=0.2)
    weeks = np.concatenate([record.target_weeks(s) for s in ("train", "validation", "test")])
    assert (np.diff(weeks) > 0).all()


def test_the_days_of_the_daily_record_add_up_to_the_weeks():
    weekly, daily = (builder.load(name, None) for name in ("modis", "modis_daily"))
    days = np.searchsorted(daily.weeks, weekly.weeks)[:, None] + np.arange(7)
    for name in ("count", "magnitude"):
        by_day, by_week = (getattr(record.fires, name) for record in (daily, weekly))
        np.testing.assert_allclose(by_day[days].sum(axis=1), by_week)


@pytest.mark.slow
def test_turkeys_boxes_share_out_its_fires(real_data):
    (path,) = (real_data / "wildfire_turkey").glob("modis*")
    boxes = [builder.load("turkey", None, box=box) for box in range(12)]
    first, last = map(str, (boxes[0].weeks[0], boxes[0].weeks[-1] + 6))
    inside = "type == 0 and 36 < latitude <= 42 and 26 <= longitude < 44"
    fires = pd.read_csv(path).query(inside)["acq_date"].between(first, last).sum()
    assert sum(box.fires.count.sum() for box in boxes) == fires


def test_a_two_year_study_holds_those_years_alone():
    record = builder.load("simulated", None)
    study = record.two_years(2010)
    starts = [str(study.weeks[study.in_split(x)][0]) for x in ("train", "validation", "test")]
    assert starts == ["2010-01-04", "2011-04-04", "2011-07-04"] and len(study.weeks) == 103
    offset = np.searchsorted(record.weeks, study.weeks[0])
    assert np.array_equal(
        study.inputs(np.arange(1, 103)), record.inputs(offset + np.arange(1, 103))
    )
    with pytest.raises(UserError, match="does not hold 2025 and 2026"):
        record.two_years(2025)


def test_simulated_fires_follow_the_stated_distribution():
    record = builder.load("simulated", None)
    weeks = np.flatnonzero(record.fires.largest >= 0)
    p = record.truth[weeks]
    np.testing.assert_allclose(p.sum(axis=1), 1)
    surprise = -np.log(p[np.arange(len(p)), record.fires.largest[weeks]])
    excess = surprise + (p * np.log(p)).sum(axis=1)  # over the entropy, so zero on average
    assert abs(excess.mean()) < 3 * excess.std() / np.sqrt(len(excess))


def test_missing_data_says_what_where_and_how_large(tmp_path):
    with pytest.raises(sources.MissingData) as error:
        builder.load("viirs", tmp_path)
    for part in ("VIIRS", "54 MB", "https://lfps.usgs.gov", "wildfire/era5/*.nc", "--data"):
        assert part in str(error.value)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["modis", "modis_daily", "ignitions", "turkey"])
def test_the_shipped_arrays_are_what_the_code_derives(name, real_data):
    derived = builder.derived(name, real_data)
    with np.load(builder.SHIPPED / f"{name}.npz") as shipped:
        assert list(shipped) == list(derived)
        for key, array in derived.items():
            np.testing.assert_allclose(shipped[key], array, rtol=1e-9, atol=1e-9)


def test_a_changed_number_in_a_shipped_record_is_refused(tmp_path, monkeypatch):
    arrays = dict(np.load(builder.SHIPPED / "modis.npz"))
    arrays["0/fires/count"][7] += 1
    np.savez(tmp_path / "modis.npz", **arrays)
    monkeypatch.setattr(builder, "SHIPPED", tmp_path)
    with pytest.raises(UserError, match="is not the record that data/sources describes"):
        builder.load("modis", tmp_path)


@pytest.mark.slow
def test_a_users_own_fires_replace_the_shipped_ones_only_if_they_differ(real_data, tmp_path):
    (folder := tmp_path / "wildfire").mkdir()
    for path in (real_data / "wildfire").iterdir():
        shutil.copyfile(path, folder / path.name)
    (original,) = folder.glob("modis*")
    detections = pd.read_csv(original).sample(frac=1, random_state=0)
    original.unlink()

    def identity_and_count(table):
        table.to_csv(folder / "modis.csv", index=False)
        count = builder.load("modis", tmp_path).fires.count.sum()
        return sources.identity(["fires_modis"], tmp_path), count

    shipped = sources.identity(["fires_modis"], None), builder.load("modis", None).fires.count.sum()
    assert identity_and_count(detections) == shipped
    identity, count = identity_and_count(detections[:10_000])
    assert identity != shipped[0] and count < shipped[1]


@pytest.mark.parametrize("date", ["2453403.5", "2005-02-02"])
def test_an_ignitions_date_may_be_julian(tmp_path, date):
    (path := tmp_path / "fpa_fod.csv").write_text(
        f"DISCOVERY_DATE,FIRE_SIZE,LATITUDE,LONGITUDE\n{date},0.1,38.5,-120.4\n"
    )
    assert read_ignitions(path)["date"].tolist() == [pd.Timestamp("2005-02-02")]
