"""Work in other threads, and a way to stop it at once."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import TypeVar

from bisect_core.model.errors import Cancelled

_Result = TypeVar("_Result")

# On Windows, Ctrl-C does not end a wait for another thread. It is noticed between two short waits.
_LONGEST_WAIT = 0.1  # seconds


class Stop:
    """A signal, set from any thread, that a piece of work is no longer wanted."""

    def __init__(self) -> None:
        self._event = threading.Event()
        self._lock = threading.RLock()
        self._reactions: list[Callable[[], object]] = []

    def set(self) -> None:
        with self._lock:
            self._event.set()
            for react in self._reactions:
                react()

    def check(self, after: float = 0) -> None:
        """Raise Cancelled if the work is stopped, now or within `after` seconds."""
        if self._event.wait(after):
            raise Cancelled

    @contextmanager
    def reacting(self, react: Callable[[], object]) -> Iterator[None]:
        """Call `react` if the work is stopped during the block. Use it to interrupt a call that blocks."""
        with self._lock:
            self.check()
            self._reactions.append(react)
        try:
            yield
        finally:
            with self._lock:
                self._reactions.remove(react)


class _InterruptibleFuture(Future[_Result]):
    def result(self, timeout: float | None = None) -> _Result:
        while timeout is None and not self.done():
            with suppress(TimeoutError):
                self.exception(_LONGEST_WAIT)
        return super().result(timeout)


def next_in(queue: SimpleQueue[_Result]) -> _Result:
    """Wait for the next item of a queue, or for Ctrl-C."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=_LONGEST_WAIT)


def in_background(work: Callable[[], _Result]) -> Future[_Result]:
    """Start `work` in a thread that, unlike an executor's, lets the program exit on Ctrl-C."""
    future = _InterruptibleFuture[_Result]()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
