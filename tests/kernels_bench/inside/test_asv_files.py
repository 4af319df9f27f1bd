"""asv's benchmark files, in real processes of the harness."""

import json
import os
import subprocess
import sys
import textwrap
from enum import Enum
from functools import partial

import numpy as np
import pytest

from kernels_bench import HARNESS
from kernels_bench.inside import asv_files


def run(folder, text, name="benchmarks/suite.py", **orders):
    """Return the last report on each benchmark, and the process."""
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(textwrap.dedent(text), encoding="utf-8")
    report = folder / "report"
    report.write_text("")
    command = [sys.executable, HARNESS, file, file, file.parent, json.dumps(orders)]
    variables = os.environ | {"FIRSTBAD_REPORT": str(report)}
    done = subprocess.run(command, env=variables, cwd=folder, capture_output=True, text=True, timeout=120)
    lines = [json.loads(line.removeprefix("kernel ")) for line in report.read_text().splitlines()]
    return {line["key"]: line for line in lines}, done


def errors(found):
    return {key: one.get("error") for key, one in found.items()}


def test_hooks_run_in_asvs_order_on_a_copy_of_the_cache(tmp_path):
    found, done = run(
        tmp_path,
        """
        def setup(*_): print("module")
        def teardown(*_): print("/module")

        class _Base:
            params = [1, 2]
            def setup_cache(self):
                print("cache")
                open("data.txt", "w").close()
                return []
            def setUp(self, cache, size):
                cache.append(size)
                print("class", cache)
            def teardown(self, cache, size): print("/class")
            def TimeRead(self, cache, size): open("data.txt").close()
            TimeRead.setup = lambda *_: print("own")

        class Files(_Base): pass
        """,
    )
    assert [(one["key"], one["name"], one["size"]) for one in found.values()] == [
        ("Files.TimeRead[1]", "Files.TimeRead", 1),
        ("Files.TimeRead[2]", "Files.TimeRead", 2),
    ]
    said = " ".join(line for line in done.stdout.splitlines() if "TimeRead" not in line)
    assert said == "module cache module class [1] own /class /module module class [2] own /class /module"
    assert not list(tmp_path.rglob("data.txt"))


def test_each_benchmark_is_measured_skipped_or_failed_on_its_own(tmp_path):
    found, _ = run(
        tmp_path,
        """
        import time
        from asv_runner.benchmarks.mark import SkipNotImplemented, parameterize, skip_benchmark_if, skip_for_params

        class Stack:
            number = 1
            params = (["new", "old"], [None])
            def setup(self, age, _):
                if age == "old": raise NotImplementedError
                self.items = [1]
            def time_pop(self, *_): self.items.pop()

        class Broken:
            def __init__(self): raise ValueError("no")
            def time_it(self): pass

        @skip_for_params([(1,)])
        @parameterize({"n": [1, 2]})
        def time_marked(n): raise SkipNotImplemented("not now")

        @skip_benchmark_if(True)
        def time_never(): pass
        def time_unfinished(): raise NotImplementedError("later")
        def time_hang(): time.sleep(100)
        time_hang.timeout = 0.05
        def timeraw_import(): return "time.sleep(0.01)", "import time"
        def track_count(): return 1
        def mem_list(): return []
        """,
    )
    assert errors(found) == {
        "Stack.time_pop[new, None]": None,
        "Stack.time_pop[old, None]": "its setup raises NotImplementedError",
        "Broken.time_it": "ValueError: no",
        "time_marked[1]": "its parameters are marked to be skipped",
        "time_marked[2]": "not now",
        "time_never": "it is marked with skip_benchmark",
        "time_unfinished": "NotImplementedError: later",
        "time_hang": "TimeoutError: it ran past its timeout of 0.05 s",
        "timeraw_import": None,
        "track_count": "track_* benchmarks are left out",
        "mem_list": "mem_* benchmarks are left out",
    }
    failed = {key for key, one in found.items() if one.get("error") and not one.get("skipped")}
    assert failed == {"Broken.time_it", "time_unfinished", "time_hang"}
    assert found["timeraw_import"]["seconds"] >= 0.01


def test_peak_memory_is_of_a_process_of_its_own_and_is_no_time(tmp_path):
    text = """
        class Blocks:
            params = [40, 0, -1]
            def setup(self, megabytes): self.block = b"x" * (megabytes * 10**6)
            def peakmem_hold(self, megabytes): print("noise"); assert megabytes >= 0, "negative"
            def time_hold(self, megabytes): pass
        """
    found, _ = run(tmp_path, text, only="Blocks", memory=True, strict=True)
    large, small, failed = found.values()
    assert large["memory"] - small["memory"] == pytest.approx(40e6, rel=0.1)
    assert "seconds" not in large
    assert failed["error"] == "ChildProcessError: AssertionError: negative"


@pytest.mark.parametrize("package", ["asv_bench", "json"])
def test_relative_imports_work_and_no_source_hides_what_is_installed(tmp_path, package):
    suite = tmp_path / package / "benchmarks"
    (suite / "io").mkdir(parents=True)
    for name in ("__init__.py", "io/__init__.py", "io/fractions.py"):
        (suite / name).write_text("import of_a_newer_release")
    (suite / "common.py").write_text("class Benchmark:\n    def time_inherited(self): pass")
    (tmp_path / "json").mkdir(exist_ok=True)
    (tmp_path / "json/__init__.py").write_text("raise SystemExit('the checkout')")
    text = "import fractions, json\nfrom .. import common\nclass Mine(common.Benchmark): pass"
    found, done = run(tmp_path, text, name=f"{package}/benchmarks/io/csv.py")
    assert errors(found) == {"Mine.time_inherited": None}, done.stderr


def test_too_many_for_a_comparison_are_refused(tmp_path):
    found, done = run(tmp_path, "def time_f(n): pass\ntime_f.params = range(1001)")
    assert (found, done.stderr) == ({}, "These are 1001 kernels; choose at most 1000 with --kernel.\n")


def test_labels_hold_no_address_and_nothing_of_a_version():
    colour = Enum("Colour", "RED")
    values = [object(), object(), lambda: 0, np.sum, np.bool_, np.float64(1.5), np.dtype("i4"), np.zeros(2)]
    values += [("a", {"b": partial(sum)}), {"y", "x"}, "", "\n", colour.RED, None]
    assert asv_files.labels_of(values) == [
        *["object#1", "object#2", "<lambda>", "sum", "bool", "1.5", "int32", "ndarray"],
        *["(a, {b: partial})", "{x, y}", "''", "'\\n'", "RED", "None"],
    ]


@pytest.mark.parametrize(
    ("only", "is_chosen"),
    [
        *[(only, True) for only in ("Sum", "time_all", "Sum.time_all", "time_all[0.5, a]", "S*[*, a]")],
        *[(only, False) for only in ("Su", "time_al", "Sum.time_all[0.5]", "*b]")],
    ],
)
def test_choosing(only, is_chosen):
    assert asv_files.is_chosen(only, "Sum.time_all", "Sum.time_all[0.5, a]") is is_chosen
