"""Whole hunts beside the loops that people write by hand: python -m benchmarks.speed [ROUNDS] [PACKAGE]

It needs the public index. Each loop is a binary search with one run per version, the ends included, and
is given the list of versions for free. Every contender starts a round with empty caches of its own, and
then hunts again with another script, whose step is elsewhere.
"""

import json
import os
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

from uv import find_uv_bin

from benchmarks.common import call, print_heading, print_row
from testbed import ENTRY_POINT

UV = find_uv_bin()
PYTHON = sys.executable
PYTHON_IN_ENVIRONMENT = "Scripts/python.exe" if os.name == "nt" else "bin/python"


@dataclass
class Case:
    versions: list[str]
    scripts: dict[str, str]  # by the release that breaks each
    needs: tuple[str, ...] = ()  # for the loops, which do not date their dependencies


CASES = {
    "packaging": Case(
        "20.9 21.0 21.1 21.2 21.3 22.0 23.0 23.1 23.2 24.0".split(),
        {
            "22.0": "from packaging.version import parse\nparse('nightly')",
            "23.2": "from packaging import utils\nassert not hasattr(utils, 'is_normalized_name')",
        },
    ),
    "pandas": Case(
        "2.0.0 2.0.1 2.0.2 2.0.3 2.1.0 2.1.1 2.1.2 2.1.3 2.1.4 2.2.0 2.2.1 2.2.2 2.2.3".split(),
        {
            "2.1.0": "import pandas\nassert not hasattr(pandas.DataFrame, 'map')",
            "2.2.0": "import pandas\nassert pandas.offsets.Hour().freqstr == 'H'",
        },
        ("numpy<2",),
    ),
}


def virtualenv_and_pip(folder, environment, python, requirements):
    call(folder, PYTHON, "-m", "virtualenv", environment)
    call(folder, python, "-m", "pip", "install", *requirements)


def virtualenv_and_uv(folder, environment, python, requirements):
    call(folder, PYTHON, "-m", "virtualenv", "--no-seed", environment)
    call(folder, UV, "pip", "install", "--python", python, *requirements)


def uv_alone(folder, environment, python, requirements):
    call(folder, UV, "venv", "--python", PYTHON, environment)
    call(folder, UV, "pip", "install", "--python", python, *requirements)


def by_hand(install, folder, package, case):
    """Search as a person's own loop would, with a fresh environment for each version."""

    def is_good(place):
        environment = Path(tempfile.mkdtemp(dir=folder))
        python = environment / PYTHON_IN_ENVIRONMENT
        install(folder, environment, python, [f"{package}=={case.versions[place]}", *case.needs])
        return call(folder, python, "repro.py", check=False).returncode == 0

    good = 0
    bad = len(case.versions) - 1
    assert is_good(good)
    assert not is_good(bad)
    while bad - good > 1:
        middle = (good + bad) // 2
        if is_good(middle):
            good = middle
        else:
            bad = middle
    return case.versions[bad]


def firstbad(folder, package, case):
    target = ["--package", package, "--good", case.versions[0], "--bad", case.versions[-1]]
    done = call(folder, PYTHON, ENTRY_POINT, "run", "repro.py", *target, "--quick", "--json")
    return json.loads(done.stdout)["first_bad"]


CONTENDERS = {
    "firstbad": firstbad,
    "virtualenv + pip loop": partial(by_hand, virtualenv_and_pip),
    "virtualenv + uv loop": partial(by_hand, virtualenv_and_uv),
    "uv venv + uv loop": partial(by_hand, uv_alone),
}


def race(package, case, rounds):
    """Return the median seconds of each contender's first hunt (turn 0) and its second (turn 1)."""
    seconds = defaultdict(list)
    for _ in range(rounds):
        for name, hunt in CONTENDERS.items():
            with tempfile.TemporaryDirectory() as folder:
                for turn, (culprit, script) in enumerate(case.scripts.items()):
                    Path(folder, "repro.py").write_text(script)
                    began = time.perf_counter()
                    assert hunt(Path(folder), package, case) == culprit
                    seconds[name, turn].append(time.perf_counter() - began)
    return {key: median(times) for key, times in seconds.items()}


def main(rounds=3, *packages):
    print_heading("package", "contender", "cold caches", "its time ÷ ours", "second hunt", "its time ÷ ours")
    for package in packages or CASES:
        seconds = race(package, CASES[package], int(rounds))
        for name in CONTENDERS:
            cells = []
            for turn in (0, 1):
                ratio = seconds[name, turn] / seconds["firstbad", turn]
                cells += [f"{seconds[name, turn]:.2f} s", f"{ratio:.2f}"]
            print_row(package, name, *cells)


if __name__ == "__main__":
    main(*sys.argv[1:])
