import os
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

os.environ.setdefault("OMP_NUM_THREADS", "1")  # tests run side by side, a core each
# Only the tests that ask for real data see it. Parallel test workers inherit the new name.
if "REFOLD_DATA" in os.environ:
    os.environ["REFOLD_TEST_DATA"] = os.environ.pop("REFOLD_DATA")
_DATA = os.environ.get("REFOLD_TEST_DATA")


@pytest.fixture(scope="session", autouse=True)
def own_folder_of_checksums(tmp_path_factory):
    """So that a checksum which an earlier run remembered cannot hide a change in a reader."""
    from refold.datasets import sources  # here, so that NumPy loads under the limit on threads

    sources.REMEMBERED = tmp_path_factory.mktemp("checksums")


@pytest.fixture(scope="session")
def real_data():
    if _DATA is None:
        pytest.skip("needs real data: set REFOLD_DATA")
    return Path(_DATA).resolve()


@pytest.fixture
def run(tmp_path):
    """Settings with empty output and recorded folders."""
    from refold.trials.settings import settings

    empty = {"recorded_dir": tmp_path / "recorded", "checks_dir": tmp_path / "checks"}
    return replace(settings("quick", out_dir=tmp_path / "out"), **empty)
