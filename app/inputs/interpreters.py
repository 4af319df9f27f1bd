"""The interpreters that a hunt may use, and the offer to download one more."""

import logging
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property

from app.inputs import scripts
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.candidates.releases import Release
from bisect_core.editing.cells import script_cells
from bisect_core.model.errors import MissingPython, Problem
from bisect_core.model.request import HuntKind, Indexes, Request, Script
from bisect_core.model.secrets import redact
from bisect_core.telling.notes import input_notes
from bisect_core.telling.problems import input_problems
from envs.indexes import pip_config
from envs.install import pythons
from envs.install.installer import Installer, Refused
from envs.system.processes import Processes
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

Offer = Callable[[MissingPython], bool]  # asks the user whether the interpreter may be downloaded
Say = Callable[[str], None]

_MOST_DOWNLOADS = 3
_COMPILE_STDIN = "import sys; compile(sys.stdin.buffer.read().decode(), 'script', 'exec')"


class Interpreters:
    """Finds the interpreters for one hunt, and downloads those that it lacks if the user agrees."""

    def __init__(self, request: Request, offer: Offer, say: Say, stop: Stop) -> None:
        self._request = request
        self._offer = offer
        self._say = say
        self.stop = stop
        self.notes: list[str] = []

    def usable(self, releases: Sequence[Release] = ()) -> list[Python]:
        """Return those that can run the script. If a release needs another, offer to download it first."""
        if self._request.machines.are_remote:
            return self._remote

        for _ in range(_MOST_DOWNLOADS):
            try:
                installed = self._installed()
                self._check_suited(releases, installed)
                return installed
            except MissingPython as missing:
                if not self._download_if_allowed(missing):
                    break
        return self._installed()

    def conceivable(self) -> list[Python]:
        """Return those that are usable now, and after them those that would be after a download."""
        usable = self.usable()
        if self._request.machines.are_remote or self._request.setup.python:
            return usable
        at_hand = {python.series for python in usable}
        fetchable = _able_to_run(self._request, reversed(pythons.fetchable()))
        return [*usable, *(python for python in fetchable if python.series not in at_hand)]

    def with_series(self, wanted: Iterable[str]) -> list[Python]:
        """Return those that are usable, having offered to download any of these series that is missing."""
        at_hand = {python.series for python in self.usable()}
        for series in dict.fromkeys(wanted):
            if series not in at_hand:
                self._download_if_allowed(input_problems.python_not_installed(series, essential=False))
        return self.usable()

    @cached_property
    def _remote(self) -> list[Python]:
        from app.workers import pool

        return fitting(self._request, pool.remote_pythons(self._request, self._say, self.stop))

    def _installed(self) -> list[Python]:
        available = pythons.available(self._request.setup.python)
        return fitting(self._request, available.values())

    def _check_suited(self, releases: Sequence[Release], installed: Sequence[Python]) -> None:
        is_users_choice = self._request.setup.python is not None
        if releases and not is_users_choice:
            fetchable = _able_to_run(self._request, pythons.fetchable())
            recipes.check_pythons(releases, self._request, installed, fetchable)

    def _download_if_allowed(self, missing: MissingPython) -> bool:
        """Return whether it was downloaded. Raise the error if the hunt cannot do without it."""
        if self._request.setup.fetch_python or self._offer(missing):
            self._say(input_notes.downloading_python(missing.version))
            _download(missing.version, self.stop)
            return True
        if missing.essential:
            raise missing
        logger.info("Going on without Python %s", missing.version)
        self.notes.append(input_notes.python_not_downloaded(missing))
        return False


def fitting(request: Request, available: Iterable[Python]) -> list[Python]:
    """Return the interpreters that can run the script."""
    found = _able_to_run(request, available)
    # The releases of a package may yet lead to the offer to download one.
    if not found and request.kind is not HuntKind.RELEASES:
        raise input_problems.no_python_runs_the_script()
    return found


def _able_to_run(request: Request, available: Iterable[Python]) -> list[Python]:
    script = request.workload.script
    if not request.setup.python:
        available = [one for one in available if recipes.admits(request.setup.project_python, one.version)]
    if script is None:
        return list(available)
    # This comes first, as it also reports a syntax error.
    oldest = _oldest_minor(script)
    if request.setup.python:
        return list(available)
    wanted = scripts.header(script).requires_python
    return [one for one in available if one.minor >= oldest and recipes.admits(wanted, one.version)]


def _oldest_minor(script: Script) -> int:
    error = scripts.syntax_error(script)
    if error is None:
        return scripts.oldest_minor(script)
    if not script_cells.line_for_line(script).strip():
        raise error
    # The syntax may only be newer than the Python that firstbad runs on.
    newer = [python for python in pythons.installed() if python.minor > sys.version_info.minor]
    for python in sorted(newer, key=lambda python: python.minor):
        if _compiles(script, python):
            return python.minor
    raise error


def _compiles(script: Script, python: Python) -> bool:
    logger.debug("Compiling %s with %s", script.name, python.path)
    command = [python.path, "-I", "-c", _COMPILE_STDIN]
    code = script_cells.line_for_line(script).encode()
    return subprocess.run(command, input=code, capture_output=True).returncode == 0


def _download(version: str, stop: Stop) -> None:
    place = ["--install-dir", str(pythons.fetched_folder()), "--no-bin", "--no-registry"]
    output: list[str] = []
    with closing(Processes()) as processes:
        installer = Installer(Indexes(), pip_config.load(), processes, stop=stop, on_output=output.append)
        try:
            installer.run("python", "install", version, *place)
        except (Refused, Problem) as error:
            # The installer's own error would blame the package index, so uv's words come first.
            reason = Refused(redact("".join(output))).reason or str(error)
            raise input_problems.python_download_failed(version, reason) from None
