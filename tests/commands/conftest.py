import pytest
from typer.testing import CliRunner

from refold import cli


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `refold` in an empty folder. A traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *words: CliRunner().invoke(cli.app, list(map(str, words)), catch_exceptions=False)
