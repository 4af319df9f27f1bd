"""Runs torch's and ONNX Runtime's own profilers, and reports each operator's calls and self time.

A script is profiled as a whole. The harness hands each kernel to `profile_kernel`, which reports one call.
"""

import atexit
import bisect
import glob
import json
import os
import tempfile
import threading
import time
import weakref

from _firstbad import witness

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    Row = tuple[str, str, str]  # a library, an operator, and where it runs

IS_FOR_KERNELS = os.environ.get("FIRSTBAD_OPERATORS") == "kernels"
PROCESS = os.getpid()
CPU = "CPU"
GPU = "GPU"
MOST_ROWS = 300
LONGEST_NAME = 200

KERNEL_SECONDS = 0.2
MOST_KERNEL_CALLS = 10

# torch keeps every event until its profiler stops, so that is stopped and started again now and then.
SLICE_SECONDS = 0.5
LONGEST_SLICE_SECONDS = 3
TICK_SECONDS = 0.02
MOST_EVENTS = 100000

# ONNX Runtime's profiler cannot be started again. A session's first runs stand for the later ones.
MOST_RUNS = 100
MOST_SESSIONS = 50
RUN_METHODS = ("run", "run_with_iobinding", "run_with_ort_values", "run_with_ortvaluevector")


class Table:
    def __init__(self) -> None:
        self.rows: "dict[Row, list[float]]" = {}
        self.is_whole = True
        self.weight = 0.0 if IS_FOR_KERNELS else 1.0  # what an operator that runs now counts for

    def add(self, row: "Row", calls: float, microseconds: float) -> None:
        totals = self.rows.setdefault(row, [0, 0])
        totals[0] += calls
        totals[1] += microseconds / 1e6

    def report(self) -> None:
        slowest = sorted(self.rows.items(), key=lambda item: -item[1][1])[:MOST_ROWS]
        rows = [
            {"library": library, "name": name, "place": place, "calls": calls, "seconds": seconds}
            for (library, name, place), (calls, seconds) in slowest
        ]
        if rows:
            witness.report("operators " + json.dumps({"rows": rows, "is_whole": self.is_whole}))


table = Table()


class TorchProfiler:
    """It starts and stops on the main thread, since torch profiles only the thread that asks."""

    def __init__(self) -> None:
        self.torch: "Any" = None  # None too once it has given up
        self.profile: "Any" = None
        self.is_switching = False
        self.open_ranges = 0
        self.events = 0
        self.began = 0.0
        self.sees_card = False

    def begin(self) -> None:
        if self.torch is None:
            return
        self.is_switching = True
        try:
            # Asking whether there is a card would start the driver before the script has chosen one.
            self.sees_card = self.torch.cuda.is_initialized()
            profile = self.new_profile()
            profile.__enter__()
            self.profile = profile
            self.began = time.perf_counter()
        except Exception:
            self.give_up()
        finally:
            self.is_switching = False

    def new_profile(self) -> "Any":
        profiler = getattr(self.torch, "profiler", None)
        if profiler is None or not getattr(self.torch.autograd, "kineto_available", bool)():
            return self.torch.autograd.profiler.profile()  # before 1.8.1, which names no GPU kernels
        kinds = profiler.ProfilerActivity
        return profiler.profile(activities=[kinds.CPU, kinds.CUDA] if self.sees_card else [kinds.CPU])

    def end(self) -> None:
        profile = self.profile
        self.profile = None
        if profile is None:
            return
        try:
            profile.__exit__(None, None, None)
            for average in profile.key_averages():
                self.events += average.count
                add_average(average)
        except Exception:
            self.give_up()

    def give_up(self) -> None:
        table.is_whole = False
        self.torch = None
        self.end()

    def is_due(self) -> bool:
        torch = self.torch
        if torch is None or self.profile is None:
            return False
        has_new_card: bool = torch.cuda.is_initialized() and not self.sees_card
        return has_new_card or time.perf_counter() - self.began > SLICE_SECONDS

    def next_slice(self, _: object) -> int:
        if self.is_due():
            # An event that begins under one profiler must not end under the next.
            in_backward = any(frame.f_code.co_name == "backward" for frame in witness.callers())
            if not (self.open_ranges or in_backward):
                self.end()
                if self.events > MOST_EVENTS:
                    self.give_up()
                self.begin()
            elif time.perf_counter() - self.began > LONGEST_SLICE_SECONDS:
                self.give_up()
        return 0

    def keep_slicing(self) -> None:
        """Have the main thread called between two of its instructions. A signal may be the script's own."""
        import ctypes

        self.callback = ctypes.PYFUNCTYPE(ctypes.c_int, ctypes.c_void_p)(self.next_slice)
        while self.torch is not None:
            time.sleep(TICK_SECONDS)
            if self.is_due():
                ctypes.pythonapi.Py_AddPendingCall(self.callback, None)

    def make_way_for(self, kind: "Any") -> None:
        """There can be one profiler at a time, and the script's own comes first."""
        usual = kind.__init__

        def create(profile: "Any", *arguments: "Any", **options: "Any") -> None:
            usual(profile, *arguments, **options)
            if not self.is_switching and getattr(profile, "enabled", True):
                self.give_up()

        kind.__init__ = create

    def count_ranges(self, kind: "Any") -> None:
        usual_enter = kind.__enter__
        usual_exit = kind.__exit__

        def enter(*arguments: "Any") -> "Any":
            self.open_ranges += 1
            return usual_enter(*arguments)

        def leave(*arguments: "Any") -> "Any":
            try:
                return usual_exit(*arguments)
            finally:
                self.open_ranges -= 1

        kind.__enter__ = enter
        kind.__exit__ = leave

    def leave_to_parent(self) -> None:
        """Keep a forked process, such as a loader's worker, from gathering events that nobody reads."""
        torch = self.torch
        self.torch = None
        if torch and hasattr(torch.autograd, "_enable_record_function"):
            torch.autograd._enable_record_function(False)


