"""Times the bench_* functions of a file, inside a tested environment (Python 3.6+).

usage: harness.py FILE [ORIGINAL FOLDER ORDERS [ARG…]]

FILE may be a copy. The kernels then see ORIGINAL as their own path, and import from FOLDER.
ORDERS is a JSON object, all of whose fields are optional:

    only         the name or the key of the one kernel to time
    skipped      the keys of kernels to leave out
    check        also sketch each result, and look for changed inputs, leaks and a fall back to the CPU
    memory       also measure the memory that one call takes
    expects_gpu  a kernel of a GPU library that runs on the CPU has fallen back
    strict       end at the first kernel that raises
    summed       the times will be added up, so leave out the kernels that some version may skip

It reports through the file that FIRSTBAD_REPORT names, as it goes, so that a crash loses one kernel alone.
Where FIRSTBAD_CONDUCTOR is set, other versions' processes are alive too, and it works only when told to.
It is one file, so that it can be handed to a maintainer as it is. Only asv's benchmark files need
asv_files.py beside it.
"""

import builtins
import functools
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
    Fields = dict[str, Any]

KERNEL_PREFIX = "bench_"
# A file in which this finds nothing is one of asv's.
OUR_KERNEL = re.compile(r"^(?:[ \t]*def[ \t]+)?bench_\w+[ \t]*[(=](?!self\b)", re.MULTILINE)
MODULE_NAME = "firstbad_kernels"
CANNOT_TEST = 125  # the exit status

WARM_UP_SECONDS = 0.025
TIMED_SECONDS = 0.1
SAMPLE_SECONDS = 0.001
SLICE_SECONDS = 0.0005  # so that a slice is one sample
BRIEF_WARM_UP_SECONDS = 0.01  # before slices, each of which warms up further
COLD_CALL_SECONDS = 0.02  # a faster kernel feels the caches that another process has emptied
SLOW_CALL_SECONDS = 0.2  # a slower kernel gets one sample
FEWEST_SAMPLES = 5
MOST_GPU_SAMPLES = 1000
L2_BYTES = 256 * 2**20  # more than any card's L2 cache

CHUNKS = 32  # a result is cut into this many, and each is summed up
MOST_PARTS = 32  # a larger container is taken as one value
TOLERANCES = {"float64": 1e-6, "complex128": 1e-6, "float32": 1e-3, "complex64": 1e-3, "float16": 1e-2}
COARSE_TOLERANCE = 5e-2  # for bfloat16 and the smaller floats

LEAK_SECONDS = 0.1
SMALLEST_LEAK = 256 * 2**10

GPU_PROVIDERS = re.compile(r"CUDA|Tensorrt|ROCM|MIGraphX|Dml|CoreML")
TVM_DEVICES = re.compile(r"cuda|rocm|metal|vulkan|opencl")

# The providers that each session of ONNX Runtime was asked for.
sessions: "weakref.WeakKeyDictionary[Any, list[Any]]" = weakref.WeakKeyDictionary()


def attempt(work: "Callable[..., Any]", *arguments: "Any") -> "Any":
    """Return None if the work raises. A check that an odd value defeats must not fail the kernel."""
    try:
        return work(*arguments)
    except Exception:
        return None


# The values that a kernel reads and returns


def loaded(name: str) -> "Any":
    """Return a library only if the kernels have imported it. The harness never imports one itself."""
    return sys.modules.get(name)


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def from_library(values: "list[Any]", *libraries: str) -> "list[Any]":
    return [value for value in values if library_of(value) in libraries]


def is_array(value: object) -> bool:
    return not isinstance(value, (type, types.ModuleType)) and hasattr(type(value), "shape")


def is_numbers(value: "Any") -> bool:
    """Tell whether this is the standard library's nearest thing to an array: a sequence of numbers."""
    is_sequence = isinstance(value, (list, tuple, bytearray)) or library_of(value) == "array"
    if not (is_sequence and value):
        return False
    return all(isinstance(part, (int, float)) for part in value)


