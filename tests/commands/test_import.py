"""`refold import`, for what another machine made."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

import toy
from refold.files import UserError
from refold.project import DATA, ROOT
from refold.studies import active_learning
from refold.trials import execution, importing, provenance, store
from refold.trials.identity import Identity
from refold.trials.runner import run_trials
from refold.trials.trial import Context, trials_of


@pytest.fixture(autouse=True)
def one_process(monkeypatch):
    monkeypatch.setattr(execution, "cpu_count", lambda: 1)


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A repository of one commit, which holds the library's code and stands for this one."""
    root = tmp_path / "clone"
    shutil.copytree(ROOT / "lib", root / "lib", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitattributes", ".git_archival.txt"):
        shutil.copy(ROOT / name, root)
    (root / ".git_archival.txt").write_text("commit: $Format:%H$")
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], [*author, "commit", "-qm", "first"]):
        subprocess.run(["git", *words], cwd=root, check=True)
    monkeypatch.setattr(provenance, "ROOT", root)
    monkeypatch.setattr(provenance, "PACKAGE", root / "lib" / "refold")
    return root


@pytest.mark.slow
def test_an_archive_knows_its_commit_and_its_code(clone, tmp_path):
    subprocess.run(["git", "archive", "-o", tmp_path / "refold.tar", "HEAD"], cwd=clone, check=True)
    shutil.unpack_archive(tmp_path / "refold.tar", tmp_path / "node")
    code = "import json, refold.trials.provenance as p; print(json.dumps(p.of_the_code()))"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "node" / "lib")}
    made = json.loads(subprocess.check_output([sys.executable, "-c", code], env=environment))
    assert made["commit"] == provenance.code_state()["commit"] and made["clean"] is None
    assert provenance.commit_with(made["code"], made["commit"]) == made["commit"]


def test_only_whole_results_of_the_books_trials_and_committed_code_are_imported(clone, run):
    good, edited, damaged, dirty = trials_of(toy.STUDY.plan("standard"))
    foreign = toy.trials(scale=7)[0]
    results = run_trials([good, edited, damaged, dirty, foreign], run)
    hardware = {"cpu": "a CPU", "cores": 2, "gpu": "A card", "device": "cuda"}
    on_node = {"commit": None, "clean": None, "hardware": hardware}
    changes = {edited: {"code": "other"}, dirty: {"clean": False}}
    paths = {
        trial: store.write(
            replace(result, provenance=result.provenance | on_node | changes.get(trial, {})),
            run.results_dir,
        )
        for trial, result in results.items()
    }
    paths[damaged].write_text(paths[damaged].read_text().replace("A card", "Another"))

    def imported():
        findings = importing.import_results(run.results_dir.parent, [toy.STUDY], run)
        return {finding.path: f"{finding.status}: {finding.detail}" for finding in findings}

    told = imported()
    assert told[paths[good]] == "ok: run on A card"
    assert "not that of a commit" in told[paths[edited]] and "failed" in told[paths[dirty]]
    assert "checksum" in told[paths[damaged]] and "no chapter has" in told[paths[foreign]]
    (path,) = store.result_files(run.recorded_dir)
    made = store.read(path, "recorded").provenance
    assert (made["commit"], made["clean"]) == (provenance.code_state()["commit"], True)
    assert imported()[paths[good]] == "skipped: it is recorded already"


PAPER_TRIAL = active_learning.STUDY.plan("paper")["vits"][0]


@pytest.fixture
def send(run, tmp_path, monkeypatch):
    """Imports a trial of the paper's model, made of a recorded small one, with those changes."""
    monkeypatch.setattr(provenance, "require_a_clone", lambda: None)
    monkeypatch.setattr(provenance, "commit_with", lambda code, claimed, revision: claimed)
    small = store.read(store.result_files(DATA / "results", "active_vits")[0], "recorded")

    def imported(metrics=lambda whole: whole, identity=None, **made):
        identity = replace(Identity.of(PAPER_TRIAL, None), **identity or {})
        result = store.Result(identity, metrics(small.metrics), small.provenance | made)
        store.write(result, run.results_dir)
        archive = shutil.make_archive(tmp_path / "sent", "zip", run.results_dir)
        with_checks = replace(run, checks_dir=DATA / "checks")
        (finding,) = importing.import_results(Path(archive), [active_learning.STUDY], with_checks)
        assert bool(store.result_files(run.recorded_dir)) == (finding.status == "ok")
        return f"{finding.status}: {finding.detail}"

    return imported


def without(metrics, name):
    return {key: value for key, value in metrics.items() if key != name}


