"""Reads what wheels require, which no page of an index says."""

import logging
import re
import sys
import zipfile
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from importlib.metadata import distributions
from pathlib import Path

from packaging.metadata import parse_email
from packaging.utils import canonicalize_name
from packaging.version import Version

from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Package
from bisect_core.model.request import Indexes
from envs.indexes import pip_config
from envs.indexes.index_pages import files_in_folder
from envs.install.installer import Installer, Refused
from envs.system.processes import Processes
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_WHEEL_METADATA = re.compile(r"[^/]+\.dist-info/METADATA")


class WheelNeeds:
    """Looks into each wheel once, and runs none."""

    def __init__(self, indexes: Indexes, stop: Stop) -> None:
        self._indexes = indexes
        self._stop = stop
        self._needs: dict[Package, list[str]] = {}

    def read(self, packages: Sequence[Package], python: Python) -> dict[str, list[str]]:
        """Return the requirements by package, leaving out any package that could not be had."""
        for package in packages:
            wheel = self._in_folders.get((package.name, Version(package.version)))
            if wheel and package not in self._needs:
                self._needs[package] = _needs_in(wheel)
        if new := [package for package in packages if package not in self._needs]:
            self._unpack(new, python)
        return {package.name: self._needs[package] for package in packages if package in self._needs}

    @cached_property
    def _in_folders(self) -> dict[tuple[str, Version], Path]:
        wheels = {}
        for folder in map(pip_config.local_path, self._indexes.find_links):
            if folder and folder.is_dir():
                for listed in files_in_folder(folder):
                    if listed.file.tags:
                        wheels[listed.project, listed.version] = folder / listed.file.name
        return wheels

    def _unpack(self, packages: Sequence[Package], python: Python) -> None:
        by_name = {package.name: package for package in packages}
        with scratch_folder() as folder, closing(Processes()) as processes:
            pins = folder / "pins.txt"
            pins.write_text("\n".join(f"{one.name}==={one.version}" for one in packages), encoding="utf-8")
            installer = Installer(self._indexes, pip_config.load(), processes, self._stop)
            options = ["--no-deps", "--only-binary", ":all:", *installer.index_options]
            place = [
                "--python",
                sys.executable,
                "--python-version",
                python.version,
                "--target",
                str(folder / "site"),
            ]
            try:
                installer.run("pip", "install", *options, *place, "--requirements", pins)
            except Refused as refused:
                logger.info("The wheels' requirements stay unknown: %s", refused.reason)
                return
            for installed in distributions(path=[str(folder / "site")]):
                metadata = installed.metadata
                if package := by_name.get(canonicalize_name(metadata["Name"] or "")):
                    self._needs[package] = metadata.get_all("Requires-Dist") or []


def _needs_in(path: Path) -> list[str]:
    try:
        with zipfile.ZipFile(path) as wheel:
            (name,) = filter(_WHEEL_METADATA.fullmatch, wheel.namelist())
            metadata, _ = parse_email(wheel.read(name))
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        logger.debug("No requirements from %s: %s", path, error)
        return []
    return metadata.get("requires_dist", [])
