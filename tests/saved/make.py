"""Saves a hunt of every kind with the firstbad of a checkout, and beside each, what it shows of it.

    python -m tests.saved.make CHECKOUT FORMAT [NAME...]

Do this once for each new format, and leave the folders of the older ones as they are.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from testbed.index import Index, wait_until
from testbed.repository import Repository
from tests.support.saved import MADE_IN, SAVED, UNFINISHED, rewrite, write_wheels
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, VIA_GEAR, WRONG

SLEEPS = "import time\ndef spin():\n    time.sleep({})\n    return 0"
# These are saved before any report, so their environment is not collected.
UNREPORTED = ("wrong-output", "range", *UNFINISHED)


class User:
    """A folder, a home and an index, with nothing of this machine's own in them."""

    def __init__(self, checkout, name):
        self.name = name
        self.root = Path(MADE_IN, name)
        self.folder = self.root / "project"
        self.folder.mkdir(parents=True)
        self.index = Index()
        self.command = [sys.executable, checkout / "firstbad.py"]
        self.variables = {
            "PATH": os.defpath,
            "HOME": f"{MADE_IN}/home",
            "TMPDIR": str(self.root),
            "FIRSTBAD_HOME": str(self.root / "firstbad"),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": self.index.url,
        }
        self.write("repro.py", SCRIPT)

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def start(self, *arguments):
        command = [*self.command, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=self.variables, stdout=subprocess.DEVNULL)

    def firstbad(self, *arguments):
        assert self.start(*arguments).wait() in (0, 1)

    def run(self, *arguments):
        self.firstbad("run", "repro.py", *arguments)

    def wheels(self, *codes):
        """Put releases in a folder, and return the options that search them from 1.0."""
        write_wheels(self.root / "wheels", codes)
        return [*ENDS, "--no-index", "--find-links", self.root / "wheels"]

    def kill_at(self, version, *arguments):
        flag = self.root / "stall"  # outside the folder, of which a run has only a private view
        stall = f"if widget.__version__ == {version!r} and os.path.exists('{flag}'):\n"
        stall += f"    os.remove('{flag}')\n    time.sleep(99)\n"
        self.write("repro.py", f"import os, time, widget\n{stall}print(widget.spin())\n")
        flag.touch()
        process = self.start("run", "repro.py", *self.wheels(*UNFINISHED[self.name]), *arguments)
        wait_until(lambda: not flag.exists())
        process.kill()
        process.wait()


def story(user):
    warning = "spin() is deprecated and will be removed in 1.2"
    warns = f"import warnings\ndef spin():\n    warnings.warn({warning!r}, DeprecationWarning)\n    return 0"
    links = ["Changelog, https://example.invalid/changes"]
    user.index.publish("gear", "1", days_ago=200)
    user.index.publish("gear", "2", days_ago=52)
    user.index.history(warns, warns, "", "", GOOD, GOOD, requires=["gear"], links=links)
    user.run(*ENDS, "--bad", "1.3")


def dependency(user):
    for version, code, days_ago in [("1", GOOD, 40), ("2", GOOD, 20), ("3", BAD, 19), ("4", BAD, 18)]:
        user.index.publish("gear", version, code, days_ago)
    user.index.history(VIA_GEAR, VIA_GEAR, requires=["gear"])
    user.run(*ENDS)


def todays_dependencies(user):
    for version, code, days_ago in [("1", GOOD, 99), ("2", GOOD, 5), ("3", BAD, 4), ("4", BAD, 3)]:
        user.index.publish("gear", version, code, days_ago)
    user.index.history(VIA_GEAR, VIA_GEAR, requires=["gear"])
    user.run(*ENDS, "--bad", "1.1", "--timeout", "20")


def wrong_output(user):
    warning = "\nimport warnings\nwarnings.warn('old')"
    user.run(*user.wheels(GOOD, GOOD + warning, GOOD + warning, WRONG + warning))


def flaky(user):
    user.index.history(GOOD, GOOD, WRONG, WRONG)
    dice = f"with open('{user.root}/runs', 'a') as runs:\n"
    dice += "    runs.write('.')\n    dice = random.Random(runs.tell())\n"
    user.write(
        "repro.py", f"import random, widget\n{dice}assert not (widget.spin() and dice.random() < 0.6)\n"
    )
    user.run(*ENDS, "--quick")


def untestable(user):
    user.run(*user.wheels(GOOD, None, "raise SystemExit(125)", BAD))


def fix(user):
    user.index.history(BAD, BAD, GOOD, GOOD)
    user.run("--package", "widget", "--good", "1.3", "--bad", "1.0")


def environments(user):
    user.index.history(GOOD, GOOD, BAD, BAD)
    user.index.history("", "", name="gear")
    user.index.history("", "", name="spring")
    user.write("good.txt", "widget==1.0\ngear==1.0\nspring==1.0\n")
    user.write("bad.txt", "widget==1.3\ngear==1.1\nspring==1.1\n")
    user.run("--good", "good.txt", "--bad", "bad.txt")


