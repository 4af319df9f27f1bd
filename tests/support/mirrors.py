"""Runs commands in a real mirror, without a hunt around them."""

import os
import stat
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bisect_core.model.request import Workload
from bisect_core.model.written_files import Footprint
from envs.run.mirror.outside_files import OutsideFiles
from envs.run.mirror.private_view import Mirror

TOO_LARGE_TO_COPY = 200 * 2**20


@dataclass
class Ran:
    output: str
    files: dict[str, str]  # their renditions, by name
    footprint: Footprint


class Slot:
    def __init__(self, environment, scratch, folder, outside=None, **workload):
        scratch.mkdir()
        self.environment = environment
        self.workload = Workload(folder=str(folder), **workload)
        self.mirror = Mirror(self.workload, scratch, [], outside or OutsideFiles())

    def python(self, code):
        return self.run([self.environment.python, "-c", code])

    def run(self, command):
        """Run a shell command, or a list of arguments. It must succeed."""
        mirror = self.mirror
        with mirror.visit([self.environment.folder], []) as visit:
            done = subprocess.run(
                command,
                shell=isinstance(command, str),
                cwd=mirror.inside(self.workload.folder),
                env=mirror.variables(self.environment.variables({"PYTHONUTF8": "1"})),
                capture_output=True,
                encoding="utf-8",
                timeout=60,
            )
        assert done.returncode == 0, done.stderr
        files = {file.path: file.rendition for file in visit.files}
        return Ran(mirror.with_real_paths(done.stdout).strip(), files, visit.footprint)


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def make_sparse(path, size=TOO_LARGE_TO_COPY):
    with path.open("wb") as file:
        file.truncate(size)


def state_of(folder):
    """All that can be known of the files under a folder, short of the content of a large one."""
    state = {}
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in [*folders, *files]):
            status = path.lstat()
            state[path] = [status.st_mode, status.st_ino, status.st_size, status.st_mtime_ns]
            if stat.S_ISREG(status.st_mode) and status.st_size < 2**20 and os.access(path, os.R_OK):
                state[path].append(path.read_bytes())
    return state