torch_profiler = TorchProfiler()


def add_average(average: "Any") -> None:
    name = average.key[:LONGEST_NAME]
    if name.islower() and "::" not in name and not hasattr(average, "device_type"):
        name = "aten::" + name  # old releases leave that out
    is_on_card = not str(getattr(average, "device_type", CPU)).endswith(CPU)
    if is_on_card:
        if getattr(average, "is_user_annotation", False):
            return  # it spans kernels that are listed themselves
        is_renamed = hasattr(average, "self_device_time_total")  # in 2.4
        microseconds = average.self_device_time_total if is_renamed else average.self_cuda_time_total
    elif "Synchronize" in name:
        return  # waiting for the card is the time of its kernels again
    else:
        microseconds = average.self_cpu_time_total
    row = "torch", name, GPU if is_on_card else CPU
    table.add(row, average.count * table.weight, microseconds * table.weight)


def watch_torch(torch: "Any") -> None:
    if threading.current_thread() is not threading.main_thread():
        return
    profiler = torch.autograd.profiler
    for module in (profiler, getattr(torch.autograd, "profiler_legacy", None)):
        for name in ("profile", "emit_nvtx", "emit_itt"):
            if hasattr(module, name):
                torch_profiler.make_way_for(getattr(module, name))
    torch_profiler.torch = torch
    if IS_FOR_KERNELS:
        return
    if hasattr(profiler, "record_function"):
        torch_profiler.count_ranges(profiler.record_function)
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=torch_profiler.leave_to_parent)
    # This comes before torch's own handlers, which take it apart.
    atexit.register(finish)
    torch_profiler.begin()
    threading.Thread(target=torch_profiler.keep_slicing, daemon=True).start()


class SessionProfile:
    """The profile of one session of ONNX Runtime."""

    def __init__(self, session: "Any") -> None:
        self.session = weakref.ref(session)  # one that is dropped writes its file by itself
        self.folder = tempfile.mkdtemp()  # in the run's own temporary folder
        self.weights: "list[float]" = []  # of the runs that were profiled
        self.unprofiled = 0.0  # the weight of the others

    def count_run(self) -> None:
        if len(self.weights) < MOST_RUNS:
            self.weights.append(table.weight)
        else:
            self.stop()
            self.unprofiled += table.weight

    def stop(self) -> None:
        session = self.session()
        self.session = lambda: None  # type: ignore[assignment]
        if session is not None:
            session.end_profiling()

    def events(self) -> "Iterator[Any]":
        for path in glob.glob(os.path.join(glob.escape(self.folder), "*.json")):
            with open(path, encoding="utf-8", errors="replace") as lines:
                # Each is on a line of its own, and the whole file may be large.
                yield from (json.loads(line.rstrip(",\r\n")) for line in lines if line.startswith("{"))

    def add_to_table(self) -> None:
        self.stop()
        starts, spans = runs_and_spans(self.events())
        if len(starts) != len(self.weights):
            table.is_whole = False  # it was set up anew, or has hit its own limit of events
            return
        # The first run warms up, so it stands for no other.
        scale = 1 + self.unprofiled / (sum(self.weights[1:]) or 1)
        weights = [0, *self.weights[:1], *(weight * scale for weight in self.weights[1:])]
        for row, began, microseconds in with_self_times(spans):
            weight = weights[bisect.bisect_right(starts, began)]
            if weight:
                table.add(row, weight, weight * microseconds)


