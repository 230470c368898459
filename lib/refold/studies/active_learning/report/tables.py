"""Table 5.2, where its labels went, what could give its gains, and the controls."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from refold.reporting import style
from refold.reporting.frames import parts, setting, trial_keys, values, where
from refold.reporting.statistics import Interval, interval
from refold.reporting.tables import decimals, table
from refold.reporting.text import Text, paragraphs
from refold.reporting.verdicts import Verdict
from refold.studies.active_learning.report.measures import (
    DATASETS,
    MODELS,
    PAPER_ACCURACIES,
    PAPER_GAINS,
    SHARES,
    accuracy,
    by_method,
    labels_used,
    lead,
    lead_over_control,
    rare_accuracy,
)
from refold.trials.provenance import machine
from refold.trials.store import Result

_AUGMENTATIONS = {"none": "no augmentation", "crop_and_flip": "random crops and flips"}
_SHAPE = "width {width}, depth {depth}, {patch} px patches of {image_size} px images"
_GAINS = {  # by claim
    "beats_random": "over random",
    "beats_worst_1": "over worst-1",
    "beats_worst_3": "over worst-3",
    "lifts_worst_50": "over random, on the worst 50%",
    "lifts_worst_20": "over random, on the worst 20%",
}


def scale(frame: pd.DataFrame) -> str:
    vits = where(frame, part="vits").iloc[0]
    return (
        f"Real data: {DATASETS[vits['data']]}. Our vision transformers have "
        f"{_SHAPE.format_map(vits)}, and train for {vits['epochs']} epochs with "
        f"{_AUGMENTATIONS[vits['augmentation']]}. The paper's have width 768 and depth 12, and "
        f"train for 100 epochs. In other runs we train small classifiers on a frozen network's "
        f"features. The results speak for these models alone."
    )


def _table(records: Iterable[Mapping[str, Any]], source: pd.DataFrame) -> Text:
    return table(pd.DataFrame(records), source, default=decimals(1))


def _percent(shares: np.ndarray) -> Interval:
    return interval(shares).as_percent()


def table_5_2(frame: pd.DataFrame) -> Text:
    """Return each strategy's accuracy on all classes and on the worst, beside the paper's."""
    records = []
    for method, runs in by_method(frame, "vits").items():
        record: dict[str, Any] = {"Acquisition": style.name(method)}
        reported = PAPER_ACCURACIES.get(method, [None] * len(SHARES))
        for (name, share), theirs in zip(SHARES.items(), reported, strict=True):
            record |= {f"{name} (%)": _percent(accuracy(runs, share)), f"{name}, paper": theirs}
        records.append(record)
    return _table(records, where(frame, part="vits"))


def gains_table(verdicts: list[Verdict], frame: pd.DataFrame) -> Text:
    """Return each gain of ORIGAMI that follows from the paper's Table 5.2, beside ours."""
    records: dict[str, dict[str, Any]] = {}
    for row in verdicts:
        if row.claim.reported is not None and row.measured:
            name = _GAINS[row.claim.id.removeprefix("active_learning.")]
            paper = {"ORIGAMI's gain (points)": name, "The paper": 100 * row.claim.reported}
            records.setdefault(name, paper)[f"Our {MODELS[row.data_id]}"] = row.measured.as_points()
    return _table(records.values(), frame[frame["part"].isin(list(MODELS))])


