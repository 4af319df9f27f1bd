"""Is it fixed, was it meant, whose fault is it, and under which conditions."""

import json
import signal
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from benchmarks.simulation import ReleaseHistory
from bisect_core.candidates.specifiers import specifier
from bisect_core.model.runs import Verdict
from envs.install import pythons
from envs.install.installer import UV
from tests.conftest import BAD, ENDS, GOOD, SCRIPT, WRONG, verdicts
from tests.index import wait_until, wheel

VIA_GEAR = "from gear import spin"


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
    index.history(GOOD, BAD, "import time\nopen('stalled', 'w')\ntime.sleep(99)")
    process = firstbad.start("run", "repro.py", *ENDS, "--bad", "1.1", "--json", "--timeout", "90")
    wait_until((folder / "stalled").exists)
    process.send_signal(signal.SIGINT)
    stdout, stderr = process.communicate()
    assert (process.returncode, json.loads(stdout)["first_bad"]) == (130, "1.1")
    assert "widget 1.1 is the first bad release. Going on" in stderr
    assert "first bad: 1.1" in firstbad("list").stdout


def backported(truth):
    """Three branches with a patch each week, by a string of verdicts each."""
    return {
        f"1.{series}.{patch}": (patch, verdict == "b")
        for series, branch in enumerate(truth)
        for patch, verdict in enumerate(branch)
    }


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


@given(st.lists(st.text("gb", min_size=1, max_size=6), min_size=1, max_size=4), st.data())
def test_the_specifier_never_admits_a_release_seen_to_be_bad(branches, data):
    truth = backported(["g" + branches[0] + "b", *branches[1:]])
    bad_end = data.draw(st.sampled_from([version for version, (_, is_bad) in truth.items() if is_bad]))
    result = ReleaseHistory(truth, "1.0.0", bad_end).finish().result
    admitted = SpecifierSet(result.specifier)
    assert truth[result.first_bad][1]
    assert not (result.first_fixed and truth[result.first_fixed][1])
    for probe in result.probes:
        assert (probe.candidate in admitted) != truth[probe.candidate][1], probe


@given(st.dictionaries(st.integers(0, 11), st.sampled_from(Verdict)), st.integers(0, 11))
def test_any_verdicts_give_a_specifier_that_agrees_with_them(seen, bad):
    versions = list(
        map(Version, "1.0 1.0.1 1.0.2 1.1rc1 1.1 1.1.post1 1.1.1+cpu 2.0.dev1 2.0 2.0.1 2.0.2 1!0.1".split())
    )
    seen[bad] = Verdict.BAD
    admitted = SpecifierSet(specifier(versions, seen), prereleases=True)
    for place, verdict in seen.items():
        assert verdict is Verdict.SKIP or (versions[place] in admitted) == (verdict is Verdict.GOOD)


@pytest.mark.parametrize(
    ("warning", "is_announced"),
    [
        ("spin() is deprecated and will be removed in 1.1", True),
        ("spin() with no speed is deprecated and will be removed in 3.0", False),
        ("the colour option is deprecated", False),
        ("widget.paint is deprecated; see https://example.invalid/spin/paint", False),
    ],
)
def test_only_a_warning_of_this_very_change_is_quoted(index, firstbad, warning, is_announced):
    warns = f"import warnings\ndef spin():\n    warnings.warn({warning!r}, DeprecationWarning)\n    return 0"
    index.history(warns, "", links=["Changelog, https://example.invalid/changes"])
    result = firstbad.run(*ENDS)
    assert bool(result["deprecation"]) == is_announced == result["advice"].startswith("Migrate")
    if is_announced:
        assert result["deprecation"] == {
            "category": "DeprecationWarning",
            "message": warning,
            "changelog": "https://example.invalid/changes",
        }


def gears(index, *codes):
    """Releases 1 to n, which come out between widget 1.0 and 1.1."""
    for number, code in enumerate(codes, 1):
        index.publish(
            "gear", str(number), code, days_ago=40 if number == 1 else 22 - number, yanked=number == 3
        )


