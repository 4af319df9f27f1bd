"""From the lines that real runs execute to the commits of real repositories."""

import io
import os
import subprocess
import sys
import tarfile

import pytest

from bisect_core.model.lookups import CommitsThatRan
from bisect_core.model.why.studied_commits import Clue, Footsteps
from envs.git.git_command import git_bytes
from envs.git.repository import Repository
from envs.git.suspects.studying import study
from envs.install import hooks
from envs.run.watched.executed_lines import read_executed
from envs.system.stopping import Stop

INIT = "widget/__init__.py"
SPIN = "def spin():\n    size = 1\n    return 1 / size\n\n\ndef idle():\n    return 0\n"
STOPPED = SPIN.replace("size = 1", "size = 0")


@pytest.fixture
def guess(repo, tmp_path, home):
    def footsteps(sha, script, clues):
        site = tmp_path / sha
        with tarfile.open(fileobj=io.BytesIO(git_bytes(repo.path, "archive", sha))) as archive:
            for member in filter(tarfile.TarInfo.isfile, archive):
                path = site / member.name.removeprefix("src/")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
        record = "".join(f"{path.relative_to(site).as_posix()},,\n" for path in site.glob("widget/*.py"))
        (site / "Widget-1.0.dist-info").mkdir()
        (site / "Widget-1.0.dist-info/RECORD").write_text(record, encoding="utf-8")
        hooks.install(site)
        report = site / "report"
        report.touch()
        own = {"FIRSTBAD_REPORT": str(report), "FIRSTBAD_WATCHER": "executed", "FIRSTBAD_TRACED": "widget"}
        program = f"import sys; sys.path.insert(0, {str(site)!r}); import _firstbad, widget\n{script}"
        subprocess.run([sys.executable, "-IS", "-c", program], env=os.environ | own, capture_output=True)
        return Footsteps(read_executed(report.read_text(encoding="utf-8").splitlines()), clues)

    def guess(old, new, script="widget.spin()", clues=()):
        repository = Repository(str(repo.path))
        repository.open(Stop())
        sides = footsteps(old, script, ()), footsteps(new, script, clues)
        return study(repository, CommitsThatRan("", old, new, *sides))

    return guess


def hashes(reply):
    return [one.sha for one in reply.studied]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (SPIN, STOPPED),
        (SPIN, SPIN.replace("    size = 1\n", "")),
        ("def spin():\n  if 0:\n    pass\n  print()\n", "def spin():\n  if 0:\n    pass\n    print()\n"),
        tuple(f"SIZES = [\n    {size},\n]\ndef spin():\n    return SIZES\n" for size in "10"),
        tuple(f"def spin(\n    size={size},\n):\n    return size\n" for size in "10"),
        tuple(f"def spin():\n  for n in range(9999):\n    pass\n  return {size}\n" for size in "10"),
        (SPIN, f"import missing\n{SPIN}"),
        (SPIN, SPIN.replace("size = 1", "__import__('os')._exit(1)")),
        (SPIN.replace("\n", "\r\n"), STOPPED.replace("\n", "\r\n")),
    ],
    ids=["changed", "removed", "indented", "constant", "default", "after a loop", "import", "crash", "CRLF"],
)
def test_only_the_commit_that_changed_what_runs_is_guessed(repo, guess, before, after):
    unused = "def unused():\n    return {}\n"
    old = repo.commit(before + unused.format(1))
    culprit = repo.commit(after + unused.format(1))
    new = repo.commit(after + unused.format(2))
    assert hashes(guess(old, new)) == [culprit]


def test_a_constant_of_another_module_is_followed_into_a_thread(repo, guess):
    code = "from widget import réglages\ndef spin():\n    return réglages.SIZE\n"
    old = repo.commit(code, files={"widget/réglages.py": "SIZE = 1\nOTHER = 1\n"})
    culprit = repo.commit(files={"widget/réglages.py": "SIZE = 0\nOTHER = 1\n"})
    new = repo.commit(files={"widget/réglages.py": "SIZE = 0\nOTHER = 2\n"})
    assert hashes(guess(old, new, "import threading; threading.Thread(target=widget.spin).start()")) == [
        culprit
    ]


