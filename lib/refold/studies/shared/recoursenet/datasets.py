"""The recourse data sets. To add one, list it here, and give it a part in a chapter."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from refold.datasets.recourse import (
    photographs,
    rendering,
    shapes,
    speech,
    spoken_commands,
    vectors,
)
from refold.datasets.recourse.collection import Objects, listed


@dataclass(frozen=True)
class Request:
    """What a data set's reader is given."""

    files: list[list[Path]]  # the files of each of its sources
    data_dir: Path
    cache_dir: Path | None
    count: int  # how many objects to make, if it is generated
    size: int  # pixels
    seed: int
    severity: float


@dataclass(frozen=True)
class Dataset:
    origin: str  # as the book names it
    read: Callable[[Request], Objects]
    sources: tuple[str, ...] = ()  # its sources' names in data/sources
    components: str = "setting"  # what its settings vary, for the label of an axis
    is_meshes: bool = False  # these get the paper's good and corrupted settings

    # For the pictures of its objects.
    is_pictured: bool = True  # false if its views are no images, or take a download to make
    stand_in: "Dataset | None" = None  # a generated object to show when the files are absent
    setting_in_words: Callable[[str], str] = lambda name: name.replace(", ", "\n")
    class_in_words: dict[str, str] = field(default_factory=dict)  # for classes that have codes


def _speech_setting(name: str) -> str:
    return "pitch {}\nspeed {}\nnoise: {}".format(*name.split(", "))


def _camera_setting(name: str) -> str:
    return "zoom ×{}\nlight ×{}\ncontrast ×{}".format(*name.split(", "))


_CAMERA = "zoom, illumination and contrast"
_DRAWN_SIZE = 96  # pixels
_CHAIR = Dataset("a generated chair", lambda r: shapes.furniture(r.count, _DRAWN_SIZE, r.cache_dir))
_DIAGNOSES = {
    "akiec": "actinic\nkeratosis",
    "bcc": "basal cell\ncarcinoma",
    "bkl": "benign\nkeratosis",
    "df": "dermato-\nfibroma",
    "mel": "melanoma",
    "nv": "mole",
    "vasc": "vascular\nlesion",
}

DATASETS = {
    "shapenet": Dataset(
        "ShapeNet",
        lambda r: shapes.shapenet(r.files[0], r.data_dir / "shapenet", r.size, r.cache_dir),
        sources=("shapenet",),
        is_meshes=True,
        setting_in_words=rendering.setting_in_words,
        stand_in=_CHAIR,
    ),
    "modelnet10": Dataset(
        "ModelNet10",
        lambda r: shapes.modelnet(r.files[0], listed("modelnet10"), r.size, r.cache_dir),
        sources=("modelnet10",),
        is_meshes=True,
        setting_in_words=rendering.setting_in_words,
        stand_in=_CHAIR,
    ),
    "furniture": Dataset(
        "generated furniture",
        lambda r: shapes.furniture(r.count, r.size, r.cache_dir),
        is_meshes=True,
        setting_in_words=rendering.setting_in_words,
    ),
    "speech": Dataset(
        "Speech Commands",
        lambda r: speech.read(r.files[0], listed("speech_commands"), r.size, r.seed),
        sources=("speech_commands",),
        stand_in=Dataset("a generated voice", lambda r: speech.generated(r.size)),
        setting_in_words=_speech_setting,
    ),
    "spoken_commands": Dataset(
        "text-to-speech",
        lambda r: spoken_commands.generate(r.count, r.size, r.seed, r.cache_dir),
        is_pictured=False,
    ),
    "skin": Dataset(
        "HAM10000",
        lambda r: photographs.skin(
            r.files[0], r.files[1][0], listed("ham10000"), r.size, r.severity
        ),
        sources=("ham10000_images", "ham10000_metadata"),
        components=_CAMERA,
        stand_in=Dataset(
            "a drawn lesion", lambda r: photographs.drawn_lesion(_DRAWN_SIZE, r.severity)
        ),
        setting_in_words=_camera_setting,
        class_in_words=_DIAGNOSES,
    ),
    "digits": Dataset(
        "scikit-learn",
        lambda r: photographs.digits(r.size, r.severity),
        components=_CAMERA,
        setting_in_words=_camera_setting,
    ),
    "synthetic": Dataset(
        "generated", lambda r: vectors.synthetic(r.count, r.seed), is_pictured=False
    ),
    "planted": Dataset("generated", lambda r: vectors.planted(r.count, r.seed), is_pictured=False),
}