def test_a_dependency_is_blamed_down_to_a_yanked_release(index, firstbad):
    gears(index, GOOD, GOOD, BAD, BAD, BAD)
    index.history(VIA_GEAR, VIA_GEAR, requires=["gear"])
    assert firstbad.hunt()["blame"] is None
    result = firstbad.run(*ENDS)
    assert (result["first_bad"], result["blame"]) == (
        "1.1",
        {"package": "gear", "last_good": "2", "first_bad": "3"},
    )
    assert result["advice"] == "File an issue against gear, and pin gear<3 meanwhile."
    assert firstbad("report", "last").stdout.startswith("# Regression in gear 3")
    # What the report ran in those environments is no evidence.
    assert firstbad.json("resume", "last")["probes"] == result["probes"]


def test_the_package_itself_is_blamed_once_its_dependencies_are_cleared(index, firstbad):
    gears(index, GOOD, GOOD)
    index.history(GOOD, BAD, requires=["gear"])
    result = firstbad.run(*ENDS)
    assert result["blame"] == {"package": "widget", "last_good": "1.0", "first_bad": "1.1"}
    assert "gear 1 → 2" in result["message"]


def test_two_changes_together_blame_neither_alone(index, firstbad):
    gears(index, GOOD, BAD)
    index.history(GOOD, VIA_GEAR, requires=["gear"])
    result = firstbad.run(*ENDS)
    assert result["blame"] is None
    assert "two changes together: widget 1.0 → 1.1, and gear 2" in result["message"]


def test_constraints_that_forbid_the_crossing_leave_the_blame_open(index, firstbad):
    gears(index, GOOD, BAD)
    index.publish("widget", "1.0", VIA_GEAR, 30, requires=["gear==1"])
    index.publish("widget", "1.1", VIA_GEAR, 10, requires=["gear==2"])
    result = firstbad.run(*ENDS)
    assert (result["first_bad"], result["blame"]) == ("1.1", None)
    assert "forbid crossing it with gear 1 → 2" in result["message"]


def test_a_bad_end_that_fails_only_with_todays_dependencies(index, firstbad):
    index.history(VIA_GEAR, VIA_GEAR, requires=["gear"])
    for version, code, days_ago in [("1", GOOD, 99), ("2", GOOD, 5), ("3", BAD, 4), ("4", BAD, 3)]:
        index.publish("gear", version, code, days_ago)
    result = firstbad.run(*ENDS, "--bad", "1.1", "--timeout", "20")
    assert (result["first_bad"], result["blame"]) == (
        None,
        {"package": "gear", "last_good": "2", "first_bad": "3"},
    )


def test_one_culprit_among_a_hundred_takes_at_most_16_environments(index, firstbad, folder):
    names = [f"part{number}" for number in range(99)]
    for name in names:
        index.publish(name, "1.0")
        index.publish(name, "2.0")
    index.history(*[GOOD] * 5, *[BAD] * 4, name="part50b")
    (folder / "good.txt").write_text("\n".join(["part50b==1.0", *(f"{name}==1.0" for name in names)]))
    (folder / "bad.txt").write_text("\n".join(["part50b==1.8", *(f"{name}==2.0" for name in names)]))
    result = firstbad.run(
        "--good", "good.txt", "--bad", "bad.txt", "--quick", script="import part50b\npart50b.spin()"
    )
    assert (result["last_good"], result["first_bad"], result["blame"]["package"]) == ("1.4", "1.5", "part50b")
    assert len(result["probes"]) <= 16
    assert [one["package"] for one in result["differences"] if one["state"] != "cleared"] == ["part50b"]


