"""The cache reuses environments, and trusts none that was harmed."""

import os
import time

import pytest

from envs.system.home import cache_folder
from testbed.index import wait_until
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, WRONG


def test_a_second_hunt_reuses_the_environments(index, firstbad):
    index.history(GOOD, GOOD, WRONG, WRONG)
    firstbad.hunt()
    index.requests.clear()
    assert firstbad.hunt(script="import widget\nassert widget.spin() == 0")["first_bad"] == "1.2"
    assert index.requests == ["/simple/widget/"]


def test_a_script_that_changes_its_environment_leaves_no_trace_in_any_other(index, firstbad):
    index.publish("gear", "1.0", "state = 'clean'", days_ago=300)
    index.history(GOOD, GOOD, GOOD, BAD, requires=["gear"])
    vandal = (
        "import gear, os\nassert gear.state == 'clean'\n"
        "open(gear.__file__, 'a').write('state = None')\n"
        "open(os.path.dirname(gear.__file__) + '/extra.py', 'x')\n"
    )
    assert firstbad.hunt(script=vandal + SCRIPT)["first_bad"] == "1.3"
    assert firstbad.hunt(script="import gear\nassert gear.state == 'clean'\n" + SCRIPT)["first_bad"] == "1.3"


def test_an_install_that_was_killed_is_not_trusted(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    index.trouble = lambda path: (
        time.sleep(30) if path.startswith("/files") and list(cache_folder().glob("envs/*")) else None
    )
    process = firstbad.start("run", "repro.py", *ENDS)
    wait_until(lambda: list(cache_folder().glob("envs/*/pylock.toml")))
    process.kill()
    index.trouble = lambda path: None
    assert firstbad.json("resume", "last")["first_bad"] == "1.2"


@pytest.mark.skipif(os.name != "posix", reason="needs ulimit")
@pytest.mark.parametrize("too_large", ["a release", "a copy of the user's file"])
def test_a_full_disk_is_no_verdict(index, firstbad, folder, monkeypatch, too_large):
    index.history(GOOD, GOOD, BAD)
    monkeypatch.setenv("HOME", str(folder))
    if too_large == "a release":
        index.publish("widget", "1.1", GOOD + "\n#" + "x" * 3_000_000)
    else:
        (folder / "data.txt").write_text("x" * 1_030_000)
    with monkeypatch.context() as patch:
        patch.setattr(
            firstbad,
            "command",
            ("sh", "-c", 'trap "" XFSZ; ulimit -f 2000; exec "$@"', "sh", *firstbad.command),
        )
        assert "firstbad resume" in firstbad.refusal("run", "repro.py", *ENDS)
    assert firstbad.json("resume", "last")["first_bad"] == "1.2"


def test_two_hunts_at_once_share_the_cache(index, firstbad):
    index.history(GOOD, GOOD, GOOD, BAD, BAD)
    hunts = [firstbad.start("run", "repro.py", *ENDS) for _ in range(2)]
    assert all(hunt.communicate()[0].startswith("widget 1.3 is the first bad") for hunt in hunts)


def test_the_cache_evicts_the_least_recently_used_and_never_what_is_in_use(index, firstbad, folder):
    def titles():
        return [entry["title"].split(" on ")[0] for entry in firstbad.json("cache")["environments"]]

    for name in ("older", "widget"):
        index.history(*(f"{code}\n#{'x' * 10**6}" for code in (GOOD, BAD)), name=name)
        firstbad.hunt("--package", name, script=SCRIPT.replace("widget", name))
    firstbad("cache", "--limit", "3MB")
    assert sorted(titles()) == ["widget 1.0", "widget 1.1"]

    (folder / "wait.py").write_text(
        "import os, time, widget\nopen(os.environ['OUTSIDE'] + '/running', 'w')\ntime.sleep(60)"
    )
    firstbad.start("run", "wait.py", *ENDS)
    wait_until((folder.parent / "running").exists)
    firstbad("cache", "--clear")
    assert titles() == ["widget 1.0"]
