"""Under which conditions does it show?"""

import pytest

from envs.install import pythons
from testbed.index import wheel
from tests.support.widget import GOOD


def test_a_grid_of_conditions(index, firstbad):
    index.history(
        GOOD, "import os\ndef spin():\n    assert not os.environ.get('SAFE_MODE') == 'off'\n    return 0"
    )
    firstbad.hunt("--env", "SAFE_MODE=off")
    grid = firstbad.json("grid", "last", "--vary", "env:SAFE_MODE=off,on", "--vary", "env:OTHER=,1")
    assert [(row["good"], row["bad"]) for row in grid["rows"]] == [("good", "bad")] * 2 + [
        ("good", "good")
    ] * 2
    assert grid["message"] == "It shows only with SAFE_MODE=off."
    assert "grid env:SAFE_MODE=on" in firstbad("show", "last", "1.1").stdout
    assert "It shows only with" in firstbad("report", "last").stdout
    assert "--vary takes" in firstbad.refusal("grid", "last", "--vary", "colour=red")


def test_a_grid_of_interpreters_and_indexes(index, firstbad, folder):
    own, *others = [python.series for python in pythons.installed() if python.minor > 7]
    if not others:
        pytest.skip("needs two interpreters")
    index.history(
        GOOD, f"import sys\ndef spin():\n    assert not sys.version.startswith('{own}.')\n    return 0"
    )
    firstbad.hunt("--python", own)
    assert (
        firstbad.json("grid", "last", "--vary", f"python={own},{others[0]}")["message"]
        == f"It shows only on Python {own}."
    )
    (folder / "cpu").mkdir()
    for version in ("1.0+cpu", "1.1+cpu"):
        name, data = wheel("widget", version, GOOD)
        (folder / "cpu" / name).write_bytes(data)
    rows = firstbad.json("grid", "last", "--vary", f"index={index.url},cpu")["rows"]
    assert [row["bad"] for row in rows] == ["bad", "good"]
