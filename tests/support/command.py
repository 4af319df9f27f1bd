"""The real command, as a user runs it."""

import json
import os
import subprocess
import sys
from pathlib import Path

from testbed import ENTRY_POINT
from tests.support.widget import ENDS

_TIMEOUT = 180  # seconds


class Firstbad:
    """The real command, in the user's folder."""

    command = (sys.executable, str(ENTRY_POINT))

    def __init__(self, folder, forks=None):
        self._forks = forks
        self.folder, self.home = folder, Path(os.environ["FIRSTBAD_HOME"])
        self._started = []

    def __call__(self, *arguments, stdin=""):
        words = list(map(str, arguments))
        if self.command == Firstbad.command and self._forks and self._forks.can_serve:
            done = self._forks.run(words, stdin, _TIMEOUT)
        else:
            command = [*self.command, *words]
            done = subprocess.run(
                command, input=stdin, capture_output=True, encoding="utf-8", timeout=_TIMEOUT
            )
        assert 'firstbad.py", line' not in done.stderr, done.stderr
        return done

    def json(self, command, *arguments):
        done = self(command, "--json", *arguments)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def hunt(self, *arguments, script=None):
        """As far as the first answer."""
        return self.run(*ENDS, "--quick", *arguments, script=script)

    def run(self, *arguments, script=None):
        if script:
            (self.folder / "repro.py").write_text(script, encoding="utf-8")
        done = self("run", "repro.py", "--json", *arguments)
        assert done.stdout, done.stderr
        result = json.loads(done.stdout)
        assert done.returncode == (result["status"] != "found")
        return result

    def refusal(self, *arguments):
        """The one line with which unusable input is turned down."""
        done = self(*arguments)
        assert (done.returncode, done.stdout) == (2, ""), done.stderr
        (line,) = [line for line in done.stderr.splitlines() if line.startswith("firstbad: ")]
        return line

    def regression_tests(self, *versions):
        """The exit status of the bundle's test with each of these releases of widget."""
        statuses = []
        for version in versions:
            (site,) = self.home.glob(f"cache/envs/*/venv/*/*/site-packages/widget-{version}.dist-info")
            test = [site.parents[3] / "bin/python", "-B", self.folder / "bundle/test_regression.py"]
            done = subprocess.run(test, capture_output=True, text=True, timeout=90)
            assert done.returncode == 0 or done.stderr.rstrip().endswith("AssertionError"), done.stderr
            statuses.append(done.returncode)
        return tuple(statuses)

    def start(self, *arguments):
        pipe = subprocess.PIPE
        self._started.append(
            subprocess.Popen([*self.command, *arguments], stdout=pipe, stderr=pipe, text=True)
        )
        return self._started[-1]

    def close(self):
        for process in self._started:
            process.kill()
            process.communicate()


def verdicts(result):
    return {probe["candidate"]: probe["verdict"] for probe in result["probes"]}


def search(firstbad, repo, good, *more):
    return firstbad.run("--repo", repo.path, "--good", good, *more)


def packages(firstbad, candidate):
    return firstbad.json("show", "last", candidate)["environments"][0]["packages"]
