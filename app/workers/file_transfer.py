"""Finds the user's files that a script needs, and packs files for another machine."""

import hashlib
import os
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from bisect_core.model.request import Request
from envs.run.named_paths import path_in, words_in_code, words_of
from envs.run.pytest_setup import PytestSetup

_UPLOAD_CHUNK_BYTES = 4 * 2**20
_NEVER_SENT = {"__pycache__", ".git", ".venv", "node_modules"}


@dataclass(frozen=True)
class Upload:
    """Some of the files under `root`. They arrive in the same layout, and `root` under its own name."""

    root: Path
    files: tuple[Path, ...]
    folders: tuple[Path, ...] = ()  # wanted even if they are empty
    identity: str | None = None  # stands for the content, where the files' times change for no reason

    @classmethod
    def of(cls, path: Path) -> "Upload":
        """Return an upload of one file, or of a whole folder."""
        return cls(path, tuple(files_in(path)))

    @property
    def digest(self) -> str:
        """A name that changes with the content. It goes by sizes and times, since wheels can be huge."""
        content = self.identity or [self._stamp(file) for file in self.files]
        return hashlib.sha256(repr((self.root.name, content)).encode()).hexdigest()[:20]

    def chunks(self) -> Iterator[bytes]:
        """Yield a tar file of it, in parts."""
        top = self.root.name or "root"
        with tempfile.TemporaryFile() as packed:
            with tarfile.open(fileobj=packed, mode="w", dereference=True) as archive:
                for path in (self.root, *self.folders, *self.files):
                    name = Path(top, path.relative_to(self.root))
                    archive.add(path, name.as_posix(), recursive=False)
            packed.seek(0)
            while data := packed.read(_UPLOAD_CHUNK_BYTES):
                yield data

    def _stamp(self, file: Path) -> tuple[str, int, int]:
        status = file.stat()
        return file.relative_to(self.root).as_posix(), status.st_size, status.st_mtime_ns


def files_in(path: Path) -> Iterator[Path]:
    """Yield the file at `path`, or those under it, in a fixed order."""
    if path.is_file():
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(set(subfolders) - _NEVER_SENT)
        for name in sorted(names):
            file = Path(folder, name)
            if file.is_file():
                yield file


def needed_files(request: Request) -> list[Path]:
    """Return the modules that the script imports from beside it, the files it names, and those of --send."""
    workload = request.workload
    folder = Path(workload.folder)
    bases = [folder]
    if workload.script and workload.script.path:
        bases.append(Path(workload.script.path).parent)

    found: set[Path] = set()
    for name in request.machines.send:
        found.update(files_in(_joined(folder, name)))
    words = words_of(workload)
    if setup := PytestSetup.of(workload.script, workload.folder):
        bases += setup.import_folders
        words += [os.path.relpath(path, setup.test_file.parent) for path in setup.files]
    while words:
        for file in set(_files_named(words.pop(), bases)) - found:
            found.add(file)
            if file.suffix == ".py":
                words += words_in_code(file.read_text(errors="replace"))
    return sorted(found)


def _files_named(word: str, bases: Sequence[Path]) -> Iterator[Path]:
    name = path_in(word)
    # An absolute path is taken to be one of the other machine's.
    if Path(name).is_absolute():
        return
    for base in bases:
        path = _joined(base, name)
        # Strings such as "" and ".." are common, and would send everything.
        holds_the_base = base.is_relative_to(path)
        # Unlike Path.exists, this takes any string, however long.
        if not holds_the_base and os.path.exists(path):  # noqa: PTH110
            yield from files_in(path)


def _joined(folder: Path, name: str) -> Path:
    """Join them and drop each `..`, but leave links alone, since the script knows them by these names."""
    return Path(os.path.normpath(folder / name))
