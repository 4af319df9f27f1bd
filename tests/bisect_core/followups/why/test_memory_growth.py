"""The line that allocates more."""

import json

import pytest

from bisect_core.followups.why.memory_growth import line_that_grew
from bisect_core.model.why.allocating_lines import HeldMemory
from tests.support.watched_hunts import WatchedHunt, told
from tests.support.widget import ENDS

MB = 10**6
SCRIPT = "import demo\ndata = demo.load()\ndemo.Table().add_up(data)\n"
LIBRARY = """{padding}import helper
def load():
    return bytearray(9 * 10**6)
class Table:
    def add_up(self, data):
        steady = bytearray(8 * 10**6)
        {line}
        return len(steady)
"""
HELPER = "def make(size):\n    return bytearray(size)\n"


def releases(line):
    good = LIBRARY.format(padding="", line="pass")
    bad = LIBRARY.format(padding="\n" * 10, line=line)
    return [{"demo/__init__.py": code, "helper.py": HELPER} for code in (good, bad)]


def explained(folder, line, script=SCRIPT, growth=5 * MB, **options):
    return WatchedHunt(folder, script, releases(line), (20 * MB, 20 * MB + growth), "memory", **options).why()


@pytest.mark.parametrize(
    "line",
    ["extra = bytearray(5 * 10**6)", "len(bytearray(5 * 10**6))", "extra = helper.make(5 * 10**6)"],
    ids=["freed on return", "freed within its line", "through another package"],
)
def test_the_line_that_grew_is_named_and_not_the_largest(tmp_path, line):
    why = explained(tmp_path, line)
    found = why.allocation
    assert (found.file, found.line, found.function) == ("demo/__init__.py", 17, "Table.add_up")
    assert (found.code, found.script_place) == (line, "repro.py:3")
    assert (found.good_bytes, found.bad_bytes) == pytest.approx((8 * MB, 13 * MB), rel=0.01)
    assert found.share > 0.95
    assert "13.0 MB in 1.1, and 8.0 MB in 1.0" in told(why, "The line that allocates more").text


@pytest.mark.parametrize(
    ("kernel", "script"),
    [
        ("sum", "import demo\ndata = demo.load()\ndef bench_sum(): demo.Table().add_up(data)"),
        ("peakmem_sum", "import demo\ndata = demo.load()\ndef peakmem_sum(): demo.Table().add_up(data)"),
    ],
    ids=["bench", "asv"],
)
@pytest.mark.slow
def test_a_kernels_line_is_named(tmp_path, kernel, script):
    found = explained(tmp_path, "len(bytearray(5 * 10**6))", script, kernel=kernel).allocation
    assert (found.line, found.script_place) == (17, "repro.py:3")
    assert found.share > 0.95


def test_memory_that_an_import_takes_is_the_librarys(tmp_path):
    sides = [{"demo.py": f"TABLE = bytearray({size})"} for size in (MB, 6 * MB)]
    found = WatchedHunt(tmp_path, "import demo", sides, (20 * MB, 25 * MB), "memory").why().allocation
    assert (found.file, found.line, found.function, found.script_place) == ("demo.py", 1, "", "repro.py:1")


def test_growth_that_python_does_not_trace_is_put_down_to_no_line(tmp_path):
    why = explained(tmp_path, "extra = bytearray(5 * 10**6)", growth=90 * MB)
    assert why.allocation is None
    section = told(why, "Memory")
    assert "grown by 90.0 MB, and tracemalloc sees 5.0 MB" in section.text
    assert not section.is_finding


def test_far_more_traced_than_measured_names_nothing(tmp_path):
    why = explained(tmp_path, "extra = bytearray(50 * 10**6)")
    assert (why.allocation, why.untraced_growth) == (None, None)


def test_a_script_keeps_its_own_tracemalloc(tmp_path):
    script = (
        f"import tracemalloc\ntracemalloc.start(3)\n{SCRIPT}assert tracemalloc.get_traceback_limit() == 3"
    )
    why = explained(tmp_path, "extra = bytearray(5 * 10**6)", script)
    assert (why.allocation, why.untraced_growth) == (None, None)


def holding(file="demo.py", **sizes):
    return [
        HeldMemory(file=file, line=1, function=name, code="make()", script_place="", size=size)
        for name, size in sizes.items()
    ]


def test_peaks_at_different_moments_do_not_blame_what_both_sides_hold_later():
    assert line_that_grew(holding(load=150), holding(unchanged=100, grown=90), 40) is None


def test_a_function_is_followed_to_another_file():
    found = line_that_grew(holding("core/a.py", sort=100), holding("_core/a.py", sort=150), 50)
    assert (found.file, found.good_bytes, found.share) == ("_core/a.py", 100, 1)


def test_a_hunt_for_memory_names_the_line_unasked_and_in_the_issue(index, firstbad):
    index.history(*(f"def spin():\n    return len(bytearray({size}))" for size in (MB, 3 * MB)))
    kernels = "import widget\ndef bench_spin():\n    return widget.spin()\n"
    options = (*ENDS, "--metric", "memory", "--kernel", "spin")
    found = firstbad.run(*options, script=kernels)["why"]["allocation"]
    assert (found["function"], found["line"], found["script_place"]) == ("spin", 3, "repro.py:3")
    assert "return len(bytearray(3000000))" in firstbad("report", "last").stdout


def test_a_notebook_that_takes_next_to_nothing_on_the_good_side(index, firstbad):
    index.history(*(f"def spin():\n    return len(b'x' * {size})" for size in (1, 50 * MB)))
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [{**cell, "source": source} for source in ("import widget", "size = 1\nwidget.spin()")]
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {}, "cells": cells}
    (firstbad.folder / "repro.ipynb").write_text(json.dumps(notebook))
    firstbad("run", "repro.ipynb", *ENDS, "--metric", "memory", "--quick")
    found = firstbad.json("why", "last")["why"]["allocation"]
    assert (found["function"], found["script_place"]) == ("spin", "repro.ipynb, cell 2:2")
