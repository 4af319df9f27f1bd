"""Builds one commit into a wheel.

The build environment is brought to exactly what each commit asks for, as of its date, and otherwise kept,
with its bytecode and its paths. The tree is cleaned for a project in plain Python. One with compiled code
keeps it, so that only what changed is compiled again.
"""

import logging
import os
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.request import Indexes, Request
from bisect_core.model.secrets import redact, secrets_in
from bisect_core.telling import wording
from bisect_core.telling.notes import install_notes
from envs.git import repacking
from envs.git.git_command import git
from envs.indexes.pip_config import index_urls
from envs.install import uv_messages
from envs.install.environment import Environment
from envs.install.installer import Installer, Refused, as_of
from envs.system.processes import Job

logger = logging.getLogger(__name__)

_BACKENDS_WITH_A_BUILD_FOLDER = ("scikit_build_core", "mesonpy")
_CCACHE_WRAPPERS = ("/usr/lib/ccache", "/usr/lib64/ccache", "/opt/homebrew/opt/ccache/libexec")
_BUILD_ERROR_LINE = re.compile(r"\w*Error:|: (fatal )?error")
# setuptools would pack the modules that earlier commits left in these.
_STALE_OUTPUT = ("build/lib*", "build/bdist*", "**/*.egg-info")


class Unbuildable(Refused):
    """A commit cannot be built."""

    @property
    def reason(self) -> str:
        """The first line of the log that is an error, or else its last line."""
        lines = [line for line in self.log.splitlines() if line.strip()]
        if not lines:
            return install_notes.build_says_nothing()
        telling_line = next(filter(_BUILD_ERROR_LINE.search, lines), lines[-1])
        return wording.shorten(telling_line, 200)

    @property
    def build_error(self) -> str:
        return install_notes.does_not_build(self.reason)


@dataclass(frozen=True)
class BuildSystem:
    """The table of that name in pyproject.toml."""

    requires: list[str]
    backend: str


