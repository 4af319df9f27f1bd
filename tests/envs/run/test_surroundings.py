"""What a run finds around it: the folder, the variables and the package under test."""

import sys

import pytest

from tests.support.platforms import posix
from tests.support.widget import BAD, ENDS, GOOD, SCRIPT, WRONG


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


@posix
def test_a_command_runs_inside_the_environment(index, firstbad):
    index.history(GOOD, GOOD, WRONG)
    result = firstbad.json("run", "--command", "python repro.py | grep -q 0", *ENDS)
    assert (result["first_bad"], result["symptom"]["kind"]) == ("1.2", "exit")
    assert "outside the tested environment" in firstbad.refusal(
        "run", "--command", f"{sys.executable} repro.py", *ENDS
    )
