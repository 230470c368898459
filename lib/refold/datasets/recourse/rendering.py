"""Path-trace a mesh with Mitsuba under the paper's nine settings."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from refold.datasets.cache import cached_array

Mesh = tuple[np.ndarray, np.ndarray]  # vertices (n, 3) and triangles (m, 3)

# A setting is three digits: the view, the zoom and the light.
SETTINGS = ("310", "210", "010", "101", "422", "523", "321", "202", "003")
LEVELS = np.array([list(map(int, setting)) for setting in SETTINGS])
DIRECTIONS = ((0, 0, -1), (0, 1, 0), (1, 0, 0), (0, 0.5, -1), (1, 0.5, 0), (0.5, 0, -1))
DISTANCES = (0.5, 1.5, 4.0)
LIGHTS = ((1, 1, 1), (0, 1, 1), (1, 0, 1), (1, 1, 0))  # white, cyan, magenta, yellow
FIELD_OF_VIEW = 60  # degrees

_SAMPLES = 9  # a pixel
_VERSION = 1  # raise it when a change alters the views


def setting_in_words(setting: str) -> str:
    """Return three lines that describe a setting, such as "310", for a figure's label."""
    view, zoom, light = map(int, setting)
    direction = ("front", "top", "side", "raised front", "raised side", "front corner")[view]
    distance = ("near", "middle distance", "far")[zoom]
    return f"{direction}\n{distance}\n{('white', 'cyan', 'magenta', 'yellow')[light]} light"


def normalised(vertices: np.ndarray, z_up: bool) -> np.ndarray:
    """Y up, centred, and with a bounding box of unit diagonal."""
    if z_up:  # a rotation, not a mirror image
        vertices = vertices[:, [0, 2, 1]] * [-1, 1, 1]
    low, high = vertices.min(axis=0), vertices.max(axis=0)
    return (vertices - (low + high) / 2) / np.linalg.norm(high - low)


def render(mesh: Mesh, size: int) -> np.ndarray:
    """(settings, 3, size, size) of uint8. Each colour channel is traced by itself, so a coloured
    light gives exactly the white render times its colour."""
    mitsuba = _mitsuba()
    scene = mitsuba.load_dict(scene_of(mesh), parallel=False)
    views = [np.array(mitsuba.render(scene, sensor=camera)) for camera in cameras(size)]
    linear = np.array(views) * np.array(LIGHTS)[LEVELS[:, 2], None, None]
    return np.round(255 * linear.clip(0, 1) ** (1 / 2.2)).astype(np.uint8).transpose(0, 3, 1, 2)


def scene_of(mesh: Mesh) -> dict[str, Any]:
    """A matt grey object, shaded on both sides, under a dim sky and one lamp."""
    mitsuba, (vertices, triangles) = _mitsuba(), mesh
    properties = mitsuba.Properties()
    matt = {"type": "diffuse", "reflectance": {"type": "rgb", "value": 0.7}}
    properties["bsdf"] = mitsuba.load_dict({"type": "twosided", "material": matt}, parallel=False)
    shape = mitsuba.Mesh("object", len(vertices), len(triangles), props=properties)
    parameters = mitsuba.traverse(shape)
    parameters["vertex_positions"] = vertices.astype(np.float32).ravel()
    parameters["faces"] = triangles.astype(np.uint32).ravel()
    parameters.update()
    lamp = {"direction": [-0.2, -0.85, 0.5], "irradiance": {"type": "rgb", "value": 3.5}}
    return {
        "type": "scene",
        # A fixed block size keeps the noise the same for any number of threads.
        "integrator": {"type": "path", "max_depth": 3, "hide_emitters": True, "block_size": 16},
        "object": shape,
        "sky": {"type": "constant", "radiance": {"type": "rgb", "value": 0.25}},
        "lamp": {"type": "directional"} | lamp,
    }


@cache
def cameras(size: int) -> list[Any]:
    mitsuba, made = _mitsuba(), []
    for view, zoom, _ in LEVELS:
        direction = np.array(DIRECTIONS[view]) / np.linalg.norm(DIRECTIONS[view])
        up = [0, 0, 1] if direction[1] == 1 else [0, 1, 0]
        origin = (DISTANCES[zoom] * direction).tolist()
        camera = {
            "type": "perspective",
            "fov": FIELD_OF_VIEW,
            "near_clip": 1e-3,
            "to_world": mitsuba.ScalarTransform4f().look_at(origin, [0, 0, 0], up),
            "film": {"type": "hdrfilm", "width": size, "height": size, "filter": {"type": "box"}},
            "sampler": {"type": "multijitter", "sample_count": _SAMPLES},
        }
        made.append(mitsuba.load_dict(camera, parallel=False))
    return made


def cached(content: bytes, mesh: Callable[[], Mesh], size: int, folder: Path | None) -> np.ndarray:
    """The views of the mesh in a file of this `content`, rendered once."""
    name = f"views-{_VERSION}-{size}/{hashlib.sha256(content).hexdigest()[:24]}.npy"
    return cached_array(folder and folder / name, lambda: render(mesh(), size))


@cache
def _mitsuba() -> Any:
    import mitsuba

    mitsuba.set_variant("scalar_rgb")
    return mitsuba