def leaves(value: "Any", depth: int = 3) -> "Iterator[Any]":
    """Unpack small lists, tuples and dictionaries, down to a depth."""
    is_container = isinstance(value, (list, tuple, dict))
    if depth == 0 or not is_container or len(value) > MOST_PARTS:
        yield value
        return
    if isinstance(value, dict):
        value = value.values()
    for part in value:
        yield from leaves(part, depth - 1)


def names_in(code: types.CodeType) -> "set[str]":
    """List the global names that some code uses, its lambdas and comprehensions included."""
    names = set(code.co_names)
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            names |= names_in(constant)
    return names


def parts_of(function: "Any") -> "list[Any]":
    """List what one of the file's functions reads, or else what a decorator or the like has wrapped."""
    if isinstance(function, functools.partial):
        return [function.func, *function.args, *function.keywords.values()]
    if isinstance(function, types.MethodType):
        return [function.__func__, function.__self__]
    is_plain = isinstance(function, types.FunctionType)
    if is_plain and function.__globals__.get("__name__") == MODULE_NAME:
        named = [function.__globals__.get(name) for name in names_in(function.__code__)]
        return named + [attempt(getattr, cell, "cell_contents") for cell in function.__closure__ or ()]
    return [attempt(lambda: vars(function)["__wrapped__"])]


def inputs_of(value: "Any", seen: "set[int]") -> "Iterator[Any]":
    """Yield a value, and if it can be called, the values that it reads."""
    if id(value) in seen:
        return
    seen.add(id(value))
    yield from [value] if is_numbers(value) else leaves(value)
    if callable(value):
        for part in parts_of(value):
            yield from inputs_of(part, seen)


# Devices


class Device:
    """Where a kernel runs, and how to wait for it. CPU code needs no waiting."""

    def __init__(self, name: str = "cpu", wait: "Call" = lambda: None) -> None:
        self.name = name
        self.wait = wait

    def sample(
        self, call: "Call", estimate: float, seconds: float = TIMED_SECONDS, fewest: int = FEWEST_SAMPLES
    ) -> "list[float]":
        """Return seconds per call. Each sample loops long enough for the clock, as timeit does."""
        calls = max(int(SAMPLE_SECONDS / estimate), 1)
        if estimate >= SLOW_CALL_SECONDS:
            fewest = 1
        clock = time.perf_counter
        deadline = clock() + seconds
        samples: "list[float]" = []
        while len(samples) < fewest or clock() < deadline:
            loop = itertools.repeat(None, calls)
            began = clock()
            for _ in loop:
                call()
            self.wait()
            samples.append((clock() - began) / calls)
        return samples


class EventDevice(Device):
    """A GPU with events. Each call is timed on the device, after the L2 cache was flushed."""

    def __init__(self, name: str, wait: "Call", flush: "Call", event: "Call", elapsed: "Any") -> None:
        super().__init__(name, wait)
        self.flush = flush
        self.event = event
        self.elapsed = elapsed  # milliseconds between two events

    def sample(
        self, call: "Call", estimate: float, seconds: float = TIMED_SECONDS, fewest: int = FEWEST_SAMPLES
    ) -> "list[float]":
        count = max(int(seconds / estimate), fewest)
        count = min(count, MOST_GPU_SAMPLES)
        events = [(self.event(), self.event()) for _ in range(count)]
        for start, end in events:
            self.flush()
            start.record()
            call()
            end.record()
        self.wait()
        return [self.elapsed(start, end) / 1000 for start, end in events]


def cupy_device(values: "list[Any]") -> "Device | None":
    if not any(is_array(value) for value in from_library(values, "cupy")):
        return None
    cupy = loaded("cupy")
    cache = cupy.empty(L2_BYTES, dtype="uint8")
    return EventDevice(
        "cuda",
        wait=cupy.cuda.runtime.deviceSynchronize,
        flush=lambda: cache.fill(0),
        event=cupy.cuda.Event,
        elapsed=cupy.cuda.get_elapsed_time,
    )


