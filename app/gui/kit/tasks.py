"""Work in the background. Its threads hold no Qt object: they post plain data, which a timer delivers."""

import gc
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QTimer

from bisect_core.model.errors import Cancelled, Problem
from bisect_core.model.secrets import redact
from envs.system.stopping import Stop, in_background

T = TypeVar("T")
Post = Callable[[Any], None]

_TICK_MS = 25
_TICKS_PER_COLLECTION = 200
_BUSY_SECONDS = 0.02  # of each tick, so that a flood of output cannot freeze the window
_CLOSING_SECONDS = 5


@dataclass(eq=False)
class Task:
    future: Future[Any]
    done: Callable[[Any], None]
    failed: Callable[[Problem], None]
    heard: Post
    stop: Stop
    posts: SimpleQueue[Any] = field(default_factory=SimpleQueue)


class Tasks(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: list[Task] = []
        self._ticks = 0
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._deliver)
        self._timer.start()
        # The collector would otherwise run on any thread, and freeing a Qt object there can crash.
        gc.disable()

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    def call(
        self, work: Callable[[], T], done: Callable[[T], None], failed: Callable[[Problem], None]
    ) -> None:
        self.start(lambda _stop, _post: work(), done, failed, _ignore)

    def start(
        self,
        work: Callable[[Stop, Post], T],
        done: Callable[[T], None],
        failed: Callable[[Problem], None],
        heard: Post,
    ) -> Stop:
        """`heard` gets what the work posts. `failed` also hears of a stop, as a Problem without a message."""
        stop, posts = Stop(), SimpleQueue[Any]()
        self._tasks.append(
            Task(in_background(partial(work, stop, posts.put)), done, failed, heard, stop, posts)
        )
        return stop

    def close(self) -> None:
        self._timer.stop()
        for task in self._tasks:
            task.stop.set()
        # Plain calls save nothing that could be left half done, so only the others are waited for.
        wait([task.future for task in self._tasks if task.heard is not _ignore], _CLOSING_SECONDS)
        self._tasks.clear()

    def _deliver(self) -> None:
        self._ticks += 1
        if self._ticks % _TICKS_PER_COLLECTION == 0:
            gc.collect(1 if self._ticks % (10 * _TICKS_PER_COLLECTION) else 2)
        deadline = time.monotonic() + _BUSY_SECONDS
        for task in list(self._tasks):
            finished = task.future.done()
            while not task.posts.empty() and time.monotonic() < deadline:
                task.heard(task.posts.get())
            if finished and task.posts.empty() and task in self._tasks:
                self._tasks.remove(task)
                if error := task.future.exception():
                    task.failed(_as_problem(error))
                else:
                    task.done(task.future.result())


def _ignore(_: object) -> None:
    pass


def _as_problem(error: BaseException) -> Problem:
    match error:
        case Problem():
            return error
        case Cancelled():
            return Problem("")
        case OSError():
            return Problem(redact(str(error)))
    traceback.print_exception(error)
    return Problem(redact(f"firstbad has a fault of its own ({error!r}); the details went to standard error"))
