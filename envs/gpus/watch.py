"""Finds out which cards a run uses, and whether it has them to itself."""

import itertools
import logging
import math
import os
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from bisect_core.model.cards import Card, CardNote
from envs.gpus import Gpus
from envs.gpus.usage import CardUse
from envs.system.file_locks import locked
from envs.system.stopping import Stop

logger = logging.getLogger(__name__)

_SECONDS_BETWEEN_SAMPLES = 0.01
_SAMPLES_PER_SURVEY = 25
_LONGEST_WAIT_FOR_QUIET = 3.0  # seconds
# The driver averages the load over up to a second, and reports the last whole period.
_SECONDS_THAT_LOAD_LINGERS = 2.0
_BUSY_LOAD = 10  # per cent; an idle desktop causes a few


class Watch:
    """Watches the cards for one slot of a hunt, one run at a time."""

    def __init__(self, gpus: Gpus) -> None:
        self._gpus = gpus
        survey = gpus.survey()
        self.cards = survey.cards
        # A script can set a mask of its own, and a release that ignores one is worth finding.
        self._watched = sorted(survey.cards + survey.withheld, key=lambda card: card.index)
        self.used: dict[Card, int] = {}  # the latest run's peak bytes
        self._uses: dict[str, CardUse] = {}  # by UUID, as are the next two
        self._last_used: dict[str, float] = {}
        self._disturbed_before: dict[str, set[CardNote]] = {}
        self._root_pid: int | None = None

    @contextmanager
    def reserved(self, pinned: Sequence[Card], stop: Stop) -> Iterator[None]:
        """Keep other hunts' timed runs off the cards, and give those a moment to become quiet."""
        wanted = pinned or [card for card in self._watched if card.uuid in self._last_used]
        with ExitStack() as locks:
            # Every hunt locks in one order, so that no two wait for each other.
            for card in sorted(wanted, key=lambda card: card.uuid):
                try:
                    locks.enter_context(locked(_machine_wide_lock(card), stop))
                except PermissionError as error:
                    logger.debug("Timing without the lock of GPU %s: %s", card.label, error)
            self._wait_for_quiet(wanted, stop)
            yield

    @contextmanager
    def watching(self, pinned: Sequence[Card]) -> Iterator[None]:
        """Sample the cards during the block, which makes one run."""
        if not self._watched:
            yield
            return

        expected = {card.uuid for card in pinned or self.cards}
        self._uses = {
            card.uuid: CardUse(self._gpus, card, is_expected=card.uuid in expected) for card in self._watched
        }
        self._root_pid = None
        done = threading.Event()
        thread = threading.Thread(target=self._sample_until, args=(done,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()
        self._sum_up()

    def follow(self, root_pid: int) -> None:
        """Count all that descends from this process as the run."""
        self._root_pid = root_pid

    def notes(self, pinned: Sequence[Card], *, is_timed: bool) -> tuple[str, ...]:
        """Return how the latest run's cards were measured, and what disturbed them if it was timed."""
        found: set[CardNote] = set()
        for uuid in self._uses.keys() & {card.uuid for card in [*self.used, *pinned]}:
            use = self._uses[uuid]
            if use.is_by_whole_card:
                found.add(CardNote.WHOLE_CARD)
            if is_timed:
                found.update(self._disturbed_before.get(uuid, ()))
            if is_timed and use.was_throttled:
                found.add(CardNote.THROTTLED)
        return tuple(sorted(note.value for note in found))

    def _wait_for_quiet(self, cards: Sequence[Card], stop: Stop) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT_FOR_QUIET
        if self._any_disturbed(cards):
            # Waiting did not help last time. Only our own load must be gone, or it would pass for another's.
            deadline = max(self._last_used.values(), default=-math.inf) + _SECONDS_THAT_LOAD_LINGERS
        self._look_for_disturbances()
        while self._any_disturbed(cards) and time.monotonic() < deadline:
            stop.check(0.1)
            self._look_for_disturbances()

    def _any_disturbed(self, cards: Sequence[Card]) -> bool:
        return any(self._disturbed_before.get(card.uuid) for card in cards)

    def _look_for_disturbances(self) -> None:
        """Look between our runs, when any load is someone else's. An idle process disturbs nothing."""
        self._disturbed_before = {}
        for card in self._as_they_are_now():
            found = set()
            if (card.load or 0) >= _BUSY_LOAD:
                found.add(CardNote.BUSY)
            if card.is_throttled:
                found.add(CardNote.THROTTLED)
            self._disturbed_before[card.uuid] = found

    def _as_they_are_now(self) -> tuple[Card, ...]:
        survey = self._gpus.survey()
        return survey.cards + survey.withheld

    def _sample_until(self, done: threading.Event) -> None:
        for number in itertools.count(1):
            if done.wait(_SECONDS_BETWEEN_SAMPLES):
                return
            for use in self._uses.values():
                use.sample(self._root_pid)
            # A card is throttled under load, if at all, so a look before the run is not enough.
            if number % _SAMPLES_PER_SURVEY == 0:
                throttled = {card.uuid for card in self._as_they_are_now() if card.is_throttled}
                for uuid, use in self._uses.items():
                    use.sample_throttling(is_throttled=uuid in throttled)

    def _sum_up(self) -> None:
        self.used = {}
        for card in self._watched:
            use = self._uses[card.uuid]
            use.conclude()
            if use.peak is not None:
                self.used[card] = use.peak
                self._last_used[card.uuid] = time.monotonic()


def _machine_wide_lock(card: Card) -> Path:
    """Return a lock file that every user can take, since the other hunt may be another user's."""
    name = card.uuid.replace("/", "-")  # older drivers have slashes in a MIG instance's
    path = Path(tempfile.gettempdir(), f"firstbad-{name}.lock")
    with suppress(OSError):  # it is there already
        os.close(os.open(path, os.O_CREAT | os.O_EXCL))
        path.chmod(0o666)
    return path
