"""Tells one run's use of one card from everybody else's."""

import time

import psutil

from bisect_core.model.cards import Card
from envs.gpus import Gpus

_LEAST_GROWTH = 64 * 2**20  # bytes; a CUDA context alone takes more
_SECONDS_TO_GIVE_BACK = 1.0
_LEAST_THROTTLED_SAMPLES = 2
_LEAST_THROTTLED_SHARE = 0.25


class CardUse:
    """What the samples of a card say of a run. `is_expected` is whether the run was given this card."""

    def __init__(self, gpus: Gpus, card: Card, *, is_expected: bool) -> None:
        self._gpus = gpus
        self._card = card
        self._is_expected = is_expected
        self._pids_before = frozenset(gpus.processes(card))
        self._used_before = gpus.memory_used(card)
        self._is_listed = False  # the driver has listed one of the run's processes
        self._has_figures = False  # it has given the memory of some process, whoever's
        self._listed_peak = 0
        self._growth = 0  # of the whole card, at its peak
        self._throttled: list[bool] = []
        self.peak: int | None = None  # bytes, once the run has ended; None if it was not on the card

    @property
    def is_by_whole_card(self) -> bool:
        return self.peak is not None and not self._listed_peak

    @property
    def was_throttled(self) -> bool:
        """The driver also reports a slowdown for a mere change of clocks, so one sample says nothing."""
        needed = max(_LEAST_THROTTLED_SAMPLES, _LEAST_THROTTLED_SHARE * len(self._throttled))
        return sum(self._throttled) >= needed

    def sample(self, root_pid: int | None) -> None:
        processes = self._gpus.processes(self._card)
        sizes = [size or 0 for pid, size in processes.items() if self._is_of_the_run(pid, root_pid)]
        if sizes and not self._is_listed:
            self._is_listed = True
            self._throttled.clear()  # the seconds that it spent on imports would thin out the share
        self._listed_peak = max(self._listed_peak, sum(sizes))
        self._has_figures = self._has_figures or any(processes.values())
        # WSL and some containers list no process, and Windows lists them without their memory.
        if not self._listed_peak and (self._is_expected or sizes):
            self._growth = max(self._growth, self._growth_now())

    def sample_throttling(self, *, is_throttled: bool) -> None:
        self._throttled.append(is_throttled)

    def conclude(self) -> None:
        """Work out the peak, now that the run has ended."""
        if self._is_listed:
            self.peak = self._listed_peak or self._growth
        elif self._growth >= _LEAST_GROWTH and self._lists_nobody() and self._is_given_back():
            self.peak = self._growth

    def _growth_now(self) -> int:
        return self._gpus.memory_used(self._card) - self._used_before

    def _lists_nobody(self) -> bool:
        """A driver that lists a neighbour or a desktop would have listed the run too."""
        return not self._has_figures and not self._gpus.lists_graphics(self._card)

    def _is_given_back(self) -> bool:
        """Memory that outlasts the run is a neighbour's."""
        deadline = time.monotonic() + _SECONDS_TO_GIVE_BACK
        while self._growth_now() > self._growth / 2:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.05)
        return True

    def _is_of_the_run(self, pid: int, root_pid: int | None) -> bool:
        try:
            return any(parent.pid == root_pid for parent in psutil.Process(pid).parents())
        except psutil.Error:
            # In a container the driver gives the host's numbers. One that came with the run is taken for it.
            return self._is_expected and pid not in self._pids_before
