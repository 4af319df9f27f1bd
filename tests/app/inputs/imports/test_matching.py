"""Which distributions a script imports, as far as this machine alone can tell."""

import os

import pytest

from app.inputs import scripts
from app.inputs.imports.matching import Matcher, Origin
from app.inputs.imports.users_environment import installed_by_user
from bisect_core.model.request import Indexes, Request, Setup, Target, Workload
from testbed.index import wheel
from tests.support.users_environment import install_for_user


@pytest.fixture
def work(tmp_path, home, monkeypatch):
    """The user's folder, on a machine with no other environment."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    path = tmp_path / "my prøject"
    path.mkdir()
    return path


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def matches(work, text, named=None, name="repro.py"):
    write(work, {name: text})
    workload = Workload(str(work), script=scripts.load(work / name))
    request = Request(workload=workload, indexes=Indexes(find_links=(str(work / "wheels"),)))
    return Matcher(request).matches(named or {})


def origins(work, text, **options):
    return {match.name: match.origin for match in matches(work, text, **options)}


def add_wheel(work, name, **options):
    filename, data = wheel(name, "1.0", "", **options)
    write(work, {f"wheels/{filename}": data})


def test_the_most_used_comes_first_and_the_standard_library_not_at_all(work):
    text = (
        "import os, imp, yaml\nfrom sklearn.svm import SVC\nimport numpy as np\nnp.array(np.ones(1), SVC())"
    )
    assert list(origins(work, text)) == ["numpy", "scikit-learn", "pyyaml"]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("from PIL import Image", "pillow"),
        ("from google.cloud import storage", "google-cloud-storage"),
        ("import google.protobuf.message", "protobuf"),
        ("from mpl_toolkits.mplot3d import Axes3D", "matplotlib"),
        ("import typing_extensions", "typing-extensions"),
        ("import importlib; importlib.import_module('bs4.element')", "beautifulsoup4"),
    ],
)
def test_the_table_knows_a_module_by_any_way_of_importing_it(work, text, name):
    assert origins(work, text) == {name: Origin.TABLE}


def test_the_table_wins_over_a_namesake_even_in_a_folder_of_wheels(work):
    add_wheel(work, "sklearn")
    add_wheel(work, "cv2")
    assert list(origins(work, "import sklearn, cv2")) == ["scikit-learn", "opencv-python"]


def test_the_users_environment_wins_over_the_table(work):
    install_for_user(work / ".venv", "opencv_python_headless", "4.9", files={"cv2/__init__.py": ""})
    install_for_user(work / ".venv", "acme_gears", "2.0", files={"gear.py": ""})
    assert origins(work, "import cv2, gear, yaml") == {
        "opencv-python-headless": Origin.ENVIRONMENT,
        "acme-gears": Origin.ENVIRONMENT,
        "pyyaml": Origin.TABLE,
    }


@pytest.mark.parametrize("record", [{"INSTALLER": "conda\n"}, {"direct_url.json": "{}"}])
def test_what_the_user_did_not_get_from_an_index_vouches_for_no_name_there(work, record):
    write(install_for_user(work / ".venv", "gear", "2.0"), record)
    assert origins(work, "import gear") == {"gear": Origin.GUESS}


def test_what_the_user_has_named_wins_over_all(work):
    named = {"opencv-contrib-python": []}
    assert origins(work, "import cv2", named=named) == {"opencv-contrib-python": Origin.NAMED}


def test_a_folder_of_wheels_gives_a_module_under_any_name(work):
    add_wheel(work, "gear")
    add_wheel(work, "acme_parts", files={"bolt.py": ""})
    assert origins(work, "import gear, bolt, nut") == {
        "gear": Origin.FOLDER,
        "acme-parts": Origin.FOLDER,
        "nut": Origin.GUESS,
    }


@pytest.mark.parametrize(
    "place",
    [
        "mine.py",
        "mine/__init__.py",
        "src/mine.py",
        "src/mine/__init__.py",
        "lib/mine.py",
        "a/src/mine/__init__.py",
    ],
)
def test_the_users_own_module_is_read_and_not_looked_up(work, place):
    write(work, {place: "import yaml"})
    assert list(origins(work, "import mine")) == ["pyyaml"]


@pytest.mark.parametrize(
    "place", ["mine/part.py", "src/mine/part.py", "mine.cpython-312-x86_64-linux-gnu.so"]
)
def test_nor_is_a_package_without_an_init_file_or_a_compiled_module(work, place):
    write(work, {place: ""})
    assert origins(work, "import mine") == {}


def test_the_users_own_module_hides_a_well_known_one_but_the_script_itself_does_not(work):
    write(work, {"src/torch/__init__.py": ""})
    assert list(origins(work, "import torch, pandas", name="pandas.py")) == ["pandas"]


def test_a_module_on_the_shells_python_path_is_the_users_too(work, tmp_path, monkeypatch):
    write(tmp_path, {"elsewhere/mine.py": "import yaml"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "elsewhere"))
    assert list(origins(work, "import mine")) == ["pyyaml"]


def test_relative_and_circular_imports_are_followed(work):
    files = {"__init__": "from . import a", "a": "from .b import c\nimport yaml", "b": "import mine.a, numpy"}
    write(
        work, {f"mine/{name}.py": text for name, text in files.items()} | {"mine/unused.py": "import torch"}
    )
    assert set(origins(work, "import mine")) == {"pyyaml", "numpy"}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
def test_a_module_is_read_however_it_was_saved(work, encoding):
    write(work, {"mine.py": "import yaml\r\nname = 'Zoë'\r\n".encode(encoding)})
    assert list(origins(work, "import mine")) == ["pyyaml"]


@pytest.mark.parametrize("content", [b"\0\1\2", b"print 'old'", b"x = " + b"-" * 100_000 + b"1"], ids=len)
def test_a_module_that_cannot_be_read_is_passed_over(work, content):
    write(work, {"mine.py": content})
    assert list(origins(work, "import mine, yaml")) == ["pyyaml"]


def test_code_whose_syntax_is_newer_than_our_python_still_has_its_import_lines_read(work):
    text = "import numpy as np  # always\nfrom yaml import (\n  load,\n)\nlazy def f():\n    import torch\n"
    found = {one.name: one.is_optional for one in matches(work, text)}
    assert found == {"numpy": False, "pyyaml": False, "torch": True}


GUARDED = """import sys, typing, numpy
try:
    import yaml, speedups
