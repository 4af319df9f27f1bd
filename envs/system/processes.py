"""Runs processes, each under a warden that leaves nothing of it behind."""

import json
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from bisect_core.judging.tokens import CUT
from bisect_core.model.errors import Unavailable
from envs.system.stopping import Stop

INSIDE = Path(__file__).with_name("inside")


@dataclass(frozen=True)
class Job:
    command: Sequence[str] | str  # a string goes to the shell
    folder: str
    variables: Mapping[str, str]
    limit: float = float("inf")
    keep: Sequence[str] = ()  # patterns whose lines survive when a long output is cut
    measure_memory: bool = False


@dataclass(frozen=True)
class Ended:
    status: int
    timed_out: bool
    started: float
    seconds: float
    stdout: str
    stderr: str
    peak_memory: int | None


class Processes:
    """Keeps idle wardens, since starting one costs more than many a run does."""

    def __init__(self) -> None:
        self._idle: list[subprocess.Popen[bytes]] = []
        self._lock = threading.Lock()

    def run(
        self,
        job: Job,
        stop: Stop,
        on_output: Callable[[str], None] = lambda _: None,
        on_start: Callable[[int], None] = lambda _: None,
    ) -> Ended:
        """`on_start` gets the number of the process that all of the job's descend from."""
        with self._lock:
            warden = self._idle.pop() if self._idle else _hire()
        assert warden.stdin and warden.stdout
        on_start(warden.pid)
        try:
            with suppress(OSError):
                warden.stdin.write(json.dumps({**asdict(job), "cut": CUT}).encode() + b"\n")
                warden.stdin.flush()
            with stop.reacting(warden.stdin.close):
                while "output" in (report := json.loads(warden.stdout.readline() or "{}")):
                    on_output(report["output"])
            stop.check()
            if "status" not in report:
                raise Unavailable(f"could not run a process: {report.get('error', 'its warden was killed')}")
        except BaseException:
            _dismiss(warden)
            raise
        with self._lock:
            self._idle.append(warden)
        return Ended(**report)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                _dismiss(self._idle.pop())


def _hire() -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-I", "-S", str(INSIDE / "warden.py"), str(Path(psutil.__file__).parents[1])]
    # Out of reach of the terminal's Ctrl-C, which must not look like a crash of the script.
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    return subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=nowhere, start_new_session=True, creationflags=flags
    )


def _dismiss(warden: "subprocess.Popen[bytes]") -> None:
    for pipe in (warden.stdin, warden.stdout):
        with suppress(OSError):
            if pipe:
                pipe.close()
    warden.wait()
