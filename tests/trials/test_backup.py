import os
import shutil
from zipfile import ZipFile

import pytest

import toy
from refold.trials import backup

CHECKPOINT, RESULT = "checkpoints/toy/a.safetensors", "trials/toy/b.json"


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def restored(out, folder):
    shutil.rmtree(out, ignore_errors=True)
    backup.restore(out, folder)
    return {p.relative_to(out).as_posix(): p.read_text() for p in out.rglob("*") if p.is_file()}


@pytest.fixture
def places(tmp_path, monkeypatch):
    monkeypatch.setattr(backup, "_SECONDS_BETWEEN_LOOKS", 0.01)
    return tmp_path / "out", tmp_path / "drive"


def test_the_latest_backup_is_restored_or_else_the_one_before(places):
    out, folder = places
    assert restored(out, folder) == {}
    for step in range(1, 12):
        write(out / CHECKPOINT, f"step {step}")
        backup.save(out, folder)
    assert restored(out, folder) == {CHECKPOINT: "step 11"}
    (latest,) = (path for path in folder.iterdir() if b"step 11" in path.read_bytes())
    os.truncate(latest, 100)
    assert restored(out, folder) == {CHECKPOINT: "step 10"}


def test_no_file_is_deleted_or_replaced_and_a_finished_checkpoint_frees_its_space(places):
    out, folder = places
    with backup.backed_up(out, folder):
        write(out / CHECKPOINT, "x" * 10_000)
    for path in list(folder.iterdir()):
        os.link(path, out.with_name(path.name))  # it keeps the old content if the file is replaced
    with backup.backed_up(out, folder):
        write(out / RESULT, "{}")
        (out / CHECKPOINT).unlink()
    assert [path.stat().st_size < 1000 for path in out.parent.glob("*.zip")] == [True, True]
    assert ZipFile(folder / backup.TRIALS_FILE).namelist() == ["toy/b.json"]


def test_a_failed_backup_is_told_and_keeps_the_earlier_one(places, monkeypatch):
    out, folder = places
    write(out / CHECKPOINT, "early")
    backup.save(out, folder)
    told = []

    def full(*_):
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(backup, "say", told.append)
        patch.setattr(ZipFile, "write", full)
        with backup.backed_up(out, folder):
            write(out / RESULT, "{}")
            toy.wait_until(lambda: told, 10)
    assert "would lose work" in told[0] and restored(out, folder) == {CHECKPOINT: "early"}
