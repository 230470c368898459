"""How a chapter shows a result: with its caption, its origin, its rerun command and its numbers."""

import base64
import json
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from refold.experiments.catalog import PLANS, defaults, plan_of
from refold.experiments.trial import Plan, trials_of
from refold.reporting import numbers
from refold.reporting.style import Picture
from refold.reporting.text import Text, duration, paragraphs
from refold.trials.runner import run_plan
from refold.trials.settings import Settings
from refold.trials.store import Result, Study

_ORIGINS = {
    "recorded": "recorded in the repository",
    "computed": "just computed",
    "resumed": "computed by an earlier run of yours",
}


@dataclass(frozen=True)
class Page:
    chapter: str | None  # None for a page that gathers the chapters' results
    run: Settings
    parameters: dict[str, Any] = field(default_factory=dict)  # the notebook's own

    def study(self) -> Study:
        """The results of the chapter's plan. Trials that are not stored are run."""
        return run_plan(self._plan(), self.run)

    def text(self, text: Text) -> Text:
        """Tables and sentences, above where they came from."""
        return paragraphs(text, self._footer(text.results, map(numbers.of_table, text.tables)))

    def figure(self, picture: Picture, caption: str, alt: str) -> None:
        """The caption starts with the picture's own finding, which its results decide."""
        from IPython.display import display

        display({"image/png": picture.png()}, metadata={"image/png": {"alt": alt}}, raw=True)
        words = f"**{picture.finding}** {caption}" if picture.finding else caption
        data = [numbers.of_figure(picture)] if picture.has_numbers else []
        display(paragraphs(_block("refold-caption", words), self._footer(picture.results, data)))

    def command(self, fresh: bool) -> str:
        """The one that makes this page again, and its trials too if `fresh`."""
        words = ["refold", "book", *([self.chapter] if self.chapter else [])]
        words += ["--profile", self.run.profile] if self.run.profile != "standard" else []
        reads_data = fresh or self.run.data_dir is not None
        if reads_data and any(trial.config.sources() for trial in trials_of(self._plan())):
            words += ["--data", "DIR"]
        words += ["--fresh"] if fresh else []
        for name, value in self.parameters.items():
            if value != defaults(str(self.chapter)).get(name):
                words += ["-p", name, value if isinstance(value, str) else json.dumps(value)]
        return shlex.join(words)

    def _plan(self) -> Plan:
        if self.chapter is None:
            return {name: trials_of(plan(self.run.profile)) for name, plan in PLANS.items()}
        return plan_of(self.chapter, self.run.profile, self.parameters)

    def _download(self, table: str, place: int) -> str:
        address = "data:text/csv;base64," + base64.b64encode(table.encode("utf-8-sig")).decode()
        words = "Numbers as CSV" + (f", table {place}" if place > 1 else "")
        return f'<a download="{self.chapter or "refold"}.csv" href="{address}">{words}</a>'

    def _footer(self, results: list[Result], tables: Iterable[str]) -> str:
        links = [self._download(table, k) for k, table in enumerate(filter(None, tables), start=1)]
        command = self.command(fresh=bool(results))
        parts = [f"Profile: `{self.run.profile}`.", provenance(results), f"Rerun: `{command}`"]
        return _block("refold-source", " · ".join([" ".join(parts), *links]))


def _block(kind: str, markdown: str) -> str:
    return f'<div class="{kind}">\n\n{markdown}\n\n</div>'


def distinct_trials(results: list[Result]) -> list[Result]:
    return list({result.identity.key: result for result in results}.values())


def provenance(results: list[Result]) -> str:
    if not (results := distinct_trials(results)):
        return "Made by this page itself, with no stored trial."
    origins = Counter(result.origin for result in results)
    made = [result.provenance for result in results]
    commits = dict.fromkeys(
        f"`{p['commit'][:8]}`" + ("" if p["clean"] else " with local changes")
        if p["commit"]
        else "unknown"
        for p in made
    )
    data = dict.fromkeys(
        f"`{name}`" if name else "embedded or generated"
        for result in results
        for name in result.identity.data or [""]
    )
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
