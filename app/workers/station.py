"""A worker's own end, behind SSH or in a Dask worker."""

import os
import platform
import queue
import tarfile
import tempfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from app.workers import Task, parcels, wire
from app.workers.local import LocalWorker, local_workers
from bisect_core.errors import Cancelled, Problem, Unavailable
from bisect_core.model import Build
from envs import gpus, pythons
from envs.home import cache_folder
from envs.stopping import Stop

Send = Callable[[object], None]


class Station:
    def __init__(self) -> None:
        self.stop, self._stack, self._busy = Stop(), ExitStack(), threading.Lock()
        self._worker: LocalWorker | None = None
        self._heard = time.monotonic()
        (cache_folder() / "sent").mkdir(parents=True, exist_ok=True)
        self._scratch = Path(
            self._stack.enter_context(
                tempfile.TemporaryDirectory(dir=cache_folder() / "sent", ignore_cleanup_errors=True)
            )
        )
        threading.Thread(target=self._watch, daemon=True).start()

    def hear(self) -> None:
        self._heard = time.monotonic()

    def handle(self, message: object, send: Send) -> None:
        with self._busy:
            try:
                self._handle(message, send)
                send(wire.Done())
            except (Problem, OSError) as problem:
                send(wire.Done(str(problem), isinstance(problem, Unavailable | OSError)))
            except Cancelled:
                send(wire.Done("it was stopped", True))

    def close(self) -> None:
        self.stop.set()
        with self._busy:
            self._stack.close()

    def _watch(self) -> None:
        with suppress(Cancelled):
            while time.monotonic() - self._heard < wire.LONGEST_SILENCE:
                self.stop.check(wire.HEARTBEAT_SECONDS)
            self.close()

    def _handle(self, message: object, send: Send) -> None:
        match message:
            case wire.Hello(python):
                tags = {one.version: tuple(map(str, one.tags)) for one in pythons.available(python).values()}
                send(wire.Advert(f"{platform.system()} {platform.machine()}", tags, gpus.survey()))
            case wire.Offer(digest, twin):
                if twin and parcels.Parcel.of(Path(twin)).digest == digest:
                    send(wire.Placed(twin, Path(twin).as_uri()))
                elif kept := next((cache_folder() / "sent" / digest).glob("*"), None):
                    send(wire.Placed(str(kept), kept.as_uri()))
            case wire.Chunk():
                self._receive(message, send)
            case wire.Begin(name, request, moved):
                (self._worker,) = self._stack.enter_context(local_workers(request, name, moved))
                send(wire.Ready(tuple(self._worker.ready)))
            case Task() if self._worker:
                # The exact files are this machine's affair: others resolve the same versions for themselves.
                self._worker.carry_out(
                    message,
                    self.stop,
                    lambda one: send(replace(one, lock="") if isinstance(one, Build) else one),
                )

    def _receive(self, chunk: wire.Chunk, send: Send) -> None:
        archive, folder = self._scratch / f"{chunk.digest}.tar", self._scratch / chunk.digest
        with archive.open("ab") as file:
            file.write(chunk.data)
        if chunk.data:
            return
        with tarfile.open(archive) as packed:
            packed.extraction_filter = getattr(tarfile, "data_filter", None)
            packed.extractall(folder)
        archive.unlink()
        if not chunk.is_scratch:
            with suppress(OSError):  # another hunt has sent the same meanwhile
                folder = folder.rename(cache_folder() / "sent" / chunk.digest)
        (placed,) = folder.iterdir()
        send(wire.Placed(str(placed), placed.as_uri()))


def serve() -> None:
    """Over the standard streams, until its input ends or falls silent."""
    answers, station, lock = os.fdopen(os.dup(1), "wb", buffering=0), Station(), threading.Lock()
    os.dup2(2, 1)  # no stray print may get between the answers
    messages = queue.SimpleQueue[bytes]()

    def listen() -> None:
        for line in os.fdopen(os.dup(0), "rb"):
            station.hear()
            if line.strip() and line.endswith(b"\n"):
                messages.put(line)
        station.stop.set()

    def send(answer: object) -> None:
        with lock, suppress(OSError):
            data = memoryview(wire.encode(answer))
            while data:
                data = data[answers.write(data) :]

    threading.Thread(target=listen, daemon=True).start()
    with suppress(Cancelled), station.stop.reacting(lambda: messages.put(b"")):
        while line := messages.get():
            station.handle(wire.decode(line), send)
    station.close()
