import doctest
import re
from functools import reduce

import pytest

import refold.recourse
from refold.project import ROOT


@pytest.mark.parametrize(
    "page",
    [
        "README.md",
        *(f"book/guide/{name}.md" for name in ("classifier", "library", "recourse", "trials")),
    ],
)
@pytest.mark.slow
def test_the_examples_run_and_their_assertions_hold(page):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    assert "assert " in code
    exec(code, {})


def test_the_api_page_lists_every_public_name_and_its_examples_run_when_copied():
    names = re.findall(r":: refold\.([\w.]+)", (ROOT / "book/guide/api.md").read_text())
    assert set(names) == {*refold.__all__, *(f"recourse.{x}" for x in refold.recourse.__all__)}
    runner = doctest.DocTestRunner()
    for name in names:
        text = reduce(getattr, name.split("."), refold).__doc__
        runner.run(doctest.DocTestParser().get_doctest(text, {}, name, None, None))
    assert runner.tries > 20 and not runner.failures
