"""The paper's table beside ours, and the tables of the controls."""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.tables import decimals, table
from refold.reporting.targets import judged_table
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdicts import Verdict
from refold.studies.shared.recoursenet.config import STREAM_SHARE
from refold.studies.shared.recoursenet.report import reported
from refold.studies.shared.recoursenet.report.leads import lead
from refold.studies.shared.recoursenet.report.selection import by_task, name, names
from refold.studies.shared.recoursenet.report.tables import (
    Cell,
    benchmarks,
    leads_table,
    part_table,
    recommenders_table,
)

_CLASSIFIERS = {
    "full": "Full data",
    "one_shot": "One-shot",
    "greedy": "Greedy",
    "full_longer": "All views, as long (our control)",
}
_PAPERS_COMPARISONS = {
    "retaking_helps": "Retaking over no retake",
    "greedy_beats_full": "Greedy over full data",
    "greedy_beats_one_shot": "Greedy over one-shot",
}
_TRAINING = {
    "greedy_gains_without_retakes": "Greedy over full data, no retake",
    "longer_training_helps_without_retakes": "As long over full data, no retake",
    "greedy_beats_equal_epochs_without_retakes": "Greedy over as long, no retake",
    "greedy_beats_equal_epochs_with_one_recommender": "Greedy over as long, same retakes",
    "greedy_beats_full_at_equal_epochs": "Greedy over as long, own retakes",
}
_TRIGGER = {
    "trigger_beats_score": "RecourseNet over Score",
    "trigger_adds_to_lead": "Of that, added by retakes",
    "trigger_beats_confidence": "Trigger over confidence, same classifier",
}
_RECOMMENDER = {
    "recommender_beats_constant": "Recommender over Constant",
    "recommender_lifts_worst_class": "The same, on each one's worst class",
    "validated_recommender_beats_constant": "Over a constant chosen on validation objects",
}
_SHORT_SCHEDULE = {
    "recommender_at_delta_zero_beats_constant": "Recommender at δ = 0 over Constant (post hoc)",
    "validated_constant_wins_without_class_cues": "Validated constant over recommender (post hoc)",
}

comparisons_table = partial(leads_table, titles=_PAPERS_COMPARISONS)
training_table = partial(leads_table, titles=_TRAINING)
trigger_table = partial(leads_table, titles=_TRIGGER)
recommender_table = partial(leads_table, titles=_RECOMMENDER)


def _beside_paper(
    frame: pd.DataFrame,
    corner: str,
    ours: Mapping[str, Cell],
    theirs: Callable[[str], Mapping[str, float]],
) -> Text:
    """Each of the paper's data sets, followed by our parts that stand for it."""
    lines: dict[str, list[dict]] = {}
    for task, parts in by_task(frame).items():
        data = reported.counterpart(task)
        if data in reported.TABLE and data not in lines:
            lines[data] = [{corner: f"**The paper's {reported.name(data)}**", **theirs(data)}]
        lines.setdefault(data, []).extend(
            {corner: name(part)} | {title: cell(rows) for title, cell in ours.items()}
            for part, rows in parts.items()
        )
    numbers = pd.DataFrame(chain.from_iterable(lines.values()), columns=[corner, *ours])
    return table(numbers, frame, default=decimals(1))


def _percent(metric: str, method: str = "") -> Cell:
    return lambda rows: interval(values(rows, metric, method=method)).as_percent()


def _mean(metric: str) -> Cell:
    return lambda rows: values(rows, metric).mean()


def classifier_table(frame: pd.DataFrame) -> Text:
    """Of the seeds that trained all four classifiers."""
    ours = {title: _percent("accuracy_all_retaken", c) for c, title in _CLASSIFIERS.items()}

    def theirs(data: str) -> dict[str, float]:
        return {_CLASSIFIERS[c]: mean for c, mean in reported.TABLE[data].items()}

    return _beside_paper(where(frame, all_classifiers=True), "Accuracy (%)", ours, theirs)