def runs_and_spans(events: "Iterator[Any]") -> "tuple[list[int], list[Any]]":
    """Return when each run began, and each operator's and GPU kernel's thread, start, length and row."""
    starts = []
    spans = []
    for event in events:
        name = event["name"]
        if name == "model_run":
            starts.append(event["ts"])
        elif event["cat"] == "Kernel":
            spans.append((-1, event["ts"], event["dur"], ("onnxruntime", name[:LONGEST_NAME], GPU)))
        elif event["cat"] == "Node" and name.endswith("_kernel_time"):
            facts = event["args"]
            row = "onnxruntime", facts["op_name"], facts.get("provider", CPU)
            spans.append((event["tid"], event["ts"], event["dur"], row))
    return sorted(starts), spans


def with_self_times(spans: "list[Any]") -> "list[Any]":
    """Take the time of a subgraph's operators out of the If or the Loop that runs them."""
    timed = []
    around: "list[Any]" = []
    for thread, began, length, row in sorted(spans, key=lambda span: (span[0], span[1], -span[2])):
        while around and (around[-1][0] != thread or around[-1][1] < began + length):
            around.pop()
        if around and row[2] != GPU:
            around[-1][2][2] -= length
        timed.append([row, began, length])
        around.append((thread, began + length, timed[-1]))
    return timed


profiles: "list[SessionProfile]" = []


def watch_onnxruntime(onnxruntime: "Any") -> None:
    kind = onnxruntime.InferenceSession
    usual = kind.__init__

    def create(
        session: "Any", path_or_bytes: "Any", sess_options: "Any" = None, *rest: "Any", **named: "Any"
    ) -> None:
        options = sess_options or onnxruntime.SessionOptions()
        if options.enable_profiling or len(profiles) >= MOST_SESSIONS:
            table.is_whole = False
            usual(session, path_or_bytes, sess_options, *rest, **named)
            return
        profile = SessionProfile(session)
        prefix = options.profile_file_prefix
        options.enable_profiling = True
        options.profile_file_prefix = os.path.join(profile.folder, "profile")
        try:
            usual(session, path_or_bytes, options, *rest, **named)
        finally:
            if sess_options:  # the script may use them again
                options.enable_profiling = False
                options.profile_file_prefix = prefix
        session.firstbad_profile = profile
        profiles.append(profile)

    kind.__init__ = create
    for name in RUN_METHODS:
        if hasattr(kind, name):
            setattr(kind, name, counted(getattr(kind, name)))


def counted(run: "Callable[..., Any]") -> "Callable[..., Any]":
    def counted_run(session: "Any", *arguments: "Any", **options: "Any") -> "Any":
        if hasattr(session, "firstbad_profile"):
            session.firstbad_profile.count_run()
        return run(session, *arguments, **options)

    return counted_run


def profile_kernel(call: "Callable[[], Any]", wait: "Callable[[], Any]") -> None:
    """Add one warm call of a kernel to the table, as the mean of a few."""
    began = time.perf_counter()
    call()
    wait()
    seconds = max(time.perf_counter() - began, 1e-9)
    calls = min(max(int(KERNEL_SECONDS / seconds), 1), MOST_KERNEL_CALLS)
    table.weight = 1 / calls
    torch_profiler.begin()
    for _ in range(calls):
        call()
    wait()
    torch_profiler.end()
    table.weight = 0


def finish() -> None:
    atexit.unregister(finish)
    if os.getpid() != PROCESS:
        return
    torch_profiler.torch = None
    torch_profiler.end()
    for profile in profiles:
        try:
            profile.add_to_table()
        except (KeyError, ValueError):
            table.is_whole = False  # its file is cut short, or of a form that we do not know
    table.report()


def start() -> None:
    witness.ADAPTERS.update(torch="operators.watch_torch", onnxruntime="operators.watch_onnxruntime")
    atexit.register(finish)
