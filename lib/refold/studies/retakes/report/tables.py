"""The paper's table beside ours, and the tables of the controls."""

from collections.abc import Callable, Mapping
from itertools import chain
from math import ceil

import pandas as pd

from refold.reporting.frames import setting, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.tables import decimals, table
from refold.reporting.targets import judged_table
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdicts import Verdict
from refold.studies.shared.recoursenet.config import STREAM_SHARE
from refold.studies.shared.recoursenet.report import reported
from refold.studies.shared.recoursenet.report.leads import lead, recommended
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
    "full_longer": "Longer training (our control)",
}
_COMPARISONS = {  # the column titles of each table of differences
    "classifier": {
        "greedy_beats_full": "Greedy minus full data",
        "greedy_beats_one_shot": "Greedy minus one-shot",
    },
    "epochs": {
        "longer_training_helps": "Longer training minus full data",
        "greedy_beats_full_at_equal_epochs": "Greedy minus longer training",
    },
    "trigger": {
        "retaking_helps": "Every view retaken minus none",
        "trigger_beats_score": "RecourseNet minus Score",
    },
    "trigger_alone": {
        "greedy_gains_without_retakes": "Greedy minus full data, with no retake",
        "trigger_beats_confidence": "Trigger minus least confident first, same classifier",
    },
    "constant": {
        "recommender_with_papers_delta_beats_constant": "Paper's δ minus Constant (post hoc)",
        "recommender_beats_constant": "Tuned δ minus Constant (post hoc)",
        "validated_recommender_beats_constant": "Tuned δ minus tuned constant (post hoc)",
    },
    "only_phi": {
        "recommender_beats_only_phi": "Tuned δ minus Only φ (post hoc)",
        "recommender_with_papers_delta_beats_only_phi": "Paper's δ minus Only φ (post hoc)",
    },
    "worst_class": {
        "recommender_lifts_worst_class": "Worst class: tuned δ minus Constant (post hoc)"
    },
    "objective": {
        "rounds_raise_objective": "(a) Last greedy round minus first",
        "recommender_raises_objective": "(b) Recommender's last epoch minus first",
    },
    "cross_validation": {"out_of_fold_targets_help": "Cross-validated targets minus usual targets"},
    "short_schedule": {
        "recommender_beats_constant": "Paper's δ minus Constant",
        "validated_recommender_beats_constant": "Tuned δ minus tuned constant (post hoc)",
        "trigger_beats_confidence": "Trigger minus least confident first, same classifier",
    },
}


def differences(frame: pd.DataFrame, verdicts: list[Verdict], topic: str) -> Text:
    """Return the table of one topic's paired differences, with a row for each part."""
    return leads_table(frame, verdicts, _COMPARISONS[topic], in_nats=topic == "objective")


def _beside_paper(
    frame: pd.DataFrame,
    corner: str,
    ours: Mapping[str, Cell],
    theirs: Callable[[str], Mapping[str, float | str]],
) -> Text:
    """Return a table in which each of the paper's data sets is followed by our parts for it."""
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
    """Return the paper's table with our rows. Each cell uses every seed that has its classifier."""
    ours = {title: _percent("accuracy_all_retaken", c) for c, title in _CLASSIFIERS.items()}

    def theirs(data: str) -> dict[str, float]:
        return {_CLASSIFIERS[c]: mean for c, mean in reported.TABLE[data].items()}

    return _beside_paper(frame, "Accuracy (%)", ours, theirs)


