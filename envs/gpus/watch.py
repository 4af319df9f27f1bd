"""Which cards a run uses, and whether it has them to itself."""

import itertools
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from bisect_core.model.cards import Card
from envs.gpus import Gpus
from envs.system.file_locks import locked
from envs.system.stopping import Stop

_INTERVAL, _SAMPLES_PER_SURVEY = 0.01, 25
_PATIENCE = 3.0  # seconds to wait for a card that is busy or throttled


class Watch:
    """One for each slot of a hunt."""

    def __init__(self, gpus: Gpus) -> None:
        self._gpus = gpus
        self.cards = gpus.survey().cards
        self.used: dict[int, int] = {}  # by the latest run: its peak bytes on each card
        self._ever_used: set[int] = set()
        self._troubles: dict[int, set[str]] = {}
        self._throttled: set[int] = set()
        self._root: int | None = None

    @contextmanager
    def reserved(self, pinned: Sequence[Card], stop: Stop) -> Iterator[None]:
        """For timed runs. The lock is the machine's, since the other hunt may be another user's."""
        wanted = pinned or [card for card in self.cards if card.index in self._ever_used]
        with ExitStack() as locks:
            for card in sorted(wanted, key=lambda card: card.uuid):
                with suppress(PermissionError):
                    locks.enter_context(locked(_shared_lock(card), stop))
            # What waiting did not cure last time is not waited for again.
            was_troubled = any(self._troubles.get(card.index) for card in wanted)
            deadline = time.monotonic() + _PATIENCE * (not was_troubled)
            self._troubles = self._look()
            while time.monotonic() < deadline and any(self._troubles.get(card.index) for card in wanted):
                stop.check(0.1)
                self._troubles = self._look()
            yield

    def notes(self, pinned: Sequence[Card]) -> tuple[str, ...]:
        indices = {*self.used, *(card.index for card in pinned)}
        before = {note for index in indices for note in self._troubles.get(index, ())}
        return tuple(sorted(before | ({"gpu-throttled"} if indices & self._throttled else set())))

    def follow(self, root: int) -> None:
        """The run is all that descends from this process."""
        self._root = root

    @contextmanager
    def watching(self) -> Iterator[None]:
        self.used, self._throttled, self._root, done = {}, set(), None, threading.Event()
        if not self.cards:
            yield
            return
        before = {
            card.index: (set(self._gpus.processes(card)), card.used or 0)
            for card in self._gpus.survey().cards
        }

        def watch() -> None:
            for turn in itertools.count(1):
                if done.wait(_INTERVAL):
                    return
                for card in self.cards:
                    self._sample(card, *before.get(card.index, (set(), 0)))
                if turn % _SAMPLES_PER_SURVEY == 0:  # a card is throttled under load, if at all
                    self._throttled |= {card.index for card in self._gpus.survey().cards if card.is_throttled}

        thread = threading.Thread(target=watch, daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            self._ever_used |= self.used.keys()

    def _look(self) -> dict[int, set[str]]:
        return {
            card.index: {
                *["gpu-busy"] * bool(self._gpus.processes(card)),
                *["gpu-throttled"] * card.is_throttled,
            }
            for card in self._gpus.survey().cards
        }

    def _sample(self, card: Card, earlier: set[int], used_before: int) -> None:
        ours = [size for pid, size in self._gpus.processes(card).items() if self._is_ours(pid, earlier)]
        if ours:
            size = sum(filter(None, ours))
            if not size:  # Windows and some containers give no figure for a process
                size = sum(
                    (now.used or 0) - used_before
                    for now in self._gpus.survey().cards
                    if now.index == card.index
                )
            self.used[card.index] = max(self.used.get(card.index, 0), size)

    def _is_ours(self, pid: int, earlier: set[int]) -> bool:
        try:
            return any(parent.pid == self._root for parent in psutil.Process(pid).parents())
        except psutil.Error:
            # In a container the driver gives the host's numbers. One that came with the run is taken for it.
            return pid not in earlier


def _shared_lock(card: Card) -> Path:
    path = Path(tempfile.gettempdir(), f"firstbad-{card.uuid}.lock")
    with suppress(OSError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL))
        path.chmod(0o666)
    return path
