"""The footer under each result, with its downloads and, a click away, its origin and command."""

import base64
import csv
import io
import json
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from refold.datasets import sources
from refold.reporting.downloads import file_stem, hide_folders, labelled_csv, without_folder
from refold.reporting.frames import as_csv
from refold.reporting.ledger import Chapter
from refold.reporting.text import DEMONSTRATION, Text, code, duration, listed, paragraphs
from refold.trials.provenance import machine
from refold.trials.store import Result
from refold.trials.trial import Trial, trials_of

_ORIGINS = {
    "recorded": "recorded in the repository",
    "computed": "just computed",
    "resumed": "computed by an earlier run of yours",
}
_WHAT_FRESH_DOES = ", where `--fresh` computes the stored trials again."
_CODE_STATES = {True: "", False: " with local changes", None: ", not checked for changes"}


@dataclass(frozen=True)
class Footer:
    chapters: Sequence[Chapter]  # one, or all for a page that gathers their results
    has_data: bool = False  # the page may have drawn pictures from the reader's data folder
    values: Mapping[str, Any] = field(default_factory=dict)  # the parameters that were set

    def under(self, text: Text) -> Text:
        return paragraphs(text, self.line(text.trials, text.numbers))

    def line(self, trials: Iterable[str], numbers: Iterable[pd.DataFrame]) -> str:
        """Return the footer of a result, from its trials' keys and its unformatted tables.

        `publishing/export.py` finds each result of a page by this markup.
        """
        keys = list(dict.fromkeys(trials))
        results, label = [self._by_key[key][1] for key in keys], self.label(keys)
        tables = (table for table in numbers if not table.empty)
        links = "".join(self._download(table, label, k) for k, table in enumerate(tables, start=1))
        return paragraphs(
            f'<div class="refold-source" data-label="{escape(label)}">\n'
            f'<span class="refold-downloads">{links}</span>\n'
            f"<details>\n<summary>{_in_one_line(results)}</summary>",
            f"Profile: `{self.chapters[0].profile}` (the scale of the run). {provenance(results)}",
            f"Rerun: {code(self.command(fresh=bool(results)))}{_WHAT_FRESH_DOES * bool(results)}",
            "</details>\n</div>",
        )

    def label(self, trials: Iterable[str]) -> str:
        """Say in plain text what data and scale a result stands for. Its files all carry this."""
        configs = [self._by_key[key][0].config for key in dict.fromkeys(trials)]
        real = dict.fromkeys(config.data_id() for config in configs if config.sources())
        kinds = [f"real data ({', '.join(real)})"] if real else []
        if not all(config.sources() for config in configs):
            kinds.append("simulated or built-in data")
        data = f"This result uses {' and '.join(kinds) or 'no stored trial'}."
        return " ".join(hide_folders(f"{data} {self._scale}", self.values.values()).split())

    def command(self, fresh: bool) -> str:
        """Return the command that makes the page again, and its trials too if `fresh`."""
        profile = self.chapters[0].profile
        words = ["refold", "book", *([self._name] if self._name else [])]
        words += ["--profile", profile] if profile != "standard" else []
        if (fresh or self.has_data) and self._needs_data:
            words += ["--data", "DIR"]
        words += ["--fresh"] if fresh else []
        for name, value in self._published_values.items():
            words += ["-p", name, value]
        return shlex.join(words)

    @property
    def _name(self) -> str | None:
        return self.chapters[0].study.name if len(self.chapters) == 1 else None

    @cached_property
    def _by_key(self) -> dict[str, tuple[Trial, Result]]:
        pairs = (pair for chapter in self.chapters for pair in chapter.results.items())
        return {result.identity.key: (trial, result) for trial, result in pairs}

    @cached_property
    def _needs_data(self) -> bool:
        trials = (trial for chapter in self.chapters for trial in trials_of(chapter.plan))
        needed = {name for trial in trials for name in trial.config.sources()}
        return bool(sources.missing(needed, None))

    @property
    def _published_values(self) -> dict[str, str]:
        values = {name: without_folder(value) for name, value in self.values.items()}
        return {name: x if isinstance(x, str) else json.dumps(x) for name, x in values.items()}

    @cached_property
    def _scale(self) -> str:
        chapter = self.chapters[0]
        if chapter.profile == "quick":
            scale = f"Demonstration. {DEMONSTRATION}"
        elif self._name and (of_chapter := chapter.scale()):
            scale = f"Its chapter, at the {chapter.profile} profile: {of_chapter}"
        else:
            reduced = ", which runs at a reduced scale" if chapter.profile == "standard" else ""
            scale = f"It is from the {chapter.profile} profile{reduced}."
        values = ", ".join(f"{name} = {x}" for name, x in self._published_values.items())
        return re.sub(r"`|\*\*", "", scale) + (f" Parameters set: {values}." if values else "")

    def _download(self, numbers: pd.DataFrame, label: str, place: int) -> str:
        """Link to a CSV file held in the link itself, so that it works in a lone notebook too.

        The file is named after its first columns, until a build names it after its section.
        """
        rows = csv.reader(io.StringIO(hide_folders(as_csv(numbers), self.values.values())))
        content = base64.b64encode(labelled_csv(rows, label)).decode()
        words = "Numbers as CSV" + (f", table {place}" if place > 1 else "")
        name = file_stem(" ".join(map(str, [self._name or "refold", *numbers.columns[:3]])))
        return f'<a download="{name}.csv" href="data:text/csv;base64,{content}">{words}</a> '


