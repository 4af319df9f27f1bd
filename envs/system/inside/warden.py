"""Runs one job at a time for firstbad, and sees to it that no process outlives its job.

Jobs and reports are lines of JSON on the standard streams. When standard input closes, because firstbad
stopped the job, exited or was killed, the warden ends everything below it and exits.

This runs on firstbad's own interpreter. psutil is slow to import, so that waits until it is needed.
"""

import codecs
import collections
import json
import os
import queue
import re
import signal
import subprocess
import sys
import threading
import time

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from typing import IO, Any

    import psutil

KEPT_BYTES = 256 * 1024  # of the head of a stream, and of its tail
KEPT_MATCHES = 100
LIVE_BYTES = 32 * 1024  # how much of a stream is passed on while the job runs
PR_SET_CHILD_SUBREAPER = 36
JOB_PROCESS_IDS = 3  # JobObjectBasicProcessIdList
JOB_LIMITS = 9  # JobObjectExtendedLimitInformation
JOB_ALLOWS_BREAKAWAY = 0x800
JOB_KILLS_ON_CLOSE = 0x2000
MOST_PROCESSES = 4096

report_lock = threading.Lock()


def report(**fields: object) -> None:
    with report_lock:
        try:
            sys.stdout.write(json.dumps(fields) + "\n")
            sys.stdout.flush()
        except OSError:
            pass  # firstbad is gone, and the end of standard input will say so


