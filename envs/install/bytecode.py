"""Spares an environment's first run from compiling the modules that the runs of others have imported.

Compiling is most of a first `import pandas`, and neighbouring releases share most of their files. Their
bytecode is copied, and Python corrects the paths in it as it loads it. The rest is compiled in the
background. That begins while the hunt's very first run is still importing, when the other cores are idle.
"""

import os
import struct
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from bisect_core.model.environments import Build
from envs.install.environment import Environment
from envs.system import files
from envs.system.processes import INSIDE, Job, Processes
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop, in_background

Compile = Callable[[Environment, list[Path], Stop], None]

# Since Python 3.7, a .pyc file starts with a magic number, and then a stamp that ties it to its source.
_OLDEST_MINOR_WITH_STAMP = 7
_STAMP_START = 4
_STAMP_END = 16
_MOST_DONORS = 2
_FEWEST_WORTH_A_PROCESS = 20
_LOOKS_AT_A_RUNNING_DONOR = 20  # imports come first, so a long run need not be followed to its end
_PAUSE_BETWEEN_LOOKS = 0.3  # seconds


@dataclass
class _Newcomer:
    """An environment that has not run yet."""

    build: Build
    stop: Stop = field(default_factory=Stop)
    borrowing: threading.Lock = field(default_factory=threading.Lock)
    donors: set[Environment] = field(default_factory=set)  # that have nothing more to lend it
    sources: list[Path] = field(default_factory=list)  # that they have compiled in another form
    is_large: bool = False  # enough to be worth a process that compiles
    preparing: Future[None] | None = None


class Donors:
    """The environments of a hunt that have run, and so have bytecode to lend. Safe in several threads."""

    def __init__(self, compile_ahead: Compile | None) -> None:
        """Without `compile_ahead`, nothing is done in the background."""
        self._compile_ahead = compile_ahead
        self._lock = threading.Lock()
        self._builds: dict[Environment, Build] = {}
        self._pioneer: Environment | None = None  # the first donor, while its first run lasts
        self._newcomers: dict[Environment, _Newcomer] = {}

    def expect(self, environment: Environment, build: Build) -> None:
        """Prepare an environment for its first run in the background, as soon as it has a donor."""
        with self._lock:
            if not _has_run(environment).exists():
                self._newcomers.setdefault(environment, _Newcomer(build))
                self._start_preparing()

    def lend_to(self, environment: Environment, build: Build) -> None:
        """Return once an environment has all that it can borrow. Compiling may go on beside its run."""
        self.expect(environment, build)
        if newcomer := self._newcomers.get(environment):
            self._borrow(environment, newcomer)
            _has_run(environment).touch()
        with self._lock:
            if newcomer and not self._builds:
                self._pioneer = environment
                self._builds[environment] = build
                self._start_preparing()

    def add(self, environment: Environment, build: Build) -> None:
        """Take note that an environment has run."""
        self.leave_alone(environment)
        with self._lock:
            self._pioneer = None
            self._builds[environment] = build
            self._start_preparing()

    def leave_alone(self, environment: Environment) -> None:
        """Return once nothing is written to an environment in the background."""
        with self._lock:
            newcomer = self._newcomers.pop(environment, None)
        if newcomer and newcomer.preparing:
            newcomer.stop.set()
            wait([newcomer.preparing])

    def close(self) -> None:
        for environment in list(self._newcomers):
            self.leave_alone(environment)

    def _start_preparing(self) -> None:
        if self._compile_ahead is None:
            return
        for environment, newcomer in self._newcomers.items():
            is_idle = newcomer.preparing is None or newcomer.preparing.done()
            if is_idle and self._untapped_donors(environment, newcomer):
                newcomer.preparing = in_background(partial(self._prepare, environment, newcomer))

    def _prepare(self, environment: Environment, newcomer: _Newcomer) -> None:
        """A failure here costs only time, since the run compiles what is missing."""
        for _ in range(_LOOKS_AT_A_RUNNING_DONOR):
            self._borrow(environment, newcomer)
            with newcomer.borrowing:
                sources = newcomer.sources
                newcomer.sources = []
            newcomer.is_large |= len(sources) >= _FEWEST_WORTH_A_PROCESS
            if self._compile_ahead and sources and newcomer.is_large:
                # A run that begins meanwhile works from the other end.
                self._compile_ahead(environment, sources[::-1], newcomer.stop)
            if not self._untapped_donors(environment, newcomer):
                return
            newcomer.stop.check(after=_PAUSE_BETWEEN_LOOKS if self._pioneer else 0)

    def _borrow(self, environment: Environment, newcomer: _Newcomer) -> None:
        minor = int(newcomer.build.python_series.removeprefix("3."))
        with newcomer.borrowing:
            for donor in self._untapped_donors(environment, newcomer):
                if donor != self._pioneer:
                    newcomer.donors.add(donor)
                with suppress(StopIteration):  # it has no site-packages while it is being made again
                    newcomer.sources += borrow(environment.site, donor.site, minor)

    def _untapped_donors(self, environment: Environment, newcomer: _Newcomer) -> list[Environment]:
        donors = self._best_donors(newcomer.build)
        return [donor for donor in donors if donor != environment and donor not in newcomer.donors]

    def _best_donors(self, build: Build) -> list[Environment]:
        builds = self._builds.copy()  # other slots add to it meanwhile
        donors = [donor for donor, other in builds.items() if other.python == build.python]
        donors.sort(key=lambda donor: _likeness(builds[donor], build), reverse=True)
        return donors[:_MOST_DONORS]


