"""What a run has left in a mirror: the files that it wrote, and what is to be kept for later runs."""

import hashlib
import logging
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from bisect_core.model.written_files import Bulk
from envs.run.mirror.places import Places
from envs.run.mirror.tree import Stray, stamp_of
from envs.system.inside.copy_on_write import BYTECODE
from envs.system.inside.janitor import is_real_folder

logger = logging.getLogger(__name__)

_LEAST_BULK = 10 * 10**6
_SAMPLED_FILES = 20
_BULK_SAMPLE_BYTES = 2**16


def sort_out(strays: Iterable[Stray], places: Places) -> Iterator[Stray]:
    """Move what runs share to its real place, and yield the rest."""
    kept = {str(path) for path in places.kept}
    # A folder such as ~/.cache may be new itself, and still holds the files of many owners.
    on_the_way = {str(parent) for path in places.kept for parent in path.parents}
    on_the_way.update(map(str, places.caches))
    for stray in strays:
        if stray.real in kept:
            _move_out(stray)
        elif stray.real in on_the_way and is_real_folder(stray.path):
            yield from sort_out(_entries(stray), places)
        else:
            yield stray


def files_in(stray: Stray) -> Iterator[Stray]:
    """Yield the plain files at or under a stray, but no bytecode, and nothing behind a link."""
    waiting = [stray]
    while waiting:
        entry = waiting.pop()
        if is_real_folder(entry.path):
            if Path(entry.path).name != BYTECODE:
                waiting += reversed(_entries(entry))
        elif _is_written(entry):
            yield entry


def bulk_of(name: str, files: list[Stray]) -> Bulk | None:
    """Describe the files of one stray if they are large, by enough to tell when a run writes them again."""
    sizes = {file: Path(file.path).stat().st_size for file in files}
    size = sum(sizes.values())
    if size < _LEAST_BULK:
        return None
    digest = hashlib.sha256()
    for file in sorted(sizes, key=sizes.__getitem__, reverse=True)[:_SAMPLED_FILES]:
        with Path(file.path).open("rb") as content:
            for start in (0, sizes[file] // 2, max(sizes[file] - _BULK_SAMPLE_BYTES, 0)):
                content.seek(start)
                digest.update(content.read(_BULK_SAMPLE_BYTES))
    return Bulk(name, size, digest.hexdigest()[:16])


def _is_written(entry: Stray) -> bool:
    own = stamp_of(entry.path)
    if own is None or not stat.S_ISREG(own.mode) or not os.access(entry.path, os.R_OK):
        return False
    # The hook copies a file that is opened for update, and the run may then only read it.
    real = stamp_of(entry.real)
    return real is None or (real.size, real.modified) != (own.size, own.modified)


def _entries(folder: Stray) -> list[Stray]:
    path = Path(folder.path)
    path.chmod(stat.S_IMODE(path.stat().st_mode) | stat.S_IRWXU)
    return [Stray(str(entry), str(Path(folder.real, entry.name))) for entry in sorted(path.iterdir())]


def _move_out(stray: Stray) -> None:
    """Add a kept file or folder to the real ones. It replaces a file, but never a folder or a link."""
    own = stamp_of(stray.path)
    real = stamp_of(stray.real)
    if own is None:
        return
    try:
        if real is None:
            logger.info("Keeping %s for later runs", stray.real)
            Path(stray.real).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(stray.path, stray.real)
        elif is_real_folder(stray.path) and is_real_folder(stray.real):
            for entry in _entries(stray):
                _move_out(entry)
        elif stat.S_ISREG(own.mode) and stat.S_ISREG(real.mode):
            shutil.move(stray.path, stray.real)
    except OSError as error:
        logger.warning("Cannot keep %s: %s", stray.real, error)
