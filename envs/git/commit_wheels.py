"""Builds a commit into a wheel, and keeps it.

The build environment is brought to exactly what each commit asks for, as of its date, and otherwise kept,
with its bytecode and its paths. The tree is cleaned for a project in plain Python. One with compiled code
keeps it, so that only what changed is compiled again.
"""

import hashlib
import os
import re
import shutil
import tempfile
import tomllib
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Request
from bisect_core.model.secrets import redact, secrets_in
from bisect_core.telling import wording
from envs.git import repacking
from envs.git.repository import GitRefused, Repository, git
from envs.indexes.pip_config import index_urls
from envs.install.environment import Environment
from envs.install.installer import Installer, Refused, as_of
from envs.system.file_locks import locked, try_lock
from envs.system.processes import Job
from envs.system.stopping import Stop

_COMPILED = re.compile(r"\.(c|cc|cpp|cxx|cu|pyx|rs|f90|gitmodules)$")
_NOT_BUILT = ("tests/", "docs/", "examples/")
_PLAIN_TREES = 3  # plain Python gains nothing from a kept tree, so several commits are built at once
_TAKE_A_BUILD_FOLDER = ("scikit_build_core", "mesonpy")
_CCACHE_WRAPPERS = ("/usr/lib/ccache", "/usr/lib64/ccache", "/opt/homebrew/opt/ccache/libexec")


class Unbuildable(Refused):
    verb = "build"

    @property
    def reason(self) -> str:
        lines = [line.strip() for line in self.log.splitlines() if line.strip()]
        errors = [line for line in lines if re.search(r"\w*Error:|: (fatal )?error", line)]
        return wording.shorten((errors[:1] or lines[-1:] or ["it says nothing"])[0], 200)


@dataclass(frozen=True)
class Wheel:
    path: Path
    incremental: bool


class CommitWheels:
    def __init__(self, request: Request, repository: Repository) -> None:
        self._request, self._repository = request, repository

    def get(self, recipe: Recipe, python: Python, installer: Installer) -> Wheel:
        repository = self._repository
        repository.open(installer.stop)
        kind = hashlib.sha256(
            repr((python.path, self._request.commits.build, self._request.workload.variables)).encode()
        ).hexdigest()[:8]
        shelf = repository.folder / "wheels" / f"{recipe.commit}-{kind}"
        with ExitStack() as locks:
            locks.enter_context(locked(self._lock(shelf.name), installer.stop))
            for name in ("clean",) if recipe.clean else ("clean", "incremental"):
                for path in shelf.glob(f"{name}/*.whl"):
                    return Wheel(path, name == "incremental")
            is_compiled = self._is_compiled(recipe.commit)
            trees = (
                ["clean"]
                if recipe.clean
                else range(1 if is_compiled or self._request.commits.build else _PLAIN_TREES)
            )
            home = self._free_tree([f"{kind}-{tree}" for tree in trees], locks, installer.stop)
            if recipe.clean:
                shutil.rmtree(home, ignore_errors=True)
            shelf.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=shelf, ignore_cleanup_errors=True) as scratch:
                site = _Site(self._request, recipe, python, installer, home, Path(scratch, "out"))
                try:
                    repository.check_out(recipe.commit, site.tree, installer.stop)
                except GitRefused as refused:
                    raise Unbuildable(str(refused)) from None
                name = "incremental" if site.build(repository.subfolder, is_compiled) else "clean"
                site.out.rename(shelf / name)
            return Wheel(next(shelf.glob(f"{name}/*.whl")), name == "incremental")

    def _is_compiled(self, commit: str) -> bool:
        """A submodule may be."""
        paths = self._repository("ls-tree", "-r", "--name-only", commit).splitlines()
        return any(_COMPILED.search(path) and not path.startswith(_NOT_BUILT) for path in paths)

    def _free_tree(self, names: Sequence[str], locks: ExitStack, stop: Stop) -> Path:
        while True:
            for name in names:
                if lock := try_lock(self._lock(name)):
                    locks.callback(lock.release)
                    return self._repository.folder / "trees" / name
            stop.check(0.02)

    def _lock(self, name: str) -> Path:
        return self._repository.folder / "locks" / name


