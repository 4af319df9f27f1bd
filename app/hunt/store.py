"""Saved hunts: one SQLite file each, holding an append-only list of entries."""

import secrets
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeVar, cast

import msgspec

from bisect_core.evidence.log import Entry
from bisect_core.model.environments import Build, Listing
from bisect_core.model.errors import Problem, Unavailable
from bisect_core.model.lookups import Reply
from bisect_core.model.options import declared, options_of, with_values
from bisect_core.model.request import Request
from bisect_core.model.result import Result
from bisect_core.model.runs import Mark, Observation
from bisect_core.telling import wording
from envs.system.home import data_folder

E = TypeVar("E", bound=Entry)

FORMAT = 1
# These names and the fields of these classes are the format. A new field needs a default.
_KINDS: dict[str, type[Entry]] = {
    "request": Request,
    "listing": Listing,
    "reply": Reply,
    "build": Build,
    "observation": Observation,
    "mark": Mark,
    "result": Result,
}
_NAMES: dict[type, str] = {kind: name for name, kind in _KINDS.items()}
_SCHEMA = f"""
    PRAGMA user_version = {FORMAT};
    CREATE TABLE entries (
        number INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        saved REAL NOT NULL DEFAULT ((julianday('now') - 2440587.5) * 86400),
        body BLOB NOT NULL
    );
"""
_APPEND = "INSERT INTO entries (kind, body) VALUES (?, ?)"


def hunts_folder() -> Path:
    return data_folder() / "hunts"


def saved_ids() -> list[str]:
    """The newest first."""

    # A hunt's own file changes with every mark, so an empty one beside it keeps the order of creation.
    def created(path: Path) -> int:
        stamp = path.with_suffix(".created")
        return (stamp if stamp.exists() else path).stat().st_mtime_ns

    return [path.stem for path in sorted(hunts_folder().glob("*.sqlite"), key=created, reverse=True)]


def resolve_id(prefix: str) -> str:
    ids = saved_ids()
    matches = ids[:1] if prefix == "last" else [known for known in ids if known.startswith(prefix.lower())]
    if not ids:
        raise Problem("there are no saved hunts yet; start one with `firstbad run` or `firstbad demo`")
    if not matches:
        raise Problem(f"no hunt's ID starts with {prefix!r}; `firstbad list` shows them")
    if len(matches) > 1:
        raise Problem(f"{prefix!r} could be {wording.join(matches)}; give more of the ID")
    return matches[0]


class Store:
    def __init__(self, hunt_id: str) -> None:
        self.id = hunt_id
        self.path = hunts_folder() / f"{hunt_id}.sqlite"
        self.observation = lru_cache(maxsize=4)(self._observation)
        with self._explained():
            self._db = sqlite3.connect(
                f"{self.path.as_uri()}?mode=rw",
                uri=True,
                timeout=30,
                isolation_level=None,
                check_same_thread=False,
            )
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise Problem(
                    f"hunt {hunt_id} was saved by a newer firstbad (format {version}); upgrade to open it"
                )
            if version < 1:
                raise sqlite3.DatabaseError("it has no format version")
            self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")

    @classmethod
    def create(cls, request: Request, listing: Listing) -> "Store":
        hunts_folder().mkdir(parents=True, exist_ok=True)
        while (path := hunts_folder() / f"{secrets.token_hex(3)}.sqlite").exists():
            pass
        # Written aside and then renamed, so that no hunt is ever seen without its request.
        draft = path.with_suffix(".draft")
        try:
            with closing(sqlite3.connect(draft)) as db, db:
                db.executescript(_SCHEMA)
                db.executemany(_APPEND, [_row(request), _row(listing)])
        except sqlite3.Error as error:
            draft.unlink(missing_ok=True)
            raise Unavailable(f"cannot save a hunt in {hunts_folder()}: {error}") from None
        path.with_suffix(".created").touch()
        draft.replace(path)
        return cls(path.stem)

    def append(self, entry: Entry) -> None:
        with self._explained():
            self._db.execute(_APPEND, _row(entry))

    def entries(self, after: int = 0) -> Iterator[tuple[int, Entry]]:
        with self._explained():
            query = "SELECT number, kind, body FROM entries WHERE number > ? ORDER BY number"
            for number, kind, body in self._db.execute(query, (after,)):
                yield number, _decode(body, _KINDS[kind])

    def first(self, kind: type[E]) -> tuple[E, float]:
        """The first entry of a kind, and when it was saved."""
        with self._explained():
            query = "SELECT body, saved FROM entries WHERE kind = ? ORDER BY number LIMIT 1"
            body, saved = self._db.execute(query, (_NAMES[kind],)).fetchone()
            return _decode(body, kind), saved

    def result(self) -> Result | None:
        """The result as given, unless the hunt has been reopened since. A first answer stands meanwhile."""
        with self._explained():
            (last,) = self._db.execute("SELECT max(number) FROM entries").fetchone()
            query = (
                "SELECT number, kind, body FROM entries WHERE kind IN ('result', 'mark') ORDER BY number DESC"
            )
            number, kind, body = self._db.execute(query + " LIMIT 1").fetchone() or (0, "", b"")
            result = _decode(body, Result) if kind == "result" else None
            return result if result and (number == last or result.provisional) else None

    def close(self) -> None:
        self._db.close()

    def _observation(self, number: int) -> Observation:
        with self._explained():
            (body,) = self._db.execute("SELECT body FROM entries WHERE number = ?", (number,)).fetchone()
            return _decode(body, Observation)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, msgspec.DecodeError, zlib.error, KeyError, TypeError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(
                ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_BUSY", "SQLITE_READONLY", "SQLITE_CANTOPEN")
            ):
                raise Unavailable(f"cannot use {self.path}: {error}") from None
            raise Problem(
                f"the saved hunt {self.path} is damaged ({error}); move it away, the others are safe"
            ) from None


def _row(entry: Entry) -> tuple[str, bytes]:
    body: object = entry
    if isinstance(entry, Request):
        body = {one.name: one.value_in(entry) for one in options_of(entry)} | {"indexes": entry.indexes}
    return _NAMES[type(entry)], zlib.compress(msgspec.json.encode(body), 1)


def _decode(body: bytes, kind: type[E]) -> E:
    if kind is Request:
        saved = msgspec.json.decode(zlib.decompress(body))
        saved |= saved.pop("indexes")
        values = {name: msgspec.convert(value, declared(Request)[name].type) for name, value in saved.items()}
        return cast(E, with_values(Request(), values))
    return msgspec.json.decode(zlib.decompress(body), type=kind)
