"""Pictures of the data. Real ones are drawn only from a data folder that the reader supplies."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from refold.datasets import sources
from refold.datasets.recourse import corruptions, speech
from refold.datasets.recourse.collection import Objects
from refold.reporting import style
from refold.reporting.frames import setting, values
from refold.studies.shared.recoursenet import task
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.datasets import DATASETS, Dataset
from refold.studies.shared.recoursenet.report.selection import (
    by_part,
    dataset_of,
    first_seed,
    names,
    settings_in_words,
)
from refold.trials.settings import Settings
from refold.trials.trial import Context


def pictured(frame: pd.DataFrame, run: Settings) -> list[pd.DataFrame]:
    """Return the rows of each data set's first part, if its objects or a stand-in can be drawn.
    Meshes are left out, since they have a section of their own."""
    first = {setting(rows, "dataset"): rows for rows in reversed(by_part(frame).values())}
    return [
        first[name]
        for name, dataset in DATASETS.items()
        if name in first and dataset.is_pictured and not dataset.is_meshes
        if dataset.stand_in or is_at_hand(dataset, run)
    ]


def is_at_hand(dataset: Dataset, run: Settings) -> bool:
    """Return whether the data set's real objects can be read."""
    return not sources.missing(dataset.sources, run.data_dir)


def _objects(rows: pd.DataFrame, run: Settings) -> tuple[Objects, str | None]:
    """Return the objects as the first seed read them. If their files are absent, return a stand-in
    and its name."""
    (stored,) = rows[[field.name for field in fields(RecourseConfig)]].head(1).to_dict("records")
    given: dict[str, Any] = {str(name): value for name, value in stored.items() if pd.notna(value)}
    dataset, context = dataset_of(rows), Context(run.data_dir, cache_dir=run.cache_dir)
    stand_in = None if is_at_hand(dataset, run) else dataset.stand_in
    seed = int(setting(rows, "seed"))
    objects = task.read(stand_in or dataset, RecourseConfig(**given), seed, context)
    return objects, stand_in.origin if stand_in else None


def _shown(ax: Any, view: np.ndarray, title: str = "", colour: str = style.BLACK) -> None:
    ax.imshow(view.transpose(1, 2, 0).squeeze(), cmap="magma", vmin=0, vmax=255)
    ax.set(xticks=[], yticks=[], frame_on=False)
    ax.set_title(title, fontsize=8, color=colour)


def settings_figure(rows: pd.DataFrame, run: Settings) -> style.Picture:
    """Draw one object under every setting: a real one if the data is at hand, or a stand-in."""
    views, title = _one_object(rows, run)
    if setting(rows, "dataset") == "speech":
        picture = _speech_grid(views)
    else:
        n_rows = -(-len(views) // 5)
        picture, axes = style.figure(n_rows, 5, 0.3 + 1.7 * n_rows)
        for ax, view, words in zip(axes, views, settings_in_words(rows), strict=False):
            _shown(ax, view, words)
        for ax in axes[len(views) :]:
            ax.set_axis_off()
    picture.suptitle(title)
    return picture


def corruptions_figure(rows: pd.DataFrame, run: Settings) -> style.Picture:
    """Draw one view of a mesh under each of the paper's corruptions."""
    views, title = _one_object(rows, run)
    picture, axes = style.figure(1, len(corruptions.KINDS), 1.6)
    for kind, (ax, words) in enumerate(zip(axes, corruptions.KINDS, strict=True)):
        _shown(ax, corruptions.corrupted(views[0], kind, np.random.default_rng(0)), words)
    picture.suptitle(title)
    return picture


def _one_object(rows: pd.DataFrame, run: Settings) -> tuple[np.ndarray, str]:
    """Return one object's views under every setting, and a title that says whether it is real."""
    objects, stand_in = _objects(rows, run)
    views = objects.capture(0 if stand_in else len(objects.labels) // 4, range(len(objects.levels)))
    real = "One object, as the classifier sees it"
    return views, f"A stand-in for the real data: {stand_in}" if stand_in else real


def _speech_grid(views: np.ndarray) -> style.Picture:
    noises = len(speech.SIGNAL_TO_NOISE)
    picture, axes = style.figure(noises, len(views) // noises, 3.7)
    grid = axes.reshape(noises, -1)
    for k, (pitch, speed, noise) in enumerate(speech.LEVELS):
        title = f"{speech.SEMITONES[pitch]:+d} st\n{speech.SPEEDS[speed]:g}×".replace("-", "−")
        _shown(grid[noise, k // noises], views[k], "" if noise else title)
    for ax, decibels in zip(grid[:, 0], speech.SIGNAL_TO_NOISE, strict=True):
        label = f"{decibels:g} dB".replace("-", "−") if np.isfinite(decibels) else "quiet"
        ax.set_ylabel(label, fontsize=8)
    picture.supxlabel("columns: pitch in semitones (st), and speed", fontsize=9)
    picture.supylabel("signal-to-noise ratio", fontsize=9)
    return picture


def _examples(rows: pd.DataFrame) -> list[Any]:
    """Return the first seed's example retakes. `settings`, `predictions` and `confidences` each
    hold a pair of values: the first view's, and the retake's."""
    first = first_seed(rows)
    if not first["metric"].eq("examples.object").any():
        return []
    whole = ("object", "label", "settings", "predictions")
    columns = {name: values(first, f"examples.{name}")[0].astype(int).tolist() for name in whole}
    columns["confidences"] = values(first, "examples.confidences")[0].tolist()
    return list(pd.DataFrame(columns).itertuples())


def retakes_figure(rows: pd.DataFrame, run: Settings) -> style.Picture:
    """Draw the first seed's example views above their retakes. This needs the real objects."""
    first, examples, dataset = first_seed(rows), _examples(rows), dataset_of(rows)
    sources.locate(dataset.sources, run.data_dir)  # a stand-in must not carry real objects' labels
    (objects, _), settings = _objects(rows, run), settings_in_words(rows)
    classes = [dataset.class_in_words.get(name, name) for name in names(rows, "classes")]
    if dataset.is_meshes:
        corrupted = values(first, "corrupted")[0].astype(bool)
        objects = corruptions.with_corruptions(objects, corrupted, int(setting(first, "seed")))
    picture, axes = style.figure(2, max(len(examples), 1), 4.4, source=first)
    for pair, example in zip(axes.reshape(2, -1).T, examples, strict=False):
        views = objects.capture(example.object, example.settings)
        for k, ax in enumerate(pair):
            guess, right = example.predictions[k], example.predictions[k] == example.label
            words = f"{'✓' if right else '✗'} {classes[guess]}, {example.confidences[k]:.0%}"
            title = words if k else f"true: {classes[example.label]}\n{words}"
            _shown(ax, views[k], title, style.BLUE if right else style.RED)
            ax.set_xlabel(settings[example.settings[k]], fontsize=8)
    for ax, label in zip(axes.reshape(2, -1)[:, 0], ("first view", "retake"), strict=True):
        ax.set_ylabel(label)
    return picture
