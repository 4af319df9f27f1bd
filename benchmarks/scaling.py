"""The cost of many candidates and of many runs: python -m benchmarks.scaling"""

import multiprocessing
import os
import random
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median

import psutil

from app.hunt import loop
from app.hunt.saved_hunts import Hunt
from app.inputs.preparation import prepare
from bisect_core.model.request import Followups, Indexes, Request, Script, Target, Workload
from bisect_core.model.runs import Probe
from envs.system.stopping import Stop
from testbed.index import wheel
from testbed.simulation import Simulation, failing

# Every run prints 20 kB that no other run prints.
SCRIPT = "import os, widget\nprint(os.urandom(10_000).hex())\nassert widget.__version__ == '1.0'"


def seconds_of(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def choosing():
    bare = median(
        seconds_of(lambda: subprocess.run([sys.executable, "-I", "-S", "-c", ""])) for _ in range(30)
    )
    rng, choices = random.Random(0), []
    simulation = Simulation(failing(rng, 6789, 0.1, 0.6), 10_000, rng.sample(range(1, 9999), 2000))
    while True:
        began = time.perf_counter()
        step = simulation.next_step()
        choices.append(time.perf_counter() - began)
        if not isinstance(step, Probe):
            break
        simulation.carry_out(step)
    print(
        f"Choosing among 10,000 candidates, in starts of a bare interpreter ({bare * 1000:.1f} ms): "
        f"median {median(choices) / bare:.2f}, slowest {max(choices) / bare:.2f}, of {len(choices)} choices"
    )


def peak_memory(runs):
    """Of the real loop, store and planner, on real runs. No hunt lasts this long by itself, so it is made to."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["FIRSTBAD_HOME"] = f"{folder}/home"
        for version in ("1.0", "1.1"):
            filename, data = wheel("widget", version, "")
            Path(folder, filename).write_bytes(data)
        indexes = Indexes(find_links=(folder,), no_index=True)
        request = Request(
            target=Target(package="widget", good="1.0"),
            workload=Workload(folder=folder, script=Script("repro.py", SCRIPT)),
            followups=Followups(quick=True),
            indexes=indexes,
        )
        request, listing = prepare(request)
        peak = 0
        with (
            Hunt.create(request, listing) as hunt,
            loop.running(hunt, request, Stop(), lambda _: None) as running,
        ):
            while hunt.log.spent < runs:
                step, recipe = running.plan(), listing.candidates[hunt.log.spent % 2].recipe
                running.meet(step if isinstance(step, Probe) else Probe("search", recipe, 60))
                peak = max(peak, psutil.Process().memory_info().rss)
        return peak


if __name__ == "__main__":
    choosing()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        short, long = fresh.map(peak_memory, (1000, 10_000))
    print(
        f"Peak memory, 10,000 runs over 1,000: {long / short:.2f} ({long / 1e6:.0f} and {short / 1e6:.0f} MB)"
    )
