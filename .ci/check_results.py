"""Check the results that a branch adds: python .ci/check_results.py BASE"""

import json
import subprocess
import sys

import pytest

from refold.commands.verify import report
from refold.project import DATA, ROOT
from refold.reporting import ledger
from refold.reporting.verdicts import as_record
from refold.studies import catalog
from refold.trials.importing import check_added
from refold.trials.settings import Settings, settings
from refold.trials.verification import Finding

VERDICTS = DATA / "verdicts.json"


def changes(base: str) -> dict[str, str]:
    """Return git's letter, such as A for added, for each file that the branch has changed."""
    command = ["git", "diff", "--name-status", "--no-renames", "-z", f"{base}...HEAD"]
    fields = subprocess.check_output(command, cwd=ROOT, text=True).split("\0")[:-1]
    return dict(zip(fields[1::2], fields[::2], strict=True))


def check_results(base: str, run: Settings) -> list[Finding]:
    """A branch that changes no code may only add results, and only those of the base's code."""
    changed = changes(base)
    has_code = any(name.startswith("lib/") for name in changed)
    results = {ROOT / n: letter for n, letter in changed.items() if n.startswith("data/results/")}
    added = [path for path, letter in results.items() if letter == "A"]
    findings = check_added(added, catalog.chosen(), run, "HEAD" if has_code else base)
    altered = [] if has_code else [path for path in results if path not in added]
    return findings + [
        Finding(p, "failed", "a recorded result must stay as it is") for p in altered
    ]


def check_verdicts(run: Settings) -> Finding:
    rows = ledger.verdicts([ledger.Chapter.stored(study, run) for study in catalog.chosen()])
    published = json.loads(VERDICTS.read_text("utf-8"))
    if [as_record(row) for row in rows] == [pytest.approx(row) for row in published]:
        return Finding(VERDICTS, "ok", "it follows from the results")
    return Finding(VERDICTS, "failed", "run: refold claims --json > data/verdicts.json")


if __name__ == "__main__":
    run = settings(out_dir=ROOT / "_build" / "no-trials", device="cpu")  # the record alone counts
    sys.exit("failed" in report([*check_results(sys.argv[1], run), check_verdicts(run)]))
