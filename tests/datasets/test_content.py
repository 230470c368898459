"""Data is known by what it decodes to: never by its bytes, its layout or the order of its rows."""

import json
import tarfile
import zipfile
from io import BytesIO

import numpy as np
import pytest

from refold.datasets import bike_sharing, cifar100, clinc150, sources
from refold.datasets.content import recorded_order

HEADER = "dteday,yr,mnth,hr,holiday,weekday,workingday,weathersit,temp,hum,windspeed,cnt"
HOURS = ["2011-01-30,0,1,5,0,0,0,1,0.25,0.5,0,12", "2011-01-30,0,1,6,0,0,0,1,0.5,0.5,0,20"]
MESH = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0.5\n3 0 1 2\n"


@pytest.fixture
def identity(tmp_path_factory):
    """The identity of a source in a new data folder, whose files are text or archives of texts."""

    def of(name, files):
        folder = tmp_path_factory.mktemp("data")
        for file, content in files.items():
            (path := folder / file).parent.mkdir(parents=True, exist_ok=True)
            if file.endswith(".zip"):
                with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                    for member, text in content.items():
                        archive.writestr(member, text)
            elif file.endswith(".tar.xz"):
                with tarfile.open(path, "w:xz") as archive:
                    for member, text in content.items():
                        (entry := tarfile.TarInfo(member)).size = len(text)
                        archive.addfile(entry, BytesIO(text.encode()))
            else:
                path.write_text(content)
        return sources.identity([name], folder)[name]

    return of


def test_bikes_are_known_by_their_numbers(identity):
    def of(file, content):
        return identity("bike_sharing", {f"bike_sharing/{file}": content})

    table = "\n".join([HEADER, *HOURS])
    resaved = "\r\n\r\n".join([HEADER, *HOURS[::-1]]).replace(",0.5,", ",0.50 ,")
    assert of("hour.csv", table) == of("uci.zip", {"day.csv": "", "hour.csv": resaved})
    assert of("hour.csv", table) != of("hour.csv", table.replace("0.25", "0.26"))


def test_the_hours_are_read_in_order_of_time(tmp_path):
    (path := tmp_path / "hour.csv").write_text("\n".join([HEADER, *HOURS[::-1]]))
    assert bike_sharing.read(path).rentals.tolist() == [12, 20]


def test_meshes_are_known_by_the_listed_ones_alone(identity):
    plain = identity("modelnet10", {"modelnet10/a.tar.xz": {"bathtub_0107.off": MESH}})
    members = {
        "ModelNet10/bathtub/test/bathtub_0107.off": MESH.replace("0.5", "0.500"),
        "ModelNet10/bathtub/test/bathtub_9999.off": MESH,
    }
    assert identity("modelnet10", {"modelnet10/ModelNet10.zip": members}) == plain
    assert identity("modelnet10", {"modelnet10/x/bathtub_0107.off": MESH}) == plain
    moved = MESH.replace("0.5", "0.501")
    assert identity("modelnet10", {"modelnet10/x/bathtub_0107.off": moved}) != plain


def test_requests_are_known_by_their_text_intent_and_split(identity):
    def of(train, val, **layout):
        text = json.dumps({"train": train, "val": val, "test": [["d", "x"]]}, **layout)
        return identity("clinc150_requests", {"clinc150/data_full.json": text})

    a, b, c = ["a", "x"], ["b", "y"], ["c", "x"]
    assert of([a, b], [c]) == of([b, a], [c], indent=2) != of([a, c], [b])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [("cifar100_test", cifar100.content), ("clinc150_requests", clinc150.requests_content)],
)
def test_any_order_of_rows_is_put_into_that_of_the_records_files(name, content, real_data):
    digests = content(sources.found(name, real_data))
    shuffled = [digests[k] for k in np.random.default_rng(0).permutation(len(digests))]
    assert [shuffled[k] for k in recorded_order(name, shuffled)] == digests


@pytest.mark.slow
@pytest.mark.parametrize("name", ["kth_tips2", "eth80", "ham10000_images", "ham10000_metadata"])
def test_the_manifest_gives_the_content_of_the_records_photographs(name, real_data):
    """The weekly run's rehearsal checks the other sources, but for the speech: Opus need not
    decode to the same samples on every processor."""
    content = sources.decoded_content(name, sources.found(name, real_data))
    assert content == sources.manifest()[name].content


def test_the_manifest_gives_the_bytes_of_the_records_files(real_data):
    names = tuple(name for name, source in sources.manifest().items() if source.sha256)
    assert all(sources.locate(names, real_data).values())
    assert sources.file_checksums(names, real_data) == sources.file_checksums(names, None)
