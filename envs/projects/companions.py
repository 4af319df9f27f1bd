"""Keeps the packages that come out together with the one under test in step with it."""

import re
from collections.abc import Iterable

from packaging.utils import canonicalize_name
from packaging.version import Version

from bisect_core.model.environments import Package
from envs import projects


def constraints_for(tested: Package) -> list[str]:
    """Return the constraints that the project's file puts on its companions."""
    version = Version(tested.version)
    lines = projects.known(tested.name).companions
    # A line without the version is there to admit the companion's nightlies.
    wanted = [line for line in lines if "{version}" in line or version.is_devrelease]
    return [line.replace("{version}", version.public) for line in wanted]


def of_another_night(tested: Package, others: Iterable[Package]) -> list[str]:
    """Return a pin for each package that shares a nightly's versions, but was resolved to another night.

    JAX accepts any earlier jaxlib, so a change in that would be put down to the wrong night.
    """
    nightly = Version(tested.version)
    if not _is_dated(nightly):
        return []
    lines = {_name_in(line): line for line in projects.known(tested.name).companions}
    pins = []
    for package in others:
        version = Version(package.version)
        if package.name in lines:
            shares_versions = "{version}" in lines[package.name]  # or else its own metadata decides
        else:
            shares_versions = _is_dated(version) and version.release == nightly.release
        if shares_versions and version.public != nightly.public:
            pins.append(f"{package.name}=={nightly.public}")
    return pins


def _is_dated(version: Version) -> bool:
    """Return whether it is such as 0.8.1.dev20261004. A plain counter need not be shared."""
    return len(str(version.dev)) >= len("YYYYMMDD")


def _name_in(line: str) -> str:
    return canonicalize_name(re.split(r"[^\w.-]", line.strip(), maxsplit=1)[0])
