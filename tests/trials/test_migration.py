"""Trials and checkpoints that were keyed by the bytes of their data files still open and count."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import toy
from cifar_files import PIXELS, write
from refold.project import RECORDED
from refold.studies import catalog
from refold.studies.shared.images import load_images
from refold.trials import migration, provenance, store
from refold.trials.comparison import whole_trial_differences
from refold.trials.identity import Identity
from refold.trials.importing import import_results
from refold.trials.runner import checkpoint_path, recorded, run_trials, stored
from refold.trials.store import Result
from refold.trials.trial import Experiment, Trial, trials_of

KEYED_BY_BYTES = Path(__file__).with_name("keyed_by_bytes")  # as Refold 0.2.0 recorded them
DOMAINS = '{"travel": ["visa"]}'


def test_a_result_on_the_records_files_gets_the_records_key_and_keeps_all_else(run):
    shutil.copytree(KEYED_BY_BYTES, run.results_dir)
    plans = (study.plan("standard") for study in catalog.chosen(["decisions", "wildfire"]))
    found = stored([trial for plan in plans for trial in trials_of(plan)], run)
    assert found == recorded(list(found), RECORDED)
    originals = [store.read(path, "resumed") for path in store.result_files(KEYED_BY_BYTES)]
    assert len(found) == len(originals) == 2
    by_experiment = {result.identity.experiment: result for result in found.values()}
    for original in originals:
        result = by_experiment[original.identity.experiment]
        assert result.identity.key != original.identity.key
        assert (result.metrics, result.provenance) == (original.metrics, original.provenance)


def test_a_result_on_a_users_own_files_counts_until_they_change(run, tmp_path):
    (domains := tmp_path / "clinc150" / "domains.json").parent.mkdir()
    domains.write_text(DOMAINS)
    run, (trial,) = replace(run, data_dir=tmp_path), toy.trials(source="clinc150_domains")
    by_bytes = {"clinc150_domains": hashlib.sha256(DOMAINS.encode()).hexdigest()}
    old = Result(replace(Identity.of(trial, None), data=by_bytes), {"value": 7}, {})
    store.write(old, run.results_dir)
    assert run_trials([trial], run) == {trial: old}
    domains.write_text(DOMAINS.replace("visa", "flight"))
    assert stored([trial], run) == {}


class Images(toy.ToyConfig):
    def sources(self):
        return ("cifar100_train", "cifar100_test")


def first_labels(config, seed, context):
    labels = load_images("cifar100", context).train.labels[:5].tolist()
    return {"labels": labels, "resumed": context.checkpoint.exists()}


@pytest.mark.parametrize("fresh", [False, True])
def test_a_checkpoint_resumes_with_the_rows_in_the_order_that_it_knew(run, tmp_path, fresh):
    (folder := tmp_path / "cifar100").mkdir()
    write(folder / "train-0.parquet", PIXELS[0])
    write(folder / "test-0.parquet", PIXELS[1])
    run = replace(run, data_dir=tmp_path)
    trial = Trial(Experiment("images", 1, Images, first_labels), Images(), 0)
    checkpoint = checkpoint_path(migration.identity_by_bytes(trial, tmp_path), run)
    checkpoint.parent.mkdir(parents=True)
    checkpoint.touch()
    result = run_trials([trial], replace(run, fresh=fresh))[trial]
    in_file_order = np.array_equal(result.metrics["labels"], range(5))
    assert result.metrics["resumed"] == in_file_order == (not fresh)
    assert (result.identity == Identity.of(trial, tmp_path)) == fresh
    assert stored([trial], run) == {trial: result}


@pytest.fixture
def imported(run, monkeypatch):
    """Import a folder into an empty record, whatever the state of this checkout."""
    monkeypatch.setattr(provenance, "require_a_clone", lambda: None)
    monkeypatch.setattr(provenance, "code_state", lambda: {"commit": "abc", "clean": True})
    monkeypatch.setattr(provenance, "commit_with", lambda code, claimed, revision: claimed)

    def names_in_record(folder):
        findings = import_results(folder, catalog.chosen(["decisions", "wildfire"]), run)
        assert {finding.status for finding in findings} == {"ok"}
        return {path.relative_to(run.recorded_dir) for path in store.result_files(run.recorded_dir)}

    return names_in_record


def test_an_import_moves_a_result_to_the_very_file_that_is_recorded(run, imported):
    for name in imported(KEYED_BY_BYTES):
        assert (run.recorded_dir / name).read_text() == (RECORDED / name).read_text()


@pytest.mark.slow
def test_a_trial_on_the_providers_file_has_the_records_key(run, imported, real_data, tmp_path):
    header, *hours = (real_data / "bike_sharing/hour.csv").read_text().replace(" ", "").split()
    (tmp_path / "bike_sharing").mkdir()
    with ZipFile(tmp_path / "bike_sharing/bike_sharing.zip", "w") as archive:
        archive.writestr("hour.csv", "\n".join([header, *reversed(hours)]))
    trial = catalog.study("decisions").plan("standard")["quantiles"][0]
    mine = run_trials([trial], replace(run, data_dir=tmp_path))[trial]
    ours = recorded([trial], RECORDED)[trial]
    assert whole_trial_differences(trial.experiment, ours.metrics, mine.metrics) == []
    (name,) = imported(run.results_dir)
    assert Identity.of(trial, None).path(Path()) == name
