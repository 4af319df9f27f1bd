"""Carries out a probe on this machine."""

import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bisect_core import metrics
from bisect_core.errors import Problem
from bisect_core.model import Build, Observation, Probe, Recipe
from bisect_core.request import Request, Script
from bisect_core.secrets import redact, secrets_in
from envs.environment import Environment
from envs.pip_config import index_urls
from envs.processes import INSIDE, Ended, Job
from envs.stopping import Stop
from envs.workshop import OnOutput, Workshop

_WINDOWS_CRASHES = {0xC0000005: "SIGSEGV", 0xC00000FD: "SIGSEGV", 0xC000001D: "SIGILL", 0xC0000409: "SIGABRT"}
_CRASHES = ("SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV")
_DEFAULTS = {"PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1", "PYTHONIOENCODING": "utf-8"}


class Runner:
    def __init__(self, workshop: Workshop, scratch: Path) -> None:
        self._workshop, self._request, self._scratch = workshop, workshop.request, scratch
        indexes = self._request.indexes
        urls = [*index_urls(indexes), *indexes.find_links, *self._request.requirements]
        self.secrets = secrets_in({**os.environ, **self._request.variables}, urls)

    def run(
        self, probe: Probe, builds: Mapping[Recipe, Build], stop: Stop, on_output: OnOutput
    ) -> Iterator[Observation]:
        machine, pair = self._workshop.machine, uuid.uuid4().hex[:12] if probe.reference else None
        is_timed = pair and metrics.is_timed(self._request.metric)
        with machine.alone(stop) if is_timed else machine.claim("run", stop):
            for recipe, is_reference in probe.turns:
                seen = self._run_once(probe, builds[recipe], stop, on_output)
                yield replace(seen, pair=pair, is_reference=is_reference)

    def _run_once(self, probe: Probe, build: Build, stop: Stop, on_output: OnOutput) -> Observation:
        request, report = self._request, self._scratch / "report"
        if not Path(request.folder).is_dir():
            raise Problem(f"the folder that the hunt runs in, {request.folder}, is gone")
        with (
            self._workshop.open(build, stop, on_output) as (environment, seal),
            tempfile.TemporaryDirectory(prefix="fb-", ignore_cleanup_errors=True) as temporary,
        ):
            modules = seal.modules.get(request.name, [])
            own = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary) | request.variables
            own |= {"FIRSTBAD_MODULES": " ".join(modules), "FIRSTBAD_REPORT": str(report)}
            variables = _DEFAULTS | environment.variables(own)
            report.write_bytes(b"")
            job = Job(
                self._command(environment, variables),
                request.folder,
                variables,
                probe.limit,
                _patterns(request),
                measure_memory=request.metric == "memory",
            )
            ended = self._workshop.processes.run(job, stop, on_output)
        facts = report.read_text(encoding="utf-8").splitlines()
        crash = None if ended.timed_out else _signal(ended, via_shell=request.command is not None)
        interpreter = Path(self._workshop.pythons[build.python_series].path).parent
        library = interpreter / "Lib" if sys.platform == "win32" else interpreter.with_name("lib") / "python3"
        return Observation(
            build.recipe,
            probe.stage,
            ended.seconds,
            probe.limit,
            exit_status=None if crash or ended.timed_out else ended.status,
            signal=crash,
            timed_out=ended.timed_out,
            stdout=redact(ended.stdout, self.secrets),
            stderr=redact(ended.stderr, self.secrets),
            started=ended.started,
            peak_memory=ended.peak_memory,
            folders=(str(environment.folder), str(library), temporary),
            imported="imported" in facts if modules else None,
            passed_over=next(
                (fact.removeprefix("passed over ") for fact in facts if fact != "imported"), None
            ),
        )

    def _command(self, environment: Environment, variables: Mapping[str, str]) -> list[str] | str:
        script = self._request.script
        if script is None:
            command = self._request.command or ""
            _refuse_outside_program(command, environment, variables["PATH"], self._request.folder)
            return command
        python, args = str(environment.python), self._request.args
        if script.path and _is_as_saved(script):
            return [python, script.path, *args]
        # A notebook, a pasted script, or one that was edited or removed since the hunt began.
        copy = self._scratch / "script" / Path(script.name).with_suffix(".py").name
        copy.parent.mkdir(exist_ok=True)
        copy.write_text(script.text, encoding="utf-8")
        original = script.path if script.path and script.path.endswith(".py") else str(copy)
        folder = str(Path(script.path).parent) if script.path else self._request.folder
        return [python, str(INSIDE / "launcher.py"), str(copy), original, folder, *args]


def _is_as_saved(script: Script) -> bool:
    try:
        return Path(script.path or "").read_text(encoding="utf-8-sig") == script.text
    except (OSError, UnicodeDecodeError):
        return False


def _refuse_outside_program(command: str, environment: Environment, search_path: str, folder: str) -> None:
    """A Python program from elsewhere would test the user's own installation, whatever the candidate."""
    with suppress(ValueError, IndexError, OSError):
        name = shlex.split(command, posix=sys.platform != "win32")[0]
        found = shutil.which(Path(folder, name) if os.sep in name else name, path=search_path)
        if found is None or Path(found).is_relative_to(environment.prefix):
            return
        with Path(found).open("rb") as program:
            runs_on_own_python = re.match(rb"#!(?!\S*/env )\S*python", program.readline(500))
        if re.fullmatch(r"python[\d.]*(\.exe)?", Path(found).name):
            raise Problem(
                f"{name} is an interpreter outside the tested environment; write plain `python`", "command"
            )
        if runs_on_own_python or Path(found).match("*pyenv*/shims/*"):
            raise Problem(
                f"{name} is not in the tested environment; add its package, as in --with {name}", "command"
            )


def _patterns(request: Request) -> list[str]:
    number = metrics.printed_pattern(request.metric) if request.metric else None
    return [pattern for pattern in (request.bad_if, request.good_if, number) if pattern]


def _signal(ended: Ended, *, via_shell: bool) -> str | None:
    if sys.platform == "win32":
        return _WINDOWS_CRASHES.get(ended.status)
    names = {number.value: number.name for number in signal.Signals}
    if ended.status < 0:
        return names.get(-ended.status, f"signal {-ended.status}")
    name = names.get(ended.status - 128)
    return name if via_shell and name in _CRASHES else None
