"""Puts the user's projects beside an environment, which stays the same as for any other hunt.

A run imports their modules from the user's own folder, so no edit is missed and paths from `__file__` hold.
What only a build makes comes from the project's wheel: metadata, commands, compiled and generated modules.
The wheel is installed into a folder of its own, the overlay. `_firstbad/own_modules.py` joins the two.
"""

import json
import logging
import os
import re
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Package
from bisect_core.model.request import Request
from bisect_core.telling import own_project_words
from envs.git.commit_build import Unbuildable, build_system
from envs.install.environment import Environment
from envs.install.installer import Installer
from envs.install.site_packages import installed_in
from envs.own_project.project_wheels import wheel_of
from envs.own_project.source_tree import SourceTree
from envs.system import files

logger = logging.getLogger(__name__)

_BUILD_TOOLS = {"setuptools", "wheel", "packaging", "pip", "tomli", "typing-extensions"}
_EXTENSION_MODULE = re.compile(r"\.(cpython-[\w-]+\.so|abi3\.so|([\w-]+\.)?pyd)$")
_NEVER_LOADED = (".pyi", ".pyc", ".typed", ".c", ".cpp", ".h", ".pxd")
_IMPORT_IN_SETUP = re.compile(r"^\s*(?:import|from) +(\w+)", re.MULTILINE)


@dataclass
class Overlays:
    """What one environment needs in order to import the user's projects."""

    roots: list[Path] = field(default_factory=list)  # in the user's folders
    installed: list[Path] = field(default_factory=list)
    built_modules: dict[str, str] = field(default_factory=dict)  # each with the folder that holds it
    notes: list[str] = field(default_factory=list)

    def added_to(self, variables: Mapping[str, str], inside: Callable[[str], str] = str) -> dict[str, str]:
        """Return the variables of a process that is to have the projects. `inside` leads into its view."""
        if not self.roots:
            return dict(variables)
        paths = [*(inside(str(root)) for root in self.roots), *map(str, self.installed)]
        programs = [str(folder / "bin") for folder in self.installed]
        return {
            **variables,
            "FIRSTBAD_OWN_MODULES": json.dumps({"paths": paths, "built": self.built_modules}),
            "PATH": os.pathsep.join([*programs, variables["PATH"]]),
        }


class OwnProjects:
    """The projects of one request, as they are when its hunt starts or resumes."""

    def __init__(self, request: Request, pythons: Mapping[str, Python]) -> None:
        self._variables = request.workload.variables
        self._pythons = pythons
        self._trees = {name: SourceTree(Path(folder)) for name, folder in request.workload.projects.items()}
        self._unbuildable: dict[str, str] = {}  # why, by the project's name

    def beside(
        self, environment: Environment, python: Python, packages: Sequence[Package], installer: Installer
    ) -> Overlays:
        """Install what is missing beside an environment that the caller has to itself.

        Raise Unbuildable if a project cannot run without a build, and has none.
        """
        overlays = Overlays()
        installer = replace(installer, own_variables=self._variables)
        for name, tree in self._trees.items():
            if any(package.name == name for package in packages):
                continue  # it is what is being tested, as a release or a commit
            if not tree.folder.is_dir():
                raise own_project_words.no_folder(str(tree.folder))
            overlays.roots += tree.roots
            if not tree.is_package:
                continue
            if name not in self._unbuildable:
                try:
                    folder = self._overlay(name, environment, python, packages, installer)
                    overlays.installed.append(folder)
                    overlays.built_modules |= _built_modules(tree, folder)
                except Unbuildable as unbuildable:
                    if tree.is_compiled:
                        raise _ProjectUnbuildable(unbuildable.log) from None
                    self._unbuildable[name] = unbuildable.reason
            if name in self._unbuildable:
                overlays.notes.append(own_project_words.ran_unbuilt(name, self._unbuildable[name]))
        return overlays

    def _overlay(
        self,
        name: str,
        environment: Environment,
        python: Python,
        packages: Sequence[Package],
        installer: Installer,
    ) -> Path:
        tree = self._trees[name]
        folder = environment.folder / "own" / files.name_for(name, length=8) / "site-packages"
        stamp = folder.with_name("made-from")
        made_from = files.name_for((tree.digest, sorted(self._variables.items())))
        if stamp.exists() and stamp.read_text() == made_from:
            return folder

        shutil.rmtree(folder.parent, ignore_errors=True)
        wheel = self._wheel(tree, python, packages, installer)
        options = ["--no-deps", "--no-index", "--no-cache", "--python", str(environment.python)]
        installer.run("pip", "install", *options, "--target", folder, wheel)
        stamp.write_text(made_from)
        return folder

    def _wheel(
        self, tree: SourceTree, python: Python, packages: Sequence[Package], installer: Installer
    ) -> Path:
        if not tree.is_compiled:
            # One build serves every environment.
            wheel = wheel_of(tree, next(iter(self._pythons.values())), installer)
            if wheel.name.endswith("-none-any.whl"):
                return wheel
        return wheel_of(tree, python, installer, _compiled_against(tree, packages))


class _ProjectUnbuildable(Unbuildable):
    @property
    def build_error(self) -> str:
        return own_project_words.does_not_compile(self.reason)


def _compiled_against(tree: SourceTree, packages: Iterable[Package]) -> list[str]:
    """Pin the environment's packages that the build uses too, since binaries may fit no other version."""
    declared = [Requirement(line) for line in build_system(tree.pyproject).requires]
    used = {canonicalize_name(name) for name in _IMPORT_IN_SETUP.findall(tree.setup_py)}
    used |= {canonicalize_name(requirement.name) for requirement in declared}

    pins = []
    for package in packages:
        if package.name not in used - _BUILD_TOOLS:
            continue
        # A project that builds against numpy>=2 alone does so in order to run with numpy 1 as well.
        limits = [one.specifier for one in declared if canonicalize_name(one.name) == package.name]
        if not package.version or all(limit.contains(package.version, prereleases=True) for limit in limits):
            pins.append(package.requirement)
    return pins


def _built_modules(tree: SourceTree, overlay: Path) -> dict[str, str]:
    """Return the modules that must come from the overlay, although their package is among the sources."""
    built = {}
    for distribution in installed_in(overlay):
        for recorded in distribution.files:
            path = Path(recorded.path)
            top = path.parts[0].partition(".")[0]
            if top not in tree.modules or path.parts[0].endswith((".dist-info", ".libs", ".data")):
                continue
            is_extension = _EXTENSION_MODULE.search(path.name) is not None
            is_source = (tree.modules[top].parent / path).exists() and path.suffix != ".so"
            if path.suffix in _NEVER_LOADED or (is_source and not is_extension):
                continue
            if is_extension or (path.suffix == ".py" and path.stem != "__init__"):
                module = ".".join([*path.parts[:-1], path.name.partition(".")[0]])
                built[module] = str(overlay / path.parent)
            else:
                # The package finds this file from its own `__file__`, so all of it runs as it was built.
                built[top] = str(overlay)
    return built
