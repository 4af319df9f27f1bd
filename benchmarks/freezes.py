"""How the start of a hunt grows with the size of two freezes: python -m benchmarks.freezes

Every package comes from one --find-links folder. The start is all that comes before the first install:
reading the ends, listing their packages, and choosing the interpreter. Each is timed in a new process.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import call, print_heading, print_row
from testbed.index import wheel

SIZES = (100, 1000)
ROUNDS = 5
START = """
import sys, time
sys.path.insert(0, sys.argv[1])
from app.cli.arguments import parser, requests
from app.inputs.ranges.preparation import prepare
words = "run repro.py --good old.txt --bad new.txt --no-index --find-links wheels".split()
request = requests.for_run(parser.parse(words))
began = time.perf_counter()
_, listing = prepare(request)
print(time.perf_counter() - began, len(listing.candidates[0].recipe.held))
"""


def make_project(folder, size):
    (folder / "wheels").mkdir(parents=True)
    (folder / "repro.py").write_text("import part0\n")
    names = [f"part{number}" for number in range(size)]
    for file, version in (("old.txt", "1.0"), ("new.txt", "1.1")):
        (folder / file).write_text("".join(f"{name}=={version}\n" for name in names))
        for name in names:
            file_name, content = wheel(name, version, "")
            (folder / "wheels" / file_name).write_bytes(content)


def seconds_to_start(size):
    """Return the time of a first start, with empty caches."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        make_project(folder, size)
        seconds, held = call(folder, sys.executable, "-c", START, Path(__file__).parents[1]).stdout.split()
    assert int(held) == size
    return float(seconds)


def main():
    rounds = [[seconds_to_start(size) for size in SIZES] for _ in range(ROUNDS)]
    medians = [median(times) for times in zip(*rounds, strict=True)]
    print_heading("packages", "start", f"against {SIZES[0]}")
    for size, seconds in zip(SIZES, medians, strict=True):
        print_row(f"{size:,}", f"{seconds:.2f} s", f"{seconds / medians[0]:.1f}")


if __name__ == "__main__":
    main()
