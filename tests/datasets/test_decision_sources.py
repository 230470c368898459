"""The readers of the bike-sharing table and of CLINC150."""

import json

import pytest

from refold.datasets import bike_sharing, clinc150
from refold.files import UserError

HOURS = (
    "instant,dteday,season,yr,mnth,hr,holiday,weekday,workingday,weathersit,temp,atemp,hum,"
    "windspeed,casual,registered,cnt\n"
    "1,2011-01-30,1,0,1,7,0,0,0,1,0.25,0.3,0.5,0,2,10,12\n"
    "2,2011-01-31,1,0,1,8,0,1,1,2,0.5,0.4,0.75,0.125,5,200,205\n"
)
DOMAINS = {"banking": ["balance"], "travel": ["visa"]}
REQUESTS = {
    "train": [["how much have I got", "balance"], ["may I go to Perú", "visa"]],
    "val": [["my funds", "balance"]],
    "test": [["entry papers", "visa"]],
    "oos_test": [["a show", "oos"]],
}


@pytest.mark.parametrize("text", [HOURS, HOURS.replace(",", ";").replace(".", ",")])
def test_hours_are_read_without_the_columns_that_leak_the_demand(tmp_path, text):
    (path := tmp_path / "hour.csv").write_text(text)
    hours = bike_sharing.read(path)
    assert hours.rentals.tolist() == [12, 205]
    assert hours.days.astype(str).tolist() == ["2011-01-30", "2011-01-31"]
    assert hours.conditions["temp"].tolist() == [0.25, 0.5]
    assert not {"casual", "registered", "cnt"} & set(hours.conditions)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [(",hr,", ",hour,", "no column hr"), (",205", ",20.5", "row 3, column cnt")],
)
def test_a_bad_table_of_hours_is_refused(tmp_path, old, new, message):
    (path := tmp_path / "hour.csv").write_text(HOURS.replace(old, new))
    with pytest.raises(UserError, match=message):
        bike_sharing.read(path)


def read_requests(folder, text):
    (folder / "requests.json").write_text(text, encoding="utf-8-sig")
    (folder / "domains.json").write_text(json.dumps(DOMAINS))
    return clinc150.read(folder / "requests.json", folder / "domains.json")


def test_requests_keep_their_splits_and_domains(tmp_path):
    requests = read_requests(tmp_path, json.dumps(REQUESTS, ensure_ascii=False))
    assert requests.domain_of == {"balance": "banking", "visa": "travel"}
    assert list(requests.splits) == ["train", "val", "test"]
    assert sorted(requests.splits["train"]) == sorted(map(tuple, REQUESTS["train"]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(REQUESTS)[:-20], "not a whole JSON file"),
        ("[]", "must hold a JSON object"),
        (json.dumps(REQUESTS | {"val": []}), "no list of requests under 'val'"),
        (json.dumps(REQUESTS | {"test": [["hello"]]}), "request 1 of 'test': it must be a text"),
        (json.dumps(REQUESTS | {"test": [["hello", "greeting"]]}), "no intent 'greeting'"),
    ],
)
def test_bad_requests_are_refused(tmp_path, text, message):
    with pytest.raises(UserError, match=message):
        read_requests(tmp_path, text)
