"""Work in the background.

Its threads hold no Qt object. They post plain data, which a timer delivers on the window's thread.
"""

import gc
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from bisect_core.model.errors import Cancelled, Problem
from bisect_core.telling.problems import window_problems
from envs.system.stopping import Stop, in_background

Outcome = TypeVar("Outcome")
News = TypeVar("News")

_TICK_MS = 25
_TICKS_PER_COLLECTION = 200
_TICKS_PER_FULL_COLLECTION = 2000
# No more of a tick is spent on posts, so that a flood of output cannot freeze the window.
_BUSY_SECONDS = 0.02
_WINDING_DOWN_SECONDS = 5


@dataclass(eq=False, kw_only=True)
class _Task(Generic[Outcome]):
    future: Future[Outcome]
    done: Callable[[Outcome], None]
    failed: Callable[[Problem], None]
    # Calls that wait to be made on the window's thread, each with one piece of news.
    posts: SimpleQueue[Callable[[], None]]
    # A plain call cannot be stopped.
    stop: Stop | None


class Tasks(QObject):
    """Runs functions in threads, and calls back on the window's thread."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks: list[_Task[Any]] = []
        self._ticks = 0
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        # The garbage collector would otherwise run on any thread, and freeing a Qt object there can crash.
        gc.disable()

    @property
    def is_idle(self) -> bool:
        return not self._tasks

    def call(
        self,
        work: Callable[[], Outcome],
        done: Callable[[Outcome], None],
        failed: Callable[[Problem], None],
    ) -> None:
        """Run short work that saves nothing which could be left half done."""
        task = _Task(future=in_background(work), done=done, failed=failed, posts=SimpleQueue(), stop=None)
        self._tasks.append(task)

    def start(
        self,
        work: Callable[[Stop, Callable[[News], None]], Outcome],
        done: Callable[[Outcome], None],
        failed: Callable[[Problem], None],
        heard: Callable[[News], None],
    ) -> Stop:
        """Run long work, and return the way to stop it.

        The work is given a function, and what it passes to that reaches `heard`. Work that was stopped
        ends in `failed`, with a problem that has no message.
        """
        stop = Stop()
        posts = SimpleQueue[Callable[[], None]]()

        def post(news: News) -> None:
            posts.put(partial(heard, news))

        future = in_background(partial(work, stop, post))
        self._tasks.append(_Task(future=future, done=done, failed=failed, posts=posts, stop=stop))
        return stop

    def close(self) -> None:
        """Stop all long work, and give it a moment to end its processes."""
        self._timer.stop()
        stopping = []
        for task in self._tasks:
            if task.stop:
                task.stop.set()
                stopping.append(task.future)
        wait(stopping, _WINDING_DOWN_SECONDS)
        self._tasks.clear()

    def _tick(self) -> None:
        self._collect_garbage()
        deadline = time.monotonic() + _BUSY_SECONDS
        for task in list(self._tasks):
            self._deliver(task, deadline)

    def _collect_garbage(self) -> None:
        self._ticks += 1
        if self._ticks % _TICKS_PER_FULL_COLLECTION == 0:
            gc.collect()
        elif self._ticks % _TICKS_PER_COLLECTION == 0:
            gc.collect(generation=1)

    def _deliver(self, task: _Task[Outcome], deadline: float) -> None:
        # This is read first, or a last post could slip in after the queue was seen empty.
        has_ended = task.future.done()
        while not task.posts.empty() and time.monotonic() < deadline:
            task.posts.get()()
        # A callback that opens a dialog lets further ticks run, and one may have finished this task.
        is_pending = task in self._tasks
        if not (has_ended and is_pending and task.posts.empty()):
            return
        self._tasks.remove(task)
        error = task.future.exception()
        if error:
            task.failed(_as_problem(error))
        else:
            task.done(task.future.result())


def _as_problem(error: BaseException) -> Problem:
    match error:
        case Problem():
            return error
        case Cancelled():
            return Problem("")
        case OSError():
            return window_problems.from_system(error)
    traceback.print_exception(error)
    return window_problems.own_fault(error)
