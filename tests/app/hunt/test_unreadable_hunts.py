"""Saved hunts that this version cannot read."""

import sqlite3

from tests.support.widget import BAD, GOOD


def test_a_damaged_hunt_is_one_line_and_harms_no_other(index, firstbad):
    index.history(GOOD, BAD)
    path = firstbad.home / "hunts" / f"{firstbad.hunt()['id']}.sqlite"
    whole = path.read_bytes()
    for damaged in (b"", b"garbage" * 999, whole[: len(whole) // 2]):
        path.write_bytes(damaged)
        assert "is damaged" in firstbad.refusal("show", "last")
    assert firstbad.hunt()["first_bad"] == "1.1"
    listed = firstbad("list")
    assert (listed.returncode, "first bad: 1.1" in listed.stdout) == (2, True)


def test_a_hunt_from_a_newer_format_is_left_alone(index, firstbad):
    index.history(GOOD, BAD)
    path = firstbad.home / "hunts" / f"{firstbad.hunt()['id']}.sqlite"
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    assert "newer firstbad" in firstbad.refusal("show", "last")
