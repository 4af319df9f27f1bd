"""The operators that are new, gone or slower, on made-up packages in the shape of the two profilers' APIs."""

import pytest

from bisect_core.followups.why.slow_operators import changed_operators
from bisect_core.model.why.operator_changes import OperatorRow, OperatorTable, ProviderMove
from tests.support.watched_hunts import WatchedHunt, run_watched, told

# `work` runs the operators of STEP, whose times are in microseconds. Its first call is far slower.
TORCH = """
from types import SimpleNamespace as Space
running = []
cuda = Space(is_initialized=lambda: True, synchronize=lambda: None)
class Tensor: pass

class profile:
    def __init__(self, activities=()):
        self.events = []
    def __enter__(self):
        assert not running, "Profiler is already enabled on this thread"
        running.append(self)
        return self
    def __exit__(self, *_):
        running.remove(self)
    def key_averages(self):
        return self.events

autograd = Space(profiler=Space(profile=profile), kineto_available=lambda: True)
profiler = Space(profile=profile, ProfilerActivity=Space(CPU=0, CUDA=1))
first = [1000]

def work(count=1):
    cold = first.pop() if first else 1
    for one in running:
        for key, time in STEP.items():
            is_kernel = "::" not in key
            one.events.append(Space(
                key=key, count=count, device_type="DeviceType.CUDA" if is_kernel else "DeviceType.CPU",
                self_cpu_time_total=0 if is_kernel else time * cold * count, self_device_time_total=time * cold * count,
            ))
"""
# Its file has the form of onnxruntime 1.23's.
ONNXRUNTIME = """
import json
class SessionOptions:
    enable_profiling = False
    profile_file_prefix = "onnxruntime_profile_"

class InferenceSession:
    def __init__(self, path_or_bytes, sess_options=None, providers=None):
        is_on = sess_options and sess_options.enable_profiling
        self.file = sess_options.profile_file_prefix + "_2025.json" if is_on else ""
        self.events = []
        self.clock = 10
    def run(self, names, feed):
        began = self.clock
        for operator, provider, time in STEP:
            args = {"op_name": operator, "provider": provider + "ExecutionProvider"}
            self.events.append(dict(cat="Node", tid=1, ts=self.clock + 1, dur=time, name="n_kernel_time", args=args))
            self.clock += time + 2
        args = {"op_name": "Loop", "provider": "CPUExecutionProvider"}
        self.events.append(dict(cat="Node", tid=1, ts=began, dur=self.clock - began, name="l_kernel_time", args=args))
        self.events.append(dict(cat="Session", tid=1, ts=began, dur=self.clock - began, name="model_run", args={}))
    def end_profiling(self):
        file, self.file = self.file, ""
        if file:
            with open(file, "w") as out:
                out.write("[\\n" + ",\\n".join(map(json.dumps, self.events)) + "\\n]\\n")
        return file
    __del__ = end_profiling
"""
TORCH_STEPS = (
    {"aten::mm": 100, "aten::relu": 50, "flash_fwd": 200, "cudaDevice::Synchronize": 200},
    {"aten::mm": 400, "aten::relu": 52, "softmax_warp": 900, "cudaDevice::Synchronize": 900},
)
WATCHING = {"FIRSTBAD_WATCHER": "operators"}


def hunt(folder, package, code, steps, script, figures, **options):
    releases = [{f"{package}.py": f"STEP = {step!r}\n{code}"} for step in steps]
    return WatchedHunt(folder, script, releases, figures, "time", package, **options)


def test_a_kernels_operators_are_those_of_one_warm_call(tmp_path):
    script = "import torch\ntorch.work()\ndef bench_step(): torch.work(2)"
    why = hunt(tmp_path, "torch", TORCH, TORCH_STEPS, script, (7e-4, 27e-4), kernel="step").why()
    assert told(why, "Operators").rows == (
        ("Operator", "Runs on", "Change", "1.0", "1.1"),
        ("softmax_warp", "GPU", "new", "absent", "1.8 ms, 2 calls"),
        ("aten::mm", "CPU", "slower", "200 µs, 2 calls", "800 µs, 2 calls"),
        ("flash_fwd", "GPU", "gone", "400 µs, 2 calls", "absent"),
    )


def test_a_script_keeps_its_own_profiler(tmp_path):
    script = """import torch
torch.work()
with torch.profiler.profile() as own:
    torch.work()
assert len(own.key_averages()) == 4
"""
    found = hunt(tmp_path, "torch", TORCH, TORCH_STEPS, script, (1, 2)).why().operators
    assert found.per == "operator"
    assert [one.name for one in found.changes] == ["aten::mm"]


