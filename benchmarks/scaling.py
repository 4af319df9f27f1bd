"""The cost of many candidates and of many runs: python -m benchmarks.scaling"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks.simulation import Simulation, failing
from bisect_core.model import Probe
from tests.index import wheel

ENTRY_POINT = Path(__file__).parents[1] / "firstbad.py"
# Every run prints 20 kB that no other run prints. The good end fails too, a little less often than the
# smallest step that the search allows for, so that nothing is settled before the limit on runs.
SCRIPT = """
import os, widget
print(os.urandom(10_000).hex())
with open(widget.__version__, "a") as runs:
    runs.write(".")
    raise SystemExit(runs.tell() % (101 if widget.__version__ == "1.0" else 100) == 1 and runs.tell() > 0)
"""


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
        step = simulation.planner.next()
        choices.append(time.perf_counter() - began)
        if not isinstance(step, Probe):
            break
        simulation.carry_out(step)
    print(
        f"Choosing among 10,000 candidates, in starts of a bare interpreter ({bare * 1000:.1f} ms): "
        f"median {median(choices) / bare:.2f}, slowest {max(choices) / bare:.2f}, of {len(choices)} choices"
    )


def peak_memory(runs):
    """Of the real command, on real runs."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for version in ("1.0", "1.1", "1.2"):
            filename, data = wheel("widget", version, "")
            (folder / filename).write_bytes(data)
        (folder / "repro.py").write_text(SCRIPT)
        options = [
            "--package",
            "widget",
            "--good",
            "1.0",
            "--no-index",
            "--find-links",
            ".",
            "--max-runs",
            str(runs),
        ]
        hunt = psutil.Popen(
            [sys.executable, ENTRY_POINT, "run", "repro.py", *options, "--confidence", "0.999999999999"],
            cwd=folder,
            env={**os.environ, "FIRSTBAD_HOME": str(folder / "home")},
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        peak = 0
        while hunt.poll() is None:
            peak = max(peak, hunt.memory_info().rss)
            time.sleep(0.05)
        assert f"No sure answer after {runs:,} runs".encode() in hunt.stdout.read()
        return peak


if __name__ == "__main__":
    choosing()
    short, long = peak_memory(1000), peak_memory(10_000)
    print(
        f"Peak memory of 10,000 runs over that of 1,000: {long / short:.2f} ({long / 1e6:.0f} and {short / 1e6:.0f} MB)"
    )
