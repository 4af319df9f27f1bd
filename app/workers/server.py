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

from app.workers import Task, file_transfer, messages
from app.workers.local import LocalWorker, local_workers
from bisect_core.model.environments import Build
from bisect_core.model.errors import Cancelled, Problem, Unavailable
from envs import gpus
from envs.install import pythons
from envs.system.home import cache_folder
from envs.system.stopping import Stop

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
                send(messages.Done())
            except (Problem, OSError) as problem:
                send(messages.Done(str(problem), isinstance(problem, Unavailable | OSError)))
            except Cancelled:
                send(messages.Done("it was stopped", True))

    def close(self) -> None:
        self.stop.set()
        with self._busy:
            self._stack.close()

    def _watch(self) -> None:
        with suppress(Cancelled):
            while time.monotonic() - self._heard < messages.LONGEST_SILENCE:
                self.stop.check(messages.HEARTBEAT_SECONDS)
            self.close()

    def _handle(self, message: object, send: Send) -> None:
        match message:
            case messages.Hello(python):
                tags = {one.version: tuple(map(str, one.tags)) for one in pythons.available(python).values()}
                send(messages.Advert(f"{platform.system()} {platform.machine()}", tags, gpus.survey()))
            case messages.Offer(digest, twin):
                if twin and file_transfer.Parcel.of(Path(twin)).digest == digest:
                    send(messages.Placed(twin, Path(twin).as_uri()))
                elif kept := next((cache_folder() / "sent" / digest).glob("*"), None):
                    send(messages.Placed(str(kept), kept.as_uri()))
            case messages.Chunk():
                self._receive(message, send)
            case messages.Begin(name, request, moved):
                (self._worker,) = self._stack.enter_context(local_workers(request, name, moved))
                send(messages.Ready(tuple(self._worker.ready)))
            case Task() if self._worker:
                # The exact files are this machine's affair: others resolve the same versions for themselves.
                self._worker.carry_out(
                    message,
                    self.stop,
                    lambda one: send(replace(one, lock="") if isinstance(one, Build) else one),
                )

    def _receive(self, chunk: messages.Chunk, send: Send) -> None:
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
        send(messages.Placed(str(placed), placed.as_uri()))


def serve() -> None:
    """Over the standard streams, until its input ends or falls silent."""
    answers, station, lock = os.fdopen(os.dup(1), "wb", buffering=0), Station(), threading.Lock()
    os.dup2(2, 1)  # no stray print may get between the answers
    incoming = queue.SimpleQueue[bytes]()

    def listen() -> None:
        for line in os.fdopen(os.dup(0), "rb"):
            station.hear()
            if line.strip() and line.endswith(b"\n"):
                incoming.put(line)
        station.stop.set()

    def send(answer: object) -> None:
        with lock, suppress(OSError):
            data = memoryview(messages.encode(answer))
            while data:
                data = data[answers.write(data) :]

    threading.Thread(target=listen, daemon=True).start()
    with suppress(Cancelled), station.stop.reacting(lambda: incoming.put(b"")):
        while line := incoming.get():
            station.handle(messages.decode(line), send)
    station.close()