def baselines_table(frame: pd.DataFrame) -> Text:
    """Return a table that compares our full-data baseline and its training with the paper's."""

    def steps(rows: pd.DataFrame) -> str:
        is_sgd = setting(rows, "optimiser") == "sgd"
        batch_size = setting(rows, "sgd_batch_size" if is_sgd else "batch_size")
        n_views = values(rows, "train_objects").mean() * setting(rows, "views")
        return f"{setting(rows, 'epochs') * ceil(n_views / batch_size):,}"

    def one_shot_gain(rows: pd.DataFrame) -> Interval | None:
        found = lead(rows, "one_shot_beats_full")
        return found and found.as_points()

    ours: dict[str, Cell] = {
        "Training steps": steps,
        "Accuracy with every view retaken (%)": _percent("accuracy_all_retaken", "full"),
        "One-shot minus full data (points)": one_shot_gain,
    }

    def theirs(data: str) -> dict[str, float | str]:
        n_steps = reported.EPOCHS * ceil(reported.TRAINING_VIEWS[data] / reported.BATCH_SIZE)
        full, one_shot = (reported.TABLE[data][c] for c in ("full", "one_shot"))
        return dict(zip(ours, (f"{n_steps:,}", full, one_shot - full), strict=True))

    return _beside_paper(frame, "Full-data baseline", ours, theirs)


def room_table(frame: pd.DataFrame) -> Text:
    """Return the accuracies between which a recommender can beat a constant setting."""
    cells: dict[str, Cell] = {
        "No retake": _percent("accuracy_no_retake", "greedy"),
        "Constant": lambda rows: interval(recommended(rows, "constant")).as_percent(),
        "RecourseNet, tuned δ": _percent("accuracy_all_retaken", "greedy"),
    }
    return part_table(frame, "Accuracy (%)", cells)


def unused_settings_table(frame: pd.DataFrame) -> Text:
    """Return how many settings no test view is sent to, beside the paper's Figure 8."""
    title = "Settings that are never recommended (mean over seeds)"

    def unused(rows: pd.DataFrame) -> float:
        return (values(rows, "recommended_share").max(axis=1) == 0).sum(axis=1).mean()

    def theirs(data: str) -> dict[str, float]:
        return {title: reported.NEVER_RECOMMENDED[data]} if data == "large" else {}

    return _beside_paper(frame, "Data", {title: unused}, theirs)


def data_table(frame: pd.DataFrame) -> Text:
    cells: dict[str, Cell] = {
        "Seeds": lambda rows: rows["seed"].nunique(),
        "Seeds with one-shot and longer training": lambda rows: where(rows, all_classifiers=True)[
            "seed"
        ].nunique(),
        "Classes": lambda rows: len(names(rows, "classes")),
        "Settings": lambda rows: len(names(rows, "settings")),
        "Training objects": _mean("train_objects"),
        "Views of each": lambda rows: setting(rows, "views"),
        "Views replaced": _mean("budget"),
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
        "Objects whose target comes from the table (%)": lambda rows: (
            100 * values(rows, "outside_delta").sum() / values(rows, "train_objects").sum()
        ),
        "Test views retaken under their original setting (%)": _percent("same_setting"),
    }
    return part_table(frame, "Data", cells)


def other_recommenders(frame: pd.DataFrame) -> Text:
    """Return the tables of every recommender, of cross-validated targets, and of what δ does."""
    cross_validated = differences(where(frame, out_of_fold=True), [], "cross_validation")
    return paragraphs(recommenders_table(frame), cross_validated, delta_table(frame))


def budget_table(frame: pd.DataFrame) -> Text:
    cells = {
        "No retake": _percent("accuracy_no_retake", "greedy"),
        "Retake if the gain is positive": _percent("accuracy", "rule"),
        "Views that this retakes (%)": _percent("share", "rule"),
        f"Retake the {STREAM_SHARE:.0%} of highest gain": _percent("accuracy", "ranked"),
        f"Decide as views arrive, {STREAM_SHARE:.0%} at most": _percent("accuracy", "streamed"),
    }
    return part_table(frame, "Accuracy (%)", cells)


def short_schedule(frame: pd.DataFrame, verdicts: list[Verdict]) -> Text:
    """Return all the tables of the controls that have the short schedule."""
    topics = ("classifier", "epochs", "trigger", "short_schedule")
    leads = [differences(frame, verdicts, topic) for topic in topics]
    return paragraphs(*leads, recommenders_table(frame), delta_table(frame))


def costs_table(frame: pd.DataFrame, profile: str) -> Text:
    return judged_table(benchmarks(frame), frame, judged=profile == "standard")
