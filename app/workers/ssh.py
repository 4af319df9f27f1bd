"""A channel to a worker through the system's `ssh`, over its standard streams."""

import logging
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from app.workers import Lost, bootstrap, messages, worker_archive
from app.workers.worker_archive import Host
from bisect_core.telling.notes import machine_notes
from bisect_core.telling.problems import machine_problems
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_GREETING_SECONDS = 12  # until the other side must have said something
_SSH_EXIT_SECONDS = 5
_SSH_OPTIONS = (
    "-oBatchMode=yes",
    "-oConnectTimeout=10",
    "-oServerAliveInterval=10",
    "-oClearAllForwardings=yes",
)
# This runs the first `length` bytes of standard input, and leaves the rest unread.
_BOOTSTRAP_LOADER = """\
import os
code = b''
while len(code) < {length}:
    code += os.read(0, {length} - len(code)) or exit()
exec(code)
"""


class SshChannel:
    """Starts a worker on a host, and installs it there first if need be."""

    def __init__(self, host: str, name: str, say: Callable[[str], None], stop: Stop) -> None:
        if not shutil.which("ssh"):
            raise machine_problems.no_ssh()
        self.name = name
        self._host = host
        self._writing = threading.Lock()
        self._stderr = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the channel

        source = Path(bootstrap.__file__).read_bytes()
        command = ["ssh", "-T", *_SSH_OPTIONS, "--", host]
        logger.info("Starting a worker with %s", " ".join(command))
        self._process = subprocess.Popen(
            [*command, _bootstrap_command(len(source))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
            start_new_session=True,  # Ctrl-C is ours to pass on
        )
        try:
            with stop.reacting(self._process.terminate):
                self._write(source)
                self._install(self._read_greeting(stop), say, stop)
            stop.check()
        except BaseException:
            self.close()
            raise

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        is_answered = False
        with stop.reacting(self._process.terminate):
            self._write(message)
            while not is_answered and (line := self._read_line()):
                is_answered = on_answer(line)
        stop.check()
        if not is_answered:
            raise Lost(machine_problems.ssh_worker_lost(self.name, self._read_stderr()))

    def ping(self) -> None:
        self._write(b"\n")

    def close(self) -> None:
        """Close the streams, at which the worker cleans up and exits."""
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe
            with suppress(OSError):
                pipe.close()
        try:
            self._process.wait(_SSH_EXIT_SECONDS)
        except subprocess.TimeoutExpired:
            logger.debug("Killing the ssh to %s, which does not exit", self._host)
            self._process.kill()
            self._process.wait()
        self._stderr.close()

    def _read_greeting(self, stop: Stop) -> Host:
        prefix = bootstrap.GREETING_PREFIX.encode()
        deadline = threading.Timer(_GREETING_SECONDS, self._process.kill)
        deadline.start()
        try:
            # A login script may print anything first.
            while line := self._read_line():
                if line.startswith(prefix):
                    return msgspec.json.decode(line.removeprefix(prefix), type=Host)
        finally:
            deadline.cancel()
        stop.check()
        raise machine_problems.ssh_cannot_start(self._host, self._read_stderr())

    def _install(self, host: Host, say: Callable[[str], None], stop: Stop) -> None:
        if not host.minor:
            raise machine_problems.no_python_for_worker(self._host)
        if host.is_installed:
            return
        say(machine_notes.installing_worker(self._host))
        archive = worker_archive.pack(host, stop)
        length = str(len(archive)).zfill(bootstrap.LENGTH_DIGITS)
        self._write(length.encode() + archive)

    def _write(self, data: bytes) -> None:
        """Write to the worker. If it is gone, that is reported when its answer is missed."""
        assert self._process.stdin
        try:
            with self._writing:
                self._process.stdin.write(data)
                self._process.stdin.flush()
        except (OSError, ValueError) as error:
            logger.debug("Cannot write to %s: %s", self.name, error)

    def _read_line(self) -> bytes:
        """Return the next line, or nothing if the stream ends before the line does."""
        assert self._process.stdout
        line = self._process.stdout.readline()
        return line if line.endswith(b"\n") else b""

    def _read_stderr(self) -> str:
        # ssh may give its reason only after it has closed standard output.
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._stderr.seek(0)
        return self._stderr.read().decode(errors="replace")


def _bootstrap_command(length: int) -> str:
    loader = _BOOTSTRAP_LOADER.format(length=length)
    # As a list of numbers, the loader needs no quoting, and so reads the same in every login shell.
    program = f"exec(bytes({list(loader.encode())}))"
    return f'python3 -c "{program}" {messages.fingerprint()} {sys.version_info.minor}'
