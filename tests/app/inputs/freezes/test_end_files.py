"""A file in the user's git history, as REV:PATH."""

import pytest

from app.inputs import freezes
from app.inputs.freezes import end_files
from bisect_core.model.errors import Problem
from tests.support.lock_files import commit, git

pytestmark = pytest.mark.slow


@pytest.fixture
def project(tmp_path, home):
    folder = tmp_path / "my prøject"
    old = {
        "pins.txt": "top==1",
        "app one/pins.txt": "-r more/base.txt\n".encode("utf-16-be"),
        "app one/more/base.txt": "gear==1",
        "app one/tests/.keep": "",
        ".python-version": "# ours\n3.9.1\n",
    }
    commit(folder, old, date="2024-01-10")
    commit(folder, {"pins.txt": "top==2", "app one/more/base.txt": "gear==2", ".python-version": "3.12"})
    return folder


@pytest.mark.parametrize(
    ("place", "end", "pin"),
    [
        (".", "HEAD~1:pins.txt", "top 1"),
        (".", "2024-02-01:pins.txt", "top 1"),
        (".", "main@{1}:app one/pins.txt", "gear 1"),
        ("app one", "HEAD^:pins.txt", "gear 1"),
        ("app one", "HEAD^:../pins.txt", "top 1"),
        ("app one/tests", "HEAD^:app one/pins.txt", "gear 1"),
    ],
)
def test_the_file_and_those_beside_it_are_of_that_revision(project, place, end, pin):
    freeze = freezes.read(end, str(project / place), "good")
    assert [f"{one.name} {one.version}" for one in freeze.pins] == [pin]
    assert (freeze.projects_python, f"{freeze.date:%F}") == ("3.9", "2024-01-10")


def test_a_revision_is_saved_as_its_hash_and_the_bad_end_is_the_file_of_today(project):
    sha = git(project, "rev-parse", "HEAD~1")[:12]
    folder = str(project / "app one/tests")
    assert freezes.settled("HEAD~1:pins.txt", None, folder) == (f"{sha}:pins.txt", "../../pins.txt")


@pytest.mark.parametrize(
    ("end", "message"),
    [
        ("nope:pins.txt", "the repository has no revision nope"),
        ("--output=made:pins.txt", "the repository has no revision --output=made"),
        ("HEAD:uv.lock", "there is no file uv.lock in HEAD"),
        ("HEAD:app one", "there is no file app one in HEAD"),
    ],
)
def test_what_git_does_not_have(project, end, message):
    with pytest.raises(Problem) as raised:
        freezes.read(end, str(project), "good")
    assert str(raised.value) == message
    assert git(project, "status", "--short") == ""


def test_a_shallow_clone_is_told_what_to_fetch(project):
    git(project.parent, "clone", "-q", "--depth=1", project.as_uri(), "shallow")
    with pytest.raises(Problem, match="git fetch --unshallow"):
        freezes.read("HEAD~1:pins.txt", str(project.parent / "shallow"), "good")


@pytest.mark.parametrize(
    "end", [r"C:\work\uv.lock", "d:/uv.lock", "https://example.org/a", "2024-01-01T10:00", "1.0"]
)
def test_what_only_looks_like_a_revision(tmp_path, end):
    assert end_files.in_history(end, str(tmp_path)) is None
