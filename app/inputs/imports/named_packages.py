"""The distributions that the user has asked for, and what uv can find out about them."""

import logging
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager

from packaging.utils import InvalidWheelFilename

from bisect_core.model.environments import Candidate
from bisect_core.model.request import Indexes, Request
from envs.indexes import pip_config
from envs.install import pythons
from envs.install.installer import Installer, Refused
from envs.install.pip_compile import Compiler, name_in
from envs.install.resolver import name_of_wheel
from envs.install.site_packages import installed_in
from envs.system.processes import Processes
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)


def named_in(request: Request, candidates: Sequence[Candidate] = ()) -> dict[str, str]:
    """Return a requirement for each distribution that the request names or an end holds, by its name.

    A folder or a repository whose name is not known is under the empty name.
    """
    named = {}
    if request.name:
        named[request.name] = request.name
    for line in request.setup.requirements:
        named[name_in(line) or wheel_name(line)] = line
    for candidate in candidates:
        recipe = candidate.recipe
        named |= {name: name for name in recipe.undeclared}
        named |= {package.name: package.requirement for package in recipe.held}
        if recipe.wheel:
            named[wheel_name(recipe.wheel)] = recipe.wheel
    return named


def wheel_name(location: str) -> str:
    """Return the name of the distribution in a wheel, or an empty string for any other path or URL."""
    try:
        return name_of_wheel(location.partition("[")[0].replace("\\", "/"))
    except InvalidWheelFilename:
        return ""


def modules_in(requirements: Mapping[str, str], indexes: Indexes, stop: Stop) -> dict[str, list[str]]:
    """Return the modules of each distribution, or nothing if any has no wheel. Nothing of them is run."""
    if not requirements:
        return {}
    with _installer(indexes, stop) as installer, scratch_folder(in_cache=True) as folder:
        # The lines go by file, since other users can read a command line.
        listed = folder / "requirements.txt"
        listed.write_text("\n".join(requirements.values()), encoding="utf-8")
        options = ["--no-deps", "--only-binary", ":all:", "--python", sys.executable, "-r", str(listed)]
        try:
            installer.run("pip", "install", "--target", folder / "site", *options, *installer.index_options)
        except Refused as refused:
            logger.info("Cannot tell the modules of %s: %s", ", ".join(requirements), refused.reason)
            return {}
        return {one.name: one.modules() for one in installed_in(folder / "site")}


def dependencies_of(requirements: Sequence[str], indexes: Indexes, stop: Stop) -> set[str]:
    """Return what these requirements would bring along today, as far as their wheels tell."""
    if not requirements:
        return set()
    with _installer(indexes, stop) as installer:
        try:
            return Compiler(installer, pythons.installed()[0], wheels_only=True).lock(requirements).names
        except Refused as refused:
            logger.info("Cannot tell what the named packages depend on: %s", refused.reason)
            return set()


@contextmanager
def _installer(indexes: Indexes, stop: Stop) -> Iterator[Installer]:
    with closing(Processes()) as processes:
        yield Installer(indexes, pip_config.load(), processes, stop=stop)
