"""Trial results as small JSON files, one per trial, named by a hash of all the trial's inputs."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from refold.files import UserError, replacing
from refold.messages import say
from refold.trials.identity import Identity, digest
from refold.trials.trial import Experiment, Metrics, Trial

FORMAT = "refold.trial"
VERSION = 1


class DamagedResult(UserError):
    pass


class LaterFormat(UserError):
    pass


@dataclass(frozen=True)
class Result:
    identity: Identity
    metrics: Metrics
    provenance: dict[str, Any]
    origin: str = field(default="computed", compare=False)  # or "recorded", or "resumed"


def write(result: Result, folder: Path) -> Path:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "identity": asdict(result.identity),
        "provenance": result.provenance,
        "metrics": result.metrics,
    }
    lines = [
        f'"{name}":{json.dumps(value, separators=(",", ":"), allow_nan=False)}'
        for name, value in (content | {"checksum": digest(content)}).items()
    ]
    path = result.identity.path(folder)
    with replacing(path) as partial:
        partial.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    return path


def read(path: Path, origin: str) -> Result:
    try:
        content = json.loads(path.read_bytes())
        if (content["format"], content["version"]) != (FORMAT, VERSION):
            raise LaterFormat(
                f"{path} is {content['format']} version {content['version']}, and this release "
                f"reads {FORMAT} version {VERSION}; upgrade Refold or choose another --out"
            )
        if content.pop("checksum") != digest(content):
            raise ValueError("its content does not match its checksum")
        identity = Identity(**content["identity"])
        if identity.path(path.parent).name != path.name:
            raise ValueError("it holds another trial than its name says")
        return Result(identity, content["metrics"], content["provenance"], origin)
    except LaterFormat:
        raise
    except (KeyError, TypeError, ValueError) as error:
        raise DamagedResult(f"{path} is damaged: {error}") from None


def find(wanted: Mapping[Trial, Identity], folder: Path, origin: str) -> dict[Trial, Result]:
    """Return the results that `folder` holds for the wanted trials."""
    keys = {identity.key for identity in wanted.values()}
    found: dict[str, Result] = {}
    for experiment in {trial.experiment for trial in wanted}:
        found |= _by_present_key(experiment, folder, origin, keys)
    return {t: found[identity.key] for t, identity in wanted.items() if identity.key in found}


def _by_present_key(
    experiment: Experiment, folder: Path, origin: str, wanted: Collection[str]
) -> dict[str, Result]:
    """Return all of an experiment's results, by the key that each would get now.

    A result stored before its config gained a field has an older key as its file's name. If another
    file has the present key, that file wins.
    """
    found: dict[str, Result] = {}
    for path in result_files(folder, experiment.name):
        try:
            result = read(path, origin)
        except DamagedResult as error:
            say(f"Ignoring a result: {error}")
        except LaterFormat:
            if path.stem in wanted:  # otherwise computing the trial would overwrite it
                raise
        else:
            key = result.identity.with_new_fields(experiment.config).key
            if key == path.stem or key not in found:
                found[key] = result
    return found


def sound_results(folder: Path, experiment: Experiment) -> list[Result]:
    """Return an experiment's readable results. Others are skipped here, and named by `find`."""
    results = []
    for path in result_files(folder, experiment.name):
        with suppress(UserError):
            results.append(read(path, "resumed"))
    return results


def result_files(folder: Path, experiment: str = "*") -> list[Path]:
    """List the result files, without the hidden ones that macOS adds to a copied folder."""
    return sorted(folder.glob(f"{experiment}/[!.]*.json"))
