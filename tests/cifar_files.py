"""Random images as Parquet files in the layout of CIFAR-100."""

from io import BytesIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

PIXELS = np.random.default_rng(0).integers(256, size=(2, 100, 32, 32, 3), dtype=np.uint8)


def png(pixels):
    Image.fromarray(pixels).save(buffer := BytesIO(), "png")
    return buffer.getvalue()


def write(path, pixels, labels=range(100), first=None, label_column="fine_label"):
    images = [{"bytes": png(image), "path": None} for image in pixels]
    images[0]["bytes"] = first or images[0]["bytes"]
    pq.write_table(pa.table({"img": images, label_column: list(labels)}), path)
    return path
