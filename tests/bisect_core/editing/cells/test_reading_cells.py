"""Pastes and notebooks are read as people bring them."""

import pytest

from bisect_core.editing import syntax_trees
from bisect_core.editing.cells import cell_cuts, install_lines, script_cells
from bisect_core.model.request import Script, ScriptKind

LOOP = "for x in y:\n    f(x)"
ISSUE = """It doesn't work:

```pycon
$ python
Python 3.11.7 (main) [GCC 12.2.0] on linux
Type "help", "copyright", "credits" or "license" for more information.
>>> import lib
>>> lib.f(]
  File "<stdin>", line 1
SyntaxError: closing parenthesis ']' does not match
>>> for x in y:
...     f(x)
...
      a
0     1
...  ...
>>>
```
"""
IPYTHON = """IPython 8.12.0 -- An enhanced Interactive Python. Type '?' for help.

In [9]: import lib

In [10]: for x in y:
    ...:     f(x)
    ...:
Out[10]:
>>> 3

In [11]:
"""


def script_of(text):
    return Script("x", text, kind=script_cells.kind_of(text) or ScriptKind.PYTHON)


def sources(text):
    return [cell.source for cell in script_cells.cells_of(script_of(text))]


@pytest.mark.parametrize(
    "text",
    [
        ISSUE,
        IPYTHON,
        "".join(f"    {line}\n" for line in ISSUE.splitlines()),
        "".join(f"> {line}\n" for line in IPYTHON.splitlines()),
        ISSUE.replace(">>> ", ">>>\xa0").replace("...     ", "...\xa0\xa0\xa0\xa0\xa0"),
        "import lib\n>>> for x in y:\n...     f(x)\n",
        "  >>>import lib\n>>> for x in y:\n>>>     f(x)\n1\n",
        ">>> import lib\n>>> for x in y:\n    f(x)\n\n1\n",
        "In [1]:\nimport lib\nIn [2]:\nfor x in y:\n    f(x)\nOut[2]:\n1\n",
    ],
)
def test_a_paste_gives_its_statements(text):
    assert sources(text) == ["import lib", LOOP]


def test_a_statement_keeps_its_line_in_the_paste():
    assert script_cells.line_for_line(script_of(ISSUE)).split("\n")[10:12] == LOOP.split("\n")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ('def f():\n    """\n    >>> f()\n    1\n    """\n', None),
        ('def f(:\n    """\n    >>> f()\n    """\n', None),
        ("'''\nIn [1]: f()\n'''\n", None),
        ("x = (7\n% 4)\n", None),
        ("print(\n%s)\n", None),
        ("In [1]: f()\n", ScriptKind.IPYTHON_PASTE),
        (">>> s = '''a\n... b'''\n", ScriptKind.PYTHON_PASTE),
        ("!pip install lib\nimport lib\n", ScriptKind.NOTEBOOK),
    ],
)
def test_what_has_cells(text, kind):
    assert script_cells.kind_of(text) is kind


def test_any_script_can_be_read_as_python_that_has_its_outside_imports():
    cells = [
        "from google.colab import drive\nfrom IPython.display import HTML\n%load_ext autoreload",
        "%%writefile helper.py\nimport written",
        "%%time\nimport é, helper; import beside\nif é:\n    files = !ls \\\n  -l\nlen?",
        "%%bash\nimport nothing",
        "import broken(",
        "%load_ext extension\n%time import timed\ns = '''\n%load_ext quoted\n'''\nawait f(7\n% x)",
    ]
    text = "".join(f"# %% Notebook cell {number}\n{cell}\n" for number, cell in enumerate(cells))
    tree = syntax_trees.parse(script_cells.as_python(script_of(text)))
    imported = [module for node in tree.body for module, _ in syntax_trees.imports_of(node)]
    assert imported == ["written", "é", "beside", "extension", "timed"]


@pytest.mark.parametrize(
    ("cell", "left"),
    [
        ("! pip install -q lib", "pass"),
        ("pip install lib", "pass"),
        ("if x:\n  %pip install \\\n lib\nf()", "if x:\n  pass\n\nf()"),
        ("!{sys.executable} -m pip -q install lib 2>&1 | tail -1", "pass"),
        ("!sudo apt-get update && uv pip install --system lib", "pass"),
        ("!pip install lib && python train.py", "!cd . && python train.py"),
        ("%%bash\npip3 install lib\nls", "%%bash\ncd .\nls"),
        ("get_ipython().run_line_magic('pip', 'install lib')", "pass"),
        ("subprocess.check_call(\n[sys.executable, '-m', 'pip', 'install', 'lib'])", "pass\n"),
    ],
)
def test_an_install_is_taken_out(cell, left):
    source, installs = install_lines.taken_out(cell)
    assert source == left
    assert "lib" in installs[-1].arguments.split()


@pytest.mark.parametrize(
    "cell", ["print('pip install x')", "!echo pip install x", "%%writefile a\npip install x"]
)
def test_the_mention_of_an_install_stays(cell):
    assert install_lines.taken_out(cell) == (cell, [])


@pytest.mark.parametrize(
    ("text", "shortest"),
    [
        (">>> a = 1\n>>> b = 2\n2\n>>> if b:\n...     bug(a)\n", ">>> a = 1\n>>> bug(a)\n"),
        (
            "In [4]: %cd x\nIn [5]: %time bug(1)\nValueError: x\n",
            "In [1]: %time bug(1)\nTraceback (most recent call last): …\n",
        ),
        (
            "# %% Notebook cell 1\n%%bash\nls\n\n# %% Notebook cell 2\n%%time\n!ls\n# why\nif 1:\n  !bug(\\\n  x\n",
            "# %% Notebook cell 2\n!bug(\\\n  x\n",
        ),
    ],
)
def test_shrinking_keeps_the_kind_and_the_place_of_the_bug(text, shortest):
    def places(cut):
        script = Script("x", cut, kind=script_cells.kind_of(text))
        return [
            (cell.number, cell.offset + number)
            for cell in script_cells.cells_of(script)
            for number, line in enumerate(cell.lines)
            if "bug(" in line
        ]

    cuts = cell_cuts.cuts(script_of(text))
    cut = next(cuts)
    with pytest.raises(StopIteration) as finished:
        while True:
            assert places(cut) in (places(text), [])
            cut = cuts.send(bool(places(cut)))
    assert finished.value.value == shortest