@pytest.mark.parametrize("clue", [Clue(INIT, "spin", 2), Clue(INIT, "spin", is_hot=True)])
def test_a_traceback_or_a_hotspot_outweighs_a_smaller_commit(repo, guess, clue):
    old = repo.commit(SPIN)
    culprit = repo.commit(STOPPED, files={"widget/more.py": "pass\n" * 20})
    new = repo.commit(STOPPED.replace("return 0", "return 2"))
    assert hashes(guess(old, new, "widget.idle(); widget.spin()", (clue,))) == [culprit, new]


def test_a_backported_commit_and_a_move_are_no_suspects(repo, guess):
    repo.commit(SPIN)
    repo.git("checkout", "-b", "maintenance")
    old = repo.commit(SPIN.replace("1 / size", "2 / size"), "Backport")
    repo.git("checkout", "main")
    repo.commit(SPIN.replace("1 / size", "2 / size"))
    code = STOPPED.replace("1 / size", "2 / size")
    culprit = repo.commit(code)
    repo.commit(files={INIT: None, "gadget/__init__.py": code})
    new = repo.commit(files={"gadget/__init__.py": None, f"src/{INIT}": code})
    assert hashes(guess(old, new)) == [culprit]


def test_a_merged_commit_has_its_merge_its_number_and_its_hunk(repo, guess):
    old = repo.commit("def early():\n    return 1\n" + "\n" * 9 + SPIN)
    repo.git("checkout", "-b", "faster")
    culprit = repo.commit("def early():\n    return 2\n" + "\n" * 9 + STOPPED, files={"a.txt": "first"})
    repo.git("checkout", "main")
    merge = repo.merge("faster", "Merge pull request #7 from someone/faster")
    reply = guess(old, repo.commit())
    (studied,) = reply.studied
    assert (studied.sha, studied.merges, studied.pull_request) == (culprit, (merge,), 7)
    diff = reply.diffs[culprit].split("\n")
    assert INIT in diff[0]
    from_the_hunk_on = "\n".join(diff[studied.hunk.diff_line :])
    assert (studied.hunk.function, "size = 0" in from_the_hunk_on) == ("spin", True)
    assert "return 2" not in from_the_hunk_on


@pytest.mark.parametrize(
    ("own", "released", "wanted"),
    [
        (
            {},
            {"doc/source/whatsnew/v2.rst": "Bugs\n^^^^\n- No (:issue:`50`)\n- Yes\n  (:issue:`5`)\n"},
            "- Yes",
        ),
        (
            {},
            {"doc/source/release/2-notes.rst": "Head\n----\nYes\n\n(`gh-7 <https://x>`__)\n\nNo\n"},
            "Head Yes (",
        ),
        ({}, {"changelog/7.bugfix.rst": "Yes\n", "changelog/8.bugfix.rst": "No\n"}, "Yes"),
        ({"news/+speed.feature": "Yes\n"}, {"news/+speed.feature": None}, "Yes"),
        ({"CHANGES.md": "- Yes\n- Old, #5\n"}, {}, "- Yes"),
        ({}, {"CHANGES.md": "- No, #70\n- Old, #5\n"}, None),
    ],
    ids=["an issue that it names", "numpy's", "a fragment", "its own fragment", "its own entry", "none"],
)
def test_the_release_notes_are_quoted(repo, guess, own, released, wanted):
    old = repo.commit(SPIN, files={"CHANGES.md": "- Old, #5\n"})
    repo.commit(STOPPED, "Spin faster (#7)\n\nCloses GH5", files=own)
    (studied,) = guess(old, repo.commit(files=released)).studied
    assert [note.text[: len(wanted or "")] for note in studied.notes] == ([wanted] if wanted else [])