@pytest.mark.parametrize(
    ("metrics", "named"),
    [
        (lambda whole: {}, "accuracy"),
        (lambda whole: {"timings": whole["timings"]}, "accuracy"),
        (lambda whole: without(whole, "class_accuracy"), "class_accuracy"),
        (lambda whole: without(whole, "final_training_loss"), "final_training_loss"),
        (lambda whole: without(whole, "class_accuracy") | {"failure": "x"}, "class_accuracy"),
        *(
            (lambda whole, value=value: whole | {"class_accuracy": value}, "class_accuracy")
            for value in (None, [], 0.3, ["high"])
        ),
    ],
)
def test_a_trial_that_lacks_a_metric_is_refused(send, metrics, named):
    told = send(metrics)
    assert told.startswith("failed: it lacks its experiment's metrics") and named in told


def test_a_run_that_diverged_in_its_first_epoch_is_a_result(send):
    early = {"failure": "diverged in epoch 1", "prefix": [], "first_scores": []}
    assert send(lambda whole: without(whole, "final_training_loss") | early).startswith("ok")


def test_a_metric_that_only_its_config_gives_is_required(clone, run):
    study = replace(toy.STUDY, parts=lambda *_: {"all": toy.trials(3) + toy.trials(1, scale=2)})
    *seeds, last, other = run_trials(trials_of(study.plan("standard")), run).values()
    for result in seeds:
        store.write(replace(result, metrics=result.metrics | {"extra": 1}), run.recorded_dir)
    store.write(other, run.recorded_dir)
    told = {f.path.stem: f.detail for f in importing.import_results(run.results_dir, [study], run)}
    assert told[last.identity.key].endswith("metrics: extra")


@pytest.mark.parametrize(
    ("card", "status"),
    [
        ("NVIDIA A100-SXM4-80GB MIG 1g.10gb", "ok"),
        ("AMD Radeon RX 7900 XT/7900 XTX (TM) @ 2.0GHz", "ok"),
        ("<b>Tesla T4</b>", "failed"),
        ("[Tesla T4](notes.md)", "failed"),
        ("T4 in /home/reader", "failed"),
        ("C:\\Users\\reader", "failed"),
        (4, "failed"),
    ],
)
def test_a_cards_name_must_be_plain_text(send, card, status):
    assert send(hardware={"cpu": "x", "cores": 2, "gpu": card}).startswith(status)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"identity": {"data": {"cifar100_train": "0", "cifar100_test": "0"}}}, "another copy"),
        ({"identity": {"seed": 0.0}}, "no chapter has"),
        ({"identity": {"config": []}}, "not laid out"),
        ({"metrics": lambda whole: whole | {"acquired": [[1], [1, 2]]}}, "not laid out"),
        ({"seconds": "long"}, "no valid 'seconds'"),
    ],
)
def test_a_malformed_result_is_refused_with_its_reason(send, changes, reason):
    assert reason in send(**changes)


def test_a_zip_file_places_nothing_and_is_read_only_so_far(clone, run, tmp_path, monkeypatch):
    monkeypatch.setattr(importing, "_MOST_BYTES", 5000)
    (result,) = run_trials(toy.trials(), run).values()
    path = result.identity.path(run.results_dir)
    with ZipFile(tmp_path / "sent.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr(f"../{path.name}", path.read_text())
        archive.writestr(f"__MACOSX/._{path.name}", "a companion")
        archive.writestr("../notes.txt", "no result")
        archive.writestr(f"toy/{'0' * 16}.json", " " * 10_000)
        archive.writestr(f"toy/{'1' * 16}.json", "[" * 4000)
    before = set(tmp_path.rglob("*"))
    good, large, deep = importing.import_results(tmp_path / "sent.zip", [toy.STUDY], run)
    assert good.status == "ok" and "too large" in large.detail and deep.status == "failed"
    new = {path for path in set(tmp_path.rglob("*")) - before if path.is_file()}
    assert new == {result.identity.path(run.recorded_dir)}

    os.truncate(tmp_path / "sent.zip", 500)
    with pytest.raises(UserError, match="neither a folder nor a whole zip file"):
        importing.import_results(tmp_path / "sent.zip", [toy.STUDY], run)


def test_a_result_names_no_path_user_or_host(tmp_path, monkeypatch):
    monkeypatch.setenv("LOGNAME", "some-reader")
    trial = toy.trials()[0]
    outcome = execution.attempt(trial, Context(tmp_path, cache_dir=tmp_path))
    text = json.dumps(execution.with_provenance(outcome, provenance.of_the_code()))
    for private in (getpass.getuser(), f'"{socket.gethostname()}"', tmp_path, ROOT, sys.prefix):
        assert str(private) not in text
