"""The declared requirements, against the lock, conda's file and what Colab has installed."""

import re
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from refold.project import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
EXTRAS = {"base": PROJECT["dependencies"]} | PROJECT["optional-dependencies"]
# From pip-freeze.gpu.txt in github.com/googlecolab/backend-info, of early 2026.
COLAB = """
    cvxpy==1.6.7 filelock==3.24.3 huggingface_hub==1.4.1 ipykernel==6.17.1 joblib==1.5.3
    jupytext==1.19.1 librosa==0.11.0 matplotlib==3.10.0 numba==0.60.0 numpy==2.0.2 openpyxl==3.1.5
    pandas==2.2.2 pillow==11.3.0 pyarrow==18.1.0 pydantic==2.12.3 pyyaml==6.0.3 rasterio==1.5.0
    requests==2.32.4 safetensors==0.7.0 scikit-learn==1.6.1 scipy==1.16.3 soundfile==0.13.1
    tenacity==9.1.4 threadpoolctl==3.6.0 timm==1.0.25 torch==2.10.0 tqdm==4.67.3 typer==0.24.1
    urllib3==2.5.0 xarray==2025.12.0
"""


def accepts(name, version):
    wanted = (Requirement(line) for extra in EXTRAS.values() for line in extra)
    return all(version in one.specifier for one in wanted if one.name.lower() == name)


@pytest.mark.parametrize(
    "text", [COLAB, (ROOT / "requirements.lock").read_text("utf-8")], ids=["Colab", "lock"]
)
def test_colabs_versions_and_the_locked_ones_are_accepted(text):
    pins = re.findall(r"(?<!\S)([a-z][\w-]*)==([\w.]+)", text)
    assert len(pins) >= 30 and [pin for pin in pins if not accepts(*pin)] == []


@pytest.mark.parametrize(
    ("name", "version"),
    [("onnx", "1.23.0"), ("timm", "1.0.15")],
    ids=["it needs a later protobuf than Colab's", "it cannot load local-dir:"],
)
def test_a_release_that_would_not_work_is_refused_by_pip_and_conda(name, version):
    listed = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    (in_conda,) = (line for line in listed if str(line).startswith(f"{name}>"))
    assert not accepts(name, version) and version not in Requirement(in_conda).specifier
