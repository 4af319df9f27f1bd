"""Which earlier versions of a lock file are offered."""

from dataclasses import replace

import pytest

from app.inputs.freezes import lock_history
from bisect_core.findings.remedies import CompareLocks
from bisect_core.model.request import Request, Script, Target, Workload
from tests.support.lock_files import commit, git


def offered(folder, script=None, **target):
    request = Request(Target(**target), Workload(folder=str(folder)))
    if script:
        workload = replace(request.workload, script=Script(script.name, "", str(script)))
        request = replace(request, workload=workload)
    return [lock.end for lock in lock_history.to_offer(request)]


def test_the_version_that_is_the_file_of_today_is_left_out(tmp_path):
    first = commit(tmp_path, {"uv.lock": "1"})
    assert offered(tmp_path) == []
    commit(tmp_path, {"other": ""})
    second = commit(tmp_path, {"uv.lock": "2"})
    assert offered(tmp_path) == [f"{first}:uv.lock"]
    (tmp_path / "uv.lock").write_text("3")
    assert offered(tmp_path) == [f"{second}:uv.lock", f"{first}:uv.lock"]


def test_the_nearest_and_most_exact_lock_is_taken(tmp_path):
    names = ["requirements.txt", "poetry.lock", "café [1]/pylock.dev.toml", "docs/a", "env.txt"]
    old = commit(tmp_path, dict.fromkeys(names, "1"))
    commit(tmp_path, dict.fromkeys(names, "2"))
    assert offered(tmp_path) == [f"{old}:poetry.lock"]
    assert offered(tmp_path / "docs") == [f"{old}:../poetry.lock"]
    assert offered(tmp_path, tmp_path / "café [1]/repro.py") == [f"{old}:café [1]/pylock.dev.toml"]
    assert offered(tmp_path, bad="env.txt") == [f"{old}:env.txt"]


@pytest.mark.parametrize("target", [{"good": "1.0"}, {"bad": "2.0"}, {"versions": ("1", "2")}])
def test_nothing_is_offered_beside_versions(tmp_path, target):
    commit(tmp_path, {"uv.lock": "1"})
    commit(tmp_path, {"uv.lock": "2"})
    assert offered(tmp_path, **target) == []


def test_nothing_is_offered_without_commits(tmp_path):
    (tmp_path / "uv.lock").write_text("1")
    assert offered(tmp_path) == []
    git(tmp_path, "init", "-q")
    assert offered(tmp_path) == []


def test_a_merged_update_counts_once_and_a_deletion_not_at_all(tmp_path):
    first = commit(tmp_path, {"uv.lock": "1"})
    git(tmp_path, "checkout", "-qb", "update")
    commit(tmp_path, {"uv.lock": "2"})
    commit(tmp_path, {"uv.lock": "3"})
    git(tmp_path, "checkout", "-q", "main")
    git(tmp_path, "merge", "-q", "--no-ff", "update", "-m", "Merge")
    merge = git(tmp_path, "rev-parse", "HEAD")[:12]
    (tmp_path / "uv.lock").unlink()
    commit(tmp_path, {})
    commit(tmp_path, {"uv.lock": "4"})
    assert offered(tmp_path) == [f"{merge}:uv.lock", f"{first}:uv.lock"]


def test_behind_a_good_end_from_the_past_come_the_versions_before_it(tmp_path):
    first = commit(tmp_path, {"uv.lock": "1"})
    commit(tmp_path, {"uv.lock": "2"})
    commit(tmp_path, {"other": ""})
    commit(tmp_path, {"uv.lock": "3"})
    request = Request(Target(good="HEAD~:uv.lock", bad="HEAD:uv.lock"), Workload(folder=str(tmp_path)))
    (earlier,) = lock_history.to_fall_back_on(request)
    assert CompareLocks(earlier).apply(request).target == Target(good=f"{first}:uv.lock", bad="HEAD:uv.lock")
