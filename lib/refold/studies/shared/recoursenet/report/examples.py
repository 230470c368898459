"""Pictures of the data. Real ones are drawn only from a data folder that the reader supplies."""

from dataclasses import fields, replace
from typing import Any

import numpy as np
import pandas as pd

from refold.datasets import sources
from refold.datasets.recourse import corruptions, photographs, speech
from refold.datasets.recourse.collection import Objects
from refold.reporting import style
from refold.reporting.frames import setting, values
from refold.studies.shared.recoursenet import task
from refold.studies.shared.recoursenet.config import RecourseConfig
from refold.studies.shared.recoursenet.report.selection import dataset_of, first_seed, names
from refold.trials.settings import Settings
from refold.trials.trial import Context

_DRAWN_SIZE = 96  # pixels, for generated furniture
_DISTANCES, _LIGHTS = ("near", "middle distance", "far"), ("white", "cyan", "magenta", "yellow")
_CLASS_NAMES = {  # HAM10000's codes
    "akiec": "actinic\nkeratosis",
    "bcc": "basal cell\ncarcinoma",
    "bkl": "benign\nkeratosis",
    "df": "dermato-\nfibroma",
    "mel": "melanoma",
    "nv": "mole",
    "vasc": "vascular\nlesion",
}


def at_hand(rows: pd.DataFrame, run: Settings) -> bool:
    return all(sources.state(name, run.data_dir) == "present" for name in dataset_of(rows).sources)


def _objects(rows: pd.DataFrame, run: Settings, **changes: Any) -> Objects:
    """As the first seed read them."""
    (stored,) = rows[[field.name for field in fields(RecourseConfig)]].head(1).to_dict("records")
    given = {str(name): value for name, value in stored.items() if pd.notna(value)}
    config = replace(RecourseConfig(), **given | changes)
    context = Context(run.data_dir, cache_dir=run.cache_dir)
    return task.load(config, int(setting(rows, "seed")), context)


def _stand_in(rows: pd.DataFrame, run: Settings) -> tuple[Objects, str]:
    """A generated object under the data set's settings, and what to call it."""
    if setting(rows, "dataset") == "speech":
        return speech.generated(int(setting(rows, "image_size"))), "a generated voice"
    if dataset_of(rows).is_meshes:
        return _objects(rows, run, dataset="furniture", image_size=_DRAWN_SIZE), "a generated chair"
    return photographs.drawn_lesion(_DRAWN_SIZE, setting(rows, "severity")), "a drawn lesion"


def _shown(ax: Any, view: np.ndarray, title: str = "", colour: str = style.BLACK) -> None:
    ax.imshow(view.transpose(1, 2, 0).squeeze(), cmap="magma", vmin=0, vmax=255)
    ax.set(xticks=[], yticks=[], frame_on=False)
    ax.set_title(title, fontsize=8, color=colour)


def settings_figure(rows: pd.DataFrame, run: Settings) -> style.Picture:
    """One object under every setting: a real one if the data is at hand, and else a stand-in."""
    meshes, is_speech = dataset_of(rows).is_meshes, setting(rows, "dataset") == "speech"
    if at_hand(rows, run):
        objects, title = _objects(rows, run), "One object, as the classifier sees it"
    else:
        objects, what = _stand_in(rows, run)
        title = f"A stand-in for the real data: {what}"
    chosen = len(objects.labels) // 4 if at_hand(rows, run) else 0
    views = objects.capture(chosen, range(len(objects.levels)))
    if is_speech:
        picture = _speech_grid(views)
    else:
        picture, axes = style.figure(1 + meshes, len(views), 2.5 if meshes else 1.8)
        for ax, view, code in zip(axes, views, objects.setting_names, strict=False):
            _shown(ax, view, code.replace(", ", "\n"))
        for kind, ax in enumerate(axes[len(views) :]):
            ax.set_axis_off()
            if kind < len(corruptions.KINDS):
                corrupted = corruptions.corrupted(views[0], kind, np.random.default_rng(0))
                _shown(ax, corrupted, list(corruptions.KINDS)[kind])
    picture.suptitle(title)
    return picture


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
    return picture


def _examples(rows: pd.DataFrame) -> list[Any]:
    """The first seed's. `settings`, `predictions` and `confidences` are pairs: the first view's,
    and the retake's."""
    first = first_seed(rows)
    if not first["metric"].eq("examples.object").any():
        return []
    whole = ("object", "label", "settings", "predictions")
    columns = {name: values(first, f"examples.{name}")[0].astype(int).tolist() for name in whole}
    columns["confidences"] = values(first, "examples.confidences")[0].tolist()
    return list(pd.DataFrame(columns).itertuples())


def _in_words(rows: pd.DataFrame, code: str) -> str:
    """A setting's name, with a line for each of its three components."""
    if dataset_of(rows).is_meshes:
        view, zoom, light = map(int, code)
        return f"view {view}\n{_DISTANCES[zoom]}\n{_LIGHTS[light]} light"
    if setting(rows, "dataset") == "speech":
        return "pitch {}\nspeed {}\nnoise: {}".format(*code.split(", "))
    return "zoom ×{}\nlight ×{}\ncontrast ×{}".format(*code.split(", "))


def retakes_figure(rows: pd.DataFrame, run: Settings) -> style.Picture:
    """The first seed's examples, captured again. Without data, a stand-in shows their settings."""
    first, examples, is_real = first_seed(rows), _examples(rows), at_hand(rows, run)
    objects, what = (_objects(rows, run), "") if is_real else _stand_in(rows, run)
    classes = [_CLASS_NAMES.get(name, name) for name in names(rows, "classes")]
    if is_real and dataset_of(rows).is_meshes:
        corrupted = values(first, "corrupted")[0].astype(bool)
        objects = corruptions.with_corruptions(objects, corrupted, int(setting(first, "seed")))
    picture, axes = style.figure(2, max(len(examples), 1), 4.4, source=first)
    for pair, example in zip(axes.reshape(2, -1).T, examples, strict=False):
        views = objects.capture(example.object if is_real else 0, example.settings)
        for k, ax in enumerate(pair):
            guess, right = example.predictions[k], example.predictions[k] == example.label
            words = f"{'✓' if right else '✗'} {classes[guess]}, {example.confidences[k]:.0%}"
            title = words if k else f"true: {classes[example.label]}\n{words}"
            _shown(ax, views[k], title, style.BLUE if right else style.RED)
            ax.set_xlabel(_in_words(rows, objects.setting_names[example.settings[k]]), fontsize=8)
    for ax, label in zip(axes.reshape(2, -1)[:, 0], ("first view", "retake"), strict=True):
        ax.set_ylabel(label)
    if not is_real:
        picture.suptitle(f"Recorded answers on real objects, over {what} that shows their settings")
    return picture
