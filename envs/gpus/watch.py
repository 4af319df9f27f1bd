"""Finds out which cards a run uses, and whether it has them to itself."""

import itertools
import logging
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

import psutil

from bisect_core.model.cards import Card
from envs.gpus import Gpus
from envs.system.file_locks import locked
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_SAMPLES = 0.01
_SAMPLES_PER_SURVEY = 25
_LONGEST_WAIT_FOR_QUIET = 3.0  # seconds


class Disturbance(StrEnum):
    """What can spoil a timing. The values are saved as an observation's notes."""

    BUSY = "gpu-busy"
    THROTTLED = "gpu-throttled"


@dataclass(frozen=True)
class _Baseline:
    """What was on a card before the run began."""

    pids: frozenset[int] = frozenset()
    used: int = 0


class Watch:
    """Watches the cards for one slot of a hunt, one run at a time."""

    def __init__(self, gpus: Gpus) -> None:
        self._gpus = gpus
        self.cards = gpus.survey().cards
        self.used: dict[int, int] = {}  # the latest run's peak bytes, by the index of the card
        self._ever_used: set[int] = set()
        self._disturbed_before: dict[int, set[Disturbance]] = {}
        self._throttled_during: set[int] = set()
        self._root_pid: int | None = None

    @contextmanager
    def reserved(self, pinned: Sequence[Card], stop: Stop) -> Iterator[None]:
        """Keep other hunts' timed runs off the cards, and give those a moment to become quiet."""
        wanted = pinned or [card for card in self.cards if card.index in self._ever_used]
        with ExitStack() as locks:
            # Every hunt locks in one order, so that no two wait for each other.
            for card in sorted(wanted, key=lambda card: card.uuid):
                try:
                    locks.enter_context(locked(_machine_wide_lock(card), stop))
                except PermissionError as error:
                    logger.debug("Timing without the lock of GPU %d: %s", card.index, error)
            self._wait_for_quiet(wanted, stop)
            yield

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Sample the cards during the block, which makes one run."""
        self.used = {}
        self._throttled_during = set()
        self._root_pid = None
        if not self.cards:
            yield
            return

        baselines = {card.index: self._baseline(card) for card in self._gpus.survey().cards}
        done = threading.Event()
        thread = threading.Thread(target=self._sample_until, args=(done, baselines), daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
            self._ever_used.update(self.used)

    def follow(self, root_pid: int) -> None:
        """Count all that descends from this process as the run."""
        self._root_pid = root_pid

    def notes(self, pinned: Sequence[Card]) -> tuple[str, ...]:
        """Return what disturbed the cards of the latest run."""
        found: set[Disturbance] = set()
        for index in {*self.used, *(card.index for card in pinned)}:
            found.update(self._disturbed_before.get(index, ()))
            if index in self._throttled_during:
                found.add(Disturbance.THROTTLED)
        return tuple(sorted(disturbance.value for disturbance in found))

    def _wait_for_quiet(self, cards: Sequence[Card], stop: Stop) -> None:
        did_not_help_last_time = self._any_disturbed(cards)
        self._look_for_disturbances()
        if did_not_help_last_time:
            return
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_QUIET
        while self._any_disturbed(cards) and time.monotonic() < deadline:
            stop.check(0.1)
            self._look_for_disturbances()

    def _any_disturbed(self, cards: Sequence[Card]) -> bool:
        return any(self._disturbed_before.get(card.index) for card in cards)

    def _look_for_disturbances(self) -> None:
        self._disturbed_before = {}
        for card in self._gpus.survey().cards:
            found = set()
            if self._gpus.processes(card):
                found.add(Disturbance.BUSY)
            if card.is_throttled:
                found.add(Disturbance.THROTTLED)
            self._disturbed_before[card.index] = found

    def _baseline(self, card: Card) -> _Baseline:
        return _Baseline(frozenset(self._gpus.processes(card)), card.used or 0)

    def _sample_until(self, done: threading.Event, baselines: dict[int, _Baseline]) -> None:
        for number in itertools.count(1):
            if done.wait(_SECONDS_BETWEEN_SAMPLES):
                return
            for card in self.cards:
                self._sample(card, baselines.get(card.index, _Baseline()))
            # A card is throttled under load, if at all, so a look before the run is not enough.
            if number % _SAMPLES_PER_SURVEY == 0:
                cards = self._gpus.survey().cards
                self._throttled_during.update(card.index for card in cards if card.is_throttled)

    def _sample(self, card: Card, baseline: _Baseline) -> None:
        processes = self._gpus.processes(card)
        sizes = [size or 0 for pid, size in processes.items() if self._is_of_the_run(pid, baseline)]
        if not sizes:
            return
        # Windows and some containers give no figure for a process.
        size = sum(sizes) or self._growth(card, baseline)
        self.used[card.index] = max(self.used.get(card.index, 0), size)

    def _growth(self, card: Card, baseline: _Baseline) -> int:
        """Return by how many bytes the use of the whole card has grown."""
        for current in self._gpus.survey().cards:
            if current.index == card.index:
                return (current.used or 0) - baseline.used
        return 0

    def _is_of_the_run(self, pid: int, baseline: _Baseline) -> bool:
        try:
            return any(parent.pid == self._root_pid for parent in psutil.Process(pid).parents())
        except psutil.Error:
            # In a container the driver gives the host's numbers. One that came with the run is taken for it.
            return pid not in baseline.pids


def _machine_wide_lock(card: Card) -> Path:
    """Return a lock file that every user can take, since the other hunt may be another user's."""
    path = Path(tempfile.gettempdir(), f"firstbad-{card.uuid}.lock")
    with suppress(OSError):  # it is there already
        os.close(os.open(path, os.O_CREAT | os.O_EXCL))
        path.chmod(0o666)
    return path
