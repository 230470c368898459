"""What a chapter's notebook works with: its results, and the ways to show them."""

import base64
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from typing import Any

import pandas as pd

from refold.files import UserError
from refold.reporting import frames, own_method
from refold.reporting.footer import Footer, block
from refold.reporting.ledger import Chapter
from refold.reporting.links import finding_address
from refold.reporting.quoting import with_numbers
from refold.reporting.side_by_side import SideBySide
from refold.reporting.style import Picture
from refold.reporting.tables import markdown_table
from refold.reporting.text import Text, banner, paragraphs
from refold.reporting.verdict_tables import counts, verdict_table
from refold.trials.parameters import SHARED
from refold.trials.runner import run_trials
from refold.trials.settings import Settings, settings
from refold.trials.study import Study
from refold.trials.trial import Profile, trials_of

WANTS_PDF = "_wants_pdf"  # a build that exports the figures sets this variable in the notebook
_PARAMETER_TYPES = (str, int, float, list, tuple)


@dataclass(frozen=True)
class Page:
    chapter: Chapter
    run: Settings
    values: dict[str, Any]  # the parameters that the reader set
    wants_pdf: bool = False

    @classmethod
    def open(cls, study: Study, notebook: Mapping[str, Any]) -> "Page":
        """Load the study's trials, and run those that are not stored.

        `notebook` is the notebook's `globals()`. Every plain value in it so far is a parameter,
        so one that the study lacks is an error. None leaves a parameter to the study.
        """
        values = {
            name: value
            for name, value in notebook.items()
            if isinstance(value, _PARAMETER_TYPES) and name not in (*SHARED, "In")
            if not name.startswith("_")
        }
        if isinstance(notebook.get("page"), Page):  # run again, after other cells set variables
            values = {n: value for n, value in values.items() if n in study.parameter_types()}
        try:
            run = settings(**{name: notebook[name] for name in SHARED})
            plan = study.plan(run.profile, values)
            results = run_trials(trials_of(plan), run)
        except UserError as error:
            raise type(error)(_in_a_notebooks_words(str(error))) from None
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            shell.display_pub.clear_output()  # of the progress, which would stay above the result
        return cls(Chapter(study, run.profile, plan, results), run, values, WANTS_PDF in notebook)

    @property
    def frame(self) -> pd.DataFrame:
        return self.chapter.frame

    @property
    def parameters(self) -> Any:
        return self.chapter.study.chosen(self.values)

    def under_profile(self, profile: Profile) -> tuple["Page", pd.DataFrame]:
        """Return a page and a frame of what is stored for another profile. No trial is run."""
        run = replace(self.run, profile=profile)
        chapter = Chapter.stored(self.chapter.study, run)
        return Page(chapter, run, {}, self.wants_pdf), frames.tidy(chapter.plan, chapter.results)

    def opening(self) -> Text:
        """Return the text that opens a chapter: its findings, and the scale of their trials."""
        name = self.chapter.study.name
        findings = (
            f"**Finding.** {finding.text} [Evidence]({finding_address(name, finding)})"
            for finding in self.chapter.findings
        )
        scale = banner(self.run.profile, self.chapter.scale())
        return paragraphs(*findings, scale, self.chapter.divergence(), self._beside_the_default())

    def _beside_the_default(self) -> str:
        """Return the table of `refold compare` if parameters were changed. No trial is run."""
        study = self.chapter.study
        if self.chapter.plan == study.plan(self.run.profile):
            return ""
        default = Chapter.stored(study, self.run)
        shared = {t: r for t, r in self.chapter.results.items() if t in default.results}
        default = replace(default, results=default.results | shared)
        compared = SideBySide(default, self.chapter)
        own = self._own_method(compared)
        if not compared.rows:
            return own
        header, *cells = compared.cells()
        missing = "`refold compare` with the same options runs the default trials that are missing."
        beside = paragraphs(
            f"**Your parameters beside the defaults.** {compared.conclusion()}",
            Text(markdown_table(header, cells), frames.trial_keys(self.frame)),
        )
        return paragraphs(own, self.text(beside), "" if default.is_whole else missing)

    def _own_method(self, compared: SideBySide) -> str:
        """Return the table of a reader's own method minus each baseline, if there is one."""
        if not (rows := compared.own_method):
            return ""
        heading = f"**Your method beside ours.** {own_method.summary(rows)}"
        return self.text(paragraphs(heading, own_method.table(rows, self.chapter)))

    def answer(self, sentences: str) -> Text:
        """Return sentences that describe the recorded results, and may quote their verdicts'
        numbers as a finding does. With other parameters they might be false, so none is shown."""
        if not self.chapter.has_recorded_plan:
            return Text("")
        return Text(with_numbers(sentences, self.chapter.verdicts))

    def how_to_run(self) -> Text:
        notebook = f"{self.chapter.study.name}.ipynb"
        return Text(
            f"**To run this page yourself,** [install Refold](../book/guide/running.md#install) "
            f"and download `{notebook}` with the button at the top. Open it in Jupyter, edit "
            "[the parameters](../book/guide/running.md#one-notebook-by-itself) in its first code "
            "cell, and run all cells. Or let the tool papermill run it from a shell, here at the "
            f"smallest scale: `papermill {notebook} out.ipynb -p profile quick`."
        )

    def verdict_table(self) -> Text:
        rows = self.chapter.verdicts
        return self.folded(f"Every verdict: {counts(rows)}", verdict_table(rows, self.frame))

    def text(self, text: Text) -> Text:
        """Return tables and sentences with a footer that says where they came from."""
        return self._footer.under(text)

    def folded(self, title: str, text: Text) -> Text:
        """Return the text and its footer, collapsed under a title until the reader opens it."""
        opening = f'<details class="refold-folded">\n<summary>{escape(title)}</summary>'
        return paragraphs(opening, self.text(text), "</details>")

    def figure(self, picture: Picture, caption: str, alt: str) -> None:
        """Display a picture, a caption that starts with the picture's finding, and a footer."""
        from IPython.display import display

        files: dict[str, bytes | str] = {"image/png": picture.png()}
        if self.wants_pdf:
            pdf = picture.pdf(self._footer.label(picture.trials), caption)
            files["application/pdf"] = base64.b64encode(pdf).decode()
        display(files, metadata={"image/png": {"alt": alt}}, raw=True)
        words = f"**{picture.finding}** {caption}" if picture.finding else caption
        numbers = [] if picture.numbers is None else [picture.numbers]
        footer = self._footer.line(picture.trials, numbers)
        display(paragraphs(block("refold-caption", words), footer))

    @cached_property
    def _footer(self) -> Footer:
        return Footer([self.chapter], self.run.data_dir is not None, self.values)


def _in_a_notebooks_words(message: str) -> str:
    """Replace each command-line option in a message with the notebook's parameter for it."""
    for name, option in SHARED.items():
        message = re.sub(rf"{option}\b( DIR)?", f"`{name}` in the first code cell", message)
    return message
