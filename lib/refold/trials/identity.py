"""Everything that decides a trial's result, and the key that stands for it."""

import hashlib
import json
from dataclasses import MISSING, asdict, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from refold.datasets import sources
from refold.folding.objectives import OBJECTIVES
from refold.project import DATA
from refold.trials.config import Config
from refold.trials.trial import Trial

OBJECT_LISTS = DATA / "objects"

# An identity includes the revision of an object list or an objective only if it differs from these.
_ORIGINAL_REVISIONS = {
    "objects/ham10000": "44632e205796d020",
    "objects/modelnet10": "87511530f9977c12",
    "objects/speech_commands": "6d93c181eec9f185",
} | {f"objectives/{name}": "1" for name in OBJECTIVES}


@dataclass(frozen=True)
class Identity:
    experiment: str
    experiment_version: int
    config: dict[str, Any]
    data: dict[str, str | None]  # the checksum of each source's content, and `_changed_inputs`
    seed: int

    @classmethod
    def of(cls, trial: Trial, data_dir: Path | None) -> "Identity":
        return cls(
            trial.experiment.name,
            trial.experiment.version,
            to_jsonable_python(asdict(trial.config)),
            sources.identity(trial.config.sources(), data_dir) | _changed_inputs(trial.config),
            trial.seed,
        )

    @cached_property
    def key(self) -> str:
        return digest(asdict(self))[:16]

    def path(self, folder: Path) -> Path:
        return folder / self.experiment / f"{self.key}.json"

    def with_new_fields(self, config: type[Config]) -> "Identity":
        """Return this identity, with the default of each config field that it lacks."""
        defaults = {f.name: f.default for f in fields(config) if f.default is not MISSING}
        return replace(self, config=to_jsonable_python(defaults) | self.config)


def _changed_inputs(config: Config) -> dict[str, str]:
    """Return the revision of each object list and objective of a trial that has been revised."""
    revisions = {
        f"objects/{path.stem}": digest(sorted(path.read_text(encoding="utf-8").split()))[:16]
        for path in (sorted(OBJECT_LISTS.glob("*.txt")) if config.sources() else ())
        if any(source.startswith(path.stem) for source in config.sources())
    }
    revisions |= {f"objectives/{n}": str(OBJECTIVES[n].revision) for n in config.objectives()}
    return {name: now for name, now in revisions.items() if now != _ORIGINAL_REVISIONS.get(name)}


def digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()
