"""The harness beside triton.testing.do_bench: python -m benchmarks.gpu_timing

It needs a GPU, and torch and triton in the Python that runs it. The target is agreement within 3%.
"""

import json
import os
import runpy
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from kernels_bench import HARNESS, SUITES

ROUNDS = 5


def by_harness(folder, file=SUITES["torch"], check=True):
    """What one process of the harness reports, by kernel."""
    report = folder / "report"
    report.write_text("")
    orders = json.dumps({"strict": True, "check": check})
    command = [sys.executable, HARNESS, file, file, folder, orders]
    subprocess.run(
        command, env=os.environ | {"FIRSTBAD_REPORT": str(report)}, check=True, capture_output=True
    )
    timings = (json.loads(line.removeprefix("kernel ")) for line in report.read_text().splitlines())
    return {timing["key"]: timing for timing in timings}


def main():
    from triton.testing import do_bench

    names = runpy.run_path(str(SUITES["torch"]))
    ratios = {}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(ROUNDS):
            for key, timing in by_harness(Path(folder), check=False).items():
                kernel, sizes = names[f"bench_{timing['name']}"], [timing["size"]] if timing["size"] else []
                theirs = do_bench(lambda kernel=kernel, sizes=sizes: kernel(*sizes), return_mode="median")
                ratios.setdefault(key, []).append(timing["seconds"] * 1000 / theirs)
    for key, found in ratios.items():
        print(f"{key}: our time over do_bench's is {median(found):.3f}")


if __name__ == "__main__":
    main()
