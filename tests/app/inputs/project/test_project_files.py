"""What is read from a project's files, and when a project is taken."""

import pytest

from app.inputs import scripts
from app.inputs.project import adoption
from app.inputs.project.poetry_tables import standard_specifier
from bisect_core.model.errors import Problem
from bisect_core.model.options import with_values
from bisect_core.model.request import Request
from envs.system.stopping import Stop
from tests.support.own_project import write

A_TEST = "import churn\ndef test_fit(): pass\n"
STANDARD = """
[project]
name = "Churn"
requires-python = ">=3.9"
dependencies = ["widget>=1.9"]
optional-dependencies = {plots = ["canvas"], docs = ["quill"]}
[dependency-groups]
lint = ["comb"]
test = ["prober", "churn[plots]", {include-group = "lint"}]
dev = ["bench"]
"""
POETRY = """
[tool.poetry]
name = "churn"
[tool.poetry.dependencies]
python = "^3.9"
widget = {version = "^1.9", extras = ["fast"]}
gear = [{version = "~2.1", python = "<3.11"}, {version = "*", python = ">=3.11"}]
canvas = {version = "3.0", optional = true}
spring = {git = "git@example.invalid:o/spring.git", tag = "v1"}
[tool.poetry.group.dev.dependencies]
prober = "0.4.*"
"""
SETUP_CFG = """
[metadata]
name = churn
[options]
install_requires =
    widget>=1.9  # for spinning
    gear; python_version < "3.11"
[options.extras_require]
testing = prober
"""
DYNAMIC = """
[project]
name = "churn"
dynamic = ["dependencies"]
[tool.setuptools.dynamic]
dependencies = {file = ["needs.in"]}
"""
SETUP_PY = (
    "from setuptools import setup\nsetup(name='churn', install_requires=['widget'], tests_require=['prober'])"
)
BARE = '[project]\nname = "churn"\ndependencies = ["widget"]\n'


@pytest.fixture
def adopt(tmp_path):
    def adopt(files, text=A_TEST, script="tests/test_fit.py", given=(), **values):
        write(tmp_path, {"src/churn/__init__.py": "", script: text, **files})
        if "command" not in values:
            values["script"] = scripts.load(tmp_path / script)
        request = with_values(Request(), {"package": "widget", "folder": str(tmp_path), **values})
        return adoption.with_project(request, [tmp_path / name for name in given], print, Stop())[0]

    return adopt


@pytest.mark.parametrize(
    "files, requirements",
    [
        ({"pyproject.toml": STANDARD}, ["widget>=1.9", "prober", "canvas", "comb"]),
        (
            {"pyproject.toml": POETRY},
            [
                "widget[fast]<2,>=1.9",
                'gear<2.2,>=2.1; python_version < "3.11"',
                'gear; python_version >= "3.11"',
                "spring @ git+ssh://git@example.invalid/o/spring.git@v1",
                "prober==0.4.*",
            ],
        ),
        ({"setup.cfg": SETUP_CFG}, ["widget>=1.9", 'gear; python_version < "3.11"', "prober"]),
        ({"pyproject.toml": DYNAMIC, "needs.in": "# all\nwidget\n"}, ["widget"]),
        ({"setup.py": SETUP_PY}, ["widget", "prober"]),
        ({"requirements.txt": "widget\n-e .", "requirements-dev.txt": "prober"}, ["widget", "prober"]),
    ],
)
def test_each_way_to_declare_dependencies(adopt, files, requirements):
    assert list(adopt(files).setup.requirements) == requirements


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name, text", [("pyproject.toml", STANDARD), ("setup.cfg", SETUP_CFG)])
def test_files_as_windows_saves_them(adopt, tmp_path, name, text, encoding):
    clean = adopt({name: text})
    (tmp_path / name).write_text(text, encoding=encoding, newline="\r\n")
    assert adopt({}) == clean


@pytest.mark.parametrize(
    "constraint, specifier",
    [
        ("^0.2.3", ">=0.2.3,<0.3"),
        ("^0.0", ">=0.0,<0.1"),
        ("~1", ">=1,<2"),
        (">= 1.2 < 3", ">=1.2,<3"),
        ("^1 || ^3", ""),
    ],
)
def test_poetrys_constraints(constraint, specifier):
    assert standard_specifier(constraint) == specifier