@dataclass(frozen=True)
class CommitBuild:
    """One build. `home` holds the tree and the tools, which outlast it, and the wheel goes into `out`."""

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
    def _tools(self) -> Environment:
        return Environment(self.home / "tools")

    def run(self, subfolder: str, is_compiled: bool) -> bool:
        """Build what is checked out, and return whether anything of an earlier build may be in the wheel."""
        project = self.tree / subfolder
        was_used = self._tools.folder.exists()
        if self.request.commits.build:
            self._by_command(self.request.commits.build, project)
            return was_used
        if not self.recipe.clean and self._try_with_kept_tools(project, is_compiled):
            return was_used and is_compiled

        self._clean_tree()
        self._uv(
            ["build", "--wheel", "--out-dir", self.out, "--python", self.python.path, project],
            self.request.workload.variables,
        )
        return False

    def _try_with_kept_tools(self, project: Path, is_compiled: bool) -> bool:
        """Return False if the build deserves a second try in a throwaway environment."""
        has_worked = self.home / "has-worked"
        if not is_compiled:
            self._clean_tree()
        try:
            self._with_kept_tools(project)
        except Refused as refused:
            # A backend may ask for more than it declares, which only a throwaway environment provides.
            # That is not worth a full compile where the kept tools have done for another commit.
            if is_compiled and has_worked.exists():
                raise
            logger.info("Trying again in a throwaway environment: %s", refused.reason)
            return False
        has_worked.touch()
        return True

    def _with_kept_tools(self, project: Path) -> None:
        system = _build_system(project)
        self._update_tools(system)
        for pattern in _STALE_OUTPUT:
            for stale in list(project.glob(pattern)):
                shutil.rmtree(stale, ignore_errors=True)

        command: list[str | Path] = ["build", "--wheel", "--out-dir", self.out, "--no-build-isolation"]
        if system.backend.startswith(_BACKENDS_WITH_A_BUILD_FOLDER):
            command.append(f"-Cbuild-dir={self.home / 'build'}")
        self._uv([*command, "--python", self._tools.python, project], self._variables())

    def _update_tools(self, system: BuildSystem) -> None:
        requirements = list(system.requires)
        if system.backend.startswith("setuptools"):
            requirements.append("wheel")  # old versions need it, and ask for it only during the build

        is_whole = self._tools.folder / "is-whole"  # an install that was stopped leaves half a package
        if not is_whole.exists():
            self._tools.create_empty(self.python, self.installer)
        is_whole.unlink(missing_ok=True)
        self._install(requirements, "--exact", "--upgrade")
        is_whole.touch()

    def _by_command(self, command: str, project: Path) -> None:
        """Run the user's command, and take what it installs, or else the wheel that it leaves in dist/."""
        self._make_tools_for(command, project)
        for old in project.glob("dist/*.whl"):
            old.unlink()
        site = self._tools.site
        before = repacking.contents(site)
        self._shell(command, project)

        self.out.mkdir()
        if repacking.contents(site) != before:
            repacking.pack(site, before, self.recipe.package or self.request.project, self.tree, self.out)
            return
        wheel = next(project.glob("dist/*.whl"), None)
        if wheel is None:
            raise Unbuildable(install_notes.build_made_nothing())
        shutil.copy(wheel, self.out)

    def _make_tools_for(self, command: str, project: Path) -> None:
        self._tools.create_empty(self.python, self.installer)
        if re.search(r"\bpip3?\b|setup\.py", command):
            try:
                self._install(["pip", "setuptools", "wheel"])
            except Refused as refused:
                logger.info("Taking the interpreter's own pip: %s", refused.reason)
                self._shell([str(self._tools.python), "-m", "ensurepip", "--default-pip"], project)

        declared = []
        if (project / "pyproject.toml").exists():
            declared = _build_system(project).requires
        self._install([*declared, *self.request.setup.requirements])

    def _clean_tree(self) -> None:
        git(self.tree, "clean", "-ffdx")

    def _install(self, requirements: Sequence[str], *options: str) -> None:
        if requirements:
            self._uv(["pip", "install", "--python", self._tools.python, *options, *requirements], {})

    def _uv(self, arguments: Sequence[str | Path], variables: Mapping[str, str]) -> None:
        """Run uv as of the commit's date, unless the index has nothing that old, or no dates."""
        installer = replace(self.installer, own_variables=variables)
        command = [*arguments, *installer.index_options]
        if self.recipe.cutoff:
            try:
                installer.run(*command, *as_of(self.recipe.cutoff))
                return
            except Refused as refused:
                if not uv_messages.found_no_solution(refused.log):
                    raise Unbuildable(refused.log) from None
                logger.info("Taking today's build tools: %s", refused.reason)
        try:
            installer.run(*command)
        except Refused as refused:
            raise Unbuildable(refused.log) from None

    def _shell(self, command: str | list[str], folder: Path) -> None:
        installer = self.installer
        variables = installer.variables() | _pip_variables(installer.indexes) | self._variables()
        job = Job(command, str(folder), variables)
        ended = installer.processes.run(job, installer.stop, installer.on_output)
        if ended.status != 0:
            log = f"{ended.stdout}\n{ended.stderr}".strip() or install_notes.build_exited(ended.status)
            raise Unbuildable(redact(log, secrets_in(variables, [])))

    def _variables(self) -> dict[str, str]:
        """Return the variables of a build with the kept tools. The user's own settings win over ours."""
        path = [str(self._tools.programs)]
        if self._uses_ccache():
            path += [folder for folder in _CCACHE_WRAPPERS if Path(folder).is_dir()]
        path.append(os.environ.get("PATH", os.defpath))

        variables = {name: value for name, value in self._speedups().items() if name not in os.environ}
        variables.update(self.request.workload.variables)
        variables["PATH"] = os.pathsep.join(path)
        variables["VIRTUAL_ENV"] = str(self._tools.prefix)
        return variables

    def _speedups(self) -> dict[str, str]:
        variables = {}
        if self.recipe.clean:
            variables["CCACHE_DISABLE"] = "1"
        if self._uses_ccache():
            variables["CCACHE_DIR"] = str(self.home / "ccache")
            for language in ("C", "CXX", "CUDA"):
                variables[f"CMAKE_{language}_COMPILER_LAUNCHER"] = "ccache"
        expects_makefiles = re.search(r"\bmake\b", self.request.commits.build or "")
        if shutil.which("ninja") and not expects_makefiles:
            variables["CMAKE_GENERATOR"] = "Ninja"
        return variables

    def _uses_ccache(self) -> bool:
        return not self.recipe.clean and shutil.which("ccache") is not None


def _pip_variables(indexes: Indexes) -> dict[str, str]:
    """Return the variables that point a pip in the user's command at the hunt's indexes."""
    urls = index_urls(indexes)
    variables = {}
    if urls:
        variables["PIP_INDEX_URL"] = urls[0]
    if len(urls) > 1:
        variables["PIP_EXTRA_INDEX_URL"] = " ".join(urls[1:])
    if indexes.find_links:
        variables["PIP_FIND_LINKS"] = " ".join(indexes.find_links)
    if indexes.no_index:
        variables["PIP_NO_INDEX"] = "1"
    return variables


def _build_system(project: Path) -> BuildSystem:
    try:
        pyproject = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        logger.debug("Assuming setuptools: %s", error)
        pyproject = {}
    return build_system(pyproject)


def build_system(pyproject: Mapping[str, Any]) -> BuildSystem:
    table = pyproject.get("build-system", {})
    return BuildSystem(
        requires=table.get("requires", ["setuptools>=40.8.0"]),
        backend=table.get("build-backend", "setuptools"),
    )
