"""Bad input gets one clear line, and files as people save them work."""

import json
import os
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from app.inputs import notebooks, scripts
from bisect_core.model.request import Script
from tests.conftest import BAD, ENDS, GOOD, ROOT, SCRIPT

RUN = ("run", "repro.py", *ENDS)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("run", "repro.py", "--package", "widgte"), "did you mean widget?"),
        (("run", "repro.py", "--package", "sklearn"), "scikit-learn"),
        (("run", "repro.py", "--package", "widget==1.0"), "versions go in --good"),
        ((*RUN, "--bad", "1.1.5"), "the nearest: 1.0, 1.1 and 1.2"),
        ((*RUN, "--bad", "latest!"), "not a version"),
        ((*RUN, "--bad", "1.0"), "nothing between"),
        (("run", "gone.py", *ENDS), "gone.py: no such file"),
        (("run", "broken.py", *ENDS), "syntax error in broken.py, line 2"),
        (("run", "broken.ipynb", *ENDS), "not a Jupyter notebook"),
        (("run", *ENDS), "give a script or --command"),
        ((*RUN, "-r", "gone.txt"), "gone.txt"),
        ((*RUN, "--with", "a b"), "not a requirement"),
        ((*RUN, "--bad-if", "("), "not a regular expression"),
        ((*RUN, "--confidence", "99"), "such as 0.99"),
        ((*RUN, "--timeout", "soon"), "--timeout"),
        ((*RUN, "--env", "X"), "NAME=VALUE"),
        ((*RUN, "--python", "2.6"), "installed:"),
        ((*RUN, "--find-links", "nowhere"), "no index or folder"),
        (("show", "last"), "no saved hunts"),
        (("cache", "--limit", "lots"), "not a size"),
        (("frobnicate",), "invalid choice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(index, firstbad, folder, arguments, words):
    index.history(GOOD, GOOD, BAD)
    (folder / "broken.py").write_text("import widget\nprint(")
    (folder / "broken.ipynb").write_text("{")
    done = firstbad(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert words in done.stderr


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


def test_the_package_is_suggested_from_the_imports():
    text = "import os, yaml\nfrom sklearn.svm import SVC\nimport numpy as np\nnp.array(np.ones(1), SVC())"
    assert scripts.imported_packages(Script("x.py", text)) == ["numpy", "scikit-learn", "pyyaml"]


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


def test_help_and_hunts_load_neither_qt_nor_matplotlib(index, firstbad, monkeypatch):
    index.history(GOOD, BAD)
    monkeypatch.setattr(firstbad, "command", (sys.executable, "-X", "importtime", firstbad.command[1]))
    loaded = firstbad("--help").stderr + firstbad(*RUN).stderr
    assert "argparse" in loaded
    assert "PySide6" not in loaded
    assert "matplotlib" not in loaded


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_window_is_one_line_and_doctor_says_why(index, firstbad, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in firstbad.refusal()
    index.trouble = lambda path: 401
    checks = {check["topic"]: check for check in firstbad.json("doctor")}
    assert [checks[topic]["ok"] for topic in ("Python", "Installer", "Index", "Window")] == [
        True,
        True,
        False,
        False,
    ]


def test_the_built_wheel_works_beside_the_users_own_app_and_envs(index, folder, tmp_path):
    index.history(GOOD, BAD)
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as built:
        built.extractall(site := tmp_path / "site")
        assert {"app/gui/kit/style.qss", "app/inputs/demo/parse_version.py"} <= set(built.namelist())
    (folder / "app.py").write_text("raise SystemExit('mine')")
    (folder / "envs").mkdir()
    (folder / "envs/__init__.py").write_text("raise SystemExit('mine')")
    # As an installed command starts, but with the checkout out of reach.
    paths = [str(site), sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    start = f"import sys; sys.path += {paths!r}; import firstbad; sys.exit(firstbad.main())"
    done = subprocess.run(
        [sys.executable, "-S", "-c", start, *RUN],
        env={**os.environ, "PYTHONPATH": str(folder)},
        capture_output=True,
    )
    assert done.stdout.startswith(b"widget 1.1 is the first bad release."), done.stderr
