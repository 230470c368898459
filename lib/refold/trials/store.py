"""Trial results as small JSON files, one a trial, named by a key that covers all its inputs."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from typing import Any

from refold.datasets import sources
from refold.experiments.trial import Metrics, Trial
from refold.project import UserError, replacing

FORMAT = "refold.trial"
VERSION = 1


class DamagedResult(UserError):
    pass


@dataclass(frozen=True)
class Identity:
    """Everything that decides a trial's result."""

    experiment: str
    experiment_version: int
    config: dict[str, Any]
    data: dict[str, str | None]  # each source's checksum
    seed: int

    @classmethod
    def of(cls, trial: Trial, data_dir: Path | None) -> "Identity":
        return cls(
            trial.experiment.name,
            trial.experiment.version,
            plain(asdict(trial.config)),
            sources.identity(trial.config.sources(), data_dir),
            trial.seed,
        )

    @cached_property
    def key(self) -> str:
        return _digest(self.fields())[:16]

    def fields(self) -> dict[str, Any]:
        return {own.name: getattr(self, own.name) for own in fields(self)}

    def path(self, folder: Path) -> Path:
        return folder / self.experiment / f"{self.key}.json"


@dataclass(frozen=True)
class Result:
    identity: Identity
    metrics: Metrics
    provenance: dict[str, Any]
    origin: str = field(default="computed", compare=False)  # or "recorded", or "resumed"

    @property
    def config(self) -> dict[str, Any]:
        return self.identity.config


Study = dict[str, list[Result]]  # the results of a plan, in its named parts


def plain(values: dict[str, Any]) -> dict[str, Any]:
    """As they come back from a file: tuples become lists."""
    return json.loads(json.dumps(values))


def results_of(study: Study) -> list[Result]:
    return [result for part in study.values() for result in part]


def write(result: Result, folder: Path) -> Path:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "identity": result.identity.fields(),
        "provenance": result.provenance,
        "metrics": result.metrics,
    }
    lines = [
        f'"{name}":{json.dumps(value, separators=(",", ":"), allow_nan=False)}'
        for name, value in (content | {"checksum": _digest(content)}).items()
    ]
    path = result.identity.path(folder)
    with replacing(path) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    return path


def read(path: Path, origin: str) -> Result:
    try:
        content = json.loads(path.read_bytes())
        if (content["format"], content["version"]) != (FORMAT, VERSION):
            raise UserError(
                f"{path} is {content['format']} version {content['version']}, and this release "
                f"reads {FORMAT} version {VERSION}; upgrade Refold or choose another --out"
            )
        if content.pop("checksum") != _digest(content):
            raise ValueError("its content does not match its checksum")
        identity = Identity(**content["identity"])
        if identity.path(path.parent).name != path.name:
            raise ValueError("it holds another trial than its name says")
        return Result(identity, content["metrics"], content["provenance"], origin)
    except UserError:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedResult(f"{path} is damaged: {error}") from None


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
