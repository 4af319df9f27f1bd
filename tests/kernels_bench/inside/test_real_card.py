"""The harness's times on a real card. `python3 dev.py gpu` runs these without our fixtures or dependencies.

Each file of kernels also times itself, by the host's clock over a long batch, and writes that beside it.
"""

import json

import pytest

from testbed.harness_runs import by_harness

pytestmark = pytest.mark.gpu

OWN_CLOCK = """
import json, pathlib, time

def time_by_host(wait, **kernels):
    seconds = {}
    for name, call in kernels.items():
        wait(call())
        began = time.perf_counter()
        for _ in range(20):
            result = call()
        wait(result)
        seconds[name] = (time.perf_counter() - began) / 20
    pathlib.Path(__file__).with_name("expected.json").write_text(json.dumps(seconds))
"""
# A product of this size takes milliseconds on any card, so neither its launch nor the cache counts.
TORCH = """
import torch
square = torch.rand(4096, 4096, device="cuda")
target = torch.empty_like(square)

def bench_returned(): return square @ square
def bench_in_place(): torch.mm(square, square, out=target)
def bench_fetched(): return (square @ square)[0, 0].item()
@torch.compile
def bench_compiled(): return square @ square

def bench_on_cpu():
    end = time.perf_counter() + 50e-6  # shorter than a flush, behind which events would hide it
    while time.perf_counter() < end:
        pass

kernels = {name[6:]: call for name, call in list(globals().items()) if name.startswith("bench_")}
time_by_host(lambda _: torch.cuda.synchronize(), **kernels)
"""
JAX = """
import jax
def setup_product(size): return jax.random.uniform(jax.random.PRNGKey(0), (size, size))
@jax.jit
def bench_product(square): return square @ square
bench_product.sizes = [8192]
square = setup_product(8192)
time_by_host(jax.block_until_ready, **{"product[8192]": lambda: bench_product(square)})
"""
CUPY = """
import cupy
square = cupy.random.rand(4096, 4096, dtype="float32")
def bench_product(): return square @ square
time_by_host(lambda _: cupy.cuda.runtime.deviceSynchronize(), product=bench_product)
"""


@pytest.fixture(autouse=True)
def card():
    if not pytest.importorskip("torch").cuda.is_available():
        pytest.skip("needs a GPU")


def timed_as_expected(folder, kernels):
    """Assert the times of a file of kernels, and return each one's device and notes."""
    (folder / "bench.py").write_text(OWN_CLOCK + kernels)
    timings = by_harness(folder, folder / "bench.py", check=False)
    expected = json.loads((folder / "expected.json").read_text())
    assert {key: one["seconds"] for key, one in timings.items()} == pytest.approx(expected, rel=0.2)
    return {key: (one["device"], *one["notes"]) for key, one in timings.items()}


def test_torch_is_timed_by_the_right_clock(tmp_path):
    assert timed_as_expected(tmp_path, TORCH) == {
        "returned": ("cuda",),
        "in_place": ("cuda",),
        "fetched": ("cuda", "warm-cache"),
        "compiled": ("cuda",),
        "on_cpu": ("cpu",),
    }


def test_jax_is_waited_for_and_marked_as_warm(tmp_path, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if pytest.importorskip("jax").default_backend() != "gpu":
        pytest.skip("needs a GPU build of JAX")
    assert timed_as_expected(tmp_path, JAX) == {"product[8192]": ("gpu", "warm-cache")}


def test_cupy_is_timed_by_events(tmp_path):
    pytest.importorskip("cupy")
    assert timed_as_expected(tmp_path, CUPY) == {"product": ("cuda",)}


def test_the_torch_suite_has_rates_that_a_card_can_have(tmp_path):
    timings = by_harness(tmp_path)
    for key, one in timings.items():
        assert (one.get("error"), one.get("device"), one.get("notes")) == (None, "cuda", []), key
        if one["bytes"]:
            assert 5e9 < one["bytes"] / one["seconds"] < 20e12, key
    large = timings["matmul[2048]"]
    assert 0.1e12 < large["flops"] / large["seconds"] < 2000e12
    assert large["seconds"] > 4 * timings["matmul[512]"]["seconds"]
    (ours,), (theirs,) = timings["triton_softmax"]["result"], timings["softmax"]["result"]
    assert ours["numbers"] == pytest.approx(theirs["numbers"], rel=1e-3)
