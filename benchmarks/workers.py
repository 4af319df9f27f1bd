"""What more workers gain: python -m benchmarks.workers

Real workers behind a real sshd on loopback search 255 candidates with a script that waits. Then more
workers than fit on one machine are simulated, through the real planner.
"""

import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

from app.hunt.saved_hunts import Hunt
from benchmarks.speed import ENTRY_POINT
from testbed.index import Index
from testbed.machines import ssh_hosts
from testbed.simulation import Simulation, failing

CANDIDATES, STEP, WAIT = 255, 171, 5


def search_seconds(folder, hosts):
    """From the end of the last run at the ends to the start of the first that confirms."""
    options = [word for host in hosts for word in ("--ssh", host)]
    command = [
        sys.executable,
        ENTRY_POINT,
        "run",
        "repro.py",
        "--package",
        "widget",
        "--good",
        "1.0",
        "--quick",
    ]
    subprocess.run([*command, *options], cwd=folder, check=True, capture_output=True)
    with Hunt.open("last") as hunt:
        assert hunt.log.result.first_bad == f"1.{STEP}"
        seen = [run.load() for recipe in hunt.log.builds for run in hunt.log.every_run(recipe)]
    began = max(one.started + one.seconds for one in seen if one.stage.startswith(("ends", "qualify")))
    return min(one.started for one in seen if one.stage.startswith("confirm")) - began


def real():
    index, hosts = Index(), [f"worker{number}" for number in range(15)]
    for minor in range(CANDIDATES + 1):
        index.publish("widget", f"1.{minor}", f"assert {minor} < {STEP}")
    with tempfile.TemporaryDirectory() as name, ssh_hosts(Path(name, "ssh"), hosts) as programs:
        os.environ.update(
            FIRSTBAD_HOME=f"{name}/home",
            PIP_CONFIG_FILE=os.devnull,
            PIP_INDEX_URL=index.url,
            PIP_FIND_LINKS="",
        )
        os.environ["PATH"] = f"{programs}{os.pathsep}{os.environ['PATH']}"
        seconds = {}
        for count in (1, 3, 15):
            for cache in Path(name).glob("ssh/*/cache"):
                shutil.rmtree(cache)
            Path(name, "repro.py").write_text(f"import time\ntime.sleep({WAIT})\nimport widget")
            seconds[count] = search_seconds(name, hosts[:count])
            print(
                f"{count} over SSH: {seconds[count]:.1f} s, {seconds[count] / seconds[1]:.2f} of one worker's time",
                flush=True,
            )
    index.close()


def simulated():
    for count in (2, 3, 7, 15, 16, 32, 64, 128, 254, 256):
        hunts = [
            Simulation(failing(random.Random(0), step, 0, 1), CANDIDATES + 1, slots=count)
            for step in range(1, CANDIDATES, 16)
        ]
        for hunt in hunts:
            hunt.finish()
        print(f"{count} simulated: {mean(hunt.search_rounds for hunt in hunts):.1f} rounds", flush=True)


if __name__ == "__main__":
    simulated()
    real()
