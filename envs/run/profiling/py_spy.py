"""Has py-spy start a run. As the parent it needs no special rights, and nothing is installed for it."""

import os
import re
import shutil
import sysconfig
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bisect_core.model.secrets import redact
from bisect_core.model.why.hotspots import Hindrance, Look, Profile, Refusal, Sampling
from envs.run.profiling.stacks import StackReader
from envs.run.run_report import RunReport
from envs.system.processes import INSIDE, Ended, Job, OnOutput

_SHELL_RUNNER = INSIDE / "site-files" / "_firstbad" / "profiled.py"
_OPTIONS = {Look.MAIN: ["--idle"], Look.BUSY: [], Look.NATIVE: ["--idle", "--native"]}
_SECONDS_FOR_A_KERNEL = 0.6

# What py-spy prints.
_HAS_BEGUN = "py-spy> Sampling"
_HAS_EXITED = re.compile(r"py-spy> Stopped.sampling")
_ERROR = re.compile(r"(?:^Error|py_spy::sampler.*process.\d+): (.*)", re.MULTILINE)
_HINDRANCES = {
    Hindrance.NEEDS_ROOT: re.compile(r"requires.root"),
    Hindrance.NOT_PERMITTED: re.compile(r"[Dd]enied|SYS_PTRACE|not.permitted|to.(?:suspend|open).process"),
    Hindrance.UNKNOWN_PYTHON: re.compile(r"Unsupported.version|find.python.version"),
}


def find_py_spy() -> str | None:
    """Look where a worker that was sent over SSH has it, then where pip puts it, and then on PATH."""
    folders = [
        str(INSIDE.parents[2] / "bin"),
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
        os.environ.get("PATH", os.defpath),
    ]
    return shutil.which("py-spy", path=os.pathsep.join(folders))


class PySpy:
    """One run under py-spy, whose files go to a `folder` of that run's own."""

    def __init__(self, sampling: Sampling, modules: Sequence[str], folder: Path) -> None:
        self._modules = modules
        self._sampling = sampling
        self._program = find_py_spy()
        self._samples = folder / "firstbad-samples.json"
        self._signal = folder / "firstbad-sampling"

    def around(self, job: Job, python: Path) -> Job:
        """Return a job that samples this one. With no py-spy, it runs nothing of the user's."""
        if self._program is None:
            return replace(job, command=[str(python), "-S", "-c", ""])
        sampling = self._sampling
        options = ["--subprocesses", "--nolineno", "--full-filenames", *_OPTIONS[sampling.look]]
        options += ["--format=speedscope", f"--rate={sampling.rate}", f"--output={self._samples}"]
        if sampling.duration:
            options.append(f"--duration={sampling.duration}")
        command = job.command
        if isinstance(command, str):
            command = [str(python), "-I", "-S", str(_SHELL_RUNNER), command]
        variables = {
            **job.variables,
            "RUST_LOG": "py_spy::sampler=warn",  # or it does not say why it cannot read a process
            "FIRSTBAD_WATCHER": "profiled",
            "FIRSTBAD_SAMPLING": str(self._signal),
            "FIRSTBAD_KERNEL_SECONDS": str(_SECONDS_FOR_A_KERNEL),
        }
        return replace(job, command=[self._program, "record", *options, "--", *command], variables=variables)

    def listening(self, on_output: OnOutput) -> OnOutput:
        """Return a callback that also lets the script begin, once py-spy says that it samples."""

        def listen(text: str) -> None:
            if _HAS_BEGUN in text:
                self._signal.touch()
            on_output(text)

        return listen

    def profile(self, ended: Ended, report: RunReport, secrets: Sequence[str]) -> Profile:
        if self._program is None:
            return Profile(refusal=Refusal(Hindrance.NOT_INSTALLED))
        was_ended = bool(self._sampling.duration) and not _HAS_EXITED.search(ended.stdout)
        reader = StackReader(self._sampling, self._modules, report.profiled, secrets)
        # Its exit status says nothing: it may fail to reap a script of which it has every sample.
        if profile := reader.read(self._samples, report.timings("", secrets), was_ended=was_ended):
            return profile
        return Profile(refusal=self._refusal(redact(ended.stderr, secrets)))

    def _refusal(self, printed: str) -> Refusal:
        if self._signal.exists():
            return Refusal(Hindrance.FAILED)  # the script has begun, so the words may be its own
        error = _ERROR.search(printed)
        known = (hindrance for hindrance, pattern in _HINDRANCES.items() if pattern.search(printed))
        return Refusal(next(known, Hindrance.FAILED), error[1][:200] if error else "")
