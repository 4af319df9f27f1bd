"""Holds a script back until py-spy samples it, or a short one would be over before that.

As a program, it runs a shell command. py-spy ends when it sees no Python, as it might between two scripts.
"""

import os
import sys
import time

PATIENCE = 30  # seconds
# py-spy looks for new processes ten times a second, and does not say when it has found one.
SECONDS_TO_BE_FOUND = 0.4


def wait_for_py_spy() -> None:
    deadline = time.monotonic() + PATIENCE
    while not os.path.exists(os.environ["FIRSTBAD_SAMPLING"]) and time.monotonic() < deadline:
        time.sleep(0.005)


def start() -> None:
    from _firstbad import witness

    if witness.is_child():
        return
    witness.report("profiled %d" % os.getpid())
    wait_for_py_spy()
    if os.environ.get("FIRSTBAD_IN_SHELL"):
        time.sleep(SECONDS_TO_BE_FOUND)


if __name__ == "__main__":
    import subprocess

    wait_for_py_spy()
    sys.exit(subprocess.call(sys.argv[1], shell=True, env=dict(os.environ, FIRSTBAD_IN_SHELL="1")))
