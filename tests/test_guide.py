import re

import pytest

from refold.project import ROOT
from refold.reporting import ledger
from refold.reporting.text import number, span
from refold.trials.settings import settings


@pytest.mark.parametrize("page", ["README.md", "book/guide/library.md", "book/guide/recourse.md"])
def test_the_examples_run_and_their_assertions_hold(page):
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    assert "assert " in code
    exec(code, {})


def test_the_readme_repeats_recorded_figures_with_their_verdicts(tmp_path):
    studies = ledger.stored_studies(settings(out_dir=str(tmp_path)))
    recorded = {
        (
            span(row.measured).replace("\u00a0", " "),
            "–" if row.claim.reported is None else number(row.claim.reported),
            row.verdict,
        )
        for row in ledger.verdicts(studies, "standard")
    }
    readme = (ROOT / "README.md").read_text()
    repeated = set(re.findall(r"\| (\S+ \[\S+, \S+\]) \| (\S+) \| (\w+) \|", readme))
    assert repeated and repeated <= recorded
