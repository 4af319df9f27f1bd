"""The timing harness, on its own."""

import subprocess
import sys

import pytest

from kernels_bench import HARNESS, SUITES
from kernels_bench.inside import harness
from testbed.harness_runs import by_harness

# A torch whose card is in use, and whose events always say 7 seconds.
TORCH = """
from types import SimpleNamespace

class Tensor:
    shape = ()
    def __init__(self, place): self.device = SimpleNamespace(type=place)
    def zero_(self): pass

class Event:
    def __init__(self, enable_timing): pass
    def record(self): pass
    def elapsed_time(self, end): return 7000

int = None
empty = lambda *_, **__: Tensor("cuda")
cuda = SimpleNamespace(Event=Event, is_initialized=lambda: True, synchronize=lambda: None, set_device=id)
"""
ON_EITHER_DEVICE = """
import torch, types
gpu, cpu = torch.Tensor("cuda"), torch.Tensor("cpu")
model = types.SimpleNamespace(weights=gpu)

def bench_returned(): return gpu
def bench_in_place(): gpu.zero_()
def bench_fetched(): return gpu and cpu
def bench_copied_in_place(): gpu.zero_(), cpu.zero_()
def bench_inside_an_object(): model.weights.zero_()
def bench_cpu_tensor(): return cpu
def bench_plain_python(): sorted(range(9))
"""
# As the real jit does, this returns an object that is no function.
JAX = """
import functools

class jit:
    def __init__(self, function): functools.update_wrapper(self, function)
    def __call__(self, *arguments): return self.__wrapped__(*arguments)
"""
DECORATED = """
import functools, jax, numpy
data = numpy.zeros(3)

def change(array): array += 1
def plainly(function): return lambda: function()

@jax.jit
def bench_constant(): change(data)
@jax.jit
def bench_passed(array): return array
bench_passed.sizes, setup_passed = [3], numpy.zeros
@plainly
def bench_closure(): change(data)
bench_partial = functools.partial(change, data)
class Case:
    def run(self): change(data)
bench_method = Case().run
"""
SKIPPING = """
def bench_always(): pass
def bench_here(): pass
def bench_never(): raise SystemExit("it ran")
bench_here.skip = lambda: None
bench_never.skip = "it needs a card"
"""


def timings_of(folder, kernels, **libraries):
    for name, source in {"bench": kernels, **libraries}.items():
        (folder / f"{name}.py").write_text(source)
    return by_harness(folder, folder / "bench.py")


def test_events_time_only_what_is_plainly_on_the_card(tmp_path):
    timings = timings_of(tmp_path, ON_EITHER_DEVICE, torch=TORCH)
    assert {key: (one["seconds"] == 7, one["device"], *one["notes"]) for key, one in timings.items()} == {
        "returned": (True, "cuda"),
        "in_place": (True, "cuda"),
        "fetched": (False, "cuda", "warm-cache"),
        "copied_in_place": (False, "cuda", "warm-cache"),
        "inside_an_object": (False, "cuda", "warm-cache"),
        "cpu_tensor": (False, "cpu"),
        "plain_python": (False, "cpu"),
    }


@pytest.mark.slow
def test_decorated_kernels_are_timed_and_their_inputs_are_found(tmp_path):
    timings = timings_of(tmp_path, DECORATED, jax=JAX)
    assert {key: one["notes"] for key, one in timings.items()} == {
        "constant": ["constant-inputs", "mutates-input"],
        "passed[3]": [],
        "closure": ["mutates-input"],
        "partial": ["mutates-input"],
        "method": ["mutates-input"],
    }


@pytest.mark.parametrize(
    ("orders", "status", "named"),
    [
        ('{"strict": true}', 0, ["always:", "here:", "never"]),
        ('{"strict": true, "summed": true}', 0, ["always:"]),
        ('{"strict": true, "only": "never"}', 125, ["never"]),
    ],
)
def test_a_kernel_that_may_be_skipped_never_misleads_a_hunt(tmp_path, orders, status, named):
    file = tmp_path / "bench.py"
    file.write_text(SKIPPING)
    done = subprocess.run([sys.executable, HARNESS, file, file, ".", orders], capture_output=True, text=True)
    assert (done.returncode, [line.split()[0] for line in done.stdout.splitlines()]) == (status, named)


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


@pytest.mark.slow
def test_the_numpy_suite_runs_clean(tmp_path):
    timings = by_harness(tmp_path, SUITES["numpy"])
    assert len(timings) == 9
    assert all(one["seconds"] and one["result"] and not one["notes"] for one in timings.values())
