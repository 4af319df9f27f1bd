"""Spares an environment's first run from compiling what another has compiled from the very same source.

Compiling is most of a first `import pandas`, and neighbouring releases share most of their files. Each
environment still gets copies of its own, and Python corrects the paths in them as it loads them.
"""

import os
import struct
from contextlib import suppress
from pathlib import Path

from bisect_core.model.environments import Build
from envs.install.environment import Environment
from envs.system import files

# Since Python 3.7, a .pyc file starts with a magic number, and then a stamp that ties it to its source.
_OLDEST_MINOR_WITH_STAMP = 7
_STAMP_START = 4
_STAMP_END = 16
_MOST_DONORS = 2


class Donors:
    """The environments of a hunt that have run, and so have bytecode to lend."""

    def __init__(self) -> None:
        self._builds: dict[Environment, Build] = {}

    def add(self, environment: Environment, build: Build) -> None:
        self._builds[environment] = build

    def lend_to(self, environment: Environment, build: Build) -> None:
        """Give an environment, before its first run, the bytecode of the donors that are most like it."""
        has_run = environment.folder / "has-run"
        if has_run.exists():
            return
        builds = self._builds.copy()  # other slots add to it meanwhile
        donors = [donor for donor, other in builds.items() if other.python == build.python]
        donors.sort(key=lambda donor: _likeness(builds[donor], build), reverse=True)
        minor = int(build.python_series.removeprefix("3."))
        for donor in donors[:_MOST_DONORS]:
            with suppress(StopIteration):  # the donor has no site-packages while it is being made again
                borrow(environment.site, donor.site, minor)
        has_run.touch()


def _likeness(one: Build, other: Build) -> tuple[bool, int]:
    is_same_series = one.recipe.version.split(".")[:2] == other.recipe.version.split(".")[:2]
    shared_packages = set(one.packages) & set(other.packages)
    return is_same_series, len(shared_packages)


def borrow(site: Path, donor: Path, minor: int) -> None:
    """Copy the donor's bytecode where the sources match. Both are site-packages of Python 3.`minor`."""
    if minor < _OLDEST_MINOR_WITH_STAMP:
        return
    suffix = f".cpython-3{minor}.pyc"
    for folder, _, names in os.walk(donor):
        if not folder.endswith("__pycache__"):
            continue
        theirs = Path(folder)
        ours = site / theirs.relative_to(donor)
        for name in names:
            if name.endswith(suffix) and not (ours / name).exists():
                with suppress(OSError):  # many of the donor's modules are not in this environment
                    _copy(theirs / name, ours / name, name.removesuffix(suffix) + ".py")


def _copy(theirs: Path, ours: Path, source_name: str) -> None:
    their_source = theirs.parent.with_name(source_name)
    our_source = ours.parent.with_name(source_name)
    if our_source.read_bytes() != their_source.read_bytes():
        return
    compiled = theirs.read_bytes()
    is_current = compiled[_STAMP_START:_STAMP_END] == _stamp(their_source)
    if is_current:
        files.write_atomically(ours, compiled[:_STAMP_START] + _stamp(our_source) + compiled[_STAMP_END:])


def _stamp(source: Path) -> bytes:
    """Return the flags, the source's time and the source's size, as Python writes them."""
    status = source.stat()
    return struct.pack("<3I", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
