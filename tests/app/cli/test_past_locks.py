"""With no ends, the command offers the past commits of the project's lock file."""

import pytest

from tests.support.lock_files import commit, uv_lock
from tests.support.widget import BAD, GOOD, SCRIPT


@pytest.fixture
def old(index, folder):
    """The commit whose lock worked. The releases alone show nothing, as the first and the last are good."""
    index.history(GOOD, BAD, GOOD)
    worked = commit(folder, {"uv.lock": uv_lock({"widget": "1.0"})}, "Lock \x1b[2Jit", date="2024-05-01")
    commit(folder, {"uv.lock": uv_lock({"widget": "1.1"}), "repro.py": SCRIPT})
    return worked


def test_a_terminal_asks_which_one_worked(old, on_terminal):
    shown = on_terminal("run", "repro.py", "--quick")
    shown.wait_for(f"1  {old}  2024-05-01, Lock it", "With which of them did it work?")
    shown.type("7\n1\n")
    assert shown.finish() == 0
    assert "2 environments" in shown.text and "widget 1.1" in shown.text


def test_a_hunt_that_finds_nothing_has_them_as_remedies(old, firstbad):
    remedy = firstbad.run("--package", "widget", "--max-runs", "1")["remedies"][-1]
    assert remedy["text"] == f"Compare with uv.lock of 2024-05-01 ({old[:7]})"
    assert f"--good {old}:uv.lock --bad uv.lock" in " ".join(remedy["args"])
    assert "--package" not in remedy["args"]


@pytest.mark.parametrize("arguments", [("repro.py", "--bad", "uv.lock"), ("--command", "make check")])
def test_a_refusal_names_the_latest(old, firstbad, arguments):
    done = firstbad("run", *arguments)
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert line.endswith(f"to compare uv.lock with its version of 2024-05-01, add --good {old}:uv.lock")
