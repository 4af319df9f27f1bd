"""Finds the project that holds a script or a test, if that imports it."""

import re
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from packaging.utils import canonicalize_name

from bisect_core.model.errors import Problem
from bisect_core.model.request import Request, ScriptKind, Workload
from envs.own_project.source_tree import DESCRIBING_FILES, SourceTree, table_at
from envs.run.named_paths import path_in
from envs.system import files

_MOST_FILES_READ = 200
_MOST_CHARACTERS_READ = 2**20  # of each file
# Unlike a parser, this also reads notebooks, pastes, and syntax that is newer than our interpreter.
_NAMING_A_MODULE = re.compile(
    r"""
      \bfrom[ \t]+\.*(?P<source>[\w.]*)[ \t]+import\b
    | \bimport[ \t]+(?P<listed>[\w., ]+)
    | (?:import_module|importorskip|pytest_plugins|["']-m["'],)[\s(\[=]*["'](?P<quoted>[\w.]+)
    """,
    re.VERBOSE,
)


def runs_tests(workload: Workload) -> bool:
    if workload.script:
        return workload.script.kind is ScriptKind.TESTS
    return re.search(r"\b(pytest|unittest)\b", workload.command or "") is not None


def project_around(workload: Workload) -> Path | None:
    """Return the nearest folder with a project's files, from the script's own up to its repository's."""
    named = _files_that_run(workload)
    start = named[0].parent if named else Path(workload.folder)
    for folder in (start, *start.parents):
        if any((folder / name).is_file() for name in DESCRIBING_FILES):
            return folder
        if (folder / "src").is_dir() and (folder / "requirements.txt").is_file():
            return folder
        if (folder / ".git").exists():
            break
    return None


def is_imported(tree: SourceTree, request: Request) -> bool:
    """Return whether the work imports the project, be that through a conftest or a module beside it."""
    workload = request.workload
    running = _files_that_run(workload)
    named = _modules_named(workload, running, tree.folder) - sys.stdlib_module_names
    # A folder with the name of the searched package is a stray copy, which a run passes over.
    named = {name for name in named if canonicalize_name(name) != request.name}
    try:
        modules = {name: path for name, path in tree.modules.items() if path not in running}
    except Problem:
        # A broken pyproject.toml is no concern of a script that has nothing to do with it.
        return any((root / name).is_dir() for name in named for root in (tree.folder, tree.folder / "src"))

    if not any((tree.folder / name).is_file() for name in DESCRIBING_FILES):
        modules = {name: path for name, path in modules.items() if path.parent != tree.folder}
    packages = [path for path in modules.values() if (path / "__init__.py").exists()]
    lies_within = any(file.is_relative_to(package) for file in running for package in packages)
    # pytest imports the package around a test, and so does a relative import.
    imports_its_package = lies_within and (runs_tests(workload) or _has_a_relative_import(workload))
    commands = {*table_at(tree.pyproject, "project", "scripts"), *tree.tool("poetry", "scripts")}
    runs_its_command = not commands.isdisjoint(_command_words(workload))
    return imports_its_package or runs_its_command or not named.isdisjoint(modules)


def _has_a_relative_import(workload: Workload) -> bool:
    return bool(workload.script and re.search(r"\bfrom[ \t]+\.", workload.script.text))


def _command_words(workload: Workload) -> list[str]:
    return [word.strip("'\"") for word in re.findall(r"""'[^']*'|"[^"]*"|\S+""", workload.command or "")]


def _files_that_run(workload: Workload) -> list[Path]:
    if workload.script:
        return [Path(workload.script.path)] if workload.script.path else []
    folder = Path(workload.folder)
    words = [path_in(word) for word in _command_words(workload)]
    paths = [(folder / word).resolve() for word in words if 0 < len(word) < 255]
    found = [path for path in paths if path.suffix == ".py" and path.is_file()]
    if found or not runs_tests(workload):
        return found
    for tests in [*paths, folder / "tests", folder / "test"]:
        found += islice(tests.rglob("test*.py"), _MOST_FILES_READ)
    return found or sorted(folder.glob("test*.py"))


def _modules_named(workload: Workload, running: Iterable[Path], root: Path) -> set[str]:
    """Return the top-level modules that the work imports, and that its own modules do in turn."""
    named = set(_modules_in(workload.script.text if workload.script else workload.command or ""))
    named.update(re.findall(r"\s-m\s+(\w+)", workload.command or ""))
    folders = dict.fromkeys(
        folder for file in running for folder in file.parents if folder.is_relative_to(root)
    )

    waiting = [] if workload.script else list(running)
    if runs_tests(workload):
        waiting += [folder / "conftest.py" for folder in folders]
    followed: set[str] = set()
    for _ in range(_MOST_FILES_READ):
        for name in sorted(named - followed):
            for folder in folders:
                waiting += [folder / f"{name}.py", *sorted((folder / name).glob("*.py"))]
        followed |= named
        waiting = [path for path in waiting if path.is_file()]
        if not waiting:
            break
        named.update(_modules_in(files.decode(files.read_bytes(waiting.pop(0), "script"))))
    return named


def _modules_in(code: str) -> Iterator[str]:
    for found in _NAMING_A_MODULE.finditer(code[:_MOST_CHARACTERS_READ]):
        listed = found["source"] or found["listed"] or found["quoted"] or ""
        yield from re.findall(r"(?:^|,)\s*(\w{1,200})", listed)
