"""Scripts work as people save them."""

import pytest

from app.inputs import scripts
from bisect_core.model.request import Script
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_script_as_windows_saves_it(index, firstbad, folder, encoding):
    index.history(GOOD, BAD)
    text = (
        "import os\nassert 'é' == '\\xe9' and os.path.exists(os.path.dirname(__file__) + '/repro.py')\n"
        + SCRIPT
    )
    (folder / "répro 1.py").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert firstbad.json("run", "répro 1.py", *ENDS)["symptom"]["summary"].startswith("raises ValueError")


@pytest.mark.parametrize(
    ("text", "minor"),
    [
        ("print(1)", 6),
        ("(x := 1)", 8),
        ("def f(x: list[int]): pass", 9),
        ("match 1:\n case 1: pass", 10),
        ("import tomllib", 11),
    ],
)
def test_the_oldest_python_that_a_script_allows(text, minor):
    assert scripts.oldest_minor(Script("x.py", text)) == minor
