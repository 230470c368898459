"""`refold data`, against a server on loopback."""

import hashlib
import io
import re
import tarfile
import threading
import zipfile
from dataclasses import replace
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from refold.datasets import archives, downloads, sources
from refold.studies import catalog
from refold.trials.trial import trials_of

TABLE = b"latitude,longitude\n" + b"37,-120\n" * 99
ESCAPES = ("../../escaped.off", "unlisted.off")


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ESCAPES:
            archive.writestr(zipfile.ZipInfo(name), TABLE)
    return file.getvalue()


def tarred():
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz", compresslevel=0) as archive:
        link = tarfile.TarInfo("link.off")
        link.type, link.linkname = tarfile.SYMTYPE, "../../outside.txt"
        archive.addfile(link)
        for name in ESCAPES:
            entry = tarfile.TarInfo(name)
            entry.size = len(TABLE)
            archive.addfile(entry, io.BytesIO(TABLE))
    return file.getvalue()


def parquet():
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(image := io.BytesIO(), "PNG")
    table = pa.table({"img": [{"bytes": image.getvalue()}], "fine_label": [3]})
    pq.write_table(table, file := io.BytesIO(), compression="none", write_statistics=False)
    return file.getvalue()


WHOLE = {
    "modelnet10": zipped(),
    "speech_commands": tarred(),
    "cifar100_test": parquet(),
    "viirs": TABLE,
}