def test_a_long_script_is_not_profiled_to_its_end(tmp_path):
    site = tmp_path / "site"
    site.mkdir()
    (site / "torch.py").write_text(f"STEP = {TORCH_STEPS[0]!r}\n{TORCH}")
    script = tmp_path / "repro.py"
    script.write_text("import time, torch\nwhile torch.running:\n    torch.work(10**6)\n    time.sleep(0.01)")
    run_watched(site, script, WATCHING)
    assert '"is_whole": false' in (site / "report").read_text()


def test_sessions_are_profiled_without_a_file_in_the_users_folder(tmp_path):
    steps = (
        [("Conv", "CUDA", 100), ("Resize", "CUDA", 10)],
        [("Conv", "CUDA", 101), ("Resize", "CPU", 500), ("MemcpyToHost", "CUDA", 200)],
    )
    script = """import onnxruntime
options = onnxruntime.SessionOptions()
session = onnxruntime.InferenceSession("model.onnx", options)
for _ in range(300):
    session.run(None, {})
del session
assert not options.enable_profiling
"""
    why = hunt(tmp_path, "onnxruntime", ONNXRUNTIME, steps, script, (1, 1.2)).why()
    assert why.operators.moves == (ProviderMove("Resize", "CUDAExecutionProvider", "CPUExecutionProvider"),)
    # The Loop around them has no more time of its own.
    assert told(why, "Operators").rows[1:] == (
        ("Resize", "CPU", "new", "absent", "150 ms, 300 calls"),
        ("MemcpyToHost", "CUDA", "new", "absent", "60 ms, 300 calls"),
        ("Resize", "CUDA", "gone", "3 ms, 300 calls", "absent"),
    )
    assert [path.name for path in (tmp_path / "work").iterdir()] == ["repro.py"]


def test_a_script_that_runs_no_operator_costs_one_run_of_each_side(tmp_path):
    idle = hunt(tmp_path, "torch", TORCH, TORCH_STEPS, "import torch", (1, 2))
    assert idle.why().operators is None
    assert len(idle.printed) == 2


def runs(calls=1, is_whole=True, **seconds):
    """Make the tables of three runs from each operator's three times."""
    return [
        [
            OperatorTable(
                tuple(
                    OperatorRow("torch", name, "CPU", calls, times[turn]) for name, times in seconds.items()
                ),
                is_whole,
            )
        ]
        for turn in range(3)
    ]


@pytest.mark.parametrize(
    ("good", "bad", "slowdown"),
    [
        (runs(mm=(1, 1, 1)), runs(mm=(9, 5, 1)), 1),
        (runs(mm=(1, 3, 1)), runs(mm=(3, 3, 3)), 1),
        (runs(mm=(1, 1, 1)), runs(mm=(1.2, 1.2, 1.2)), 0.2),
        (runs(mm=(1, 1, 1)), runs(matmul=(1, 1, 1)), 1),
        (runs(mm=(1, 1, 1)), runs(mm=(2, 2, 2)), 100),
        (runs(90, False, mm=(1, 1, 1)), runs(10, False, mm=(1, 1, 1)), 1),
    ],
    ids=[
        "not in every run",
        "as slow once",
        "a drift",
        "renamed",
        "little of the slowdown",
        "other stretches",
    ],
)
def test_only_what_stands_clear_is_named(good, bad, slowdown):
    assert changed_operators(good, bad, slowdown, "run") is None


def test_real_tables_of_a_busy_machine_name_only_the_cast():
    """torch 1.12.1's largest rows for 20 products and softmaxes. The bad side casts to float64 between them."""
    good = runs(
        20,
        _softmax=(0.126816, 0.058562, 0.0502),
        bmm=(0.087957, 0.062569, 0.050667),
        matmul=(0.000942, 0.001305, 0.003581),
    )
    bad = runs(
        20,
        _softmax=(0.169802, 0.104899, 0.13822),
        bmm=(0.04321, 0.027056, 0.030035),
        matmul=(0.000931, 0.00074, 0.000684),
        copy_=(0.109808, 0.06344, 0.080824),
        _to_copy=(0.000597, 0.000506, 0.000513),
    )
    (change,) = changed_operators(good, bad, 0.1, "run").changes
    assert (change.name, change.change, change.bad_seconds) == ("copy_", "new", 0.080824)
