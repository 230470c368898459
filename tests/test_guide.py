import re

import pytest

from refold.project import ROOT


@pytest.mark.parametrize("page", ["README.md", "book/guide/library.md"])
def test_the_examples_run_and_their_assertions_hold(page):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    assert "assert " in code
    exec(code, {})
