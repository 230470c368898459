"""The time and memory of `fit_photos` and of its advice, beside the bare backbone."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
import torch
from PIL import Image

from refold import recourse
from refold.datasets.recourse.leaves import leaves
from refold.studies.real_retakes.config import SpeedConfig
from refold.trials.memory import peaks_after
from refold.trials.trial import Context, Metrics

_BARE_BATCH = 32
_ADVISED_SINGLY, _ADVISED_TOGETHER = 32, 64


def run(config: SpeedConfig, seed: int, context: Context) -> Metrics:
    with TemporaryDirectory() as folder:
        photos = _written(leaves(10 * config.n_leaves, 256, seed), Path(folder))
        few = photos.iloc[: len(photos) // 10]
        return {"timings": _seconds(config, few) | _memory(config, few, photos, Path(folder))}


def _written(photos: pd.DataFrame, folder: Path) -> pd.DataFrame:
    paths = [folder / f"{name}.jpg" for name in photos["name"]]
    for path, contents in zip(paths, photos["file"], strict=True):
        path.write_bytes(contents)
    return photos.assign(file=paths)


def _seconds(config: SpeedConfig, photos: pd.DataFrame) -> Metrics:
    """Return the CPU seconds of each of our calls, and of the bare network on the same photos.

    The bare network's time includes building it, and opening and resizing the photos.
    """
    seconds: dict[str, float] = {}

    def timed(name: str, work: Callable, *arguments: object, **options: object) -> Any:
        start = time.process_time()
        result = work(*arguments, **options)
        seconds[name] = seconds.get(name, 0) + time.process_time() - start
        return result

    files, settings = photos["file"].tolist(), photos["setting"].tolist()
    fit_photos = recourse.fit_photos  # which loads its modules
    _bare(config)(files[:2])  # torch prepares its kernels on first use
    bare = timed("bare.fit", _bare, config)
    timed("bare.fit", bare, files)
    options = {"network": config.network, "size": config.image_size, "pretrained": False}
    model = timed("ours.fit", fit_photos, photos, **options, device="cpu", progress=False)
    for file, setting in zip(files[:_ADVISED_SINGLY], settings, strict=False):
        timed("bare.advise", bare, [file])
        timed("ours.advise", model.advise, file, setting)
    timed("bare.advise_all", bare, files[:_ADVISED_TOGETHER])
    timed(
        "ours.advise_all", model.advise_all, files[:_ADVISED_TOGETHER], settings[:_ADVISED_TOGETHER]
    )
    return seconds | {"n_photos": len(files)}


def _bare(config: SpeedConfig) -> Callable[[Sequence[Path]], None]:
    """Return a function that runs the network on photo files, as timm's documentation does."""
    import timm

    network = timm.create_model(config.network, num_classes=0).eval()
    shape = {"input_size": (3, config.image_size, config.image_size)}
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network) | shape)

    @torch.no_grad()
    def features(files: Sequence[Path]) -> None:
        for start in range(0, len(files), _BARE_BATCH):
            batch = files[start : start + _BARE_BATCH]
            network(torch.stack([transform(Image.open(file).convert("RGB")) for file in batch]))

    return features


def _memory(config: SpeedConfig, few: pd.DataFrame, many: pd.DataFrame, folder: Path) -> Metrics:
    import timm

    tables = [folder / "few.csv", folder / "many.csv"]
    for photos, path in zip((few, many), tables, strict=True):
        photos.to_csv(path, index=False)
    options = {"network": config.memory_network, "size": config.memory_image_size}
    options |= {"pretrained": False, "device": "cpu"}
    fits = (f"refold.recourse.fit_photos({str(path)!r}, **{options})" for path in tables)
    peaks = peaks_after(*(f"import refold.recourse; {fit}" for fit in fits))
    network = timm.create_model(config.memory_network, num_classes=0).eval()
    one_photo = network(torch.zeros(1, 3, config.memory_image_size, config.memory_image_size))
    return {"peaks": peaks, "added_feature_bytes": (len(many) - len(few)) * one_photo.nbytes}
