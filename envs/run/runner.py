"""Carries out a probe on this machine."""

import json
import os
import re
import shlex
import shutil
import signal
import sys
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from bisect_core.evidence import metrics
from bisect_core.model.cards import Card
from bisect_core.model.environments import Build, Recipe
from bisect_core.model.errors import Problem
from bisect_core.model.request import Request, Script
from bisect_core.model.runs import Conditions, Observation, Probe, Timing
from bisect_core.model.secrets import redact, secrets_in
from envs.gpus import Gpus, pinned
from envs.gpus.watch import Watch
from envs.indexes.pip_config import index_urls
from envs.install.environment import Environment
from envs.provider import OnOutput, Provider
from envs.system.processes import INSIDE, Ended, Job
from envs.system.stopping import Stop

_WINDOWS_CRASHES = {0xC0000005: "SIGSEGV", 0xC00000FD: "SIGSEGV", 0xC000001D: "SIGILL", 0xC0000409: "SIGABRT"}
_CRASHES = ("SIGILL", "SIGABRT", "SIGBUS", "SIGFPE", "SIGKILL", "SIGSEGV")
_DEFAULTS = {"PYTHONUNBUFFERED": "1", "PYTHONFAULTHANDLER": "1", "PYTHONIOENCODING": "utf-8"}


# These would take a whole card at once, and so hide what a release really uses.
_NO_PREALLOCATION = {"XLA_PYTHON_CLIENT_PREALLOCATE": "false", "TF_FORCE_GPU_ALLOW_GROWTH": "true"}


