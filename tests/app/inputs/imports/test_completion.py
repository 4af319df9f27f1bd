"""A script alone: the package that is searched, what else is installed, and who agrees to that."""

import pytest

from app.inputs import scripts
from app.inputs.ranges.preparation import prepare
from bisect_core.model.errors import Problem
from bisect_core.model.request import Indexes, Request, Target, Workload
from testbed.index import wheel
from tests.support.command import packages
from tests.support.platforms import posix
from tests.support.terminal import Terminal
from tests.support.users_environment import install_for_user
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT

YAML = {"yaml/__init__.py": ""}


def prepared(folder, text, agree=None, indexes=None, **target):
    (folder / "repro.py").write_text(text)
    workload = Workload(str(folder), script=scripts.load(folder / "repro.py"))
    request = Request(target=Target(**target), workload=workload, indexes=indexes or Indexes())
    return prepare(request, agree=agree)[0]


def downloads(index):
    return {path.removeprefix("/files/").partition("-")[0] for path in index.requests if "/files/" in path}


def in_folder(folder, name, *versions):
    (folder / "wheels").mkdir(exist_ok=True)
    for version in versions:
        filename, data = wheel(name, version, "")
        (folder / "wheels" / filename).write_bytes(data)
    return Indexes(find_links=(str(folder / "wheels"),))


@pytest.fixture
def three_packages(index):
    for name, versions in {"arrow": "1.0 1.1 2.0", "babel": "1.0 1.1 3.0", "pytest": "1.0 1.1"}.items():
        for version in versions.split():
            index.publish(name, version)
    return "import pytest, arrow, babel\npytest, pytest, arrow"


@pytest.mark.parametrize(
    ("ends", "package", "alternatives"),
    [
        ({"good": "1.0", "bad": "3.0"}, "babel", ()),
        ({"bad": "2"}, "arrow", ()),
        ({"good": "1.0", "bad": "1.1"}, "arrow", ("babel",)),
        ({}, "arrow", ("babel",)),
    ],
)
def test_the_versions_choose_the_package(folder, three_packages, ends, package, alternatives):
    target = prepared(folder, three_packages, **ends).target
    assert (target.package, target.alternatives) == (package, alternatives)


def test_of_two_with_such_a_version_it_is_the_one_that_the_user_has_installed(folder, three_packages):
    install_for_user(folder / ".venv", "babel", "1.1")
    assert prepared(folder, three_packages, good="1.0", bad="1.1").name == "babel"


def test_versions_that_no_import_has_are_refused(folder, three_packages):
    with pytest.raises(Problem, match=r"none of them has a version 7\.0"):
        prepared(folder, three_packages, good="7.0")


@pytest.mark.parametrize("ends", [{}, {"good": "1.0"}])
def test_a_typo_is_refused_with_its_correction(index, folder, ends):
    index.history("", "", name="reqeusts")
    with pytest.raises(Problem, match=r"reqeusts, which firstbad does not know \(did you mean requests"):
        prepared(folder, "import reqeusts", **ends)
    assert downloads(index) == set()


def test_the_only_import_is_named_by_versions_that_it_has(index, folder):
    index.history(GOOD, BAD)
    assert prepared(folder, SCRIPT, good="1.0").name == "widget"
    for ends in ({}, {"good": "1.0", "bad": "1.7"}):
        with pytest.raises(Problem, match="--package widget"):
            prepared(folder, SCRIPT, **ends)


@pytest.mark.parametrize(
    ("agree", "expected"), [(None, ()), (lambda _: False, ()), (lambda _: True, ("gear",))]
)
def test_an_unknown_import_is_installed_only_if_the_user_agrees(index, folder, agree, expected):
    index.history(GOOD, BAD)
    index.publish("gear", "1.0")
    setup = prepared(folder, "import gear\n" + SCRIPT, agree, package="widget").setup
    assert (setup.requirements, setup.imported) == (expected, ("widget", *expected))
    assert "gear" not in downloads(index)


def test_nobody_is_asked_about_a_module_that_the_package_brings(index, folder):
    index.history(GOOD, BAD, requires=["gear"], files={"bolt.py": ""})
    index.publish("gear", "1.0")
    index.publish("bolt", "1.0")
    request = prepared(folder, "import gear, bolt\n" + SCRIPT, pytest.fail, package="widget")
    assert request.setup.requirements == ()


def test_the_users_own_module_is_never_asked_for(index, folder):
    index.history(GOOD, BAD)
    (folder / "src/churn").mkdir(parents=True)
    (folder / "src/churn/__init__.py").write_text(SCRIPT)
    assert prepared(folder, "import churn", pytest.fail, good="1.0").name == "widget"
    assert not [path for path in index.requests if "churn" in path]


