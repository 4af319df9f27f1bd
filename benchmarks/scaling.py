"""The cost of many candidates and of many runs: python -m benchmarks.scaling [RUNS]"""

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
from app.inputs.ranges.preparation import prepare
from benchmarks.common import seconds_of
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.request import Followups, Indexes, Request, Script, Target, Workload
from bisect_core.model.runs import Probe
from envs.system.stopping import Stop
from testbed.index import wheel
from testbed.simulation import Simulation, failing

# Every run prints 20 kB that no other run prints.
SCRIPT = "import os, widget\nprint(os.urandom(10_000).hex())\nassert widget.__version__ == '1.0'"


def seconds_of_each_choice():
    """Time the planner through a flaky hunt among 10,000 candidates, a fifth of which do not install."""
    rng = random.Random(0)
    history = failing(rng, step=6789, before=0.1, after=0.6)
    simulation = Simulation(history, 10_000, untestable=rng.sample(range(1, 9999), 2000))
    seconds = []
    while True:
        began = time.perf_counter()
        plan = simulation.plan()
        seconds.append(time.perf_counter() - began)
        if not plan.needs:
            return seconds
        simulation.carry_out(plan.needs[0])


def choosing():
    bare_start = [sys.executable, "-I", "-S", "-c", ""]
    bare = median(seconds_of(subprocess.run, bare_start) for _ in range(30))
    choices = seconds_of_each_choice()
    print(
        f"Choosing among 10,000 candidates, in starts of a bare interpreter ({bare * 1000:.1f} ms): "
        f"median {median(choices) / bare:.2f}, slowest {max(choices) / bare:.2f}, of {len(choices)} choices"
    )


def peak_memory(runs):
    """Measure the real loop, store and planner over this many real runs."""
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
                if running.plan().needs:
                    running.take_a_step()
                else:
                    # No hunt lasts this long by itself, so its two releases are run on, in turns.
                    recipe = listing.candidates[hunt.log.spent % 2].recipe
                    running.run_once(Probe(Purpose(Stage.SEARCH), recipe, 60))
                peak = max(peak, psutil.Process().memory_info().rss)
        return peak


def main(runs=10_000):
    choosing()
    many = int(runs)
    few = many // 10
    # Each hunt gets a new process, so that neither inherits the other's memory.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        short, long = fresh.map(peak_memory, (few, many))
    megabytes = f"{long / 1e6:.0f} and {short / 1e6:.0f} MB"
    print(f"Peak memory, {many:,} runs over {few:,}: {long / short:.2f} ({megabytes})")


if __name__ == "__main__":
    main(*sys.argv[1:])
