"""A reader's way from the link "Run Table 5.2 on a GPU" to the chapter, rehearsed on the CPU."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import nbformat
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from PIL import Image

import toy
from refold.project import ROOT
from refold.publishing import colab, notebooks
from refold.studies import catalog
from refold.trials import provenance, store

ON_GITHUB = "https://colab.research.google.com/github/some/book/blob/refold-notebooks"

TINY_PAPER = """
_SCALES["paper"] = replace(
    _SCALES["paper"], vits=replace(_TINY_VIT, dataset="cifar100", epochs=3, held_out=1)
)
"""
# The second trial waits to be killed, once it has saved its first epoch.
STALLING = """
def save(path, learner, progress, save=save):
    save(path, learner, progress)
    if os.environ.get("STALL") and progress.losses and any(path.parents[2].glob("trials/*/*.json")):
        Path(os.environ["STALL"]).write_bytes(path.read_bytes())
        __import__("time").sleep(600)
"""
STAND_INS = {
    "google/colab/drive.py": "import os\ndef mount(path): os.makedirs(f'{path}/MyDrive', 0o777, 1)",
    "google/colab/files.py": "import shutil\ndef download(path): shutil.copy(path, 'sent.zip')",
    "pip.py": "import sys\nopen('pip.txt', 'w').write(' '.join(sys.argv[1:]))",
}


def test_the_chapter_and_the_guide_link_to_the_notebook_where_colab_can_open_it(tmp_path):
    shutil.copytree(ROOT / "book" / "guide", tmp_path / "book" / "guide")
    (tmp_path / "notebooks").mkdir()
    colab.add_gpu_notebook(ROOT, tmp_path, "https://github.com/some/book.git")
    link = f"[Run Table 5.2 on a GPU]({ON_GITHUB}/table_5_2.ipynb)"
    assert link in (tmp_path / "book" / "guide" / "gpu.md").read_text("utf-8")
    published = nbformat.read(tmp_path / "notebooks" / "table_5_2.ipynb", 4)
    assert published.metadata.accelerator == "GPU"
    assert "(https://github.com/some/book/blob/HEAD/CONTRIBUTING.md)" in str(published)

    source = notebooks.read(ROOT / "notebooks" / "active_learning.py")
    page = colab.with_opening_cells("active_learning", source, "https://github.com/some/book")
    assert link in str(page)
    assert colab.with_opening_cells("active_learning", page, None) == source


@pytest.fixture
def provider(tmp_path):
    """Serves a small stand-in for CIFAR-100, and gives the manifest's entries for it."""
    manifest = yaml.safe_load((ROOT / "data" / "sources" / "cifar100.yml").read_text("utf-8"))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "provider")
    (tmp_path / "provider").mkdir()
    rng = np.random.default_rng(0)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        for (name, source), count in zip(manifest.items(), (300, 100), strict=True):
            images = []
            for pixels in rng.integers(256, size=(count, 32, 32, 3), dtype=np.uint8):
                Image.fromarray(pixels).save(png := BytesIO(), "png")
                images.append({"bytes": png.getvalue()})
            path = tmp_path / "provider" / name
            pq.write_table(pa.table({"img": images, "fine_label": np.arange(count) % 100}), path)
            address = f"http://127.0.0.1:{server.server_port}/{name}"
            source |= {"downloads": dict.fromkeys(source["downloads"], address)}
            source |= {"download_sha256": {}}
            for field in {"sha256", "content"} & source.keys():
                source[field] = hashlib.sha256(path.read_bytes()).hexdigest()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield manifest
        server.shutdown()


def git(root, *words):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *author, *words], cwd=root, text=True).strip()


def commit(root):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--message", "Change")
    return git(root, "rev-parse", "HEAD")


def python(root, *words):
    """Runs with the library of the repository at `root`."""
    environment = os.environ | {"PYTHONPATH": str(root / "lib")}
    command = [sys.executable, *map(str, words)]
    return subprocess.run(command, cwd=root, env=environment, capture_output=True, text=True)