def lead_over_score_table(frame: pd.DataFrame) -> Text:
    """Figure 4's lead, split into what is there with no retake and what retakes add."""
    claims = {
        "Lead over Score": "trigger_beats_score",
        "There with no retake": "greedy_gains_without_retakes",
        "Added by retakes": "trigger_adds_to_lead",
    }

    def ours(claim: str, rows: pd.DataFrame) -> Interval | None:
        found = lead(rows, claim)
        return found and found.as_points()

    def theirs(data: str) -> dict[str, float]:
        curves = reported.TRIGGERS[data]
        first, *middle, _ = np.subtract(curves["recoursenet"], curves["score"])
        whole = float(np.mean(middle))
        return dict(zip(claims, (whole, first, whole - first), strict=True))

    cells = {title: partial(ours, claim) for title, claim in claims.items()}
    return _beside_paper(frame, "Points", cells, theirs)


def data_table(frame: pd.DataFrame) -> Text:
    cells: dict[str, Cell] = {
        "Seeds": lambda rows: rows["seed"].nunique(),
        "Classes": lambda rows: len(names(rows, "classes")),
        "Settings": lambda rows: len(names(rows, "settings")),
        "Training objects": _mean("train_objects"),
        "Views of each": lambda rows: setting(rows, "views"),
        "Budget b": _mean("budget"),
        "Test objects": lambda rows: setting(rows, "test_objects"),
    }
    return part_table(frame, "Data", cells, digits=0)


def severity_table(frame: pd.DataFrame) -> Text:
    rows = where(frame, part="severity")
    if rows.empty:
        return Text("This profile has no skin images, and chooses no severity.")
    accuracies = 100 * rows.pivot_table("value", "severity", "metric")
    numbers = {
        "Severity": accuracies.index,
        "No retake (%)": accuracies["no_retake"],
        "Best setting (%)": accuracies["best_setting"],
    }
    return table(pd.DataFrame(numbers), rows, default=decimals(1))


def delta_table(frame: pd.DataFrame) -> Text:
    cells: dict[str, Cell] = {
        "Objects that δ leaves to the table (%)": lambda rows: (
            100 * values(rows, "outside_delta").sum() / values(rows, "train_objects").sum()
        ),
        "Test views sent back to the same setting (%)": _percent("same_setting"),
    }
    return part_table(frame, "Data", cells)


def other_recommenders(frame: pd.DataFrame, verdicts: list[Verdict]) -> Text:
    titles = {"out_of_fold_targets_help": "Targets from held-out objects over training losses"}
    held_out = leads_table(where(frame, out_of_fold=True), verdicts, titles)
    return paragraphs(recommenders_table(frame), held_out, delta_table(frame))


def budget_table(frame: pd.DataFrame) -> Text:
    cells = {
        "No retake": _percent("accuracy_no_retake", "greedy"),
        "The rule": _percent("accuracy", "rule"),
        "(share that it retakes)": _percent("share", "rule"),
        f"Top {STREAM_SHARE:.0%}": _percent("accuracy", "ranked"),
        f"One at a time, at most {STREAM_SHARE:.0%}": _percent("accuracy", "streamed"),
    }
    return part_table(frame, "Accuracy (%)", cells)


def short_schedule(frame: pd.DataFrame, verdicts: list[Verdict]) -> Text:
    """All that is shown of the controls."""
    titles = _PAPERS_COMPARISONS | _TRAINING | _TRIGGER | _RECOMMENDER | _SHORT_SCHEDULE
    measured = {row.claim.id for row in verdicts if row.data_id in set(frame["part"])}
    shown = [(claim, title) for claim, title in titles.items() if f"recourse.{claim}" in measured]
    leads = [leads_table(frame, verdicts, dict(shown[k : k + 4])) for k in range(0, len(shown), 4)]
    return paragraphs(*leads, recommenders_table(frame), delta_table(frame))


def costs_table(frame: pd.DataFrame, profile: str) -> Text:
    return judged_table(benchmarks(frame), frame, judged=profile == "standard")
