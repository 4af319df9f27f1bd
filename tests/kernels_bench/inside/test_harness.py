"""The timing harness, on its own."""

import pytest

from kernels_bench import SUITES
from kernels_bench.inside import harness
from testbed.harness_runs import by_harness


@pytest.mark.gpu
def test_the_harness_times_a_real_card(tmp_path):
    torch = pytest.importorskip("torch")
    if not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    timings = by_harness(tmp_path)
    assert {timing["device"] for timing in timings.values()} == {"cuda"}
    assert not any(timing["notes"] for timing in timings.values())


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