def test_freeze_files_as_people_have_them(index, firstbad, folder):
    for minor, code in enumerate([GOOD, GOOD, BAD, BAD, GOOD]):
        index.publish("cudalib", f"{minor}")
        index.publish("widget", f"1.{minor}", code, requires=[f"cudalib=={minor}"])
        index.publish("vision", f"0.{minor}", requires=[f"widget==1.{minor}"])
    index.publish("helper", "1.0")
    odd = [
        "# from the laptop",
        "helper @ file:///croot/helper_1700000000/work",
        "pywin32==306 ; sys_platform == 'never'",
        "-e /gone/my-project",
        "private-thing==4.2",
    ]
    for name, minor in (("good.txt", 0), ("bad.txt", 3)):
        lines = [
            f"Widget==1.{minor}+cu118 \\",
            "    --hash=sha256:00",
            f"cudalib=={minor}  # pinned",
            f"vision==0.{minor}",
            *odd,
        ]
        (folder / name).write_text("\r\n".join(lines), encoding="utf-16", newline="")
    result = firstbad.run("--good", "good.txt", "--bad", "bad.txt", script="import helper, vision\n" + SCRIPT)
    assert (result["blame"], result["first_fixed"]) == (
        {"package": "widget", "last_good": "1.1", "first_bad": "1.2"},
        "1.4",
    )
    for named in (
        "/gone/my-project",
        "private-thing 4.2",
        "another helper",
        "widget 1.0 for 1.0+cu118",
        "had to move with it",
    ):
        assert named in result["message"]
    (built,) = firstbad.json("show", "last", "widget 1.2")["environments"]
    assert built["packages"] == {"cudalib": "2", "helper": "1.0", "vision": "0.2", "widget": "1.2"}


def test_two_folders_are_read_and_not_changed(index, firstbad, folder):
    index.history(GOOD, GOOD, BAD)
    for name, version in (("old", "1.0"), ("new", "1.2")):
        subprocess.run([UV, "venv", "-q", "--python", sys.executable, name], check=True)
        subprocess.run(
            [UV, "pip", "install", "-qn", "-p", name, "-i", index.url, f"widget=={version}"], check=True
        )
    before = sorted(folder.rglob("*"))
    assert firstbad.run("--good", "old", "--bad", "new", "--quick")["first_bad"] == "1.2"
    assert sorted(folder.rglob("*")) == before


def test_two_dates_with_requirements(index, firstbad, folder):
    index.history(GOOD, GOOD, BAD, BAD)
    (folder / "requirements.txt").write_text("widget")
    old, new = (
        f"{index.files[f'widget-{one}-py3-none-any.whl'].uploaded:%Y-%m-%d}" for one in ("1.0", "1.3")
    )
    result = firstbad.run("-r", "requirements.txt", "--good", old, "--bad", new, "--quick")
    assert result["blame"] == {"package": "widget", "last_good": "1.1", "first_bad": "1.2"}


def test_a_grid_of_conditions(index, firstbad):
    index.history(
        GOOD, "import os\ndef spin():\n    assert not os.environ.get('SAFE_MODE') == 'off'\n    return 0"
    )
    firstbad.hunt("--env", "SAFE_MODE=off")
    grid = firstbad.json("grid", "last", "--vary", "env:SAFE_MODE=off,on", "--vary", "env:OTHER=,1")
    assert [(row["good"], row["bad"]) for row in grid["rows"]] == [("good", "bad")] * 2 + [
        ("good", "good")
    ] * 2
    assert grid["message"] == "It shows only with SAFE_MODE=off."
    assert "grid env:SAFE_MODE=on" in firstbad("show", "last", "1.1").stdout
    assert "It shows only with" in firstbad("report", "last").stdout
    assert "--vary takes" in firstbad.refusal("grid", "last", "--vary", "colour=red")


def test_a_grid_of_interpreters_and_indexes(index, firstbad, folder):
    own, *others = [python.series for python in pythons.installed() if python.minor > 7]
    if not others:
        pytest.skip("needs two interpreters")
    index.history(
        GOOD, f"import sys\ndef spin():\n    assert not sys.version.startswith('{own}.')\n    return 0"
    )
    firstbad.hunt("--python", own)
    assert (
        firstbad.json("grid", "last", "--vary", f"python={own},{others[0]}")["message"]
        == f"It shows only on Python {own}."
    )
    (folder / "cpu").mkdir()
    for version in ("1.0+cpu", "1.1+cpu"):
        name, data = wheel("widget", version, GOOD)
        (folder / "cpu" / name).write_bytes(data)
    rows = firstbad.json("grid", "last", "--vary", f"index={index.url},cpu")["rows"]
    assert [row["bad"] for row in rows] == ["bad", "good"]
