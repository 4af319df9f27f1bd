"""The real py-spy, on scripts that run with our hooks."""

import os
import shlex
import sys
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from bisect_core.model.why.hotspots import Hindrance, Look, Sampling
from envs.run.profiling import py_spy
from envs.run.run_report import RunReport
from envs.system.processes import INSIDE, Job, Processes, ignore
from envs.system.stopping import Stop
from kernels_bench import HARNESS
from tests.support.no_ptrace import CAN_FORBID_PTRACE, WITHOUT_PTRACE

pytestmark = pytest.mark.slow

PYTHON = Path(sys._base_executable)
WIDGET = """import time
def nap(seconds): time.sleep(seconds)
def descend(levels): return descend(levels - 1) if levels else nap(0.5)
def prepare(): time.sleep(0.1)
def work():
    while time.thread_time() < 0.4: sum(range(10000))
"""


@pytest.fixture
def sample(tmp_path):
    site = tmp_path / "é a/site-packages"
    site.mkdir(parents=True)
    (site / "widget.py").write_text(WIDGET)
    (site / "sitecustomize.py").write_text("import _firstbad")
    script = tmp_path / "my; script.py"
    report = tmp_path / "report"
    paths = os.pathsep.join(map(str, [site, INSIDE / "site-files"]))
    variables = {**os.environ, "PYTHONPATH": paths, "FIRSTBAD_REPORT": str(report)}

    def sample_once(text, look=Look.MAIN, duration=None, runner=(), in_shell=False, before=()):
        script.write_text(text)
        report.write_text("")
        command = list(map(str, [PYTHON, *runner, script]))
        spy = py_spy.PySpy(Sampling(look, "widget", 100, duration), ["widget"], tmp_path)
        job = spy.around(
            Job(shlex.join(command) if in_shell else command, str(tmp_path), variables, 120), PYTHON
        )
        with closing(Processes()) as processes:
            ended = processes.run(
                replace(job, command=[*before, *job.command]), Stop(), spy.listening(ignore)
            )
        return spy.profile(ended, RunReport(report), [])

    def sample(text, **options):
        """On a busy machine py-spy may give up too early, so the stages try again too."""
        for _ in range(4):
            profile = sample_once(text, **options)
            if not profile.refusal or (
                "before" in options and profile.refusal.hindrance is Hindrance.NOT_PERMITTED
            ):
                break
        return profile

    return sample


def chains(profile):
    found = Counter()
    for stack in profile.stacks:
        found[" ".join(profile.functions[place].bare_name for place in stack.calls)] += stack.seconds
    return found


@pytest.mark.parametrize("in_shell", [False, True])
def test_waiting_counts_and_recursion_counts_once(sample, in_shell):
    profile = sample("import widget\nwidget.descend(30)", in_shell=in_shell)
    assert "<module> descend nap" in chains(profile)
    files = {(function.file, function.is_own) for function in profile.functions}
    assert files >= {("my; script.py", False), ("widget.py", True)}
    assert not any("_firstbad" in file or "profiled" in file for file, _ in files)


@pytest.mark.parametrize(
    "kernels",
    [
        "widget.prepare()\ndef bench_nap(): widget.nap(0.01)",
        "class Suite:\n    number = 1\n    def setup(self): widget.prepare()\n    def time_nap(self): widget.nap(0.1)",
    ],
    ids=["ours", "asv"],
)
def test_only_the_timed_calls_of_a_kernel_count_and_they_add_up_to_one(sample, tmp_path, kernels):
    profile = sample(f"import widget\n{kernels}", runner=[HARNESS])
    (timing,) = RunReport(tmp_path / "report").timings("", [])
    assert not any("prepare" in chain for chain in chains(profile))
    assert any(chain.endswith("_nap nap") for chain in chains(profile))
    assert not {"harness.py", "asv_files.py"} & {function.file for function in profile.functions}
    assert timing.seconds / 2 < sum(chains(profile).values()) < timing.seconds * 1.001


@pytest.mark.parametrize("look", [Look.MAIN, Look.BUSY])
def test_other_threads_count_only_in_a_look_at_the_busy_ones(sample, look):
    profile = sample("import threading, widget\nthreading.Thread(target=widget.work).start()", look=look)
    assert profile.has_helpers
    assert ("work" in chains(profile)) == (look is Look.BUSY)


def test_a_hang_is_ended(sample):
    profile = sample("import widget\nwidget.nap(1000)", duration=2)
    assert profile.was_ended
    assert "<module> nap" in chains(profile)


@pytest.mark.skipif(not CAN_FORBID_PTRACE, reason="needs seccomp")
def test_a_machine_that_forbids_ptrace_is_recognised(sample):
    profile = sample("pass", before=WITHOUT_PTRACE)
    assert profile.refusal.hindrance is Hindrance.NOT_PERMITTED


def test_without_py_spy_the_script_is_not_run(sample, monkeypatch, tmp_path):
    monkeypatch.setattr(py_spy, "find_py_spy", lambda: None)
    assert sample("open('ran', 'w')").refusal.hindrance is Hindrance.NOT_INSTALLED
    assert not (tmp_path / "ran").exists()
