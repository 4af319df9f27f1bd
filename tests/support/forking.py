"""Runs the command in a fork of a process that has imported it already.

Importing is a third of a small hunt, and the tests make thousands. The fork is a real process, with its own
variables, folder, streams and exit status.
"""

import contextlib
import multiprocessing.forkserver
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from testbed import ROOT

# A process reads these once, as it starts.
_READ_AT_START = ("PYTHON", "LD_", "DYLD_", "LANG", "LC_", "TZ")
_STREAMS = ("stdin", "stdout", "stderr")


def _start_up_variables():
    return {name: value for name, value in os.environ.items() if name.startswith(_READ_AT_START)}


class ForkServer:
    def __init__(self):
        self._variables = _start_up_variables()
        self._context = None
        if "forkserver" in multiprocessing.get_all_start_methods():
            self._context = multiprocessing.get_context("forkserver")
            self._context.set_forkserver_preload(["tests.support.preloaded"])
            with contextlib.chdir(ROOT):  # the server imports from its folder
                multiprocessing.forkserver.ensure_running()

    @property
    def can_serve(self):
        """Whether a fork would behave as a new process does."""
        return self._context is not None and _start_up_variables() == self._variables

    def run(self, arguments, stdin, timeout):
        with tempfile.TemporaryDirectory() as name:
            streams = Path(name)
            (streams / "stdin").write_text(stdin, encoding="utf-8")
            process = self._context.Process(target=_be_firstbad, args=(arguments, dict(os.environ), streams))
            process.start()
            process.join(timeout)
            if process.is_alive():
                process.kill()
                raise subprocess.TimeoutExpired(arguments, timeout)
            stdout, stderr = ((streams / name).read_text(encoding="utf-8") for name in _STREAMS[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, stdout, stderr)


def _be_firstbad(arguments, variables, streams):
    from firstbad import main

    os.environ.clear()
    os.environ.update(variables)
    for descriptor, name in enumerate(_STREAMS):
        with (streams / name).open("ab" if descriptor else "rb") as file:
            os.dup2(file.fileno(), descriptor)
    sys.stdin = open(0, encoding="utf-8", closefd=False)  # noqa: SIM115 - it is open to the end
    sys.argv = ["firstbad", *arguments]
    sys.exit(main())
