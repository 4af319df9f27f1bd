"""Builds a project's wheel from a copy of its folder, and keeps the wheel until the project is edited."""

import logging
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import tomlkit

from bisect_core.candidates.recipes import Python
from bisect_core.model.errors import Problem
from envs.git.commit_build import Unbuildable, build_system
from envs.git.git_command import git
from envs.install.installer import Installer, Refused
from envs.own_project.source_tree import SourceTree, read_settings, table_at
from envs.system import files
from envs.system.file_locks import locked
from envs.system.home import cache_folder
from envs.system.scratch import scratch_folder

logger = logging.getLogger(__name__)

# The copy has no history, so the tools that take a version from git's tags are told it.
_VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "POETRY_DYNAMIC_VERSIONING_BYPASS",
    "UV_DYNAMIC_VERSIONING_BYPASS",
    "PBR_VERSION",
)


def wheel_of(tree: SourceTree, python: Python, installer: Installer, against: Sequence[str] = ()) -> Path:
    """Return the wheel, or raise Unbuildable. `against` pins packages that it is to be compiled against."""
    project = files.name_for(tree.declared_name or tree.folder.name)
    home = cache_folder() / "own-wheels" / project
    settings = (python.path, against, sorted(installer.own_variables.items()))
    folder = home / tree.digest / files.name_for(settings)
    with locked(cache_folder() / "locks" / f"own-{project}", installer.stop):
        if not any(folder.glob("*.whl")):
            for outdated in set(home.glob("*")) - {folder.parent}:
                shutil.rmtree(outdated, ignore_errors=True)
            _build(tree, python, installer, against, folder)
        return next(folder.glob("*.whl"))


def _build(tree: SourceTree, python: Python, installer: Installer, against: Sequence[str], to: Path) -> None:
    logger.info("Building %s with Python %s", tree.folder, python.series)
    variables = dict.fromkeys(_VERSION_VARIABLES, _tagged_version(tree.folder))
    installer = replace(installer, own_variables={**variables, **installer.own_variables})
    with scratch_folder(in_cache=True) as scratch:
        copy = scratch / "source" / tree.folder.name
        _copy(tree, copy, against)
        out = scratch / "out"
        options = ["--wheel", "--no-sources", "--python", python.path, *installer.index_options]
        try:
            installer.run("build", *options, "--out-dir", out, copy)
        except Refused as refused:
            raise Unbuildable(refused.log.replace(str(copy), str(tree.folder))) from None
        shutil.rmtree(to, ignore_errors=True)
        to.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(out, to)


def _copy(tree: SourceTree, copy: Path, against: Sequence[str]) -> None:
    """Copy the sources. The settings are written as UTF-8, which is all that build tools read."""
    for path in tree.files:
        target = copy / path.relative_to(tree.folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(path, target)

    if setup_cfg := read_settings(tree.folder / "setup.cfg"):
        files.write_atomically(copy / "setup.cfg", setup_cfg.encode())
    document = tomlkit.parse(read_settings(tree.folder / tree.pyproject_name))
    # The hunt has chosen its interpreters, perhaps by the user's own --python.
    if "requires-python" in table_at(document, "project"):
        document["project"].pop("requires-python")
    if against:
        requires = [*build_system(tree.pyproject).requires, *against]
        document.setdefault("build-system", {})["requires"] = requires
    if document:
        files.write_atomically(copy / "pyproject.toml", tomlkit.dumps(document).encode())


def _tagged_version(folder: Path) -> str:
    try:
        tag = git(folder, "describe", "--tags", "--abbrev=0")
    except Problem as problem:
        logger.debug("%s has no tag: %s", folder, problem)
        tag = ""
    version = re.search(r"\d+(\.\d+)+", tag)
    return version[0] if version else "0.0.0"
