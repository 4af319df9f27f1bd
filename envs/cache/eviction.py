"""Measures the whole cache, and brings it down to its limit, the least recently used parts first."""

import logging
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum, auto
from pathlib import Path

import msgspec

from envs.cache import disk_use
from envs.cache.disk_use import Contents
from envs.cache.environment_cache import MANIFEST, USING_UV, Cache
from envs.cache.manifest import Manifest
from envs.system import files
from envs.system.inside.janitor import remove_entry

logger = logging.getLogger(__name__)

_ENVIRONMENTS = "envs/*"
_WHEELS = "uv/archive-v*/*"  # unpacked; environments link to their files
_CLONES = "repos/*"
_LEFTOVERS = ("own-wheels/*", "sent/*", "uv/sdists-v*", "uv/git-v*", "uv/builds-v*", "uv/.tmp*")
# These are small, and go together, since `seen` vouches for what uv has recorded.
_RECORDS = ("resolutions", "seen", "virtualenv", "uv/wheels-v*", "uv/simple-v*", "uv/flat-*", "uv/interp*")


class _Kind(IntEnum):
    """Of parts that were last used at the same time, the earlier kind goes first."""

    ENVIRONMENT = auto()
    WHEEL = auto()
    CLONE = auto()
    OTHER = auto()


@dataclass
class _Part:
    """What is evicted as one."""

    kind: _Kind
    paths: list[Path]
    contents: Contents
    used: float


@dataclass(frozen=True)
class Cached:
    """One environment in the cache."""

    manifest: Manifest
    size: int  # with the files that it shares
    used: float


@dataclass(frozen=True)
class _Ceiling:
    """At that time the cache took no more than this."""

    size: int
    time: float


def survey(cache: Cache) -> tuple[int, list[Cached]]:
    """Return the cache's bytes, and its finished environments, the least recently used first."""
    parts, total = _measure(cache.folder)
    return total.size, [entry for entry in map(_as_cached, parts) if entry]


def keep_within(cache: Cache, limit: int, *, has_grown: bool) -> None:
    """Prune if the cache may be over its limit. Measuring all of a large one would take seconds."""
    ceiling = _read_ceiling(cache.folder)
    if ceiling and has_grown:
        now = time.time()
        folder = cache.folder.resolve()
        recent = disk_use.measure([folder], skipping=_untouched(folder, since=ceiling.time))
        ceiling = _Ceiling(ceiling.size + recent.size, now)
        _write_ceiling(cache.folder, ceiling)
    if ceiling is None or ceiling.size > limit:
        prune(cache, limit)


def prune(cache: Cache, limit: int) -> list[Cached]:
    """Evict down to the limit, sparing what is in use, and return the environments that went."""
    began = time.time()
    cache.remove_unfinished()
    parts, total = _measure(cache.folder)
    evicted = []
    put_off = 0
    with cache.without_new_claims() as in_use:
        for part in _evictable(parts, in_use):
            size_before = total.size
            if size_before <= limit:
                break
            entry = _as_cached(part)
            if part.kind is _Kind.ENVIRONMENT and not cache.remove(part.paths[0].name):
                continue
            total.remove(part.contents)
            if entry:
                evicted.append(entry)
            if part.kind is _Kind.WHEEL and USING_UV in in_use:
                put_off += size_before - total.size  # uv may be reading it; that hunt evicts it as it ends
            else:
                _remove(part)
    _write_ceiling(cache.folder, _Ceiling(total.size + put_off, began))
    return evicted


def _evictable(parts: list[_Part], in_use: Collection[str]) -> list[_Part]:
    """Leave out what is claimed, the wheels that it links to, and what a hunt uses without a claim."""
    claimed = [part for part in parts if part.paths[0].name in in_use]
    held = {inode for part in claimed for inode in part.contents.sizes}
    evictable = []
    for part in parts:
        is_held = part.kind is _Kind.WHEEL and not held.isdisjoint(part.contents.sizes)
        may_be_needed = part.kind is _Kind.OTHER and in_use
        if not (part.paths[0].name in in_use or is_held or may_be_needed):
            evictable.append(part)
    return evictable