def append(path, text):
    path.write_text(path.read_text("utf-8") + text, "utf-8")


@pytest.fixture
def origin(tmp_path, provider):
    """Refold with one chapter and no results, whose `paper` profile has a tiny model."""
    root = tmp_path / "origin"
    for name in ("lib", ".ci", "data"):
        ignored = shutil.ignore_patterns("__pycache__", "results")
        shutil.copytree(ROOT / name, root / name, ignore=ignored)
    for name in ("_toc.yml", ".gitignore", "pyproject.toml"):
        shutil.copy(ROOT / name, root)
    studies = root / "lib" / "refold" / "studies"
    for name in set(catalog.names()) - {"active_learning"}:
        shutil.rmtree(studies / name)
    append(studies / "active_learning" / "__init__.py", TINY_PAPER)
    append(studies / "active_learning" / "checkpoint.py", STALLING)
    (root / "data" / "sources" / "cifar100.yml").write_text(yaml.safe_dump(provider))
    (root / "data" / "verdicts.json").write_text(
        python(root, "-m", "refold", "claims", "--json").stdout
    )
    git(root, "init", "--quiet", "--initial-branch", "main")
    commit(root)
    return root


def run_all(origin, reader, **variables):
    """Publish the notebook of the origin's commit, and start its cells on a new runtime."""
    shutil.rmtree(reader / "runtime", ignore_errors=True)
    for name, text in STAND_INS.items():
        (reader / "stand_ins" / name).parent.mkdir(parents=True, exist_ok=True)
        (reader / "stand_ins" / name).write_text(text)
    (reader / "notebooks").mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(provenance, "ROOT", origin)
        colab.add_gpu_notebook(ROOT, reader, origin.as_uri())
    notebook = nbformat.read(path := reader / "notebooks" / "table_5_2.ipynb", 4)
    cell = notebooks.parameters_cell(notebook)
    places = {"drive_dir": str(reader / "drive"), "work_dir": str(reader / "runtime")}
    cell.source = notebooks.with_values(
        cell.source, {"device": "cpu", "checkpoint_seconds": 0} | places
    )
    nbformat.write(notebook, path)

    installed = [reader / "stand_ins", reader / "runtime" / "clone" / "lib"]
    variables |= {"PYTHONPATH": os.pathsep.join(map(str, installed)), "LOKY_MAX_CPU_COUNT": "1"}
    variables |= {"IPYTHONDIR": str(reader / "ipython"), "XDG_CACHE_HOME": str(reader / "cache")}
    with (reader / "output.txt").open("w") as output:
        return subprocess.Popen(
            [sys.executable, "-m", "IPython", path],
            cwd=reader,
            env=os.environ | variables,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )


def is_backed_up(checkpoint, folder):
    """Whether Drive holds that checkpoint, and a file to send with the first trial in it."""
    try:
        backups = [ZipFile(path) for path in folder.glob("backup-*.zip")]
        saved = [backup.read(name) for backup in backups for name in backup.namelist()]
        finished = ZipFile(folder / "refold-trials.zip").namelist()
        return checkpoint.read_bytes() in saved and len(finished) == 1
    except (BadZipFile, EOFError, FileNotFoundError):  # it is being written
        return False


