"""What a notebook asks to have installed, and what is refused as a script."""

import json
import random
from dataclasses import replace

import pytest

from app.actions import amendments
from app.hunt import credentials
from app.inputs import scripts
from app.inputs.script_kinds import notebooks, runners, script_limits
from bisect_core.editing import reduction
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request, Script, Setup, Target, Workload
from bisect_core.model.secrets import redact
from tests.support.notebook_files import notebook


def needs(folder, *cells, target=Target("widget"), setup=Setup()):  # noqa: B008
    (folder / "n.ipynb").write_text(notebook(*cells))
    workload = Workload(str(folder), scripts.load(folder / "n.ipynb"))
    indexes = Indexes(find_links=(str(folder),), no_index=True)
    return runners.with_needs(Request(target, workload, setup, indexes))


def test_install_lines_become_requirements(tmp_path, home):
    (tmp_path / "needs.txt").touch()
    request, files = needs(
        tmp_path,
        "!pip install -qU pip gear==1 'bolt>=2; python_version>\"3\"' nut=={version} $other -r needs.txt > /dev/null",
        "%pip install --target x gear==2 mine==3 -e ./cloned-later  # a comment",
        "!pip install git+https://example.invalid/org/widget.git@main",
        "!conda install -y -c conda-forge numpy=1.26 tk pytorch\n!apt-get install -y ffmpeg",
        setup=Setup(requirements=("mine<3",)),
    )
    assert request.setup.requirements == (
        "mine<3",
        "gear==2",
        'bolt>=2; python_version>"3"',
        "nut",
        "numpy==1.26.*",
        "torch",
    )
    assert files == [tmp_path / "needs.txt"]


def test_no_pin_holds_while_any_package_may_be_the_culprit(tmp_path, home):
    request, _ = needs(tmp_path, "!pip install gear[fast]==1", target=Target())
    assert request.setup.requirements == ("gear[fast]",)


def test_a_repository_of_the_package_that_is_chosen_later_is_not_installed(tmp_path, home):
    gear = "git+https://example.invalid/org/gear.git"
    cell = f"!pip install git+https://example.invalid/org/widget.git@main {gear}"
    request, _ = needs(tmp_path, cell, target=Target(good="1.0"))
    request = runners.without_copy_of_package(replace(request, target=Target("widget")))
    assert request.setup.requirements == (gear,)


@pytest.mark.parametrize(("name", "last_cell"), [("small.ipynb", "x"), ("small.py", "_echo(x)")])
def test_a_shrunk_notebook_is_saved_as_its_name_says(tmp_path, home, name, last_cell):
    request, _ = needs(tmp_path, "y = 2", "x = 1", "x")
    amendments.save_shrunk(
        request, "# %% Notebook cell 2\nx = 1\n\n# %% Notebook cell 3\nx\n", tmp_path / name
    )
    assert scripts.load(tmp_path / name).text.endswith(f"\n{last_cell}\n")


def test_without_ipython_on_offer_only_plain_cells_can_run(tmp_path, home):
    request, _ = needs(tmp_path, "%matplotlib inline\n1 + 1")
    assert not request.workload.script.uses_ipython
    with pytest.raises(Problem, match=r"n\.ipynb needs IPython"):
        needs(tmp_path, "await f()")


def test_a_notebook_in_format_3_is_read_too():
    cell = {"cell_type": "code", "input": ["a = 6\n", "a * 7"], "language": "python", "outputs": []}
    text = json.dumps({"nbformat": 3, "nbformat_minor": 0, "metadata": {}, "worksheets": [{"cells": [cell]}]})
    assert notebooks.to_text(text, "x.ipynb") == "# %% Notebook cell 1\na = 6\na * 7\n"


def test_a_notebook_that_was_saved_as_plain_python_gets_its_credential_back(tmp_path):
    line = "fetch('https://me:hunter2secret@example.invalid/data')"
    (tmp_path / "n.ipynb").write_text(notebook("%matplotlib inline", line))
    old = Script("n.ipynb", f"pass  # %matplotlib inline\n\ndisplay({line})\n", str(tmp_path / "n.ipynb"))
    assert redact(old.text) != old.text
    assert credentials.script_on_disk(replace(old, text=redact(old.text))) == old


UNUSABLE = [
    ("x.ipynb", "[]", "x.ipynb is not a Jupyter notebook"),
    ("x.ipynb", "{}", "x.ipynb is not a Jupyter notebook"),
    ("x.ipynb", '{"cells": [1]}', "x.ipynb is not a Jupyter notebook"),
    ("x.ipynb", '{"nbformat": 9, "cells": []}', "x.ipynb is not a Jupyter notebook"),
    ("x.ipynb", notebook(), "x.ipynb is empty"),
    ("x.ipynb", notebook("1", kernelspec={"language": "R"}), "x.ipynb is a notebook in R, not in Python"),
    ("x.ipynb", notebook("%time 1", "\n!ls\nf("), "syntax error in x.ipynb, cell 2, line 3"),
    ("x.ipynb", notebook("-" * 100_000 + "1"), "x.ipynb, cell 1 is nested more deeply"),
    ("x.ipynb", '{"cells": ' + "[" * 100_000, "x.ipynb is nested more deeply"),
    ("x.txt", "A banner\n>>> 1\n1\n>>> f(]\n", "syntax error in x.txt, line 4"),
    ("x.txt", ">>> " + "-" * 100_000 + "1", "x.txt is nested more deeply"),
    ("x.py", "x = " + "-" * 100_000 + "1", "x.py is nested more deeply"),
    ("x.py", "x = 1" + "+1" * 20_000, "x.py is nested more deeply"),
    ("x.py", "x = " + "[" * 100_000, "x.py, line 1: too many nested parentheses"),
    ("x.py", "# /// script\n# a = " + "[" * 100_000 + "\n# ///\n1", "x.py is nested more deeply"),
    ("x.py", "#" * (script_limits.MOST_CODE_BYTES + 1), "x.py is larger than the limit of 5 MB"),
    ("x.ipynb", notebook("#" * (script_limits.MOST_CODE_BYTES + 1)), "more code than the limit of 5 MB"),
    ("x.py", random.Random(0).randbytes(300).decode("latin-1"), "x.py is a binary file"),
]


@pytest.mark.parametrize(("name", "content", "words"), UNUSABLE, ids=[words for *_, words in UNUSABLE])
def test_what_cannot_be_run_is_refused_by_name(tmp_path, name, content, words):
    (tmp_path / name).write_bytes(content.encode("latin-1"))
    with pytest.raises(Problem, match=words):
        script = scripts.load(tmp_path / name)
        scripts.header(script)
        raise scripts.syntax_error(script)


def test_a_script_as_deep_as_python_allows_can_be_shrunk():
    deep = "x = 1" + "+1" * 1500
    cuts = reduction.cuts(f"y = 2\n{deep}\n")
    cut = next(cuts)
    with pytest.raises(StopIteration) as finished:
        while True:
            cut = cuts.send(deep in cut)
    assert finished.value.value.strip() == deep
