"""The worker's own end of a connection, behind SSH or inside a Dask worker."""

import logging
import os
import platform
import queue
import tarfile
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import assert_never

from app.workers import Progress, Task, messages
from app.workers.file_transfer import Upload
from app.workers.local import LocalWorker, local_workers
from bisect_core.model.environments import Build
from bisect_core.model.errors import Cancelled, Problem, Unavailable
from bisect_core.telling.problems import machine_problems
from envs import gpus
from envs.install import pythons
from envs.system.home import cache_folder
from envs.system.scratch import scratch_folder
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

Send = Callable[[messages.Answer], None]

_END_OF_MESSAGES = b""


class Session:
    """Serves one hunt, a message at a time. It closes itself if the hunt falls silent."""

    def __init__(self) -> None:
        self.stop = Stop()
        self._busy = threading.Lock()
        self._resources = ExitStack()
        self._scratch = self._resources.enter_context(scratch_folder(in_cache=True))
        self._uploads = cache_folder() / "sent"
        self._uploads.mkdir(parents=True, exist_ok=True)
        self._worker: LocalWorker | None = None
        self._last_heard = time.monotonic()
        threading.Thread(target=self._close_after_silence, daemon=True).start()

    def keep_alive(self) -> None:
        self._last_heard = time.monotonic()

    def handle(self, message: messages.Message, send: Send) -> None:
        """Send the answers to a message, and `Done` last."""
        with self._busy:
            try:
                self._answer(message, send)
            except Cancelled:
                send(_done_with(machine_problems.worker_stopped()))
            except (Problem, OSError) as error:
                send(_done_with(error))
            else:
                send(messages.Done())

    def close(self) -> None:
        self.stop.set()
        with self._busy:
            self._resources.close()

    def _close_after_silence(self) -> None:
        with suppress(Cancelled):
            while time.monotonic() - self._last_heard < messages.LONGEST_SILENCE:
                self.stop.check(after=messages.HEARTBEAT_SECONDS)
            logger.info("Closing a session whose hunt has fallen silent")
            self.close()

    def _answer(self, message: messages.Message, send: Send) -> None:
        match message:
            case messages.Hello():
                send(_machine_info(message.python))
            case messages.FindUpload():
                if path := self._find(message):
                    send(messages.Stored.at(path))
            case messages.UploadChunk():
                if path := self._receive(message):
                    send(messages.Stored.at(path))
            case messages.BeginHunt():
                workers = local_workers(message.request, message.name, message.moved)
                (self._worker,) = self._resources.enter_context(workers)
                send(messages.CachedRecipes(tuple(self._worker.ready)))
            case Task():
                assert self._worker, "a task came before BeginHunt"
                self._worker.carry_out(message, self.stop, lambda progress: send(_without_lock(progress)))
            case _:
                assert_never(message)

    def _find(self, wanted: messages.FindUpload) -> Path | None:
        if wanted.shared_path:
            shared = Path(wanted.shared_path)
            if Upload.of(shared).digest == wanted.digest:
                return shared
        return next((self._uploads / wanted.digest).glob("*"), None)

    def _receive(self, chunk: messages.UploadChunk) -> Path | None:
        """Keep a chunk. After the last one, unpack the upload and return where it is."""
        archive = self._scratch / f"{chunk.digest}.tar"
        if chunk.data:
            with archive.open("ab") as file:
                file.write(chunk.data)
            return None

        folder = self._scratch / chunk.digest
        with tarfile.open(archive) as packed:
            # Python has this filter only since 3.11.4.
            packed.extraction_filter = getattr(tarfile, "data_filter", None)
            packed.extractall(folder)
        archive.unlink()
        if not chunk.is_scratch:
            try:
                folder = folder.rename(self._uploads / chunk.digest)
            except OSError as error:
                logger.debug("Not keeping an upload, which another hunt may have sent meanwhile: %s", error)
        (root,) = folder.iterdir()
        return root


def _machine_info(wanted_python: str | None) -> messages.MachineInfo:
    tags = {}
    for python in pythons.available(wanted_python).values():
        tags[python.version] = tuple(map(str, python.tags))
    return messages.MachineInfo(f"{platform.system()} {platform.machine()}", tags, gpus.survey())


def _done_with(error: Problem | OSError) -> messages.Done:
    return messages.Done(str(error), is_transient=isinstance(error, Unavailable | OSError))


def _without_lock(progress: Progress) -> Progress:
    """Drop a build's list of exact files. Other machines resolve the same versions for themselves."""
    if isinstance(progress, Build):
        return replace(progress, lock="")
    return progress


def serve() -> None:
    """Serve one session over the standard streams, until the input ends or falls silent."""
    send = _take_over_stdout()
    session = Session()
    incoming = queue.SimpleQueue[bytes]()
    threading.Thread(target=_listen, args=(session, incoming), daemon=True).start()

    with suppress(Cancelled), session.stop.reacting(lambda: incoming.put(_END_OF_MESSAGES)):
        for line in iter(incoming.get, _END_OF_MESSAGES):
            session.handle(messages.decode_message(line), send)
    session.close()


def _listen(session: Session, incoming: queue.SimpleQueue[bytes]) -> None:
    """Read standard input, also during a task, so that heartbeats and the input's end are noticed."""
    for line in os.fdopen(os.dup(0), "rb"):
        session.keep_alive()
        is_heartbeat = not line.strip()
        is_whole = line.endswith(b"\n")
        if is_whole and not is_heartbeat:
            incoming.put(line)
    session.stop.set()


def _take_over_stdout() -> Send:
    """Return a function that writes answers to standard output. Any other print goes to standard error."""
    answers = os.dup(1)
    os.dup2(2, 1)
    writing = threading.Lock()

    def send(answer: messages.Answer) -> None:
        rest = memoryview(messages.encode(answer))
        try:
            with writing:
                while rest:
                    written = os.write(answers, rest)
                    rest = rest[written:]
        except OSError as error:
            logger.debug("The hunt no longer listens: %s", error)

    return send