def _has_run(environment: Environment) -> Path:
    return environment.folder / "has-run"


def _likeness(one: Build, other: Build) -> tuple[bool, int]:
    is_same_series = one.recipe.version.split(".")[:2] == other.recipe.version.split(".")[:2]
    shared_packages = set(one.packages) & set(other.packages)
    return is_same_series, len(shared_packages)


def compile_all(environment: Environment, sources: list[Path], processes: Processes, stop: Stop) -> None:
    with scratch_folder() as folder:
        listing = folder / "sources.txt"
        listing.write_bytes(b"\n".join(map(os.fsencode, sources)))
        command = [str(environment.python), "-I", "-S", str(INSIDE / "precompile.py"), str(listing)]
        processes.run(Job(command, str(folder), environment.variables({})), stop)


def borrow(site: Path, donor: Path, minor: int) -> list[Path]:
    """Copy the donor's bytecode where the sources match. Both are site-packages of Python 3.`minor`.

    Return the sources that differ, in the order in which the donor has compiled its own.
    """
    if minor < _OLDEST_MINOR_WITH_STAMP:
        return []
    suffix = f".cpython-3{minor}.pyc"
    differing = []
    for folder, _, names in os.walk(donor):
        if not folder.endswith("__pycache__"):
            continue
        theirs = Path(folder)
        ours = site / theirs.relative_to(donor)
        for name in names:
            if name.endswith(suffix) and not (ours / name).exists():
                source_name = name.removesuffix(suffix) + ".py"
                with suppress(OSError):  # many of the donor's modules are not in this environment
                    if not _copy(theirs / name, ours / name, source_name):
                        differing.append(((theirs / name).stat().st_mtime_ns, ours.with_name(source_name)))
    return [source for _, source in sorted(differing)]


def _copy(theirs: Path, ours: Path, source_name: str) -> bool:
    """Copy bytecode if it fits, and return whether it does."""
    their_source = theirs.parent.with_name(source_name)
    our_source = ours.parent.with_name(source_name)
    if our_source.read_bytes() != their_source.read_bytes():
        return False
    compiled = theirs.read_bytes()
    is_current = compiled[_STAMP_START:_STAMP_END] == _stamp(their_source)
    if is_current:
        files.write_atomically(ours, compiled[:_STAMP_START] + _stamp(our_source) + compiled[_STAMP_END:])
    return is_current


def _stamp(source: Path) -> bytes:
    """Return the flags, the source's time and the source's size, as Python writes them."""
    status = source.stat()
    return struct.pack("<3I", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
