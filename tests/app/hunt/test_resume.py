"""Nothing is lost, and nothing is left running."""

import json
import signal

import psutil
import pytest

from app.hunt.saved_hunts import Hunt
from testbed.index import wait_until
from tests.support.platforms import posix
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, WRONG

# It counts its runs, starts a daemon that has left its session and its variables, and stalls on the fifth.
STALLING = """
import os, subprocess, sys, time
daemon = subprocess.Popen(["/bin/sleep", "99"], start_new_session=True, env={})
path = os.environ["OUTSIDE"] + "/runs"
with open(path, "a") as runs:
    runs.write("%d %d\\n" % (os.getpid(), daemon.pid))
if len(open(path).readlines()) == 5:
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
    runs = folder.parent / "runs"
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


def test_another_symptom_is_picked_on_resuming(index, firstbad):
    warning = "\nimport warnings\nwarnings.warn('old')"
    index.history(GOOD, GOOD + warning, GOOD + warning, WRONG + warning)
    assert "--symptom stderr" in firstbad.hunt()["message"]
    assert firstbad.json("resume", "last", "--symptom", "stderr")["first_bad"] == "1.1"


def test_a_limit_on_runs_is_saved_as_it_is_given(index, firstbad):
    index.history(GOOD, BAD)
    firstbad.hunt()
    firstbad("resume", "last", "--thorough", "--max-runs", "9")
    with Hunt.open("last") as hunt:
        assert hunt.log.request.followups.thorough
        assert hunt.log.request.limits.max_runs == 9


def test_the_follow_ups_of_a_quick_hunt_can_be_run_later(index, firstbad):
    index.history(GOOD, BAD, GOOD)
    assert firstbad.hunt("--bad", "1.1")["first_fixed"] is None
    assert firstbad.json("resume", "last", "--no-quick")["first_fixed"] == "1.2"
