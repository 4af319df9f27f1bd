"""Times the bench_* functions of a file, inside a tested environment (Python 3.6+).

usage: harness.py FILE [ORIGINAL FOLDER ORDERS [ARG…]]

It reports through the file that FIRSTBAD_REPORT names, as it goes, so that a crash loses one kernel alone.
It is one file, so that it can be handed to a maintainer as it is.
"""

import builtins
import gc
import itertools
import json
import math
import os
import random
import re
import sys
import time
import traceback
import tracemalloc
import types
import weakref
import zlib

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Call = Callable[[], Any]

WARM_UP_SECONDS, TIMED_SECONDS, SAMPLE_SECONDS = 0.025, 0.1, 0.001
FEWEST_SAMPLES, MOST_GPU_SAMPLES = 5, 1000
L2_BYTES = 256 * 2**20
CHUNKS = 32  # of a result, each summed up
MOST_PARTS = 32
LEAK_SECONDS, SMALLEST_LEAK = 0.1, 256 * 2**10
TOLERANCES = {"float64": 1e-6, "complex128": 1e-6, "float32": 1e-3, "complex64": 1e-3, "float16": 1e-2}
GPU_PROVIDERS = re.compile(r"CUDA|Tensorrt|ROCM|MIGraphX|Dml|CoreML")

sessions: "weakref.WeakKeyDictionary[Any, list[Any]]" = (
    weakref.WeakKeyDictionary()
)  # with the providers asked for


def loaded(name: str) -> "Any":
    return sys.modules.get(name)


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def is_array(value: object) -> bool:
    return not isinstance(value, (type, types.ModuleType)) and hasattr(type(value), "shape")


def is_numbers(value: object) -> bool:
    """The standard library's nearest things to an array."""
    is_sequence = isinstance(value, (list, tuple, bytearray)) or library_of(value) == "array"
    return is_sequence and bool(value) and all(isinstance(part, (int, float)) for part in value)  # type: ignore[attr-defined]


def leaves(value: "Any", depth: int = 3) -> "Iterator[Any]":
    if depth and isinstance(value, (list, tuple, dict)) and len(value) <= MOST_PARTS:
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part, depth - 1)
    else:
        yield value


def inputs_of(function: "Any", seen: "set[Any]") -> "Iterator[Any]":
    """The module-level values that a function reads, also through the file's other functions."""
    codes = [function.__code__]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
    for name in {name for code in codes for name in code.co_names} - seen:
        seen.add(name)
        value = function.__globals__.get(name)
        is_own = isinstance(value, types.FunctionType) and value.__globals__ is function.__globals__
        yield from inputs_of(value, seen) if is_own else [value] if is_numbers(value) else leaves(value)


class Device:
    """Where a kernel runs, and how to wait for it. CPU code needs no waiting."""

    def __init__(self, name: str = "cpu", wait: "Call" = lambda: None) -> None:
        self.name, self.wait = name, wait

    def sample(self, call: "Call", estimate: float) -> "list[float]":
        """Loops long enough for the clock, as timeit does."""
        calls, samples, clock = max(int(SAMPLE_SECONDS / estimate), 1), [], time.perf_counter  # type: Any, Any, Any
        deadline = clock() + TIMED_SECONDS
        while len(samples) < (FEWEST_SAMPLES if estimate < 0.2 else 1) or clock() < deadline:
            loop, began = itertools.repeat(None, calls), clock()
            for _ in loop:
                call()
            self.wait()
            samples.append((clock() - began) / calls)
        return list(samples)


class EventDevice(Device):
    """A GPU with events. Each call is timed on the device, after the L2 cache was flushed."""

    def __init__(self, name: str, wait: "Call", flush: "Call", event: "Call", elapsed: "Any") -> None:
        super().__init__(name, wait)
        self.flush, self.event, self.elapsed = flush, event, elapsed

    def sample(self, call: "Call", estimate: float) -> "list[float]":
        count = min(max(int(TIMED_SECONDS / estimate), FEWEST_SAMPLES), MOST_GPU_SAMPLES)
        events = [(self.event(), self.event()) for _ in range(count)]
        for start, end in events:
            self.flush()
            start.record()
            call()
            end.record()
        self.wait()
        return [self.elapsed(start, end) / 1000 for start, end in events]