except ImportError:
    pass
if typing.TYPE_CHECKING:
    import torch
if sys.platform == "amiga":
    import serial
"""


def test_an_import_that_may_fail_is_optional_and_one_that_never_runs_is_left_out(work):
    assert {one.name: one.is_optional for one in matches(work, GUARDED)} == {"numpy": False, "pyyaml": True}


def test_an_optional_import_that_the_user_does_without_is_left_out(work):
    install_for_user(work / "venv", "numpy", "2.0")
    assert list(origins(work, GUARDED)) == ["numpy"]


def test_a_command_is_followed_to_its_tests_and_their_conftest(work):
    write(
        work,
        {"tests/test_a.py": "import yaml", "tests/conftest.py": "import numpy", "other.py": "import torch"},
    )
    request = Request(workload=Workload(str(work), command="python -m pytest tests"))
    assert {match.name for match in Matcher(request).matches({})} == {"pyyaml", "numpy"}


def test_the_users_environment_is_the_first_of_the_likely_ones_that_has_the_package(work, monkeypatch):
    places = {"1": work / "named", "2": work / "active", "3": work / ".venv", "4": work / "on path"}
    monkeypatch.setenv("VIRTUAL_ENV", str(places["2"]))
    monkeypatch.setenv("PATH", str(places["4"] / "bin"))
    program = "bin/python.exe" if os.name == "nt" else "bin/python"
    write(places["4"], {program: ""})
    (places["4"] / program).chmod(0o755)
    setup = Setup(python=str(places["1"] / program))
    request = Request(target=Target("gear"), workload=Workload(str(work)), setup=setup)
    for version, prefix in reversed(places.items()):
        install_for_user(prefix, "gear", version)
        assert installed_by_user(request, ())["gear"].version == version
