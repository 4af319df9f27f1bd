"""How often `bench` is wrong, and how its clock compares: python -m benchmarks.kernels [ROUNDS]

A comparison can take 120 processes, so hundreds of whole ones would take hours. Instead real processes of
the harness are recorded once, in turns, and a comparison is started at every round of the recording and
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
from bisect_core.stages.numbers.benchmark import LOOKS
from testbed.harness_runs import by_harness
from testbed.simulation import Simulation

KERNEL = "def bench_sum():\n    return sum(range({}))\n"
LENGTH = 20_000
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
    """One for each of two cores, in bursts, so that they are more than a constant load."""
    processes = [subprocess.Popen([sys.executable, "-c", NEIGHBOUR]) for _ in range(2)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def seconds(folder, length):
    (folder / "kernel.py").write_text(KERNEL.format(length))
    return by_harness(folder, folder / "kernel.py", check=False)["sum"]["seconds"]


def record(folder, lengths, rounds):
    recorded = []
    for turn in range(rounds):
        order = list(enumerate(lengths))[:: 1 if turn % 4 in (0, 3) else -1]
        recorded.append({place: seconds(folder, length) for place, length in order})
    return recorded


def verdicts(recorded, other):
    def compare(start):
        used = Counter()

        def history(place, _):
            used[place] += 1
            return {
                "timings": (Timing("sum", "sum", seconds=recorded[start + used[place]][place and other]),)
            }

        return Simulation(history, 2, versions=("any",)).finish().result.kernels[0].results[1].verdict

    found = Counter(map(compare, range(len(recorded) - LOOKS[-1] - 3)))
    return ", ".join(f"{count} {verdict}" for verdict, count in found.most_common()) + f" of {found.total()}"


def beside_timeit(folder):
    """Each in fresh processes, in turns."""
    length = round(1000 * 10e-6 / median(seconds(folder, 1000) for _ in range(5)))
    timer = "import kernel, statistics, timeit; print(statistics.median(timeit.repeat(kernel.bench_sum, number=100, repeat=100)) / 100)"
    pairs = [
        (
            seconds(folder, length),
            float(subprocess.check_output([sys.executable, "-B", "-c", timer], cwd=folder)),
        )
        for _ in range(40)
    ]
    ratio = median(ours / theirs for ours, theirs in pairs)
    return f"a kernel of {median(theirs for _, theirs in pairs) * 1e6:.0f} µs: our time over timeit's is {ratio:.3f}"


def main():
    rounds = int(sys.argv[1]) if len(sys.argv) > 1 else 363
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        print(beside_timeit(folder), flush=True)
        idle = record(folder, [LENGTH, LENGTH, round(1.1 * LENGTH)], rounds)
        print("identical, idle:", verdicts(idle, 1))
        print("10% more work, idle:", verdicts(idle, 2), flush=True)
        with busy_neighbours():
            busy = record(folder, [LENGTH, LENGTH], rounds)
        print("identical, busy neighbours:", verdicts(busy, 1))


if __name__ == "__main__":
    main()
