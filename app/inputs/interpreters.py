"""The interpreters that a hunt may use, and the offer to download one more."""

import subprocess
import sys
from collections.abc import Callable, Iterable
from contextlib import closing

from app.inputs import scripts
from bisect_core.candidates import recipes
from bisect_core.candidates.recipes import Python
from bisect_core.model.errors import MissingPython, Problem
from bisect_core.model.request import Indexes, Request
from envs.indexes import pip_config
from envs.install import pythons
from envs.install.installer import Installer, Refused
from envs.system.processes import Processes

Offer = Callable[[MissingPython], bool]
Say = Callable[[str], None]

_MOST_FETCHES = 3


class Interpreters:
    def __init__(self, request: Request, offer: Offer, say: Say) -> None:
        self._request, self._offer, self._say = request, offer, say
        self.notes: list[str] = []

    def usable(self, check: Callable[[list[Python], list[Python]], None] = lambda *_: None) -> list[Python]:
        """`check` gets those that are installed and those that could be, and may raise MissingPython."""
        request = self._request
        if request.machines.ssh or request.machines.cluster:
            from app.workers import pool

            return fitting(request, pool.remote_pythons(request, self._say))
        for _ in range(_MOST_FETCHES):
            try:
                usable = fitting(request, pythons.available(request.setup.python).values())
                if request.setup.python is None:
                    check(usable, fitting(request, pythons.fetchable(), required=False))
                return usable
            except MissingPython as missing:
                if request.setup.fetch_python or self._offer(missing):
                    self._say(f"Downloading Python {missing.version}…")
                    _fetch(missing.version)
                elif missing.essential:
                    raise
                else:
                    self.notes.append(f"Note that {missing}.")
                    break
        return fitting(request, pythons.available(request.setup.python).values())


def fitting(request: Request, available: Iterable[Python], *, required: bool = True) -> list[Python]:
    """Those that can run the script."""
    oldest, header = (
        _oldest_minor(request),
        scripts.header(request.workload.script) if request.workload.script else scripts.Header(),
    )
    found = [
        python
        for python in available
        if request.setup.python
        or (python.minor >= oldest and recipes.admits(header.requires_python, python.version))
    ]
    if required and not found and not request.target.package:
        raise Problem("no Python that is installed can run the script", "python")
    return found


def _oldest_minor(request: Request) -> int:
    if request.workload.script is None:
        return pythons.OLDEST_MINOR
    error = scripts.syntax_error(request.workload.script)
    if error is None:
        return scripts.oldest_minor(request.workload.script)
    # The syntax may only be newer than the Python that firstbad runs on.
    check = "import sys; compile(sys.stdin.buffer.read().decode(), 'script', 'exec')"
    for python in sorted(pythons.installed(), key=lambda python: python.minor):
        if python.minor > sys.version_info.minor and request.workload.script.text.strip():
            tried = subprocess.run(
                [python.path, "-I", "-c", check],
                input=request.workload.script.text.encode(),
                capture_output=True,
            )
            if tried.returncode == 0:
                return python.minor
    raise error


def _fetch(version: str) -> None:
    with closing(Processes()) as processes:
        install = ["python", "install", version, "--install-dir", str(pythons.fetched_folder())]
        try:
            Installer(Indexes(), pip_config.load(), processes).run(*install, "--no-bin", "--no-registry")
        except (Refused, Problem) as error:
            reason = error.reason if isinstance(error, Refused) else str(error).partition(": ")[2] or error
            raise Problem(f"Python {version} could not be downloaded: {reason}", "python") from None
