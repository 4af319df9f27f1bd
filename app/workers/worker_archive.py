"""Packs our code and the packages that it imports for another machine, so that it needs no pip there."""

import io
import logging
import platform
import sys
import zipfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

from app.workers import messages
from bisect_core.model.request import Indexes
from bisect_core.telling.problems import machine_problems
from envs.indexes import pip_config
from envs.install.installer import UV, Installer, Refused
from envs.run.profiling.py_spy import find_py_spy
from envs.system.processes import Processes
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_WORKER_PACKAGES = """
    distlib filelock GitPython msgspec numpy nvidia-ml-py packaging pillow platformdirs psutil
    python-discovery requests tomlkit truststore urllib3 uv virtualenv
""".split()
_UV_PLATFORMS = {"Linux": "unknown-linux-gnu", "Darwin": "apple-darwin"}


@dataclass(frozen=True)
class Host:
    """What `bootstrap` says of the other machine."""

    system: str
    machine: str
    minor: int  # of the Python for the worker, and 0 if there is none
    is_installed: bool  # it has this very worker already

    @property
    def is_like_this_one(self) -> bool:
        here = (platform.system(), platform.machine(), sys.version_info.minor)
        return (self.system, self.machine, self.minor) == here


def pack(host: Host, stop: Stop) -> bytes:
    """Return the worker as a zip file."""
    files = {path.relative_to(messages.SOURCE_ROOT).as_posix(): path for path in messages.sources()}
    packages = needed_packages()
    if host.is_like_this_one:
        return _zipped(files | _installed_files(packages))
    with scratch_folder(in_cache=True) as folder:
        _download(packages, host, folder, stop)
        downloaded = {
            path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()
        }
        return _zipped(files | downloaded)


def needed_packages() -> list[Distribution]:
    """Return the installed packages that the worker imports, with all that those depend on."""
    found: dict[str, Distribution] = {}
    waiting = list(_WORKER_PACKAGES)
    while waiting:
        package = distribution(waiting.pop())
        if package.name in found:
            continue
        found[package.name] = package
        for requirement in map(Requirement, package.requires or ()):
            if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
                waiting.append(requirement.name)
    return list(found.values())


def _installed_files(packages: Sequence[Distribution]) -> dict[str, Path]:
    """Return this machine's own files of the packages, by their names in the archive."""
    files = {"bin/uv": Path(UV)}
    if py_spy := find_py_spy():
        files["bin/py-spy"] = Path(py_spy)
    for package in packages:
        for file in package.files or ():
            is_in_site_packages = file.parts[0] != ".."
            if is_in_site_packages and file.suffix != ".pyc":
                files[file.as_posix()] = Path(file.locate())
    return files


def _download(packages: Sequence[Distribution], host: Host, folder: Path, stop: Stop) -> None:
    """Install the same versions of the packages into a folder, from wheels for the host's platform."""
    machine = host.machine.replace("arm64", "aarch64")
    logger.info("Downloading the worker's packages for %s %s, Python 3.%d", host.system, machine, host.minor)
    options = [
        f"--python-platform={machine}-{_UV_PLATFORMS.get(host.system)}",
        f"--python-version=3.{host.minor}",
        f"--python={sys.executable}",
        f"--target={folder}",
        "--only-binary=:all:",
    ]
    pins = [f"{package.name}=={package.version}" for package in packages]

    config = pip_config.load()
    with closing(Processes()) as processes:
        installer = Installer(config.complete(Indexes()), config, processes, stop)
        try:
            installer.run("pip", "install", *options, *installer.index_options, *pins)
        except Refused as refused:
            raise machine_problems.no_worker_for_platform(host.system, machine, refused.reason) from None
        try:
            installer.run("pip", "install", *options, *installer.index_options, "py-spy")
        except Refused as refused:
            logger.info("The worker goes without py-spy: %s", refused.reason)


def _zipped(files: dict[str, Path]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, path in files.items():
            archive.writestr(name, path.read_bytes())
    return data.getvalue()
