"""Scripts and notebooks work as people save them."""

import json

import pytest

from app.inputs import notebooks, scripts
from bisect_core.model.errors import Problem
from bisect_core.model.request import Script
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, WRONG


def test_a_notebook_serves_as_a_script(index, firstbad, folder):
    index.history(GOOD, GOOD, WRONG)
    cells = [
        ("markdown", "# Title"),
        ("code", "%matplotlib inline\nimport widget"),
        ("code", "%%time\nwidget.spin()"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source.splitlines(True)} for kind, source in cells]}
    (folder / "note book.ipynb").write_text(json.dumps(notebook))
    assert firstbad.json("run", "note book.ipynb", *ENDS)["symptom"]["summary"] == "prints 2 instead of 0"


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


def test_a_notebook_prints_what_its_cells_would_show(capsys):
    cells = [
        "!pip install x\n%time a = 7 \\\n  % 4",
        "%%bash\nls",
        "if a:\n    %cd /\na, 'b'",
        "a;",
        "print(a)",
    ]
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": cell} for cell in cells]})
    exec(notebooks.to_script(notebook, "x.ipynb"), {})
    assert capsys.readouterr().out == "(3, 'b')\n3\n"


def test_a_notebook_in_format_3_works_too(capsys):
    cell = {"cell_type": "code", "input": ["a = 6\n", "a * 7"], "language": "python", "outputs": []}
    notebook = {"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]}
    exec(notebooks.to_script(json.dumps(notebook), "x.ipynb"), {})
    assert capsys.readouterr() == ("42\n", "")


@pytest.mark.parametrize("text", ["", "[]", "{}", '{"cells": [1]}', '{"nbformat": 9, "cells": []}'])
def test_what_is_no_notebook_is_one_line(text):
    with pytest.raises(Problem, match="is not a Jupyter notebook"):
        notebooks.to_script(text, "x.ipynb")
