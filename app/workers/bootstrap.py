"""Runs first at the other end of SSH: installs the worker if need be, and starts it.

It runs on whatever `python3` is there, so it keeps to the standard library of Python 3.6. It prints one line
that describes the machine. If that says that the worker is not installed, it reads a zip file of it.

usage: bootstrap FINGERPRINT PREFERRED_MINOR
"""

import glob
import io
import json
import os
import platform
import shutil
import subprocess
import sys
import tempfile
import zipfile

GREETING_PREFIX = "firstbad-worker "
LENGTH_DIGITS = 16  # the zip file follows its length in bytes, which has this many digits

_WORKER_MINORS = range(11, 21)
_PYTHON_HOMES = (
    "~/.pyenv/versions/*",
    "~/.local/share/uv/python/*",
    "~/mini*",
    "~/anaconda3",
    "~/mini*/envs/*",
    "~/.conda/envs/*",
)
_START_WORKER = "import sys; sys.path.insert(0, sys.argv[1]); from app.workers import server; server.serve()"


def likely_pythons(preferred_minor: int) -> "list[str]":
    """Return paths to try. With the other machine's minor version, its packages can be sent as they are."""
    paths = [shutil.which("python3.%d" % preferred_minor), sys.executable]
    paths += [shutil.which("python3.%d" % minor) for minor in reversed(_WORKER_MINORS)]
    for home in _PYTHON_HOMES:
        paths += glob.glob(os.path.expanduser(home + "/bin/python3"))
    return [path for path in paths if path]


def find_python(preferred_minor: int) -> "tuple[str, int]":
    """Return the path and the minor version of an interpreter for the worker, or ("", 0) if there is none."""
    for path in likely_pythons(preferred_minor):
        answer = subprocess.run(
            [path, "-I", "-c", "import sys; print(sys.version_info[1])"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        if answer.returncode == 0 and int(answer.stdout) >= min(_WORKER_MINORS):
            return path, int(answer.stdout)
    return "", 0


def read_exactly(count: int) -> bytes:
    """Read from standard input without a buffer, since the rest of the stream is the worker's."""
    data = bytearray()
    while len(data) < count:
        part = os.read(0, min(count - len(data), 2**20))
        if not part:
            sys.exit()
        data += part
    return bytes(data)


def install(folder: str) -> None:
    """Unpack the worker beside its folder and then rename it, so that none is ever found half installed."""
    length = int(read_exactly(LENGTH_DIGITS))
    archive = zipfile.ZipFile(io.BytesIO(read_exactly(length)))

    parent = os.path.dirname(folder)
    os.makedirs(parent, exist_ok=True)
    draft = tempfile.mkdtemp(dir=parent)
    archive.extractall(draft)
    for program in os.listdir(os.path.join(draft, "bin")):
        os.chmod(os.path.join(draft, "bin", program), 0o755)
    try:
        os.rename(draft, folder)
    except OSError:  # another connection was faster
        shutil.rmtree(draft)


def main() -> None:
    fingerprint = sys.argv[1]
    python, minor = find_python(int(sys.argv[2]))
    home = os.environ.get("FIRSTBAD_HOME") or os.path.expanduser("~/.cache/firstbad")
    folder = os.path.join(home, "worker", "%s-3.%d-%s" % (fingerprint, minor, platform.machine()))
    is_installed = os.path.isdir(folder)

    greeting = {
        "minor": minor,
        "system": platform.system(),
        "machine": platform.machine(),
        "is_installed": is_installed,
    }
    # A login script may have left a line unfinished.
    print("\n" + GREETING_PREFIX + json.dumps(greeting), flush=True)
    if not python:
        return
    if not is_installed:
        install(folder)
    os.execv(python, [python, "-I", "-S", "-c", _START_WORKER, folder])


if __name__ == "__main__":
    main()