def test_a_script_gets_no_test_tools_but_the_extras_that_are_asked_for(adopt):
    request = adopt(
        {"pyproject.toml": STANDARD}, "print(1)", project=".[docs]", requirements=("widget[fast]",)
    )
    assert request.setup.requirements == ("widget[fast]", "quill")
    assert request.setup.project_python == ">=3.9"


def test_a_member_of_a_workspace_comes_from_its_folder(adopt, tmp_path):
    root = '[project]\nname = "churn"\ndependencies = ["core"]\n[tool.uv]\nworkspace = {members = ["libs/*"]}\nsources = {core = {workspace = true}}'
    request = adopt({"pyproject.toml": root, "libs/core/pyproject.toml": BARE.replace("churn", "core")})
    assert request.workload.projects == {"churn": str(tmp_path), "core": str(tmp_path / "libs/core")}
    assert request.setup.requirements == ("widget",)


@pytest.mark.parametrize(
    "text, files, values, is_taken",
    [
        ("import os, churn.model as m", {}, {}, True),
        ("def test_it(fitted): pass", {"tests/conftest.py": "from churn import fit"}, {}, True),
        ("import helper", {"tests/helper.py": "import churn"}, {}, True),
        ("import churn", {}, {"command": "pytest -x"}, True),
        ("", {}, {"command": "python -m churn.cli"}, True),
        ("from widget import churn", {}, {}, False),
        ("import widget", {"pyproject.toml": "not = [toml"}, {}, False),
        ("import churn", {}, {"no_project": True}, False),
        ("import churn", {}, {"package": "churn"}, False),
        ("import churn", {}, {"package": "", "repo": "."}, False),
    ],
)
def test_the_project_is_taken_where_it_is_imported_and_not_searched(adopt, text, files, values, is_taken):
    request = adopt({"pyproject.toml": BARE, **files}, text, **values)
    assert list(request.workload.projects) == ["churn"] * is_taken


@pytest.mark.parametrize(("text", "is_taken"), [("import widget", False), ("from . import model", True)])
def test_a_script_inside_the_package_takes_the_project_only_if_it_imports_it(adopt, text, is_taken):
    request = adopt({"pyproject.toml": BARE}, text, script="src/churn/example.py")
    assert list(request.workload.projects) == ["churn"] * is_taken


def test_a_pyproject_as_a_requirements_file_gives_its_dependencies_alone(adopt):
    request = adopt({"pyproject.toml": STANDARD}, "import widget", given=["pyproject.toml"])
    assert (request.setup.requirements, request.workload.projects) == (("widget>=1.9",), {})


def test_a_new_hunt_from_an_old_one_reads_the_project_again(adopt, tmp_path):
    first = adopt({"pyproject.toml": BARE}, requirements=("spring",))
    write(tmp_path, {"pyproject.toml": BARE.replace("widget", "gear")})
    assert adoption.with_project(first, [], print, Stop())[0].setup.requirements == ("spring", "gear")


@pytest.mark.parametrize(
    "pyproject, values, complaint",
    [
        ("not = [toml", {}, "cannot read .*pyproject.toml"),
        ("a = " + "[" * 5000, {}, "cannot read .*pyproject.toml"),
        ("#" * 3_000_000, {}, "larger than the limit"),
        (BARE.replace('["widget"]', '"widget"'), {}, "`dependencies` must be a list"),
        (BARE.replace("widget", "widget=1"), {}, "'widget=1', which is not a requirement"),
        (BARE + '[dependency-groups]\na = [{include-group = "a"}]', {}, "Cyclic"),
        (BARE + "[tool.poetry]\npackages = 3", {}, "cannot read"),
        (BARE + '[tool.uv.sources]\nwidget = {path = "../gone"}', {}, "takes widget from a folder"),
        (STANDARD, {"project": ".[plot]"}, "no extra or group plot; it has plots"),
        (BARE, {"project": "gone"}, "no project folder at gone"),
        (BARE, {"project": "src"}, "is no Python project"),
        (BARE, {"project": ".", "package": "churn"}, "both your project and what is searched"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_what_cannot_be_used_is_named(adopt, pyproject, values, complaint):
    with pytest.raises(Problem, match=complaint):
        adopt({"pyproject.toml": pyproject}, **values)
