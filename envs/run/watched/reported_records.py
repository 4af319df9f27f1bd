"""Reads the records that a watcher reports as lines of JSON."""

import logging
from collections.abc import Sequence
from typing import TypeVar

import msgspec

from bisect_core.model.secrets import redact

logger = logging.getLogger(__name__)

T = TypeVar("T")

_MOST_RECORDS = 200  # a command may start any number of processes


def read_records(lines: Sequence[str], kind: type[T], secrets: Sequence[str]) -> tuple[T, ...]:
    """Return all the records or none, since a part of them would give wrong totals."""
    if len(lines) > _MOST_RECORDS:
        return ()
    try:
        return tuple(msgspec.json.decode(redact(line, secrets), type=kind) for line in lines)
    except msgspec.DecodeError as error:
        logger.debug("Skipping a watcher's report, which a crash may have cut short: %s", error)
        return ()
