"""What the machine has to spare while several timed processes are alive: memory, and idle cores."""

import time
from collections.abc import Sequence
from contextlib import suppress

import psutil

from envs.gpus import Gpus

_BUSY_SHARE = 0.4  # of all the cores
_SHORTEST_LOOK = 0.1  # seconds; the system counts in ticks of a hundredth


class FreeMemory:
    """The free memory of the host and of each card, from before the processes start."""

    def __init__(self, gpus: Gpus) -> None:
        self._gpus = gpus
        self._before = self._now()

    def is_half_gone(self) -> bool:
        """Short of memory, a library may not fail but choose a slower way, so this leaves a wide margin."""
        return any(free < self._before.get(place, 0) / 2 for place, free in self._now().items())

    def _now(self) -> dict[str, int]:
        free = {"host": psutil.virtual_memory().available}
        for card in self._gpus.survey().cards:
            if card.memory and card.used is not None:
                free[card.uuid] = card.memory - card.used
        return free


class OthersLoad:
    """The use of the CPU from now on, by all but firstbad itself, these processes and their children."""

    def __init__(self, processes: Sequence[psutil.Process]) -> None:
        self._processes = processes
        self._began = time.monotonic()
        self._seconds_before = self._seconds()

    def is_high(self) -> bool:
        elapsed = time.monotonic() - self._began
        cores = (self._seconds() - self._seconds_before) / max(elapsed, _SHORTEST_LOOK)
        return cores >= _BUSY_SHARE * (psutil.cpu_count() or 1)

    def _seconds(self) -> float:
        everyone = psutil.cpu_times()
        # What is stolen went to another virtual machine.
        busy: float = sum(getattr(everyone, kind, 0) for kind in ("user", "system", "nice", "steal"))
        ours = time.process_time()
        for process in self._processes:
            for member in (process, *process.children(recursive=True)):
                with suppress(psutil.Error):  # it has just ended
                    times = member.cpu_times()
                    ours += times.user + times.system + times.children_user + times.children_system
        return busy - ours