def trade_table(frame: pd.DataFrame) -> Text:
    """Return how many labels each strategy gave the hard classes, and what each half gained.

    The classes are ranked by their accuracy under random acquisition in the other seeds. Ranking
    them by the same run would flatter every other strategy on the hard half.
    """
    strategies = by_method(frame, "vits")
    random = values(strategies["random"], "class_accuracy")
    hard, easy = np.array_split(np.argsort(random.sum(axis=0) - random, axis=1), 2, axis=1)
    records = []
    for method, runs in strategies.items():
        counts = values(runs, "acquired").sum(axis=1)  # (seeds, classes)
        to_hard = np.take_along_axis(counts, hard, axis=1).sum() / counts.sum()
        record = {"Acquisition": style.name(method), "Labels on the hard half (%)": 100 * to_hard}
        for name, half in (("hard", hard), ("easy", easy)):
            gain = np.take_along_axis(values(runs, "class_accuracy") - random, half, axis=1)
            points = None if method == "random" else interval(gain.mean(axis=1)).as_points()
            record[f"Gain on the {name} half (points)"] = points
        records.append(record | {"Classes with under 10 labels": (counts < 10).sum(axis=1).mean()})
    return _table(records, where(frame, part="vits"))


def whole_classes_table(frame: pd.DataFrame) -> Text:
    """Return each strategy's accuracy on whole classes, beside the paper's and its control's."""
    records = []
    for method, runs in by_method(frame, "whole_classes").items():
        labels = values(runs, "labels")  # (seeds, epochs)
        steps = (labels // setting(runs, "batch_size")).sum(axis=1)
        record: dict[str, Any] = {
            "Acquisition": style.name(method),
            "Labels at the end": f"{labels[:, -1].mean():,.0f}",
            "Training steps": f"{steps.mean():,.0f}",
            "Accuracy (%)": _percent(accuracy(runs)),
            "The paper's (%)": PAPER_ACCURACIES[method][0],
        }
        if method != "random":
            record["Lead over as many random images (points)"] = lead_over_control(runs).as_points()
        records.append(record)
    return _table(records, where(frame, part="whole_classes"))


def full_training_sentence(frame: pd.DataFrame) -> Text:
    """Return a sentence on the accuracy of one small ViT with every label and full passes."""
    run = where(frame, part="full_training")
    if run.empty:
        return Text("This profile takes the paper's model, and leaves that check out.")
    return Text(
        f"That run reached {accuracy(run).mean():.1%} with {labels_used(run):,} labels. The "
        f"paper reports {PAPER_ACCURACIES['origami'][0]}% for ORIGAMI, with about 10,000. "
        f"One seed is too few to settle the question.",
        trial_keys(run),
    )


def rare_table(frame: pd.DataFrame) -> Text:
    """Return each strategy's accuracy when some classes are rare."""
    strategies = by_method(frame, "rare")
    origami = strategies["origami"]
    records = [
        {
            "Acquisition": style.name(method),
            "Rare classes (%)": _percent(rare_accuracy(runs)),
            "ORIGAMI's lead on the rare classes (points)": (
                None if runs is origami else lead(origami, runs, rare_accuracy).as_points()
            ),
            "All classes (%)": _percent(accuracy(runs)),
        }
        for method, runs in strategies.items()
    ]
    return _table(records, where(frame, part="rare"))


def strategies_table(frame: pd.DataFrame, part: str) -> Text:
    """Return the accuracy of each strategy in one part, and its gain over random acquisition."""
    strategies = by_method(frame, part)
    named = {style.name(method): runs for method, runs in strategies.items()}
    return _against_random("Acquisition", named, strategies["random"])


def choices_table(frame: pd.DataFrame) -> Text:
    """Return the heads' accuracy under each choice that the paper leaves open."""
    named = {}
    for n_sets, runs in where(frame, part="set_counts").groupby("n_sets", sort=False):
        named[f"{n_sets} sets"] = runs
    for objective, runs in where(frame, part="objectives").groupby("objective", sort=False):
        named[f"objective: {style.name(str(objective))}"] = runs
    for method, runs in by_method(frame, "on_acquired").items():
        named[f"{style.name(method)}, measured on acquired images"] = runs
    return _against_random("Change", named, by_method(frame, "heads")["random"])


def _against_random(heading: str, named: dict[str, pd.DataFrame], random: pd.DataFrame) -> Text:
    records = [
        {heading: label}
        | {f"{name} (%)": _percent(accuracy(runs, share)) for name, share in SHARES.items()}
        | {"Over random (points)": None if runs is random else lead(runs, random).as_points()}
        for label, runs in named.items()
    ]
    return _table(records, pd.concat([*named.values(), random]))


def selection_table(frame: pd.DataFrame) -> Text:
    """Return the validation accuracy of each ViT from which the standard one was chosen."""
    if "selection" not in parts(frame):
        return Text("This profile takes the paper's model, and chooses nothing.")
    rows = where(frame, part="selection")
    records = [
        {
            "ViT": _SHAPE.format_map(run.iloc[0]),
            "Augmentation": _AUGMENTATIONS[setting(run, "augmentation")],
            "Validation accuracy (%)": 100 * accuracy(run).item(),
        }
        for _, run in rows.groupby("trial", sort=False)
    ]
    return _table(records, rows)


def failures_table(frame: pd.DataFrame) -> Text:
    """Return a table of the runs that diverged or collapsed, or a sentence if none did."""
    failed = where(frame, metric="failure")
    if failed.empty:
        return Text("No run diverged or collapsed to chance.")
    columns = {"part": "Part", "method": "Acquisition", "seed": "Seed", "text": "Failed run"}
    return table(failed[list(columns)].rename(columns=columns), failed, default=str)


def full_size_table(frame: pd.DataFrame, results: Iterable[Result]) -> Text:
    """Return Table 5.2 for the paper's model, from whichever strategies and seeds are stored.

    `frame` holds the stored trials of the `paper` profile, and `results` their provenance.
    """
    rows = where(frame, part="vits")
    if rows.empty:
        return Text("The paper's model **has not been run**.")
    machines = {result.identity.key: machine(result.provenance) for result in results}
    strategies, records = by_method(frame, "vits"), []
    for method, reported in PAPER_ACCURACIES.items():
        runs = strategies.get(method, rows[:0])
        record: dict[str, Any] = {"Acquisition": style.name(method), "Seeds": _seeds(runs)}
        for (name, share), theirs in zip(SHARES.items(), reported, strict=True):
            ours = None if runs.empty else _mean(100 * accuracy(runs, share))
            record |= {f"{name} (%)": ours, f"{name}, paper": theirs}
        records.append(record)
    failed = where(rows, metric="failure").itertuples()
    return paragraphs(
        _table(records, rows),
        *(_run_on(str(name), runs) for name, runs in rows.groupby(rows["trial"].map(machines))),
        _full_size_lead(strategies),
        *(f"Seed {run.seed} of {style.name(str(run.method))} {run.text}." for run in failed),
    )


def _run_on(card: str, rows: pd.DataFrame) -> str:
    """Return a sentence that names a card, and the runs that it made."""
    made = (f"{style.name(m)} (seed {_seeds(runs)})" for m, runs in by_method(rows, "vits").items())
    return f"**Run on {card}:** {', '.join(made)}."


def _full_size_lead(strategies: dict[str, pd.DataFrame]) -> str:
    """Return a sentence on ORIGAMI's lead over random acquisition, in the seeds that both have."""
    if not {"origami", "random"} <= strategies.keys():
        return ""
    origami, random = strategies["origami"], strategies["random"]
    paired = origami[origami["seed"].isin(random["seed"])]
    if paired.empty:
        return "ORIGAMI and random acquisition share no seed yet, so they are not compared."
    gains = accuracy(paired) - accuracy(random[random["seed"].isin(paired["seed"])])
    return (
        f"In the seeds that both have ({_seeds(paired)}), ORIGAMI's accuracy minus that of random "
        f"acquisition is {decimals(1)(_mean(100 * gains))} points. The paper reports "
        f"{PAPER_GAINS['origami']:.1f}."
    )


def _seeds(runs: pd.DataFrame) -> str:
    return ", ".join(map(str, sorted(runs["seed"].unique()))) or "not run"


def _mean(by_seed: np.ndarray) -> Interval | float:
    """Return the mean with its interval or, from one seed, the number alone."""
    return interval(by_seed) if len(by_seed) > 1 else by_seed.item()
