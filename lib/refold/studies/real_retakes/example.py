"""The picture of one object under several settings, which opens the chapter."""

from io import BytesIO
from pathlib import Path

from PIL import Image

from refold.datasets import sources
from refold.datasets.recourse import multiview
from refold.datasets.recourse.leaves import leaves
from refold.reporting import style


def example_figure(data_dir: Path | None) -> style.Picture:
    """Draw a toy cow of ETH-80 if `data_dir` has it, and else a generated leaf.

    ETH-80 has no known licence, so the repository holds none of its photographs.
    """
    if sources.missing(("eth80",), data_dir):
        title = "A generated leaf with rust, standing in for the real photographs"
        photos = leaves(2, size=128).query("label == 'rust'")
        settings = photos["setting"]
    else:
        title = "A toy cow of ETH-80, from four of its 41 viewpoints"
        photos = multiview.eth80(sources.locate(("eth80",), data_dir)["eth80"])
        photos = photos[photos["name"].str.fullmatch("cow1-(000-000|045-090|090-000|090-090)")]
        settings = photos["setting"].str.join(",\n")
    picture, axes = style.figure(1, len(photos), 2.5)
    for ax, file, setting in zip(axes, photos["file"], settings, strict=True):
        ax.imshow(Image.open(BytesIO(file)))
        ax.set(xlabel=setting, xticks=[], yticks=[])
    picture.suptitle(title)
    return picture
