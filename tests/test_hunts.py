"""Whole hunts through the real command, on real wheels."""

import json
import sys

import pytest

from tests.conftest import BAD, ENDS, GOOD, SCRIPT, WRONG, verdicts

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals or a POSIX shell")


def test_a_script_and_a_package_name_are_enough(index, firstbad):
    index.history(GOOD, GOOD, GOOD, BAD, BAD)
    done = firstbad("run", "repro.py")
    assert done.returncode == 0
    assert done.stdout.startswith("widget 1.3 is the first bad release.")
    assert "1.4: installing" in done.stderr
    assert "\x1b" not in done.stdout + done.stderr


def test_the_result_has_the_fields_of_the_contract(index, firstbad):
    index.history(GOOD, GOOD, WRONG, WRONG)
    result = firstbad.hunt(script="import widget\nprint(widget.__version__, widget, object(), widget.spin())")
    expected = {
        "status": "found",
        "last_good": "1.1",
        "first_bad": "1.2",
        "suspects": ["1.2"],
        "last_bad": None,
        "first_fixed": None,
        "specifier": "<1.2",
        "blame": {"package": "widget", "last_good": "1.1", "first_bad": "1.2"},
        "commit": None,
        "metric": None,
        "deprecation": None,
    }
    assert {name: result[name] for name in expected} == expected
    assert result["symptom"] == {"kind": "output", "summary": "prints 2 instead of 0", "key": "stdout"}
    assert 0.99 <= result["confidence"] <= 1
    assert {"candidate", "stage", "verdict", "runs", "failures", "python", "reason"} <= result["probes"][
        0
    ].keys()
    assert firstbad.json("show", result["id"][:3]) == result == firstbad.json("resume", "last")


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("raise SystemExit(3)", "exit"),
        pytest.param("import ctypes; ctypes.string_at(0)", "signal", marks=posix),
    ],
)
def test_kinds_of_crash(index, firstbad, body, kind):
    index.history(GOOD, GOOD, f"def spin():\n    {body}")
    result = firstbad.hunt()
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.2", kind)


def test_a_hang_is_found_without_a_timeout_and_its_endless_output_is_capped(index, firstbad):
    index.history(GOOD, "def spin():\n    print('first')\n    while True: print('again')")
    result = firstbad.hunt()
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.1", "hang")
    runs = firstbad.json("show", "last", "1.1")["environments"][0]["runs"]
    assert runs[1]["seconds"] > 2 * runs[0]["seconds"]
    assert runs[0]["stdout"].startswith("first\nagain")
    assert len(runs[0]["stdout"]) < 1_000_000


def test_a_release_that_is_only_slow_is_no_hang(index, firstbad):
    index.history(GOOD, "import time\ndef spin():\n    time.sleep(4)\n    return 2")
    assert firstbad.hunt("--confidence", "0.6")["symptom"]["kind"] == "output"


def test_a_pattern_is_found_in_the_part_of_the_output_that_is_cut(index, firstbad):
    index.history(GOOD, GOOD, WRONG)
    script = (
        "import widget\nfiller = 'x' * 99 + '\\n'\nprint(filler * 9000, 'got', widget.spin(), filler * 9000)"
    )
    assert firstbad.hunt("--bad-if", "got 2", script=script)["first_bad"] == "1.2"


def test_releases_that_cannot_be_tested_are_skipped_with_their_reasons(index, firstbad):
    index.history(GOOD, None, "raise SystemExit(125)", "raise OSError('no config')", BAD)
    result = firstbad.hunt()
    assert (result["status"], result["first_bad"]) == ("range", None)
    assert result["suspects"] == ["1.1", "1.2", "1.3", "1.4"]
    reasons = {
        probe["candidate"]: probe["reason"] for probe in result["probes"] if probe["verdict"] == "skip"
    }
    assert ["nonexistent" in reasons["1.1"], "125" in reasons["1.2"], "OSError" in reasons["1.3"]] == [
        True
    ] * 3


def test_a_good_end_newer_than_the_bad_one_finds_the_fix(index, firstbad):
    index.history(BAD, BAD, GOOD, GOOD)
    result = firstbad.hunt("--good", "1.3", "--bad", "1.0")
    assert (result["last_bad"], result["first_fixed"], result["first_bad"]) == ("1.1", "1.2", None)


def test_yanked_releases_are_tested_and_pre_releases_only_on_request(index, firstbad):
    index.history(GOOD, GOOD, BAD)
    index.publish("widget", "1.1.1", BAD, yanked=True)
    index.publish("widget", "1.1.1rc1", BAD)
    assert "1.1.1 is yanked" in firstbad.hunt()["message"]
    assert firstbad.hunt("--pre")["first_bad"] == "1.1.1rc1"


def test_a_missing_module_is_named_with_the_option_to_add(index, firstbad):
    index.history(GOOD, BAD)
    result = firstbad.hunt(script="import yaml\n" + SCRIPT)
    assert result["status"] == "no-difference"
    assert "--with pyyaml" in result["message"]


