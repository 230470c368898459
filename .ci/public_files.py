"""Rewrite the record's data as its providers ship it, for a rehearsal of the downloads.

Usage: public_files.py DATA MIRROR. Every file gets the name, format and layout of the provider's,
and other bytes than the record's copy. The photographs stay as lossy as that copy is.
"""

import shutil
import sys
import tarfile
from io import BytesIO
from pathlib import Path, PurePath
from zipfile import ZipFile

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from refold.datasets import archives, sources


def shuffled_parquet(files: list[Path], target: Path) -> None:
    table = pa.concat_tables(map(parquet.read_table, files))
    parquet.write_table(table.take(np.random.default_rng(0).permutation(len(table))), target)


def bikes(files: list[Path], target: Path) -> None:
    """Without its stray white space, the record's copy is UCI's hour.csv byte for byte."""
    lines = files[0].read_bytes().replace(b" ", b"").split()
    with ZipFile(target, "w") as archive:
        archive.writestr("Readme.txt", "")
        archive.writestr("hour.csv", b"".join(line + b"\r\n" for line in lines))


def meshes(files: list[Path], target: Path) -> None:
    """The provider's archive holds more meshes than the trials use."""
    members = archives.contents(files, PurePath.as_posix)
    members["ModelNet10/bed/train/bed_9999.off"] = b"OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n"
    with ZipFile(target, "w") as archive:
        for name in reversed(members):
            archive.writestr(name, members[name])


def photographs(files: list[Path], target: Path) -> None:
    with tarfile.open(target, "w:gz" if target.suffix == ".gz" else "w") as archive:
        for name, content in archives.contents(files, PurePath.as_posix).items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, BytesIO(content))


def unchanged(files: list[Path], target: Path) -> None:
    shutil.copyfile(files[0], target)


WRITERS = {
    "cifar100_train": shuffled_parquet,
    "cifar100_test": shuffled_parquet,
    "bike_sharing": bikes,
    "clinc150_requests": unchanged,
    "clinc150_domains": unchanged,
    "modelnet10": meshes,
    "kth_tips2": photographs,
    "eth80": photographs,
}

if __name__ == "__main__":
    data, mirror = map(Path, sys.argv[1:])
    for source, write in WRITERS.items():
        (file,) = sources.manifest()[source].downloads
        (mirror / file).parent.mkdir(parents=True, exist_ok=True)
        write(sources.found(source, data), mirror / file)