def jax_device(values: "list[Any]") -> "Device | None":
    """JAX waits for a result and not for a device, so `measure` does the waiting."""
    arrays = [value for value in from_library(values, "jax", "jaxlib") if is_array(value)]
    if not arrays:
        return None
    # The arrays of old versions do not say where they are.
    owner = arrays[0] if hasattr(arrays[0], "devices") else loaded("jax")
    place = next(iter(owner.devices()))
    return Device(place.platform)


def sessions_among(values: "list[Any]") -> "list[Any]":
    return [value for value in from_library(values, "onnxruntime") if value in sessions]


def onnxruntime_device(values: "list[Any]") -> "Device | None":
    used = sessions_among(values)
    if not used:
        return None
    objects = from_library(values, "onnxruntime")
    bindings = [value for value in objects if hasattr(value, "synchronize_outputs")]

    def wait() -> None:
        for binding in bindings:
            binding.synchronize_outputs()

    provider = GPU_PROVIDERS.search(used[0].get_providers()[0])
    if provider is None:
        return Device("cpu", wait)
    return Device(provider.group().lower(), wait)


def tvm_device(values: "list[Any]") -> "Device | None":
    for value in from_library(values, "tvm", "tvm_ffi"):
        place = getattr(value, "device", value)
        if hasattr(place, "sync") and "cpu" not in str(place):
            kind = TVM_DEVICES.search(str(place))
            return Device(kind.group() if kind else "gpu", place.sync)
    return None


