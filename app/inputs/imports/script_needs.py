"""Follows a script or a command through the user's own modules, to all that they import from elsewhere."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise
from pathlib import Path

from app.inputs.imports.import_statements import Import, folders_added_to_path, imports_in, outline_of
from app.inputs.imports.local_modules import LocalModules, files_under, walk_sources
from app.inputs.script_kinds import asv_outline
from bisect_core.candidates.distributions import is_standard, known_providers, namesake_of
from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import script_cells
from bisect_core.model.request import Request, ScriptKind
from envs.run.named_paths import path_in, split_command
from envs.system import files
from kernels_bench.inside import asv_files

logger = logging.getLogger(__name__)

_MOST_FILES_FOLLOWED = 1000
_LONGEST_PARSED = 500_000  # characters; of longer code, which is mostly data, only the import lines are read
_LARGEST_MODULE = 2_000_000  # bytes; a larger one is generated data


@dataclass
class Survey:
    """What a workload imports."""

    imports: list[Import] = field(default_factory=list)  # those that some distribution has to provide
    own: dict[str, Path] = field(default_factory=dict)  # the folder of each of the user's top-level modules


def survey(request: Request) -> Survey:
    return _Reader(request).read()


@dataclass(frozen=True)
class _Source:
    """A file that is still to be read."""

    path: Path
    is_run: bool = False  # and not only imported
    is_optional: bool = False


class _Reader:
    """Reads each of the user's files that the workload reaches."""

    def __init__(self, request: Request) -> None:
        self._request = request
        self._folder = Path(request.workload.folder)
        self._own = LocalModules(request.workload)
        self._survey = Survey()
        self._waiting = deque[_Source]()
        self._seen: set[Path] = set()

    def read(self) -> Survey:
        workload = self._request.workload
        if workload.script:
            path = Path(workload.script.path or self._folder / workload.script.name)
            self._seen.add(path)
            self._read_code(script_cells.as_python(workload.script), _Source(path, is_run=True))
            if workload.script.kind is ScriptKind.TESTS:
                self._add_conftests(path)
        if workload.command:
            self._read_command(workload.command)

        while self._waiting and len(self._seen) < _MOST_FILES_FOLLOWED:
            source = self._waiting.popleft()
            if source.path not in self._seen:
                self._seen.add(source.path)
                self._read_code(_text_of(source.path), source)
        return self._survey

    def _read_command(self, command: str) -> None:
        try:
            words = split_command(command)
        except ValueError as error:
            logger.debug("Looking for no imports in the command: %s", error)
            return
        inline = _Source(self._folder / "-c", is_run=True)
        for before, word in pairwise(words):
            if before == "-c":
                self._read_code(word, inline)
            elif before == "-m" and self._own.root_of(word):
                self._take(Import(f"{word}.__main__"), inline)

        paths = [self._folder / path_in(word) for word in words if path_in(word)]
        named = [path for path in paths if path.suffix == ".py" and _holds(path.is_file)]
        is_pytest = "pytest" in words
        if is_pytest:
            folders = [path for path in paths if _holds(path.is_dir)]
            for folder in folders or ([] if named else [self._folder]):
                named += _tests_in(folder)
        for path in named:
            self._own.add_surroundings(path)
            self._wait_for(_Source(path, is_run=True))
            if is_pytest:
                self._add_conftests(path)

    def _add_conftests(self, test: Path) -> None:
        for folder in test.parents:
            self._wait_for(_Source(folder / "conftest.py"))
            if self._folder not in folder.parents:
                break

    def _read_code(self, code: str, source: _Source) -> None:
        tree = syntax_trees.parse(code) if len(code) <= _LONGEST_PARSED else None
        tree = tree or outline_of(code)
        for added in folders_added_to_path(tree):
            self._own.add_root(source.path.parent / added)
            self._own.add_root(source.path.parent / added.lstrip("/"))  # it was appended to another path
            self._own.add_root(self._folder / added)
        for found in imports_in(tree, calls_its_functions=source.is_run):
            self._take(replace(found, is_optional=found.is_optional or source.is_optional), source)

    def _take(self, found: Import, source: _Source) -> None:
        if found.level:
            package = source.path.parents[min(found.level, len(source.path.parents)) - 1]
            paths = files_under(package, found.module or "__init__")
        elif is_standard(found.module) or self._is_stood_in_for(found.module):
            return
        elif (root := self._own.root_of(found.module)) is None:
            self._survey.imports.append(found)
            return
        else:
            self._survey.own.setdefault(found.module.partition(".")[0], root)
            own_paths = self._own.files_of(found.module, root)
            paths = [path for path in own_paths if not self._is_under_test(found.module, path)]
        for path in paths:
            self._wait_for(_Source(path, is_optional=found.is_optional))

    def _wait_for(self, source: _Source) -> None:
        # The optional ones go last, so that a file which is also needed for certain is read as such.
        if source.is_optional:
            self._waiting.append(source)
        else:
            self._waiting.appendleft(source)

    def _is_stood_in_for(self, module: str) -> bool:
        """Return whether the harness provides a module."""
        script = self._request.workload.script
        return bool(module.startswith(asv_files.MARKS) and script and asv_outline.benchmarks(script))

    def _is_under_test(self, module: str, path: Path) -> bool:
        """Return whether a module is a checkout of what is searched, which declares its own needs."""
        if self._request.name in (namesake_of(module), *known_providers(module)):
            return True
        repo = self._request.commits.repo
        if not repo:
            return False
        is_package = path.stem != module.partition(".")[0]
        return is_package and path.is_relative_to(Path(self._folder, repo).resolve())


def _tests_in(top: Path) -> list[Path]:
    tests = []
    for folder, names in islice(walk_sources(top), _MOST_FILES_FOLLOWED):
        tests += [folder / name for name in names if name.startswith("test_") or name.endswith("_test.py")]
    return tests


def _holds(check: Callable[[], bool]) -> bool:
    """Return the result of a check on a path. A command's word may be too long to be one."""
    try:
        return check()
    except OSError:
        return False


def _text_of(path: Path) -> str:
    try:
        if path.stat().st_size > _LARGEST_MODULE:
            return ""
        return files.decode(path.read_bytes())
    except OSError as error:
        logger.debug("Looking for no imports in %s: %s", path, error)
        return ""
