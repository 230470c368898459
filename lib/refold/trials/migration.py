"""Open stored trials and checkpoints whose keys hash their data files' bytes, not the content.

Files from Refold 0.2.0 and earlier have such keys. They are valid while the data folder holds the
same data files.
"""

from dataclasses import replace
from pathlib import Path

from refold.datasets import sources
from refold.trials import store
from refold.trials.identity import Identity
from refold.trials.store import Result
from refold.trials.trial import Trial


def identity_by_bytes(trial: Trial, data_dir: Path | None) -> Identity:
    """Return the trial's identity with the checksums of its files in place of their content."""
    identity, names = Identity.of(trial, None), trial.config.sources()
    revisions = {name: value for name, value in identity.data.items() if name not in names}
    return replace(identity, data=sources.file_checksums(names, data_dir) | revisions)


def keyed_by_content(result: Result, trial: Trial) -> Result:
    """Return a result under its content-based key, if it was run on the record's own files.

    Any other result is returned as it is. A run on a user's own files read the rows in those files'
    order, so it still counts as a result on another copy of the data.
    """
    if result.identity.with_new_fields(trial.experiment.config) != identity_by_bytes(trial, None):
        return result
    return replace(result, identity=replace(result.identity, data=Identity.of(trial, None).data))


def find(trials: list[Trial], folder: Path, data_dir: Path | None) -> dict[Trial, Result]:
    """Return the results of those trials that `folder` holds under the bytes of their files."""
    if not folder.is_dir():  # as when only the record is read
        return {}
    wanted = {identity_by_bytes(t, data_dir).key: t for t in trials if t.config.sources()}
    found = {}
    for experiment in {trial.experiment for trial in wanted.values()}:
        for result in store.sound_results(folder, experiment):
            if trial := wanted.get(result.identity.with_new_fields(experiment.config).key):
                found[trial] = keyed_by_content(result, trial)
    return found
