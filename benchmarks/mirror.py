"""What a private view adds to a run: python -m benchmarks.mirror

The same small script, which writes one file, is run in place and then in a mirror. A run in the mirror
is timed with all that goes with it: following the user's edits, the hook, describing the file, and putting
the mirror back. The home is the real one of whoever runs this, and is only read.
"""

import importlib
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import print_heading, print_row, seconds_of
from bisect_core.model.request import Script, Workload
from envs.install import hooks
from envs.install.environment import Environment
from envs.run.mirror.outside_files import OutsideFiles
from envs.run.mirror.private_view import InPlace, Mirror
from envs.system.scratch import scratch_folder

RUNS = 15
SCRIPT = "open('result.txt', 'w').write('done')\n"


def add_files(folder, count, size=0):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        with (folder / f"{number}.bin").open("wb") as file:
            file.truncate(size)


def add_subfolders(folder):
    for number in range(1000):
        add_files(folder / "data" / str(number), 100)


FOLDERS = {
    "10 files": lambda folder: add_files(folder, 10),
    "100 GB in 100 sparse files": lambda folder: add_files(folder / "data", 100, 10**9),
    "100,000 files in one subfolder": lambda folder: add_files(folder / "data", 100_000),
    "100,000 files in 1,000 subfolders": add_subfolders,
    "100,000 files beside the script": lambda folder: add_files(folder, 100_000),
}


def run(view, folder, environment):
    with view.visit([environment.folder], []):
        variables = view.variables(environment.variables({}))
        subprocess.run(
            [environment.python, "run.py"], cwd=view.inside(str(folder)), env=variables, check=True
        )


def measure(title, folder, environment):
    (folder / "run.py").write_text(SCRIPT)
    workload = Workload(folder=str(folder), script=Script("run.py", SCRIPT, str(folder / "run.py")))
    in_place = [seconds_of(run, InPlace(), folder, environment) for _ in range(RUNS)]
    (folder / "result.txt").unlink()
    with scratch_folder(in_cache=True) as scratch:
        mirror = Mirror(workload, scratch, [], OutsideFiles())
        first = seconds_of(run, mirror, folder, environment)
        mirrored = [seconds_of(run, mirror, folder, environment) for _ in range(RUNS)]
    usual = median(in_place)
    added = median(mirrored) - usual
    print_row(title, f"{usual * 1000:.0f} ms", f"{added * 1000:.0f} ms", f"{first - usual:.2f} s")


def main():
    print_heading("folder", "a run in place", "added to each run", "added to the first")
    importlib.import_module("envs.run.written")  # or the first folder would pay for loading it
    with tempfile.TemporaryDirectory() as temporary:
        environment = Environment(Path(temporary, "environment"))
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment.prefix], check=True)
        hooks.install(environment.site)
        for number, (title, fill) in enumerate(FOLDERS.items()):
            folder = Path(temporary, str(number))
            fill(folder)
            measure(title, folder, environment)


if __name__ == "__main__":
    main()
