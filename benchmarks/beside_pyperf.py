"""`firstbad bench` beside pyperf, on four numpy kernels and three releases: python -m benchmarks.beside_pyperf

Both have their default settings, and start with empty caches. Their times include the installs, which for
pyperf are by `uv venv` and uv. The target is a quarter of pyperf's time, with at most half of the cells unsure.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from uv import find_uv_bin

from benchmarks.common import call, print_heading, print_row, seconds_of
from envs.install.environment import Environment

FIRSTBAD = Path(__file__).parents[1] / "firstbad.py"
RELEASES = ("1.26.4", "2.0.2", "2.2.6")
KERNELS = """
import numpy as np

rng = np.random.RandomState(0)
square = rng.rand(256, 256)
numbers = rng.rand(100_000)
table = rng.rand(1000, 1000)

def bench_matmul():
    return square @ square

def bench_sort():
    return np.sort(numbers)

def bench_sum():
    return table.sum(axis=1)

def bench_exp():
    return np.exp(numbers)
"""
FOR_PYPERF = """
import kernels, pyperf

runner = pyperf.Runner()
for name, kernel in vars(kernels).items():
    if name.startswith("bench_"):
        runner.bench_func(name, kernel)
"""


def by_pyperf(folder):
    (folder / "for_pyperf.py").write_text(FOR_PYPERF)
    uv = find_uv_bin()
    for release in RELEASES:
        environment = Environment(folder / release)
        call(folder, uv, "venv", "--python", sys.executable, environment.prefix)
        call(folder, uv, "pip", "install", "--python", environment.python, f"numpy=={release}", "pyperf")
        call(folder, environment.python, "for_pyperf.py", "--output", f"{release}.json")


def by_firstbad(folder):
    options = ("--package", "numpy", "--versions", *RELEASES, "--python", sys.executable, "--json")
    done = call(folder, sys.executable, FIRSTBAD, "bench", "kernels.py", *options)
    return json.loads(done.stdout)["kernels"]


def folder_with_kernels(parent, name):
    folder = Path(parent, name)
    folder.mkdir()
    (folder / "kernels.py").write_text(KERNELS)
    return folder


def main():
    with tempfile.TemporaryDirectory() as parent:
        began = time.perf_counter()
        kernels = by_firstbad(folder_with_kernels(parent, "firstbad"))
        ours = time.perf_counter() - began

        print_heading("kernel", "release", "ratio", "interval", "verdict", "processes")
        verdicts = []
        for kernel in kernels:
            for cell in kernel["results"][1:]:
                verdicts.append(cell["verdict"])
                figures = f"{cell['ratio']:.3f}", "{:.3f} to {:.3f}".format(*cell["interval"])
                print_row(kernel["key"], cell["candidate"], *figures, cell["verdict"], len(cell["samples"]))
        print(
            f"\nfirstbad: {ours:.0f} s, {verdicts.count('unsure')} of {len(verdicts)} cells unsure",
            flush=True,
        )

        theirs = seconds_of(by_pyperf, folder_with_kernels(parent, "pyperf"))
        print(f"pyperf: {theirs:.0f} s, which is {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main()
