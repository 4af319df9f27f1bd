"""Tags, and repositories that cannot be used."""

import pytest

from envs.git.repository import Repository as Clone
from envs.system.stopping import Stop
from tests.support.widget import BAD, ENDS, GOOD


@pytest.mark.parametrize(
    "tag", ["v1.2", "1.2", "1.2.0", "widget-1.2", "Widget_v1.2", "rel_1_2", "release/1.2"]
)
def test_the_usual_spellings_of_a_tag(repo, tag):
    repo.commit(GOOD, tag="other-1.2")
    tagged = repo.commit(tag=tag)
    repo.commit(tag="v1.20")
    clone = Clone(str(repo.path))
    clone.open(Stop())
    assert clone.tagged("widget", "1.2") == tagged


def test_what_is_wrong_with_a_repository_is_one_line(firstbad, repo, folder, monkeypatch):
    def refusal(path, good):
        return firstbad.refusal("run", "repro.py", "--repo", path, "--good", good)

    repo.commit(GOOD)
    repo.commit(BAD)
    repo.git("clone", "--depth", "1", repo.path.as_uri(), folder / "shallow")
    repo.git("checkout", "--orphan", "alien")
    repo.commit(GOOD, "Start over")
    assert "no revision nonesuch" in refusal(repo.path, "nonesuch")
    assert "unrelated histories" in refusal(repo.path, "main")
    assert "git fetch --unshallow" in refusal("shallow", "HEAD")
    assert "no repository at" in refusal("nowhere", "HEAD")
    assert "need --repo" in firstbad.refusal("run", "repro.py", *ENDS, "--build", "make")
    monkeypatch.setenv("PATH", "")
    assert "git is not installed" in refusal(repo.path, "main")
