"""Is it fixed, and in which release?"""

import json
import signal
import sys

import pytest

from testbed.index import wait_until
from testbed.simulation import ReleaseHistory
from tests.support.command import verdicts
from tests.support.histories import backported
from tests.support.widget import BAD, ENDS, GOOD, WRONG


def test_a_fix_is_found_and_the_advice_is_to_upgrade(index, firstbad):
    index.history(GOOD, BAD, BAD, BAD, GOOD, GOOD)
    result = firstbad.run(*ENDS, "--bad", "1.2")
    assert [result[name] for name in ("first_bad", "last_bad", "first_fixed", "specifier")] == [
        "1.1",
        "1.3",
        "1.4",
        "!=1.1,!=1.2,!=1.3",
    ]
    assert result["message"].startswith("widget 1.1 is the first bad release; fixed in 1.4.")
    assert result["message"].endswith("Upgrade to widget 1.4 or later.")
    assert "already fixed in 1.4" in firstbad("report", "last").stderr


def test_quick_stops_at_the_first_answer_and_can_be_resumed(index, firstbad):
    index.history(GOOD, BAD, GOOD)
    result = firstbad.hunt("--bad", "1.1")
    assert (result["first_fixed"], result["specifier"], "1.2" in verdicts(result)) == (None, "<1.1", False)
    assert firstbad.json("resume", "last", "--thorough")["first_fixed"] == "1.2"


def test_a_different_wrong_answer_is_no_fix_but_a_pre_release_can_be(index, firstbad):
    index.history(GOOD, BAD, WRONG)
    result = firstbad.run(*ENDS, "--bad", "1.1")
    assert (result["first_fixed"], result["specifier"]) == (None, "<1.1")
    assert "no longer fails, but prints 2 instead of 0" in result["message"]
    index.publish("widget", "2.0rc1", GOOD, days_ago=9)
    assert firstbad.run(*ENDS, "--bad", "1.1")["first_fixed"] == "2.0rc1"


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
def test_stopping_the_follow_ups_keeps_the_answer(index, firstbad, folder):
    index.history(GOOD, BAD, "import os, time\nopen(os.environ['OUTSIDE'] + '/stalled', 'w')\ntime.sleep(99)")
    process = firstbad.start("run", "repro.py", *ENDS, "--bad", "1.1", "--json", "--timeout", "90")
    wait_until((folder.parent / "stalled").exists)
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate()
    assert (process.returncode, json.loads(stdout)["first_bad"]) == (130, "1.1")
    assert "widget 1.1 is the first bad release. Going on" in stderr
    assert "first bad: 1.1" in firstbad("list").stdout


def test_a_bad_patch_is_traced_to_the_other_branches():
    history = ReleaseHistory(backported(["gggbbgggg", "gggbbgggg", "gggbbgggg"]), "1.1.0", "1.1.4")
    result = history.finish().result
    assert (result.first_bad, result.first_fixed) == ("1.1.3", "1.1.5")
    assert result.specifier == "!=1.0.3,!=1.0.4,!=1.1.3,!=1.1.4,!=1.2.3,!=1.2.4"


def test_a_bug_that_comes_back_is_not_called_fixed_for_good():
    result = ReleaseHistory(backported(["gbb", "ggg", "bbb"]), "1.0.0", "1.0.2").finish().result
    assert (result.first_fixed, result.specifier) == ("1.1.0", "!=1.0.1,!=1.0.2,<1.2.0")
    assert result.advice.startswith("File an issue")


def test_follow_ups_keep_to_their_limit_on_downloads():
    truth = backported(["gb", *["bb"] * 6, "gg"])
    limited = ReleaseHistory(truth, "1.0.0", "1.0.1", size=2 * 10**9).finish()
    assert (limited.installs, limited.result.first_bad, limited.result.first_fixed) == (4, "1.0.1", None)
    assert "--thorough" in limited.result.message
    assert (
        ReleaseHistory(truth, "1.0.0", "1.0.1", size=2 * 10**9, thorough=True).finish().result.first_fixed
        == "1.7.0"
    )
