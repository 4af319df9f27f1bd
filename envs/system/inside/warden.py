"""Runs one job at a time for firstbad, and sees to it that no process outlives its job.

Jobs and reports are lines of JSON on the standard streams. When standard input closes, because firstbad
stopped the job, exited or was killed, the warden ends everything below it and exits.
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

KEPT_BYTES = 256 * 1024  # of the head of a stream, and of its tail
KEPT_MATCHES = 100
LIVE_BYTES = 32 * 1024
PR_SET_CHILD_SUBREAPER = 36

speaking = threading.Lock()


def say(**report: object) -> None:
    with speaking:
        try:
            sys.stdout.write(json.dumps(report) + "\n")
            sys.stdout.flush()
        except OSError:
            pass  # firstbad is gone; the end of standard input will say so


class Capture(threading.Thread):
    """Reads a stream to its end. Keeps its head, its tail, and the lines between that match a pattern."""

    def __init__(self, pipe: "IO[bytes]", patterns: "list[str]") -> None:
        super().__init__(daemon=True)
        self.pipe, self.patterns = pipe, [re.compile(pattern, re.MULTILINE) for pattern in patterns]
        self.head, self.tail = b"", bytearray()
        self.matches: collections.deque[str] = collections.deque(maxlen=KEPT_MATCHES)
        self.start()

    def run(self) -> None:
        live, read = codecs.getincrementaldecoder("utf-8")("replace"), 0
        with self.pipe:
            while chunk := os.read(self.pipe.fileno(), 65536):
                if read < LIVE_BYTES:
                    say(output=live.decode(chunk[:LIVE_BYTES]))
                read += len(chunk)
                self.tail += chunk
                if len(self.tail) > (2 if self.head else 3) * KEPT_BYTES:
                    self.head = self.head or self.take(KEPT_BYTES)
                    self.sift(self.take(len(self.tail) - KEPT_BYTES).decode(errors="replace"))

    def take(self, most: int) -> bytes:
        end = self.tail.rfind(b"\n", 0, most) + 1 or most
        taken = bytes(self.tail[:end])
        del self.tail[:end]
        return taken

    def sift(self, text: str) -> None:
        for pattern in self.patterns:
            for match in collections.deque(pattern.finditer(text), maxlen=KEPT_MATCHES):
                line = text[text.rfind("\n", 0, match.start()) + 1 : match.end()]
                self.matches.append(
                    line[-1000:] + text[match.end() : match.end() + 200].partition("\n")[0] + "\n"
                )

    def text(self, cut: str) -> str:
        self.join(2)
        head, tail = self.head.decode(errors="replace"), bytes(self.tail).decode(errors="replace")
        return head.removesuffix("\n") + f"\n{cut}\n" + "".join(self.matches) + tail if head else tail


class Tree:
    """A job's process and all that it starts."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.seen: set[Any] = set()
        self.peak_memory = self.spike = 0
        self.ended = 0.0
        self.done = threading.Event()
        threading.Thread(target=self.wait, daemon=True).start()

    def wait(self) -> None:
        if sys.platform == "win32":
            self.process.wait()
            self.ended = time.perf_counter()
        else:
            _, status, usage = os.wait4(self.process.pid, 0)
            self.ended = time.perf_counter()
            self.process.returncode = os.waitstatus_to_exitcode(status)
            # Sampling can miss a spike. The kernel's figure cannot, though it starts at the warden's size.
            self.spike = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        self.done.set()

    def look(self) -> None:
        import psutil

        members, memory = psutil.Process().children(recursive=True), 0
        self.seen.update(members)
        for member in members:
            try:
                memory += member.memory_info().rss
            except psutil.Error:
                pass
        self.peak_memory = max(self.peak_memory, memory)

    def end(self, adopts: bool) -> None:
        if sys.platform != "win32":
            try:
                os.killpg(self.process.pid, signal.SIGKILL)
            except OSError:
                pass
            self.done.wait()
        if not adopts:
            self.kill_all()
        # Orphans come to the warden, so once it has no child, nothing is left.
        while adopts and has_children():
            self.kill_all()
        self.done.wait()

    def kill_all(self) -> None:
        import psutil

        for member in self.seen.union(psutil.Process().children(recursive=True)):
            try:
                member.kill()
            except psutil.Error:
                pass


def has_children() -> bool:
    if sys.platform == "win32":
        return False
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def adopt_orphans() -> bool:
    """Only Linux can. Elsewhere, descendants are remembered by looking at them while they run."""
    if sys.platform != "linux":
        return False
    import ctypes

    return bool(ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0)


def carry_out(job: "dict[str, Any]", adopts: bool, dismissed: threading.Event) -> None:
    if job["measure_memory"]:
        import psutil  # noqa: F401 - a short job would be over before the import is
    began, started = time.time(), time.perf_counter()
    try:
        process = subprocess.Popen(
            job["command"],
            shell=isinstance(job["command"], str),
            cwd=job["folder"],
            env=job["variables"],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        say(error=str(error))
        return
    assert process.stdout and process.stderr
    tree, timed_out = Tree(process), False
    stdout, stderr = Capture(process.stdout, job["keep"]), Capture(process.stderr, job["keep"])
    while not tree.done.wait(0.005 if job["measure_memory"] else 0.05) and not dismissed.is_set():
        if job["measure_memory"] or not adopts:
            tree.look()
        if timed_out := time.perf_counter() - started > job["limit"]:
            break
    tree.end(adopts)
    if not dismissed.is_set():
        say(
            status=process.returncode,
            timed_out=timed_out,
            started=began,
            seconds=tree.ended - started,
            stdout=stdout.text(job["cut"]),
            stderr=stderr.text(job["cut"]),
            peak_memory=max(tree.peak_memory, tree.spike) if job["measure_memory"] else None,
        )


def main() -> None:
    sys.path += sys.argv[1:]  # where psutil is
    adopts, dismissed = adopt_orphans(), threading.Event()
    jobs: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def dismiss(*_: object) -> None:
        dismissed.set()
        jobs.put(b"")

    def listen() -> None:
        for line in open(os.dup(0), "rb"):  # noqa: SIM115 - open until the end
            jobs.put(line)
        dismiss()

    signal.signal(signal.SIGTERM, dismiss)
    threading.Thread(target=listen, daemon=True).start()
    while (line := jobs.get()).endswith(b"\n") and not dismissed.is_set():
        carry_out(json.loads(line), adopts, dismissed)


if __name__ == "__main__":
    main()
