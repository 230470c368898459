"""Check results that another machine computed, and add them to the repository's recorded ones."""

import json
import re
import zlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel, NonNegativeFloat, ValidationError

from refold.files import UserError
from refold.trials import migration, provenance, store
from refold.trials.identity import Identity
from refold.trials.runner import recorded
from refold.trials.settings import Settings
from refold.trials.store import Result
from refold.trials.study import Study
from refold.trials.trial import Experiment, Metrics, Trial, flattened, trials_of
from refold.trials.verification import Finding

_RESULT_NAME = "[0-9a-f]" * 16 + ".json"
_MOST_BYTES = 10_000_000  # of one result; a recorded one takes a few kB
# Pages show a result's texts, such as the card's name. So none may hold markup, a link or a path.
_NOT_PLAIN = re.compile(r"[<>\[\]{}`*$&\\\x00-\x1f]|://|(?<!\w)/\S")

Form = tuple[str, int, bool]  # a metric's name, its number of dimensions, and whether it is text


class _Hardware(BaseModel, strict=True):
    cpu: str
    cores: int | None
    gpu: str = ""


class _Provenance(BaseModel, strict=True):
    """The fields that the pages read."""

    commit: str | None
    clean: bool | None
    versions: dict[str, str]
    hardware: _Hardware
    seconds: NonNegativeFloat


def import_results(source: Path, studies: Sequence[Study], settings: Settings) -> list[Finding]:
    """Record each result in a folder or a zip file that `Record.checked` accepts.

    Returns a finding for each file. A trial that is recorded already is never replaced.
    """
    record = Record.of(studies, settings)
    known = set(recorded(list(record.planned), settings.recorded_dir))
    findings = []
    for name, path in _files_in(source):
        try:
            trial, result = record.checked(path)
        except UserError as error:
            findings.append(Finding(name, "failed", str(error)))
            continue
        if trial in known:
            findings.append(Finding(name, "skipped", "it is recorded already"))
            continue
        store.write(result, settings.recorded_dir)
        known.add(trial)
        findings.append(Finding(name, "ok", f"run on {provenance.machine(result.provenance)}"))
    if not findings:
        raise UserError(f"{source} holds no trial results; name the --out folder of `refold run`")
    return findings


def check_added(
    paths: Collection[Path], studies: Sequence[Study], settings: Settings, revision: str
) -> list[Finding]:
    """Return, for each of these new recorded files, whether `import_results` would have written it.

    The code behind each must be in the history of `revision`.
    """
    record = Record.of(studies, settings, revision, without={path.stem for path in paths})
    findings = []
    for path in paths:
        try:
            _, result = record.checked(path)
            if path != result.identity.path(settings.recorded_dir):
                raise UserError(f"it belongs in the folder {result.identity.experiment}")
            if result != store.read(path, "recorded"):
                raise UserError("it does not name its commit; add it with `refold import`")
            findings.append(Finding(path, "ok", f"run on {provenance.machine(result.provenance)}"))
        except UserError as error:
            findings.append(Finding(path, "failed", str(error)))
    return findings


def _files_in(source: Path) -> Iterator[tuple[Path, Path]]:
    """Yield the name of each result in a folder or a zip file, and a path to read it from.

    A zip file is never unpacked, so its names cannot place a file, and its sizes are not trusted.
    """
    if source.is_dir():
        yield from ((path, path) for path in sorted(source.rglob(_RESULT_NAME)))
        return
    try:
        with ZipFile(source) as archive, TemporaryDirectory() as folder:
            for member in archive.infolist():
                if (name := PurePosixPath(member.filename)).match(_RESULT_NAME):
                    with archive.open(member) as file:
                        (copy := Path(folder, name.name)).write_bytes(file.read(_MOST_BYTES + 1))
                    yield Path(source.name, name.name), copy
                    copy.unlink()
    except (BadZipFile, EOFError, RuntimeError, zlib.error) as error:  # the third: a password
        raise UserError(f"{source} is neither a folder nor a whole zip file: {error}") from None


