"""Kernel benchmarks: the harness in real environments, the verdicts, and the charts."""

import csv
import json
import math
import random

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from benchmarks.gpu_timing import by_harness
from benchmarks.simulation import benchmark
from bisect_core.judging.kernel_results import differ
from bisect_core.model.result import Kernel, KernelResult
from bisect_core.model.runs import Sketch
from kernels_bench import SUITES
from kernels_bench.inside import harness
from kernels_bench.kernel_charts import CHARTS, Choice
from tests.index import wheel

SLEEPS = "import time\ndef spin(times=1):\n    time.sleep(times * {})\n    return 0"
FAST, SLOW = SLEEPS.format(0.002), SLEEPS.format(0.008)
SWEEP = """
import widget

def setup_spin(size):
    return size // 10

def bench_spin(times):
    return widget.spin(times)

bench_spin.sizes = [10, 20]
bench_spin.flops = lambda size: size * 1e9
"""


def test_a_benchmark_is_saved_charted_and_reported(index, firstbad, folder):
    index.history(FAST)
    name, data = wheel("widget", "1.1+mine", SLOW)
    (folder / name).write_bytes(data)
    (folder / "bench.py").write_text(SWEEP)
    charts = [word for suffix in ("png", "svg", "csv") for word in ("--chart", f"out/chart.{suffix}")]
    done = firstbad("bench", "bench.py", "--versions", "1.0", name, "--json", *charts)
    result = json.loads(done.stdout)
    assert (done.returncode, "status" in result) == (0, False)
    assert [(one["name"], one["size"], one["device"]) for one in result["kernels"]] == [
        ("spin", 10, "cpu"),
        ("spin", 20, "cpu"),
    ]
    baseline, other = result["kernels"][0]["results"]
    assert (baseline["verdict"], baseline["ratio"], baseline["interval"]) == ("baseline", 1, [1, 1])
    assert (other["candidate"], other["verdict"], other["notes"]) == (name, "slower", [])
    assert 1 < other["interval"][0] < other["ratio"] < other["interval"][1]
    assert baseline["tflops"] == pytest.approx(0.01 / baseline["seconds"])
    assert (folder / "out/chart.png").read_bytes().startswith(b"\x89PNG")
    assert "<svg" in (folder / "out/chart.svg").read_text(encoding="utf-8")
    assert [row["verdict"] for row in csv.DictReader((folder / "out/chart.csv").open())] == [
        "baseline",
        "slower",
    ] * 2
    assert firstbad.json("show", "last") == firstbad.json("resume", "last") == result
    assert "2 kernels, 2 slower" in firstbad("list").stdout
    assert "| slower |" in firstbad("report", "last", "--out", "bundle").stdout
    assert (folder / "bundle/chart.png").exists()
    assert firstbad.regression_tests("1.0", "1.1+mine") == (0, 1)


def test_fast_but_wrong_is_caught_and_a_crash_stops_nothing_else(index, firstbad, folder):
    kernels = {
        "crash": ("return 0", "import os; os.abort()"),
        "error": ("return 0", "raise ValueError('no')"),
        "wrong": ("return [1.0] * 999", "return [1.0] * 500 + [1.01] + [1.0] * 498"),
        "rounded": ("return 0.3", "return 0.1 + 0.2"),
        "mutate": ("return len(data)", "data.sort(); return len(data)"),
        "leak": ("return 0", "kept.append(bytearray(200)); return 0"),
    }
    index.history(
        *(
            "kept = []\n"
            + "".join(f"def {name}(data):\n    {bodies[side]}\n" for name, bodies in kernels.items())
            for side in (0, 1)
        ),
        None,
    )
    functions = (f"def bench_{name}():\n    return widget.{name}(data)\n" for name in kernels)
    (folder / "bench.py").write_text("import widget\ndata = [3, 1, 2]\n" + "".join(functions))
    result = firstbad.json("bench", "bench.py", "--versions", "1.0", "1.1", "1.2", "--max-runs", "16")
    found = {kernel["name"]: kernel["results"] for kernel in result["kernels"]}
    assert {
        name: (results[1]["verdict"] == "failed", results[1]["notes"]) for name, results in found.items()
    } == {
        "crash": (True, []),
        "error": (True, []),
        "wrong": (False, ["output-differs"]),
        "rounded": (False, []),
        "mutate": (False, ["mutates-input"]),
        "leak": (False, ["leaks"]),
    }
    assert (found["crash"][1]["seconds"], found["error"][1]["reason"]) == (None, "ValueError: no")
    assert all(
        results[0]["seconds"] and not results[0]["notes"] and results[2]["verdict"] == "failed"
        for results in found.values()
    )


