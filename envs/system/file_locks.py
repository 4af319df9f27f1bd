"""Locks between hunts. The system releases them when their holder dies."""

import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from envs.system.stopping import Stop

_POLL_SECONDS = 0.01


def try_lock(path: Path) -> FileLock | None:
    """Take a lock and return it, or return None if someone else has it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        return None
    return lock


@contextmanager
def locked(path: Path, stop: Stop) -> Iterator[None]:
    """Wait for a lock, and hold it during the block."""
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
        """Hold a claim on a name during the block."""
        path = self._folder / f"{name}.{uuid.uuid4().hex}.claim"
        with ExitStack() as stack:
            stack.callback(_remove_claim, path)
            with self.gate(stop):
                stack.enter_context(locked(path, stop))
            yield

    def gate(self, stop: Stop) -> AbstractContextManager[None]:
        """Admit no new claim during the block."""
        return locked(self._folder / "gate", stop)

    def held(self) -> set[str]:
        """Return the names that are claimed, and drop the claims of the dead. Call it inside the gate."""
        names = set()
        for path in self._folder.glob("*.claim"):
            lock = try_lock(path)
            if lock:
                lock.release()
                _remove_claim(path)
            else:
                names.add(path.name.partition(".")[0])
        return names

    @contextmanager
    def alone(self, stop: Stop) -> Iterator[None]:
        """Wait for every claim to end, and admit none meanwhile or during the block."""
        with self.gate(stop):
            while self.held():
                stop.check(_POLL_SECONDS)
            yield


def _remove_claim(path: Path) -> None:
    with suppress(OSError):  # whoever looked at it may have removed it, or still have it open
        path.unlink()