class Runner:
    """One slot. `harness` times a file of kernels; `gpu` names the cards to pin runs to."""

    def __init__(self, provider: Provider, gpus: Gpus, scratch: Path, harness: Path, gpu: str | None) -> None:
        self._provider, self._request, self._scratch = provider, provider.request, scratch
        self._gpus, self._watch, self._harness, self._gpu = gpus, Watch(gpus), harness, gpu
        indexes = self._request.indexes
        urls = [*index_urls(indexes), *indexes.find_links, *self._request.setup.requirements]
        self.secrets = secrets_in({**os.environ, **self._request.workload.variables}, urls)

    def run(
        self, probe: Probe, builds: Mapping[Recipe, Build], stop: Stop, on_output: OnOutput
    ) -> Iterator[Observation]:
        machine, pair = self._provider.machine, uuid.uuid4().hex[:12] if probe.reference else None
        choice = (probe.conditions and probe.conditions.gpu) or self._gpu
        cards = self._gpus.survey().find(choice) if choice else []
        is_timed = bool(
            self._request.target.versions or (pair and metrics.is_timed(self._request.criteria.metric))
        )
        with ExitStack() as held:
            held.enter_context(machine.alone(stop) if is_timed else machine.claim("run", stop))
            if is_timed:
                held.enter_context(self._watch.reserved(cards, stop))
            for recipe, is_reference in probe.turns:
                seen = self._run_once(probe, builds[recipe], cards, stop, on_output)
                notes = self._watch.notes(cards) if is_timed else ()
                yield replace(seen, pair=pair, is_reference=is_reference, notes=notes)

    def _run_once(
        self, probe: Probe, build: Build, cards: list[Card], stop: Stop, on_output: OnOutput
    ) -> Observation:
        request, report, watch = self._request, self._scratch / "report", self._watch
        conditions = probe.conditions or Conditions()
        if not Path(request.workload.folder).is_dir():
            raise Problem(f"the folder that the hunt runs in, {request.workload.folder}, is gone")
        with (
            self._provider.open(build, stop, on_output) as (environment, seal),
            tempfile.TemporaryDirectory(prefix="fb-", ignore_cleanup_errors=True) as temporary,
        ):
            modules = seal.modules.get(build.subject, [])
            own = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary) | request.workload.variables
            own |= {"FIRSTBAD_MODULES": " ".join(modules), "FIRSTBAD_REPORT": str(report)}
            variables = self._variables(environment.variables(own), conditions, cards)
            report.write_bytes(b"")
            job = Job(
                self._command(environment, variables, conditions),
                temporary if conditions.errand else request.workload.folder,
                variables,
                probe.limit,
                _patterns(request),
                measure_memory=request.criteria.metric == "memory" and request.workload.kernel is None,
            )
            with watch.watching():
                ended = self._provider.processes.run(job, stop, on_output, watch.follow)
        facts = report.read_text(encoding="utf-8", errors="replace").splitlines()
        crash = None if ended.timed_out else _signal(ended, via_shell=isinstance(job.command, str))
        interpreter = Path(self._provider.pythons[build.python_series].path).parent
        library = interpreter / "Lib" if sys.platform == "win32" else interpreter.with_name("lib") / "python3"
        ending = (
            "it hangs" if ended.timed_out else f"it crashes with {crash}" if crash else f"exit {ended.status}"
        )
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
            passed_over=next(iter(_told(facts, "passed over ")), None),
            aside=probe.conditions is not None,
            cards=tuple(sorted(watch.used)),
            gpus=tuple(
                card.title
                for card in watch.cards
                if conditions.errand or card.index in (watch.used or [one.index for one in cards])
            ),
            gpu_memory=sum(watch.used.values()) or None,
            timings=_timings([redact(fact, self.secrets) for fact in _told(facts, "kernel ")], ending),
        )

    def _variables(self, usual: dict[str, str], conditions: Conditions, cards: list[Card]) -> dict[str, str]:
        variables = (
            _DEFAULTS | (_NO_PREALLOCATION if self._request.criteria.metric == "gpu-memory" else {}) | usual
        )
        for name, value in conditions.variables:
            variables.pop(name, None)
            variables |= {name: value} if value else {}
        return pinned(variables, cards) if cards else variables

    def _command(
        self, environment: Environment, variables: Mapping[str, str], conditions: Conditions
    ) -> list[str] | str:
        request, python = self._request, str(environment.python)
        if conditions.errand:
            return [python, "-c", conditions.errand]
        if request.workload.script is None:
            command = request.workload.command or ""
            _refuse_outside_program(command, environment, variables["PATH"], request.workload.folder)
            return command
        script = replace(request.workload.script, text=conditions.script or request.workload.script.text)
        if script.path and request.workload.kernel is None and _is_as_saved(script):
            return [python, script.path, *request.workload.args]
        # A notebook, a pasted script, or one that was edited or removed since the hunt began.
        copy = self._scratch / "firstbad-copy" / "script" / Path(script.name).with_suffix(".py").name
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_text(script.text, encoding="utf-8")
        original = script.path if script.path and script.path.endswith(".py") else str(copy)
        folder = str(Path(script.path).parent) if script.path else request.workload.folder
        if request.workload.kernel is None:
            return [python, str(INSIDE / "launcher.py"), str(copy), original, folder, *request.workload.args]
        orders = {
            "only": request.workload.kernel,
            "skipped": conditions.skipped_kernels,
            "check": conditions.checks_kernels,
            "memory": request.criteria.metric == "memory",
            "strict": not request.target.versions,
            "expects_gpu": bool(self._gpu),
        }
        return [
            python,
            str(self._harness),
            str(copy),
            original,
            folder,
            json.dumps(orders),
            *request.workload.args,
        ]


def _told(facts: list[str], kind: str) -> list[str]:
    return [fact.removeprefix(kind) for fact in facts if fact.startswith(kind)]


def _timings(reports: list[str], ending: str) -> tuple[Timing, ...]:
    """The harness reports a kernel as planned, as begun (an empty error) and as done."""
    latest = {}
    for report in reports:
        with suppress(msgspec.DecodeError):
            timing = msgspec.json.decode(report, type=Timing)
            latest[timing.key] = replace(timing, error=ending) if timing.error == "" else timing
    return tuple(latest.values())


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
    number = metrics.printed_pattern(request.criteria.metric) if request.criteria.metric else None
    return [pattern for pattern in (request.criteria.bad_if, request.criteria.good_if, number) if pattern]


def _signal(ended: Ended, *, via_shell: bool) -> str | None:
    if sys.platform == "win32":
        return _WINDOWS_CRASHES.get(ended.status)
    names = {number.value: number.name for number in signal.Signals}
    if ended.status < 0:
        return names.get(-ended.status, f"signal {-ended.status}")
    name = names.get(ended.status - 128)
    return name if via_shell and name in _CRASHES else None
