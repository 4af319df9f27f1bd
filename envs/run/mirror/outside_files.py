"""Notices when a file outside the mirror passes from one run to a later one."""

import os
import stat
import threading
from collections.abc import Iterable
from pathlib import Path

from envs.run.mirror.tree import Stamp, stamp_of

_MOST_LEFT_OVER = 1000


class OutsideFiles:
    """The files that runs have left outside their mirrors. The slots of one machine share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._left_over: set[str] = set()

    @property
    def left_over(self) -> list[str]:
        with self._lock:
            return sorted(self._left_over)

    def add(self, paths: Iterable[str]) -> None:
        with self._lock:
            still_there = filter(_is_plain_file, {*self._left_over, *paths})
            self._left_over = set(sorted(still_there)[:_MOST_LEFT_OVER])


class Trail:
    """What one run does outside its mirror, as its hook reports it and as the files that it names show."""

    def __init__(self, report: Path, named: Iterable[str], outside: OutsideFiles) -> None:
        report.write_bytes(b"")
        self._report = report
        self._outside = outside
        self._began = report.stat().st_mtime_ns
        self._named: dict[str, Stamp | None] = {path: stamp_of(path) for path in named}

    def finish(self) -> list[str]:
        """Remember what the run has left, and return what it used of that which earlier runs left."""
        # Compiled code writes unseen by the hook, but often to a path that the script spells out.
        written = {path for path, before in self._named.items() if stamp_of(path) != before}
        replaced = set()
        inherited = []
        for record in self._report.read_bytes().split(b"\0")[:-1]:
            fact, _, path = os.fsdecode(record).partition(" ")
            if fact == "replaced":
                replaced.add(path)
            if fact == "read" and path not in replaced:
                inherited.append(path)
            if fact != "read" and self._has_changed(path):
                written.add(path)
        self._outside.add(written)
        return list(dict.fromkeys(inherited))

    def _has_changed(self, path: str) -> bool:
        stamp = stamp_of(path)
        return stamp is not None and max(stamp.modified, stamp.touched) >= self._began


def _is_plain_file(path: str) -> bool:
    stamp = stamp_of(path)
    return stamp is not None and stat.S_ISREG(stamp.mode)