def block(kind: str, markdown: str) -> str:
    return f'<div class="{kind}">\n\n{markdown}\n\n</div>'


def _in_one_line(results: list[Result]) -> str:
    if not results:
        return "Source and rerun command"
    return f"Source: {len(results):,} trial{'s' * (len(results) > 1)}, and the rerun command"


def provenance(results: list[Result]) -> str:
    """Describe the trials' data, seeds, cost and code. Several commits are listed under a count."""
    if not results:
        return "Computed by this page itself, and not from stored results."
    origins = Counter(result.origin for result in results)
    made = [result.provenance for result in results]
    commits = dict.fromkeys(
        f"`{p['commit'][:8]}`{_CODE_STATES[p['clean']]}" if p["commit"] else "unknown" for p in made
    )
    data = dict.fromkeys(name for result in results for name in _data_names(result))
    machines = dict.fromkeys(map(machine, made))
    trials_by_seed = Counter(result.identity.seed for result in results)
    evenly_seeded = len(set(trials_by_seed.values())) == 1
    summary = (
        f"Data: {', '.join(data)}. "
        f"Trials: {', '.join(f'{n} {_ORIGINS[origin]}' for origin, n in origins.items())}. "
        "A trial is one run of an experiment with one random seed. "
        f"Seeds: {'' if evenly_seeded else 'up to '}{len(trials_by_seed)}. "
        f"Compute: {duration(sum(p['seconds'] for p in made))} on {', '.join(machines)}."
        f"{_repeatability(results)}"
    )
    if len(commits) == 1:
        return f"{summary} Commit: {next(iter(commits))}."
    title = f"<details>\n<summary>Commits: {len(commits)}</summary>"
    return paragraphs(summary, title, ", ".join(commits), "</details>")


def _repeatability(results: list[Result]) -> str:
    """Say how closely a reader's own download repeats the recorded trials on real data, if any."""
    recorded = (result for result in results if result.origin == "recorded")
    names = {name for result in recorded for name in result.identity.data}
    real = {name: source for name, source in sources.manifest().items() if name in names}
    if lossy := [f"`{name}`" for name, source in real.items() if source.lossy]:
        return (
            " From public files, this result repeats only within its confidence intervals, "
            f"because we had only a compressed or resized copy of {listed(lossy)}."
        )
    return " This result repeats exactly from public files, apart from timings." if real else ""


def _data_names(result: Result) -> list[str]:
    names = [f"`{name}`" for name in result.identity.data if name in sources.manifest()]
    return names or ["built-in or generated examples"]
