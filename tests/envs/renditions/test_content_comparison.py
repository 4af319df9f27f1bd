"""What is shown of two files that differ, and the test that the bundle makes of it."""

import gzip
import io
import textwrap
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from bisect_core.evidence.file_differences import FileDifference, Mismatch, NumericGap
from bisect_core.report.bundling import file_checks
from envs.renditions.content_comparison import compare
from tests.support.file_samples import described, npy, png, workbook


@pytest.fixture
def differ(tmp_path):
    def difference(name, good, bad, again=None):
        return compare(*(described(tmp_path, name, data) for data in (good, bad, again or good)), None)

    return difference


def dotted(colour, size=(8, 6)):
    picture = Image.new("RGB", size, "white")
    picture.putpixel((3, 2), colour)
    return png(picture)


def npz(**arrays):
    data = io.BytesIO()
    np.savez(data, **arrays)
    return data.getvalue()


def test_rows_that_differ_only_in_noise_are_left_out(differ):
    table = "id,x\n{0}1,1.5\n{0}2,{1}\n{0}3,9\n".format
    found = differ("t.csv", table("a", 2), table("b", 5), again=table("c", 2))
    assert found.mismatches == (Mismatch("row 2", "id=a2, x=2", "id=b2, x=5"),)
    assert (found.differing, found.total, found.omits_noise) == (1, 3, True)
    assert found.gap == NumericGap("row 2, x", 2, 5)


def test_a_lost_row_does_not_shift_the_others(differ):
    assert differ("t.csv", "x\n1\n2\n3\n4\n", "x\n1\n3\n4\n").mismatches == (Mismatch("row 2", "x=2", None),)


def test_json_values(differ):
    found = differ("r.json", '{"a": 1, "b": null, "c": NaN}', '{"c": NaN, "a": 1.0}')
    assert found.mismatches == (Mismatch("a", "1", "1.0"), Mismatch("b", "null", None))


def test_the_largest_gap_of_an_array(differ):
    found = differ("a.npy", npy(np.array([[1, np.nan], [3, 4]])), npy(np.array([[1.5, np.nan], [0, 4]])))
    assert (found.differing, found.total, found.gap) == (2, 4, NumericGap("[1, 0]", 3, 0))


def test_the_picture_of_a_difference_marks_just_the_pixels_that_differ(differ):
    found = differ("p.png", dotted((255, 255, 254)), dotted((255, 255, 255)))
    marked = np.asarray(Image.open(io.BytesIO(found.pictures.difference)))
    assert np.argwhere(marked[..., 1] < 200).tolist() == [[2, 3]]
    assert found.mismatches == (Mismatch("pixel (3, 2)", "#fffffe", "#ffffff"),)


def test_files_that_were_not_kept_are_compared_by_their_renditions(tmp_path):
    good, bad = (replace(described(tmp_path, "t.csv", f"x\n{x}\n"), content=None) for x in (1, 2))
    assert compare(good, bad, good, None).mismatches == (Mismatch("", "row 1: x=1", "row 1: x=2"),)


PAIRS = {
    "cell.csv": ("a;b\n1;x\n", "a;b\n1;y\n"),
    "number.tsv": ("a\tb\n1\t2.5\n", "a\tb\n1\t2.6\n"),
    "header.csv": ("a,b\n1,2\n", "a,c\n1,2\n"),
    "rows.csv.gz": (gzip.compress(b"a\n1\n"), gzip.compress(b"a\n1\n2\n")),
    "book.xlsx": (workbook(1), workbook(2)),
    "value.json": ('{"a": [true]}', '{"a": [1]}'),
    "added.jsonl": ('{"a": 1}\n{}\n', '{"a": 1, "b": 2}\n{}\n'),
    "damaged.json": ('{"a": 1}', '{"a": '),
    "text.md": ("one\ntwo\n", "one\ntwo too\n"),
    "value.npy": (npy(np.ones((2, 2))), npy(np.eye(2))),
    "scalar.npy": (npy(np.float64(1)), npy(np.float64("nan"))),
    "words.npy": (npy(np.array(["a"])), npy(np.array(["b"]))),
    "shape.npz": (npz(w=np.ones(2)), npz(w=np.ones(3))),
    "dtype.npz": (npz(**{"a.w": np.ones(2)}), npz(**{"a.w": np.ones(2, "f4")})),
    "pixel.png": (dotted((0, 0, 0)), dotted((0, 9, 0))),
    "size.png": (dotted((0, 0, 0)), dotted((0, 0, 0), (9, 5))),
    "deep.png": (png(Image.new("I;16", (2, 2), 300)), png(Image.new("I;16", (2, 2), 301))),
    "features.bin": ("1", "2"),
}


@pytest.mark.parametrize("name", PAIRS)
def test_the_bundles_check_tells_the_files_apart(tmp_path, name):
    good, bad = (described(tmp_path, name, data) for data in PAIRS[name])
    content = compare(good, bad, good, None)
    difference = FileDifference(
        path=name, good=good, bad=bad, is_symptom=True, is_steady=True, content=content
    )
    build = SimpleNamespace(packages=[SimpleNamespace(name="numpy"), SimpleNamespace(name="Pillow")])
    case = SimpleNamespace(file_difference=difference, sides=[SimpleNamespace(build=build)])
    body = textwrap.indent("\n".join(file_checks.is_bad(case)), "    ")
    (tmp_path / "good").mkdir()
    (tmp_path / "good" / name).write_bytes(good.content)

    def is_bad(file):
        def run():
            (tmp_path / name).write_bytes(file.content)
            return SimpleNamespace(stdout="", stderr="")

        (tmp_path / name).unlink(missing_ok=True)
        names = {"HERE": str(tmp_path), "run": run}
        exec(f"import csv, gzip, hashlib, io, json, os, re, zipfile\ndef is_bad():\n{body}", names)
        return names["is_bad"]()

    assert (is_bad(good), is_bad(bad)) == (False, True)
