"""Searches of commits, in real repositories."""

from testbed.repository import BACKEND, Repository
from tests.support.command import search
from tests.support.widget import BAD, GOOD, WRONG


def test_a_commit_is_found_and_the_users_checkout_is_untouched(firstbad, repo):
    first = repo.commit(GOOD)
    last_good = [repo.commit() for _ in range(3)][-1]
    culprit = repo.commit(BAD, "Spin faster (#42)")
    repo.commit()
    repo.git("remote", "add", "origin", "git@github.com:example/widget.git")
    hook = repo.path / ".git/hooks/post-checkout"
    hook.write_text("#!/bin/sh\ntouch " + str(repo.path / "hooked"))
    hook.chmod(0o755)
    repo.write({"widget/__init__.py": "uncommitted"})

    def state():
        return {path: path.stat().st_mtime_ns for path in repo.path.rglob("*")}

    before = state()
    result = search(firstbad, repo, "HEAD~5")
    assert state() == before
    assert (result["last_good"], result["first_bad"], result["probes"][0]["candidate"]) == (
        last_good,
        culprit,
        first,
    )
    assert {
        name: result["commit"][name] for name in ("subject", "author", "pull_request", "files", "link")
    } == {
        "subject": "Spin faster (#42)",
        "author": "Test Author",
        "pull_request": 42,
        "files": ["widget/__init__.py"],
        "link": f"https://github.com/example/widget/commit/{culprit}",
    }
    assert "+    raise ValueError" in firstbad("show", "last", "--diff").stdout
    assert "the widget cannot spin" in firstbad("show", "last", culprit[:7]).stdout
    assert f"git+https://github.com/example/widget@{culprit}" in firstbad("report", "last").stdout


def test_the_search_descends_into_the_merge_that_did_it(firstbad, repo):
    repo.commit(GOOD)
    repo.git("checkout", "-b", "feature")
    parent = repo.commit(files={"notes": "1"})
    culprit = repo.commit(BAD)
    repo.commit(files={"notes": "2"})
    repo.git("checkout", "main")
    good = repo.commit(files={"other": ""})
    repo.merge("feature", "Merge pull request #7 from fork/feature")
    repo.commit()
    result = search(firstbad, repo, good)
    assert (result["last_good"], result["first_bad"], result["commit"]["pull_request"]) == (
        parent,
        culprit,
        7,
    )


def test_a_merge_of_two_good_parents_is_the_culprit(firstbad, repo):
    code = "from . import a, b\ndef spin():\n    assert not (a.on and b.on)"
    good = repo.commit(code, files={"widget/a.py": "on = 0", "widget/b.py": "on = 0"})
    repo.git("checkout", "-b", "feature")
    repo.commit(files={"widget/a.py": "on = 1"})
    repo.git("checkout", "main")
    repo.commit(files={"widget/b.py": "on = 1"})
    merge = repo.merge("feature", "Merge feature")
    assert search(firstbad, repo, good)["first_bad"] == merge


def test_a_submodule_bump_is_the_culprit(firstbad, repo, folder):
    inner = Repository(folder.with_name("engine"))
    inner.commit(files={"__init__.py": GOOD})
    repo.git("submodule", "add", inner.path, "widget/engine")
    good = repo.commit("from .engine import spin")
    repo.commit()
    inner.commit(files={"__init__.py": WRONG})
    repo.git("submodule", "update", "--remote")
    bump = repo.commit(subject="Bump the engine")
    repo.commit()
    assert search(firstbad, repo, good)["first_bad"] == bump


def test_a_broken_stretch_is_left_in_few_probes(firstbad, repo):
    good = repo.commit(GOOD)
    broken = [repo.commit(files={"broken": str(turn)}) for turn in range(24)]
    repo.commit(files={"broken": None})
    # Only a build shows this, so borrowed files are no help.
    culprit = repo.commit(files={"backend.py": f"{BACKEND}\nopen('widget/__init__.py', 'w').write({BAD!r})"})
    repo.commit()
    result = search(firstbad, repo, good)
    skipped = [probe for probe in result["probes"] if probe["candidate"] in broken]
    assert result["first_bad"] == culprit
    assert 0 < len(skipped) <= 5
    assert "does not build (RuntimeError: this commit does not build)" in skipped[0]["reason"]
    assert "Traceback" in firstbad("show", "last", skipped[0]["candidate"]).stdout


def test_a_culprit_that_does_not_build_gives_a_range(firstbad, repo):
    good = repo.commit(GOOD)
    hidden = [repo.commit(BAD, files={"broken": ""}), repo.commit(files={"broken": None})]
    result = search(firstbad, repo, good)
    assert (result["status"], result["suspects"], result["commit"]) == ("range", hidden, None)


def test_the_commit_with_a_fix(firstbad, repo):
    bad = repo.commit(BAD)
    last_bad, fix = repo.commit(), repo.commit(GOOD)
    result = search(firstbad, repo, repo.commit(), "--bad", bad)
    assert (result["last_bad"], result["first_fixed"], result["commit"]["sha"], result["first_bad"]) == (
        last_bad,
        fix,
        fix,
        None,
    )