@dataclass
class _Site:
    """Where one commit is built."""

    request: Request
    recipe: Recipe
    python: Python
    installer: Installer
    home: Path
    out: Path

    @property
    def tree(self) -> Path:
        return self.home / "tree"

    @property
    def tools(self) -> Environment:
        return Environment(self.home / "tools")

    def build(self, subfolder: str, is_compiled: bool) -> bool:
        """Whether anything of an earlier build may have gone into it."""
        project, has_worked = self.tree / subfolder, self.home / "has-worked"
        was_used = (self.home / "tools").exists()
        if self.request.commits.build:
            self._by_command(project)
            return was_used
        if not is_compiled:
            git(self.tree, "clean", "-ffdx")
        if not self.recipe.clean:
            try:
                self._with_kept_tools(project)
                has_worked.touch()
                return was_used and is_compiled
            except Refused:
                # Its backend may ask for more than it declares, which only a throwaway environment provides.
                if is_compiled and has_worked.exists():
                    raise
        git(self.tree, "clean", "-ffdx")
        self._dated(
            ["build", "--wheel", "--out-dir", self.out, "--python", self.python.path, project],
            self.request.workload.variables,
        )
        return False

    def _with_kept_tools(self, project: Path) -> None:
        requires, backend = _build_system(project)
        is_whole = self.tools.folder / "is-whole"  # an install that was stopped leaves half a package
        if not is_whole.exists():
            self.tools.create_empty(self.python, self.installer)
        is_whole.unlink(missing_ok=True)
        self._install([*requires, *["wheel"] * backend.startswith("setuptools")], "--exact", "--upgrade")
        is_whole.touch()
        # setuptools would pack the modules that earlier commits left there.
        for stale in [
            *project.glob("build/lib*"),
            *project.glob("build/bdist*"),
            *project.glob("**/*.egg-info"),
        ]:
            shutil.rmtree(stale, ignore_errors=True)
        options = [f"-Cbuild-dir={self.home / 'build'}"] if backend.startswith(_TAKE_A_BUILD_FOLDER) else []
        command: list[str | Path] = [
            "build",
            "--wheel",
            "--out-dir",
            self.out,
            "--no-build-isolation",
            *options,
        ]
        self._dated([*command, "--python", self.tools.python, project], self._variables())

    def _by_command(self, project: Path) -> None:
        command, tools = self.request.commits.build or "", self.tools
        tools.create_empty(self.python, self.installer)
        if re.search(r"\bpip3?\b|setup\.py", command):
            try:
                self._install(["pip", "setuptools", "wheel"])
            except Refused:
                self._shell([str(tools.python), "-m", "ensurepip", "--default-pip"], project)
        declared = _build_system(project)[0] if (project / "pyproject.toml").exists() else []
        if needs := [*declared, *self.request.setup.requirements]:
            self._install(needs)
        for old in project.glob("dist/*.whl"):
            old.unlink()
        before = repacking.contents(tools.site)
        self._shell(command, project)
        self.out.mkdir()
        if repacking.contents(tools.site) != before:
            name = self.request.name or self.request.project
            repacking.pack(tools.site, before, name, self.tree, self.out)
        elif made := next(project.glob("dist/*.whl"), None):
            shutil.copy(made, self.out)
        else:
            raise Unbuildable("the command installed nothing, and left no wheel in dist/")

    def _install(self, requirements: Sequence[str], *options: str) -> None:
        if requirements:
            self._dated(["pip", "install", "--python", self.tools.python, *options, *requirements], {})

    def _dated(self, command: Sequence[str | Path], variables: dict[str, str]) -> None:
        """As of the commit's date, unless the index has nothing that old, or no dates."""
        installer, cutoff = replace(self.installer, own_variables=variables), self.recipe.cutoff
        for dating in ([as_of(cutoff)] if cutoff else []) + [[]]:
            try:
                installer.run(*command, *installer.index_options, *dating)
                return
            except Refused as refused:
                if not (dating and "No solution found" in refused.log):
                    raise Unbuildable(refused.log) from None

    def _shell(self, command: str | list[str], folder: Path) -> None:
        installer, indexes = self.installer, self.installer.indexes
        first, *others = index_urls(indexes) or [""]
        pip = {
            "PIP_INDEX_URL": first,
            "PIP_EXTRA_INDEX_URL": " ".join(others),
            "PIP_FIND_LINKS": " ".join(indexes.find_links),
            "PIP_NO_INDEX": "1" * indexes.no_index,
        }
        variables = (
            installer.variables() | {name: value for name, value in pip.items() if value} | self._variables()
        )
        ended = installer.processes.run(
            Job(command, str(folder), variables), installer.stop, installer.on_output
        )
        if ended.status:
            secrets = secrets_in(variables, [])
            raise Unbuildable(
                redact(f"{ended.stdout}\n{ended.stderr}".strip() or f"exit {ended.status}", secrets)
            )

    def _variables(self) -> dict[str, str]:
        path, speedups = [str(self.tools.programs), os.environ.get("PATH", os.defpath)], {}
        if self.recipe.clean:
            speedups["CCACHE_DISABLE"] = "1"
        elif shutil.which("ccache"):
            speedups |= {f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("C", "CXX", "CUDA")}
            speedups["CCACHE_DIR"] = str(self.home / "ccache")
            path[1:1] = [folder for folder in _CCACHE_WRAPPERS if Path(folder).is_dir()]
        if shutil.which("ninja") and not re.search(r"\bmake\b", self.request.commits.build or ""):
            speedups["CMAKE_GENERATOR"] = "Ninja"
        unset = {name: value for name, value in speedups.items() if name not in os.environ}
        return (
            unset
            | self.request.workload.variables
            | {"PATH": os.pathsep.join(path), "VIRTUAL_ENV": str(self.tools.prefix)}
        )


def _build_system(project: Path) -> tuple[list[str], str]:
    """Its requirements and its backend."""
    table = {}
    with suppress(OSError, ValueError):
        table = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8-sig")).get(
            "build-system", {}
        )
    return table.get("requires", ["setuptools>=40.8.0"]), table.get("build-backend", "setuptools")
