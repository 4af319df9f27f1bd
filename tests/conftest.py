import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.index import Index

ROOT = Path(__file__).parents[1]
GOOD = "def spin():\n    return 0"
BAD = "def spin():\n    raise ValueError('the widget cannot spin')"
WRONG = "def spin():\n    return 2"
SCRIPT = "import widget\nprint(widget.spin())\n"
ENDS = ("--package", "widget", "--good", "1.0")

os.environ["QT_QPA_PLATFORM"] = "offscreen"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def index():
    served = Index()
    yield served
    served.close()


@pytest.fixture
def folder(tmp_path, index, monkeypatch):
    """The user's folder, on a machine whose pip knows the test's index alone."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "FIRSTBAD_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("FIRSTBAD_HOME", str(tmp_path / "firstbad høme"))
    work = tmp_path / "my prøject"
    work.mkdir()
    (work / "repro.py").write_text(SCRIPT)
    monkeypatch.chdir(work)
    return work


class Firstbad:
    """The real command, in the user's folder."""

    command = (sys.executable, str(ROOT / "firstbad.py"))

    def __init__(self, folder):
        self.folder, self.home = folder, Path(os.environ["FIRSTBAD_HOME"])
        self._started = []

    def __call__(self, *arguments, stdin=""):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", timeout=180)
        assert 'firstbad.py", line' not in done.stderr, done.stderr
        return done

    def json(self, command, *arguments):
        done = self(command, "--json", *arguments)
        assert done.stdout, done.stderr
        return json.loads(done.stdout)

    def hunt(self, *arguments, script=None):
        if script:
            (self.folder / "repro.py").write_text(script, encoding="utf-8")
        done = self("run", "repro.py", "--json", *ENDS, *arguments)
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


@pytest.fixture
def firstbad(folder):
    command = Firstbad(folder)
    yield command
    command.close()


def verdicts(result):
    return {probe["candidate"]: probe["verdict"] for probe in result["probes"]}
