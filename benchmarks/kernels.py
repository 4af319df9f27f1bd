"""How often `bench` is wrong, and how its clock compares: python -m benchmarks.kernels [ROUNDS]

A comparison can take 80 processes, so hundreds of whole ones would take hours. Instead real processes of
the harness are recorded once, side by side, and a comparison is started at every round of the recording and
goes through the real planner. Neighbouring comparisons thus share rounds.
"""

import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from statistics import median

from bisect_core.model.runs import Timing
from bisect_core.stages.numbers.settling import LOOKS
from testbed.harness_runs import by_harness
from testbed.side_by_side import seconds_by_kernel
from testbed.simulation import Simulation

KERNEL = "def bench_sum():\n    return sum(range({}))\n"
LENGTH = 20_000
TIMEIT = """
import kernel, statistics, timeit
print(statistics.median(timeit.repeat(kernel.bench_sum, number=100, repeat=100)) / 100)
"""
NEIGHBOUR = """
import random, time
while True:
    end = time.monotonic() + random.uniform(0.05, 1)
    while time.monotonic() < end:
        bytearray(20_000_000)
    time.sleep(random.uniform(0, 0.3))
"""


@contextmanager
def busy_neighbours():
    """Keep two cores busy in bursts, which disturb more than a constant load."""
    processes = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in range(2)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def seconds(folder, length):
    """Time the sum of this many numbers, in one process of the harness."""
    (folder / "kernel.py").write_text(KERNEL.format(length))
    return by_harness(folder, folder / "kernel.py", check=False)["sum"]["seconds"]


def record(folder, lengths, rounds):
    """Time each length once a round, in slices that alternate."""
    files = [folder / f"version{place}.py" for place in range(len(lengths))]
    for file, length in zip(files, lengths, strict=True):
        file.write_text(KERNEL.format(length))
    return [[timed["sum"] for timed in seconds_by_kernel(files)] for _ in range(rounds)]


def verdict(recorded, other, start):
    """Replay the recording from a round on, as a comparison of the first length with another."""
    sides = (0, other)
    used = Counter()

    def history(place, _):
        used[place] += 1
        times = recorded[start + used[place]]
        return {"timings": (Timing("sum", "sum", seconds=times[sides[place]]),)}

    (kernel,) = Simulation(history, 2, versions=("any",)).finish().result.kernels
    return kernel.results[1].verdict


def verdicts(recorded, other):
    # The longest comparison must still fit into the rest of the recording.
    starts = range(len(recorded) - LOOKS[-1] - 3)
    found = Counter(verdict(recorded, other, start) for start in starts)
    counts = ", ".join(f"{count} {name}" for name, count in found.most_common())
    return f"{counts} of {found.total()}"


def beside_timeit(folder):
    """Time a kernel of about 10 µs with the harness and with timeit, in fresh processes and in turns."""
    seconds_per_number = median(seconds(folder, 1000) for _ in range(5)) / 1000
    length = round(10e-6 / seconds_per_number)
    ratios = []
    sliced_ratios = []
    their_times = []
    for _ in range(40):
        ours = seconds(folder, length)
        (sliced,) = record(folder, [length], 1)[0]
        theirs = float(subprocess.check_output([sys.executable, "-B", "-c", TIMEIT], cwd=folder))
        ratios.append(ours / theirs)
        sliced_ratios.append(sliced / theirs)
        their_times.append(theirs)
    found = f"{median(ratios):.3f} alone, and {median(sliced_ratios):.3f} in slices"
    return f"a kernel of {median(their_times) * 1e6:.0f} µs: our time over timeit's is {found}"


def main(rounds=293):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(beside_timeit(folder), flush=True)
        idle = record(folder, [LENGTH, LENGTH, round(1.1 * LENGTH)], int(rounds))
        print("identical, idle:", verdicts(idle, other=1))
        print("10% more work, idle:", verdicts(idle, other=2), flush=True)
        with busy_neighbours():
            busy = record(folder, [LENGTH, LENGTH], int(rounds))
        print("identical, busy neighbours:", verdicts(busy, other=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