@dataclass(frozen=True)
class Record:
    """The repository's planned trials and recorded results, for checking a new result."""

    planned: dict[Trial, Identity]
    results: dict[Experiment, list[Result]]  # the recorded ones, with those of the tiny trials
    revision: str

    @classmethod
    def of(
        cls,
        studies: Sequence[Study],
        settings: Settings,
        revision: str = "HEAD",
        without: Collection[str] = (),
    ) -> "Record":
        """Read the record, less the results whose keys are in `without`."""
        provenance.require_a_clone()
        plans = [study.plan(profile) for study in studies for profile in ("standard", "paper")]
        planned = {trial: Identity.of(trial, None) for plan in plans for trial in trials_of(plan)}
        results = {
            experiment: [
                result
                for folder in (settings.recorded_dir, settings.checks_dir)
                for result in store.sound_results(folder, experiment)
                if result.identity.key not in without
            ]
            for experiment in {trial.experiment for trial in planned}
        }
        return cls(planned, results, revision)

    def checked(self, path: Path) -> tuple[Trial, Result]:
        """Return a file's trial, and its result as it should be recorded.

        Raises:
            UserError: Unless the file is whole, holds one of the book's trials on the book's data
                with all its metrics, and was made by the code of a commit in the history.
        """
        try:
            if path.stat().st_size > _MOST_BYTES:
                raise UserError("it is too large to be a result")
            trial, result = self._planned(store.read(path, "resumed"))
            self._require_metrics(trial, result.metrics)
            _require_plain_contents(result)
            return trial, self._with_proven_commit(result)
        except UserError as error:
            raise UserError(str(error).replace(str(path), "it")) from None
        except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
            raise UserError(f"it is not laid out as a result is: {error!r:.100}") from None

    def _planned(self, result: Result) -> tuple[Trial, Result]:
        """Return a result's planned trial, and the result under the record's key."""
        identity = result.identity
        reason = "no chapter has this trial at its default parameters"
        for trial, wanted in self.planned.items():
            if (wanted.experiment, wanted.seed) != (identity.experiment, identity.seed):
                continue
            rekeyed = migration.keyed_by_content(result, trial)
            found = rekeyed.identity.with_new_fields(trial.experiment.config)
            if found == wanted and found.key == wanted.key:  # 1 equals 1.0, but has another key
                return trial, rekeyed
            if found != wanted and replace(found, data=wanted.data) == wanted:
                reason = "it was run on another copy or revision of its data than the book's"
        raise UserError(reason)

    def _require_metrics(self, trial: Trial, metrics: Metrics) -> None:
        """Require the metrics that the config's recorded seeds share. Where it has fewer than two,
        require those that all the experiment's recorded trials share."""
        experiment, config = trial.experiment, self.planned[trial].config
        others = self.results[experiment]
        seeds = [
            r for r in others if r.identity.with_new_fields(experiment.config).config == config
        ]
        forms = [_forms(r.metrics, experiment) for r in (seeds if len(seeds) > 1 else others)]
        expected = set.intersection(*forms) if forms else set()
        present = _forms(metrics, experiment)
        lacking = sorted(name for name, *_ in expected - present)
        if "failure" in metrics:  # a run that ended early has no final value, and may have no first
            lacking = [n for n in lacking if not n.startswith("final_") and metrics.get(n) != []]
        if lacking or not present:
            raise UserError(f"it lacks its experiment's metrics: {', '.join(lacking[:5]) or 'all'}")

    def _with_proven_commit(self, result: Result) -> Result:
        made = result.provenance
        commit = provenance.commit_with(made.get("code", ""), made["commit"], self.revision)
        if commit is None or made["clean"] is False:
            raise UserError("its code is not that of a commit in this checkout's history")
        return replace(result, provenance=made | {"commit": commit, "clean": True})


def _forms(metrics: Metrics, experiment: Experiment) -> set[Form]:
    """Return the form of each metric that is not empty, with timings only if it is timed."""
    return {
        (name, array.ndim, array.dtype.kind == "U")
        for name, array in flattened(metrics)
        if array.size and (experiment.timed or "timings" not in name.split("."))
    }


def _require_plain_contents(result: Result) -> None:
    """Refuse a result that a page could not show, or that would publish a path."""
    try:
        _Provenance.model_validate(result.provenance)
    except ValidationError as error:
        field = ".".join(map(str, error.errors()[0]["loc"]))
        raise UserError(f"its provenance has no valid {field!r}") from None
    contents = [result.provenance, result.metrics]
    json.dumps(contents, allow_nan=False)  # raises for a number that the store could not write
    if text := next(filter(_NOT_PLAIN.search, _texts(contents)), None):
        raise UserError(f"it holds a path, a link or markup: {text!r:.60}")


def _texts(value: Any) -> Iterator[str]:
    """Yield every string in a JSON value, keys included."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts(item)
