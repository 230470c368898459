"""Meshes to render: ModelNet10, a user's ShapeNet, and generated furniture."""

import hashlib
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from refold.datasets import archives
from refold.datasets.content import row_digest
from refold.datasets.recourse import rendering
from refold.datasets.recourse.collection import Objects, listed, numbered, require_listed
from refold.datasets.recourse.rendering import Mesh
from refold.files import UserError

SHAPENET_PER_CLASS = 360  # ten classes then cover the paper's 3,300 objects, and validation


def modelnet(files: list[Path], wanted: frozenset[str], size: int, cache: Path | None) -> Objects:
    """Return the wanted ModelNet meshes, from archives or files like `night_stand_0012.off`."""
    found = archives.named(files, wanted, ".off")
    require_listed(found, wanted, files[0].parent)
    names = list(found)

    def views(k: int) -> np.ndarray:
        content = found[names[k]]
        return rendering.cached(content, lambda: parse(content, "off", names[k]), size, cache)

    return _rendered(names, [name.rpartition("_")[0].replace("_", " ") for name in names], views)


def modelnet_content(files: list[Path]) -> list[bytes]:
    """Return the digest of each listed mesh: its name, vertices and triangles."""
    found = archives.named(files, listed("modelnet10"), ".off")
    return [row_digest(name, *_decoded(text, "off", name)) for name, text in found.items()]


def shapenet(files: list[Path], root: Path, size: int, cache: Path | None) -> Objects:
    """Return the meshes in `root/<class>/<object>/**/*.obj`. Large classes give a fixed sample."""
    by_class: dict[str, dict[str, Path]] = {}
    for path in files:
        kind, name, *_ = path.relative_to(root).parts
        by_class.setdefault(kind, {}).setdefault(name, path)
    chosen = [
        (kind, name, paths[name])
        for kind, paths in by_class.items()
        for name in sorted(paths, key=lambda n: hashlib.sha256(n.encode()).digest())[
            :SHAPENET_PER_CLASS
        ]
    ]
    if len(by_class) < 2:
        raise UserError(f"{root} needs a folder for each of at least two classes")

    def views(k: int) -> np.ndarray:
        content = (path := chosen[k][2]).read_bytes()
        return rendering.cached(content, lambda: parse(content, "obj", str(path)), size, cache)

    return _rendered([name for _, name, _ in chosen], [kind for kind, _, _ in chosen], views)


def parse(content: bytes, kind: str, name: str) -> Mesh:
    """Return a file's normalised mesh, without materials. OFF files have Z up, and OBJ files Y."""
    vertices, triangles = _decoded(content, kind, name)
    return rendering.normalised(vertices, z_up=kind == "off"), triangles


def _decoded(content: bytes, kind: str, name: str) -> Mesh:
    import trimesh

    try:
        mesh = trimesh.load_mesh(BytesIO(content), kind, process=False, skip_materials=True)
        used, triangles = np.unique(mesh.faces, return_inverse=True)
        vertices = np.asarray(mesh.vertices)[used]
        if not (np.isfinite(vertices).all() and len(vertices) and np.ptp(vertices, axis=0).any()):
            raise ValueError("it has no surface")
    except (
        ValueError,
        IndexError,
        NameError,
    ) as error:  # trimesh raises NameError for a bad header
        raise UserError(f"the mesh {name} cannot be read: {error}") from None
    return vertices, triangles.reshape(-1, 3).astype(np.int64)


def furniture(count: int, size: int, cache: Path | None) -> Objects:
    """Generate chairs, tables, beds and shelves, made of boxes in random proportions."""
    kinds = [("chair", "table", "bed", "shelves")[k % 4] for k in range(count)]

    def views(k: int) -> np.ndarray:
        mesh = _piece(kinds[k], np.random.default_rng(k))
        return rendering.cached(mesh[0].tobytes(), lambda: mesh, size, cache)

    return _rendered([str(k) for k in range(count)], kinds, views)


def _piece(kind: str, rng: np.random.Generator) -> Mesh:
    """Return one piece of furniture, built from boxes in the unit cube and then stretched."""
    t, seat = rng.uniform(0.06, 0.14), rng.uniform(0.35, 0.55)
    top = {"chair": seat, "table": 1.0, "bed": seat / 2, "shelves": 1.0}[kind]
    boxes: list[tuple] = [((x, 0, z), (x + t, top, z + t)) for x in (0, 1 - t) for z in (0, 1 - t)]
    heights = np.linspace(0.1, 1, rng.integers(3, 6)) if kind == "shelves" else [top]
    thickness = seat / 2 if kind == "bed" else t / 2
    boxes += [((0, y, 0), (1, y + thickness, 1)) for y in heights]
    if kind in ("chair", "bed"):
        boxes.append(((0, top, 1 - t / 2), (1, 1, 1)))
    extent = {"chair": (1, 2, 1), "table": (2, 1.2, 1.3), "bed": (1.6, 1, 2.4)}
    stretch = np.array(extent.get(kind, (1.5, 2, 0.6))) * rng.uniform(0.75, 1.25, 3)
    corner_is_high = (np.arange(8)[:, None] >> np.arange(3)) % 2 == 1
    vertices = np.concatenate([np.where(corner_is_high, high, low) for low, high in boxes])
    sides = np.array([np.flatnonzero(c == high) for c in corner_is_high.T for high in (0, 1)])
    triangles = np.concatenate([sides[:, :3], sides[:, 1:]])
    every = np.concatenate([triangles + 8 * k for k in range(len(boxes))])
    return rendering.normalised(vertices * stretch, z_up=False), every


def _rendered(
    names: list[str], class_of_each: list[str], views: Callable[[int], np.ndarray]
) -> Objects:
    def capture(k: int, settings: Sequence[int]) -> np.ndarray:
        return views(k)[list(settings)]

    labels, classes = numbered(class_of_each)
    return Objects(labels, names, classes, rendering.LEVELS, rendering.SETTINGS, capture)
