"""Runs first at the other end of SSH (Python 3.6+): installs the worker if need be, and starts it.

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

MARK = "firstbad-worker "
PLACES = (
    ".pyenv/versions/*",
    ".local/share/uv/python/*",
    "mini*",
    "anaconda3",
    "mini*/envs/*",
    ".conda/envs/*",
)


def find_python(preferred: int) -> "tuple[str, int] | None":
    names = [shutil.which("python3.%d" % minor) for minor in (preferred, *range(20, 10, -1))]
    paths = [path for place in PLACES for path in glob.glob(os.path.expanduser("~/%s/bin/python3" % place))]
    for path in filter(None, [names[0], sys.executable, *names[1:], *paths]):
        answer = subprocess.run(
            [path, "-I", "-c", "import sys; print(sys.version_info[1])"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        if answer.returncode == 0 and int(answer.stdout) >= 11:
            return path, int(answer.stdout)
    return None


def read(count: int) -> bytes:
    """Without a buffer, since the rest of the stream is the worker's."""
    data = bytearray()
    while len(data) < count:
        data += os.read(0, min(count - len(data), 2**20)) or sys.exit()
    return bytes(data)


def install(folder: str) -> None:
    os.makedirs(os.path.dirname(folder), exist_ok=True)
    archive, draft = (
        zipfile.ZipFile(io.BytesIO(read(int(read(16))))),
        tempfile.mkdtemp(dir=os.path.dirname(folder)),
    )
    archive.extractall(draft)
    os.chmod(os.path.join(draft, "bin", "uv"), 0o755)
    try:
        os.rename(draft, folder)
    except OSError:  # another connection was faster
        shutil.rmtree(draft)


def main() -> None:
    python, minor = find_python(int(sys.argv[2])) or ("", 0)
    home = os.environ.get("FIRSTBAD_HOME") or os.path.expanduser("~/.cache/firstbad")
    folder = os.path.join(home, "worker", "%s-3.%d-%s" % (sys.argv[1], minor, platform.machine()))
    facts = {
        "minor": minor,
        "system": platform.system(),
        "machine": platform.machine(),
        "installed": os.path.isdir(folder),
    }
    print("\n" + MARK + json.dumps(facts), flush=True)
    if python:
        if not facts["installed"]:
            install(folder)
        start = "import sys; sys.path.insert(0, sys.argv[1]); import app.workers.server as it; it.serve()"
        os.execv(python, [python, "-I", "-S", "-c", start, folder])


if __name__ == "__main__":
    main()
