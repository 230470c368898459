"""Folded under each result: where it came from, its rerun command, and its numbers."""

import base64
import json
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from refold.datasets import sources
from refold.reporting.frames import as_csv
from refold.reporting.ledger import Chapter
from refold.reporting.text import Text, duration, paragraphs
from refold.trials.store import Result
from refold.trials.trial import trials_of

_ORIGINS = {
    "recorded": "recorded in the repository",
    "computed": "just computed",
    "resumed": "computed by an earlier run of yours",
}
_CODE_STATES = {True: "", False: " with local changes", None: ", not checked for changes"}


@dataclass(frozen=True)
class Footer:
    chapters: Sequence[Chapter]  # one, or all for a page that gathers their results
    has_data: bool = False  # the page may have drawn pictures from the reader's data folder
    values: Mapping[str, Any] = field(default_factory=dict)  # the parameters that were set

    def under(self, text: Text) -> Text:
        return paragraphs(text, self.line(text.trials, text.numbers))

    def line(self, trials: Iterable[str], numbers: Iterable[pd.DataFrame]) -> str:
        known = {r.identity.key: r for one in self.chapters for r in one.results.values()}
        results = [known[key] for key in dict.fromkeys(trials)]
        tables = (table for table in numbers if not table.empty)
        links = [self._download(table, k) for k, table in enumerate(tables, start=1)]
        rerun = f"Rerun: `{self.command(fresh=bool(results))}`"
        origin = f"Profile: `{self.chapters[0].profile}`. {provenance(results)} {rerun}"
        title = f"<summary>Source{', numbers' if links else ''} and rerun command</summary>"
        return paragraphs(f'<details class="refold-source">\n{title}', origin, *links, "</details>")

    def command(self, fresh: bool) -> str:
        """The one that makes the page again, and its trials too if `fresh`."""
        profile = self.chapters[0].profile
        words = ["refold", "book", *([self._name] if self._name else [])]
        words += ["--profile", profile] if profile != "standard" else []
        trials = (trial for chapter in self.chapters for trial in trials_of(chapter.plan))
        needed = {name for trial in trials for name in trial.config.sources()}
        if (fresh or self.has_data) and sources.missing(needed, None):
            words += ["--data", "DIR"]
        words += ["--fresh"] if fresh else []
        for name, value in self.values.items():
            words += ["-p", name, value if isinstance(value, str) else json.dumps(value)]
        return shlex.join(words)

    @property
    def _name(self) -> str | None:
        return self.chapters[0].study.name if len(self.chapters) == 1 else None

    def _download(self, numbers: pd.DataFrame, place: int) -> str:
        content = base64.b64encode(as_csv(numbers).encode("utf-8-sig")).decode()
        words = "Numbers as CSV" + (f", table {place}" if place > 1 else "")
        name = f"{self._name or 'refold'}.csv"
        return f'<a download="{name}" href="data:text/csv;base64,{content}">{words}</a>'


def block(kind: str, markdown: str) -> str:
    return f'<div class="{kind}">\n\n{markdown}\n\n</div>'


def provenance(results: list[Result]) -> str:
    if not results:
        return "Made by this page itself, with no stored trial."
    origins = Counter(result.origin for result in results)
    made = [result.provenance for result in results]
    commits = dict.fromkeys(
        f"`{p['commit'][:8]}`{_CODE_STATES[p['clean']]}" if p["commit"] else "unknown" for p in made
    )
    data = dict.fromkeys(name for result in results for name in _data_names(result))
    machines = dict.fromkeys(p["hardware"].get("gpu", p["hardware"]["cpu"]) for p in made)
    trials_by_seed = Counter(result.identity.seed for result in results)
    evenly_seeded = len(set(trials_by_seed.values())) == 1
    return (
        f"Data: {', '.join(data)}. "
        f"Trials: {', '.join(f'{n} {_ORIGINS[origin]}' for origin, n in origins.items())}. "
        f"Seeds: {'' if evenly_seeded else 'up to '}{len(trials_by_seed)}. "
        f"Commit: {', '.join(commits)}. "
        f"Compute: {duration(sum(p['seconds'] for p in made))} on {', '.join(machines)}."
    )


def _data_names(result: Result) -> list[str]:
    names = [f"`{name}`" for name in result.identity.data if name in sources.manifest()]
    return names or ["embedded or generated"]
