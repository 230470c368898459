"""Downloads from a local server that stands for the Hugging Face Hub, and fails."""

import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import numpy as np
import pytest
from huggingface_hub import constants

from refold.datasets.recourse import voices
from refold.files import UserError
from refold.recourse.photos.backbone import create_network
from refold.studies.shared import resnet

PROMISED_BYTES = 1000
DOWNLOADS = {
    "photos": lambda: create_network("test_resnet", True, 0, None),
    "studies": lambda: resnet.pretrained("test_resnet"),
    "voices": lambda: voices.spoken("a", "nobody", 16_000, np.random.default_rng(0)),
}


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(200)
        self.send_header("ETag", '"tag"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("Content-Length", str(PROMISED_BYTES))
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(time, "sleep", lambda _: None)  # between its attempts
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("user", DOWNLOADS)
def test_a_download_that_breaks_off_ends_in_a_message(hub, user):
    hub.body = bytes(PROMISED_BYTES // 10)
    with pytest.raises(UserError, match=r"(?s)huggingface\.co/.*100 bytes.*run this again"):
        DOWNLOADS[user]()


@pytest.mark.parametrize("user", ["photos", "studies"])
def test_damaged_weights_end_in_a_message(hub, user):
    hub.body = b"x" * PROMISED_BYTES
    with pytest.raises(UserError, match=r"(?s)weights of test_resnet.*header.*delete it from"):
        DOWNLOADS[user]()
