"""Drawings of diseased leaves: a generated stand-in for photographs under several settings.

Mildew shows on the top of a leaf, rust on its underside and blight at its tip. Any other view
gives at most a hint, so a retake under the right setting must help.
"""

from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw

from refold.datasets.recourse.multiview import COLUMNS

SETTINGS = ("top", "underside", "tip", "from afar")
# Each disease's colour, and the setting under which it shows.
DISEASES = {
    "mildew": ((235, 235, 225), "top"),
    "rust": ((225, 110, 20), "underside"),
    "blight": ((55, 30, 60), "tip"),
}
# The leaf's outline under each setting, in shares of the picture's side.
_OUTLINES = {
    "top": (0.05, 0.2, 0.95, 0.8),
    "underside": (0.05, 0.2, 0.95, 0.8),
    "tip": (-0.7, 0.05, 0.9, 0.95),
    "from afar": (0.25, 0.35, 0.75, 0.65),
}
_CHANCE_OF_A_HINT = 0.5
_GREEN = (70, 140, 60)
_TINTS = {"mildew": (120, 175, 120), "rust": (140, 150, 40), "blight": (30, 105, 70)}


def leaves(n_objects: int, size: int = 64, seed: int = 0, *, tinted: bool = False) -> pd.DataFrame:
    """Return a table for `fit_photos`, with every leaf under every setting, as JPEG bytes.

    With `tinted`, the best retake depends on the class. A leaf's tint then shows which disease it
    may have, half of the leaves of each tint are healthy, and no other view gives a hint.
    """
    rows = []
    for k in range(n_objects):
        rng, disease = np.random.default_rng([seed, k]), list(DISEASES)[k % len(DISEASES)]
        label = "healthy" if tinted and k % 2 else disease
        green, leaf = rng.normal(_TINTS[disease] if tinted else _GREEN, 4), f"leaf {k:04}"
        colour, shown_under = DISEASES[disease]
        for setting in SETTINGS:
            if label == disease and setting == shown_under:
                n_spots = 12
            else:
                n_spots = 0 if tinted else 2 * (rng.random() < _CHANCE_OF_A_HINT)
            jpeg = BytesIO()
            _drawn(setting, green, colour, n_spots, size, rng).save(jpeg, "JPEG", quality=90)
            rows.append((f"{leaf} {setting}", jpeg.getvalue(), leaf, label, setting))
    return pd.DataFrame(rows, columns=COLUMNS)


def _drawn(
    setting: str,
    green: np.ndarray,
    colour: tuple[int, int, int],
    n_spots: int,
    size: int,
    rng: np.random.Generator,
) -> Image.Image:
    """Draw a `green` leaf as `setting` shows it, with spots of `colour`."""
    image = Image.new("RGB", (size, size), (150, 160, 175))
    draw, outline = ImageDraw.Draw(image), size * np.array(_OUTLINES[setting])
    paler = 30 * (setting == "underside")
    draw.ellipse(outline.tolist(), tuple((green + paler).astype(int).tolist()))
    draw.line((outline[0], size / 2, outline[2], size / 2), (40, 95, 40), max(size // 64, 1))
    corner = np.maximum(outline[:2], 0)
    extent = outline[2:] - corner
    for centre in corner + extent * rng.uniform(0.2, 0.8, (n_spots, 2)):
        radius = extent[1] / 12
        draw.ellipse([*(centre - radius), *(centre + radius)], colour)
    grain = rng.normal(0, 3, (size, size, 1))  # as from a sensor, so that no two photos are alike
    return Image.fromarray((np.asarray(image) + grain).clip(0, 255).astype(np.uint8))