@pytest.fixture
def server(monkeypatch):
    """Answers with `replies` in turn, each a status, or a body and the length to announce.

    While `ranges` is on, it skips the start of a body on request. `starts` records each request's.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:-1])
            made.starts.append(start)
            reply = made.replies.pop(0) if made.replies else 404
            if isinstance(reply, int):
                return self.send_error(reply)
            (body, length), start = reply, start * made.ranges
            self.send_response(206 if start else 200)
            self.send_header("ETag", made.version)
            if start:
                self.send_header("Content-Range", f"bytes {start}-{length - 1}/{length}")
            if length is not None:
                self.send_header("Content-Length", str(length - start))
            self.end_headers()
            self.wfile.write(body[start:])

        def log_message(self, *_):
            pass

    monkeypatch.setattr(downloads._advance.retry, "sleep", lambda seconds: None)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.replies, made.starts, made.ranges, made.version = [], [], True, '"1"'
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


@pytest.fixture
def fetch(command, server, monkeypatch):
    for name in ("modelnet10", "speech_commands", "cifar100_test"):
        source, expected = sources.manifest()[name], hashlib.sha256(WHOLE[name]).hexdigest()
        sums = dict.fromkeys(source.download_sha256, expected)
        monkeypatch.setitem(sources.manifest(), name, replace(source, download_sha256=sums))

    def run(name, *replies):
        server.replies += [(x, len(x)) if isinstance(x, bytes) else x for x in replies]
        mirror = f"http://127.0.0.1:{server.server_port}"
        return command("data", name, "--data", "a/b/data", "--mirror", mirror)

    return run


def files():
    return sorted(path for path in Path().rglob("*") if path.is_file())


def test_the_list_gives_size_terms_and_presence(command, fetch):
    assert fetch("modelnet10", zipped()).exit_code == 0
    listing = command("data", "--data", "a/b/data").stdout
    assert "modelnet10: present" in listing and "shapenet: missing" in listing
    assert all(s.size in listing and s.terms in listing for s in sources.manifest().values())
    assert "not tried them live" in listing


def test_the_list_says_how_many_recorded_trials_each_source_verifies(command):
    planned = {t for study in catalog.chosen() for t in trials_of(study.plan("standard"))}
    real = [set(trial.config.sources()) for trial in planned if trial.config.sources()]
    entries = dict(re.findall(r"^(\w+): .*?Verifies: (.*?)$", command("data").stdout, re.M | re.S))
    bikes, photos = (sum(name in names for names in real) for name in ("bike_sharing", "eth80"))
    assert entries["bike_sharing"] == f"{bikes} recorded trials, exactly"
    assert entries["eth80"].startswith(f"{photos} recorded trials, within their intervals")
    exact = [not any(sources.manifest()[name].lossy for name in names) for names in real]
    assert np.mean(exact) >= 0.9


def test_a_download_with_other_bytes_is_accepted_if_it_decodes_to_the_recorded_data(
    fetch, monkeypatch, tmp_path_factory
):
    (original := tmp_path_factory.mktemp("copy") / "test.parquet").write_bytes(parquet())
    content = sources.decoded_content("cifar100_test", [original])
    recorded = replace(sources.manifest()["cifar100_test"], content=content)
    monkeypatch.setitem(sources.manifest(), "cifar100_test", recorded)
    pq.write_table(pq.read_table(original), compressed := io.BytesIO(), compression="gzip")
    result = fetch("cifar100_test", compressed.getvalue())
    assert result.exit_code == 0 and "is that of the recorded trials" in result.stdout


def test_every_download_lands_where_its_reader_looks():
    for source in sources.manifest().values():
        assert all(any(fnmatch(file, p) for p in source.files) for file in source.downloads)
        assert set(source.download_sha256) <= set(source.downloads)


@pytest.mark.parametrize("name", WHOLE)
@pytest.mark.parametrize(
    "fault", ["cut", "cut with no length", "corrupt", "page", "empty", "absent"]
)
def test_a_bad_download_leaves_nothing_and_can_be_repeated(fetch, name, fault):
    whole = WHOLE[name]
    middle = whole.index(b"37,-120") if b"37,-120" in whole else len(whole) // 2
    replies = {
        "cut": [(whole[:-16], len(whole))],
        "cut with no length": [(whole[:-16], None)],
        "corrupt": [whole[:middle] + bytes(8) + whole[middle + 8 :]],
        "page": [b"<!DOCTYPE html><p>Sign in"],
        "empty": [b""],
        "absent": [],
    }
    result = fetch(name, *replies[fault])
    assert result.exit_code == 1 and "was not downloaded" in result.stderr and not files()
    assert "passes its checks" in fetch(name, whole, whole).stdout
    assert {path.read_bytes() for path in files()} == {whole}


def cut(name, *ends):
    return [(WHOLE[name][:end], len(WHOLE[name])) for end in ends]


def test_a_download_resumes_as_long_as_it_makes_progress(fetch, server):
    ends = list(range(100, 1000, 100))
    assert fetch("modelnet10", 503, *cut("modelnet10", *ends, None)).exit_code == 0
    assert server.starts == [0, 0, *ends]
    assert [path.read_bytes() for path in files()] == [WHOLE["modelnet10"]]


@pytest.mark.parametrize(
    ("change", "starts"), [({}, [500]), ({"version": '"2"'}, [500, 0]), ({"ranges": False}, [500])]
)
def test_a_later_run_resumes_only_the_same_file(fetch, server, change, starts):
    result = fetch("modelnet10", *cut("modelnet10", 500), *[503] * 4)
    assert result.exit_code == 1 and "resume from byte 500" in result.stderr
    assert sources.state("modelnet10", Path("a/b/data")) == "missing"
    vars(server).update(change, starts=[])
    assert fetch("modelnet10", *cut("modelnet10", None, None)).exit_code == 0
    assert server.starts == starts
    assert [path.read_bytes() for path in files()] == [WHOLE["modelnet10"]]


def test_a_failed_checksum_says_that_the_sum_is_unchecked_and_loses_nothing(fetch):
    result = fetch("modelnet10", other := zipped() + b"\0")
    assert result.exit_code == 1 and "not checked it against the provider" in result.stderr
    (kept,) = files()
    assert kept.name == "ModelNet10.zip.unverified" and kept.read_bytes() == other
    kept.rename(kept.with_suffix(""))
    result = fetch("modelnet10")
    assert result.exit_code == 0 and "not checked it against the provider" in result.stderr


def test_names_match_in_any_case_and_hidden_files_change_no_checksum(tmp_path):
    (folder := tmp_path / ".data" / "wildfire").mkdir(parents=True)
    for name in ("MODIS_C6_USA.CSV", "elevation.tif"):
        (folder / name).write_bytes(TABLE)
    (folder / "._elevation.tif").write_bytes(b"Mac OS X")
    expected = dict.fromkeys(("modis", "elevation"), hashlib.sha256(TABLE).hexdigest())
    assert sources.identity(("modis", "elevation"), folder.parent) == expected


def test_an_archives_hidden_members_are_not_data(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "meshes.zip", "w") as archive:
        for name in ("a/", "a/b.off", "a/._b.off", "__MACOSX/a/b.off", ".Trashes/c.off"):
            archive.writestr(name, TABLE)
    assert list(archives.contents([path], str)) == ["a/b.off"]


def test_half_of_a_download_is_not_the_source_and_resumes(command, fetch):
    assert fetch("viirs", TABLE).exit_code == 1
    assert "viirs: incomplete" in command("data", "--data", "a/b/data").stdout
    with pytest.raises(sources.MissingData):
        sources.locate(("viirs",), Path("a/b/data"))
    assert fetch("viirs", TABLE).exit_code == 0 and len(files()) == 2


@pytest.mark.parametrize("name", ["modelnet10", "speech_commands"])
def test_an_archive_reaches_nothing_outside_its_folder(fetch, name):
    assert fetch(name, WHOLE[name]).exit_code == 0
    (archive,) = files()
    assert set(archives.contents([archive], lambda path: path.stem)) == {"escaped", "unlisted"}
    assert files() == [archive]


def test_a_users_own_copy_is_checked_and_never_replaced(fetch):
    (own := Path("a/b/data/modelnet10/mine.zip")).parent.mkdir(parents=True)
    own.write_bytes(zipped())
    assert "differs from that of the recorded" in fetch("modelnet10").stdout and files() == [own]
    own.write_bytes(zipped()[:-30])
    assert "mine.zip is damaged" in fetch("modelnet10").stderr and files() == [own]


def test_what_cannot_be_downloaded_says_how_to_get_it(fetch):
    assert "by hand, from https://cds" in fetch("era5").stderr
    assert "no data source 'mnist'" in fetch("mnist").stderr


@pytest.mark.slow
def test_our_copies_pass_their_checks(command, real_data):
    for name in ("ham10000", "modelnet10", "road", "modis"):
        result = command("data", name, "--data", real_data, "--mirror", "unused")
        assert result.exit_code == 0 and "differs from" not in result.stdout
