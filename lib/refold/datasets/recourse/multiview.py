"""KTH-TIPS2-b and ETH-80, whose objects were really photographed under many settings.

Each reader returns the table that `fit_photos` takes. `file` holds an image file's bytes, `name`
its name, and `setting` a tuple of the setting's components.
"""

import re
from pathlib import Path, PurePath

import pandas as pd

from refold.datasets import archives
from refold.datasets.recourse.photographs import image_digests
from refold.files import UserError

COLUMNS = ["name", "file", "object", "label", "setting"]
_KTH_NAME = re.compile(r"(\w+)/sample_([a-d])/\d+[a-d]-scale_(\d+)_im_([1-9]|1[0-2])_col")
_ETH_NAME = re.compile(r"(([a-z]+)\d+)-(\d{3})-(\d{3})")
_POSES = ("frontal", "turned right", "turned left")
_LIGHTS = ("front light", "top light", "side light")


def kth_tips2(files: list[Path]) -> pd.DataFrame:
    """Return KTH-TIPS2-b, with a material's sample as object and (scale, pose, light) settings."""
    rows = []
    for match, contents in _matching(files, _KTH_NAME, depth=3):
        material, sample, scale, number = match.groups()
        # Images 1 to 9 take each pose under three lamps, and 10 to 12 each pose in ambient light.
        row, column = divmod(int(number) - 1, 3)
        view = (_POSES[row], _LIGHTS[column]) if row < 3 else (_POSES[column], "ambient light")
        label = material.replace("_", " ")
        rows.append(
            (match[0], contents, f"{label} {sample}", label, (f"scale {int(scale)}", *view))
        )
    return _whole(rows, 4_752, "KTH-TIPS2-b", files)


def eth80(files: list[Path]) -> pd.DataFrame:
    """Return ETH-80, where a setting is the camera's angle from above and its azimuth."""
    rows = []
    for match, contents in _matching(files, _ETH_NAME, depth=1):
        name, label, polar, azimuth = match.groups()
        setting = f"{int(polar)}° from above", f"azimuth {int(azimuth)}°"
        rows.append((match[0], contents, name, label, setting))
    return _whole(rows, 3_280, "ETH-80", files)


def kth_tips2_content(files: list[Path]) -> list[bytes]:
    return image_digests(kth_tips2(files)[["name", "file"]].itertuples(index=False))


def eth80_content(files: list[Path]) -> list[bytes]:
    return image_digests(eth80(files)[["name", "file"]].itertuples(index=False))


def _matching(files: list[Path], name: re.Pattern, depth: int) -> list[tuple[re.Match, bytes]]:
    """Return the images whose last `depth` path parts match `name`, which masks' paths do not."""

    def key(path: PurePath) -> str | None:
        tail = "/".join(path.with_suffix("").parts[-depth:]).lower()
        return tail if path.suffix.lower() in (".png", ".jpg") and name.fullmatch(tail) else None

    found = archives.contents(files, key)
    return [(match, found[tail]) for tail in found if (match := name.fullmatch(tail))]


def _whole(rows: list[tuple], expected: int, title: str, files: list[Path]) -> pd.DataFrame:
    if len(rows) != expected:
        raise UserError(
            f"{files[0].parent} holds {len(rows):,} photographs of {title}, not {expected:,}; "
            f"check that the download is whole"
        )
    return pd.DataFrame(rows, columns=COLUMNS)