def _remove(part: _Part) -> None:
    for path in part.paths:
        logger.info("Evicting %s", path)
        with suppress(OSError):
            if part.kind is _Kind.WHEEL:
                # uv would take a half-removed wheel for a whole one.
                remove_entry(str(path.rename(path.parents[1] / f".tmp-{path.name}")))
            else:
                remove_entry(str(path))


def _measure(folder: Path) -> tuple[list[_Part], disk_use.Total]:
    """Return the parts in the order of their eviction, and the size of these and all the rest."""
    folder = folder.resolve()  # it may be a link to a larger disk
    environments = [_part(_Kind.ENVIRONMENT, [path]) for path in folder.glob(_ENVIRONMENTS)]
    wheels = [_part(_Kind.WHEEL, [path]) for path in folder.glob(_WHEELS)]
    _date_by_their_users(wheels, environments)
    parts = [*environments, *wheels]
    parts += [_part(_Kind.CLONE, [path]) for path in folder.glob(_CLONES)]
    parts += [_part(_Kind.OTHER, [path]) for path in _matching(folder, _LEFTOVERS)]
    if records := _matching(folder, _RECORDS):
        parts.append(_Part(_Kind.OTHER, records, disk_use.measure(records), used=time.time()))

    rest = disk_use.measure([folder], skipping=[path for part in parts for path in part.paths])
    parts.sort(key=lambda part: (part.used, part.kind))
    return parts, disk_use.Total([rest, *(part.contents for part in parts)])


def _part(kind: _Kind, paths: list[Path]) -> _Part:
    contents = disk_use.measure(paths)
    used = contents.changed
    if kind is _Kind.ENVIRONMENT:
        used = _time_of(paths[0] / MANIFEST) or used
    return _Part(kind, paths, contents, used)


def _date_by_their_users(wheels: list[_Part], environments: list[_Part]) -> None:
    """A wheel frees nothing before the environments that link to it, so it goes after the last of them."""
    last_use: dict[int, float] = {}
    for environment in sorted(environments, key=lambda part: part.used):
        last_use.update(dict.fromkeys(environment.contents.sizes, environment.used))
    for wheel in wheels:
        uses = [last_use[inode] for inode in wheel.contents.sizes if inode in last_use]
        wheel.used = max(uses, default=wheel.used)


def _as_cached(part: _Part) -> Cached | None:
    if part.kind is not _Kind.ENVIRONMENT:
        return None
    manifest = Manifest.read(part.paths[0] / MANIFEST)
    if manifest is None:
        return None
    return Cached(manifest, part.contents.size, part.used)


def _untouched(folder: Path, since: float) -> list[Path]:
    """Return the large parts that have not been made or used since that time."""
    marks = {path: path / MANIFEST for path in folder.glob(_ENVIRONMENTS)}
    marks |= {path: path / "used" for path in folder.glob(_CLONES)}
    marks |= {path: path for path in folder.glob(_WHEELS)}
    return [path for path, mark in marks.items() if 0 < _time_of(mark) < since]


def _matching(folder: Path, patterns: Collection[str]) -> list[Path]:
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _time_of(path: Path) -> float:
    """Return when a file was last written, or 0 if there is none."""
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _read_ceiling(folder: Path) -> _Ceiling | None:
    try:
        return msgspec.json.decode((folder / "size.json").read_bytes(), type=_Ceiling)
    except (OSError, msgspec.DecodeError, UnicodeDecodeError):
        return None


def _write_ceiling(folder: Path, ceiling: _Ceiling) -> None:
    with suppress(OSError):  # the disk may be full, and without it the cache is just measured again
        files.write_atomically(folder / "size.json", msgspec.json.encode(ceiling))
