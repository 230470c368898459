"""`refold data`, against a server on loopback."""

import io
import tarfile
import threading
import zipfile
from fnmatch import fnmatch
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from refold.datasets import archives, sources

TABLE = b"latitude,longitude\n" + b"37,-120\n" * 99
ESCAPES = ("../../escaped.off", "bed_0001.off")


def zipped():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in ESCAPES:
            archive.writestr(name, TABLE)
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
    """Answers with `replies` in turn, each a body and the length to announce."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not made.replies:
                return self.send_error(404)
            body, length = made.replies.pop(0)
            self.send_response(200)
            if length is not None:
                self.send_header("Content-Length", str(length))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as made:
        made.replies = []
        threading.Thread(target=made.serve_forever, args=[0.01], daemon=True).start()
        yield made
        made.shutdown()


@pytest.fixture
def fetch(command, server):
    def run(name, *replies):
        server.replies += [x if isinstance(x, tuple) else (x, len(x)) for x in replies]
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


def test_every_download_lands_where_its_reader_looks():
    for source in sources.manifest().values():
        assert all(any(fnmatch(file, p) for p in source.files) for file in source.downloads)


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
    assert set(archives.contents([archive], lambda path: path.stem)) == {"escaped", "bed_0001"}
    assert files() == [archive]


def test_a_users_own_copy_is_checked_and_never_replaced(fetch):
    (own := Path("a/b/data/modelnet10/mine.zip")).parent.mkdir(parents=True)
    own.write_bytes(zipped())
    assert "your own copy" in fetch("modelnet10").stdout and files() == [own]
    own.write_bytes(zipped()[:-30])
    assert "mine.zip is damaged" in fetch("modelnet10").stderr and files() == [own]


def test_what_cannot_be_downloaded_says_how_to_get_it(fetch):
    assert "by hand, from https://cds" in fetch("era5").stderr
    assert "no data source 'mnist'" in fetch("mnist").stderr


def test_our_copies_pass_their_checks(command, real_data):
    for name in ("ham10000", "modelnet10", "road", "modis"):
        result = command("data", name, "--data", real_data, "--mirror", "unused")
        assert result.exit_code == 0 and "your own copy" not in result.stdout
