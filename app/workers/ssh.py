"""A worker at the other end of the system's `ssh`, spoken to over its standard streams."""

import io
import json
import platform
import shutil
import subprocess
import sys
import tempfile
import threading
import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from importlib.metadata import Distribution, distribution
from pathlib import Path

from packaging.requirements import Requirement

from app.workers import Lost, bootstrap, messages
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes
from bisect_core.telling import wording
from envs.indexes import pip_config
from envs.install.installer import UV, Installer, Refused
from envs.system.processes import Processes
from envs.system.stopping import Stop

_PATIENCE = 12  # seconds until the other side must have said something
_OPTIONS = ("BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=10", "ClearAllForwardings=yes")
_NEEDS = """
    distlib filelock GitPython mousebender msgspec nvidia-ml-py packaging platformdirs psutil
    python-discovery requests uv virtualenv
"""
_TARGETS = {"Linux": "unknown-linux-gnu", "Darwin": "apple-darwin"}


class SshChannel:
    def __init__(self, host: str, name: str, say: Callable[[str], None]) -> None:
        if not shutil.which("ssh"):
            raise Problem("ssh is not installed, or not on PATH", "machines")
        self.name, self._host, self._writing = name, host, threading.Lock()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the channel
        source = Path(bootstrap.__file__).read_bytes()
        read = f"import os;s=b'';n={len(source)}\nwhile len(s)<n:s+=os.read(0,n-len(s)) or exit()\nexec(s)"
        # As numbers, this reads the same in every login shell.
        program = f"exec(bytes({list(read.encode())}))"
        command = f'python3 -c "{program}" {messages.fingerprint()} {sys.version_info.minor}'
        self._process = subprocess.Popen(
            ["ssh", "-T", *(f"-o{option}" for option in _OPTIONS), "--", host, command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            start_new_session=True,  # Ctrl-C is ours to pass on
        )
        try:
            self._write(source)
            self._install(self._greeting(), say)
        except BaseException:
            self.close()
            raise

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        with stop.reacting(self._process.terminate):
            self._write(message)
            while (line := self._read()) and not on_answer(line):
                pass
        stop.check()
        if not line:
            raise Lost(f"{self.name} was lost ({self._last_words()})", "machines")

    def ping(self) -> None:
        self._write(b"\n")

    def close(self) -> None:
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                if pipe:
                    pipe.close()
        try:
            self._process.wait(5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._errors.close()

    def _write(self, data: bytes) -> None:
        assert self._process.stdin
        with self._writing, suppress(OSError, ValueError):  # the missing answer says so
            self._process.stdin.write(data)
            self._process.stdin.flush()

    def _read(self) -> bytes:
        assert self._process.stdout
        line = self._process.stdout.readline()
        return line if line.endswith(b"\n") else b""

    def _last_words(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(1)
        self._errors.seek(0)
        lines = self._errors.read().decode(errors="replace").strip().splitlines()
        return wording.shorten(lines[-1]).rstrip(".") if lines else "it does not answer"

    def _greeting(self) -> dict[str, str]:
        """A login script may print anything first."""
        timer = threading.Timer(_PATIENCE, self._process.kill)
        timer.start()
        try:
            while line := self._read().decode(errors="replace"):
                if line.startswith(bootstrap.MARK):
                    return dict(json.loads(line.removeprefix(bootstrap.MARK)))
        finally:
            timer.cancel()
        raise Problem(f"cannot start a worker on {self._host} over SSH: {self._last_words()}", "machines")

    def _install(self, there: dict[str, str], say: Callable[[str], None]) -> None:
        if not there["minor"]:
            raise Problem(f"{self._host} has no Python 3.11 or newer, which the worker needs", "machines")
        if not there["installed"]:
            say(f"Installing the worker on {self._host}…")
            archive = _archive(there)
            self._write(b"%016d" % len(archive) + archive)


def _archive(there: dict[str, str]) -> bytes:
    """Our code and the packages that it needs, so that the other side needs no pip."""
    data, needed = io.BytesIO(), _with_dependencies(_NEEDS.split())
    here = (platform.system(), platform.machine(), sys.version_info.minor)
    with (
        zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        tempfile.TemporaryDirectory() as target,
    ):
        files = {path.relative_to(messages.ROOT).as_posix(): path for path in messages.sources()}
        if (there["system"], there["machine"], int(there["minor"])) == here:
            own = (
                file
                for one in needed
                for file in one.files or ()
                if file.parts[0] != ".." and file.suffix != ".pyc"
            )
            files |= {file.as_posix(): Path(file.locate()) for file in own} | {"bin/uv": Path(UV)}
        else:
            _download(needed, there, target)
            files |= {
                path.relative_to(target).as_posix(): path
                for path in Path(target).rglob("*")
                if path.is_file()
            }
        for name, path in files.items():
            archive.writestr(name, path.read_bytes())
    return data.getvalue()


def _with_dependencies(names: Iterable[str]) -> list[Distribution]:
    found: dict[str, Distribution] = {}
    waiting = list(names)
    while waiting:
        one = distribution(waiting.pop())
        if one.name not in found:
            found[one.name] = one
            requirements = map(Requirement, one.requires or ())
            waiting += [
                need.name for need in requirements if not need.marker or need.marker.evaluate({"extra": ""})
            ]
    return list(found.values())


def _download(needed: list[Distribution], there: dict[str, str], target: str) -> None:
    config, machine = pip_config.load(), there["machine"].replace("arm64", "aarch64")
    with closing(Processes()) as processes:
        installer = Installer(config.complete(Indexes()), config, processes)
        options = [
            "--python-platform",
            f"{machine}-{_TARGETS.get(there['system'])}",
            "--python-version",
            f"3.{there['minor']}",
        ]
        options += [
            "--target",
            target,
            "--python",
            sys.executable,
            "--only-binary",
            ":all:",
            *installer.index_options,
        ]
        try:
            installer.run("pip", "install", *options, *(f"{one.name}=={one.version}" for one in needed))
        except Refused as refused:
            raise Problem(
                f"there is no worker for {there['system']} {machine}: {refused.reason}", "machines"
            ) from None
