"""What the maker of the saved hunts shares with their tests."""

import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

from testbed.index import wheel

SAVED = Path(__file__).parents[1] / "saved"
MADE_IN = "/tmp/saved-hunts"
# The hunts that were killed hold the hashes of their wheels, so this code must never change.
_WORKS = "def spin():\n    return 0"
_CRASHES = "def spin():\n    raise ValueError('the widget cannot spin')"
UNFINISHED = {
    "killed-in-search": [_WORKS] * 3 + [_CRASHES] * 5,
    "killed-in-follow-ups": [_WORKS, _CRASHES, _CRASHES, _WORKS],
}


def write_wheels(folder, codes):
    """Write widget 1.0, 1.1 and so on. A code of None makes a release that cannot be installed."""
    folder.mkdir(parents=True)
    for minor, code in enumerate(codes):
        requires = ["nonexistent"] if code is None else []
        name, data = wheel("widget", f"1.{minor}", code or "", requires)
        (folder / name).write_bytes(data)


def rewrite(path, replacements):
    """Replace texts in every entry of a saved hunt, and leave it as one compact file."""
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        for number, body in db.execute("SELECT number, body FROM entries").fetchall():
            text = zlib.decompress(body).decode()
            for old, new in replacements.items():
                text = text.replace(old, new)
            db.execute("UPDATE entries SET body = ? WHERE number = ?", (zlib.compress(text.encode()), number))
        db.executescript("PRAGMA wal_checkpoint(TRUNCATE); VACUUM;")
