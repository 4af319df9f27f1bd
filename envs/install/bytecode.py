"""Spares an environment's first run from compiling what another has compiled from the very same source.

Compiling is most of a first `import pandas`, and neighbouring releases share most of their files. Each
environment still gets copies of its own, and Python corrects the paths in them as it loads them.
"""

import os
import struct
from contextlib import suppress
from pathlib import Path

from envs.system import files

_HEADER = 16  # the magic number, flags, and the source's time and size (Python 3.7+)


def borrow(site: Path, donor: Path, minor: int) -> None:
    """Both are site-packages folders of Python 3.`minor`."""
    suffix = f".cpython-3{minor}.pyc"
    for folder, _, names in os.walk(donor) if minor >= 7 else ():
        if folder.endswith("__pycache__"):
            theirs, ours = Path(folder), site / Path(folder).relative_to(donor)
            for name in names:
                if name.endswith(suffix) and not (ours / name).exists():
                    with suppress(OSError):
                        _copy(theirs / name, ours / name, name.removesuffix(suffix) + ".py")


def _copy(theirs: Path, ours: Path, source_name: str) -> None:
    their_source, our_source = (path.parent.with_name(source_name) for path in (theirs, ours))
    if our_source.read_bytes() == their_source.read_bytes():
        compiled = theirs.read_bytes()
        if compiled[4:_HEADER] == _stamp(their_source):
            files.write_atomically(ours, compiled[:4] + _stamp(our_source) + compiled[_HEADER:])


def _stamp(source: Path) -> bytes:
    status = source.stat()
    return struct.pack("<3I", 0, int(status.st_mtime) & 0xFFFFFFFF, status.st_size & 0xFFFFFFFF)
