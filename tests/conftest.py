import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.index import Index
from tests.repository import Repository

ROOT = Path(__file__).parents[1]
GOOD = "def spin():\n    return 0"
BAD = "def spin():\n    raise ValueError('the widget cannot spin')"
WRONG = "def spin():\n    return 2"
SCRIPT = "import widget\nprint(widget.spin())\n"
# A function for the script: it tells the simulated driver that this process is on a card.
USE_CARD = """
def use(card, mib=100):
    import os, time
    with open(os.environ["GPU_SIM_PROCESSES"], "w") as processes:
        processes.write("%d %d %d" % (card, os.getpid(), mib))
    time.sleep(0.25)
    os.remove(os.environ["GPU_SIM_PROCESSES"])
"""
ENDS = ("--package", "widget", "--good", "1.0")

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would compile all of firstbad again
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def index():
    served = Index()
    yield served
    served.close()


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home for firstbad, on a machine where neither pip nor git is configured."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "FIRSTBAD_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    path = tmp_path / "firstbad høme"
    monkeypatch.setenv("FIRSTBAD_HOME", str(path))
    return path


@pytest.fixture
def folder(tmp_path, home, index, monkeypatch):
    """The user's folder, on a machine whose pip knows the test's index alone."""
    monkeypatch.setenv("PIP_INDEX_URL", index.url)
    monkeypatch.setenv("GITHUB_API_URL", f"http://{index.address}")
    work = tmp_path / "my prøject"
    work.mkdir()
    (work / "repro.py").write_text(SCRIPT)
    monkeypatch.chdir(work)
    return work


@pytest.fixture(scope="session")
def simulated_driver(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("the simulated driver needs Linux and a C compiler")
    library = tmp_path_factory.mktemp("driver") / "libnvidia-ml.so.1"
    source = ROOT / "tests/gpu_sim/driver.c"
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", library], check=True)
    library.with_name("libcuda.so.1").symlink_to(library)
    return library


@pytest.fixture
def gpus(simulated_driver, folder, monkeypatch):
    """Two simulated cards. Returns the file that says which process is on which."""
    monkeypatch.setenv("LD_LIBRARY_PATH", str(simulated_driver.parent))
    monkeypatch.setenv("GPU_SIM_PROCESSES", str(folder / "on-gpus"))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    return folder / "on-gpus"


@pytest.fixture
def repo(folder):
    return Repository(folder.with_name("widget"))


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


@pytest.fixture
def firstbad(folder):
    command = Firstbad(folder)
    yield command
    command.close()


def verdicts(result):
    return {probe["candidate"]: probe["verdict"] for probe in result["probes"]}