def test_a_wheel_in_the_users_folder_is_taken_as_it_is_and_not_its_namesake_on_the_index(index, folder):
    index.history(GOOD, BAD)
    index.publish("gear", "9.0")
    indexes = in_folder(folder, "gear", "1.0", "1.1")
    request = prepared(folder, "import gear\n" + SCRIPT, pytest.fail, indexes, package="widget")
    own = folder / "wheels/gear-1.1-py3-none-any.whl"
    assert request.setup.requirements == (f"gear @ {own.as_uri()}",)
    with pytest.raises(Problem, match="use the folder alone with --no-index"):
        prepared(folder, "import gear", indexes=indexes)


def test_a_private_package_of_the_users_does_not_vouch_for_its_namesake(index, folder):
    index.history(GOOD, BAD)
    index.publish("gear", "9.0")
    install_for_user(folder / ".venv", "gear", "1.0")
    assert prepared(folder, "import gear\n" + SCRIPT, package="widget").setup.imported == ("widget",)


def test_imports_are_installed_as_of_each_release_and_all_reports_say_so(index, firstbad, folder):
    index.history(GOOD, BAD)
    for version, days_ago in [("5.0", 300), ("6.0", 18), ("7.0", 1)]:
        index.publish("pyyaml", version, days_ago=days_ago, files=YAML)
    index.publish("yaml", "1.0", "raise SystemExit('a stranger')")
    (folder / "mine.py").write_text("import yaml\ntry: import numpy\nexcept ImportError: pass")
    result = firstbad.hunt(script="import mine\n" + SCRIPT)
    assert result["first_bad"] == "1.1"
    assert [packages(firstbad, side)["pyyaml"] for side in ("1.0", "1.1")] == ["5.0", "6.0"]
    assert "yaml" not in downloads(index)
    assert "Also installed, for the script's imports: pyyaml." in result["message"]

    firstbad("report", "last", "--out", "bundle")
    issue = (folder / "bundle/issue.md").read_text(encoding="utf-8")
    assert "--with pyyaml==5.0" in issue
    assert "| pyyaml | 5.0 | 6.0 |" in issue
    others = [path for path in (folder / "bundle").iterdir() if path.is_file() and path.name != "issue.md"]
    assert any("pyyaml==6.0" in path.read_text(encoding="utf-8") for path in others)


def test_an_import_that_is_younger_than_a_release_comes_from_later(index, firstbad):
    index.history(GOOD, BAD)
    index.publish("pyyaml", "6.0", days_ago=2, files=YAML)
    result = firstbad.hunt(script="import yaml\n" + SCRIPT)
    assert result["first_bad"] == "1.1"
    assert "No pyyaml of that day could be installed" in result["message"]


def test_an_import_does_not_overwrite_its_rival_that_the_package_depends_on(index, firstbad):
    for name in ("opencv_python", "opencv_python_headless"):
        index.publish(name, "4.0", days_ago=300, files={"cv2.py": ""})
    index.history(GOOD, BAD, requires=["opencv-python-headless"])
    result = firstbad.hunt(script="import cv2\n" + SCRIPT)
    assert set(packages(firstbad, "1.1")) == {"widget", "opencv-python-headless"}
    assert "Also installed" not in result["message"]


def test_a_module_of_the_users_that_is_not_on_the_path_has_a_remedy_without_the_index(
    index, firstbad, folder
):
    index.history(GOOD, BAD)
    index.publish("churn", "9.0", days_ago=300)
    (folder / "src").mkdir()
    (folder / "src/churn.py").write_text(SCRIPT)
    (remedy,) = firstbad.hunt(script="import churn")["remedies"]
    assert firstbad.json(*remedy["args"])["first_bad"] == "1.1"
    assert not [path for path in index.requests if "churn" in path]


@posix
@pytest.mark.parametrize(("keys", "status"), [("\n", 1), ("y\n", 0)])
def test_the_terminal_asks_and_takes_no_for_the_default(index, firstbad, folder, keys, status):
    index.history(GOOD, BAD)
    index.publish("gear", "1.0", days_ago=300)
    (folder / "repro.py").write_text("import gear\n" + SCRIPT)
    terminal = Terminal(["run", "repro.py", *ENDS, "--quick"], columns=200)
    try:
        terminal.wait_for("The script imports gear", "[y/N]")
        terminal.type(keys)
        assert terminal.finish() == status
    finally:
        terminal.close()
    assert ("gear" in downloads(index)) == (status == 0)