def test_one_kernel_is_bisected(index, firstbad, folder):
    index.history(FAST, FAST, SLOW)
    script = SWEEP + "def bench_other():\n    raise SystemExit('not this one')"
    assert firstbad.hunt("--metric", "time", "--kernel", "spin[10]", script=script)["first_bad"] == "1.2"
    assert "there are spin and other" in firstbad.refusal(
        "run", "repro.py", "--package", "widget", "--kernel", "x"
    )
    assert "a suite: jax" in firstbad.refusal("bench", "--package", "widget", "--versions", "1.0")


def test_a_kernels_memory_is_its_own(index, firstbad):
    index.history(
        *(f"ballast = bytearray(10**7)\nspin = lambda: len(bytearray({size}))" for size in (10**5, 3 * 10**5))
    )
    result = firstbad.hunt(
        "--metric", "memory", script="import widget\ndef bench_spin():\n    return widget.spin()"
    )
    assert result["metric"]["ratio"] == pytest.approx(3, rel=0.05)


def test_a_silent_fall_back_to_the_cpu_is_noted(tmp_path):
    """With a stand-in that does as onnxruntime does when a provider's libraries do not load."""
    (tmp_path / "onnxruntime.py").write_text(
        "class InferenceSession:\n"
        "    def __init__(self, model, providers): pass\n"
        "    def get_providers(self): return ['CPUExecutionProvider']\n"
    )
    (tmp_path / "bench.py").write_text(
        "from onnxruntime import InferenceSession\n"
        "gpu, cpu = (InferenceSession('', providers=[name + 'ExecutionProvider']) for name in ('CUDA', 'CPU'))\n"
        "def bench_gpu(): gpu.get_providers()\n"
        "def bench_cpu(): cpu.get_providers()\n"
    )
    assert {key: one["notes"] for key, one in by_harness(tmp_path, tmp_path / "bench.py").items()} == {
        "gpu": ["cpu-fallback"],
        "cpu": [],
    }


def test_a_device_with_events_is_flushed_before_each_sample():
    done = []

    class Event:
        def record(self):
            done.append("record")

    device = harness.EventDevice(
        "cuda", lambda: done.append("wait"), lambda: done.append("flush"), Event, lambda *_: 2.0
    )
    assert device.sample(lambda: done.append("call"), 1) == [0.002] * 5
    assert done == ["flush", "record", "call", "record"] * 5 + ["wait"]


def test_the_numpy_suite_runs_clean(tmp_path):
    timings = by_harness(tmp_path, SUITES["numpy"])
    assert len(timings) == 9
    assert all(one["seconds"] and one["result"] and not one["notes"] for one in timings.values())


def test_results_are_compared_within_the_tolerance_of_their_type():
    import numpy as np

    def differs(first, second):
        return differ([Sketch(**harness.sketch(first))], [Sketch(**harness.sketch(second))])

    numbers = np.random.RandomState(0).randn(10**5).astype("float32")
    with_nan, with_outlier = numbers.copy(), numbers.copy()
    with_nan[777], with_outlier[777] = math.nan, 9
    assert not differs(numbers, numbers * np.float32(1 + 1e-6))
    assert all(
        differs(numbers, other)
        for other in (with_nan, with_outlier, numbers[::-1], numbers.reshape(10, -1), numbers * 1.01)
    )


@pytest.mark.parametrize(
    ("ratio", "noise", "allowed"),
    [(1, 0.3, {"unsure"}), (1, 0.01, {"same"}), (1.1, 0.03, {"slower"}), (0.9, 0.03, {"faster"})],
)
def test_verdicts_need_evidence(ratio, noise, allowed):
    rng = random.Random(0)
    assert {benchmark(rng, [1, ratio], noise)[1].verdict for _ in range(15)} == allowed


@pytest.mark.parametrize("kind", CHARTS)
def test_charts_hold_30_kernels_by_20_versions(kind):
    results = tuple(
        KernelResult(
            f"2.{minor}.0", 1e-3 + minor / 1e4, 1 + minor / 10, (1, 3), "slower", samples=(1e-3, 2e-3, 3e-3)
        )
        for minor in range(20)
    )
    kernels = [
        Kernel(f"$kernel_{n // 3}$", n % 3, "cpu", f"$kernel_{n // 3}$[{n % 3}]", results) for n in range(30)
    ]
    figure = Figure((14, 9), layout="constrained")
    spots = CHARTS[kind](figure, kernels, Choice())
    FigureCanvasAgg(figure).draw()
    assert "in 2.19.0\n2.9 ms · 2.90×" in spots[-1].text
    for axes in figure.axes:
        for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
            boxes = [label.get_window_extent() for label in labels]
            assert not any(map(lambda one, other: one.overlaps(other), boxes, boxes[1:]))
