"""The files that go along to another machine."""

import ast
import hashlib
import os
import re
import shlex
import tarfile
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bisect_core.model.request import Request

_CHUNK = 4 * 2**20
_NEVER_SENT = {"__pycache__", ".git", ".venv", "node_modules"}
_PYTEST_FILES = ("conftest.py", "pytest.ini", "pyproject.toml", "setup.cfg", "tox.ini")


@dataclass(frozen=True)
class Parcel:
    """These files, as they lie within `root`, which arrives under its own name."""

    root: Path
    files: tuple[Path, ...]
    folders: tuple[Path, ...] = ()  # wanted even if they are empty
    identity: str | None = None  # where the files' times would change for no reason

    @classmethod
    def of(cls, path: Path) -> "Parcel":
        return cls(path, tuple(files_in(path)))

    @property
    def digest(self) -> str:
        facts = [
            (file.relative_to(self.root).as_posix(), file.stat().st_size, file.stat().st_mtime_ns)
            for file in self.files
        ]
        return hashlib.sha256(repr((self.root.name, self.identity or facts)).encode()).hexdigest()[:20]

    def chunks(self) -> Iterator[bytes]:
        with tempfile.TemporaryFile() as file:
            with tarfile.open(fileobj=file, mode="w", dereference=True) as archive:
                for path in (self.root, *self.folders, *self.files):
                    name = Path(self.root.name or "root", path.relative_to(self.root)).as_posix()
                    archive.add(path, name, recursive=False)
            file.seek(0)
            while data := file.read(_CHUNK):
                yield data
        yield b""


def files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, inner, names in os.walk(path):
        inner[:] = sorted(set(inner) - _NEVER_SENT)
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


def needed_files(request: Request) -> list[Path]:
    """The modules that the script imports from beside it, the files that it names, and those of --send."""
    folder, script = Path(request.workload.folder), request.workload.script
    homes = [Path(script.path).parent, folder] if script and script.path else [folder]
    words = [
        *request.workload.args,
        *request.workload.variables.values(),
        *(_mentions(script.text) if script else ()),
    ]
    with suppress(ValueError):
        words += shlex.split(request.workload.command or "")
    words += _PYTEST_FILES if "pytest" in (request.workload.command or "") else ()
    found = {
        file for name in request.machines.send for file in files_in(Path(os.path.normpath(folder / name)))
    }
    while words:
        for path in _paths(words.pop(), homes):
            for file in set(files_in(path)) - found:
                found.add(file)
                words += _mentions(file.read_text(errors="replace")) if file.suffix == ".py" else ()
    return sorted(found)


def _paths(word: str, homes: list[Path]) -> Iterator[Path]:
    name = re.sub(r"^--?[\w-]+=|::.*", "", word)
    for home in homes:
        path = Path(os.path.normpath(home / name))
        # An absolute path is taken to be one of the other machine's.
        with suppress(OSError, ValueError):
            if not Path(name).is_absolute() and not home.is_relative_to(path) and path.exists():
                yield path


def _mentions(code: str) -> list[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(code)))
    except (SyntaxError, ValueError):
        return []
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    return [*texts, *(module.partition(".")[0] + end for module in modules for end in ("", ".py"))]