def chapters_table(root):
    """What the chapter's own cell shows under "The paper's model"."""
    cells = notebooks.read(ROOT / "notebooks" / "active_learning.py").cells
    (cell,) = (cell.source for cell in cells if "full_size_table" in cell.source)
    *lines, shown = cell.splitlines()
    opening = [
        "from refold.reporting.page import Chapter, Page, settings",
        "from refold.studies.active_learning import STUDY",
        "from refold.studies.active_learning.report import tables",
        "page = Page(Chapter(STUDY, 'standard', {}, {}), settings(), {})",
    ]
    return python(root, "-c", "\n".join([*opening, *lines, f"print({shown})"])).stdout


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Colab runs Linux")
def test_a_readers_run_survives_a_disconnect_and_reaches_the_chapter(origin, tmp_path):
    reader, stalled = tmp_path / "reader", tmp_path / "stalled"
    folder, first_commit = reader / "drive" / "MyDrive" / "refold", git(origin, "rev-parse", "HEAD")
    runtime = run_all(origin, reader, STALL=str(stalled))
    try:
        toy.wait_until(lambda: runtime.poll() is not None or is_backed_up(stalled, folder), 900)
        assert runtime.poll() is None, (reader / "output.txt").read_text()
    finally:
        if runtime.poll() is None:
            os.killpg(runtime.pid, signal.SIGKILL)
    assert "ok      active_learning: active_vits agrees" in (reader / "output.txt").read_text()
    assert f"--editable {reader}/runtime/clone[trials]" in (reader / "pip.txt").read_text()

    append(origin / "lib" / "refold" / "cli.py", "# The book has changed meanwhile.\n")
    commit(origin)
    assert run_all(origin, reader).wait(900) == 0, (reader / "output.txt").read_text()
    assert "4 of 4 trials are done; 3 are new" in (reader / "output.txt").read_text()
    with ZipFile(sent := reader / "sent.zip") as archive:
        trials = [json.loads(archive.read(name)) for name in archive.namelist()]
    resumed = [
        t["identity"]["config"] for t in trials if t["metrics"]["timings"]["earlier_seconds"]
    ]
    assert [config["strategy"] for config in resumed] == ["origami"]
    assert {trial["provenance"]["commit"] for trial in trials} == {first_commit}
    assert sent.stat().st_size < 50_000 and b"reader" not in sent.read_bytes()

    git(tmp_path, "clone", "--quiet", origin, "fork")
    fork = tmp_path / "fork"
    assert "4 ok, 0 failed" in python(fork, "-m", "refold", "import", sent).stdout
    commit(fork)
    checked = python(fork, ".ci/check_results.py", "origin/main")
    assert checked.returncode == 0 and "5 ok, 0 failed" in checked.stdout, checked.stderr

    table = chapters_table(fork)
    for trial in trials:
        name = {"origami": "ORIGAMI"}.get(s := trial["identity"]["config"]["strategy"], s)
        (row,) = (
            x for x in table.splitlines() if x.startswith(f"| {name.replace('_', '-')} | 0 |")
        )
        accuracy = 100 * np.mean(trial["metrics"]["class_accuracy"])
        assert f"| 0 | {accuracy:.1f} |" in row
        assert f"Run on {trial['provenance']['hardware']['cpu']}:" in table

    assert_that_ci_refuses_a_faulty_branch(fork)


def assert_that_ci_refuses_a_faulty_branch(fork):
    altered, emptied, misplaced, of_other_code = store.result_files(fork / "data" / "results")
    originals = {path: store.read(path, "recorded") for path in (emptied, misplaced, of_other_code)}
    for path in originals:
        path.unlink()
    git(fork, "branch", "base", commit(fork))

    # The code of this commit is in the branch's history, but the branch then takes it back.
    append(fork / "lib" / "refold" / "cli.py", "# Other code.\n")
    made = {"commit": commit(fork)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(provenance, "PACKAGE", fork / "lib" / "refold")
        made["code"] = provenance.code_digest.__wrapped__()
    git(fork, "checkout", "base", "--", "lib")

    originals[emptied].metrics.clear()
    originals[of_other_code].provenance.update(made)
    for result in originals.values():
        store.write(result, fork / "data" / "results")
    misplaced.rename(fork / "data" / "results" / misplaced.name)
    append(altered, "\n")
    (fork / "data" / "verdicts.json").write_text("[]")
    commit(fork)

    checked = python(fork, ".ci/check_results.py", "base")
    assert checked.returncode == 1 and "0 ok, 5 failed" in checked.stdout
    for path, reason in {
        altered: "a recorded result must stay",
        emptied: "it lacks its experiment's metrics",
        misplaced: "it belongs in the folder active_vits",
        of_other_code: "its code is not that of a commit",
        Path("verdicts.json"): "run: refold claims",
    }.items():
        assert f"{path.name}: {reason}" in checked.stdout
