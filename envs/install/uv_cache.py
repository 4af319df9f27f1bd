"""Repairs uv's cache.

uv notices most damaged records and fetches them again, but it believes one that still parses. A garbled
page of an index may then look like a server that is down, a wrong hash, or a release that does not exist.
No message tells these from the real thing, so the records that a failure may rest on are dropped, and uv
tries again.
"""

import logging
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from pathlib import Path

from envs.install import uv_messages
from envs.install.uv_messages import Cause
from envs.system.home import cache_folder

logger = logging.getLogger(__name__)

_PAGES = "simple-v*/**/*.rkyv"
_NEVER_FROM_DAMAGE = (Cause.DISK, Cause.LOGIN, Cause.TIMEOUT)


def folder() -> Path:
    return cache_folder() / "uv"


class Repairs:
    """The repairs of one hunt. Nothing is repaired twice, so a real failure is reported on the second try."""

    def __init__(self) -> None:
        self.count = 0  # a command that failed is worth another try if this has grown since it began
        self._lock = threading.Lock()
        self._renewed_pages: set[Path] = set()
        self._renewed_packages: set[str] = set()
        self._began: float | None = None

    def drop_pages_of_earlier_hunts(self) -> None:
        """uv is told to keep the pages of an index, but each hunt must see what is on them now."""
        with self._lock:
            if self._began is None:
                self._began = time.time()
                for page in folder().glob(_PAGES):
                    _drop_page(page)

    def attempt(self, log: str, clean: Callable[[Collection[str]], None]) -> None:
        """Drop the records that may have caused this failure. `clean` runs `uv cache clean` on packages."""
        if uv_messages.cause_of(log) in _NEVER_FROM_DAMAGE or uv_messages.is_from_a_build(log):
            return
        with self._lock:
            pages = (_suspect_pages(log) | _old_metadata(log, self._began or 0)) - self._renewed_pages
            self._renewed_pages |= pages
            for page in pages:
                _drop_page(page)

            # Wheels are dear to download again, so they go only when uv finds fault with one.
            packages = uv_messages.corrupt_packages(log) - self._renewed_packages
            if packages:
                logger.info("Dropping %s from uv's cache, in case of damage", ", ".join(sorted(packages)))
                clean(packages)
                self._renewed_packages |= packages

            if pages or packages:
                self.count += 1


def _suspect_pages(log: str) -> set[Path]:
    """Return the cached index pages of the packages that the error mentions, or all if it mentions none."""
    error = _with_canonical_names(log)
    pages = set(folder().glob(_PAGES))
    mentioned = {page for page in pages if page.stem in error}
    return mentioned or pages


def _old_metadata(log: str, before: float) -> set[Path]:
    """Return what earlier hunts read of the wheels that do not resolve. The index may have mended them."""
    if not uv_messages.found_no_solution(log):
        return set()
    error = _with_canonical_names(log)
    old = set()
    for record in folder().glob("wheels-v*/index/*/*/*.msgpack"):
        with suppress(OSError):  # another hunt has dropped it
            if record.parent.name in error and record.stat().st_mtime < before:
                old.add(record)
    return old


def _with_canonical_names(log: str) -> str:
    return uv_messages.first_error(log).lower().replace("_", "-").replace(".", "-")


def _drop_page(page: Path) -> None:
    """This is safe beside other processes, since uv reads a page whole, and fetches one that is missing."""
    logger.debug("Dropping %s", page)
    try:
        page.unlink(missing_ok=True)
    except OSError as error:
        logger.debug("It cannot be dropped: %s", error)