def torch_device(values: "list[Any]") -> "Device | None":
    torch = loaded("torch")
    if not torch:
        return None
    attributes = [part for value in values for part in leaves(attempt(vars, value))]
    tensors = [value for value in values + attributes if isinstance(value, torch.Tensor)]
    places = [tensor.device for tensor in tensors if is_on_card(tensor)]
    if not places:
        # It may use the card through something that we cannot see into, and waiting does no harm.
        return Device("cpu", torch.cuda.synchronize) if torch.cuda.is_initialized() else None

    place = places[0]
    backend = getattr(torch, place.type)
    has_events = place.type in ("cuda", "xpu")
    if not has_events:
        return Device(place.type, backend.synchronize)
    backend.set_device(place)
    cache = torch.empty(L2_BYTES // 4, dtype=torch.int, device=place)
    return EventDevice(
        place.type,
        wait=backend.synchronize,
        flush=cache.zero_,
        event=lambda: backend.Event(enable_timing=True),
        elapsed=backend.Event.elapsed_time,
    )


def device_of(values: "list[Any]") -> Device:
    """Tell from a kernel's result and inputs where it runs."""
    for recognise in (cupy_device, jax_device, onnxruntime_device, tvm_device, torch_device):
        device = recognise(values)
        if device:
            return device
    return Device()


def is_on_card(array: "Any") -> bool:
    torch = loaded("torch")
    if torch and isinstance(array, torch.Tensor):
        return array.device.type not in ("cpu", "meta")
    return library_of(array) == "cupy"


def suits_events(results: "list[Any]", values: "list[Any]") -> bool:
    """Tell whether a kernel's work is plainly on the card. Events miss what the CPU does during the flush."""
    # A Triton kernel writes in place, and its launch returns nothing or the compiled code.
    works_in_place = all(value is None or library_of(value) == "triton" for value in results)
    if not works_in_place:
        return any(is_on_card(value) for value in results if is_array(value))
    arrays = [value for value in values if is_array(value)]
    return bool(arrays) and all(map(is_on_card, arrays))


# Sketches and digests of values


def flattened(array: "Any") -> "Any":
    """Bring an array to the CPU, in one dimension: as a tensor if it is one, and else as NumPy's."""
    if library_of(array) == "torch":
        array = array.detach().cpu()
        if array.is_sparse:
            array = array.to_dense()
        return array.reshape(-1)
    to_host = "get" if library_of(array) == "cupy" else "numpy"
    for method in ("toarray", to_host):
        if callable(getattr(type(array), method, None)):
            array = getattr(array, method)()
    return loaded("numpy").asarray(array).reshape(-1)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def sketch(value: "Any") -> "Fields":
    """Keep enough of a value to compare it with another within a tolerance."""
    if is_numbers(value):
        return sketch_numbers(value, "%d numbers" % len(value), "float64")
    if isinstance(value, float):
        return sketch_numbers([value], "()", "float64")
    if isinstance(value, int):
        return sketch_numbers([value], "()", "int")
    if library_of(value) == "onnxruntime" and hasattr(value, "numpy"):
        return sketch(value.numpy())
    if is_array(value):
        return sketch_array(value)

    # The order of a set and the address of an object change from one process to the next.
    if isinstance(value, (set, frozenset)):
        value = sorted(value, key=repr)
    text = re.sub(r" at 0x\w+", "", repr(value))
    return {"form": "%08x" % checksum(text)}


def sketch_array(array: "Any") -> "Fields":
    flat = flattened(array)
    shape = str(tuple(array.shape))
    kind = str(flat.dtype).replace("torch.", "")
    is_numeric = re.search(r"float|int|bool|complex", kind)
    if not is_numeric:
        stride = max(len(flat) // 1000, 1)
        return {"form": shape + sketch(flat[::stride].tolist())["form"]}
    if "complex" in kind:
        flat = abs(flat)
    if library_of(flat) == "torch":
        return sketch_numbers(flat.double(), shape, kind)
    return sketch_numbers(flat.astype("float64"), shape, kind)


def sketch_numbers(flat: "Any", form: str, kind: str) -> "Fields":
    """Sum up each chunk by its first, least and greatest number, and by its sum."""
    step = max(math.ceil(len(flat) / CHUNKS), 1)
    numbers = []
    for start in range(0, len(flat), step):
        chunk = flat[start : start + step]
        least, greatest, total = totals_of(chunk)
        # Rounding errors add up as a random walk does, so the sum is scaled to match.
        numbers += [float(chunk[0]), float(least), float(greatest), float(total) / math.sqrt(step)]
    return {
        "form": form,
        "numbers": [number if math.isfinite(number) else None for number in numbers],
        "tolerance": tolerance_of(kind),
    }


def totals_of(chunk: "Any") -> "tuple[Any, Any, Any]":
    if is_array(chunk):
        return chunk.min(), chunk.max(), chunk.sum()
    return min(chunk), max(chunk), sum(chunk)


def tolerance_of(kind: str) -> float:
    if kind in TOLERANCES:
        return TOLERANCES[kind]
    if "float" in kind:
        return COARSE_TOLERANCE
    return 0


def dtype_of(value: "Any") -> str:
    dtype = getattr(value, "dtype", "") if is_array(value) else ""
    return str(dtype).replace("torch.", "")


def sketches(result: "Any") -> "list[Fields]":
    parts = itertools.islice(leaves(result), MOST_PARTS)
    return [dict(sketch(part), dtype=dtype_of(part)) for part in parts]


def digest(value: "Any") -> object:
    """Return something that changes when the value does."""
    if not is_array(value):
        return checksum(repr(value))
    flat = flattened(value)
    if library_of(flat) == "torch":
        return sketch(value)
    if flat.dtype.hasobject:
        return tuple(value.shape), checksum(repr(flat.tolist()))
    return tuple(value.shape), zlib.crc32(flat.tobytes())


def digests(inputs: "list[Any]") -> "list[object]":
    return [attempt(digest, value) for value in inputs]


# Memory


def process_memory(field: str) -> int:
    """Read a figure in bytes from Linux. On other systems it is 0."""
    try:
        with open("/proc/self/status") as status:
            for line in status:
                if line.startswith(field):
                    return int(line.split()[1]) * 1024
    except OSError:
        pass
    return 0


def reset_peak_memory() -> bool:
    """Ask Linux to forget the process's peak, and return whether it did."""
    try:
        with open("/proc/self/clear_refs", "wb", buffering=0) as file:
            file.write(b"5")
    except OSError:
        return False
    return True


def device_memory(device: Device) -> int:
    by_torch = attempt(lambda: getattr(loaded("torch"), device.name).memory_allocated())
    by_cupy = attempt(lambda: loaded("cupy").get_default_memory_pool().used_bytes())
    return by_torch or by_cupy or 0


def keeps_growing(levels: "list[int]", least: int) -> bool:
    return all(levels[turn] - levels[turn - 1] >= least for turn in range(1, len(levels)))


def leaks(call: "Call", device: Device) -> bool:
    """Tell whether memory grows in each of three stretches of calls, after a first that fills any cache."""
    in_python: "list[int]" = []
    on_device = []
    in_process = []
    is_growing = True
    tracemalloc.start()
    # Tracing slows plain Python down many times over, so the kernel's usual time is no guide.
    calls = max(int(LEAK_SECONDS / warm_up(call, device, BRIEF_WARM_UP_SECONDS)), 3)
    calls = min(calls, 2000)
    while is_growing and len(in_python) < 4:
        for _ in range(calls):
            call()
        device.wait()
        gc.collect()
        on_device.append(device_memory(device))
        in_python.append(tracemalloc.get_traced_memory()[0])
        in_process.append(process_memory("VmRSS"))
        # The device's count is exact, and the process's is the coarsest.
        is_growing = (
            keeps_growing(in_python, max(24 * calls, 4096))
            or keeps_growing(on_device, calls)
            or keeps_growing(in_process, max(256 * calls, SMALLEST_LEAK))
        )
    tracemalloc.stop()
    return is_growing


def peak_memory(call: "Call", device: Device) -> int:
    """Measure the bytes that one call takes, on top of what there is."""
    gc.collect()
    was_reset = reset_peak_memory()
    before = process_memory("VmRSS")
    tracemalloc.start()
    call()
    device.wait()
    traced = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    # Python's own count is exact, but misses native memory. The system's is used where it is far larger.
    native = process_memory("VmHWM") - before
    if was_reset and native > 2 * traced + 4 * SMALLEST_LEAK:
        return native
    return max(traced, 1)


# Measuring one kernel


def falls_back(values: "list[Any]", expects_gpu: bool) -> bool:
    """Tell whether a kernel that was meant for a GPU is on the CPU now."""
    # The device is asked for again, because a session can fall back in the middle of its runs.
    if device_of(values).name != "cpu":
        return False
    for session in sessions_among(values):
        if GPU_PROVIDERS.search(repr(sessions[session])):
            return True
    uses_gpu_library = any(loaded(name) for name in ("jax", "torch", "onnxruntime"))
    return expects_gpu and uses_gpu_library


def with_argument(function: "Any", argument: "Any") -> "Call":
    return lambda: function(argument)


def waiting_for_jax(call: "Call") -> "Call":
    return lambda: loaded("jax").block_until_ready(call())


def warm_up(call: "Call", device: Device, seconds: float) -> float:
    """Call the kernel for a moment, and return an estimate of its seconds per call."""
    calls = 0
    began = time.perf_counter()
    while calls == 0 or time.perf_counter() - began < seconds:
        call()
        device.wait()
        calls += 1
    return (time.perf_counter() - began) / calls


def median_seconds(samples: "list[float]") -> float:
    # Ratios and logarithms are taken of it, so it is never 0.
    return max(sorted(samples)[len(samples) // 2], 1e-12)


class Alone:
    """The pace of a process that has the machine to itself."""

    warm_up_seconds = WARM_UP_SECONDS

    def in_order(self, kernels: "list[tuple[Fields, Any]]") -> "Iterator[tuple[Fields, Any]]":
        return iter(kernels)

    def time(self, call: "Call", device: Device, estimate: float) -> float:
        return median_seconds(device.sample(call, estimate))


class Profiled(Alone):
    """The pace under py-spy. It times for longer, below a frame that tells the samples whose they are."""

    def in_order(self, kernels: "list[tuple[Fields, Any]]") -> "Iterator[tuple[Fields, Any]]":
        for kernel, function in kernels:
            self.marked = eval(compile("lambda work, *a: work(*a)", "<timed %s>" % kernel["key"], "eval"))
            yield kernel, function

    def time(self, call: "Call", device: Device, estimate: float) -> float:
        seconds = float(os.environ["FIRSTBAD_KERNEL_SECONDS"])
        return median_seconds(self.marked(device.sample, call, estimate, seconds))


class Conducted(Alone):
    """The pace of one process among those of several versions. envs/run/conductor.py is the other end."""

    warm_up_seconds = BRIEF_WARM_UP_SECONDS

    def __init__(self, address: str) -> None:
        import _socket  # importing socket would slow every start

        port, token = address.split()
        self.connection = _socket.socket()
        self.connection.connect(("127.0.0.1", int(port)))
        self.ask(token=token, pid=os.getpid())

    def ask(self, **facts: "Any") -> "Any":
        """Hand the machine back, and wait for the next order."""
        self.connection.sendall(json.dumps(facts).encode() + b"\n")
        order = b""
        while not order.endswith(b"\n"):
            order += self.connection.recv(4096) or sys.exit("firstbad is gone.")
        return json.loads(order.decode())

    def in_order(self, kernels: "list[tuple[Fields, Any]]") -> "Iterator[tuple[Fields, Any]]":
        by_key = {kernel["key"]: (kernel, function) for kernel, function in kernels}
        while by_key:
            yield by_key.pop(self.ask(keys=list(by_key)))
        self.ask(keys=[])

    def time(self, call: "Call", device: Device, estimate: float) -> float:
        """Time slice after slice, until the order gives the seconds that they come to."""
        order = self.ask(is_warm=True)
        while "seconds" not in order:
            attempt(move_to, order["core"])
            if estimate < COLD_CALL_SECONDS:
                call()
                device.wait()
            order = self.ask(seconds=median_seconds(device.sample(call, estimate, SLICE_SECONDS, 1)))
        return float(order["seconds"])


def move_to(core: int) -> None:
    """Put this thread on a core, but leave it and any thread that it starts free to move."""
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        os.sched_setaffinity(0, allowed & {core} or allowed)
        os.sched_setaffinity(0, allowed)


def without_collection(work: "Callable[..., float]", *arguments: "Any") -> float:
    gc.disable()
    try:
        return work(*arguments)
    finally:
        gc.enable()


def declared(function: "Any", attribute: str, size: "Any") -> "float | None":
    """Read a kernel's `flops` or `bytes`, which is a number or a function of the size."""
    amount = getattr(function, attribute, None)
    if amount is None:
        return None
    if callable(amount):
        return float(amount(size))
    return float(amount)


def measure(function: "Any", setup: "Any", size: "Any", orders: "Fields") -> "Fields":
    """Time one kernel at one size, and make the checks that were ordered."""
    call = function
    arguments = []
    if size is not None:
        arguments = [setup(size) if setup else size]
        call = with_argument(function, arguments[0])
    inputs = list(inputs_of(function, set()))
    checks = orders.get("check")
    watched = []
    if checks:
        watched = [value for value in inputs if is_array(value) or is_numbers(value)]
    untouched = digests(watched)

    # Only the result tells which device to wait for, so the first call is timed in two parts.
    began = time.perf_counter()
    result = call()
    first_call = time.perf_counter() - began
    results = list(leaves(result))
    values = [*results, *leaves(arguments), *inputs]
    device = device_of(values)
    if not suits_events(results, values):
        device = Device(device.name, device.wait)
    began = time.perf_counter()
    if from_library(results, "jax", "jaxlib"):
        call = waiting_for_jax(call)
        loaded("jax").block_until_ready(result)
    device.wait()
    first_call += time.perf_counter() - began

    notes: "list[str]" = []
    found: "Fields" = {"first_call": first_call, "device": device.name, "notes": notes}
    if device.name != "cpu" and not isinstance(device, EventDevice):
        notes.append("warm-cache")
    # What a jitted function is not passed is a constant, which XLA may work out once, as it compiles.
    if from_library([function], "jax", "jaxlib") and not any(map(is_array, leaves(arguments))):
        notes.append("constant-inputs")
    if checks:
        found["result"] = attempt(sketches, result)
        if digests(watched) != untouched:
            notes.append("mutates-input")

    profiler = loaded("_firstbad.operators")
    if profiler:  # `firstbad why` wants a few calls under the library's profiler, and no more
        profiler.profile_kernel(call, device.wait)
        return dict(found, seconds=first_call)

    estimate = warm_up(call, device, orders["pace"].warm_up_seconds)
    found["seconds"] = without_collection(orders["pace"].time, call, device, estimate)
    found["memory"] = None
    if orders.get("memory"):
        found["memory"] = peak_memory(call, device)
    if checks and leaks(call, device):
        notes.append("leaks")
    if checks and falls_back(values, orders.get("expects_gpu", False)):
        notes.append("cpu-fallback")
    found["flops"] = declared(function, "flops", size)
    found["bytes"] = declared(function, "bytes", size)
    return found


# Loading the file, and reporting


def note_requested_providers() -> None:
    """Make the sessions of ONNX Runtime record their providers, once that library is imported.

    A session does not remember what it was asked for, and says little when it gets the CPU instead.
    """
    session_class = getattr(loaded("onnxruntime"), "InferenceSession", None)
    if not session_class or hasattr(session_class, "firstbad_start"):
        return

    def start(self: "Any", *arguments: "Any", **options: "Any") -> None:
        sessions[self] = options.get("providers") or list(arguments[2:3])
        self.firstbad_start(*arguments, **options)

    session_class.firstbad_start = session_class.__init__
    session_class.__init__ = start


def load(copy: str, original: str) -> "Fields":
    """Run the file as a module, and return its names."""
    usual_import = builtins.__import__

    def watchful_import(*arguments: "Any", **options: "Any") -> "Any":
        imported = usual_import(*arguments, **options)
        note_requested_providers()
        return imported

    module = types.ModuleType(MODULE_NAME)
    module.__file__ = original
    sys.modules[module.__name__] = module
    with open(copy, encoding="utf-8-sig") as source:
        text = source.read()
    random.seed(0)
    if "onnxruntime" in text:
        builtins.__import__ = watchful_import
    try:
        exec(compile(text, copy, "exec"), module.__dict__)
    finally:
        builtins.__import__ = usual_import
    return module.__dict__


def kernels_in(names: "Fields", only: "str | None") -> "list[tuple[Fields, Any]]":
    """List each kernel at each of its sizes, with its function."""
    kernels = []
    for full_name, function in list(names.items()):
        if not (full_name.startswith(KERNEL_PREFIX) and callable(function)):
            continue
        name = full_name[len(KERNEL_PREFIX) :]
        for size in getattr(function, "sizes", [None]):
            key = name if size is None else "%s[%s]" % (name, size)
            if not only or only in (key, name):
                kernels.append(({"key": key, "name": name, "size": size}, function))
    return kernels


def plain(value: "Any") -> "Any":
    """Turn what JSON cannot hold, such as a size that is a NumPy integer, into what it can."""
    return attempt(lambda: value.item()) or str(value)


def report(kernel: "Fields", **facts: "Any") -> None:
    """Append a line to the report. The last line about a kernel is the one that counts."""
    path = os.environ.get("FIRSTBAD_REPORT")
    if path:
        with open(path, "a", encoding="utf-8") as file:
            file.write("kernel %s\n" % json.dumps({**kernel, **facts}, default=plain))


def reason_to_skip(function: "Any") -> "Any":
    """Read a kernel's `skip`, which is a text or a function that returns one."""
    reason = getattr(function, "skip", None)
    return reason() if callable(reason) else reason


def skip(kernel: "Fields", reason: object, orders: "Fields") -> None:
    report(kernel, error=str(reason), skipped=True)
    print("%s is skipped: %s" % (kernel["key"], reason))
    is_hunted = orders.get("strict") and (orders.get("only") or orders.get("summed"))
    if is_hunted:
        sys.exit(CANNOT_TEST)


def run_kernel(kernel: "Fields", function: "Any", setup: "Any", orders: "Fields") -> None:
    # If the process dies now, this empty error tells which kernel killed it.
    report(kernel, error="")
    try:
        reason = reason_to_skip(function)
        if reason:
            skip(kernel, reason, orders)
            return
        if library_of(function) == "asv_files":
            found = function.measured_by(sys.modules[__name__], orders)
        else:
            found = measure(function, setup, kernel["size"], orders)
    except Exception as error:
        last_line = traceback.format_exception_only(type(error), error)[-1]
        report(kernel, error=last_line.strip()[:300])
        if orders.get("strict"):
            raise
        traceback.print_exc()
        return
    report(kernel, **found)
    print(summary(kernel["key"], found))


def summary(key: str, found: "Fields") -> str:
    if found.get("skipped"):
        return "%s is skipped: %s" % (key, found["error"])
    line = "%s: %.4g s on %s" % (key, found["seconds"], found["device"]) if "seconds" in found else key
    if found.get("memory"):
        line += ", %d bytes" % found["memory"]
    return line


def is_asv_file(copy: str) -> bool:
    with open(copy, encoding="utf-8-sig") as source:
        return not OUR_KERNEL.search(source.read())


def main() -> None:
    copy = sys.argv[1]
    if len(sys.argv) > 2:
        original = sys.argv[2]
        folder = sys.argv[3]
        orders = json.loads(sys.argv[4])
    else:
        original = copy
        folder = os.path.dirname(os.path.abspath(copy))
        orders = {"strict": True}
    # The file gets the arguments that it would have as a script.
    sys.argv[:5] = [original]

    conductor = os.environ.pop("FIRSTBAD_CONDUCTOR", None)
    orders["pace"] = Conducted(conductor) if conductor else Alone()
    if "FIRSTBAD_KERNEL_SECONDS" in os.environ:
        orders["pace"] = Profiled()

    only = orders.get("only")
    if is_asv_file(copy):
        names = {}
        kernels = __import__("asv_files").kernels_in(copy, original, folder, orders)
    else:
        sys.path[0] = folder
        names = load(copy, original)
        kernels = kernels_in(names, only)
    if orders.get("summed"):
        never_skipped = [(kernel, function) for kernel, function in kernels if not hasattr(function, "skip")]
        kernels = never_skipped or kernels
    if not kernels:
        sys.exit("There is no kernel %s." % (only or "at all"))
    # All are named first, so that those after a crash are known to be unreached.
    for kernel, _ in kernels:
        report(kernel)
    skipped = orders.get("skipped", ())
    wanted = [(kernel, function) for kernel, function in kernels if kernel["key"] not in skipped]
    for kernel, function in orders["pace"].in_order(wanted):
        run_kernel(kernel, function, names.get("setup_" + kernel["name"]), orders)


if __name__ == "__main__":
    main()
