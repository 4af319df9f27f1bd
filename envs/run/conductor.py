"""Lets live processes of the harness work one at a time, in slices of about a millisecond.

A machine's speed drifts within a second, and so slices that alternate all feel the same drift. Each process
connects to a port on the loopback interface. It sends a line of JSON whenever it has done its part, and
then waits for an order:

    it sends                            the order
    {"token": …, "pid": …}              null: load the file
    {"keys": […]}, the kernels left     a key: set that kernel up and warm it. With none left, null: exit.
    {"is_warm": true}, {"seconds": …}   {"core": …}: time a slice there. {"seconds": …}: report that time.
"""

import json
import random
import secrets
import socket
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from enum import StrEnum
from typing import Any

import psutil

from bisect_core.search.samples import without_drift

ADDRESS_VARIABLE = "FIRSTBAD_CONDUCTOR"

_SLICED_SECONDS = 0.04  # of each kernel, in each process
_FEWEST_PASSES = 5
_SECONDS_PER_SLOW_KERNEL = 0.3  # after which fewer passes will do
_SECONDS_PER_ACCEPT = 0.05


class Setback(StrEnum):
    NOT_STARTED = "not-started"
    WRONG_TOKEN = "wrong-token"
    PROCESS_ENDED = "process-ended"
    NO_ANSWER = "no-answer"
    KERNEL_FAILED = "kernel-failed"
    LOW_MEMORY = "low-memory"


class Disbanded(Exception):
    """The processes cannot go on together. Its argument is the Setback."""


class Player:
    """Our end of one process. `patience` is the seconds that it may take over one order."""

    def __init__(self, patience: float) -> None:
        self.said: dict[str, Any] = {}
        self._patience = patience
        self._token = secrets.token_hex(8)
        self._opened = ExitStack()
        self._listener = self._opened.enter_context(socket.create_server(("127.0.0.1", 0)))
        self.address = f"{self._listener.getsockname()[1]} {self._token}"

    def greet(self, has_ended: Callable[[], bool]) -> None:
        """Wait for the process to start."""
        deadline = time.monotonic() + self._patience
        self._listener.settimeout(_SECONDS_PER_ACCEPT)
        connection = None
        while connection is None:
            if has_ended() or time.monotonic() > deadline:
                raise Disbanded(Setback.NOT_STARTED)
            with suppress(TimeoutError):
                connection, _ = self._listener.accept()
        self._connection = self._opened.enter_context(connection)
        connection.settimeout(self._patience)
        self._lines = self._opened.enter_context(connection.makefile("rb"))

        # Nothing that a stranger says is read, least of all which process to suspend.
        line = self._lines.readline(200)
        if self._token.encode() not in line:
            raise Disbanded(Setback.WRONG_TOKEN)
        self.process = psutil.Process(json.loads(line)["pid"])

    def tell(self, order: object) -> None:
        self.process.resume()
        self._connection.sendall(json.dumps(order).encode() + b"\n")

    def listen(self) -> None:
        line = self._lines.readline()
        if not line.endswith(b"\n"):
            raise Disbanded(Setback.PROCESS_ENDED)
        # The thread pools of BLAS and OpenMP spin for a while after their work, on the next one's cores.
        self.process.suspend()
        self.said = json.loads(line)

    def ask(self, order: object) -> None:
        self.tell(order)
        self.listen()

    def close(self) -> None:
        self._opened.close()


def load(players: Sequence[Player], check_room: Callable[[], None], *, at_once: bool) -> None:
    """Have each process load the file: `at_once` where they are known to fit into memory together."""
    if not at_once:
        for player in players:
            player.ask(None)
            check_room()
        return
    for player in players:
        player.tell(None)
    for player in players:
        player.listen()


def time_kernels(players: Sequence[Player], check_room: Callable[[], None]) -> None:
    """Time each kernel in all the processes that have it. They are left suspended."""
    keys = dict.fromkeys(key for player in players for key in player.said["keys"])
    for key in keys:
        having = [player for player in players if key in player.said["keys"]]
        for player in _shuffled(having):
            player.ask(key)
            check_room()
        if warm := [player for player in having if "is_warm" in player.said]:
            _time_in_slices(warm)


def _time_in_slices(players: Sequence[Player]) -> None:
    slices: dict[Player, list[float]] = {player: [] for player in players}
    # Cores differ in speed, and a process would keep to its own. Only Linux lets it be moved and left free.
    core = random.choice(players).process.cpu_num() if sys.platform == "linux" else None
    began = time.perf_counter()
    passes = 0
    while not _is_enough(passes, (time.perf_counter() - began) / len(players)):
        for player in _shuffled(players):
            player.ask({"core": core})
            if "seconds" not in player.said:
                raise Disbanded(Setback.KERNEL_FAILED)
            slices[player].append(player.said["seconds"])
        passes += 1
    for player, seconds in zip(players, without_drift(list(slices.values())), strict=True):
        player.ask({"seconds": seconds})


def _is_enough(passes: int, seconds_each: float) -> bool:
    needed = _SLICED_SECONDS if passes >= _FEWEST_PASSES else _SECONDS_PER_SLOW_KERNEL
    return passes > 0 and seconds_each >= needed


def _shuffled(players: Sequence[Player]) -> list[Player]:
    """In a fixed order, one version would always inherit the same other's caches."""
    return random.sample(players, len(players))
