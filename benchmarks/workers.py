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
from bisect_core.model.purposes import Stage
from testbed import ENTRY_POINT
from testbed.index import Index
from testbed.machines import ssh_hosts
from testbed.simulation import Simulation, failing

CANDIDATES = 255
STEP = 171
WAIT_SECONDS = 5
REAL_WORKERS = (1, 3, 15)
SIMULATED_WORKERS = (2, 3, 7, 15, 16, 32, 64, 128, 254, 256)


def search_seconds(folder, hosts):
    """Hunt on these hosts, and time it from the last run at the ends to the first that confirms."""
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
    for host in hosts:
        command += ["--ssh", host]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    runs = []
    with Hunt.open("last") as hunt:
        assert hunt.result.first_bad == f"1.{STEP}"
        for recipe in hunt.log.builds:
            runs += [run.load() for run in hunt.log.every_run(recipe)]
    began = max(run.started + run.seconds for run in runs if run.purpose.stage in (Stage.ENDS, Stage.QUALIFY))
    ended = min(run.started for run in runs if run.purpose.stage is Stage.CONFIRM)
    return ended - began


def real():
    index = Index()
    for minor in range(CANDIDATES + 1):
        index.publish("widget", f"1.{minor}", f"assert {minor} < {STEP}")
    hosts = [f"worker{number}" for number in range(max(REAL_WORKERS))]
    with tempfile.TemporaryDirectory() as folder, ssh_hosts(Path(folder, "ssh"), hosts) as programs:
        os.environ.update(
            FIRSTBAD_HOME=f"{folder}/home",
            PIP_CONFIG_FILE=os.devnull,
            PIP_INDEX_URL=index.url,
            PIP_FIND_LINKS="",
            PATH=f"{programs}{os.pathsep}{os.environ['PATH']}",
        )
        Path(folder, "repro.py").write_text(f"import time\ntime.sleep({WAIT_SECONDS})\nimport widget")
        seconds = {}
        for count in REAL_WORKERS:
            # No hunt may profit from what the one before it installed.
            for cache in Path(folder).glob("ssh/*/cache"):
                shutil.rmtree(cache)
            seconds[count] = search_seconds(folder, hosts[:count])
            share = seconds[count] / seconds[1]
            print(f"{count} over SSH: {seconds[count]:.1f} s, {share:.2f} of one worker's time", flush=True)
    index.close()


def search_rounds(workers, step):
    history = failing(random.Random(0), step, before=0, after=1)
    simulation = Simulation(history, CANDIDATES + 1, slots=workers)
    simulation.finish()
    return simulation.search_rounds


def simulated():
    for count in SIMULATED_WORKERS:
        rounds = mean(search_rounds(count, step) for step in range(1, CANDIDATES, 16))
        print(f"{count} simulated: {rounds:.1f} rounds", flush=True)


if __name__ == "__main__":
    simulated()
    real()