def test_a_run_has_the_users_folder_arguments_and_variables_and_a_fresh_temporary_folder(
    index, firstbad, folder
):
    index.history(GOOD, BAD)
    (folder / "data.txt").write_text("here")
    (folder / "helper.py").write_text("")
    script = (
        "import os, sys, tempfile, helper\n"
        "assert open('data.txt').read() == 'here' and sys.argv[1:] == ['--x', 'a b']\n"
        "assert os.environ['K'] == 'a=b'\n"
        "os.mkdir(os.path.join(tempfile.gettempdir(), 'once'))\n"
        "assert os.environ['TRITON_CACHE_DIR'].startswith(os.path.dirname(sys.prefix))\n"
    )
    assert firstbad.hunt("--env", "K=a=b", "--", "--x", "a b", script=script + SCRIPT)["first_bad"] == "1.1"


@pytest.mark.parametrize("place", ["beside", "PYTHONPATH"])
def test_another_copy_of_the_package_does_not_stand_in_for_the_candidate(
    index, firstbad, folder, monkeypatch, place
):
    index.history(GOOD, GOOD, BAD)
    copy = folder / "widget" if place == "beside" else folder / "mine/widget"
    copy.mkdir(parents=True)
    (copy / "__init__.py").write_text(GOOD)
    monkeypatch.setenv("PYTHONPATH", str(folder / "mine"))
    result = firstbad.hunt()
    assert result["first_bad"] == "1.2"
    assert ("was not used" in result["message"]) == (place == "beside")


def test_a_script_that_never_imports_the_package_blames_no_release_of_it(index, firstbad):
    index.publish("gear", "1.0", GOOD, days_ago=300)
    index.publish("gear", "2.0", BAD, days_ago=22)
    index.history("", "", requires=["gear"])
    result = firstbad.hunt(script="import gear\ngear.spin()")
    assert result["status"] == "inconclusive"
    assert "No run imported widget" in result["message"]


def test_a_notebook_serves_as_a_script(index, firstbad, folder):
    index.history(GOOD, GOOD, WRONG)
    cells = [
        ("markdown", "# Title"),
        ("code", "%matplotlib inline\nimport widget"),
        ("code", "%%time\nwidget.spin()"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source.splitlines(True)} for kind, source in cells]}
    (folder / "note book.ipynb").write_text(json.dumps(notebook))
    assert firstbad.json("run", "note book.ipynb", *ENDS)["symptom"]["summary"] == "prints 2 instead of 0"


@posix
def test_a_command_runs_inside_the_environment(index, firstbad):
    index.history(GOOD, GOOD, WRONG)
    result = firstbad.json("run", "--command", "python repro.py | grep -q 0", *ENDS)
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.2", "exit")
    assert "outside the tested environment" in firstbad.refusal(
        "run", "--command", f"{sys.executable} repro.py", *ENDS
    )


def test_a_flaky_failure(index, firstbad, folder):
    index.history(GOOD, GOOD, GOOD, WRONG, WRONG, WRONG)
    # The dice are seeded by the number of runs so far, so the test itself is not flaky.
    script = (
        "import random, widget\n"
        "with open('runs', 'a') as runs:\n    runs.write('.')\n    dice = random.Random(runs.tell())\n"
        "assert not (widget.spin() and dice.random() < 0.4)"
    )
    result = firstbad.hunt(script=script)
    assert result["first_bad"] == "1.3"
    assert verdicts(result)["1.5"] == "bad"
    assert any(0 < probe["failures"] < probe["runs"] for probe in result["probes"])


@pytest.mark.parametrize(
    ("metric", "body"),
    [
        ("time", "import time; time.sleep(0.5)"),
        (
            "memory",
            "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'b\"x\" * 10**8'])",
        ),
        ("size", "# " + "padding " * 5000),
        ("loss", "print('loss: 0.9')"),
    ],
    ids=lambda value: value[:6],
)
def test_metrics(index, firstbad, metric, body):
    worse = f"{GOOD}\n{body}"
    index.history(GOOD, GOOD, worse, worse)
    result = firstbad.hunt("--metric", metric, script="print('loss: 0.3')\n" + SCRIPT)
    assert (result["first_bad"], result["symptom"]["kind"], result["metric"]["name"]) == (
        "1.2",
        "metric",
        metric,
    )
    low, high = result["metric"]["interval"]
    assert 1 < low <= result["metric"]["ratio"] <= high


def test_a_number_that_is_not_printed_is_named(index, firstbad):
    index.history(GOOD, GOOD)
    assert "prints no number called loss" in firstbad.hunt("--metric", "loss")["message"]


def test_the_demo(index, firstbad):
    for version, parse in [("20.0", "str"), ("21.3", "str"), ("22.0", "float"), ("24.0", "float")]:
        index.publish("packaging", version, files={"packaging/version.py": f"parse = {parse}"})
    assert firstbad.json("demo")["first_bad"] == "22.0"
