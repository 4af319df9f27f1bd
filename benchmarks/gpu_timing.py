"""The harness beside triton.testing.do_bench: python -m benchmarks.gpu_timing

It needs a GPU, and torch and triton in the Python that runs it. The target is agreement within 3%,
and the exit status is 1 if a kernel misses it.
"""

import runpy
import sys
import tempfile
from collections import defaultdict
from functools import partial
from pathlib import Path
from statistics import median

from kernels_bench import SUITES
from testbed.harness_runs import by_harness

ROUNDS = 3
TOLERANCE = 0.03


def by_triton(suite, timing):
    """Time the kernel that the harness timed, and return its seconds."""
    from triton.testing import do_bench

    call = suite[f"bench_{timing['name']}"]
    if timing["size"]:
        call = partial(call, timing["size"])
    return do_bench(call, return_mode="median") / 1000


def main():
    suite = runpy.run_path(str(SUITES["torch"]))
    ratios = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            for key, timing in by_harness(Path(folder), check=False).items():
                if not timing.get("skipped"):
                    ratios[key].append(timing["seconds"] / by_triton(suite, timing))
    for key, found in ratios.items():
        print(f"{key}: our time over do_bench's is {median(found):.3f}")
    missed = [key for key, found in ratios.items() if abs(median(found) - 1) > TOLERANCE]
    if missed:
        sys.exit(f"Off by over {TOLERANCE:.0%}: {', '.join(missed)}")


if __name__ == "__main__":
    main()
