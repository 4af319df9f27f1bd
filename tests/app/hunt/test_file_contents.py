"""A hunt keeps each written file once, and within its limit."""

import sqlite3

from app.hunt import file_contents
from app.hunt.file_contents import FileContents
from bisect_core.model.environments import Recipe
from bisect_core.model.purposes import Purpose, Stage
from bisect_core.model.runs import Observation
from bisect_core.model.written_files import FileKind, WrittenFile


def run_of(label, digest):
    file = WrittenFile("a.bin", FileKind.OTHER, 10, digest, content=digest.encode())
    return Observation(Recipe(label, ()), Purpose(Stage.RERUN), 1, 9, files=(file,))


def test_the_candidate_that_ran_longest_ago_makes_room_unless_it_is_a_side(monkeypatch):
    monkeypatch.setattr(file_contents, "MOST_KEPT_OF_A_HUNT", 30)
    contents = FileContents(sqlite3.connect(":memory:"))
    assert contents.read("a") is None
    for number, label in enumerate("abcccc"):
        contents.keep(run_of(label, digest=label), number)
    assert [contents.read(digest) for digest in "abc"] == [b"a", b"b", b"c"]

    contents.spare(["a"])
    contents.keep(run_of("d", digest="d"), 9)
    assert [contents.read(digest) for digest in "abcd"] == [b"a", None, b"c", b"d"]
