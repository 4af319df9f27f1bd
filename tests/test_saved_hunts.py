"""Nothing is lost, and nothing is left running."""

import json
import signal
import sqlite3
import sys
from pathlib import Path

import psutil
import pytest

from tests.conftest import BAD, ENDS, GOOD, SCRIPT, WRONG
from tests.index import wait_until

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a POSIX shell")
# It counts its runs, starts a daemon that has left its session and its variables, and stalls on the fifth.
STALLING = """
import os, subprocess, sys, time
daemon = subprocess.Popen(["/bin/sleep", "99"], start_new_session=True, env={})
with open("runs", "a") as runs:
    runs.write("%d %d\\n" % (os.getpid(), daemon.pid))
if len(open("runs").readlines()) == 5:
    time.sleep(99)
"""


def is_running(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_resume_goes_on_without_repeating_work(index, firstbad, folder, name):
    index.history(GOOD, GOOD, GOOD, BAD, BAD)
    (folder / "repro.py").write_text(STALLING + SCRIPT)
    runs = folder / "runs"
    process = firstbad.start("run", "repro.py", *ENDS, "--quick", "--json", "--timeout", "90")
    wait_until(lambda: runs.exists() and len(runs.read_text().splitlines()) == 5)
    assert "running already" in firstbad.refusal("resume", "last")
    process.send_signal(getattr(signal, name))
    stdout, stderr = process.communicate()
    if name != "SIGKILL":
        assert process.returncode == 130
        assert f"firstbad resume {json.loads(stdout)['id']}" in stderr
    wait_until(lambda: not any(map(is_running, runs.read_text().split())), 10)
    assert firstbad.json("show", "last")["status"] == "interrupted"

    (folder / "repro.py").write_text("raise SystemExit('edited since')")
    result = firstbad.json("resume", "last")
    assert result["first_bad"] == "1.3"
    assert sum(probe["runs"] for probe in result["probes"]) == len(runs.read_text().splitlines()) - 1
    assert not any(map(is_running, runs.read_text().split()))


def test_marks_and_their_undoing(index, firstbad):
    index.history(GOOD, GOOD, BAD, BAD)
    firstbad.hunt()
    firstbad("mark", "last", "1.2", "good")
    assert firstbad.json("resume", "last")["first_bad"] == "1.3"
    assert firstbad.json("mark", "last", "1.2.0", "undo")["first_bad"] == "1.2"
    assert "no mark to undo" in firstbad.refusal("mark", "last", "1.2", "undo")
    assert "no candidate 7" in firstbad.refusal("mark", "last", "7", "bad")


def test_a_hunt_judged_by_hand(index, firstbad):
    index.history(GOOD, GOOD, GOOD, GOOD)
    result = firstbad.hunt("--by-hand")
    for candidate, verdict in [("1.3", "bad"), ("1.0", "good"), ("1.1", "good"), ("1.2", "bad")]:
        assert result["headline"] == f"Is widget {candidate} good or bad?"
        firstbad("mark", "last", candidate, verdict)
        result = firstbad.json("resume", "last")
    assert result["first_bad"] == "1.2"


def test_another_symptom_is_picked_on_resuming(index, firstbad):
    warning = "\nimport warnings\nwarnings.warn('old')"
    index.history(GOOD, GOOD + warning, GOOD + warning, WRONG + warning)
    assert "--symptom stderr" in firstbad.hunt()["message"]
    assert firstbad.json("resume", "last", "--symptom", "stderr")["first_bad"] == "1.1"


def test_list_show_and_rerun(index, firstbad):
    index.history(GOOD, BAD)
    first, second = firstbad.hunt(), firstbad.hunt()
    firstbad("rerun", first["id"], "1.1")
    assert [hunt["id"] for hunt in firstbad.json("list")] == [second["id"], first["id"]]
    assert "first bad: 1.1" in firstbad("list").stdout
    assert firstbad.json("show", first["id"])["probes"][1]["runs"] == first["probes"][1]["runs"] + 1
    shown = firstbad("show", "last", "1.1").stdout
    assert "widget==1.1" in shown
    assert "the widget cannot spin" in shown


@posix
def test_a_shell_has_the_candidate_and_cannot_harm_it(index, firstbad, monkeypatch):
    index.history(GOOD, BAD)
    firstbad.hunt()
    monkeypatch.setenv("SHELL", "/bin/sh")
    vandal = "python -c \"import widget; print(widget.__version__); open(widget.__file__, 'w')\""
    assert firstbad("shell", "last", "1.0", stdin=vandal).stdout == "1.0\n"
    assert firstbad.hunt()["last_good"] == "1.0"


def test_the_issue_keeps_a_scripts_words_inert(index, firstbad, folder):
    index.history(GOOD, "def spin():\n    raise ValueError('``` <b> @octocat')")
    firstbad.hunt(script=f"print({str(Path.home() / 'data')!r})\n{SCRIPT}")
    issue = firstbad("report", "last", "--out", "out").stdout
    assert issue == (folder / "out/issue.md").read_text(encoding="utf-8")
    title, *_ = issue.splitlines()
    assert title == "# Regression in widget 1.1: raises ValueError: \\`\\`\\` \\<b\\> @\u2060octocat"
    for part in (
        "**Last good:** widget 1.0",
        SCRIPT,
        "## Expected: widget 1.0",
        "````text",
        "| widget | 1.0 | 1.1 |",
    ):
        assert part in issue
    assert str(Path.home() / "data") not in issue


def test_a_damaged_hunt_is_one_line_and_harms_no_other(index, firstbad):
    index.history(GOOD, BAD)
    path = firstbad.home / "hunts" / f"{firstbad.hunt()['id']}.sqlite"
    whole = path.read_bytes()
    for damaged in (b"", b"garbage" * 999, whole[: len(whole) // 2]):
        path.write_bytes(damaged)
        assert "is damaged" in firstbad.refusal("show", "last")
    assert firstbad.hunt()["first_bad"] == "1.1"
    listed = firstbad("list")
    assert (listed.returncode, "first bad: 1.1" in listed.stdout) == (2, True)


def test_a_hunt_from_a_newer_format_is_left_alone(index, firstbad):
    index.history(GOOD, BAD)
    path = firstbad.home / "hunts" / f"{firstbad.hunt()['id']}.sqlite"
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    assert "newer firstbad" in firstbad.refusal("show", "last")
