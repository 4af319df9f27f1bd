"""The bytes of the files that a hunt's runs wrote. They are kept in its store, once for each digest.

When they outgrow the limit, those of the candidate that ran longest ago go first. A search closes in on its
two sides, so theirs are the last to go, and once there is an answer they are spared altogether.
"""

import logging
import sqlite3
import zlib
from collections.abc import Iterable
from dataclasses import replace

from bisect_core.model.runs import Observation
from bisect_core.model.written_files import MOST_KEPT_OF_A_HUNT

logger = logging.getLogger(__name__)

# SQLite rewrites a whole row to change it, so what changes stands apart from the bytes.
_CONTENT_TABLES = (
    "CREATE TABLE IF NOT EXISTS contents (digest TEXT PRIMARY KEY, body BLOB NOT NULL)",
    """CREATE TABLE IF NOT EXISTS content_uses (
        digest TEXT PRIMARY KEY,
        size INTEGER NOT NULL,
        candidate TEXT NOT NULL,
        last_run INTEGER NOT NULL DEFAULT 0,
        is_spared INTEGER NOT NULL DEFAULT 0
    )""",
)
_RECORD_USE = """
    INSERT INTO content_uses (digest, size, candidate) VALUES (?, ?, ?)
    ON CONFLICT (digest) DO UPDATE SET candidate = excluded.candidate
"""
_OVER_THE_LIMIT = """
    SELECT digest FROM (
        SELECT digest, sum(size) OVER (ORDER BY is_spared DESC, last_run DESC, rowid) AS total
        FROM content_uses
    ) WHERE total > ?
"""


def without_contents(seen: Observation) -> Observation:
    return replace(seen, files=tuple(replace(file, content=None) for file in seen.files))


class FileContents:
    """The caller holds the transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def keep(self, seen: Observation, entry_number: int) -> None:
        if not seen.files:
            return
        for statement in _CONTENT_TABLES:
            self._db.execute(statement)
        label = seen.recipe.label
        for file in seen.files:
            if file.content is None:
                continue
            if not self.has(file.digest):
                body = zlib.compress(file.content, level=1)
                self._db.execute("INSERT INTO contents VALUES (?, ?)", (file.digest, body))
            self._db.execute(_RECORD_USE, (file.digest, file.size, label))
        self._db.execute("UPDATE content_uses SET last_run = ? WHERE candidate = ?", (entry_number, label))
        self._make_room()

    def spare(self, digests: Iterable[str]) -> None:
        """Keep these in preference to all others, and in place of those that were spared before."""
        if not self._exists():
            return
        self._db.execute("UPDATE content_uses SET is_spared = 0 WHERE is_spared")
        rows = [(digest,) for digest in digests]
        self._db.executemany("UPDATE content_uses SET is_spared = 1 WHERE digest = ?", rows)

    def has(self, digest: str) -> bool:
        query = "SELECT 1 FROM content_uses WHERE digest = ?"
        return self._exists() and self._db.execute(query, (digest,)).fetchone() is not None

    def read(self, digest: str) -> bytes | None:
        if not self._exists():
            return None
        row = self._db.execute("SELECT body FROM contents WHERE digest = ?", (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def _exists(self) -> bool:
        """A hunt has no such tables until a run has written a file."""
        query = "SELECT 1 FROM sqlite_master WHERE name = 'contents'"
        return self._db.execute(query).fetchone() is not None

    def _make_room(self) -> None:
        dropped = self._db.execute(_OVER_THE_LIMIT, (MOST_KEPT_OF_A_HUNT,)).fetchall()
        if not dropped:
            return
        logger.info("Dropping %d written files, to stay within the hunt's limit", len(dropped))
        self._db.executemany("DELETE FROM contents WHERE digest = ?", dropped)
        self._db.executemany("DELETE FROM content_uses WHERE digest = ?", dropped)
