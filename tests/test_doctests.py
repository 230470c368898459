"""The examples in the source's docstrings. Only the modules that have one are imported."""

import doctest
from importlib import import_module

import pytest

from refold.project import PACKAGE

MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_give_what_they_show(name):
    outcome = doctest.testmod(import_module(name))
    assert outcome.attempted and not outcome.failed
