"""The folders that a build fills: html/, notebooks/ and export/CHAPTER/.

A build replaces or deletes only the files that it wrote, and that nobody changed. It lists them in
each folder, with their checksums. A user's files never move, so a killed build cannot lose one.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from refold.files import UserError, replacing

EXPORT = "export"  # a folder of the output, and of the site too
LISTING = ".refold-files.json"
_FORMAT = {"format": "refold.files", "version": 1}
_MOST_NAMED = 5  # files, in a message


@dataclass(frozen=True)
class OutputFolder:
    path: Path
    written: dict[str, str]  # the checksums of Refold's files, by their names relative to `path`
    edited: list[str]  # the files that Refold wrote, and that have changed since

    @classmethod
    def read(cls, path: Path) -> "OutputFolder":
        listed = _read_listing(path / LISTING) if os.path.lexists(path / LISTING) else {}
        found = {name: _checksum(path / name) for name in plain_files(path) if name in listed}
        written = {name: found[name] for name in found if found[name] in listed[name]}
        return cls(path, written, [name for name in found if name not in written])

    def check(self, names: Iterable[str]) -> None:
        """Raise a UserError if writing files of those names would destroy a user's file."""
        blocking = {path for name in [*names, *self.edited] if (path := self._obstacle(name))}
        if blocking:
            lines = [f"  {path}: {self._why(path)}" for path in sorted(blocking)[:_MOST_NAMED]]
            if len(blocking) > _MOST_NAMED:
                lines.append(f"  and {len(blocking) - _MOST_NAMED} more")
            raise UserError(
                "Refold replaces only its own files, and has changed nothing. Move these away, "
                "or choose another --out:\n" + "\n".join(lines)
            )

    def _obstacle(self, name: str) -> Path | None:
        for parent in (self.path / parent for parent in reversed(Path(name).parents[:-1])):
            if parent.is_symlink() or parent.is_file():
                return parent
        path = self.path / name
        return path if os.path.lexists(path) and name not in self.written else None

    def _why(self, path: Path) -> str:
        if path.is_symlink():
            return "it is a link"
        if path.relative_to(self.path).as_posix() in self.edited:
            return "it has been edited or damaged since Refold wrote it"
        return "Refold did not write it, or it has been edited or damaged since"

    def replace_with(self, source: Path) -> None:
        """Replace Refold's files here with those of `source`. Call `check` on their names first."""
        new = {name: _checksum(source / name) for name in plain_files(source)}
        self._write_listing(self.written, new)  # list both, in case the build is killed midway
        with ExitStack() as copies:  # none takes its place until all are written
            for name in (name for name in new if new[name] != self.written.get(name)):
                shutil.copyfile(source / name, copies.enter_context(replacing(self.path / name)))
        for name in self.written.keys() - new.keys():
            (self.path / name).unlink()
            with suppress(OSError):  # unless it holds something else
                (self.path / name).parent.rmdir()
        self._write_listing(new)

    def _write_listing(self, *builds: Mapping[str, str]) -> None:
        names = sorted({name for build in builds for name in build})
        files = {name: [build[name] for build in builds if name in build] for name in names}
        with replacing(self.path / LISTING) as partial:
            partial.write_text(json.dumps(_FORMAT | {"files": files}), encoding="utf-8")


def checked_folders(
    out: Path, site_files: Iterable[str], chapters: Iterable[str]
) -> tuple[OutputFolder, OutputFolder]:
    """Return the folders html/ and notebooks/, or raise if a user's file is in the way."""
    site, notebooks = OutputFolder.read(out / "html"), OutputFolder.read(out / "notebooks")
    if not site.written and any(site.path.glob("[!.]*")):
        raise UserError(
            f"{site.path} holds something other than a built book of Refold's, or has lost its "
            f"{LISTING}; move it away, or choose another --out"
        )
    notebooks.check(f"{chapter}.ipynb" for chapter in chapters)
    site.check(site_files)
    return site, notebooks


def publish(site: Path, notebooks: Path, out: Path, exported: Iterable[str] = ()) -> Path:
    """Copy the built site, its notebooks and the files of the `exported` chapters into `out`.

    It checks every folder again first, since the user may have edited a file during the build.
    """
    chapters = [path.stem for path in notebooks.iterdir()]
    site_folder, notebook_folder = checked_folders(out, plain_files(site), chapters)
    exports = {site / EXPORT / name: OutputFolder.read(out / EXPORT / name) for name in exported}
    for source, folder in exports.items():
        folder.check(plain_files(source))
    for source, folder in exports.items():
        if source.exists() or folder.written:
            folder.replace_with(source)
    notebook_folder.replace_with(notebooks)
    site_folder.replace_with(site)
    return site_folder.path


def last_exports(out: Path) -> list[Path]:
    """Return the exported files in the site of an earlier build."""
    site = OutputFolder.read(out / "html")
    return [site.path / name for name in site.written if name.startswith(f"{EXPORT}/")]


def last_pages(out: Path, chapters: Iterable[str]) -> dict[str, NotebookNode]:
    """Return the executed notebooks of earlier builds, by chapter. Stubs are left out."""
    site, notebooks = OutputFolder.read(out / "html"), OutputFolder.read(out / "notebooks")
    found = {}
    for chapter in chapters:
        for folder, prefix in ((site, "_sources/notebooks/"), (notebooks, "")):
            if (name := f"{prefix}{chapter}.ipynb") in folder.written:
                page = nbformat.read(folder.path / name, nbformat.NO_CONVERT)
                if any(cell.cell_type == "code" for cell in page.cells):
                    found[chapter] = page
                break
    return found


def _read_listing(path: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        content = json.loads(path.read_bytes())
        if {key: content[key] for key in _FORMAT} == _FORMAT and not path.is_symlink():
            return {name: list(checksums) for name, checksums in dict(content["files"]).items()}
    raise UserError(
        f"{path} is damaged or from a later release, so Refold cannot tell which files are its "
        f"own; move {path.parent} away, or choose another --out"
    )


def plain_files(folder: Path) -> Iterator[str]:
    """Yield the relative name of each file in a folder. Links are skipped: Refold makes none."""
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in sorted(names)):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(folder).as_posix()


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