def commits(user):
    repo = Repository(user.root / "widget")
    repo.commit(GOOD)
    repo.git("checkout", "-b", "feature")
    repo.commit(files={"notes": "1"})
    repo.commit(BAD, "Spin faster")
    repo.commit(files={"notes": "2"})
    repo.git("checkout", "main")
    good = repo.commit(files={"other": ""})
    repo.merge("feature", "Merge pull request #7 from fork/feature")
    repo.commit()
    user.run("--repo", repo.path, "--good", good)


def releases_then_commits(user):
    user.index.history(GOOD, BAD, BAD)
    repo = Repository(user.root / "widget")
    repo.commit(GOOD, tag="v1.0")
    repo.commit()
    repo.commit(BAD, "Spin faster (#42)")
    repo.commit(tag="v1.1")
    user.run(*ENDS, "--repo", repo.path)


def number(user):
    user.index.history(GOOD, GOOD, WRONG, WRONG)
    user.write(
        "repro.py", "import random, widget\nprint('loss:', 1 + widget.spin() + random.random() / 99)\n"
    )
    user.run(*ENDS, "--metric", "loss")


def benchmark(user):
    user.index.history(SLEEPS.format(0.002), SLEEPS.format(0.008))
    kernels = "def bench_spin():\n    return widget.spin()\ndef bench_rest():\n    time.sleep(0.002)\n"
    user.write("bench.py", f"import time, widget\n{kernels}")
    user.firstbad("bench", "bench.py", "--package", "widget", "--versions", "1.0", "1.1", "--max-runs", "16")


def by_hand(user):
    user.index.history(GOOD, GOOD, WRONG, WRONG)
    user.run(*ENDS, "--by-hand")
    for candidate, verdict in [("1.3", "bad"), ("1.0", "good"), ("1.1", "good"), ("1.2", "bad")]:
        user.firstbad("mark", "last", candidate, verdict)
        user.firstbad("resume", "last")


def mark_grid_shrink(user):
    unsafe = "import os\ndef spin():\n    assert os.environ.get('SAFE_MODE') != 'off'\n    return 0"
    user.index.history(GOOD, unsafe, unsafe, unsafe)
    user.write("repro.py", f"import json\nunused = json.dumps([])\n{SCRIPT}")
    user.run(*ENDS, "--env", "SAFE_MODE=off")
    user.firstbad("mark", "last", "1.2", "skip")
    user.firstbad("grid", "last", "--vary", "env:SAFE_MODE=off,on")
    user.firstbad("shrink", "last")


def no_difference(user):
    user.index.history(GOOD, BAD)
    user.write("repro.py", f"import yaml\n{SCRIPT}")
    user.run(*ENDS)


def swapped_ends(user):
    user.index.history(BAD, GOOD, GOOD)
    user.run(*ENDS, "--bad", "1.2")


def out_of_runs(user):
    user.index.history(*[GOOD] * 5, *[BAD] * 7)
    user.run(*ENDS, "--max-runs", "6")


HUNTS = {
    "story": story,
    "dependency": dependency,
    "todays-dependencies": todays_dependencies,
    "wrong-output": wrong_output,
    "flaky": flaky,
    "range": untestable,
    "fix": fix,
    "environments": environments,
    "commits": commits,
    "releases-then-commits": releases_then_commits,
    "number": number,
    "benchmark": benchmark,
    "by-hand": by_hand,
    "mark-grid-shrink": mark_grid_shrink,
    "no-difference": no_difference,
    "swapped-ends": swapped_ends,
    "out-of-runs": out_of_runs,
    "killed-in-search": lambda user: user.kill_at("1.2", "--timeout", "90"),
    "killed-in-follow-ups": lambda user: user.kill_at("1.3", "--bad", "1.1", "--timeout", "90"),
}


def save(checkout, name, folder):
    """Make one hunt, and save it in the folder with its name as its ID."""
    user = User(checkout, name)
    HUNTS[name](user)
    if name not in UNREPORTED:
        user.start("report", "last", "--plain").wait()
    user.index.close()
    (made,) = user.root.glob("firstbad/hunts/*.sqlite")
    neutral = {sys.prefix: "/opt/venv", sys.base_prefix: "/usr/local", str(checkout): "/opt/firstbad"}
    rewrite(made, {**neutral, f'"id":"{made.stem}"': f'"id":"{name}"'})
    shutil.copy(made, folder / f"{name}.sqlite")
    shutil.rmtree(MADE_IN)


def describe(checkout, saved):
    """Write down what the checkout shows of a hunt, where nothing is left of its folder or its cache."""
    hunts = Path(MADE_IN, "reader/hunts")
    hunts.mkdir(parents=True)
    shutil.copy(saved, hunts)
    variables = {
        "HOME": f"{MADE_IN}/home",
        "FIRSTBAD_HOME": hunts.parent,
        "PIP_CONFIG_FILE": os.devnull,
        "PYTHONPATH": checkout,
    }
    command = [sys.executable, "-P", SAVED.parent / "support/snapshot.py", saved.stem]
    saved.with_suffix(".json").write_bytes(subprocess.check_output(command, env=variables))
    shutil.rmtree(MADE_IN)


def main(checkout, version, *names):
    checkout = Path(checkout).resolve()
    folder = SAVED / version
    folder.mkdir(exist_ok=True)
    for name in names or HUNTS:
        save(checkout, name, folder)
        describe(checkout, folder / f"{name}.sqlite")


if __name__ == "__main__":
    main(*sys.argv[1:])