def torch_device(tensors: "list[Any]") -> "Device | None":
    torch = loaded("torch")
    places = [tensor.device for tensor in tensors if tensor.device.type != "cpu"]
    if not tensors and torch.cuda.is_available() and torch.cuda.is_initialized():
        places = [
            torch.device("cuda", torch.cuda.current_device())
        ]  # as for a Triton kernel that returns nothing
    if not places:
        return None
    kind = places[0].type
    backend = getattr(torch, kind)
    if kind not in ("cuda", "xpu"):
        return Device(kind, backend.synchronize)
    backend.set_device(places[0])
    cache = torch.empty(L2_BYTES // 4, dtype=torch.int, device=places[0])
    return EventDevice(
        kind,
        backend.synchronize,
        cache.zero_,
        lambda: backend.Event(enable_timing=True),
        backend.Event.elapsed_time,
    )


def cupy_device() -> Device:
    cuda, cache = loaded("cupy").cuda, loaded("cupy").empty(L2_BYTES, dtype="uint8")
    return EventDevice(
        "cuda", cuda.runtime.deviceSynchronize, lambda: cache.fill(0), cuda.Event, cuda.get_elapsed_time
    )


def device_of(values: "list[Any]") -> Device:
    """From a kernel's result and inputs."""

    def of(*libraries: str) -> "list[Any]":
        return [value for value in values if library_of(value) in libraries]

    def wait_for_bindings() -> None:
        for binding in bindings:
            binding.synchronize_outputs()

    bindings = [value for value in of("onnxruntime") if hasattr(value, "synchronize_outputs")]
    if [value for value in of("cupy") if is_array(value)]:
        return cupy_device()
    for array in filter(is_array, of("jax", "jaxlib")):
        placed = array.devices() if hasattr(array, "devices") else loaded("jax").devices()
        return Device(next(iter(placed)).platform)
    for session in [value for value in of("onnxruntime") if value in sessions]:
        provider = GPU_PROVIDERS.search(session.get_providers()[0])
        return Device(
            provider.group().lower() if provider else "cpu",
            wait_for_bindings,
        )
    for device in [getattr(value, "device", value) for value in of("tvm", "tvm_ffi")]:
        if hasattr(device, "sync") and "cpu" not in str(device):
            return Device(
                re.findall(r"cuda|rocm|metal|vulkan|opencl|$", str(device))[0] or "gpu", device.sync
            )
    if loaded("torch"):
        return (
            torch_device([value for value in values if isinstance(value, loaded("torch").Tensor)]) or Device()
        )
    return Device()


def flattened(array: "Any") -> "Any":
    if library_of(array) == "torch":
        array = array.detach().cpu()
        return (array.to_dense() if array.is_sparse else array).reshape(-1)
    for way in ("toarray", "get" if library_of(array) == "cupy" else "numpy"):
        if callable(getattr(type(array), way, None)):
            array = getattr(array, way)()
    return loaded("numpy").asarray(array).reshape(-1)


def sketch(value: "Any") -> "dict[str, Any]":
    """Enough of a value to compare it with another within a tolerance."""
    if is_numbers(value):
        flat, form, kind = value, "%d numbers" % len(value), "float64"  # type: Any, str, str
    elif isinstance(value, (int, float)):
        flat, form, kind = [value], "()", "float64" if isinstance(value, float) else "int"
    elif library_of(value) == "onnxruntime" and hasattr(value, "numpy"):
        return sketch(value.numpy())
    elif is_array(value):
        flat, form = flattened(value), str(tuple(value.shape))
        kind = str(flat.dtype).replace("torch.", "")
        if not re.search(r"float|int|bool|complex", kind):
            return {"form": form + sketch(flat[:: max(len(flat) // 1000, 1)].tolist())["form"]}
        flat = abs(flat) if "complex" in kind else flat
        flat = flat.double() if library_of(flat) == "torch" else flat.astype("float64")
    else:
        text = re.sub(
            r" at 0x\w+", "", repr(sorted(value, key=repr) if isinstance(value, (set, frozenset)) else value)
        )
        return {"form": "%08x" % zlib.crc32(text.encode(errors="replace"))}
    numbers, step = [], -(-len(flat) // CHUNKS)
    for start in range(0, len(flat), step or 1):
        chunk = flat[start : start + step]
        totals = (
            (chunk.min(), chunk.max(), chunk.sum())
            if is_array(chunk)
            else (min(chunk), max(chunk), sum(chunk))
        )
        # Rounding errors add up as a random walk does, so the sum is scaled to match.
        numbers += [float(chunk[0]), float(totals[0]), float(totals[1]), float(totals[2]) / math.sqrt(step)]
    tolerance = TOLERANCES.get(kind, 5e-2 if "float" in kind else 0)
    return {
        "form": form,
        "numbers": [one if math.isfinite(one) else None for one in numbers],
        "tolerance": tolerance,
    }


def digest(value: "Any") -> object:
    if not is_array(value):
        return zlib.crc32(repr(value).encode(errors="replace"))
    flat = flattened(value)
    if library_of(flat) == "torch":
        return sketch(value)
    return tuple(value.shape), zlib.crc32(
        repr(flat.tolist()).encode(errors="replace") if flat.dtype.hasobject else flat.tobytes()
    )


def attempt(work: "Call") -> "Any":
    """A check that cannot be made on some odd value must not fail the kernel."""
    try:
        return work()
    except Exception:
        return None


def process_memory(field: str) -> int:
    try:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) * 1024 for line in status if line.startswith(field))
    except (OSError, StopIteration):
        return 0


def leaks(call: "Call", device: Device, estimate: float) -> bool:
    """Whether memory grows in each of three stretches of calls, after a first that fills any cache."""
    calls, levels = min(max(int(LEAK_SECONDS / estimate), 3), 2000), []
    tracemalloc.start()
    for _ in range(4):
        for _ in range(calls):
            call()
        device.wait()
        gc.collect()
        on_gpu = attempt(lambda: getattr(loaded("torch"), device.name).memory_allocated())
        pooled = attempt(lambda: loaded("cupy").get_default_memory_pool().used_bytes())
        levels.append((tracemalloc.get_traced_memory()[0], on_gpu or pooled or 0, process_memory("VmRSS")))
    tracemalloc.stop()
    floors = (max(24 * calls, 4096), calls, max(SMALLEST_LEAK, 256 * calls))
    return any(
        all(after - before >= floor for before, after in zip(series, series[1:]))  # noqa: B905, RUF007
        for series, floor in zip(zip(*levels), floors)  # noqa: B905
    )


def peak_memory(call: "Call", device: Device) -> int:
    """What one call takes on top of what there is. Python's own count is exact, but misses native memory."""
    gc.collect()
    can_reset = attempt(lambda: os.write(os.open("/proc/self/clear_refs", os.O_WRONLY), b"5"))
    before = process_memory("VmRSS")
    tracemalloc.start()
    call()
    device.wait()
    traced = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    native = process_memory("VmHWM") - before if can_reset else 0
    return max(native if native > 2 * traced + 4 * SMALLEST_LEAK else traced, 1)


def falls_back(values: "list[Any]", device: Device, expects_gpu: bool) -> bool:
    for session in [value for value in values if library_of(value) == "onnxruntime" and value in sessions]:
        if GPU_PROVIDERS.search(repr(sessions[session])) and device.name == "cpu":
            return True
    return expects_gpu and device.name == "cpu" and any(map(loaded, ("jax", "torch", "onnxruntime")))


def measure(function: "Any", setup: "Any", size: "Any", orders: "dict[str, Any]") -> "dict[str, Any]":
    arguments = [] if size is None else [setup(size) if setup else size]
    call = (lambda: function(arguments[0])) if arguments else function  # type: Any
    inputs = list(inputs_of(function, set()))
    arrays = (
        [value for value in inputs if is_array(value) or is_numbers(value)] if orders.get("check") else []
    )
    before = [attempt(lambda: digest(array)) for array in arrays]  # noqa: B023
    began = time.perf_counter()
    result = call()
    returned = time.perf_counter() - began
    values = [*leaves(result), *leaves(arguments), *inputs]
    device, began = device_of(values), time.perf_counter()
    if any(library_of(value) in ("jax", "jaxlib") for value in leaves(result)):
        unwaited, call = call, lambda: loaded("jax").block_until_ready(unwaited())
        loaded("jax").block_until_ready(result)
    device.wait()
    found = {"first_call": returned + time.perf_counter() - began, "device": device.name, "notes": []}  # type: Any
    if orders.get("check"):
        found["result"] = attempt(
            lambda: [sketch(part) for part in itertools.islice(leaves(result), MOST_PARTS)]
        )
        if before != [attempt(lambda: digest(array)) for array in arrays]:  # noqa: B023
            found["notes"].append("mutates-input")
    calls, began = 0, time.perf_counter()
    while not calls or time.perf_counter() - began < WARM_UP_SECONDS:
        call()
        device.wait()
        calls += 1
    estimate = (time.perf_counter() - began) / calls
    gc.disable()
    try:
        samples = sorted(device.sample(call, estimate))
    finally:
        gc.enable()
    found["seconds"] = max(samples[len(samples) // 2], 1e-12)
    found["memory"] = peak_memory(call, device) if orders.get("memory") else None
    if orders.get("check"):
        found["notes"] += ["leaks"] * leaks(call, device, estimate)
        # A session can fall back in the middle of its runs.
        found["notes"] += ["cpu-fallback"] * falls_back(
            values, device_of(values), orders.get("expects_gpu", False)
        )
    for amount in ("flops", "bytes"):
        declared = getattr(function, amount, None)
        found[amount] = (
            None if declared is None else float(declared(size) if callable(declared) else declared)
        )
    return dict(found)


def note_requested_providers() -> None:
    """A session does not remember what it was asked for, and says little when it gets the CPU instead."""
    session = getattr(loaded("onnxruntime"), "InferenceSession", None)
    if session and not hasattr(session, "firstbad_start"):

        def start(self: "Any", *arguments: "Any", **options: "Any") -> None:
            sessions[self] = options.get("providers") or list(arguments[2:3])
            self.firstbad_start(*arguments, **options)

        session.firstbad_start, session.__init__ = session.__init__, start


def load(copy: str, original: str) -> "dict[str, Any]":
    usual_import = builtins.__import__

    def importing(*arguments: "Any", **options: "Any") -> "Any":
        module = usual_import(*arguments, **options)
        note_requested_providers()
        return module

    module = sys.modules["firstbad_kernels"] = types.ModuleType("firstbad_kernels")
    module.__file__ = original
    with open(copy, encoding="utf-8-sig") as source:
        text = source.read()
    random.seed(0)
    builtins.__import__ = importing if "onnxruntime" in text else usual_import
    try:
        exec(compile(text, copy, "exec"), module.__dict__)
    finally:
        builtins.__import__ = usual_import
    return module.__dict__


def report(kernel: "dict[str, Any]", **facts: "Any") -> None:
    if os.environ.get("FIRSTBAD_REPORT"):
        with open(os.environ["FIRSTBAD_REPORT"], "a", encoding="utf-8") as file:
            file.write(
                "kernel %s\n"
                % json.dumps({**kernel, **facts}, default=lambda odd: attempt(odd.item) or str(odd))
            )


def main() -> None:
    copy = sys.argv[1]
    original, folder, given = sys.argv[2:5] or (
        copy,
        os.path.dirname(os.path.abspath(copy)),
        '{"strict": true}',
    )
    orders, sys.path[0], sys.argv[:5] = json.loads(given), folder, [original]
    names = load(copy, original)
    kernels = [
        (
            {"key": name[6:] + ("" if size is None else "[%s]" % (size,)), "name": name[6:], "size": size},
            function,
        )
        for name, function in list(names.items())
        if name.startswith("bench_") and callable(function)
        for size in getattr(function, "sizes", [None])
    ]
    only = orders.get("only")
    kernels = [pair for pair in kernels if not only or only in (pair[0]["key"], pair[0]["name"])]
    if not kernels:
        sys.exit("There is no kernel %s." % (only or "at all"))
    for kernel, _ in kernels:
        report(kernel)
    for kernel, function in kernels:
        if kernel["key"] not in orders.get("skipped", ()):
            report(kernel, error="")
            try:
                found = measure(function, names.get("setup_" + kernel["name"]), kernel["size"], orders)
            except Exception as error:
                report(kernel, error=traceback.format_exception_only(type(error), error)[-1].strip()[:300])
                if orders.get("strict"):
                    raise
                traceback.print_exc()
            else:
                report(kernel, **found)
                print("%s: %.4g s on %s" % (kernel["key"], found["seconds"], found["device"]), end="")
                print(", %d bytes" % found["memory"] if found["memory"] else "")


if __name__ == "__main__":
    main()
