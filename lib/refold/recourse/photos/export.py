"""A model of `fit_photos` as one ONNX graph, from an object's photos so far to the advice."""

import copy
import json
from os import PathLike
from pathlib import Path

import torch
from onnxscript.ir.passes.common import ClearMetadataAndDocStringPass
from torch import Tensor, nn

from refold.files import replacing
from refold.recourse.photos.copies import is_blank
from refold.recourse.photos.validated import ValidatedMethod

FORMAT, VERSION = "refold.recourse.onnx", 1
_METADATA_BYTES = 1_000_000  # at the end of the file


class _Graph(nn.Module):
    def __init__(self, method: ValidatedMethod) -> None:
        super().__init__()
        self.backbone = copy.deepcopy(method.backbone).cpu()
        self.head, self.policy, self.cost = method.head, method.policy, method.cost

    def forward(self, pixels: Tensor, settings: Tensor) -> tuple[Tensor, ...]:
        each = self.head.encode(self.backbone(pixels), is_blank(pixels))
        probabilities, setting, gain = self.policy.assess(each[None], settings[None])
        retake = (gain >= self.cost) & (gain > 0)
        return probabilities[0], retake[0], setting[0], gain[0]


def export_onnx(method: ValidatedMethod, path: str | PathLike[str]) -> None:
    """Write the model as one ONNX file, with its classes and settings as metadata."""
    shape = method.backbone.preprocessing["input_size"]
    example = torch.zeros(2, *shape, dtype=torch.uint8), torch.tensor([0, 1])
    photos = {0: "photos"}
    program = torch.onnx.export(
        _Graph(method).eval(),
        example,
        input_names=["pixels", "settings"],
        output_names=["probabilities", "retake", "setting", "gain"],
        dynamic_shapes=(photos, {0: torch.export.Dim.DYNAMIC}),
        dynamo=True,
        verbose=False,
    )
    assert program is not None
    # torch notes each node's stack trace, with the paths of the machine that exports it.
    ClearMetadataAndDocStringPass()(program.model)
    described = {
        "classes": method.classes,
        "settings": method.settings,
        "cost": method.cost,
        "preprocessing": method.backbone.preprocessing,
    }
    program.model.metadata_props.update({key: json.dumps(x) for key, x in described.items()})
    program.model.metadata_props.update(format=FORMAT, version=str(VERSION))
    with replacing(Path(path)) as partial:
        partial.write_bytes(program.model_proto.SerializeToString())


def is_export(path: Path) -> bool:
    """Return whether `export_onnx` wrote this file."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _METADATA_BYTES, 0))
        return b"\x06format\x12" + bytes([len(FORMAT)]) + FORMAT.encode() in file.read()
