"""Measures the disk as `du` does: by blocks, with folders, and counting a file with several links once."""

import os
import stat
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from envs.system.inside.janitor import is_real_folder, long_form

_BYTES_PER_BLOCK = 512


@dataclass
class Contents:
    """What lies at some paths."""

    sizes: dict[int, int] = field(default_factory=dict)  # by inode
    changed: float = 0  # when the newest file was written

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


def measure(paths: Iterable[Path], skipping: Collection[Path] = ()) -> Contents:
    """Return all that is at and below these paths. No link is followed."""
    contents = Contents()
    skipped = {long_form(str(path)) for path in skipping}
    waiting = [long_form(str(path)) for path in paths]
    while waiting:
        path = waiting.pop()
        if path in skipped:
            continue
        with suppress(OSError):  # other hunts remove files meanwhile
            status = os.lstat(path)
            contents.sizes[status.st_ino] = _size_of(status)
            if stat.S_ISDIR(status.st_mode) and is_real_folder(path):
                with os.scandir(path) as entries:
                    waiting += [entry.path for entry in entries]
            else:
                contents.changed = max(contents.changed, status.st_mtime)
    return contents


def _size_of(status: os.stat_result) -> int:
    if sys.platform == "win32":
        return status.st_size
    return status.st_blocks * _BYTES_PER_BLOCK


class Total:
    """The bytes of several parts together. A file's bytes are free only once its last holder has gone."""

    def __init__(self, parts: Iterable[Contents]) -> None:
        self._holders: Counter[int] = Counter()
        sizes: dict[int, int] = {}
        for part in parts:
            self._holders.update(part.sizes.keys())
            sizes.update(part.sizes)
        self.size = sum(sizes.values())

    def remove(self, part: Contents) -> None:
        for inode, size in part.sizes.items():
            self._holders[inode] -= 1
            if not self._holders[inode]:
                self.size -= size
