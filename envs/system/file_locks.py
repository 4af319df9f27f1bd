"""Locks between hunts. The system releases them when their holder dies."""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from envs.system.stopping import Stop

_POLL_SECONDS = 0.01


def try_lock(path: Path) -> FileLock | None:
    """The lock, taken, or None if someone else has it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


@contextmanager
def locked(path: Path, stop: Stop) -> Iterator[None]:
    while not (lock := try_lock(path)):
        stop.check(_POLL_SECONDS)
    try:
        yield
    finally:
        lock.release()


class Claims:
    """Named claims that any number of holders may have at once. A gate keeps new ones out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def claim(self, name: str, stop: Stop) -> Iterator[None]:
        path = self._folder / f"{name}.{uuid.uuid4().hex}.claim"
        try:
            with ExitStack() as stack:
                with self.gate(stop):
                    stack.enter_context(locked(path, stop))
                yield
        finally:
            with suppress(OSError):
                path.unlink()

    @contextmanager
    def gate(self, stop: Stop) -> Iterator[None]:
        with locked(self._folder / "gate", stop):
            yield

    def held(self) -> set[str]:
        """The names that are claimed. Call it inside the gate."""
        names = set()
        for path in self._folder.glob("*.claim"):
            if lock := try_lock(path):
                lock.release()
                with suppress(OSError):
                    path.unlink()
            else:
                names.add(path.name.partition(".")[0])
        return names

    @contextmanager
    def alone(self, stop: Stop) -> Iterator[None]:
        """Wait for every claim to end, and admit none meanwhile."""
        with self.gate(stop):
            while self.held():
                stop.check(_POLL_SECONDS)
            yield
