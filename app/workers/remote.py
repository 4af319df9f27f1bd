"""Stands in for a worker on another machine, whatever the way there."""

import logging
from collections.abc import Callable, Collection, Sequence
from typing import Protocol, TypeVar

from packaging.tags import Tag, parse_tag

from app.workers import Emit, Lost, Progress, Task, messages, relocation
from app.workers.file_transfer import Upload
from bisect_core.candidates.recipes import Python
from bisect_core.model.environments import Recipe
from bisect_core.model.errors import Cancelled, Unavailable
from bisect_core.model.request import Request
from bisect_core.telling.problems import machine_problems
from envs.system.stopping import Stop, in_background

logger = logging.getLogger(__name__)

A = TypeVar("A", bound=messages.Answer)


class Channel(Protocol):
    """Carries lines to one worker and back."""

    name: str

    def call(self, message: bytes, stop: Stop, on_answer: Callable[[bytes], bool]) -> None:
        """Send a message, and pass on answers until `on_answer` returns True. Raise Lost if they end."""

    def ping(self) -> None:
        """Tell the worker that the hunt is still there."""

    def close(self) -> None: ...


class RemoteWorker:
    """Has each task carried out at the other end of a channel, which it closes in the end."""

    def __init__(self, channel: Channel, request: Request, stop: Stop) -> None:
        self.name = channel.name
        self._channel = channel
        self._ready: set[Recipe] = set()
        self._closed = Stop()
        in_background(self._keep_alive)
        try:
            machine = self._ask_for(messages.MachineInfo, messages.Hello(request.setup.python), stop)
        except BaseException:
            self.close()
            raise
        self.platform = machine.platform
        self.gpus = machine.gpus
        self.pythons: Sequence[Python] = [_python(version, tags) for version, tags in machine.pythons.items()]

    @property
    def ready(self) -> Collection[Recipe]:
        return self._ready

    def begin(self, request: Request, stop: Stop) -> None:
        """Send the request, and the files that it needs."""
        request_there, moved = relocation.relocate(request, self, stop)
        begin = messages.BeginHunt(self.name, request_there, moved)
        self._ready.update(self._ask_for(messages.CachedRecipes, begin, stop).recipes)

    def carry_out(self, task: Task, stop: Stop, emit: Emit) -> None:
        self._ask(task, stop, emit)
        self._ready.update(recipe for recipe, _ in task.probe.turns)

    def upload(self, upload: Upload, stop: Stop, *, may_be_shared: bool = False) -> messages.Stored:
        shared_path = str(upload.root) if may_be_shared else None
        for answer in self._ask(messages.FindUpload(upload.digest, shared_path), stop):
            if isinstance(answer, messages.Stored):
                logger.debug("%s already has %s", self.name, upload.root)
                return answer
        return self._send_chunks(upload, stop, is_scratch=False)

    def upload_scratch(self, upload: Upload, stop: Stop) -> messages.Stored:
        return self._send_chunks(upload, stop, is_scratch=True)

    def close(self) -> None:
        self._closed.set()
        self._channel.close()

    def _send_chunks(self, upload: Upload, stop: Stop, *, is_scratch: bool) -> messages.Stored:
        logger.info("Sending %d files of %s to %s", len(upload.files), upload.root, self.name)
        digest = upload.digest
        for data in upload.chunks():
            self._ask(messages.UploadChunk(digest, data, is_scratch), stop)
        return self._ask_for(messages.Stored, messages.UploadChunk(digest, b"", is_scratch), stop)

    def _ask_for(self, expected: type[A], message: messages.Message, stop: Stop) -> A:
        """Send a message that has exactly one answer, and return that."""
        (answer,) = self._ask(message, stop)
        assert isinstance(answer, expected)
        return answer

    def _ask(
        self, message: messages.Message, stop: Stop, emit: Emit = lambda _: None
    ) -> list[messages.Answer]:
        """Send a message, emit the progress as it comes, and return the other answers."""
        answers: list[messages.Answer] = []

        def take(line: bytes) -> bool:
            answer = messages.decode_answer(line)
            if isinstance(answer, Progress):
                emit(answer)
            else:
                answers.append(answer)
            return isinstance(answer, messages.Done)

        # Only its type is logged, since a request holds credentials.
        logger.debug("Sending %s to %s", type(message).__name__, self.name)
        self._channel.call(messages.encode(message), stop, take)
        done = answers.pop()
        assert isinstance(done, messages.Done)
        if not done.problem:
            return answers
        problem = machine_problems.failed_on_worker(self.name, done.problem)
        # A fault of that machine, such as a full disk, leaves the work to the others.
        if done.is_transient:
            raise Lost(problem)
        raise problem

    def _keep_alive(self) -> None:
        try:
            while True:
                self._closed.check(after=messages.HEARTBEAT_SECONDS)
                self._channel.ping()
        except (Cancelled, Unavailable) as error:
            logger.debug("No more heartbeats for %s: %r", self.name, error)


def _python(version: str, tags: Sequence[str]) -> Python:
    parsed: set[Tag] = set()
    for tag in tags:
        parsed |= parse_tag(tag)
    return Python(version, frozenset(parsed))