class Capture(threading.Thread):
    """Reads a stream to its end. It keeps the head, the tail, and the lines between that match a pattern."""

    def __init__(self, pipe: "IO[bytes]", patterns: "list[str]") -> None:
        super().__init__(daemon=True)
        self.pipe = pipe
        self.patterns = [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        self.head = b""  # empty until something has been cut
        self.matches: collections.deque[str] = collections.deque(maxlen=KEPT_MATCHES)
        self.tail = bytearray()
        self.start()

    def run(self) -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        bytes_read = 0
        with self.pipe:
            while chunk := os.read(self.pipe.fileno(), 65536):
                if bytes_read < LIVE_BYTES:
                    report(output=decoder.decode(chunk[:LIVE_BYTES]))
                bytes_read += len(chunk)
                self.tail += chunk
                self.trim()

    def trim(self) -> None:
        """Cut the middle out. The tail may grow to twice its size first, so that this is seldom needed."""
        if not self.head:
            if len(self.tail) <= 3 * KEPT_BYTES:
                return
            self.head = self.take_lines(KEPT_BYTES)
        if len(self.tail) > 2 * KEPT_BYTES:
            middle = self.take_lines(len(self.tail) - KEPT_BYTES)
            self.keep_matches(middle.decode(errors="replace"))

    def take_lines(self, most: int) -> bytes:
        """Remove and return up to `most` bytes from the start of the tail, in whole lines if possible."""
        last_break = self.tail.rfind(b"\n", 0, most)
        end = most if last_break == -1 else last_break + 1
        taken = bytes(self.tail[:end])
        del self.tail[:end]
        return taken

    def keep_matches(self, text: str) -> None:
        for pattern in self.patterns:
            for match in collections.deque(pattern.finditer(text), maxlen=KEPT_MATCHES):
                line_start = text.rfind("\n", 0, match.start()) + 1
                up_to_match = text[line_start : match.end()][-1000:]
                rest_of_line = text[match.end() : match.end() + 200].partition("\n")[0]
                self.matches.append(up_to_match + rest_of_line + "\n")

    def text(self, cut_mark: str) -> str:
        """Return what was kept. It waits only briefly, since an escaped process may hold the pipe open."""
        self.join(2)
        tail = bytes(self.tail).decode(errors="replace")
        if not self.head:
            return tail
        head = self.head.decode(errors="replace").removesuffix("\n")
        matches = "".join(self.matches)
        return f"{head}\n{cut_mark}\n{matches}{tail}"


if sys.platform == "win32":
    import ctypes

    class ProcessIds(ctypes.Structure):
        _fields_ = (
            ("assigned", ctypes.c_uint32),
            ("listed", ctypes.c_uint32),
            ("ids", ctypes.c_size_t * MOST_PROCESSES),
        )

    class JobObject:
        """Holds the warden and all that it starts from now on. Windows ends them when the warden dies.

        The warden's children will not do: orphans are not among them, and its own console's host is.
        """

        def __init__(self) -> None:
            self.kernel = ctypes.WinDLL("kernel32")
            self.kernel.CreateJobObjectW.restype = ctypes.c_void_p
            self.handle = ctypes.c_void_p(self.kernel.CreateJobObjectW(None, None))
            is_64_bit = sys.maxsize > 2**32
            limits = (ctypes.c_uint32 * (36 if is_64_bit else 28))()
            limits[4] = JOB_ALLOWS_BREAKAWAY | JOB_KILLS_ON_CLOSE  # the flags follow two 64-bit times
            this_process = ctypes.c_void_p(-1)
            self.call("SetInformationJobObject", JOB_LIMITS, limits, ctypes.sizeof(limits))
            self.call("AssignProcessToJobObject", this_process)

        def others(self) -> "list[int]":
            """Return the ID of each process in it but the warden."""
            found = ProcessIds()
            self.call(
                "QueryInformationJobObject", JOB_PROCESS_IDS, ctypes.byref(found), ctypes.sizeof(found), None
            )
            return [one for one in found.ids[: found.listed] if one != os.getpid()]

        def call(self, function: str, *arguments: object) -> None:
            if not getattr(self.kernel, function)(self.handle, *arguments):
                raise ctypes.WinError()

    job_object = JobObject()


def descendants() -> "list[psutil.Process]":
    import psutil

    if sys.platform == "win32":
        found = []
        for pid in job_object.others():
            try:
                found.append(psutil.Process(pid))
            except psutil.Error:
                pass  # it has just ended
        return found
    return psutil.Process().children(recursive=True)


class ProcessTree:
    """A job's process and all that it starts."""

    def __init__(self, process: "subprocess.Popen[bytes]", adopts_orphans: bool) -> None:
        self.process = process
        self.adopts_orphans = adopts_orphans
        self.seen: set[psutil.Process] = set()
        self.sampled_peak = 0
        # Sampling can miss a spike. The kernel's figure cannot, though it starts at the warden's size.
        self.kernels_peak = 0
        self.ended_at = 0.0
        self.done = threading.Event()
        threading.Thread(target=self.wait, daemon=True).start()

    def wait(self) -> None:
        if sys.platform == "win32":
            self.process.wait()
            self.ended_at = time.perf_counter()
        else:
            _, status, usage = os.wait4(self.process.pid, 0)
            self.ended_at = time.perf_counter()
            self.process.returncode = os.waitstatus_to_exitcode(status)
            bytes_per_unit = 1 if sys.platform == "darwin" else 1024
            self.kernels_peak = usage.ru_maxrss * bytes_per_unit
        self.done.set()

    def sample(self) -> None:
        """Note which processes there are, and how much memory they have together."""
        import psutil

        members = descendants()
        self.seen.update(members)
        memory = 0
        for member in members:
            try:
                memory += member.memory_info().rss
            except psutil.Error:
                pass  # it has just ended
        self.sampled_peak = max(self.sampled_peak, memory)

    def peak_memory(self) -> int:
        return max(self.sampled_peak, self.kernels_peak)

    def end(self) -> None:
        """Kill whatever is left of the job."""
        if sys.platform != "win32":
            try:
                os.killpg(self.process.pid, signal.SIGKILL)
            except OSError:
                pass  # the group is empty
            self.done.wait()

        if self.adopts_orphans:
            # Orphans come to the warden, so once it has no child, nothing is left.
            while has_children():
                self.kill_descendants()
        else:
            self.kill_descendants()
        self.done.wait()

    def kill_descendants(self) -> None:
        import psutil

        for member in self.seen.union(descendants()):
            try:
                member.kill()
            except psutil.Error:
                pass  # it has ended already


def has_children() -> bool:
    """Reap the children that have ended, and return whether any is left."""
    if sys.platform == "win32":
        return bool(job_object.others())
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def adopt_orphans() -> bool:
    """Keep hold of every orphan below, and return whether that worked. macOS does not allow it."""
    if sys.platform == "win32":
        return True  # they stay in the job object
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


class Warden:
    def __init__(self) -> None:
        self.adopts_orphans = adopt_orphans()
        self.dismissed = threading.Event()
        self.lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def serve(self) -> None:
        signal.signal(signal.SIGTERM, self.dismiss)
        threading.Thread(target=self.listen, daemon=True).start()
        while True:
            line = self.lines.get()
            is_whole = line.endswith(b"\n")
            if self.dismissed.is_set() or not is_whole:
                return
            self.carry_out(json.loads(line))

    def listen(self) -> None:
        # Python cannot exit cleanly while a thread is reading sys.stdin itself.
        with open(os.dup(0), "rb") as stdin:
            for line in stdin:
                self.lines.put(line)
        self.dismiss()

    def dismiss(self, *_: object) -> None:
        self.dismissed.set()
        self.lines.put(b"")

    def carry_out(self, job: "dict[str, Any]") -> None:
        if job["measure_memory"]:
            import psutil  # noqa: F401 - a short job would be over before the import is

        time_of_day = time.time()
        started_at = time.perf_counter()
        try:
            process = start_process(job)
        except (OSError, ValueError) as error:
            report(error=str(error))
            return
        assert process.stdout and process.stderr
        tree = ProcessTree(process, self.adopts_orphans)
        stdout = Capture(process.stdout, job["keep"])
        stderr = Capture(process.stderr, job["keep"])

        timed_out = self.supervise(tree, started_at + job["limit"], job["measure_memory"])
        tree.end()
        if self.dismissed.is_set():
            return
        report(
            status=process.returncode,
            timed_out=timed_out,
            started=time_of_day,
            seconds=tree.ended_at - started_at,
            stdout=stdout.text(job["cut"]),
            stderr=stderr.text(job["cut"]),
            peak_memory=tree.peak_memory() if job["measure_memory"] else None,
        )

    def supervise(self, tree: ProcessTree, deadline: float, measure_memory: bool) -> bool:
        """Wait until the job ends or must be ended, and return whether its time ran out."""
        interval = 0.005 if measure_memory else 0.05
        while not tree.done.wait(interval) and not self.dismissed.is_set():
            # Without adoption, a descendant can be found later only if it was seen while it ran.
            if measure_memory or not self.adopts_orphans:
                tree.sample()
            if sys.platform == "win32":
                report(output="")  # there, Ctrl-C does not end firstbad's wait for the next report
            if time.perf_counter() > deadline:
                return True
        return False


def start_process(job: "dict[str, Any]") -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        job["command"],
        shell=isinstance(job["command"], str),
        cwd=job["folder"],
        env=job["variables"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )


if __name__ == "__main__":
    sys.path += sys.argv[1:]  # the folder that holds psutil
    Warden().serve()
