"""Text-to-speech with Piper's voices, which are VITS networks in ONNX files.

A voice is given phonemes, not text, so no pronouncing program is needed.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.signal import resample_poly

from refold.files import UserError

REPOSITORY = "rhasspy/piper-voices"
VOICES = ("ljspeech", "john")  # a woman's and a man's, both American
# A trial's key does not cover the voices, so each file must be the one that the record used.
_CHECKSUMS = {
    ("ljspeech", "onnx"): "6f52a751e2349abe7a76735eb09dc187",
    ("ljspeech", "onnx.json"): "141d612cc0a95ed7efc1ca936b845c23",
    ("john", "onnx"): "789c6c875726e627ddee93d51d872785",
    ("john", "onnx.json"): "af60f177b6b550f3d7a302720c0fb89e",
}

_START, _GAP, _END = "^", "_", "$"  # Piper's marks around and between the phonemes
_NOISE_SHAPE = (1, 192, 512)  # VITS's latent channels, and the frames of six seconds


@dataclass(frozen=True)
class _Voice:
    session: Any
    settings: dict[str, Any]  # the JSON file beside its weights
    noise_inputs: list[str]


def spoken(phonemes: str, voice: str, rate: int, rng: np.random.Generator) -> np.ndarray:
    """Return the sound of IPA `phonemes` at `rate` hertz. `rng` varies rhythm and melody."""
    loaded = _loaded(voice)
    marked = _GAP.join([_START, *phonemes, _END])
    ids = [number for mark in marked for number in loaded.settings["phoneme_id_map"][mark]]
    scales = [loaded.settings["inference"][k] for k in ("noise_scale", "length_scale", "noise_w")]
    inputs = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array(scales, np.float32),
    } | {name: rng.standard_normal(_NOISE_SHAPE, np.float32) for name in loaded.noise_inputs}
    sound = loaded.session.run(None, inputs)[0].ravel()
    return resample_poly(sound, rate, loaded.settings["audio"]["sample_rate"])


@cache
def _loaded(voice: str) -> _Voice:
    import onnx
    import onnxruntime

    model = onnx.load_from_string(_downloaded(voice, "onnx"))
    noise_inputs = _take_noise_as_input(model.graph)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, ["CPUExecutionProvider"]
    )
    return _Voice(session, json.loads(_downloaded(voice, "onnx.json")), noise_inputs)


def _downloaded(voice: str, suffix: str) -> bytes:
    from huggingface_hub import hf_hub_download

    from refold.recourse.hub import downloading

    name = f"en/en_US/{voice}/medium/en_US-{voice}-medium.{suffix}"
    with downloading(f"the voice {voice} (64 MB)", REPOSITORY):
        contents = Path(hf_hub_download(REPOSITORY, name)).read_bytes()
    if hashlib.sha256(contents).hexdigest()[:32] != _CHECKSUMS[voice, suffix]:
        raise UserError(
            f"{name} from {REPOSITORY} is not the file that the results were recorded with; if "
            f"the download is damaged, delete it from the Hugging Face cache"
        )
    return contents


def _take_noise_as_input(graph: Any) -> list[str]:
    """Replace each random draw in the graph by a slice of a new input, and return their names.

    ONNX Runtime's own draws depend on every earlier call, so no clip could be made again alone.
    """
    from onnx import TensorProto, helper

    graph.initializer.append(helper.make_tensor("origin", TensorProto.INT64, [3], [0, 0, 0]))
    nodes: list[Any] = []
    names: list[str] = []
    for node in graph.node:
        if node.op_type != "RandomNormalLike":
            nodes.append(node)
            continue
        names.append(noise := f"noise_{len(names)}")
        graph.input.append(helper.make_tensor_value_info(noise, TensorProto.FLOAT, _NOISE_SHAPE))
        nodes.append(helper.make_node("Shape", node.input, [f"{noise}_shape"]))
        nodes.append(helper.make_node("Slice", [noise, "origin", f"{noise}_shape"], node.output))
    graph.ClearField("node")
    graph.node.extend(nodes)
    return names
